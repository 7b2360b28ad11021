//! Questions that a game asks of the world. They see it at the tick that it is at, so they are safe to ask
//! during a resimulation.

use glam::Vec3;

use super::primitives::Ray;
use super::{BodyId, Bounds, Capsule, Filter, Neighborhood, Path, Source, TOUCH, World};

/// Long queries are made in legs of this many metres, so that each looks only at what is near it.
pub(super) const LEG: f32 = 8.0;
/// The most legs of one query. Beyond that, the legs get longer.
const MAX_LEGS: f32 = 512.0;

/// What a ray or a sweep ran into.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// The body.
    pub body: BodyId,
    /// The point on its surface.
    pub point: Vec3,
    /// The normal there.
    pub normal: Vec3,
    /// How far the ray or the capsule got, in metres.
    pub distance: f32,
}

impl World {
    /// The first surface between two points. A solid that the ray starts in is not hit.
    pub fn cast_ray(&self, from: Vec3, to: Vec3, filter: &Filter) -> Option<Hit> {
        let (direction, length) = (to - from).normalize_and_length();
        self.along(from, to - from, Bounds::of([Vec3::ZERO]), filter, |near, reached| {
            let ray = Ray { from: Vec3::ZERO, direction, length: length * reached };
            let key = |hit: &Hit| (hit.distance.to_bits(), hit.normal.to_array().map(f32::to_bits));
            near.cast(ray, 1.0)
                .filter(|(hit, _)| hit.normal != Vec3::ZERO)
                .map(|(hit, candidate)| Hit {
                    body: candidate.body,
                    point: from + direction * hit.distance,
                    normal: hit.normal,
                    distance: hit.distance,
                })
                .min_by_key(key)
        })
    }

    /// The first solid that a capsule runs into. It may slide along what it already touches.
    pub fn cast_capsule(&self, capsule: &Capsule, feet: Vec3, motion: Vec3, filter: &Filter) -> Option<Hit> {
        self.along(feet, motion, capsule.bounds(Vec3::ZERO), filter, |near, reached| {
            let impact = near.sweep(capsule, &Path::instant(Vec3::ZERO, motion, 1.0))?;
            (impact.share <= reached).then_some(Hit {
                body: impact.contact.body,
                point: feet + impact.contact.point,
                normal: impact.contact.normal,
                distance: motion.length() * impact.share,
            })
        })
    }

    /// The bodies that a capsule overlaps by more than rounding, deepest first.
    pub fn overlap_capsule(&self, capsule: &Capsule, feet: Vec3, filter: &Filter) -> Vec<BodyId> {
        let mut bodies = Vec::new();
        for (body, _) in self.overlaps(capsule, feet, filter) {
            if !bodies.contains(&body) {
                bodies.push(body);
            }
        }
        bodies
    }

    /// Whether a capsule can stand here without overlapping anything solid.
    pub fn fits(&self, capsule: &Capsule, feet: Vec3, filter: &Filter) -> bool {
        self.overlaps(capsule, feet, filter).all(|(_, source)| source == Source::Trigger)
    }

    fn overlaps(
        &self,
        capsule: &Capsule,
        feet: Vec3,
        filter: &Filter,
    ) -> impl Iterator<Item = (BodyId, Source)> {
        let (mut near, mut contacts) = (Neighborhood::default(), Vec::new());
        near.reset(feet);
        near.gather(self, capsule.bounds(Vec3::ZERO), filter);
        near.contacts(capsule, Vec3::ZERO, 1.0, -TOUCH.min(capsule.radius * 0.5), &mut contacts);
        contacts.into_iter().map(|contact| (contact.body, contact.source))
    }

    /// Moves a box along a line leg by leg, until `test` finds a hit within the share of the line covered so far.
    pub(super) fn along(
        &self,
        from: Vec3,
        motion: Vec3,
        bounds: Bounds,
        filter: &Filter,
        test: impl Fn(&Neighborhood, f32) -> Option<Hit>,
    ) -> Option<Hit> {
        let legs = (motion.length() / LEG).ceil().min(MAX_LEGS);
        let mut near = Neighborhood::default();
        near.reset(from);
        (0..legs as u32).find_map(|leg| {
            let leg_bounds = bounds.shifted(motion * leg as f32 / legs).swept(motion / legs);
            near.gather(self, leg_bounds.grown(TOUCH), filter);
            test(&near, (leg + 1) as f32 / legs)
        })
    }
}
