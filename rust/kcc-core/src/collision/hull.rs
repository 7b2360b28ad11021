//! Convex hulls.

mod faces;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use glam::{DVec3, Vec3};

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
    /// Those of a flat hull cover one side, and count from both.
    pub triangles: Vec<[Vec3; 3]>,
    pub bounds: Bounds,
}

impl Hull {
    /// Returns `None` if the points, which must be finite, do not span an area.
    pub fn new(mut points: Vec<Vec3>) -> Option<Self> {
        // Engines list the same points in different orders, and the triangles must not depend on that.
        points.sort_by(|a, b| a.to_array().partial_cmp(&b.to_array()).unwrap_or(std::cmp::Ordering::Equal));
        points.dedup();
        let (mut plump, is_flat) = plumped(&points)?;
        // A polygon is found as the base of a pyramid.
        plump.extend(is_flat.then_some(DVec3::Z));
        let mut faces = faces::of(&plump);
        faces.retain(|face| !face.contains(&points.len()));
        let used: BTreeSet<usize> = faces.iter().flatten().copied().collect();
        let vertices: Vec<Vec3> = used.into_iter().map(|index| points[index]).collect();
        let bounds = Bounds::of(vertices.iter().copied());
        let (mut planes, mut triangles) = (Vec::<HalfSpace>::new(), Vec::new());
        let mut thickness = f32::INFINITY;
        for face in faces {
            let corners = face.map(|index| points[index]);
            let [a, b, c] = corners.map(|corner| corner.as_dvec3());
            let Some(normal) = (b - a).cross(c - a).try_normalize().map(|normal| normal.as_vec3()) else {
                continue;
            };
            triangles.push(corners);
            if planes.iter().all(|plane| plane.normal.dot(normal) < SAME_FACE) {
                let heights = vertices.iter().map(|vertex| normal.dot(*vertex));
                // Which of two zeros is the greater depends on the processor, and adding zero makes both plain.
                let offset = heights.clone().fold(f32::NEG_INFINITY, f32::max) + 0.0;
                thickness = thickness.min(offset - heights.fold(f32::INFINITY, f32::min));
                planes.push(HalfSpace { normal, offset });
            }
        }
        if is_flat || thickness < FLAT * bounds.half().length() {
            planes.clear();
        }
        (!triangles.is_empty()).then_some(Self { planes, triangles, bounds })
    }
}

/// The points, stretched to be about as wide as they are long and thick, which leaves the same ones on the hull.
/// One tolerance then suits every direction, even in a large pane. Also tells whether they are flat.
fn plumped(points: &[Vec3]) -> Option<(Vec<DVec3>, bool)> {
    let first = points.first()?.as_dvec3();
    let offsets = points.iter().map(|point| point.as_dvec3() - first);
    let longest = |part: &dyn Fn(DVec3) -> DVec3| {
        offsets.clone().map(part).max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))
    };
    let (x, length) = longest(&|offset| offset)?.normalize_and_length();
    let (y, width) = longest(&|offset| offset.reject_from_normalized(x))?.normalize_and_length();
    let z = x.cross(y);
    let thickness = longest(&|offset| offset.project_onto_normalized(z))?.length();
    let is_flat = thickness < f64::from(FLAT) * length / 2.0;
    let scale = DVec3::new(length.recip(), width.recip(), if is_flat { 0.0 } else { thickness.recip() });
    let stretch = |offset: DVec3| DVec3::new(offset.dot(x), offset.dot(y), offset.dot(z)) * scale;
    (width > f64::from(FLAT) * length).then(|| (offsets.map(stretch).collect(), is_flat))
}
