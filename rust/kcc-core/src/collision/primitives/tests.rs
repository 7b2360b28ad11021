//! The closed forms against parry's general algorithms.

use glam::{Mat3, Quat, Vec3};
use parry3d::math::Pose;
use parry3d::query;
use parry3d::shape::SharedShape;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg32;

use super::*;
use crate::collision::hull::Hull;

/// How far parry's iterations may be from the truth, in metres.
const PARRY_ERROR: f32 = 1.0e-3;
/// How much they may overstate a distance to a round side, in metres.
const PARRY_EXCESS: f32 = 0.05;

/// One solid as we have it and as parry has it.
struct Twin {
    ours: Primitive,
    facets: Facets,
    theirs: SharedShape,
    pose: Pose,
}

fn vector(random: &mut Pcg32) -> Vec3 {
    Vec3::from_array(std::array::from_fn(|_| random.random_range(-1.0..1.0)))
}

/// Levels are full of parallel and square things, which a uniform choice would never give.
fn rotation(random: &mut Pcg32) -> Quat {
    let turns =
        [Vec3::ZERO, Vec3::X * std::f32::consts::FRAC_PI_2, vector(random) * Vec3::Y, vector(random) * 3.0];
    Quat::from_scaled_axis(turns[random.random_range(0..turns.len())])
}

fn twin(random: &mut Pcg32) -> Twin {
    let (center, turn, half) = (vector(random), rotation(random), vector(random).abs() + 0.05);
    let (pose, axis, mut facets) = (Pose::from_parts(center, turn), turn * Vec3::Y, Facets::default());
    let (ours, theirs) = match random.random_range(0..6) {
        0 => (
            Primitive::Cuboid(Cuboid::new(center, Mat3::from_quat(turn), half)),
            SharedShape::cuboid(half.x, half.y, half.z),
        ),
        1 => (
            Primitive::Round(Round { a: center - axis * half.y, b: center + axis * half.y, radius: half.x }),
            SharedShape::capsule_y(half.y, half.x),
        ),
        2 => (Primitive::Round(Round { a: center, b: center, radius: half.x }), SharedShape::ball(half.x)),
        3 => (
            Primitive::Cylinder(Cylinder { center, axis, half_height: half.y, radius: half.x }),
            SharedShape::cylinder(half.y, half.x),
        ),
        4 => {
            let flatten = Vec3::ONE.with_y(random.random_range(0..2) as f32);
            let [a, b, c] = std::array::from_fn(|_| vector(random) * flatten * 2.0);
            let triangle = Triangle::new(Vec3x3::new([a, b, c].map(|corner| pose * corner)), true).unwrap();
            (Primitive::Triangle(triangle), SharedShape::triangle(a, b, c))
        }
        _ => {
            let points: Vec<_> = (0..10).map(|_| vector(random)).collect();
            let hull = Hull::new(points.iter().map(|&point| pose * point).collect()).unwrap();
            facets.triangles.extend(
                hull.triangles.iter().filter_map(|&corners| Triangle::new(Vec3x3::new(corners), false)),
            );
            facets.planes = hull.planes;
            let polyhedron =
                Polyhedron { planes: 0..facets.planes.len(), triangles: 0..facets.triangles.len() };
            (Primitive::Polyhedron(polyhedron), SharedShape::convex_hull(&points).unwrap())
        }
    };
    Twin { ours, facets, theirs, pose }
}

fn segment(random: &mut Pcg32) -> Segment {
    let (a, up) = (vector(random) * 2.0, rotation(random) * Vec3::Y);
    Segment { a, b: a + up * random.random_range(-0.3..2.0_f32).max(0.0), up }
}

impl Twin {
    fn distance(&self, a: Vec3, b: Vec3) -> f32 {
        if a == b {
            return self.theirs.distance_to_point(&self.pose, a, true);
        }
        let segment = parry3d::shape::Segment::new(a, b);
        query::distance(&Pose::IDENTITY, &segment, &self.pose, &*self.theirs).unwrap().distance
    }
}

#[test]
fn distances_agree_with_parry() {
    for seed in 0..20_000 {
        let random = &mut Pcg32::seed_from_u64(seed);
        let (twin, segment, reach) = (twin(random), segment(random), random.random_range(0.1..3.0));
        let expected = twin.distance(segment.a, segment.b);
        let Some(found) = twin.ours.proximity(&segment, reach, &twin.facets) else {
            assert!(expected > reach - PARRY_ERROR, "seed {seed}: missed at {expected}");
            continue;
        };
        // Parry stops short of the nearest pair, so ours may be a little nearer. Its point is checked below.
        let error = expected - found.distance.max(0.0);
        assert!((-PARRY_ERROR..PARRY_EXCESS).contains(&error), "seed {seed}: {found:?}, {expected}");
        assert!(found.normal.is_normalized() && found.surface.is_normalized(), "seed {seed}: {found:?}");
        // Going along the normal must end the overlap, and then gain distance at the full rate.
        let away = found.normal * (0.1 - found.distance.min(0.0));
        let gained = twin.distance(segment.a + away, segment.b + away) - expected;
        assert!(gained > 0.1 - PARRY_ERROR - error, "seed {seed}: {found:?} gains {gained}");
        if found.distance > 0.0 {
            assert!(twin.distance(found.point, found.point) < PARRY_ERROR, "seed {seed}: {found:?}");
            let (near, _) = segment.nearest_points(found.point, found.point);
            assert!((near.distance(found.point) - found.distance).abs() < 1.0e-4, "seed {seed}: {found:?}");
        }
    }
}

#[test]
fn rays_agree_with_parry() {
    let mut hits = 0;
    for seed in 0..20_000 {
        let random = &mut Pcg32::seed_from_u64(seed);
        let (twin, from) = (twin(random), vector(random) * 2.0);
        let aimed = (twin.pose.translation + vector(random) * 0.5 - from).normalize();
        let direction = if random.random() { aimed } else { rotation(random) * Vec3::NEG_Y };
        let ours = twin.ours.cast(&Ray { from, direction, length: 3.0 }, &twin.facets);
        // Near misses and grazes are too ill-conditioned to compare by distance along the ray.
        let Some(hit) = ours else {
            let theirs = twin.theirs.cast_ray(&twin.pose, &query::Ray::new(from, direction), 3.0, true);
            let whole = Segment { a: from, b: from + direction * 3.0, up: direction };
            let gap = twin.ours.proximity(&whole, 1.0, &twin.facets).map_or(1.0, |found| found.distance);
            assert!(theirs.is_none() || (0.0..PARRY_ERROR).contains(&gap), "seed {seed}: missed {theirs:?}");
            continue;
        };
        let point = from + direction * hit.distance;
        assert!(twin.distance(point, point) < PARRY_ERROR, "seed {seed}: {hit:?} is not on the solid");
        if hit.distance > 0.0 {
            let outside = point + hit.normal * 0.1;
            assert!((twin.distance(outside, outside) - 0.1).abs() < PARRY_ERROR, "seed {seed}: {hit:?}");
            assert!(hit.normal.dot(direction) <= 0.0, "seed {seed}: {hit:?} is on the far side");
            hits += 1;
        }
    }
    assert!(hits > 3000, "only {hits} rays hit");
}
