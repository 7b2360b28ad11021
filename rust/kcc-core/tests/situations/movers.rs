//! Being pushed, crushed and pushing back.

use std::f32::consts::FRAC_PI_2;

use kcc_core::Shape;
use kcc_core::collision::{Body, BodyKind, Part};
use kcc_core::glam::{Affine3A, Vec3};

use crate::harness::*;

/// A mesh has no inside: it crushes as it passes, and then has the character in its hollow.
fn expect_crushed(trace: &Trace, build: Build, tick: usize) {
    at_least("ticks crushed", trace.count(|data| data.is_crushed), 1.0);
    expect("it stays crushed by a solid", trace.0[tick].is_crushed || build == Build::Mesh);
}

#[test]
fn a_thin_mover_pushes_at_any_speed() {
    each(pairs(Build::ALL, [0.5, 6.0, 60.0, 600.0]), |rig, (build, speed)| {
        rig.level.build = build;
        rig.level.ground();
        let plate = rig.level.mover(vec3(0.02, 4.0, 6.0), at([-1.01, 2.0, 0.0]));
        rig.start(Vec3::ZERO);
        let face = |tick: f32| (speed * tick * DT - 1.0).min(50.0);
        let trace = rig.run(120, |rig, tick| rig.level.drive(plate, at([face(tick) - 0.01, 2.0, 0.0])));
        let errors = trace
            .points()
            .enumerate()
            .map(|(tick, feet)| feet.distance(Vec3::X * (face(tick as f32) + RADIUS).max(0.0)));
        flush("error", errors.fold(0.0, f32::max));
        trace.expect_grounded();
    });
}

#[test]
fn a_ram_crushes_without_ejecting() {
    each(pairs(Build::ALL, pairs([0.6, 0.4, 0.05, -0.5], [2.0, 30.0])), |rig, (build, (room, speed))| {
        rig.level.build = build;
        rig.level.ground();
        rig.level.block([0.0, 0.0, -6.0], [0.05, 5.0, 6.0]);
        let ram = rig.level.mover(vec3(2.0, 5.0, 12.0), at([-4.0, 2.5, 0.0]));
        rig.start([-2.0, 0.0, 0.0]);
        let face = |tick: f32| (speed * DT * tick.min(220.0 - tick) - 3.0).min(-room);
        let trace = rig.run(220, |rig, tick| rig.level.drive(ram, at([face(tick) - 1.0, 2.5, 0.0])));
        flush("wall gap", trace.most(|feet| feet.x) + RADIUS);
        flush("height", trace.spread(Vec3::Y));
        expect_crushed(&trace, build, 110);
        expect("it is not before or after", !trace.0[1].is_crushed && !rig.data().is_crushed);
    });
}

#[test]
fn a_press_from_above_never_pushes_through_the_floor() {
    each(pairs(Build::ALL, pairs([1.5, 0.6, 0.0], [1.0, 30.0])), |rig, (build, (room, speed))| {
        rig.level.build = build;
        rig.level.block([-9.0, -0.02, -9.0], [9.0, 0.0, 9.0]);
        let press = rig.level.mover(vec3(8.0, 4.0, 8.0), at([0.0, 4.0, 0.0]));
        rig.start(Vec3::ZERO);
        let trace = rig.run(130, |rig, tick| {
            rig.level.drive(press, at([0.0, (2.0 - speed * tick * DT).max(room) + 2.0, 0.0]))
        });
        flush("movement", trace.most(Vec3::length));
        expect_crushed(&trace, build, 130);
    });
}

#[test]
fn a_lift_into_a_ceiling_never_pushes_through_it() {
    each(pairs(Build::ALL, [1.0, 20.0]), |rig, (build, speed)| {
        rig.level.build = build;
        rig.level.block([-9.0, 2.5, -9.0], [9.0, 2.52, 9.0]);
        let lift = rig.level.mover(vec3(8.0, 4.0, 8.0), at([0.0, -2.0, 0.0]));
        rig.start(Vec3::ZERO);
        let trace = rig
            .run(130, |rig, tick| rig.level.drive(lift, at([0.0, (speed * tick * DT).min(1.9) - 2.0, 0.0])));
        flush("head gap", trace.most(|feet| feet.y) + HEIGHT - 2.5);
        expect_crushed(&trace, build, 130);
    });
}

