//! Casts and overlaps of spheres, capsules and boxes, and rays with options.

use kcc_core::collision::{Body, BodyKind, Filter, RaySides, Travel, Volume};
use kcc_core::glam::{Affine3A, Mat3, Quat, Vec3};
use kcc_core::{Shape, Tick, World};
use parry3d::math::Pose;
use parry3d::query;
use parry3d::shape::SharedShape;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg32;

use crate::harness::*;
use crate::random_levels::vector;

/// A sphere, a lying capsule and a turned box, which all reach half a metre below their centres.
fn volumes() -> [Volume; 3] {
    let cuboid = Volume::cuboid(Vec3::ONE, Mat3::from_rotation_y(0.4));
    [Volume::sphere(0.5), Volume::capsule(0.5, 2.0, heading(30.0)), cuboid]
}

fn turn(random: &mut Pcg32) -> Quat {
    Quat::from_scaled_axis(vector(random) * 3.0)
}

/// A volume, and the same for parry before it is turned.
fn random_volume(random: &mut Pcg32, turn: Quat) -> (Volume, SharedShape) {
    let size = vector(random).abs() * 2.0 + 0.05;
    let half = size * 0.5;
    match random.random_range(0..5) {
        0 => (Volume::sphere(half.x), SharedShape::ball(half.x)),
        1 => {
            (Volume::capsule(half.x, size.x + size.y, turn * Vec3::Y), SharedShape::capsule_y(half.y, half.x))
        }
        2 => (
            Volume::cuboid(size, Mat3::from_quat(turn)).grown(0.1),
            SharedShape::round_cuboid(half.x, half.y, half.z, 0.1),
        ),
        _ => (Volume::cuboid(size, Mat3::from_quat(turn)), SharedShape::cuboid(half.x, half.y, half.z)),
    }
}

fn random_shape(random: &mut Pcg32) -> (Shape, SharedShape) {
    let half = vector(random).abs() + 0.2;
    let points: Vec<_> = (0..12).map(|_| vector(random) * 1.5).collect();
    let (shape, twin) = match random.random_range(0..7) {
        0 => (Shape::sphere(half.x), SharedShape::ball(half.x)),
        1 => (Shape::capsule(half.x, 2.0 * (half.x + half.y)), SharedShape::capsule_y(half.y, half.x)),
        2 => (Shape::cuboid(half * 2.0), SharedShape::cuboid(half.x, half.y, half.z)),
        3 => (Shape::cylinder(half.x, half.y * 2.0), SharedShape::cylinder(half.y, half.x)),
        4 => (Shape::half_space(Vec3::Y, 0.0), SharedShape::halfspace(Vec3::Y)),
        5 => (
            Shape::mesh(vec![[points[0], points[1], points[2]]], true),
            SharedShape::triangle(points[0], points[1], points[2]),
        ),
        _ => (Shape::hull(points.clone()), SharedShape::convex_hull(&points).unwrap()),
    };
    (shape.unwrap(), twin)
}

#[test]
fn every_volume_agrees_with_parry_on_every_shape() {
    let (mut hits, mut overlaps) = (0, 0);
    for seed in 0..4000 {
        let random = &mut Pcg32::seed_from_u64(seed);
        let (own_turn, pose) = (turn(random), Pose::from_parts(vector(random), turn(random)));
        let ((volume, own), (shape, twin)) = (random_volume(random, own_turn), random_shape(random));
        let mut world = World::default();
        let transform = Affine3A::from_rotation_translation(pose.rotation, pose.translation);
        world.insert(Body::default(), transform, vec![shape.into()]);
        let gap = |center: Vec3| {
            let found = query::contact(&pose, &*twin, &Pose::from_parts(center, own_turn), &*own, 1.0e3);
            found.unwrap().unwrap().dist
        };

        let center = vector(random) * 2.0;
        let found = world.overlap_volume(&volume, center, &Filter::new(1));
        assert!(
            found.is_empty() == (gap(center) > 0.0) || gap(center).abs() < 0.005,
            "seed {seed}: {found:?}"
        );
        overlaps += found.len();

        let from = vector(random).normalize() * 12.0;
        let motion = (vector(random) - from) * 2.0;
        if gap(from) < 0.0 {
            continue;
        }
        let hit = world.cast_volume(&volume, from, motion, &Filter::new(1));
        let end = from + hit.map_or(motion, |hit| motion.normalize() * hit.distance);
        let passed = (0..40).map(|step| gap(from.lerp(end, step as f32 / 40.0))).fold(0.0, f32::min);
        assert!(passed > -0.005, "seed {seed}: passed {passed} deep");
        let Some(hit) = hit else { continue };
        let backed_off = gap(end + hit.normal * 0.1);
        assert!((backed_off - 0.1).abs() < 0.005, "seed {seed}: {backed_off} after {hit:?}");
        let off = twin.distance_to_point(&pose, hit.point, true);
        let own_off = own.distance_to_point(&Pose::from_parts(end, own_turn), hit.point, true);
        assert!(off.max(own_off) < 0.01, "seed {seed}: the point is {off} and {own_off} off");
        hits += 1;
    }
    assert!(hits > 2000 && overlaps > 1000, "only {hits} hits and {overlaps} overlaps");
}

