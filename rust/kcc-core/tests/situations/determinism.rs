//! A tick is a pure function: caches, threads, builds and replays change no bit.

use kcc_core::character::Pass;
use kcc_core::glam::{Affine3A, Vec3};
use kcc_core::{Character, Context, Scratch, Settings, State, Tick};
use rand::SeedableRng;
use rand_pcg::Pcg32;

use crate::harness::*;
use crate::random_levels::{enter, furnish, level, play};
use crate::scene::{self, Scene};

/// Changes whenever movement does. It must be the same in every build and on every machine.
const GOLDEN_HASH: u64 = 13_131_999_697_885_876_706;

fn mix(hash: u64, state: &State) -> u64 {
    let normal = state.ground.map_or(Vec3::ZERO, |ground| ground.normal);
    let vectors = [state.position, state.kinematic_velocity, state.dynamic_velocity, normal];
    let words = vectors.iter().flat_map(Vec3::to_array).chain([state.look.yaw]).map(f32::to_bits);
    words.fold(hash, |hash, word| (hash ^ u64::from(word)).wrapping_mul(0x0100_0000_01b3))
}

/// Twenty seconds of colliding walkers and a tumbling mover, on each level and in each mode.
fn long_run(threads: usize) -> u64 {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    let mut scratches: Vec<_> = (0..threads).map(|_| Scratch::default()).collect();
    let mut hash = 0;
    for (level, ccd_mode) in pairs([scene::Level::Terrain(40), scene::Level::Town(40)], MODES) {
        let mut scene =
            Scene::new(level, level.places(24, 12.0), Settings { ccd_mode, ..Settings::default() });
        let bar = Build::Hulls.shape(vec3(14.0, 1.0, 1.0));
        let bar = scene.world.insert(Default::default(), Affine3A::IDENTITY, vec![bar.into()]);
        for tick in 0..1200 {
            let turn =
                Affine3A::from_rotation_y(tick as f32 * 0.02) * Affine3A::from_rotation_x(tick as f32 * 0.01);
            scene.world.set_transform(bar, turn, kcc_core::collision::Travel::Swept);
            pool.install(|| scene.tick_in_parallel(&mut scratches));
            hash = scene.walkers.iter().fold(hash, |hash, walker| mix(hash, &walker.character.fixed.state));
        }
    }
    hash
}

#[test]
fn a_long_run_gives_the_golden_hash_on_any_number_of_threads() {
    assert_eq!([1, 3].map(long_run), [GOLDEN_HASH; 2]);
}

#[test]
fn a_new_character_replays_any_past_tick_among_movers() {
    each(0..30, |rig, seed| {
        let random = &mut Pcg32::seed_from_u64(seed);
        furnish(rig, &level(random));
        let paddle = rig.level.mover(vec3(9.0, 0.6, 1.5), Affine3A::IDENTITY);
        enter(rig, random);
        let mut past = Vec::new();
        let trace = rig.run(200, |rig, tick| {
            past.push((rig.characters[0].input.clone(), rig.characters[0].settings));
            // The paddle and the player both pause, so that sleeping and waking are replayed too.
            let time = tick.min(110.0) + (tick - 160.0).max(0.0);
            let pose = at(Vec3::Y * libm::sinf(time * 0.05)) * Affine3A::from_rotation_y(time * 0.04);
            if seed % 3 != 0 {
                rig.level.drive(paddle, pose);
            }
            if (90.0..150.0).contains(&tick) { rig.steer(0, Vec3::ZERO) } else { play(rig, random, 12.0) }
        });
        for tick in (80..200).rev() {
            let (before, after) = (&trace.0[tick - 1], &trace.0[tick]);
            let mut twin = Character::new(past[tick].1, rig.local);
            twin.spawn(Vec3::ZERO, before.tick, 60);
            (twin.fixed.state, twin.input) = (before.state.clone(), past[tick].0.clone());
            twin.command(kcc_core::Command::Jump(after.jump_impulse)).unwrap();
            twin.command(kcc_core::Command::AddExternalImpulse(after.external.impulse)).unwrap();
            rig.level.world.seek(Tick(tick as u32));
            let context = Context {
                body: Some(rig.bodies[0]),
                pass: Pass::Resimulation,
                ..Context::new(&rig.level.world, DT)
            };
            twin.fixed_update(&context, &(), &mut Scratch::default());
            let difference = twin.fixed.state.first_difference(&after.state);
            expect(&format!("tick {tick} differs in {difference:?}"), twin.fixed == *after);
            expect("a resimulation pushes nothing", twin.pushes().is_empty());
        }
    });
}
