//! Dead ends hold a character perfectly still.

use kcc_core::Shape;
use kcc_core::glam::Vec3;

use crate::harness::*;

const SPEEDS: [f32; 4] = [3.0, 6.0, 12.0, 70.0];

fn push_until_stuck(rig: &mut Rig, from: Vec3, velocity: Vec3) {
    rig.start(from);
    let approach = rig.walk(velocity, 240);
    let trace = rig.walk(velocity, 30);
    trace.expect_still();
    approach.expect_grounded();
    flush("height", approach.spread(Vec3::Y));
    at_most("ticks crushed", approach.count(|data| data.is_crushed), 0.0);
}

#[test]
fn corners_of_any_angle() {
    each(pairs(Build::ALL, pairs([8.0, 30.0, 90.0, 150.0], SPEEDS)), |rig, (build, (opening, speed))| {
        rig.level.build = build;
        rig.level.ground();
        let normals = [-1.0, 1.0].map(|side| heading(180.0 + side * (90.0 - opening / 2.0)));
        for normal in normals {
            rig.level.slab(Vec3::ZERO, normal);
        }
        push_until_stuck(rig, vec3(-6.0, 0.0, 0.0), heading(7.0) * speed);
        for normal in normals {
            flush("wall gap", plane_gap(rig.feet(), Vec3::ZERO, normal));
        }
    });
}

#[test]
fn a_corner_ten_kilometres_out() {
    each(pairs([30.0, 90.0], SPEEDS), |rig, (opening, speed)| {
        let far = vec3(7000.0, 3000.0, -7000.0);
        rig.level.slab(far, Vec3::Y);
        for side in [-1.0, 1.0] {
            rig.level.slab(far, heading(190.0 + side * (90.0 - opening / 2.0)));
        }
        push_until_stuck(rig, far - heading(10.0) * 3.0, heading(17.0) * speed);
    });
}

#[test]
fn a_ceiling_that_slopes_down_to_the_floor() {
    each(pairs(Build::ALL, pairs([110.0, 160.0, 176.0], SPEEDS)), |rig, (build, (degrees, speed))| {
        rig.level.build = build;
        rig.level.ground();
        rig.level.slab(Vec3::Y * HEIGHT, slope(degrees));
        push_until_stuck(rig, vec3(-3.0, 0.0, 0.0), Vec3::X * speed);
        flush("head gap", plane_gap(rig.feet(), Vec3::Y * HEIGHT, slope(degrees)));
    });
}

#[test]
fn a_gap_narrower_than_the_capsule() {
    each(pairs(Build::ALL, pairs([0.2, 0.6, 0.68], SPEEDS)), |rig, (build, (width, speed))| {
        rig.level.build = build;
        rig.level.ground();
        rig.level.block([0.0, 0.0, width / 2.0], [0.1, 3.0, 4.0]);
        rig.level.block([0.0, 0.0, -4.0], [0.1, 3.0, -width / 2.0]);
        push_until_stuck(rig, vec3(-2.0, 0.0, 0.05), heading(0.5) * speed);
        flush("gap to the jambs", vec3(rig.feet().x, 0.0, width / 2.0).length() - RADIUS);
    });
}

#[test]
fn a_gap_between_two_pillars() {
    each(pairs([0.1, 0.5, 0.67], SPEEDS), |rig, (width, speed)| {
        rig.level.ground();
        for side in [-1.0, 1.0] {
            rig.level.solid(Shape::cylinder(0.5, 6.0).unwrap(), at([0.0, 0.0, side * (0.5 + width / 2.0)]));
        }
        push_until_stuck(rig, vec3(-2.0, 0.0, 0.1), heading(1.0) * speed);
        flush("gap to the pillars", vec3(rig.feet().x, 0.0, 0.5 + width / 2.0).length() - 0.5 - RADIUS);
    });
}

#[test]
fn a_doorway_a_hair_wider_than_the_capsule() {
    each(pairs(Build::ALL, pairs([0.0, 0.15], SPEEDS)), |rig, (build, (offset, speed))| {
        rig.level.build = build;
        rig.level.ground();
        rig.level.block([0.0, 0.0, RADIUS + 0.002], [2.0, 3.0, 4.0]);
        rig.level.block([0.0, 0.0, -4.0], [2.0, 3.0, -RADIUS - 0.002]);
        rig.start([-1.0, 0.0, offset]);
        rig.cover(Vec3::X * speed, 6.0).expect_grounded();
        at_least("distance", rig.feet().x, 3.0);
    });
}