/// The third figure of speculative CCD: the bar throws the character out of the box that its own motion spans.
#[test]
fn a_spinning_bar_does_not_throw_through_a_wall_outside_the_searched_box() {
    each(pairs(Build::ALL, [40.0, 60.0]), |rig, (build, rate)| {
        (rig.level.build, rig.settings.gravity) = (build, Vec3::ZERO);
        rig.level.block([-30.0, -9.0, -1.52], [30.0, 9.0, -1.5]);
        let pose = |tick: f32| Affine3A::from_rotation_y(rate * DT * tick.min(1.0) - 0.1);
        let bar = rig.level.mover(vec3(30.0, 6.0, 0.1), pose(0.0));
        rig.spawn([5.0, 0.0, 0.0]);
        let trace = rig.run(3, |rig, tick| rig.level.drive(bar, pose(tick)));
        flush("wall gap", trace.least(|feet| feet.z) - RADIUS + 1.5);
    });
}

#[test]
fn a_spinning_bar_sweeps_a_character_up_to_a_thin_wall() {
    each(pairs(Build::ALL, pairs([2.0, 5.0], [6.0, 20.0, 60.0])), |rig, (build, (x, rate))| {
        rig.level.build = build;
        rig.level.ground();
        rig.level.block([-10.0, 0.0, -0.82], [18.0, 4.0, -0.8]);
        let pose = |tick: f32| {
            at([0.0, 0.9, 0.0]) * Affine3A::from_rotation_y((rate * DT * tick - FRAC_PI_2).min(0.0))
        };
        let arm = Part { shape: build.shape(vec3(12.0, 0.6, 0.1)), transform: at([6.0, 0.0, 0.0]) };
        let bar = rig.level.world.insert(Body::new(BodyKind::Kinematic), pose(0.0), vec![arm]);
        rig.start([x, 0.0, 0.6]);
        let trace = rig.run(45, |rig, tick| rig.level.drive(bar, pose(tick)));
        at_least("bar gap", -0.05 - rig.feet().z - RADIUS, -FLAT);
        at_least("wall gap", trace.least(|feet| feet.z) - RADIUS + 0.8, -FLAT);
        flush("height", trace.spread(Vec3::Y));
    });
}

#[test]
fn a_fast_mover_does_not_shove_through_a_distant_wall() {
    each(pairs(Build::ALL, [120.0, 400.0]), |rig, (build, speed)| {
        rig.level.build = build;
        rig.level.ground();
        rig.level.block([1.6, 0.0, -9.0], [1.61, 4.0, 9.0]);
        let ram = rig.level.mover(vec3(1.0, 4.0, 6.0), at([-1.0, 2.0, 0.0]));
        rig.start(Vec3::ZERO);
        let trace =
            rig.run(5, |rig, tick| rig.level.drive(ram, at([(speed * tick * DT - 1.0).min(1.0), 2.0, 0.0])));
        flush("wall gap", trace.most(|feet| feet.x) + RADIUS - 1.6);
    });
}

#[test]
fn a_rigid_body_in_the_way_is_pushed_and_one_underfoot_is_not() {
    each_mode(|rig| {
        rig.level.body(BodyKind::Rigid, Shape::cuboid(vec3(9.0, 1.0, 9.0)).unwrap(), at([0.0, -0.5, 0.0]));
        let barrel = rig.level.body(BodyKind::Rigid, Build::Mesh.shape(Vec3::ONE), at([2.0, 0.5, 0.0]));
        rig.start(Vec3::ZERO);
        rig.walk(Vec3::X * 30.0, 1);
        expect("nothing is pushed yet", rig.characters[0].pushes().is_empty());
        rig.walk(Vec3::X * 30.0, 5);
        let &[push] = rig.characters[0].pushes() else { return expect("one push a tick", false) };
        expect("it is the barrel", push.body == barrel);
        flush("velocity", (push.direction * push.speed).distance(Vec3::X * 30.0));
        flush("point", push.point.x - 1.5);
        let gain = |mass: f32| push.impulse(mass, Vec3::ZERO, 300.0, DT).x / mass;
        expect(
            "light bodies gain more, up to the walking speed",
            gain(50.0) < gain(1.0) && gain(0.01) <= 30.01,
        );
        rig.idle(1);
        expect("leaning is no push", rig.characters[0].pushes().is_empty());
    });
}
