//! Questions asked of the world, and the shapes in it.

use kcc_core::collision::{Body, BodyKind, Capsule, Filter, Part, Travel};
use kcc_core::glam::{Affine3A, Mat3, Quat, Vec3};
use kcc_core::settings::CcdMode;
use kcc_core::{Shape, Tick, World};
use parry3d::math::Pose;
use parry3d::query::{self, Ray};
use parry3d::shape::SharedShape;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg32;

use crate::harness::*;
use crate::random_levels::vector;

const BODY: Capsule = Capsule { radius: RADIUS, height: HEIGHT, up: Vec3::Y };

/// A shape, points whose hull it is, and how far that hull may be from it.
fn convex(random: &mut Pcg32) -> (Shape, Vec<Vec3>, f32) {
    let size = vector(random).abs() + 0.3;
    let ring =
        |radius: f32, y: f32| (0..48).map(move |step| heading(step as f32 * 7.5) * radius + Vec3::Y * y);
    match random.random_range(0..6) {
        kind @ 0..3 => (Build::ALL[kind].shape(size), box_faces(size).concat(), FLAT),
        3 => (Shape::cylinder(0.5, 1.0).unwrap(), ring(0.5, -0.5).chain(ring(0.5, 0.5)).collect(), 0.01),
        4 => {
            let rings =
                (-8..=8).map(|step| heading(step as f32 * 11.2)).flat_map(|at| ring(at.x * 0.5, at.z * 0.5));
            (Shape::sphere(0.5).unwrap(), rings.collect(), 0.02)
        }
        _ => {
            let points: Vec<_> = (0..12).map(|_| vector(random)).collect();
            (Shape::hull(points.clone()).unwrap(), points, FLAT)
        }
    }
}

#[test]
fn scaled_sheared_and_mirrored_shapes_agree_with_parry() {
    let mut hits = 0;
    for seed in 0..300 {
        let random = &mut Pcg32::seed_from_u64(seed);
        let (shape, points, error) = convex(random);
        let [outer, inner] = [(); 2].map(|()| {
            let (scale, turn) = (vector(random), Quat::from_scaled_axis(vector(random) * 3.0));
            let size = if random.random() { scale.abs() + 0.5 } else { Vec3::ONE };
            Affine3A::from_scale_rotation_translation(size * scale.signum(), turn, vector(random) * 0.3)
        });
        let mut world = World::default();
        world.insert(Body::default(), outer, vec![Part { shape, transform: inner }]);
        let points: Vec<_> =
            points.into_iter().map(|point| (outer * inner).transform_point3(point)).collect();
        let hull = SharedShape::convex_hull(&points).unwrap();
        let gap = |a: Vec3, b: Vec3| {
            let segment = parry3d::shape::Segment::new(a, b);
            query::distance(&Pose::IDENTITY, &segment, &Pose::IDENTITY, &*hull).unwrap().distance
        };
        for _ in 0..10 {
            let from = vector(random).normalize() * 12.0;
            let motion = (vector(random) - from) * 2.0;
            let ray = world.cast_ray(from, from + motion, &Filter::new(1));
            let theirs = hull.cast_local_ray(&Ray::new(from, motion), 1.0, true);
            assert!(ray.is_none_or(|hit| gap(hit.point, hit.point) < error), "seed {seed}: {ray:?}");
            assert!(ray.is_none_or(|hit| hit.normal.dot(motion) < 0.0), "seed {seed}: {ray:?}");
            assert!(error > FLAT || ray.is_some() == theirs.is_some(), "seed {seed}: {ray:?}, {theirs:?}");

            let hit = world.cast_capsule(&BODY, from, motion, &Filter::new(1));
            let end = from + hit.map_or(motion, |hit| motion.normalize() * hit.distance);
            let body_gap =
                |feet: Vec3| gap(feet + Vec3::Y * RADIUS, feet + Vec3::Y * (HEIGHT - RADIUS)) - RADIUS;
            assert!(
                hit.is_none() || body_gap(end).abs() < error,
                "seed {seed}: stopped {} off",
                body_gap(end)
            );
            let passed = (0..40).map(|step| body_gap(from.lerp(end, step as f32 / 40.0))).fold(0.0, f32::min);
            assert!(passed > -error, "seed {seed}: passed {passed} deep");
            hits += u32::from(hit.is_some());
        }
    }
    assert!(hits > 1000, "only {hits} sweeps hit");
}

