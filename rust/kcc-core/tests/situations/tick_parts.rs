//! A tick that is run in parts, or that panics half way.

use std::panic::{AssertUnwindSafe, catch_unwind};

use kcc_core::glam::Vec3;
use kcc_core::settings::CcdMode;
use kcc_core::{Behavior, Command, Context, Update};
use rand::SeedableRng;
use rand_pcg::Pcg32;

use crate::harness::*;
use crate::processor_life::add_zone;
use crate::random_levels::{enter, furnish, level, play};

fn walker() -> Rig {
    let mut rig = Rig::new(CcdMode::Substep);
    rig.level.ground();
    rig.start(Vec3::ZERO);
    rig.walk(Vec3::X * 6.0, 3);
    rig
}

#[test]
fn the_parts_give_the_bits_of_the_whole() {
    let mut handed_back = 0;
    for (seed, mode) in pairs(0..20, MODES) {
        let [whole, parts] = [false, true].map(|is_split| {
            let (mut rig, random) = (Rig::new(mode), &mut Pcg32::seed_from_u64(seed));
            furnish(&mut rig, &level(random));
            enter(&mut rig, random);
            let zone = add_zone(&mut rig);
            let tick = |_| {
                play(&mut rig, random, 12.0);
                rig.tick_with(|character, context, scratch| {
                    if !is_split {
                        return character.fixed_update(context, &zone, scratch);
                    }
                    character.begin_tick(context, &zone);
                    character.suspend_tick();
                    character.advance_tick(context, &mut Default::default());
                    if character.is_in_tick(context) {
                        handed_back += 1;
                        character.complete_tick(context, &zone, scratch);
                    }
                });
                rig.data().clone()
            };
            (0..200).map(tick).collect::<Vec<_>>()
        });
        assert!(whole == parts, "seed {seed}, {mode:?}");
    }
    assert!((1..4000).contains(&handed_back), "{handed_back} of 8,000 ticks needed the zone's processor");
}

#[test]
fn a_command_acts_at_once_in_a_begun_tick_and_waits_in_a_suspended_one() {
    let mut rig = walker();
    rig.tick_with(|character, context, scratch| {
        character.begin_tick(context, &());
        character.command(Command::AddExternalImpulse(Vec3::Y)).unwrap();
        character.suspend_tick();
        character.command(Command::AddExternalImpulse(Vec3::Z)).unwrap();
        character.advance_tick(context, scratch);
    });
    assert_eq!(rig.data().external.impulse, Vec3::Y);
    rig.tick();
    assert_eq!(rig.data().external.impulse, Vec3::Z);
}

struct Panicky;

impl Behavior for Panicky {
    fn tick(&self, update: &mut Update) {
        update.character.command(Command::Teleport(Vec3::splat(50.0))).unwrap();
        panic!("in the middle of an update");
    }
}

#[test]
fn a_panic_leaves_the_character_at_its_last_tick() {
    let (mut rig, mut twin) = (walker(), walker());
    let before = rig.data().clone();
    rig.tick_with(|character, context, scratch| {
        assert!(
            catch_unwind(AssertUnwindSafe(|| character.fixed_update(context, &Panicky, scratch))).is_err()
        );
    });
    let (context, character) = (Context::new(&rig.level.world, DT), &mut rig.characters[0]);
    let (input, scratch) = (character.input.clone(), &mut rig.scratch);
    let predict = || character.predict_render(&context, 0.5, Default::default(), &Panicky, scratch);
    assert!(catch_unwind(AssertUnwindSafe(predict)).is_err());

    assert_eq!((&character.fixed, &character.render), (&before, &before));
    assert_eq!((character.pass(), &character.input), (None, &input));
    rig.tick();
    twin.tick();
    assert_eq!(rig.data().state, twin.data().state);
}
