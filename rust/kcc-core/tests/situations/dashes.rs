//! Pushes that carry one character into another.

use kcc_core::Command;
use kcc_core::glam::Vec3;

use crate::harness::*;

const SPEEDS: [f32; 4] = [15.0, 40.0, 120.0, 600.0];

fn distances() -> impl Iterator<Item = f32> + Clone {
    (0..10).map(|step| 0.1 + step as f32 * 0.09)
}

/// How far the first character is short of the second, along +X.
fn gap(rig: &Rig) -> f32 {
    let [a, b] = [0, 1].map(|index| &rig.characters[index]);
    b.fixed.state.position.x - a.fixed.state.position.x - a.settings.radius - b.settings.radius
}

/// Puts two characters on the ground with a gap between them.
fn face_off(rig: &mut Rig, radii: [f32; 2], gap: f32) {
    rig.level.ground();
    for (radius, x) in radii.into_iter().zip([0.0, gap + radii[0] + radii[1]]) {
        rig.settings.radius = radius;
        rig.spawn([x, 0.0, 0.0]);
    }
    rig.idle(2);
}

fn dash(rig: &mut Rig, index: usize, velocity: Vec3) {
    rig.characters[index].command(Command::AddExternalVelocity(velocity)).unwrap();
}

#[test]
fn a_dash_at_a_standing_character_ends_touching_it() {
    let sizes = [[0.35, 0.35], [0.2, 0.8], [0.7, 0.25]];
    each(pairs(pairs(SPEEDS, distances()), sizes), |rig, ((speed, distance), radii)| {
        // At this height the straight parts of all the capsules are level with each other.
        rig.settings.height = 2.4;
        face_off(rig, radii, distance);
        let target = rig.characters[1].fixed.state.position;
        dash(rig, 0, Vec3::X * speed);
        rig.run(30, |rig, _| at_least("gap on the way", gap(rig), -FLAT));
        flush("gap", gap(rig));
        flush("speed left", rig.data().state.dynamic_velocity.length());
        flush("movement of the target", rig.characters[1].fixed.state.position.distance(target));
    });
}

#[test]
fn a_dash_meets_one_that_walks_or_dashes_at_it() {
    each(pairs(pairs(SPEEDS, distances()), [0.0, 15.0, 200.0]), |rig, ((speed, distance), back)| {
        face_off(rig, [RADIUS; 2], distance);
        dash(rig, 0, Vec3::X * speed);
        if back > 0.0 {
            dash(rig, 1, Vec3::NEG_X * back)
        } else {
            rig.steer(1, Vec3::NEG_X * 2.0)
        }
        rig.run(14, |rig, _| at_least("gap on the way", gap(rig), -FLAT));
        flush("gap", gap(rig));
    });
}

#[test]
fn a_dash_follows_one_that_walks_away() {
    each(pairs(SPEEDS, distances()), |rig, (speed, distance)| {
        rig.settings.ground_friction = 0.0;
        face_off(rig, [RADIUS; 2], distance);
        dash(rig, 0, Vec3::X * speed);
        rig.steer(1, Vec3::X * 3.0);
        rig.run(30, |rig, _| at_least("gap on the way", gap(rig), -FLAT));
        at_most("gap", gap(rig), 2.0 * 3.0 * DT + FLAT);
        within("speed", rig.data().state.dynamic_velocity.x, 2.9..=3.1);
    });
}

#[test]
fn a_dash_upwards_reaches_a_character_overhead() {
    each(pairs(SPEEDS, distances()), |rig, (speed, distance)| {
        rig.settings.gravity = Vec3::ZERO;
        rig.spawn(Vec3::ZERO);
        rig.spawn(Vec3::Y * (HEIGHT + distance));
        dash(rig, 0, Vec3::Y * speed);
        rig.idle(30);
        flush("gap", distance - rig.feet().y);
    });
}

#[test]
fn a_dash_that_would_just_miss_a_character_keeps_its_velocity() {
    each(pairs([15.0, 40.0], distances()), |rig, (speed, distance)| {
        rig.settings.ground_friction = 0.0;
        rig.level.ground();
        rig.spawn(Vec3::ZERO);
        rig.spawn([1.0 + distance, 0.0, 2.0 * RADIUS + 0.02]);
        rig.idle(2);
        dash(rig, 0, Vec3::X * speed);
        rig.idle(20);
        flush("change of velocity", rig.data().state.dynamic_velocity.distance(Vec3::X * speed));
    });
}
