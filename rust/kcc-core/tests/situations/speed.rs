//! Continuous collision detection.

use kcc_core::collision::BodyKind;
use kcc_core::glam::Vec3;
use kcc_core::{Command, Shape};

use crate::harness::*;

#[test]
fn a_thin_wall_stops_any_speed() {
    let variants = pairs([0.0, 40.0], [30.0, 500.0, 1.0e4, 1.0e9]);
    each(pairs([true, false], variants), |rig, (is_sheet, (degrees, speed))| {
        rig.level.ground();
        if is_sheet {
            rig.level.mesh(sheet(vec3(0.0, 0.0, -90.0), Vec3::Y * 4.0, Vec3::Z * 4.0, [1, 45]));
        } else {
            rig.level.block([0.0, 0.0, -90.0], [0.01, 4.0, 90.0]);
        }
        rig.start([-2.3, 0.0, -80.0]);
        let trace = rig.walk(heading(degrees) * speed, 9);
        flush("closest gap", trace.most(|feet| feet.x) + RADIUS);
        trace.expect_grounded();
    });
}

#[test]
fn a_thin_floor_stops_any_fall() {
    each(pairs(Build::ALL, [50.0, 900.0, 1.0e7]), |rig, (build, speed)| {
        rig.level.build = build;
        rig.level.block([-9.0, -0.001, -9.0], [9.0, 0.0, 9.0]);
        rig.spawn([0.0, 20.0, 0.0]);
        rig.command(Command::SetDynamicVelocity(Vec3::NEG_Y * speed));
        flush("lowest point", rig.idle(30).least(|feet| feet.y));
        expect("it stands", rig.data().is_grounded());
    });
}

/// The first figure of speculative CCD: two walls ahead constrain one move together.
#[test]
fn a_ball_flung_at_two_walls_ends_the_tick_in_their_corner() {
    each(Build::ALL, |rig, build| {
        (rig.level.build, rig.settings.gravity, rig.settings.height) = (build, Vec3::ZERO, 0.0);
        rig.level.block([3.0, -9.0, -9.0], [3.01, 9.0, 9.0]);
        rig.level.block([-9.0, -9.0, 2.0], [9.0, 9.0, 2.01]);
        rig.spawn(Vec3::ZERO);
        rig.command(Command::SetDynamicVelocity(vec3(6.0, 0.0, 5.0) / DT));
        rig.tick();
        flush("error", rig.feet().distance(vec3(3.0 - RADIUS, 0.0, 2.0 - RADIUS)));
        flush("velocity left", rig.data().state.dynamic_velocity.length());
    });
}

/// The second figure: the nearest point of the box ahead gives a plane that leans like a ramp.
#[test]
fn a_ball_sliding_over_the_joint_of_two_boxes_meets_no_ghost_ramp() {
    each(
        pairs([0.0, 0.01], pairs([0.1, 0.3, 0.7, 1.5], [20.0, 60.0, 200.0])),
        |rig, (lift, (distance, speed))| {
            (rig.settings.gravity, rig.settings.height, rig.settings.ground_friction) =
                (Vec3::ZERO, 0.0, 0.0);
            // Snapping and stepping would hide a hop.
            rig.settings.built_in_processors = kcc_core::settings::BuiltIns::ENVIRONMENT;
            rig.level.block([-15.0, -1.0, -3.0], [0.0, 0.0, 3.0]);
            rig.level.block([0.0, -1.0, -3.0], [25.0, 0.0, 3.0]);
            rig.spawn([-distance, lift, 0.0]);
            rig.command(Command::SetDynamicVelocity(Vec3::X * speed));
            let trace = rig.idle(6);
            flush("hop", trace.spread(Vec3::Y));
            at_least("slowest tick", trace.slowest(|real| real.x) / speed, 0.999);
        },
    );
}

#[test]
fn a_corner_passed_closely_is_not_felt() {
    each(pairs(Build::ALL, [6.0, 60.0, 500.0]), |rig, (build, speed)| {
        rig.level.build = build;
        rig.level.ground();
        rig.level.block([0.0, 0.0, RADIUS + 0.003], [1.0, 3.0, 3.0]);
        rig.start([-4.1, 0.0, 0.0]);
        let trace = rig.cover(Vec3::X * speed, 9.0);
        at_most("swerve", trace.spread(Vec3::Z), 0.0);
        at_least("slowest tick", trace.slowest(|real| real.x) / speed, 0.999);
    });
}

#[test]
fn a_thin_trigger_is_noticed_at_any_speed() {
    each([6.0, 60.0, 900.0], |rig, speed| {
        rig.level.ground();
        let gate =
            rig.level.body(BodyKind::Trigger, Shape::cuboid(vec3(0.01, 4.0, 4.0)).unwrap(), at([0.0; 3]));
        let aside = rig.level.body(BodyKind::Trigger, Shape::sphere(0.5).unwrap(), at([0.0, 1.0, 0.9]));
        rig.start([-7.3, 0.0, 0.0]);
        let trace = rig.cover(Vec3::X * speed, 16.0);
        at_least("ticks in the gate", trace.count(|data| data.hits.contains(&gate)), 1.0);
        at_most("ticks in the other", trace.count(|data| data.hits.contains(&aside)), 0.0);
        at_least("slowest tick", trace.slowest(|real| real.x) / speed, 0.999);
    });
}

#[test]
fn past_the_limit_a_move_is_cut_short() {
    each([2.0e3, 1.0e6, 1.0e9], |rig, speed| {
        rig.level.ground();
        rig.start(Vec3::ZERO);
        rig.walk(Vec3::X * speed, 1);
        within("distance", rig.feet().x / (64.0 * RADIUS * 0.75), 0.999..=1.001);
    });
}
