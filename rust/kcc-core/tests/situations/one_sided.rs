//! One-sided surfaces, which are passed from behind as if they were not there.

use kcc_core::collision::BodyKind;
use kcc_core::glam::{Affine3A, Vec3};
use kcc_core::{Command, Shape};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg32;

use crate::harness::*;

/// A wide sheet through a point above the origin, which rises along +X.
fn tilted(height: f32, degrees: f32, cell: f32) -> Vec<[Vec3; 3]> {
    let (u, count) = (slope(degrees).cross(Vec3::Z), (24.0 / cell) as u32);
    sheet(Vec3::Y * height - (u + Vec3::Z) * 12.1, u * cell, Vec3::Z * cell, [count; 2])
}

fn leap(rig: &mut Rig, velocity: Vec3, ticks: u32) -> Trace {
    rig.start(Vec3::ZERO);
    rig.jump(velocity.y);
    rig.walk(velocity.with_y(0.0), ticks)
}

#[test]
fn a_jump_from_below_keeps_its_course_until_it_comes_down_on_the_front() {
    each(0..300, |rig, seed| {
        let random = &mut Pcg32::seed_from_u64(seed);
        let (height, degrees) = (random.random_range(1.3..4.0), [0.0, 10.0, 30.0, 55.0][seed as usize % 4]);
        let speed =
            if seed % 5 == 0 { random.random_range(20.0..300.0) } else { random.random_range(4.0..16.0) };
        let velocity =
            heading(random.random_range(0.0..360.0)) * random.random_range(0.0..5.0) + Vec3::Y * speed;
        rig.level.ground();
        let free = leap(rig, velocity, 80);
        rig.level.mesh(tilted(height, degrees, [24.0, 2.0, 0.4][seed as usize % 3]));
        let trace = leap(rig, velocity, 80);

        let gap = |feet| plane_gap(feet, Vec3::Y * height, slope(degrees));
        let cleared = free.points().position(|feet| gap(feet) > -FLAT).unwrap_or(usize::MAX);
        let lands = free.points().skip(cleared).position(|feet| gap(feet) < 0.0).map(|ticks| cleared + ticks);
        let before = free.points().zip(trace.points()).take(lands.unwrap_or(usize::MAX));
        at_most("distance from a free jump", before.map(|(a, b)| a.distance(b)).fold(0.0, f32::max), FLAT);
        if let Some(lands) = lands {
            let above = trace.points().skip(lands).take_while(|feet| feet.y > FLAT);
            at_least("gap after landing", above.map(gap).fold(0.0, f32::min), -FLAT);
        }
    });
}

#[test]
fn a_walker_comes_out_of_the_back_of_a_ramp_or_a_wall_and_cannot_go_back() {
    each(pairs([20.0, 45.0, 70.0, 90.0], [3.0, 40.0]), |rig, (degrees, speed)| {
        rig.level.ground();
        rig.level.mesh(tilted(0.0, degrees, 1.0));
        rig.start(Vec3::X * 8.0);
        let trace = rig.cover(Vec3::NEG_X * speed, 11.0);
        flush("change of speed", trace.fastest(Vec3::length) - trace.slowest(Vec3::length));
        flush("rise", trace.spread(Vec3::Y));
        let back = rig.cover(Vec3::X * speed, 5.0);
        at_least("gap", back.least(|feet| plane_gap(feet, Vec3::ZERO, slope(degrees))), -FLAT);
    });
}

#[test]
fn a_sheet_that_comes_down_over_a_character_leaves_it_alone_until_it_rises_again() {
    each([1.0, 30.0], |rig, speed: f32| {
        rig.level.ground();
        let lift = rig.level.body(
            BodyKind::Kinematic,
            Shape::mesh(tilted(0.0, 0.0, 1.0), false).unwrap(),
            at(Vec3::Y * 2.5),
        );
        rig.start(Vec3::ZERO);
        let height = |tick: f32| (2.5 - speed * tick * DT).max(-0.2);
        // It stops drifting above the floor, as it is ground, and would carry, in the moment that it is flush with that.
        let pose = |height: f32| at(vec3((2.5 - height).min(1.8), height, 0.0));
        let trace = rig.run(180, |rig, tick| rig.level.drive(lift, pose(height(tick))));
        flush("distance moved", trace.most(Vec3::length));
        rig.run(60, |rig, tick| rig.level.drive(lift, at(vec3(1.8, tick * 0.02 - 0.2, 0.0))));
        flush("height on the lift", rig.feet().y - 1.0);
    });
}

#[test]
fn a_character_that_is_put_into_a_floor_is_pushed_out_even_from_the_middle_of_a_passage() {
    each([0.05, 0.5], |rig, depth: f32| {
        rig.level.build = Build::Mesh;
        rig.level.ground();
        rig.level.mesh(tilted(1.5, 0.0, 2.0));
        rig.start(Vec3::ZERO);
        flush("height under the sheet", rig.feet().y);
        rig.command(Command::Teleport(vec3(3.0, -depth, 0.0)));
        rig.idle(60);
        flush("height", rig.feet().y);
    });
}

#[test]
fn nobody_slips_from_a_sheet_into_the_block_that_it_is_joined_to() {
    each(pairs(0..60, [3.0, 14.0]), |rig, (step, speed)| {
        rig.level.ground();
        rig.level.mesh(sheet(vec3(-20.0, 2.0, -5.0), Vec3::X * 21.5, Vec3::Z * 10.0, [1, 1]));
        rig.level.solid(
            Build::Mesh.shape(vec3(40.0, 2.0, 10.0)),
            Affine3A::from_translation(vec3(21.5, 1.0, 0.0)),
        );
        let trace = leap(rig, vec3(speed, 8.0 + step as f32 * 0.03, 0.0), 70);
        at_most(
            "ticks inside",
            trace.count(|data| data.state.position.x > 1.5 && data.state.position.y < 2.0 - FLAT),
            0.0,
        );
    });
}

#[test]
fn a_script_that_moves_twice_and_snaps_to_the_floor_falls_back_out_of_a_sheet() {
    each_mode(|rig| {
        rig.level.ground();
        rig.level.mesh(tilted(2.5, 0.0, 1.0));
        rig.start(Vec3::ZERO);
        rig.characters[0].set_moved_by_script(true).unwrap();
        let mut peak = 0.0_f32;
        for tick in 0..70 {
            rig.tick_with(|character, context, scratch| {
                character.begin_tick(context, &());
                character.fixed.state.dynamic_velocity = vec3(1.0, if tick < 23 { 3.0 } else { -3.0 }, 0.0);
                (0..2).for_each(|_| character.move_and_slide(context.world, &(), scratch));
                if tick >= 23 {
                    character.apply_floor_snap(context.world, &(), scratch);
                }
                character.complete_tick(context, &(), scratch);
            });
            peak = peak.max(rig.feet().y);
        }
        flush("peak", peak - 2.3);
        flush("final height", rig.feet().y);
    });
}
