//! Slopes, crests, ledges and other up directions.

use kcc_core::glam::{Affine3A, Quat, Vec3};
use kcc_core::{Command, Shape};

use crate::harness::*;

#[test]
fn no_creep_on_a_walkable_slope() {
    each(pairs(Build::ALL, [5.0, 30.0, 45.0, 50.0]), |rig, (build, degrees)| {
        rig.level.build = build;
        rig.level.slab(Vec3::ZERO, slope(degrees));
        rig.start([0.0, RADIUS * (1.0 / slope(degrees).y - 1.0), 0.0]);
        flush("slide on landing", rig.feet().x);
        for direction in [0.0, 180.0, 60.0].map(heading) {
            rig.idle(60).expect_still();
            let trace = rig.walk(direction * 3.0, 40);
            within("speed along the slope", trace.slowest(Vec3::length), 2.98..=3.02);
            flush("drift", trace.spread(direction.cross(Vec3::Y)));
            flush("gap", plane_gap(rig.feet(), Vec3::ZERO, slope(degrees)));
            trace.expect_grounded();
        }
    });
}

#[test]
fn a_steep_slope_is_not_climbed_by_walking_or_jumping() {
    let variants = pairs([51.0, 60.0, 85.0], pairs([0.0, 50.0], [4.0, 40.0]));
    each(pairs(Build::ALL, variants), |rig, (build, (degrees, (angle, speed)))| {
        rig.level.build = build;
        rig.level.ground();
        rig.level.slab(Vec3::ZERO, slope(degrees));
        rig.start([-2.0, 0.0, -18.0]);
        let walk = rig.cover(heading(angle) * speed, 8.0);
        flush("height walked", walk.spread(Vec3::Y));
        walk.expect_grounded();
        rig.steer(0, Vec3::X * speed);
        let jumps = rig.run(200, |rig, _| rig.jump(6.0));
        within("height jumped", jumps.spread(Vec3::Y), 0.82..=0.98);
        flush("closest gap", jumps.least(|feet| plane_gap(feet, Vec3::ZERO, slope(degrees))));
        rig.idle(90);
        flush("final height", rig.feet().y);
    });
}

#[test]
fn a_steep_slope_is_slid_down_even_when_walking_at_it() {
    each(pairs([55.0, 75.0], [0.0, 6.0]), |rig, (degrees, speed)| {
        rig.level.ground();
        rig.level.slab(Vec3::ZERO, slope(degrees));
        rig.spawn(slope(degrees - 90.0) * 5.0 + slope(degrees));
        let trace = rig.walk(Vec3::X * speed, 120);
        at_most("rise", trace.fastest(|real| real.y), 0.01);
        flush("final height", rig.feet().y);
    });
}

#[test]
fn a_push_carries_up_a_steep_slope() {
    each_mode(|rig| {
        rig.level.ground();
        rig.level.slab(Vec3::ZERO, slope(60.0));
        rig.start([-0.5, 0.0, 0.0]);
        rig.command(Command::AddExternalImpulse(Vec3::X * 25.0));
        at_least("height", rig.idle(60).spread(Vec3::Y), 1.0);
    });
}

#[test]
fn no_take_off_at_a_crest() {
    each(
        pairs([10.0, 30.0, 45.0_f32], pairs([true, false], [2.0, 6.0, 14.0, 40.0])),
        |rig, (degrees, (hull, speed))| {
            let top = 4.0 * libm::tanf(degrees.to_radians());
            rig.level.ground();
            if hull {
                let corners = pairs([(-4.0, 0.0), (0.0, top), (4.0, 0.0)], [-9.0, 9.0]);
                let roof = Shape::hull(corners.into_iter().map(|((x, y), z)| vec3(x, y, z)).collect());
                rig.level.solid(roof.unwrap(), Affine3A::IDENTITY);
            } else {
                rig.level.mesh(sheet(vec3(-4.0, 0.0, -9.0), vec3(1.0, top / 4.0, 0.0), Vec3::Z, [4, 18]));
                rig.level.mesh(sheet(vec3(0.0, top, -9.0), vec3(1.0, -top / 4.0, 0.0), Vec3::Z, [4, 18]));
            }
            rig.start([-5.0, 0.0, 0.0]);
            let trace = rig.cover(heading(10.0) * speed, 15.0);
            trace.expect_grounded();
            at_most("highest point", trace.spread(Vec3::Y), top + FLAT);
            at_least("slowest tick", trace.slowest(Vec3::length) / speed, 0.7);
            at_least("distance", rig.feet().x, 5.0);
        },
    );
}

#[test]
fn rolling_hills_are_followed_at_full_speed() {
    each([3.0, 8.0, 30.0], |rig, speed| {
        let height = |(z, x): (i32, i32)| libm::sinf(x as f32 * 0.5) + 0.8 * libm::cosf(z as f32 * 0.45);
        let hills = Shape::height_map(41, 41, pairs(-20..=20, -20..=20).into_iter().map(height).collect());
        rig.level.solid(hills.unwrap(), Affine3A::IDENTITY);
        rig.start([-16.0, height((-7, -16)), -7.0]);
        let trace = rig.cover(heading(23.0) * speed, 29.0);
        at_least("slowest tick", trace.slowest(Vec3::length) / speed, 0.9);
        at_most("fastest tick", trace.fastest(Vec3::length) / speed, 1.15);
        flush("drift", trace.spread(heading(113.0)));
        flush("gap", trace.0.iter().filter_map(|data| Some(data.state.ground?.distance)).fold(0.0, f32::max));
        at_most("ticks on stairs", trace.count(|data| data.is_stepping_up || data.step_rise != 0.0), 0.0);
        trace.expect_grounded();
    });
}

