//! The settings that trade accuracy for speed each make a difference.

use std::cell::Cell;

use kcc_core::glam::Vec3;
use kcc_core::settings::{CcdMode, Features};
use kcc_core::{Behavior, BodyId, Character, Command, Context, Shape};

use crate::harness::*;

/// Counts the bodies that a tick's searches come across.
#[derive(Default)]
struct Census(Cell<u32>);

impl Behavior for Census {
    fn filters_collisions(&self) -> bool {
        true
    }

    fn collides_with(&self, _: &mut Character, _: BodyId) -> bool {
        self.0.set(self.0.get() + 1);
        true
    }
}

#[test]
fn a_suppressed_convex_mesh_is_hollow_and_as_solid_from_outside() {
    each([false, true], |rig, suppress| {
        (rig.level.build, rig.local.suppress_convex_mesh_colliders) = (Build::Hulls, suppress);
        rig.level.ground();
        rig.level.block([0.0, -1.0, -2.0], [4.0, 4.0, 2.0]);
        rig.start([-2.0, 0.0, 0.0]);
        rig.walk(Vec3::X * 6.0, 40);
        flush("wall gap", rig.feet().x + RADIUS);
        rig.start([2.0, 0.0, 0.0]);
        expect("it stays inside only a hollow one", (rig.feet().distance(Vec3::X * 2.0) < FLAT) == suppress);
    });
}

#[test]
fn a_single_overlap_query_misses_what_a_push_leads_to() {
    each([false, true], |rig, single| {
        (rig.local.force_single_overlap_query, rig.settings.gravity) = (single, Vec3::ZERO);
        rig.level.block([-4.0, -4.0, -4.0], [0.3, 4.0, 4.0]);
        rig.level.solid(Shape::sphere(0.2).unwrap(), at([1.0, 0.9, 0.3]));
        rig.spawn(Vec3::ZERO);
        rig.tick();
        let gap = rig.feet().distance(vec3(1.0, 0.0, 0.3)) - 0.2 - RADIUS;
        expect(&format!("the gap to the post is {gap}"), (gap < -0.05) == single);
    });
}

#[test]
fn the_extent_decides_what_is_listed_and_searched() {
    each([(0.0, 1), (0.035, 2), (0.5, 3)], |rig, (extent, count)| {
        rig.settings.extent = extent;
        rig.level.ground();
        rig.level.block([RADIUS + 0.02, 0.0, -4.0], [2.0, 3.0, 4.0]);
        rig.level.block([-2.0, 0.0, -4.0], [-RADIUS - 0.4, 3.0, 4.0]);
        rig.start(Vec3::ZERO);
        expect("the number of hits", rig.data().hits.len() == count);
        let census = Census::default();
        rig.characters[0].fixed_update(&Context::new(&rig.level.world, DT), &census, &mut rig.scratch);
        expect("the far wall is searched only with a long extent", (census.0.get() > 3) == (count == 3));
    });
}

#[test]
fn fewer_penetration_steps_leave_a_deep_overlap_more_slowly() {
    let depth = |steps| {
        let mut rig = Rig::new(CcdMode::Substep);
        rig.local.max_penetration_steps = steps;
        rig.level.ground();
        rig.level.block([0.0, 0.0, -4.0], [1.0, 3.0, 4.0]);
        rig.spawn([0.3, 0.0, 0.0]);
        rig.tick();
        rig.feet().x + RADIUS
    };
    assert!(depth(1) > depth(2) && depth(2) > FLAT && depth(8) < FLAT, "{:?}", [1, 2, 8].map(depth));
}

/// How many of 20 fast flights past the edge of a sheet, which is 1 cm in their way, fail to notice it.
fn missed_grazes(mode: CcdMode, multiplier: f32) -> usize {
    let misses = |flight: &u32| {
        let mut rig = Rig::new(mode);
        (rig.local.ccd_radius_multiplier, rig.settings.gravity) = (multiplier, Vec3::ZERO);
        rig.level.block([0.0, -9.0, RADIUS - 0.01], [0.001, 9.0, 4.0]);
        rig.spawn([-1.0 - *flight as f32 * 0.013, 0.0, 0.0]);
        rig.walk(Vec3::X * 150.0, 1).spread(Vec3::Z) == 0.0
    };
    (0..20).filter(misses).count()
}

#[test]
fn shorter_ccd_steps_notice_slighter_grazes_and_speculation_notices_all() {
    assert!(missed_grazes(CcdMode::Substep, 0.75) > 3);
    assert_eq!(missed_grazes(CcdMode::Substep, 0.25), 0);
    assert_eq!(missed_grazes(CcdMode::Speculative, 0.75), 0);
}

#[test]
fn without_ccd_a_fast_move_passes_through_a_thin_wall() {
    each_mode(|rig| {
        rig.settings.features -= Features::CCD;
        rig.level.ground();
        rig.level.block([0.0, 0.0, -4.0], [0.1, 3.0, 4.0]);
        rig.start([-1.0, 0.0, 0.0]);
        rig.walk(Vec3::X * 6.0, 30);
        flush("wall gap at a walk", rig.feet().x + RADIUS);
        rig.command(Command::AddExternalDelta(Vec3::X * 2.0));
        rig.tick();
        at_least("distance", rig.feet().x, 1.0);
    });
}
