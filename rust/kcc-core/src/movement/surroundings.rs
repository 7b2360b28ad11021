//! Keeping the neighbourhood and the contacts up to date as a move goes on.

use glam::Vec3;

use super::{Movable, Mover};
use crate::collision::primitives::{Ray, RayHit};
use crate::collision::{Bounds, Contact, Filter, Path, Place, Source, TOUCH};

/// The furthest that one search looks ahead, in metres. A long box over a dense mesh costs more than searching again.
const LOOK_AHEAD: f32 = 1.5;

impl<C: Movable> Mover<'_, C> {
    /// How far beyond the capsule contacts are found.
    pub(crate) fn contact_range(&self) -> f32 {
        self.character.settings().extent.max(2.0 * TOUCH)
    }

    /// How far a mover can travel through a box in this tick, or `None` if none comes near.
    pub(crate) fn mover_reach(&self, bounds: Bounds) -> Option<f32> {
        self.character
            .move_filter(self.body)
            .mover_reach(self.world, bounds.shifted(self.scratch.near.origin))
    }

    /// Makes sure that the neighbourhood holds all that is in a box. Usually it already does.
    #[inline]
    pub(crate) fn search(&mut self, needed: Bounds) {
        if !self.scratch.near.bounds.contains(needed) {
            self.gather(needed);
        }
    }

    /// Fills the neighbourhood for a box, and for what the rest of the move is likely to need.
    fn gather(&mut self, needed: Bounds) {
        let known = self.scratch.near.bounds;
        let is_single = self.character.local().force_single_overlap_query;
        if is_single && known != Bounds::EMPTY {
            return;
        }
        let ahead = if is_single { self.walk.ahead } else { self.walk.ahead.clamp_length_max(LOOK_AHEAD) };
        let mut bounds =
            needed.union(self.walk.capsule.bounds(self.walk.feet).swept(ahead).grown(self.contact_range()));
        // Sliding goes sideways by up to half of the move.
        bounds = bounds.grown(ahead.length().min(self.walk.capsule.radius) * 0.5 + TOUCH);
        if self.character.data().is_grounded() {
            let (settings, up) = (self.character.settings(), self.walk.capsule.up);
            bounds = bounds.swept(up * -settings.snap_distance).swept(up * settings.step_height);
        }
        let filter = Filter { carry: self.walk.carry, ..self.character.move_filter(self.body) };
        self.scratch.near.gather(self.world, bounds, &filter);
        if self.character.filters_collisions() {
            self.scratch.near.candidates.retain(|candidate| self.character.collides_with(candidate.body));
        }
        if known == Bounds::EMPTY {
            self.resume_passage();
        }
    }

    /// Puts the feet somewhere and finds the contacts there.
    pub(crate) fn touch(&mut self, feet: Vec3) {
        let range = self.contact_range();
        self.search(self.walk.capsule.bounds(feet).grown(range));
        self.walk.feet = feet;
        self.measure(range);
    }

    /// Finds the contacts within a range that the neighbourhood is known to cover.
    pub(super) fn measure(&mut self, range: f32) {
        let place = Place { capsule: &self.walk.capsule, feet: self.walk.feet, time: self.walk.time };
        self.scratch.contacts.measure(&self.scratch.near, place, range);
    }

    /// Moves the feet by less than the contact range, trusting the contacts' planes instead of measuring again.
    pub(crate) fn nudge(&mut self, delta: Vec3) {
        self.walk.feet += delta;
        self.scratch
            .contacts
            .edit(|all| all.iter_mut().for_each(|contact| contact.gap += contact.normal.dot(delta)));
    }

    /// How much of a move the capsule can make from where it is, and what stops it.
    pub(crate) fn sweep(&mut self, delta: Vec3) -> Option<(f32, Contact)> {
        let walk = *self.walk;
        self.search(walk.capsule.bounds(walk.feet).swept(delta).grown(TOUCH));
        let impact = self.scratch.near.sweep(&walk.capsule, &Path::instant(walk.feet, delta, walk.time))?;
        Some((impact.share, impact.contact))
    }

    /// A ray's first hit on the level. Of hits at one distance, as on an edge, it gives the most level.
    pub(crate) fn probe(&mut self, from: Vec3, direction: Vec3, length: f32) -> Option<RayHit> {
        self.search(Bounds::of([from, from + direction * length]));
        let (walk, mut best) = (&*self.walk, None);
        let rank = |hit: &RayHit| (hit.distance, -walk.height(hit.normal), hit.normal.to_array());
        self.scratch.near.visit_hits(Ray { from, direction, length }, walk.time, |hit, candidate| {
            if candidate.source <= Source::Mover && best.is_none_or(|best| rank(&hit) < rank(&best)) {
                best = Some(hit);
            }
        });
        best
    }

    /// How deep the capsule is in the level's still colliders.
    pub(crate) fn depth(&self) -> f32 {
        let still = self.scratch.contacts.iter().filter(|contact| contact.source == Source::Still);
        still.map(|contact| -contact.gap).fold(0.0, f32::max)
    }

    /// Adds the bodies within `extent` to the hits.
    pub(crate) fn note_hits(&mut self, only_triggers: bool) {
        let extent = self.character.settings().extent.max(TOUCH);
        let hits = &mut self.character.data_mut().hits;
        let mut last = None;
        for contact in self.scratch.contacts.iter() {
            let counts = contact.gap <= extent && (contact.source == Source::Trigger || !only_triggers);
            if counts && last.replace(contact.body) != Some(contact.body) && !hits.contains(&contact.body) {
                hits.push(contact.body);
            }
        }
    }
}
