//! Finds the triangles of a hull by pushing each one out to the furthest point beyond it.
//!
//! Parry's hull is not used because it calls the system's `acos` and `cos`, so its triangles differ between machines.

use glam::DVec3;

/// A point that is no further than this beyond a triangle lies in it. That covers the rounding of an `f32`.
const IN_PLANE: f64 = 1.0e-6;

/// Indices of points, anticlockwise when seen from outside.
type Face = [usize; 3];

/// The hull of points that measure about one unit each way, and that spread along both X and Y.
pub(super) fn of(points: &[DVec3]) -> Vec<Face> {
    let (a, b) = (furthest(points, DVec3::NEG_X), furthest(points, DVec3::X));
    let across = DVec3::Z.cross(points[b] - points[a]).normalize();
    let [left, right] = [across, -across].map(|direction| furthest(points, direction));
    let width = |index: usize| (points[index] - points[a]).dot(across).abs();
    let c = if width(left) > width(right) { left } else { right };

    let (mut open, mut closed) = (vec![[a, b, c], [a, c, b]], Vec::new());
    while let Some(face) = open.pop() {
        let Some(apex) = furthest_beyond(points, face) else {
            closed.push(face);
            continue;
        };
        let mut edges = edges_of(face).to_vec();
        for faces in [&mut open, &mut closed] {
            let covered = faces.extract_if(.., |&mut face| is_beyond(points, face, apex));
            edges.extend(covered.flat_map(edges_of));
        }
        edges.sort_unstable();
        let rim = edges.iter().filter(|&&(from, to)| edges.binary_search(&(to, from)).is_err());
        open.extend(rim.map(|&(from, to)| [from, to, apex]));
    }
    closed
}

fn edges_of([a, b, c]: Face) -> [(usize, usize); 3] {
    [(a, b), (b, c), (c, a)]
}

fn furthest_beyond(points: &[DVec3], face: Face) -> Option<usize> {
    let [a, b, c] = face.map(|index| points[index]);
    let normal = (b - a).cross(c - a).try_normalize()?;
    let apex = furthest(points, normal);
    (normal.dot(points[apex] - a) > IN_PLANE && is_beyond(points, face, apex)).then_some(apex)
}

/// The point that is furthest in a direction. If a whole edge or face is, the answer is one of its corners: a point
/// between them would leave slivers.
fn furthest(points: &[DVec3], direction: DVec3) -> usize {
    let top = points.iter().map(|point| point.dot(direction)).fold(f64::NEG_INFINITY, f64::max);
    let tied = (0..points.len()).filter(|&index| points[index].dot(direction) >= top - IN_PLANE);
    tied.max_by(|&a, &b| points[a].length_squared().total_cmp(&points[b].length_squared()))
        .unwrap_or_default()
}

/// The answer is exact, so the faces that a point covers always form one patch with one rim.
fn is_beyond(points: &[DVec3], [a, b, c]: Face, point: usize) -> bool {
    let [a, b, c, point] = [a, b, c, point].map(|index| {
        let DVec3 { x, y, z } = points[index];
        robust::Coord3D { x, y, z }
    });
    robust::orient3d(a, b, c, point) < 0.0
}