#[test]
fn degenerate_and_non_finite_geometry_is_refused_or_harmless() {
    let numbers = [0.0, 0.0, 1.0, 1.0, -1.0, 2.0, 1.0e-7, 1.0e-30, 9.0e8, 1.0e30, f32::INFINITY, f32::NAN];
    let mut accepted = 0;
    for seed in 0..3000 {
        let random = &mut Pcg32::seed_from_u64(seed);
        let kinds = random.random_range(3..=numbers.len());
        let mut odd = || Vec3::from_array(std::array::from_fn(|_| numbers[random.random_range(0..kinds)]));
        let shape = match seed % 8 {
            0 => Shape::cuboid(odd()),
            1 => Shape::capsule(odd().x, odd().y),
            2 => Shape::cylinder(odd().x, odd().y),
            3 => Shape::half_space(odd(), odd().x),
            4 => Shape::mesh((0..5).map(|_| [odd(), odd(), odd()]).collect(), seed % 16 < 8),
            5 => Shape::height_map(3, 3, (0..9).map(|_| odd().x).collect()),
            _ => Shape::hull((0..seed % 13).map(|_| odd()).collect()),
        };
        let Ok(shape) = shape else { continue };
        let mut warp = || Affine3A::from_mat3_translation(Mat3::from_cols(odd(), odd(), odd()), odd());
        let mut rig = Rig::new(MODES[seed as usize / 8 % 2]);
        rig.level.ground();
        let body = rig.level.solid(shape, if seed % 3 == 0 { warp() } else { Affine3A::IDENTITY });
        rig.spawn([-1.0, 0.0, 0.1]);
        rig.walk(Vec3::X * 12.0, 8);
        rig.level.drive(body, warp());
        rig.walk(Vec3::NEG_X * 12.0, 4);
        let state = &rig.data().state;
        assert!(
            (state.position + state.dynamic_velocity + state.kinematic_velocity).is_finite(),
            "seed {seed}"
        );
        let (from, motion) = (odd(), odd());
        let hits = [
            rig.level.world.cast_ray(from, motion, &Filter::new(1)),
            rig.level.world.cast_capsule(&BODY, from, motion, &Filter::new(1)),
        ];
        assert!(
            hits.iter().flatten().all(|hit| (hit.point + hit.normal).is_finite()),
            "seed {seed}: {hits:?}"
        );
        accepted += 1;
    }
    assert!(accepted > 1000, "only {accepted} shapes were accepted");
}

#[test]
fn a_ray_finds_the_nearest_body_that_its_filter_admits() {
    let mut level = Rig::new(CcdMode::Substep).level;
    let trigger = level.body(BodyKind::Trigger, Shape::sphere(1.0).unwrap(), at([10.0, 0.0, 0.0]));
    let [near, far] = [100.0, 9000.0].map(|x| level.block([x, -1.0, -1.0], [x + 1.0, 1.0, 1.0]));
    level.world.set_body(far, Body { layer: 3, ..Body::default() });
    let cast = |filter| {
        level.world.cast_ray(Vec3::ZERO, Vec3::X * 1.0e4, &filter).map(|hit| (hit.body, hit.distance))
    };
    assert_eq!(cast(Filter::new(1)), Some((near, 100.0)));
    assert_eq!(cast(Filter::new(2)), Some((far, 9000.0)));
    assert_eq!(cast(Filter::new(4)), None);
    let mut filter = Filter::new(1);
    filter.asker = Some(near);
    assert_eq!(cast(filter), Some((far, 9000.0)));
    filter.triggers = true;
    assert_eq!(cast(filter), Some((trigger, 9.0)));
}

