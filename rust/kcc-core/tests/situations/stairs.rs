//! Stairs and kerbs.

use kcc_core::Shape;
use kcc_core::character::Frame;
use kcc_core::glam::{Affine3A, Quat, Vec3};

use crate::harness::*;

/// Rise and tread.
const FLIGHTS: [(f32, f32); 5] = [(0.18, 0.28), (0.3, 0.4), (0.35, 0.3), (0.05, 0.5), (0.2, 0.15)];
const COUNT: u32 = 8;

/// Walks up and down a flight, losing little of the level speed on either way.
fn up_and_down(rig: &mut Rig, (rise, tread): (f32, f32), velocity: Vec3, z: f32) {
    rig.start([-1.0, 0.0, z]);
    let ticks = ((COUNT as f32 * tread + 2.5) / (velocity.x * DT)) as u32 + 1;
    for (sign, height) in [(1.0, COUNT as f32 * rise), (-1.0, 0.0)] {
        let trace = rig.walk(velocity.with_x(velocity.x * sign), ticks);
        flush("height", rig.feet().y - height);
        within("mean speed", trace.spread(Vec3::X) / (ticks as f32 * DT * velocity.x), 0.95..=1.02);
        at_least("slowest tick", trace.slowest(|real| real.x * sign) / velocity.x, 0.6);
        at_least("step the wrong way", trace.slowest(|real| real.y * sign) * DT, -FLAT);
        trace.expect_grounded();
    }
}

#[test]
fn straight_up_and_down_at_any_pace() {
    each(pairs(Build::ALL, pairs(FLIGHTS, [0.5, 1.5, 6.0, 14.0, 40.0])), |rig, (build, (flight, speed))| {
        (rig.level.build, rig.settings.snap_distance) = (build, flight.0.max(0.3));
        rig.level.ground();
        rig.level.stairs(COUNT, flight.0, flight.1);
        up_and_down(rig, flight, Vec3::X * speed, 0.0);
    });
}

#[test]
fn obliquely() {
    each(pairs(Build::ALL, pairs(FLIGHTS, [30.0, 75.0])), |rig, (build, (flight, degrees))| {
        (rig.level.build, rig.settings.snap_distance) = (build, flight.0.max(0.3));
        rig.level.ground();
        rig.level.stairs(COUNT, flight.0, flight.1);
        up_and_down(rig, flight, heading(degrees) * 6.0, -25.0);
    });
}

#[test]
fn pressed_against_a_wall() {
    each(pairs(Build::ALL, pairs(FLIGHTS, [10.0, 60.0])), |rig, (build, (flight, degrees))| {
        (rig.level.build, rig.settings.snap_distance) = (build, flight.0.max(0.3));
        rig.level.ground();
        rig.level.stairs(COUNT, flight.0, flight.1);
        rig.level.slab(Vec3::Z * RADIUS, Vec3::NEG_Z);
        up_and_down(rig, flight, heading(degrees) * 6.0, 0.0);
        flush("wall gap", rig.feet().z);
    });
}

#[test]
fn steps_higher_than_the_radius() {
    each(pairs(Build::ALL, pairs([0.15, 0.35], [1.0, 6.0, 20.0])), |rig, (build, (radius, speed))| {
        rig.level.build = build;
        (rig.settings.radius, rig.settings.step_height, rig.settings.snap_distance) = (radius, 0.6, 0.6);
        rig.level.ground();
        rig.level.stairs(COUNT, 0.55, 0.6);
        up_and_down(rig, (0.55, 0.6), Vec3::X * speed, 0.0);
    });
}

#[test]
fn open_treads_with_no_risers() {
    each(pairs(Build::ALL, [1.5, 6.0, 20.0]), |rig, (build, speed)| {
        rig.level.build = build;
        rig.level.ground();
        for stair in 1..=COUNT {
            let (x, y) = (stair as f32 * 0.3, stair as f32 * 0.22);
            rig.level.block([x - 0.33, y - 0.04, -2.0], [if stair == COUNT { 9.0 } else { x }, y, 2.0]);
        }
        up_and_down(rig, (0.22, 0.3), Vec3::X * speed, 0.0);
    });
}

