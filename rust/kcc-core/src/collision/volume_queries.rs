//! Rays with options, and casts and overlaps of any [`Volume`].
//!
//! Answers that are equally near or equally deep are ordered by their geometry and then by their bodies' names, so
//! that peers which have found the bodies in different orders agree.

use std::cmp::Ordering;

use glam::Vec3;

use super::primitives::{Primitive, Ray};
use super::queries::LEG;
use super::{BodyId, Bounds, Filter, Hit, Neighborhood, TOUCH, Volume, World};

/// Which surfaces stop a ray, beside the outsides of solids and the fronts of triangles.
#[derive(Clone, Copy, Debug, Default)]
pub struct RaySides {
    /// Whether a solid that the ray starts in is hit there, with a normal of zero.
    pub inside: bool,
    /// Whether the backs of two-sided triangles are hit.
    pub back_faces: bool,
}

/// Where a volume is deepest in one body.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Overlap {
    /// The body.
    pub body: BodyId,
    /// The point on its surface.
    pub point: Vec3,
    /// The direction that leads out of it.
    pub normal: Vec3,
    /// How far that way out is, in metres.
    pub depth: f32,
}

#[doc(hidden)]
impl World {
    /// The first surface between two points.
    pub fn trace_ray(&self, from: Vec3, to: Vec3, sides: RaySides, filter: &Filter) -> Option<Hit> {
        let (direction, length) = (to - from).normalize_and_length();
        self.along(from, to - from, Bounds::of([Vec3::ZERO]), filter, |near, reached| {
            let hits = near.cast(Ray { from: Vec3::ZERO, direction, length: length * reached }, 1.0);
            hits.filter(|(hit, candidate)| match &candidate.primitive {
                Primitive::Triangle(triangle) => sides.back_faces || triangle.normal.dot(direction) <= 0.0,
                _ => sides.inside || hit.normal != Vec3::ZERO,
            })
            .map(|(hit, candidate)| Hit {
                body: candidate.body,
                point: from + direction * hit.distance,
                normal: hit.normal,
                distance: hit.distance,
            })
            .min_by(|a, b| self.order(a, b))
        })
    }

    /// The first thing that a volume runs into. It may slide along what it touches, and leave what it starts in.
    pub fn cast_volume(&self, volume: &Volume, center: Vec3, motion: Vec3, filter: &Filter) -> Option<Hit> {
        let (bounds, length) = (volume.bounds(), motion.length());
        let legs = (length / LEG.max(bounds.half().max_element())).ceil();
        let (delta, filter) = (motion / legs, Filter { whole_hulls: volume.is_box(), ..*filter });
        let mut near = Neighborhood::default();
        (0..legs as u32).find_map(|leg| {
            // Each leg has an origin of its own, so that the far end of a long cast is as exact as its start.
            near.reset(center + delta * leg as f32);
            near.gather(self, bounds.swept(delta).grown(TOUCH), &filter);
            let hits = (0..).zip(&near.candidates).filter_map(|(index, candidate)| {
                let (share, touch) = volume.impact(&near, index, delta)?;
                (share > 0.0 || touch.gap >= -TOUCH).then_some(Hit {
                    body: candidate.body,
                    point: near.origin + touch.point,
                    normal: touch.normal,
                    distance: length * (leg as f32 + share) / legs,
                })
            });
            hits.min_by(|a, b| self.order(a, b))
        })
    }

    /// The bodies that a volume overlaps by more than rounding, each once, deepest first.
    pub fn overlap_volume(&self, volume: &Volume, center: Vec3, filter: &Filter) -> Vec<Overlap> {
        let mut near = Neighborhood::default();
        near.reset(center);
        near.gather(self, volume.bounds(), &Filter { whole_hulls: volume.is_box(), ..*filter });
        let hits = (0..).zip(&near.candidates).filter_map(|(index, candidate)| {
            let touch = volume.overlap(&near, index)?;
            Some(Hit {
                body: candidate.body,
                point: center + touch.point,
                normal: touch.normal,
                distance: touch.gap,
            })
        });
        let mut hits: Vec<_> = hits.collect();
        hits.sort_unstable_by(|a, b| a.body.cmp(&b.body).then_with(|| self.order(a, b)));
        hits.dedup_by_key(|hit| hit.body);
        hits.sort_unstable_by(|a, b| self.order(a, b));
        let overlap =
            |hit: Hit| Overlap { body: hit.body, point: hit.point, normal: hit.normal, depth: -hit.distance };
        hits.into_iter().map(overlap).collect()
    }

    /// An order that depends on no id, least distance first.
    fn order(&self, a: &Hit, b: &Hit) -> Ordering {
        let rest = |hit: &Hit| {
            let placed = &self.bodies[hit.body];
            let bits = |vector: Vec3| vector.to_array().map(f32::to_bits);
            let name = placed.collider.as_ref().map(|name| name.as_str());
            let unnamed = (placed.body.layer, placed.body.kind as u8, bits(placed.pose.translation.into()));
            (bits(hit.normal), bits(hit.point), name, unnamed)
        };
        a.distance.total_cmp(&b.distance).then_with(|| rest(a).cmp(&rest(b)))
    }
}