#[test]
fn one_sided_triangles_and_holes_let_things_through() {
    let mut level = Rig::new(CcdMode::Substep).level;
    let mut heights = vec![0.0; 81];
    heights[40] = f32::NAN;
    level.solid(Shape::height_map(9, 9, heights).unwrap(), Affine3A::from_scale(vec3(2.0, 1.0, 2.0)));
    let facing_up = [vec3(20.0, 0.0, -5.0), vec3(20.0, 0.0, 5.0), vec3(30.0, 0.0, 0.0)];
    level.solid(Shape::mesh(vec![facing_up], false).unwrap(), Affine3A::IDENTITY);
    let casts =
        [(5.0, 3.0, true), (5.0, -3.0, true), (0.0, 3.0, false), (23.0, 3.0, true), (23.0, -3.0, false)];
    for (x, y, is_stopped) in casts {
        let (from, motion, filter) = (vec3(x, y, 0.0), Vec3::Y * y * -2.0, Filter::new(1));
        assert_eq!(level.world.cast_ray(from, from + motion, &filter).is_some(), is_stopped);
        assert!(y < 0.0 || level.world.cast_capsule(&BODY, from, motion, &filter).is_some() == is_stopped);
    }
}

#[test]
fn a_large_convex_pane_keeps_its_thickness() {
    for turn in [Affine3A::IDENTITY, Affine3A::from_axis_angle(vec3(2.0, 3.0, 6.0) / 7.0, 1.0)] {
        let mut level = Rig::new(CcdMode::Substep).level;
        let signs =
            (0..8).map(|bits| Vec3::from_array([1, 2, 4].map(|bit| (bits & bit).min(1) as f32 - 0.5)));
        let corners = signs.map(|sign| turn.transform_point3(sign * vec3(100.0, 30.0, 0.02)));
        level.solid(Shape::hull(corners.collect()).unwrap(), Affine3A::IDENTITY);
        for side in [1.0, -1.0] {
            let [from, to] = [side, -side].map(|z| turn.transform_point3(vec3(3.0, 2.0, z)));
            let distance = level.world.cast_ray(from, to, &Filter::new(1)).unwrap().distance;
            assert!((distance - 0.99).abs() < 1.0e-4, "the ray went {distance} m");
        }
    }
}

#[test]
fn a_crouching_character_knows_whether_it_can_stand_up() {
    each(Build::ALL, |rig, build| {
        (rig.level.build, rig.settings.height) = (build, 1.0);
        rig.level.ground();
        let roof = rig.level.block([2.0, 1.5, -2.0], [9.0, 2.0, 2.0]);
        rig.start(Vec3::ZERO);
        for expected in [vec![], vec![roof]] {
            let (world, filter) = (&rig.level.world, rig.characters[0].filter(Some(rig.bodies[0])));
            expect("it fits", world.fits(&Capsule { height: 1.5, ..BODY }, rig.feet(), &filter));
            expect(
                "standing fits in the open",
                world.fits(&BODY, rig.feet(), &filter) == expected.is_empty(),
            );
            expect("the overlaps", world.overlap_capsule(&BODY, rig.feet(), &filter) == expected);
            rig.walk(Vec3::X * 4.0, 60);
        }
    });
}

#[test]
fn queries_see_a_body_where_the_tick_has_it() {
    let mut level = Rig::new(CcdMode::Substep).level;
    let door = level.mover(Vec3::splat(2.0), at([2.0, 0.0, 0.0]));
    let distance =
        |world: &World| world.cast_ray(Vec3::ZERO, Vec3::X * 50.0, &Filter::new(1)).map(|hit| hit.distance);
    for tick in 1..=10 {
        level.world.set_transform(door, at([tick as f32 + 2.0, 0.0, 0.0]), Travel::Swept);
        assert_eq!(distance(&level.world), Some(tick as f32), "the move is still to come");
        level.world.advance(Tick(tick));
    }
    for tick in [3, 10, 0] {
        level.world.seek(Tick(tick));
        assert_eq!(distance(&level.world), Some(tick as f32 + 1.0));
    }
}
