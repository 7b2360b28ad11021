//! Moves that the game's own logic makes.

use kcc_core::glam::Vec3;
use kcc_core::settings::{MotionMode, PlatformOnLeave};
use kcc_core::{Behavior, Character, Command};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg32;

use crate::harness::*;
use crate::random_levels::{enter, furnish, level};

struct Script;

impl Behavior for Script {
    fn makes_moves(&self) -> bool {
        true
    }
}

fn start(rig: &mut Rig, feet: Vec3) {
    rig.start(feet);
    rig.characters[0].set_moved_by_script(true).unwrap();
}

/// A tick whose logic edits the velocity and then makes so many moves.
fn tick(rig: &mut Rig, moves: u32, edit: impl Fn(&mut Vec3)) {
    rig.tick_with(|character: &mut Character, context, scratch| {
        character.begin_tick(context, &Script);
        edit(&mut character.fixed.state.dynamic_velocity);
        (0..moves).for_each(|_| character.move_and_slide(context.world, &Script, scratch));
        character.complete_tick(context, &Script, scratch);
    });
}

/// Walks at a level velocity, under gravity.
fn walk(rig: &mut Rig, level: Vec3, ticks: u32) {
    (0..ticks).for_each(|_| tick(rig, 1, |velocity| *velocity = level + Vec3::Y * (velocity.y - 20.0 * DT)));
}

#[test]
fn each_call_moves_and_nothing_else_does() {
    each([0, 1, 3], |rig, moves| {
        rig.level.ground();
        start(rig, Vec3::ZERO);
        rig.command(Command::SetInputDirection(Vec3::Z));
        (0..10).for_each(|_| tick(rig, moves, |velocity| *velocity = Vec3::X * 6.0));
        flush("the error", rig.feet().distance(Vec3::X * moves as f32));
        expect("it is on the floor, and touches it", rig.data().is_grounded() && rig.data().hits.len() == 1);
    });
}

#[test]
fn a_copy_without_its_script_goes_on_at_its_velocity() {
    each_mode(|rig| {
        rig.level.ground();
        start(rig, Vec3::ZERO);
        walk(rig, Vec3::X * 6.0, 1);
        (0..9).for_each(|_| rig.tick());
        flush("the error", rig.feet().distance(Vec3::X));
    });
}

#[test]
fn a_wall_stops_a_move_within_the_least_slide_angle_and_turns_any_other() {
    each([5.0, 14.0, 16.0, 60.0], |rig, degrees| {
        rig.level.ground();
        rig.level.block([RADIUS, 0.0, -50.0], [2.0, 3.0, 50.0]);
        start(rig, Vec3::ZERO);
        walk(rig, heading(degrees) * 6.0, 10);
        let slid = if degrees < 15.0 { 0.0 } else { heading(degrees).z };
        flush("the slide's error", rig.feet().z - slid);
        flush("the velocity's error", rig.data().state.dynamic_velocity.distance(Vec3::Z * slid * 6.0));
        expect("it is on the wall", rig.characters[0].contact_summary().wall_normal == Vec3::NEG_X);
    });
}

#[test]
fn a_floating_character_has_no_floor_and_keeps_its_speed_along_one() {
    each_mode(|rig| {
        rig.level.ground();
        start(rig, Vec3::ZERO);
        rig.characters[0].set_motion_mode(MotionMode::Floating).unwrap();
        (0..60).for_each(|_| tick(rig, 1, |velocity| *velocity = vec3(3.0, -4.0, 0.0)));
        flush("the error", rig.feet().distance(Vec3::X * 5.0));
        expect(
            "the floor is a wall",
            !rig.data().is_grounded() && rig.characters[0].contact_summary().is_on_wall,
        );
    });
}

#[test]
fn leaving_a_platform_adds_what_the_setting_says() {
    use PlatformOnLeave::{AddUpwardVelocity, AddVelocity, DoNothing};
    let cases = [
        (AddVelocity, vec3(3.0, 4.0, 0.0)),
        (AddUpwardVelocity, vec3(3.0, 5.0, 0.0)),
        (DoNothing, Vec3::Y * 5.0),
    ];
    each(cases, |rig, (on_leave, wanted)| {
        let lift = rig.level.mover(vec3(9.0, 1.0, 9.0), at(Vec3::Y * -0.5));
        start(rig, Vec3::ZERO);
        rig.characters[0].set_platform_on_leave(on_leave).unwrap();
        for count in 1..=10 {
            rig.level.drive(lift, at(vec3(3.0, -1.0, 0.0) * (count as f32 * DT) - Vec3::Y * 0.5));
            tick(rig, 1, |velocity| *velocity = Vec3::Y * if count == 10 { 5.0 } else { 0.0 });
        }
        flush("the velocity's error", rig.data().state.dynamic_velocity.distance(wanted));
    });
}

#[test]
fn no_velocity_gets_it_into_a_random_level() {
    each(0..60, |rig, seed| {
        let random = &mut Pcg32::seed_from_u64(seed);
        furnish(rig, &level(random));
        enter(rig, random);
        rig.idle(20);
        let character = &mut rig.characters[0];
        character.set_moved_by_script(true).unwrap();
        character
            .set_motion_mode([MotionMode::Grounded, MotionMode::Floating][usize::from(seed % 3 == 0)])
            .unwrap();
        character.set_floor_block_on_wall(seed % 2 == 0).unwrap();
        let fits = |rig: &Rig| {
            let character = &rig.characters[0];
            rig.level.world.fits(
                &character.settings.capsule(),
                rig.feet(),
                &character.filter(Some(rig.bodies[0])),
            )
        };
        for _ in 0..20 {
            let wish = heading(random.random_range(0.0..360.0)) * random.random_range(0.0..15.0);
            let wish = wish + Vec3::Y * random.random_range(-6.0..3.0);
            for _ in 0..10 {
                tick(rig, 1 + seed as u32 % 2, |velocity| *velocity = wish);
                expect("it is clear of the level", fits(rig));
            }
        }
    });
}
