//! Making a short step by moving into things and then out of them.

use glam::Vec3;

use super::depenetration::Progress;
use super::{Movable, Mover, Stride};
use crate::collision::{Contact, TOUCH};

/// Walkable edges that a step ends less deep in than this share of the radius are as good as flat.
const SHALLOW: f32 = 0.03;

impl<C: Movable> Mover<'_, C> {
    /// Makes a step that ends at a share of the tick, and leaves the contacts at its end.
    ///
    /// Pushing out of faces is exact. Deep in an edge, though, the normal is not the one that the capsule met, and
    /// following it would squeeze through gaps and up ledges. Such a step is made again, from contact to contact.
    pub(super) fn move_and_depenetrate(&mut self, stride: Stride, end_time: f32) {
        let (from, start_time) = (self.walk.feet, self.walk.time);
        self.search(self.walk.capsule.bounds(from + stride.total()).grown(self.contact_range()));
        self.pass_sheets(stride.total());
        self.walk.time = end_time;
        self.walk.feet = from + stride.total();
        self.measure(self.contact_range());
        if self.character.local().force_single_overlap_query {
            self.note_hits(false);
        }
        let pieces = self.character.local().max_penetration_steps;
        if pieces == 1 || self.ccd_mode().is_none() {
            return self.depenetrate(from, stride);
        }
        if !self.push_out_of_faces(from, stride) || self.has_outrun(from, stride) {
            (self.walk.feet, self.walk.time) = (from, start_time);
            self.move_speculatively(stride, end_time, pieces);
        }
    }

    /// Returns whether that was enough to get clear.
    fn push_out_of_faces(&mut self, from: Vec3, stride: Stride) -> bool {
        for _ in 0..self.character.local().max_penetration_steps {
            if self.is_clear() {
                return true;
            } else if self.is_at_edge() {
                return false;
            }
            match self.push_out(from, stride) {
                Progress::Crushed => return false,
                Progress::Settled => return true,
                Progress::Moved => {}
            }
        }
        self.is_clear()
    }

    /// Whether still colliders have lengthened the step, as a face does when the step has skipped its edge.
    fn has_outrun(&self, from: Vec3, stride: Stride) -> bool {
        let run = |delta: Vec3| self.walk.level(delta).length();
        self.walk.footing.is_some()
            && self.walk.mover_reach == 0.0
            && run(self.walk.feet - from) > run(stride.total()) + TOUCH
    }

    /// Whether an edge takes part in anything but rolling gently over open ground.
    fn is_at_edge(&self) -> bool {
        let (walk, contacts) = (&self.walk, &self.scratch.contacts);
        let is_edge = |contact: &Contact| !contact.on_face && contacts.is_obstacle(contact);
        let is_hard = |contact: &Contact| {
            let is_deep = !contact.on_face && contact.gap < -walk.capsule.radius * SHALLOW;
            (is_deep || !walk.is_walkable(contact.normal)) && contacts.is_obstacle(contact)
        };
        contacts.iter().any(is_hard) && contacts.iter().any(is_edge)
    }
}