#[test]
fn a_cliff_is_walked_off_without_being_pulled_down_or_thrown() {
    each(pairs(Build::ALL, [1.0, 6.0, 20.0, 60.0]), |rig, (build, speed)| {
        rig.level.build = build;
        rig.level.block([-9.0, -9.0, -4.0], [0.0, 0.0, 4.0]);
        rig.start([-0.93, 0.0, 0.0]);
        let trace = rig.walk(Vec3::X * speed, (60.0 / speed) as u32 + 40);
        let leaving = trace.0.iter().find(|data| !data.is_grounded()).unwrap().state.position;
        within("height on leaving", leaving.y, -RADIUS * 0.5..=FLAT);
        at_least("distance on leaving", leaving.x, 0.0);
        at_most("rise", trace.fastest(|real| real.y), 0.0);
        at_least("slowest tick", trace.slowest(|real| real.x) / speed, 0.95);
        at_least("fall", -rig.feet().y, 1.0);
    });
}

#[test]
fn the_very_edge_of_a_cliff_bears_a_character() {
    each(pairs(Build::ALL, [0.0, 0.1, 0.25]), |rig, (build, overhang)| {
        rig.level.build = build;
        rig.level.block([-9.0, -9.0, -4.0], [0.0, 0.0, 4.0]);
        rig.start([overhang, 0.0, 0.0]);
        rig.idle(10);
        let trace = rig.idle(60);
        trace.expect_still();
        trace.expect_grounded();
        within("overhang", rig.feet().x - overhang, -0.01..=0.01);
    });
}

#[test]
fn a_level_turned_any_way_is_walked_the_same() {
    let turns = [
        Quat::from_rotation_z(1.0),
        Quat::from_rotation_x(std::f32::consts::PI),
        Quat::from_scaled_axis(Vec3::ONE),
    ];
    each(pairs(Build::ALL, turns), |rig, (build, turn)| {
        for (center, size) in [
            ([0.0, -0.5, 0.0], [30.0, 1.0, 30.0]),
            ([4.0, 0.0, 0.0], [4.0, 0.6, 9.0]),
            ([6.0, 0.0, 0.0], [2.0, 6.0, 9.0]),
        ] {
            rig.level.solid(build.shape(size.into()), Affine3A::from_quat(turn) * at(center));
        }
        (rig.settings.up_direction, rig.settings.gravity) = (turn * Vec3::Y, turn * Vec3::Y * -20.0);
        rig.start(Vec3::ZERO);
        rig.walk(turn * Vec3::X * 6.0, 70).expect_grounded();
        flush("error", rig.feet().distance(turn * vec3(5.0 - RADIUS, 0.3, 0.0)));
        rig.walk(turn * Vec3::X * 6.0, 20).expect_still();
        rig.idle(20).expect_still();
    });
}

#[test]
fn a_small_planet_is_walked_round() {
    each(pairs([2.0, 10.0], [6.0, 25.0]), |rig, (radius, speed)| {
        rig.level.solid(Shape::sphere(radius).unwrap(), Affine3A::IDENTITY);
        rig.start([0.0, radius, 0.0]);
        let lap = std::f32::consts::TAU * (radius + RADIUS) / (speed * DT);
        let trace = rig.run(lap as u32, |rig, _| {
            let up = rig.feet().normalize();
            (rig.characters[0].settings.up_direction, rig.characters[0].settings.gravity) = (up, up * -20.0);
            rig.steer(0, up.cross(Vec3::Z) * speed);
        });
        trace.expect_grounded();
        at_least("depth reached", -trace.least(|feet| feet.y), radius * 0.98);
        let gap = |data: &kcc_core::Data| {
            (data.state.position + data.state.up_frame * Vec3::Y * RADIUS).length() - RADIUS - radius
        };
        flush("gap", trace.0.iter().map(|data| gap(data).abs()).fold(0.0, f32::max));
    });
}

#[test]
fn gravity_turned_to_a_wall_makes_it_the_floor() {
    each(Build::ALL, |rig, build| {
        rig.level.build = build;
        rig.level.ground();
        rig.level.slab(Vec3::X * 3.0, Vec3::NEG_X);
        rig.start(Vec3::ZERO);
        let settings = &mut rig.characters[0].settings;
        (settings.up_direction, settings.gravity) = (Vec3::NEG_X, Vec3::X * 20.0);
        rig.idle(60);
        flush("error", rig.feet().distance(vec3(3.0, RADIUS, 0.0)));
        rig.walk(Vec3::Y * 4.0, 30).expect_grounded();
    });
}

#[test]
fn back_on_level_ground_the_yaw_is_absolute_again() {
    each_mode(|rig| {
        rig.settings.gravity = Vec3::ZERO;
        rig.spawn(Vec3::ZERO);
        // Round an eighth of a sphere, which turns whatever is carried along by a right angle.
        for up in [Vec3::X, Vec3::Z, Vec3::Y] {
            rig.characters[0].settings.up_direction = up;
            rig.idle(1);
        }
        let state = &rig.data().state;
        flush("turn", state.look.yaw.abs() - std::f32::consts::FRAC_PI_2);
        flush(
            "yaw off the body",
            (state.rotation() * Vec3::Z).distance(state.look.body_rotation() * Vec3::Z),
        );
    });
}