#[test]
fn a_volume_slides_over_seams_and_wide_floors_up_to_a_wall() {
    each(pairs(pairs(Build::ALL, volumes()), [2.0, 400.0]), |rig, ((build, volume), tile)| {
        rig.level.build = build;
        for x in (0..20).map(|index| index as f32 * tile - 3.0) {
            rig.level.block([x, -1.0, -tile], [x + tile, 0.0, tile]);
        }
        let wall = rig.level.block([30.0, 0.0, -9.0], [31.0, 3.0, 9.0]);
        let (world, filter, center) = (&rig.level.world, Filter::new(1), Vec3::Y * 0.5);
        expect("it only touches", world.overlap_volume(&volume, center, &filter).is_empty());
        let hit = world.cast_volume(&volume, center, Vec3::X * 50.0, &filter).unwrap();
        expect("the wall stops it", hit.body == wall);
        flush("point", hit.point.x - 30.0);
        flush("normal", hit.normal.distance(Vec3::NEG_X));
        flush("way down", world.cast_volume(&volume, center, Vec3::NEG_Y, &filter).unwrap().distance);
    });
}

#[test]
fn a_one_sided_mesh_stops_only_what_comes_from_its_front() {
    each(volumes(), |rig, volume| {
        rig.level.mesh(sheet(vec3(-4.0, 0.0, -4.0), Vec3::X, Vec3::Z, [8, 8]));
        let cast =
            |y: f32| rig.level.world.cast_volume(&volume, Vec3::Y * y, Vec3::Y * y * -2.0, &Filter::new(1));
        flush("distance from above", cast(3.0).unwrap().distance - 2.5);
        expect("it passes from below", cast(-3.0).is_none());
    });
}

#[test]
fn a_height_map_is_hit_at_the_end_of_a_long_cast() {
    each(volumes(), |rig, volume| {
        rig.level.solid(Shape::height_map(9, 9, vec![1.0; 81]).unwrap(), Affine3A::IDENTITY);
        let hit =
            rig.level.world.cast_volume(&volume, Vec3::Y * 9000.0, Vec3::NEG_Y * 1.0e4, &Filter::new(1));
        flush("height", hit.unwrap().point.y - 1.0);
    });
}

#[test]
fn what_a_volume_starts_in_is_overlapped_and_does_not_stop_it() {
    each(pairs([Build::Boxes, Build::Hulls], volumes()), |rig, (build, volume)| {
        rig.level.build = build;
        let around = rig.level.block([-5.0; 3], [20.0; 3]);
        let wall = rig.level.block([30.0, -9.0, -9.0], [31.0, 9.0, 9.0]);
        let (world, filter) = (&rig.level.world, Filter::new(1));
        let found = world.overlap_volume(&volume, Vec3::ZERO, &filter);
        expect("it is inside", found.len() == 1 && found[0].body == around);
        flush("depth", found[0].depth - 5.5);
        let hit = world.cast_volume(&volume, Vec3::ZERO, Vec3::X * 40.0, &filter);
        expect("it gets to the wall", hit.is_some_and(|hit| hit.body == wall));
    });
}

#[test]
fn the_filter_chooses_areas_bodies_and_characters() {
    each(volumes(), |rig, volume| {
        let area = rig.level.body(BodyKind::Trigger, Shape::sphere(0.5).unwrap(), at([3.0, 1.0, 0.0]));
        let wall = rig.level.block([9.0, 0.0, -3.0], [10.0, 3.0, 3.0]);
        rig.spawn([6.0, 0.0, 0.0]);
        rig.tick();
        let (world, other) = (&rig.level.world, rig.bodies[0]);
        for (triggers, solids, excluded, wanted) in [
            (false, true, vec![], vec![other, wall]),
            (true, true, vec![], vec![area, other, wall]),
            (false, true, vec![other], vec![wall]),
            (true, false, vec![], vec![area]),
            (true, false, vec![area], vec![]),
        ] {
            let mut filter = Filter::new(1);
            (filter.triggers, filter.solids, filter.excluded) = (triggers, solids, &excluded);
            let cast = world.cast_volume(&volume, Vec3::Y, Vec3::X * 20.0, &filter);
            let ray = world.trace_ray(Vec3::Y, vec3(20.0, 1.0, 0.0), RaySides::default(), &filter);
            expect(
                "the first",
                [cast, ray].map(|hit| hit.map(|hit| hit.body)) == [wanted.first().copied(); 2],
            );
            let all = world.overlap_volume(&volume.grown(12.0), Vec3::Y, &filter);
            expect("deepest first", all.iter().map(|overlap| overlap.body).eq(wanted));
        }
    });
}

