//! Riding on things.

use std::f32::consts::TAU;

use kcc_core::collision::{Body, BodyKind};
use kcc_core::glam::{Affine3A, Vec3};

use crate::harness::*;

const DECK: Vec3 = vec3(10.0, 0.4, 10.0);

/// Stands on a deck whose top is at `pose(seconds)`, and expects to stay on the same spot of it.
fn ride(rig: &mut Rig, spot: Vec3, limit: f32, pose: impl Fn(f32) -> Affine3A) {
    let below = at([0.0, -DECK.y / 2.0, 0.0]);
    let deck = rig.level.mover(DECK, pose(0.0) * below);
    rig.start(pose(0.0).transform_point3(spot));
    let trace = rig.run(240, |rig, tick| rig.level.drive(deck, pose(tick * DT) * below));
    let center = |(tick, feet)| pose(tick as f32 * DT).inverse().transform_point3(feet + Vec3::Y * RADIUS);
    let slips = trace.points().enumerate().map(|point| center(point).distance(spot + Vec3::Y * RADIUS));
    at_most("slip", slips.fold(0.0, f32::max), limit);
    at_most("ticks crushed", trace.count(|data| data.is_crushed), 0.0);
    trace.expect_grounded();
}

#[test]
fn a_lift_even_one_that_outruns_gravity() {
    each(pairs(Build::ALL, [0.33, 2.0]), |rig, (build, rate)| {
        rig.level.build = build;
        ride(rig, vec3(0.5, 0.0, 0.3), FLAT, |time| {
            at(Vec3::Y * 3.0 * (1.0 - libm::cosf(time * rate * TAU)))
        });
    });
}

#[test]
fn a_train() {
    each(pairs(Build::ALL, [0.002, 3.0, 80.0]), |rig, (build, speed)| {
        rig.level.build = build;
        ride(rig, vec3(0.5, 0.0, 0.3), FLAT, |time| at(vec3(1.0, 0.1, 0.3) * speed * time));
    });
}

#[test]
fn a_turntable_turns_the_look_too() {
    each(pairs(Build::ALL, [0.25, 1.25]), |rig, (build, rate)| {
        rig.level.build = build;
        ride(rig, Vec3::X * 3.0, FLAT, |time| {
            Affine3A::from_rotation_y(time * rate * TAU + 1.0e-3 * time * 250.0)
        });
        flush("yaw", rig.data().state.look.yaw - 1.0);
    });
}

#[test]
fn a_rocking_deck() {
    each(Build::ALL, |rig, build| {
        rig.level.build = build;
        ride(rig, vec3(3.0, 0.0, 1.0), 0.005, |time| {
            at([time, 0.0, 0.0]) * Affine3A::from_rotation_z(0.5 * libm::sinf(time * 3.0))
        });
    });
}

#[test]
fn walking_into_the_wall_of_a_moving_cabin_is_steady() {
    each(
        pairs(
            Build::ALL,
            [vec3(9.0, 0.0, 0.0), vec3(-9.0, 0.0, 2.0), vec3(0.0, -5.0, 0.0), vec3(50.0, 3.0, 0.0)],
        ),
        |rig, (build, velocity)| {
            rig.level.build = build;
            let parts = [
                (DECK, [0.0, -0.2, 0.0]),
                (vec3(2.0, 0.4, 9.0), [2.0, 0.0, 0.0]),
                (vec3(0.1, 6.0, 9.0), [2.55, 0.0, 0.0]),
            ];
            let parts = parts.map(|(size, place)| (rig.level.mover(size, at(place)), at(place)));
            rig.start(Vec3::ZERO);
            rig.steer(0, Vec3::X * 4.0);
            let trace = rig.run(90, |rig, tick| {
                parts.iter().for_each(|&(part, pose)| rig.level.drive(part, at(velocity * tick * DT) * pose));
            });
            trace.expect_grounded();
            flush("error", (rig.feet() - velocity * 90.0 * DT).distance(vec3(2.5 - RADIUS, 0.2, 0.0)));
        },
    );
}

#[test]
fn a_conveyor_carries_and_a_spinning_one_keeps_its_radius() {
    each(
        [(Vec3::X * 2.0, Vec3::ZERO), (Vec3::ZERO, Vec3::Y * TAU)],
        |rig, (surface_velocity, surface_spin)| {
            let belt = rig.level.ground();
            rig.start([3.0, 0.0, 0.0]);
            rig.level
                .world
                .set_body(belt, Body { surface_velocity, surface_spin, ..Body::new(BodyKind::Static) });
            let trace = rig.idle(60);
            trace.expect_grounded();
            at_least("slowest tick", trace.slowest(Vec3::length), 1.99);
            flush("error", rig.feet().distance(Vec3::X * 3.0 + surface_velocity));
        },
    );
}

#[test]
fn a_conveyor_flush_with_the_floor_carries_whichever_came_first() {
    each([0, 1], |rig, belt| {
        let floors = [rig.level.ground(), rig.level.ground()];
        rig.start(Vec3::ZERO);
        rig.level.world.set_body(floors[belt], Body { surface_velocity: Vec3::X, ..Body::default() });
        flush("distance", rig.idle(60).spread(Vec3::X) - 1.0);
    });
}

#[test]
fn a_jump_on_a_platform_lands_on_the_same_spot() {
    each(
        [vec3(8.0, 0.0, 0.0), vec3(3.0, 4.0, 0.0), vec3(3.0, -9.0, 0.0), vec3(40.0, 0.0, 0.0)],
        |rig, velocity| {
            let deck = rig.level.mover(DECK, at([0.0, -0.2, 0.0]));
            rig.start(Vec3::ZERO);
            let trace = rig.run(100, |rig, tick| {
                rig.level.drive(deck, at(velocity * tick * DT - Vec3::Y * 0.2));
                if tick == 10.0 {
                    rig.jump(7.0);
                }
            });
            within("ticks in the air", trace.air_ticks(), 39.0..=43.0);
            at_most("error", rig.feet().distance(velocity * 100.0 * DT), 0.01);
        },
    );
}

#[test]
fn walking_off_a_platform_keeps_its_velocity() {
    each_mode(|rig| {
        let deck = rig.level.mover(vec3(20.0, 0.4, 2.0), at([0.0, -0.2, 0.0]));
        rig.start(Vec3::ZERO);
        rig.steer(0, Vec3::Z * 4.0);
        let trace = rig.run(60, |rig, tick| rig.level.drive(deck, at([5.0 * tick * DT, -0.2, 0.0])));
        at_least("ticks in the air", trace.air_ticks(), 30.0);
        at_least("slowest tick", trace.slowest(|real| real.x), 4.99);
        at_most("fastest tick", trace.fastest(|real| real.x), 5.01);
    });
}

#[test]
fn a_lift_picks_up_and_sets_down_through_a_floor() {
    each(pairs(Build::ALL, [0.5, 5.0]), |rig, (build, rate)| {
        rig.level.build = build;
        rig.level.ground();
        let top = |tick: f32| -libm::cosf(tick * DT * rate * TAU / 2.0);
        let lift = rig.level.mover(DECK, at([0.0, -1.2, 0.0]));
        rig.start(Vec3::ZERO);
        let trace = rig.run(240, |rig, tick| rig.level.drive(lift, at([0.0, top(tick) - 0.2, 0.0])));
        let errors =
            trace.points().enumerate().map(|(tick, feet)| feet.distance(Vec3::Y * top(tick as f32).max(0.0)));
        flush("error", errors.fold(0.0, f32::max));
        trace.expect_grounded();
    });
}
