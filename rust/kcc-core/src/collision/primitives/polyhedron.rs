//! Convex hulls.

use std::ops::Range;

use super::{HalfSpace, Proximity, Ray, Segment, Triangle};

/// Two triangles whose distances differ by less than this meet at the nearest point, in metres.
const TIE: f32 = 1.0e-5;

/// The planes and triangles of all polyhedra in one place, so that gathering one allocates nothing.
#[derive(Clone, Debug, Default)]
pub(crate) struct Facets {
    pub planes: Vec<HalfSpace>,
    pub triangles: Vec<Triangle>,
}

/// A solid bounded by planes, with those of its surface triangles that are nearby. Both index [`Facets`].
#[derive(Clone, Debug)]
pub(crate) struct Polyhedron {
    pub planes: Range<usize>,
    pub triangles: Range<usize>,
}

impl Polyhedron {
    pub fn planes<'a>(&self, facets: &'a Facets) -> &'a [HalfSpace] {
        &facets.planes[self.planes.clone()]
    }

    pub fn proximity(&self, segment: &Segment, reach: f32, facets: &Facets) -> Option<Proximity> {
        let planes = self.planes(facets);
        let clearance =
            |plane: &HalfSpace| plane.normal.dot(segment.a).min(plane.normal.dot(segment.b)) - plane.offset;
        let (gap, plane) =
            planes.iter().map(|plane| (clearance(plane), plane)).max_by(|a, b| a.0.total_cmp(&b.0))?;
        if gap > reach {
            return None;
        }
        let ray = Ray { from: segment.a, direction: segment.up, length: segment.a.distance(segment.b) };
        if gap <= 0.0 && ray.clip(planes.iter().copied()).is_some() {
            return Some(Proximity::to_face(segment, plane.normal, plane.offset));
        }
        let triangles = facets.triangles[self.triangles.clone()].iter();
        triangles.filter_map(|triangle| triangle.proximity(segment, reach)).reduce(|best, next| {
            let is_tie = (next.distance - best.distance).abs() < TIE;
            let rank = |found: &Proximity| (found.on_face, found.surface.dot(segment.up));
            if if is_tie { rank(&next) > rank(&best) } else { next.distance < best.distance } {
                next
            } else {
                best
            }
        })
    }
}
