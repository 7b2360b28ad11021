//! Joints between bodies and edges inside meshes cannot be felt.

use kcc_core::Shape;
use kcc_core::glam::{Affine3A, Quat, Vec3};

use crate::harness::*;

const SPEEDS: [f32; 7] = [1.0, 8.0, 19.0, 34.0, 47.0, 60.0, 400.0];
const FAR: Vec3 = vec3(7000.0, 100.0, -7000.0);

fn cross_flat(rig: &mut Rig, from: Vec3, velocity: Vec3) {
    rig.start(from);
    let trace = rig.cover(velocity, 20.0_f32.min(velocity.length() * 3.0));
    flush("height", rig.feet().y - from.y);
    flush("bump", trace.spread(Vec3::Y));
    at_least("slowest tick", trace.slowest(|real| real.dot(velocity)) / velocity.length_squared(), 0.95);
    trace.expect_grounded();
}

fn slide_along(rig: &mut Rig, foot: Vec3, along: Vec3, degrees: f32, speed: f32) {
    let (normal, lean) = (along.cross(Vec3::Y), heading(degrees));
    rig.start(foot + normal * (RADIUS + 0.1));
    rig.walk(normal * -0.5, 20);
    let trace = rig.cover((along * lean.x - normal * lean.z) * speed, 12.0);
    at_least("slowest tick", trace.slowest(|real| real.dot(along)) / (speed * lean.x), 0.95);
    at_most("fastest tick", trace.fastest(Vec3::length) / speed, 1.05);
    flush("wobble", trace.spread(normal));
    flush("bump", trace.spread(Vec3::Y));
    flush("wall gap", plane_gap(rig.feet(), foot, normal));
    trace.expect_grounded();
}

#[test]
fn a_floor_of_separate_tiles() {
    each(pairs(Build::ALL, SPEEDS), |rig, (build, speed)| {
        rig.level.build = build;
        for (x, z) in pairs(-1..22, -1..8) {
            rig.level.block([x as f32, -1.0, z as f32], [x as f32 + 1.0, 0.0, z as f32 + 1.0]);
        }
        cross_flat(rig, vec3(0.3, 0.0, 0.4), heading(17.0) * speed);
        cross_flat(rig, Vec3::ZERO, Vec3::X * speed);
    });
}

#[test]
fn a_floor_of_triangles() {
    each(pairs([0.11, 0.5, 7.0], SPEEDS), |rig, (cell, speed)| {
        let cells = [24.0, 9.0].map(|side| (side / cell) as u32 + 1);
        rig.level.mesh(sheet(vec3(-1.0, 0.0, -1.0), Vec3::X * cell, Vec3::Z * cell, cells));
        cross_flat(rig, vec3(0.3, 0.0, 0.4), heading(17.0) * speed);
    });
}

#[test]
fn tiles_with_hairline_cracks_and_lips() {
    each(pairs(Build::ALL, SPEEDS), |rig, (build, speed)| {
        rig.level.build = build;
        for x in -1..22 {
            rig.level.block([x as f32, -1.0, -3.0], [x as f32 + 0.995, (x % 3) as f32 * 4.0e-4, 9.0]);
        }
        cross_flat(rig, vec3(0.3, 0.0, 0.4), heading(17.0) * speed);
    });
}

#[test]
fn a_box_a_kilometre_wide_and_an_endless_plane() {
    let mut shapes = Build::ALL.map(|build| build.shape(vec3(1000.0, 1.0, 1000.0))).to_vec();
    shapes.push(Shape::half_space(Vec3::Y, 0.5).unwrap());
    each(pairs(0..shapes.len(), SPEEDS), |rig, (shape, speed)| {
        rig.level.solid(shapes[shape].clone(), at([0.0, -0.5, 0.0]));
        cross_flat(rig, vec3(31.0, 0.0, -17.0), heading(33.0) * speed);
        rig.idle(2);
        rig.idle(30).expect_still();
    });
}

#[test]
fn a_wall_of_separate_blocks() {
    each(
        pairs(Build::ALL, pairs([5.0, 30.0, 60.0], [2.0, 6.0, 45.0, 200.0])),
        |rig, (build, (degrees, speed))| {
            rig.level.build = build;
            rig.level.ground();
            for (x, y) in pairs(-8..8, [0.0, 0.25, 0.5, 1.0]) {
                rig.level.block([x as f32, y, -1.0], [x as f32 + 1.0, (y * 2.0_f32).max(0.25), 0.0]);
            }
            slide_along(rig, vec3(-6.3, 0.0, 0.0), Vec3::X, degrees, speed);
        },
    );
}

#[test]
fn a_turned_room_of_tiles_ten_kilometres_out() {
    each(pairs(Build::ALL, [8.0, 60.0]), |rig, (build, speed)| {
        let room = Affine3A::from_rotation_translation(Quat::from_rotation_y(-20_f32.to_radians()), FAR);
        for x in -2..12 {
            rig.level.solid(build.shape(vec3(2.0, 1.0, 12.0)), room * at([x as f32 * 2.0, -0.5, 0.0]));
        }
        rig.level.solid(build.shape(vec3(40.0, 6.0, 1.0)), room * at([0.0, 0.0, -0.5]));
        cross_flat(rig, FAR + heading(110.0) * 4.0, heading(20.0) * speed);
        slide_along(rig, FAR, heading(20.0), 30.0, speed);
        slide_along(rig, FAR, heading(20.0), 60.0, speed);
    });
}

#[test]
fn a_jump_against_a_stacked_wall_is_as_high_as_a_free_one() {
    each(pairs(Build::ALL, [5.0, 40.0]), |rig, (build, speed)| {
        rig.level.build = build;
        rig.level.ground();
        for row in 0..10 {
            rig.level.block([0.0, row as f32 * 0.5, -2.0], [1.0, row as f32 * 0.5 + 0.5, 2.0]);
        }
        rig.start([-1.0, 0.0, 0.0]);
        rig.jump(7.0);
        let free = rig.idle(50);
        rig.walk(Vec3::X * speed, 20);
        rig.jump(7.0);
        let pressed = rig.walk(Vec3::X * speed, 50);
        within("free apex", free.spread(Vec3::Y), 1.15..=1.3);
        flush("lost height", free.spread(Vec3::Y) - pressed.spread(Vec3::Y));
        within("ticks in the air", pressed.air_ticks() - free.air_ticks(), -1.0..=1.0);
        flush("wall gap", -rig.feet().x - RADIUS);
    });
}

#[test]
fn round_posts_are_slid_round() {
    let posts = [Shape::cylinder(0.5, 4.0), Shape::capsule(0.5, 5.0), Shape::sphere(0.5)].map(Result::unwrap);
    each(pairs(0..3, [4.0, 12.0]), |rig, (post, speed)| {
        rig.level.ground();
        rig.level.solid(posts[post].clone(), at([0.0, 0.9, 0.0]) * Affine3A::from_scale(Vec3::splat(2.0)));
        rig.start([-3.0, 0.0, 0.5]);
        let trace = rig.cover(Vec3::X * speed, 8.0);
        flush("closest gap", trace.least(|feet| feet.with_y(0.0).length()) - 1.0 - RADIUS);
        at_least("slowest tick", trace.slowest(|real| real.x), 0.0);
        at_least("distance past the post", rig.feet().x, 1.5);
        flush("bump", trace.spread(Vec3::Y));
        trace.expect_grounded();
    });
}