#[test]
fn a_step_is_climbed_only_if_there_is_headroom_on_it() {
    each(pairs(Build::ALL, pairs([0.01, -0.05], [2.0, 6.0, 30.0])), |rig, (build, (headroom, speed))| {
        rig.level.build = build;
        rig.level.ground();
        rig.level.block([0.0, 0.0, -4.0], [40.0, 0.2, 4.0]);
        rig.level.block([-9.0, 0.2 + HEIGHT + headroom, -4.0], [40.0, 3.0, 4.0]);
        rig.start([-1.0, 0.0, 0.0]);
        rig.walk(Vec3::X * speed, 60).expect_grounded();
        if headroom > 0.0 {
            at_least("distance", rig.feet().x, speed * 0.95 - 1.0);
        } else {
            at_most("distance", rig.feet().x, 0.0);
            rig.walk(Vec3::X * speed, 20).expect_still();
        }
    });
}

#[test]
fn rails_and_pipes_are_stepped_over() {
    let lying = Affine3A::from_quat(Quat::from_rotation_x(std::f32::consts::FRAC_PI_2));
    let shapes =
        [Shape::cuboid(vec3(0.005, 9.0, 0.3)), Shape::cylinder(0.15, 9.0), Shape::capsule(0.15, 9.0)];
    each(pairs(0..3, [1.5, 6.0, 30.0]), |rig, (shape, speed)| {
        rig.level.ground();
        rig.level.solid(shapes[shape].clone().unwrap(), at([0.0, 0.15, 0.0]) * lying);
        rig.start([-1.0, 0.0, 0.0]);
        let trace = rig.cover(heading(10.0) * speed, 3.0);
        at_least("distance", rig.feet().x, 1.3);
        at_most("height", trace.spread(Vec3::Y), 0.3 + FLAT);
        trace.expect_grounded();
    });
}

#[test]
fn a_kerb_at_the_foot_of_a_wall_is_no_ladder() {
    each(pairs(Build::ALL, pairs([0.02, 0.1], [3.0, 12.0])), |rig, (build, (depth, speed))| {
        rig.level.build = build;
        rig.level.ground();
        rig.level.block([-depth, 0.0, -4.0], [0.0, 0.2, 4.0]);
        rig.level.slab(Vec3::ZERO, Vec3::NEG_X);
        rig.start([-1.0, 0.0, 0.0]);
        rig.walk(Vec3::X * speed, 40).expect_grounded();
        rig.walk(Vec3::X * speed, 20).expect_still();
        at_most("height", rig.feet().y, 0.2);
    });
}

#[test]
fn stopping_anywhere_on_a_flight_is_still() {
    each(pairs(FLIGHTS, [1.0, -1.0]), |rig, ((rise, tread), sign)| {
        rig.settings.snap_distance = rise.max(0.3);
        rig.level.ground();
        rig.level.stairs(COUNT, rise, tread);
        rig.start(if sign > 0.0 {
            [-0.5, 0.0, 0.0]
        } else {
            [tread * COUNT as f32, rise * COUNT as f32, 0.0]
        });
        for _ in 0..30 {
            rig.walk(Vec3::X * 2.0 * sign, 2);
            let trace = rig.idle(4);
            trace.expect_still();
            trace.expect_grounded();
        }
    });
}

#[test]
fn the_drawn_pose_glides_where_the_fixed_one_bumps() {
    each(pairs([(0.18, 0.28), (0.3, 0.4)], [1.0, -1.0]), |rig, ((rise, tread), sign)| {
        rig.level.ground();
        rig.level.stairs(16, rise, tread);
        rig.start(if sign > 0.0 { [-1.0, 0.0, 0.0] } else { [tread * 16.0 + 1.0, rise * 16.0, 0.0] });
        rig.steer(0, Vec3::X * 4.0 * sign);
        let frame = Frame { alpha: 1.0, seconds: DT, ..Frame::default() };
        let mut drawn = Vec::new();
        let trace = rig.run(150, |rig, _| drawn.push(rig.characters[0].render_update(&frame).position.y));
        let jolt = |heights: &[f32]| {
            heights.windows(3).map(|y| (y[0] - 2.0 * y[1] + y[2]).abs()).fold(0.0, f32::max)
        };
        let fixed: Vec<_> = trace.points().map(|feet| feet.y).collect();
        at_most("drawn jolt over fixed jolt", jolt(&drawn) / jolt(&fixed), 0.5);
        flush("lag at the end", drawn[149] - rig.feet().y);
    });
}
