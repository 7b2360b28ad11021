//! Hulls of awkward clouds.

use std::collections::BTreeSet;

use glam::{Affine3A, Quat, Vec3, vec3};
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg32;

use super::Hull;

fn vector(random: &mut Pcg32) -> Vec3 {
    Vec3::from_array(std::array::from_fn(|_| random.random_range(-1.0..1.0)))
}

fn pose(random: &mut Pcg32) -> Affine3A {
    Affine3A::from_rotation_translation(Quat::from_scaled_axis(vector(random) * 3.0), vector(random))
}

/// A box with points along its edges, on its faces and inside it.
fn lattice(size: Vec3) -> impl Iterator<Item = Vec3> {
    (0..125).map(move |at| vec3((at % 5) as f32, (at / 5 % 5) as f32, (at / 25) as f32) / 4.0 * size)
}

fn area(hull: &Hull) -> f32 {
    hull.triangles.iter().map(|&[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum()
}

#[test]
fn a_hull_is_closed_and_no_point_is_beyond_any_triangle() {
    for seed in 0..600 {
        let random = &mut Pcg32::seed_from_u64(seed);
        let (size, pose) = (vector(random).map(|side| libm::powf(10.0, side * 1.5)), pose(random));
        let point = |_| match seed % 3 {
            0 => vector(random),
            1 => vector(random).normalize(),
            _ => (vector(random) * 2.0).round() / 2.0,
        };
        let points: Vec<_> =
            (0..12 + seed % 90).map(point).map(|point| pose.transform_point3(point * size)).collect();
        let hull = Hull::new(points.clone()).unwrap();

        let bits = |corner: Vec3| corner.to_array().map(f32::to_bits);
        let sides = hull.triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
        let edges: BTreeSet<_> = sides.map(|edge| edge.map(bits)).collect();
        assert_eq!(edges.len(), hull.triangles.len() * 3, "seed {seed}");
        assert!(edges.iter().all(|&[from, to]| edges.contains(&[to, from])), "seed {seed}");
        for corners in &hull.triangles {
            let [a, b, c] = corners.map(Vec3::as_dvec3);
            let normal = (b - a).cross(c - a).normalize();
            let beyond = points.iter().map(|point| normal.dot(point.as_dvec3() - a)).fold(0.0, f64::max);
            assert!(beyond < 1.0e-5 * f64::from(size.length()), "seed {seed}: {beyond}");
        }
    }
}

#[test]
fn a_box_keeps_only_its_corners_however_it_is_turned_and_listed() {
    for seed in 0..300 {
        let random = &mut Pcg32::seed_from_u64(seed);
        let (size, pose) = (vector(random).abs() + 2.0, pose(random));
        let mut points: Vec<_> = lattice(size).map(|point| pose.transform_point3(point)).collect();
        let hull = Hull::new(points.clone()).unwrap();
        assert_eq!((hull.triangles.len(), hull.planes.is_empty()), (12, false), "seed {seed}");
        points.shuffle(random);
        assert_eq!(Hull::new(points).unwrap().triangles, hull.triangles, "seed {seed}");
    }
}

#[test]
fn a_large_pane_has_an_inside() {
    let hull = Hull::new(lattice(vec3(200.0, 0.01, 200.0)).collect()).unwrap();
    assert_eq!((hull.triangles.len(), hull.planes.len()), (12, 6));
}

#[test]
fn flat_points_give_a_polygon_and_those_on_a_line_give_nothing() {
    for seed in 0..100 {
        let pose = pose(&mut Pcg32::seed_from_u64(seed));
        let hull = |size| Hull::new(lattice(size).map(|point| pose.transform_point3(point)).collect());
        let polygon = hull(vec3(3.0, 0.0, 2.0)).unwrap();
        assert_eq!((polygon.triangles.len(), polygon.planes.len()), (2, 0), "seed {seed}");
        assert!((area(&polygon) - 6.0).abs() < 1.0e-4, "seed {seed}");
        assert!(hull(Vec3::X * 3.0).is_none() && hull(Vec3::ZERO).is_none(), "seed {seed}");
    }
    assert!(Hull::new(Vec::new()).is_none());
}
