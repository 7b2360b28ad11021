//! Reading a world out and setting another up the same, bit for bit, for recordings.

use glam::{Affine3A, Mat3A};
use serde::{Deserialize, Serialize};

use super::{Trail, World};
use crate::collision::{BodyId, CrowdMember, Part, Travel};

/// Where a body is in one tick. It is kept split, because splitting a transform twice changes its last bits.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Placement {
    /// The rigid pose at the end of the tick.
    pose: Affine3A,
    /// The pose at its start, if the body was swept from there.
    from: Option<Affine3A>,
    /// Scale and shear, or `None` while the transform is unusable.
    stretch: Option<Mat3A>,
}

impl Placement {
    pub fn is_moving(&self) -> bool {
        self.from.is_some()
    }

    pub fn is_finite(&self) -> bool {
        self.pose.is_finite()
            && self.from.is_none_or(|from| from.is_finite())
            && self.stretch.is_none_or(|stretch| stretch.is_finite())
    }
}

impl World {
    /// Every body but the hitboxes, with its shapes and its place in the tick that the world is at.
    pub(crate) fn contents(&self) -> impl Iterator<Item = (BodyId, &[Part], Placement)> {
        self.sources.iter().filter(|&(id, _)| !self.is_hitbox(id)).map(|(id, source)| {
            let (pose, from) = source.trail.at(self.tick);
            (id, source.parts.as_slice(), Placement { pose, from, stretch: source.stretch })
        })
    }

    pub(crate) fn crowd_members(&self) -> &[CrowdMember] {
        &self.crowd.members
    }

    /// Gives a body its place in the tick that the next [`Self::advance`] begins, and forgets its past.
    pub(crate) fn set_placement(&mut self, id: BodyId, Placement { pose, from, stretch }: Placement) {
        let Some(source) = self.sources.get_mut(id) else { return };
        (source.trail, source.next) = (Trail::new(from.unwrap_or(pose)), from.map(|_| (pose, Travel::Swept)));
        self.bodies[id].pose = pose;
        if std::mem::replace(&mut source.stretch, stretch) == stretch { self.file(id) } else { self.bake(id) }
    }
}
