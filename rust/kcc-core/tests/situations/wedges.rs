//! Spawning between colliders that push the character into each other.

use kcc_core::Command;
use kcc_core::glam::{Affine3A, Vec3};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg32;

use crate::harness::*;

fn plank(rig: &mut Rig, frame: Affine3A, degrees: f32, size: Vec3) {
    rig.level.solid(rig.level.build.shape(size), frame * Affine3A::from_rotation_z(degrees.to_radians()));
}

fn expect_free(rig: &Rig, index: usize) {
    let character = &rig.characters[index];
    let (feet, filter) = (character.fixed.state.position, character.filter(Some(rig.bodies[index])));
    let fits = rig.level.world.fits(&character.settings.capsule(), feet, &filter);
    expect(&format!("it fits at {feet}"), fits && !character.fixed.is_crushed);
}

#[test]
fn from_two_crossed_planks_it_walks_away() {
    each(pairs(Build::ALL, [70.0, 75.0, 80.0, 85.0]), |rig, (build, lean)| {
        (rig.level.build, rig.settings.radius) = (build, 0.3);
        rig.level.ground();
        for lean in [lean, -lean] {
            plank(rig, Affine3A::IDENTITY, lean, vec3(2.0, 0.2, 2.0));
        }
        rig.spawn(Vec3::ZERO);
        rig.idle(30);
        expect_free(rig, 0);
        rig.walk(Vec3::X * if rig.feet().x > 0.3 { 6.0 } else { -6.0 }, 60);
        at_least("distance", rig.feet().length(), 2.0);
    });
}

#[test]
fn from_planks_of_any_lean_and_thickness_it_is_freed_and_can_walk_off() {
    let planks = pairs(pairs((10..18).map(|step| step as f32 * 5.0), [0.05, 0.2, 0.4]), [2, 3, 4]);
    each(pairs(Build::ALL, planks), |rig, (build, ((lean, thickness), count))| {
        (rig.level.build, rig.settings.radius) = (build, 0.3);
        rig.level.ground();
        for index in 0..count {
            let frame = Affine3A::from_rotation_y((index / 2) as f32 * std::f32::consts::FRAC_PI_2);
            plank(rig, frame, if index % 2 == 0 { lean } else { -lean }, vec3(2.0, thickness, 2.0));
        }
        let walked = [0.0, 90.0, 180.0, 270.0].map(|degrees| {
            rig.characters.clear();
            rig.bodies.clear();
            rig.spawn(Vec3::ZERO);
            rig.idle(30);
            expect_free(rig, 0);
            rig.walk(heading(degrees) * 6.0, 60);
            rig.feet().length()
        });
        // Four planks close into a steep funnel, which nobody can walk out of.
        if count < 4 {
            at_least("distance", walked.into_iter().fold(0.0, f32::max), 2.0);
        }
    });
}

#[test]
fn from_any_heap_of_planks_it_gets_out() {
    each(pairs(Build::ALL, 0..1000), |rig, (build, seed)| {
        let random = &mut Pcg32::seed_from_u64(seed);
        (rig.level.build, rig.settings.radius) = (build, random.random_range(0.2..0.5));
        let has_ground = seed % 2 == 0;
        if has_ground {
            rig.level.ground();
        }
        let frame = at(Vec3::Y * random.random_range(-0.5..1.5)) * Affine3A::from_rotation_y(seed as f32);
        for index in 0..random.random_range(2..=4) {
            let lean = random.random_range(45.0..88.0) * if index % 2 == 0 { 1.0 } else { -1.0 };
            let size = vec3(random.random_range(2.0..4.0), random.random_range(0.02..0.5), 2.0);
            plank(rig, frame * Affine3A::from_rotation_y((index / 2) as f32 * 1.5), lean, size);
        }
        rig.spawn([random.random_range(-0.1..0.1), 0.0, 0.0]);
        rig.idle(30);
        expect_free(rig, 0);
        expect("it is above the ground", !has_ground || rig.feet().y > -FLAT);
    });
}

#[test]
fn deep_in_a_long_wedge_it_rises_between_the_sides() {
    let leans = pairs([60.0, 75.0, 80.0, 84.0], [true, false]);
    each(pairs(Build::ALL, leans), |rig, (build, (lean, has_ground))| {
        rig.level.build = build;
        if has_ground {
            rig.level.ground();
        }
        rig.level.slab(Vec3::NEG_Y * 0.2, slope(lean));
        rig.level.slab(Vec3::NEG_Y * 0.2, slope(-lean));
        rig.start([0.0, 9.0, 0.0]);
        rig.idle(90);
        rig.command(Command::Teleport(Vec3::ZERO));
        rig.idle(40);
        expect_free(rig, 0);
        for side in [lean, -lean] {
            flush("gap", plane_gap(rig.feet(), Vec3::NEG_Y * 0.2, slope(side)));
        }
    });
}

#[test]
fn the_way_out_never_leads_through_a_wall() {
    each(Build::ALL, |rig, build| {
        rig.level.build = build;
        rig.level.ground();
        rig.level.block([-9.0, 2.0, -9.0], [9.0, 2.05, 9.0]);
        for side in [-1.0, 1.0] {
            plank(rig, at([0.2 * side, 1.0, 0.0]), 90.0 - 3.0 * side, vec3(2.2, 0.02, 30.0));
        }
        rig.spawn(Vec3::ZERO);
        at_most("sideways", rig.idle(30).most(|feet| feet.x.abs()), 0.2);
        within("height", rig.feet().y, -FLAT..=0.2 + FLAT);
        expect("it is crushed", rig.data().is_crushed);
    });
}

#[test]
fn two_in_the_same_planks_come_out_apart_in_either_order() {
    each([0.01, 0.3, 0.7], |rig, apart| {
        let mut reversed = Rig::new(rig.settings.ccd_mode);
        for (rig, sides) in [(&mut *rig, [-0.5, 0.5]), (&mut reversed, [0.5, -0.5])] {
            rig.level.ground();
            for lean in [75.0, -75.0] {
                plank(rig, Affine3A::IDENTITY, lean, vec3(2.0, 0.2, 2.0));
            }
            sides.into_iter().for_each(|side| rig.spawn(Vec3::Z * side * apart));
            rig.idle(40);
            (0..2).for_each(|index| expect_free(rig, index));
        }
        expect("the same bits", rig.feet() == reversed.characters[1].fixed.state.position);
    });
}

#[test]
fn the_way_out_keeps_to_the_axis_locks() {
    const Z: u32 = 4;
    each(pairs(Build::ALL, [70.0, 80.0]), |rig, (build, lean)| {
        rig.level.build = build;
        rig.level.ground();
        for lean in [lean, -lean] {
            plank(rig, Affine3A::IDENTITY, lean, vec3(2.0, 0.2, 0.5));
        }
        rig.spawn(Vec3::ZERO);
        rig.characters[0].set_locked_axes(Z).unwrap();
        at_most("depth", rig.idle(30).most(|feet| feet.z.abs()), 0.0);
        expect_free(rig, 0);
    });
}
