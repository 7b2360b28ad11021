//! Getting out of geometry, and levels that change.

use kcc_core::collision::{Body, Travel};
use kcc_core::glam::{Affine3A, Vec3};
use kcc_core::{Command, Shape};

use crate::harness::*;

#[test]
fn partly_inside_a_floor_or_a_wall_it_takes_the_short_way_out() {
    let spots = [vec3(-2.0, -0.3, 0.0), vec3(-0.1, 0.0, 0.0), vec3(-0.15, -0.2, 0.0), vec3(-2.0, -0.7, 0.0)];
    each(pairs(Build::ALL, spots), |rig, (build, spot)| {
        rig.level.build = build;
        rig.level.ground();
        rig.level.block([0.0, 0.0, -4.0], [2.0, 4.0, 4.0]);
        rig.spawn(spot);
        let trace = rig.idle(20);
        flush(
            "distance from the nearest free spot",
            rig.feet().distance(vec3(spot.x.min(-RADIUS), 0.0, 0.0)),
        );
        at_most("highest point", trace.most(|feet| feet.y), FLAT);
    });
}

#[test]
fn deep_in_a_tiled_floor_it_comes_out_on_top() {
    let spots = pairs([-0.5, -0.9, -1.6, -2.5], [(0.5, 0.5), (0.0, 0.0), (0.1, 0.3)]);
    each(pairs([Build::Boxes, Build::Hulls], spots), |rig, (build, (y, (x, z)))| {
        rig.level.build = build;
        for (x, z) in pairs(-8..8, -8..8) {
            rig.level.block([x as f32, -6.0, z as f32], [x as f32 + 1.0, 0.0, z as f32 + 1.0]);
        }
        rig.spawn([x, y, z]);
        rig.idle(30);
        flush("height", rig.feet().y);
        at_most("sideways", rig.feet().distance(vec3(x, 0.0, z)), 1.0);
    });
}

#[test]
fn in_the_middle_of_any_solid_it_gets_out() {
    let shapes = [
        Shape::sphere(2.0),
        Shape::capsule(1.0, 6.0),
        Shape::cylinder(2.0, 5.0),
        Shape::cuboid(Vec3::splat(8.0)),
        Ok(Build::Hulls.shape(Vec3::splat(5.0))),
        Shape::half_space(Vec3::Y, 30.0),
    ];
    each(0..shapes.len(), |rig, shape| {
        rig.settings.gravity = Vec3::ZERO;
        rig.level.solid(shapes[shape].clone().unwrap(), at([0.0, 0.9, 0.0]));
        rig.spawn(Vec3::ZERO);
        rig.idle(30);
        expect(
            "it fits",
            rig.level.world.fits(
                &rig.settings.capsule(),
                rig.feet(),
                &rig.characters[0].filter(Some(rig.bodies[0])),
            ),
        );
        rig.idle(5).expect_still();
    });
}

#[test]
fn in_a_space_too_small_it_stays_put() {
    let spaces = [([0.25, 0.0, -9.0], [0.3, 4.0, 9.0]), ([-9.0, 1.5, -9.0], [9.0, 1.55, 9.0])];
    each(pairs(Build::ALL, spaces), |rig, (build, (low, high))| {
        rig.level.build = build;
        rig.level.ground();
        rig.level.block([-0.3, 0.0, -9.0], [-0.25, 4.0, 9.0]);
        rig.start([1.0, 0.0, 0.0]);
        rig.level.block(low, high);
        rig.command(Command::Teleport(vec3(0.01, 0.0, 0.0)));
        rig.idle(20);
        rig.idle(20).expect_still();
        within("height", rig.feet().y, -FLAT..=FLAT);
        within("place", rig.feet().x, -0.25..=0.25);
        expect("it is crushed", rig.data().is_crushed);
    });
}

#[test]
fn collision_follows_edits_to_the_level() {
    each_mode(|rig| {
        let stops_at = |rig: &mut Rig, x: f32| {
            rig.walk(Vec3::X * 5.0, 60);
            flush("wall gap", x - rig.feet().x - RADIUS);
            rig.idle(5);
        };
        let ground = rig.level.ground();
        rig.start([-12.0, 0.0, 0.0]);
        let wall = rig.level.block([-10.0, 0.0, -3.0], [-8.0, 3.0, 3.0]);
        stops_at(rig, -10.0);
        rig.level.world.set_transform(wall, at([-7.0, 1.5, 0.0]), Travel::Jump);
        stops_at(rig, -8.0);
        rig.level.world.set_parts(wall, vec![Build::Mesh.shape(vec3(0.5, 3.0, 6.0)).into()]);
        stops_at(rig, -7.25);
        let mirrored = at([-4.0, 1.5, 0.0]) * Affine3A::from_scale(vec3(-4.0, 1.0, 1.0));
        rig.level.world.set_transform(wall, mirrored, Travel::Jump);
        stops_at(rig, -5.0);
        rig.level.block([-2.0, 0.0, -3.0], [-1.0, 3.0, 3.0]);
        rig.level.world.set_body(wall, Body { layer: 2, ..Body::default() });
        stops_at(rig, -2.0);
        rig.level.world.remove(ground);
        rig.idle(30);
        within("fall", -rig.feet().y, 2.3..=2.7);
    });
}

#[test]
fn a_resting_character_notices_every_change() {
    let changes: [fn(&mut Rig); 7] = [
        |rig| _ = rig.level.block([0.2, 0.0, -1.0], [1.0, 2.0, 1.0]),
        |rig| rig.spawn([0.3, 0.0, 0.0]),
        |rig| rig.characters[0].settings.collision_mask = 2,
        |rig| rig.characters[0].settings.radius = 1.5,
        |rig| rig.characters[0].settings.gravity = Vec3::Y * 20.0,
        |rig| rig.characters[0].fixed.state.position.y = 1.0,
        |rig| rig.command(Command::SetIgnoreCollider("floor".into(), true)),
    ];
    each(0..changes.len(), |rig, change| {
        let floor = rig.level.ground();
        rig.level.world.set_name(floor, Some("floor".into()));
        rig.level.slab(Vec3::Z, Vec3::NEG_Z);
        rig.start(Vec3::ZERO);
        rig.idle(20).expect_still();
        changes[change](rig);
        at_least("movement", rig.idle(10).fastest(Vec3::length), 0.5);
    });
}
