//! A movement base that lasts through a jump, that teleports, or that is another character.

use kcc_core::Command;
use kcc_core::glam::{Affine3A, Vec3};

use crate::harness::*;

const DECK: Vec3 = vec3(20.0, 0.4, 20.0);

fn under(pose: Affine3A) -> Affine3A {
    pose * at(Vec3::Y * -DECK.y / 2.0)
}

/// How far something has gone that gathers a speed of one in its first second.
fn run_up(tick: f32) -> f32 {
    let time = tick * DT;
    if time < 1.0 { time * time / 2.0 } else { time - 0.5 }
}

fn base_name(rig: &Rig) -> Option<&str> {
    rig.data().state.anchor.as_ref().map(|anchor| anchor.body.as_str())
}

#[test]
fn a_base_lasts_through_a_jump_and_ends_on_other_ground() {
    each_mode(|rig| {
        rig.level.block([-100.0, -4.0, -100.0], [100.0, -3.0, 100.0]);
        let deck = rig.level.deck(DECK, under(Affine3A::IDENTITY));
        rig.start(Vec3::ZERO);
        let sail = |rig: &mut Rig, tick: f32| rig.level.drive(deck, under(at(Vec3::X * 8.0 * run_up(tick))));
        rig.run(70, sail);
        rig.jump(7.0);
        let flight = rig.run(60, |rig, tick| sail(rig, tick + 70.0));
        at_least("ticks in the air", flight.air_ticks(), 39.0);
        at_most("ticks with no base", flight.count(|data| data.state.anchor.is_none()), 0.0);
        rig.steer(0, Vec3::Z * 8.0);
        rig.run(130, |rig, tick| sail(rig, tick + 130.0));
        expect("the ground is no base", rig.data().is_grounded() && base_name(rig).is_none());
    });
}

#[test]
fn a_base_that_teleports_hands_over_no_velocity() {
    each(pairs([0.4, 1.5, 4.0, 30.0], 58..64), |rig, (leap, jump_tick)| {
        let deck = rig.level.deck(DECK, under(Affine3A::IDENTITY));
        rig.start(Vec3::ZERO);
        let trace = rig.run(120, |rig, tick| {
            let x = 2.0 * run_up(tick) - if tick > 60.0 { leap } else { 0.0 };
            rig.level.drive(deck, under(at(Vec3::X * x)));
            if tick == jump_tick as f32 {
                rig.jump(7.0);
            }
        });
        at_most(
            "ticks at a speed of the teleport's",
            trace.count(|data| data.state.dynamic_velocity.x.abs() > 2.01),
            0.0,
        );
    });
}

#[test]
fn a_jumper_that_is_carried_comes_down_on_its_spot_of_a_deck_that_turns_and_speeds_up() {
    each([false, true], |rig, is_carried| {
        let pose =
            |tick: f32| at(Vec3::Z * libm::powf(tick * DT, 2.0)) * Affine3A::from_rotation_y(tick * DT);
        let (deck, spot) = (rig.level.deck(DECK, under(pose(0.0))), Vec3::X * 5.0);
        rig.start(spot);
        rig.characters[0].set_carried_while_airborne(is_carried).unwrap();
        let trace = rig.run(90, |rig, tick| {
            rig.level.drive(deck, under(pose(tick)));
            if tick == 30.0 {
                rig.jump(7.0);
            }
        });
        at_least("ticks in the air", trace.air_ticks(), 39.0);
        let slip = pose(90.0).inverse().transform_point3(rig.feet()).distance(spot);
        if is_carried {
            flush("slip", slip);
            flush("yaw", rig.data().state.look.yaw - 1.5);
        } else {
            at_least("slip", slip, 0.5);
        }
    });
}

#[test]
fn passengers_who_stand_close_stay_on_their_spots() {
    each(pairs([0.0, 0.01, 0.2], [vec3(40.0, 0.0, 0.0), vec3(-9.0, 5.0, 3.0)]), |rig, (room, velocity)| {
        let deck = rig.level.deck(DECK, under(Affine3A::IDENTITY));
        (0..3).for_each(|index| rig.spawn(Vec3::X * index as f32 * (2.0 * RADIUS + room)));
        rig.idle(20);
        let spots: Vec<_> = rig.characters.iter().map(|each| each.fixed.state.position).collect();
        rig.run(150, |rig, tick| rig.level.drive(deck, under(at(velocity * run_up(tick)))));
        for (character, spot) in rig.characters.iter().zip(spots) {
            flush("slip", character.fixed.state.position.distance(spot + velocity * 2.0));
        }
    });
}

/// Characters that each stand on the head of the one before.
fn stack(rig: &mut Rig, count: usize) {
    (0..count).for_each(|index| rig.spawn(vec3(0.05, HEIGHT + 0.02, 0.0) * index as f32));
    rig.name_characters();
    rig.idle(30);
}

fn top(rig: &Rig) -> Vec3 {
    rig.characters.last().unwrap().fixed.state.position
}

#[test]
fn a_character_walks_any_way_with_others_on_its_head_and_takes_them_along() {
    each(pairs([2, 3], [0.0, 70.0, 180.0]), |rig, (count, degrees)| {
        rig.level.ground();
        stack(rig, count);
        let (start, above) = (rig.feet(), top(rig) - rig.feet());
        rig.walk(heading(degrees) * 6.0, 60);
        rig.idle(10);
        at_most("hindrance", rig.feet().distance(start + heading(degrees) * 6.0), 0.01);
        at_most("slip", (top(rig) - rig.feet()).distance(above), 0.01);
    });
}

#[test]
fn a_stack_rides_a_lift_as_one() {
    each([vec3(0.0, 1.0, 0.0), vec3(0.0, -8.0, 0.0), vec3(20.0, 6.0, 3.0)], |rig, velocity| {
        let deck = rig.level.deck(DECK, under(Affine3A::IDENTITY));
        stack(rig, 3);
        let spots = [rig.feet(), top(rig)];
        rig.run(150, |rig, tick| rig.level.drive(deck, under(at(velocity * run_up(tick)))));
        for (feet, spot) in [rig.feet(), top(rig)].into_iter().zip(spots) {
            flush("slip", feet.distance(spot + velocity * 2.0));
        }
    });
}

#[test]
fn a_character_that_teleports_leaves_the_one_on_its_head_behind() {
    each([1.5, 50.0], |rig, distance| {
        rig.level.ground();
        stack(rig, 2);
        rig.command(Command::Teleport(Vec3::Z * distance));
        rig.idle(60);
        at_most("distance from below its start", top(rig).distance(Vec3::X * 0.05), 0.02);
    });
}
