//! What holds in any level, under any input.

use std::cell::RefCell;
use std::collections::BTreeSet;

use kcc_core::collision::BodyKind;
use kcc_core::glam::{Affine3A, Quat, Vec3};
use kcc_core::{Command, Data, Shape};
use parry3d::math::Pose;
use parry3d::query;
use parry3d::shape::SharedShape;
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg32;

use crate::harness::*;

const TICKS_PER_LEVEL: u32 = 250;
/// Half the side of the closed room that each level is in, in metres.
const ROOM: f32 = 6.0;

/// A collider, and the same again as convex pieces for parry to judge by.
#[derive(Clone)]
pub struct Prop {
    shape: Shape,
    pose: Pose,
    pieces: Vec<SharedShape>,
}

/// The seeds to run. `KCC_PROPERTY_TICKS` is the number of ticks for each property and CCD mode.
fn seeds() -> std::ops::Range<u64> {
    let ticks = std::env::var("KCC_PROPERTY_TICKS").map_or(20_000, |ticks| ticks.parse().unwrap());
    0..u64::from(u32::div_ceil(ticks, TICKS_PER_LEVEL))
}

pub fn vector(random: &mut Pcg32) -> Vec3 {
    Vec3::from_array(std::array::from_fn(|_| random.random_range(-1.0..1.0)))
}

fn triangles(faces: &[[Vec3; 3]]) -> Vec<SharedShape> {
    faces.iter().map(|&[a, b, c]| SharedShape::triangle(a, b, c)).collect()
}

fn prop(random: &mut Pcg32) -> Prop {
    let size = vector(random).abs().map(|side| side * side * 4.0 + 0.01);
    let cuboid = || vec![SharedShape::cuboid(size.x / 2.0, size.y / 2.0, size.z / 2.0)];
    let (shape, pieces) = match random.random_range(0..8) {
        0 | 1 => (Shape::cuboid(size), cuboid()),
        2 => (Shape::mesh(box_faces(size), false), cuboid()),
        3 => (Shape::sphere(size.x / 3.0), vec![SharedShape::ball(size.x / 3.0)]),
        4 => (
            Shape::capsule(size.x / 4.0, size.y + size.x / 2.0),
            vec![SharedShape::capsule_y(size.y / 2.0, size.x / 4.0)],
        ),
        5 => (Shape::cylinder(size.x / 3.0, size.y), vec![SharedShape::cylinder(size.y / 2.0, size.x / 3.0)]),
        6 => {
            let points: Vec<_> = (0..9).map(|_| vector(random) * (size * 0.5 + 0.1)).collect();
            (Shape::hull(points.clone()), vec![SharedShape::convex_hull(&points).unwrap()])
        }
        _ => {
            let points: Vec<_> = (0..6).map(|_| vector(random) * 1.5).collect();
            let faces: Vec<_> = points.array_windows().copied().collect();
            (Shape::mesh(faces.clone(), true), triangles(&faces))
        }
    };
    let turn = vector(random) * [Vec3::ZERO, Vec3::Y * 3.0, Vec3::splat(3.0)][random.random_range(0..3)];
    let place = vector(random) * vec3(ROOM, 1.2, ROOM) + Vec3::Y * 0.5;
    Prop { shape: shape.unwrap(), pose: Pose::from_parts(place, Quat::from_scaled_axis(turn)), pieces }
}

/// A closed room with thin walls, strewn with props. The last prop is a slanted sheet that parts the room.
pub fn level(random: &mut Pcg32) -> Vec<Prop> {
    let build = Build::ALL[random.random_range(0..3)];
    let mut props: Vec<_> = (0..random.random_range(10..70)).map(|_| prop(random)).collect();
    for (axis, side) in pairs(Vec3::AXES, [-1.0, 1.0]) {
        let half = (1.0 - axis) * (ROOM + 1.0) + axis * 0.01;
        let pose = Pose::from_translation(axis * side * ROOM + Vec3::Y * ROOM);
        props.push(Prop {
            shape: build.shape(half * 2.0),
            pose,
            pieces: vec![SharedShape::cuboid(half.x, half.y, half.z)],
        });
    }
    let faces = sheet(vec3(0.0, -12.0, -12.0), Vec3::Y * 12.0, Vec3::Z * 12.0, [2, 2]);
    let pose = Pose::from_parts(vec3(-2.5, ROOM, 0.0), Quat::from_scaled_axis(vector(random) * 0.25));
    props.push(Prop { pieces: triangles(&faces), shape: Shape::mesh(faces, true).unwrap(), pose });
    props
}