#[test]
fn a_lintel_too_low_to_pass() {
    each(pairs(Build::ALL, pairs([1.0, 1.6, 1.78], SPEEDS)), |rig, (build, (height, speed))| {
        rig.level.build = build;
        rig.level.ground();
        rig.level.block([0.0, height, -4.0], [0.1, 3.0, 4.0]);
        push_until_stuck(rig, vec3(-2.0, 0.0, 0.0), Vec3::X * speed);
        let below_head = (height - (HEIGHT - RADIUS)).max(0.0);
        flush("gap", vec3(rig.feet().x, below_head, 0.0).length() - RADIUS);
    });
}

#[test]
fn a_ledge_above_the_step_height() {
    each(
        pairs(Build::ALL, pairs([(0.35, 0.36), (0.35, 0.45), (0.1, 0.15), (0.0, 0.2)], SPEEDS)),
        |rig, variant| {
            let (build, ((step_height, ledge), speed)) = variant;
            (rig.level.build, rig.settings.step_height) = (build, step_height);
            rig.level.ground();
            rig.level.block([0.0, 0.0, -4.0], [4.0, ledge, 4.0]);
            push_until_stuck(rig, vec3(-2.0, 0.0, 0.0), Vec3::X * speed);
            flush("gap", vec3(rig.feet().x, (RADIUS - ledge).max(0.0), 0.0).length() - RADIUS);
        },
    );
}

#[test]
fn a_crease_holds_and_can_be_walked_along_and_jumped_out_of() {
    each(pairs(Build::ALL, [(60.0, -60.0), (55.0, -80.0), (80.0, -90.0)]), |rig, (build, (left, right))| {
        rig.level.build = build;
        for degrees in [left, right] {
            rig.level.slab(Vec3::ZERO, slope(degrees));
        }
        rig.spawn([0.4, 5.0, -6.0]);
        rig.idle(90);
        rig.idle(30).expect_still();
        for degrees in [left, right] {
            flush("gap", plane_gap(rig.feet(), Vec3::ZERO, slope(degrees)));
        }
        let trace = rig.walk(Vec3::Z * 4.0, 60);
        at_least("slowest tick", trace.slowest(|real| real.z), 3.8);
        flush("bump", trace.spread(Vec3::Y));
        rig.walk(Vec3::X * 4.0, 20).expect_still();
        rig.jump(7.0);
        at_least("jump", rig.idle(30).spread(Vec3::Y), 1.1);
    });
}

#[test]
fn a_pit_narrower_than_the_capsule_holds_and_is_walked_out_of() {
    each(pairs(Build::ALL, [0.1, 0.4, 0.6]), |rig, (build, width)| {
        rig.level.build = build;
        rig.level.block([-9.0, -3.0, -4.0], [-width / 2.0, 0.0, 4.0]);
        rig.level.block([width / 2.0, -3.0, -4.0], [9.0, 0.0, 4.0]);
        rig.start([0.02, 0.0, 0.0]);
        rig.idle(40);
        rig.idle(20).expect_still();
        at_most("ticks between the two edges", rig.walk(Vec3::X * 3.0, 30).air_ticks(), 2.0);
        at_least("distance", rig.feet().x, 1.2);
    });
}

#[test]
fn a_low_ceiling_ends_a_jump_and_a_tunnel_does_not_slow_a_run() {
    each(Build::ALL, |rig, build| {
        rig.level.build = build;
        rig.level.ground();
        rig.level.block([-8.0, HEIGHT + 0.4, -2.0], [-4.0, 3.0, 2.0]);
        rig.level.block([0.0, HEIGHT + 0.003, -2.0], [4.0, 3.0, 2.0]);
        rig.start([-6.0, 0.0, 0.0]);
        rig.jump(8.0);
        let jump = rig.idle(60);
        within("ticks in the air", jump.air_ticks(), 12.0..=20.0);
        flush("least headroom", 0.4 - jump.spread(Vec3::Y));
        let run = rig.cover(Vec3::X * 5.0, 12.0);
        at_least("slowest tick", run.slowest(|real| real.x), 4.99);
        run.expect_grounded();
    });
}
