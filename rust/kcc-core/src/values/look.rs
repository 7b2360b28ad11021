//! Where a character looks.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::Quat;
use serde::{Deserialize, Serialize};

/// Pitch and yaw in radians. At zero the character faces -Z; positive pitch looks up, positive yaw left.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Look {
    /// Rotation about the character's right axis.
    pub pitch: f32,
    /// Rotation about the character's up axis.
    pub yaw: f32,
}

impl Look {
    /// A look from its two angles.
    pub const fn new(pitch: f32, yaw: f32) -> Self {
        Self { pitch, yaw }
    }

    /// This look turned further, with the pitch stopping at straight up and down.
    pub fn turned(self, turn: Self) -> Self {
        Self::new((self.pitch + turn.pitch).clamp(-FRAC_PI_2, FRAC_PI_2), wrap(self.yaw + turn.yaw))
    }

    /// The sum of two turns, with both angles going round the circle.
    pub fn wrapping_add(self, turn: Self) -> Self {
        Self::new(wrap(self.pitch + turn.pitch), wrap(self.yaw + turn.yaw))
    }

    /// The shortest turn from this look to another.
    pub fn turn_to(self, other: Self) -> Self {
        Self::new(wrap(other.pitch - self.pitch), wrap(other.yaw - self.yaw))
    }

    /// A share of this turn.
    pub fn scaled(self, share: f32) -> Self {
        Self::new(self.pitch * share, self.yaw * share)
    }

    /// The look part of the way to another, by the shortest turn.
    pub fn lerp(self, other: Self, share: f32) -> Self {
        self.turned(self.turn_to(other).scaled(share))
    }

    /// The rotation of the body: yaw alone.
    pub fn body_rotation(self) -> Quat {
        if self.yaw == 0.0 { Quat::IDENTITY } else { Quat::from_rotation_y(self.yaw) }
    }

    /// The rotation of the head: yaw and pitch.
    pub fn rotation(self) -> Quat {
        self.body_rotation() * Quat::from_rotation_x(self.pitch)
    }
}

/// The same angle between -π and π. One that is already there keeps its bits.
fn wrap(angle: f32) -> f32 {
    if angle.abs() <= PI { angle } else { (angle + PI).rem_euclid(TAU) - PI }
}
