//! An origin shift: moving the whole world at once, in a way that nothing in it can feel.

use glam::{DVec3, Vec3, Vec3A};

use super::{Index, World};
use crate::collision::BodyId;

/// What an origin shift does to one body.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shifted {
    /// It goes along.
    Along,
    /// It goes along and is at rest, at a position that differs from the sum by rounding.
    To(Vec3),
    /// It stays where it is.
    Not,
}

#[doc(hidden)]
impl World {
    /// The sum of all shifts so far.
    pub fn origin(&self) -> DVec3 {
        self.origin
    }

    /// Moves the bodies, with their pasts, and the crowd. None of that counts as a move.
    pub fn shift(&mut self, offset: Vec3, mut shifted: impl FnMut(BodyId) -> Shifted) {
        self.origin += offset.as_dvec3();
        self.still = Index::default();
        for id in self.sources.keys().collect::<Vec<_>>() {
            let source = &mut self.sources[id];
            let (offset, place) = match shifted(id) {
                Shifted::To(place) if source.next.is_none() => (offset, Some(place)),
                Shifted::To(_) | Shifted::Along => (offset, None),
                Shifted::Not => (Vec3::ZERO, None),
            };
            source.trail.shift(offset, place);
            source.next.iter_mut().for_each(|(pose, _)| pose.translation += Vec3A::from(offset));
            source.slots.clear();
            self.bodies[id].pose = source.trail.latest();
            self.file(id);
        }
        self.still.settle();
        self.seek(self.tick);
        self.crowd.shift(offset);
    }
}
