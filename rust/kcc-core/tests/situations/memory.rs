//! What a character costs in memory.

use kcc_core::character::Frame;
use kcc_core::{Scratch, Settings};

use crate::harness::*;
use crate::scene::{self, Scene};

#[test]
fn a_steady_tick_allocates_nothing() {
    for (level, ccd_mode) in pairs([scene::Level::Terrain(40), scene::Level::Town(40)], MODES) {
        let mut scene =
            Scene::new(level, level.places(16, 10.0), Settings { ccd_mode, ..Settings::default() });
        let mut scratch = Scratch::default();
        (0..1200).for_each(|_| scene.tick(&mut scratch));
        let mut steady_ticks = 0;
        for _ in 0..600 {
            let events = |scene: &Scene| -> Vec<_> {
                scene.walkers.iter().map(|walker| walker.character.fixed.state.events.to_vec()).collect()
            };
            let before = events(&scene);
            let allocations = allocation_counter::measure(|| {
                scene.tick(&mut scratch);
                for walker in &mut scene.walkers {
                    walker.character.render_update(&Frame { alpha: 0.5, seconds: DT, ..Frame::default() });
                }
            });
            // An event, such as a landing, makes a new list of them, and so does a list of hits too long to be inline.
            if events(&scene) == before
                && scene.walkers.iter().all(|walker| walker.character.fixed.hits.len() <= 4)
            {
                assert_eq!(allocations.count_total, 0, "{level:?}, {ccd_mode:?}, {:?}", scene.world.tick());
                steady_ticks += 1;
            }
        }
        assert!(steady_ticks > 300, "only {steady_ticks} ticks were steady");
    }
}

#[test]
fn a_character_with_a_full_history_is_under_16_kilobytes_and_stays_so() {
    for (level, ticks) in pairs([scene::Level::Terrain(40), scene::Level::Town(40)], [100, 3000]) {
        let mut scene = Scene::new(level, level.places(16, 10.0), Settings::default());
        let mut scratch = Scratch::default();
        (0..ticks).for_each(|_| scene.tick(&mut scratch));
        let freed = allocation_counter::measure(|| drop(scene.walkers));
        let each = -freed.bytes_current / 16;
        assert!((1000..16_000).contains(&each), "{each} bytes on {level:?} after {ticks} ticks");
    }
}
