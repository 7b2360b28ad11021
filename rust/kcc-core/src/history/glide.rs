//! How far a proxy is drawn from the place that its snapshots give it.
//!
//! The offset changes no faster than a jog. It hides a jump of that place, as when snapshots resume after an outage, and
//! it brings a proxy forward to where the player meets it.

use glam::{Affine3A, Vec3};

use crate::collision::SLOP;
use crate::values::Name;

/// How fast the offset may change, in metres a second. It is faster if it would otherwise take longer than this many
/// seconds.
const SPEED: f32 = 3.6;
const LONGEST_SECONDS: f32 = 1.5;
/// A longer jump than this, in metres, is drawn as one.
const MAX_JUMP: f32 = 10.0;

#[derive(Clone, Debug, Default)]
pub(crate) struct Glide {
    pub offset: Vec3,
    /// What the offset tends to.
    pub target: Vec3,
    /// Whether the place has jumped since the last frame.
    pub has_jumped: bool,
    trail: Option<Trail>,
}

/// The place in the last frame, and its velocity. Both are in the frame of the movement base, if there is one.
#[derive(Clone, Debug)]
struct Trail {
    base: Option<Name>,
    place: Vec3,
    velocity: Vec3,
}

impl Glide {
    /// Takes in a frame's place and the base as it is drawn, and returns the offset. `share` of the way to the target is
    /// left after this frame, unless that would be too fast.
    pub fn advance(
        &mut self,
        place: Vec3,
        base: Option<(&Name, &Affine3A)>,
        seconds: f32,
        share: f32,
    ) -> Vec3 {
        let (name, pose) = base.map_or((None, Affine3A::IDENTITY), |(name, &pose)| (Some(name), pose));
        let place = pose.matrix3.transpose() * (place - Vec3::from(pose.translation));
        let trail = self.trail.take().filter(|trail| trail.base.as_ref() == name);
        let velocity = match (trail, std::mem::take(&mut self.has_jumped)) {
            (Some(trail), true) => {
                let jump = pose.transform_vector3(trail.place + trail.velocity * seconds - place);
                self.offset += if jump.length() <= MAX_JUMP && share > 0.0 { jump } else { Vec3::ZERO };
                trail.velocity
            }
            (Some(trail), false) if seconds > 0.0 => (place - trail.place) / seconds,
            (trail, _) => trail.map_or(Vec3::ZERO, |trail| trail.velocity),
        };
        self.trail = Some(Trail { base: name.cloned(), place, velocity });

        let way = self.target - self.offset;
        let most = SPEED.max(way.length() / LONGEST_SECONDS) * seconds;
        self.offset = if way.length() < SLOP {
            self.target
        } else {
            self.offset + (way * (1.0 - share)).clamp_length_max(most)
        };
        self.offset
    }

    pub fn shift(&mut self, offset: Vec3) {
        self.trail.iter_mut().filter(|trail| trail.base.is_none()).for_each(|trail| trail.place += offset);
    }
}
