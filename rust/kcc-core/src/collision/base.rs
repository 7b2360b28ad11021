//! Bodies and characters as movement bases.

use glam::{Affine3A, Vec3};

use super::{BodyId, BodyKind, Bounds, World};

/// A body is the base of a character in the air for as long as that is this near its shapes, in metres.
const BODY_REACH: f32 = 16.0;
/// Beyond a turning body its frame gets ever faster. The reach ends where it is faster by this many metres a second.
const TURNING_REACH_SPEED: f32 = 2.0;
/// A character is the base of one in the air that is at most this far to its side, in metres.
const CHARACTER_REACH: f32 = 1.0;

impl World {
    /// Whether a body is a character's identity.
    #[doc(hidden)]
    pub fn is_character(&self, body: BodyId) -> bool {
        self.body(body).is_some_and(|body| body.kind == BodyKind::Character)
    }

    pub(crate) fn is_moving(&self, body: BodyId) -> bool {
        self.bodies.get(body).is_some_and(|placed| placed.motion.is_some())
    }

    /// A base's pose at the end of this tick. A character's is where the others meet it, and is never turned.
    pub(crate) fn base_pose(&self, body: BodyId) -> Option<Affine3A> {
        if !self.is_character(body) {
            return self.pose_at(body, self.tick());
        }
        let member = self.crowd.members.iter().find(|member| member.body == body)?;
        Some(Affine3A::from_translation(member.feet + self.carry_of(body).stride))
    }

    /// How far a body takes the point that is here as this tick begins.
    pub(crate) fn stride_from(&self, body: BodyId, point: Vec3) -> Vec3 {
        self.bodies.get(body).and_then(|placed| placed.motion).map_or(Vec3::ZERO, |motion| {
            motion.relative_to(point).rewound(0.0).inverse().transform_point3(Vec3::ZERO)
        })
    }

    /// How far a body has taken the point that is here as this tick ends.
    pub(crate) fn stride_to(&self, body: BodyId, point: Vec3) -> Vec3 {
        self.bodies
            .get(body)
            .and_then(|placed| placed.motion)
            .map_or(Vec3::ZERO, |motion| -motion.relative_to(point).rewound(0.0).transform_point3(Vec3::ZERO))
    }

    /// Whether a character in the air is still near enough to a base to have it, in a tick of this length.
    pub(crate) fn is_in_reach(&self, body: BodyId, feet: Vec3, up: Vec3, seconds: f32) -> bool {
        let Some((placed, pose)) = self.bodies.get(body).zip(self.base_pose(body)) else { return false };
        let origin = Vec3::from(pose.translation);
        if self.is_character(body) {
            return (feet - origin).reject_from_normalized(up).length() <= CHARACTER_REACH;
        }
        let reach = BODY_REACH.min(TURNING_REACH_SPEED * seconds / self.turn(body).length());
        let around = Bounds::of([feet]).grown(reach.max(CHARACTER_REACH));
        let mut boxes =
            placed.forms.iter().map(|form| form.bounds(&pose)).chain([Some(Bounds::of([origin]))]);
        // A jump goes straight up, where a turn about the up direction makes no difference.
        boxes.any(|bounds| bounds.is_none_or(|bounds| bounds.swept(up * BODY_REACH).intersects(around)))
    }
}
