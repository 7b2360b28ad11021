//! Convex hulls.

use glam::Vec3;

use super::Bounds;
use super::primitives::HalfSpace;

/// Normals with a dot product above this belong to one face.
const SAME_FACE: f32 = 1.0 - 1.0e-7;
/// A hull thinner than this share of its size is a flat polygon.
const FLAT: f32 = 1.0e-5;

/// The convex hull of some points.
#[derive(Debug)]
pub(super) struct Hull {
    /// The planes of its faces. A flat hull has none, as it has no inside.
    pub planes: Vec<HalfSpace>,
    pub triangles: Vec<[Vec3; 3]>,
    pub bounds: Bounds,
}

impl Hull {
    /// Returns `None` if the points, which must be finite, do not span an area.
    pub fn new(mut points: Vec<Vec3>) -> Option<Self> {
        // Engines list the same points in different orders, and the triangles must not depend on that.
        points.sort_by(|a, b| a.to_array().partial_cmp(&b.to_array()).unwrap_or(std::cmp::Ordering::Equal));
        points.dedup();
        // Parry asserts its way through some degenerate clouds, and a level's bad shape must not end the game.
        let hull = std::panic::catch_unwind(|| parry3d::transformation::try_convex_hull(&points));
        let (rounded, faces) = hull.ok()?.ok()?;
        // Parry rescales the points and back. The originals keep a hull flush with its neighbours.
        let original = |vertex: &Vec3| {
            points
                .iter()
                .copied()
                .min_by(|a, b| a.distance_squared(*vertex).total_cmp(&b.distance_squared(*vertex)))
        };
        let vertices: Vec<Vec3> = rounded.iter().map(original).collect::<Option<_>>()?;
        let bounds = Bounds::of(vertices.iter().copied());
        let (mut planes, mut triangles) = (Vec::<HalfSpace>::new(), Vec::new());
        let mut thickness = f32::INFINITY;
        for face in faces {
            let corners = face.map(|index| vertices[index as usize]);
            let [a, b, c] = corners.map(|corner| corner.as_dvec3());
            let Some(normal) = (b - a).cross(c - a).try_normalize().map(|normal| normal.as_vec3()) else {
                continue;
            };
            triangles.push(corners);
            if planes.iter().all(|plane| plane.normal.dot(normal) < SAME_FACE) {
                let heights = vertices.iter().map(|vertex| normal.dot(*vertex));
                let offset = heights.clone().fold(f32::NEG_INFINITY, f32::max);
                thickness = thickness.min(offset - heights.fold(f32::INFINITY, f32::min));
                planes.push(HalfSpace { normal, offset });
            }
        }
        if thickness < FLAT * bounds.half().length() {
            planes.clear();
        }
        (!triangles.is_empty()).then_some(Self { planes, triangles, bounds })
    }
}