pub fn furnish(rig: &mut Rig, props: &[Prop]) {
    for Prop { shape, pose, .. } in props {
        rig.level.body(
            BodyKind::Static,
            shape.clone(),
            Affine3A::from_rotation_translation(pose.rotation, pose.translation),
        );
    }
}

/// Drops a character of a random build into the room, above the props.
pub fn enter(rig: &mut Rig, random: &mut Pcg32) {
    if random.random_bool(0.5) {
        rig.settings.radius = random.random_range(0.15..0.6);
        rig.settings.height = random.random_range(0.5..2.2);
        rig.settings.step_height = random.random_range(0.0..0.7);
        rig.settings.max_ground_angle = random.random_range(0.3..1.3);
    }
    rig.spawn(vector(random) * vec3(2.5, 0.0, 5.0) + vec3(2.5, 6.0, 0.0));
}

pub fn play(rig: &mut Rig, random: &mut Pcg32, top_speed: f32) {
    match random.random_range(0..60) {
        0..4 => rig.steer(0, heading(random.random_range(0.0..360.0)) * random.random_range(0.0..top_speed)),
        4 => rig.steer(0, Vec3::ZERO),
        5 => rig.jump(7.0),
        6 => rig.command(Command::AddExternalImpulse(vector(random) * vec3(1.0, 0.3, 1.0) * top_speed)),
        _ => {}
    }
}

/// By parry's measure, the distance from a segment to the nearest prop, if under a metre.
fn clearance(props: &[Prop], a: Vec3, b: Vec3) -> f32 {
    let segment = parry3d::shape::Segment::new(a, b);
    let reach = segment.local_aabb();
    let mut least = 1.0_f32;
    for prop in props {
        for piece in &prop.pieces {
            let bounds = piece.compute_aabb(&prop.pose);
            if (bounds.mins - reach.maxs).max(reach.mins - bounds.maxs).max_element() < least {
                least = least
                    .min(query::distance(&Pose::IDENTITY, &segment, &prop.pose, &**piece).unwrap().distance);
            }
        }
    }
    least
}

fn expect_clear(props: &[Prop], rig: &Rig, trace: &Trace) {
    let capsule = rig.settings.capsule();
    let [foot, head] = [capsule.radius, capsule.height - capsule.radius].map(|height| Vec3::Y * height);
    for (tick, feet) in trace.points().enumerate() {
        let depth = capsule.radius - clearance(props, feet + foot, feet + head);
        // A move may go round a prop, but there is no way round the walls or the sheet.
        let crossed = (feet + foot - Vec3::Y * ROOM).abs().max_element() > ROOM
            || (props[props.len() - 1].pose.inverse() * (feet + foot)).x < 0.0;
        if depth > FLAT || crossed {
            return expect(&format!("tick {tick}: {depth} deep, crossed: {crossed}"), false);
        }
    }
    at_least("height fallen", trace.spread(Vec3::Y), 0.5);
}

#[test]
fn a_character_never_sinks_into_the_level_nor_crosses_it() {
    each(seeds(), |rig, seed| {
        let random = &mut Pcg32::seed_from_u64(seed);
        let props = level(random);
        furnish(rig, &props);
        enter(rig, random);
        let top_speed = [6.0, 12.0, 40.0, 400.0][seed as usize % 4];
        let trace = rig.run(TICKS_PER_LEVEL, |rig, _| play(rig, random, top_speed));
        expect_clear(&props, rig, &trace);
        at_most("ticks crushed", trace.count(|data| data.is_crushed), 0.0);
    });
}

