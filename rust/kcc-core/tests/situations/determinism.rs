//! A tick is a pure function: caches and replays change no bit.

use kcc_core::character::Pass;
use kcc_core::glam::{Affine3A, Vec3};
use kcc_core::{Character, Context, Scratch, Tick};
use rand::SeedableRng;
use rand_pcg::Pcg32;

use crate::harness::*;
use crate::random_levels::{enter, furnish, level, play};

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
