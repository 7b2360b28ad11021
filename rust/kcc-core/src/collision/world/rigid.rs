//! What the world knows of a rigid body beyond its shapes.

use glam::{Affine3A, Vec3};

use super::World;
use crate::collision::{BodyId, Bounds, Capsule, Filter};

/// A body is taken to fill a sphere of this share of its least half-width. The rest allows for resting contacts.
const CORE_SHARE: f32 = 0.9;
/// How many surfaces and other rigid bodies one shift may meet.
const MAX_HITS: usize = 12;

#[doc(hidden)]
impl World {
    /// Says how heavy a rigid body is. Until then it hands no speed to a character that it hits.
    pub fn set_mass(&mut self, id: BodyId, mass: f32) {
        if let Some(source) = self.sources.get_mut(id) {
            source.mass = if mass.is_finite() { mass.max(0.0) } else { 0.0 };
            self.has_masses |= source.mass > 0.0;
        }
    }

    pub(crate) fn mass_of(&self, id: BodyId) -> Option<f32> {
        Some(self.sources.get(id)?.mass).filter(|&mass| mass > 0.0 && self.is_rigid(id))
    }

    pub(crate) fn may_have_impacts(&self) -> bool {
        self.has_masses && self.has_movers()
    }

    /// How far a body reaches from its origin.
    pub fn radius_of(&self, id: BodyId) -> Option<f32> {
        self.own_bounds(id).map(|bounds| bounds.min.abs().max(bounds.max.abs()).length())
    }

    /// As much of a shift as takes a rigid body from a pose through nothing but others of its kind. It slides along the
    /// rest. `mask` is the layers that it collides with.
    pub fn room_for(&self, (id, mask): (BodyId, u32), pose: Affine3A, shift: Vec3) -> Vec3 {
        let Some(bounds) = self.own_bounds(id) else { return shift };
        let core = Capsule::new((bounds.half().min_element() * CORE_SHARE).max(0.005), 0.0, Vec3::Y);
        let start = pose.transform_point3(bounds.center()) - Vec3::Y * core.radius;
        let (mut made, mut left, mut excluded) = (Vec3::ZERO, shift, Vec::new());
        for _ in 0..MAX_HITS {
            let filter =
                Filter { asker: Some(id), excluded: &excluded, crowd: Some(&[]), ..Filter::new(mask) };
            match self.cast_capsule(&core, start + made, left, &filter) {
                None => return made + left,
                Some(hit) if self.is_rigid(hit.body) => {
                    excluded.insert(excluded.partition_point(|&each| each < hit.body), hit.body);
                }
                Some(hit) => {
                    let step = left.clamp_length_max(hit.distance);
                    (made, left) = (made + step, (left - step).reject_from_normalized(hit.normal));
                }
            }
        }
        made
    }

    fn own_bounds(&self, id: BodyId) -> Option<Bounds> {
        self.bodies
            .get(id)?
            .forms
            .iter()
            .filter_map(|form| form.bounds(&Affine3A::IDENTITY))
            .reduce(Bounds::union)
    }
}
