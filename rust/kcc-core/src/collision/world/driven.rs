//! The bodies that an entity moves inside a tick, and the hitboxes.

use glam::{Affine3A, Mat3A};

use super::{World, pose};
use crate::collision::{BodyId, Bounds, Travel, blend_poses};
use crate::values::{Moment, Tick};

/// A body that a query meets somewhere else than the world has it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Posed {
    pub body: BodyId,
    pub pose: Affine3A,
    pub bounds: Bounds,
}

#[doc(hidden)]
impl World {
    /// Says where a body ends a tick, and forgets its later moves. Returns whether that is news. If so, and the world is
    /// at that tick, queries see it after the next [`Self::seek`].
    pub fn place(&mut self, id: BodyId, tick: Tick, transform: Affine3A, travel: Travel) -> bool {
        let Some(source) = self.sources.get_mut(id) else { return false };
        let (pose, stretch) = pose::split(transform).unzip();
        source.trail.forget_after(tick);
        let pose = pose.filter(|pose| *pose != source.trail.latest());
        if let Some(pose) = pose {
            source.trail.record(tick, pose, travel);
        }
        if std::mem::replace(&mut source.stretch, stretch) != stretch {
            self.bake(id);
            return true;
        }
        if pose.is_some() {
            self.file(id);
        }
        pose.is_some()
    }

    /// Makes a body a hitbox, which nothing meets but the queries that are given a pose for it.
    pub fn make_hitbox(&mut self, id: BodyId) {
        if let Some(placed) = self.bodies.get_mut(id) {
            placed.is_hitbox = true;
            self.file(id);
        }
    }

    /// The bodies that have moved lately.
    pub fn movers(&self) -> impl Iterator<Item = BodyId> {
        self.movers.iter().copied().filter(|&id| self.bodies.contains_key(id))
    }

    /// A body's pose, without its scale, at a moment. A jump is not seen until its tick is reached.
    pub fn pose_at_moment(&self, id: BodyId, moment: Moment) -> Option<Affine3A> {
        let trail = &self.sources.get(id)?.trail;
        let (end, start) = trail.at(moment.tick + 1);
        Some(start.map_or_else(|| trail.at(moment.tick).0, |start| blend_poses(&start, &end, moment.share)))
    }

    pub(crate) fn posed(&self, body: BodyId, pose: Affine3A) -> Option<Posed> {
        let boxes =
            self.bodies.get(body)?.forms.iter().map(|form| form.bounds(&pose).unwrap_or(Bounds::EVERYWHERE));
        Some(Posed { body, pose, bounds: boxes.reduce(Bounds::union)?.padded() })
    }

    pub(crate) fn stretch_of(&self, id: BodyId) -> Option<Mat3A> {
        self.sources.get(id)?.stretch
    }

    pub(crate) fn is_hitbox(&self, id: BodyId) -> bool {
        self.bodies.get(id).is_some_and(|placed| placed.is_hitbox)
    }
}