#[test]
fn a_ray_hits_insides_and_back_faces_only_if_asked() {
    let mut world = World::default();
    let ball = world.insert(Body::default(), Affine3A::IDENTITY, vec![Shape::sphere(1.0).unwrap().into()]);
    let roof = Shape::mesh(sheet(vec3(-1.0, 3.0, -2.0), Vec3::X * 4.0, Vec3::Z * 4.0, [1, 1]), true).unwrap();
    let roof = world.insert(Body::default(), Affine3A::IDENTITY, vec![roof.into()]);
    let trace = |inside, back_faces| {
        let hit =
            world.trace_ray(Vec3::ZERO, Vec3::Y * 9.0, RaySides { inside, back_faces }, &Filter::new(1));
        hit.map(|hit| (hit.body, hit.distance, hit.normal))
    };
    assert_eq!(trace(false, false), None);
    assert_eq!(trace(false, true), Some((roof, 3.0, Vec3::NEG_Y)));
    assert_eq!(trace(true, true), Some((ball, 0.0, Vec3::ZERO)));
}

#[test]
fn bodies_in_one_place_answer_in_the_same_order_however_they_were_added() {
    for volume in volumes() {
        let answers = [["a", "b", "c"], ["c", "a", "b"], ["b", "c", "a"]].map(|names| {
            let mut level = Level { world: World::default(), build: Build::Boxes };
            for name in names {
                let body = level.block([-2.0; 3], [2.0; 3]);
                level.world.set_name(body, Some(name.into()));
            }
            let (world, filter, from) = (&level.world, Filter::new(1), Vec3::Y * 9.0);
            let cast = world.cast_volume(&volume, from, -from, &filter).unwrap();
            let ray = world.trace_ray(from, Vec3::ZERO, RaySides::default(), &filter).unwrap();
            let all = world.overlap_volume(&volume, Vec3::Y * 2.0, &filter);
            let bodies = [cast.body, ray.body].into_iter().chain(all.iter().map(|overlap| overlap.body));
            bodies.map(|body| world.name(body).unwrap().as_str()).collect::<String>()
        });
        assert_eq!(answers, ["aaabc"; 3]);
    }
}

#[test]
fn a_cast_sees_a_mover_where_it_was_in_a_past_tick() {
    each(volumes(), |rig, volume| {
        let lift = rig.level.mover(vec3(4.0, 1.0, 4.0), Affine3A::IDENTITY);
        let world = &mut rig.level.world;
        for tick in 1..=10 {
            world.set_transform(lift, at(Vec3::Y * tick as f32), Travel::Swept);
            world.advance(Tick(tick));
        }
        for tick in [3, 10, 7] {
            world.seek(Tick(tick));
            let hit = world.cast_volume(&volume, Vec3::Y * 20.0, Vec3::NEG_Y * 20.0, &Filter::new(1));
            flush("height", hit.unwrap().point.y - tick as f32 - 0.5);
        }
    });
}

#[test]
fn the_least_and_the_greatest_boxes_find_tiny_and_huge_shapes() {
    for seed in 0..600 {
        let random = &mut Pcg32::seed_from_u64(seed);
        let scale = [0.01, 1.0, 1.0e3][seed as usize % 3];
        let mut world = World::default();
        let pose = Affine3A::from_scale_rotation_translation(Vec3::splat(scale), turn(random), Vec3::ZERO);
        let shape = [Shape::cuboid(Vec3::ONE), Shape::cylinder(0.5, 1.0), Ok(Build::Hulls.shape(Vec3::ONE))];
        world.insert(Body::default(), pose, vec![shape[seed as usize / 3 % 3].clone().unwrap().into()]);
        let size = if random.random() { Volume::MIN_SIZE } else { Volume::MAX_SIZE };
        let volume = Volume::cuboid(Vec3::splat(size), Mat3::from_quat(turn(random)));
        let from = vector(random).normalize() * (scale + size);
        let hit = world.cast_volume(&volume, from, -from, &Filter::new(1));
        assert!(hit.is_some_and(|hit| hit.point.length() < scale + 0.1), "seed {seed}: {hit:?}");
        assert_eq!(world.overlap_volume(&volume, Vec3::ZERO, &Filter::new(1)).len(), 1, "seed {seed}");
    }
}
