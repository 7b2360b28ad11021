//! What a move does to a rigid body.

use glam::Vec3;

use crate::collision::BodyId;

/// A character pressing against a rigid body.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Push {
    /// The body.
    pub body: BodyId,
    /// Where it is touched, in world space.
    pub point: Vec3,
    /// The unit direction of the push. It is level, or up into something overhead.
    pub direction: Vec3,
    /// How fast the character wants to go that way, in metres a second.
    pub speed: f32,
}

impl Push {
    /// The central impulse for a body of this mass and velocity: what brings it up to the character's speed, or all that
    /// `push_strength` gives in the time.
    pub fn impulse(&self, mass: f32, velocity: Vec3, push_strength: f32, seconds: f32) -> Vec3 {
        self.direction
            * ((self.speed - velocity.dot(self.direction)) * mass).min(push_strength * seconds).max(0.0)
    }
}