#[test]
fn movers_never_press_a_character_into_the_level() {
    each(seeds(), |rig, seed| {
        let random = &mut Pcg32::seed_from_u64(seed);
        let props = level(random);
        furnish(rig, &props);
        rig.level.build = Build::ALL[seed as usize % 3];
        let paddle = rig.level.mover(vector(random).abs() * 3.0 + Vec3::X * 12.0, Affine3A::IDENTITY);
        let (spin, swing) = (vector(random) * vec3(0.05, 0.3, 0.02), vector(random) * 4.0);
        enter(rig, random);
        let trace = rig.run(TICKS_PER_LEVEL, |rig, tick| {
            let place = swing * libm::sinf(tick * 0.1);
            rig.level.drive(
                paddle,
                Affine3A::from_rotation_translation(Quat::from_scaled_axis(spin * tick), place),
            );
            play(rig, random, 12.0);
        });
        expect_clear(&props, rig, &trace);
    });
}

#[test]
fn left_alone_on_the_ground_a_character_is_still() {
    each(seeds(), |rig, seed| {
        let random = &mut Pcg32::seed_from_u64(seed);
        furnish(rig, &level(random));
        enter(rig, random);
        rig.idle(50);
        for _ in 0..10 {
            rig.walk(heading(random.random_range(0.0..360.0)) * 6.0, 12);
            let stop = rig.idle(3);
            let trace = rig.idle(5);
            if stop.air_ticks() == 0.0 && trace.0[0].state.dynamic_velocity == Vec3::ZERO {
                trace.expect_still();
                trace.expect_grounded();
            }
        }
    });
}

#[test]
fn walking_never_outruns_its_speed_and_all_but_never_shakes() {
    let shaky = RefCell::new(BTreeSet::new());
    each(seeds(), |rig, seed| {
        let random = &mut Pcg32::seed_from_u64(seed);
        furnish(rig, &level(random));
        enter(rig, random);
        rig.idle(50);
        for _ in 0..5 {
            let direction = heading(random.random_range(0.0..360.0));
            let trace = rig.walk(direction * 6.0, 40);
            let is_walking = |data: &Data| data.is_grounded() && data.state.dynamic_velocity == Vec3::ZERO;
            for ticks in trace.0.windows(5).filter(|ticks| ticks.iter().all(is_walking)) {
                let moves =
                    [0, 1, 2, 3].map(|tick| ticks[tick + 1].state.position - ticks[tick].state.position);
                at_most("speed", moves[0].with_y(0.0).length() / DT, 6.0 * 1.1);
                if moves.array_windows().all(|[a, b]| a.dot(*b) < 0.0) {
                    shaky.borrow_mut().insert(seed);
                }
            }
            at_most("ticks crushed", trace.count(|data| data.is_crushed), 0.0);
        }
    });
    // Pushing into a jumble of three or more slanted edges can climb one and slip back by turns.
    let shaky = shaky.into_inner();
    assert!(shaky.len() as u64 * 100 <= seeds().end, "it shakes in the levels {shaky:?}");
}

#[test]
fn shuffling_the_colliders_changes_no_bit() {
    each(seeds(), |rig, seed| {
        let random = &mut Pcg32::seed_from_u64(seed);
        let mut props = level(random);
        let mut other = Rig::new(rig.settings.ccd_mode);
        let traces = [rig, &mut other].map(|rig| {
            props.shuffle(random);
            furnish(rig, &props);
            let random = &mut Pcg32::seed_from_u64(!seed);
            enter(rig, random);
            rig.run(TICKS_PER_LEVEL, |rig, _| play(rig, random, [6.0, 40.0][seed as usize % 2]))
        });
        let difference =
            traces[0].0.iter().zip(&traces[1].0).find_map(|(a, b)| a.state.first_difference(&b.state));
        expect(&format!("{difference:?} differs"), difference.is_none());
    });
}
