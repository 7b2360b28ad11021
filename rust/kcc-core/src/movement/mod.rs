//! Turning a wanted move into a possible one.
//!
//! [`step`] cuts the move into steps. Each is made by [`substep`] or [`speculative`], which find contacts and hand
//! them to [`response`] and the [`solver`]; then [`ground`] decides what is underfoot and [`velocity`] takes out
//! what was blocked. Positions here are relative to where the move began.

mod depenetration;
mod ground;
mod mover;
mod passage;
mod response;
mod solver;
mod speculative;
mod step;
mod substep;
mod surroundings;
mod velocity;
mod wedged;

use glam::{BVec3, Vec3};
pub(crate) use ground::along_ground;
pub use mover::Scratch;
pub(crate) use mover::{Movable, Mover};
pub(crate) use step::bounded;

use crate::collision::Capsule;
use crate::data::Ground;
use crate::settings::Settings;

/// Dynamic velocity along the up direction above this lifts the character off the ground, in metres a second.
pub(crate) const RISING: f32 = 1.0e-3;
/// A normal with less of the up direction than this is a wall's.
const UPRIGHT: f32 = 1.0e-4;

/// A displacement, split by what it may do on a slope that is too steep to walk.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Stride {
    /// Never gains height there.
    pub kinematic: Vec3,
    /// May push the character up it.
    pub dynamic: Vec3,
}

impl Stride {
    pub fn total(self) -> Vec3 {
        self.kinematic + self.dynamic
    }

    pub fn scaled(self, share: f32) -> Self {
        Self { kinematic: self.kinematic * share, dynamic: self.dynamic * share }
    }
}

/// The working state of one move.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Walk {
    pub capsule: Capsule,
    /// Ground is walkable if its normal has at least this much of the up direction.
    pub min_ground_dot: f32,
    /// Where the feet are now.
    pub feet: Vec3,
    /// The share of the tick that has passed.
    pub time: f32,
    /// What is left of the whole move, to decide how far ahead to search.
    pub ahead: Vec3,
    /// Where the feet would be had they only been carried by their platform in this step.
    pub start: Vec3,
    /// Where this step would end with nothing in the way.
    pub wanted: Vec3,
    /// The ground that this step set out along. `None` in the air and on the way up.
    pub footing: Option<Ground>,
    /// The height that stairs are measured from: that of the footing, or of the last stair climbed since.
    pub base: f32,

    /// How many CCD steps' worth of distance this step covers.
    pub span: f32,
    /// The furthest that a mover can travel near the character in this tick, in metres.
    pub mover_reach: f32,
    /// The world axes along which the character cannot move, as bits.
    pub locked_axes: u32,
    /// How far the other characters take this one to be carried in this move.
    pub carry: Vec3,
}

impl Walk {
    pub fn new(settings: &Settings) -> Self {
        /// Lets a slope of exactly the greatest angle be walked in spite of rounding.
        const ANGLE_SLACK: f32 = 1.0e-5;
        /// Even with the greatest angle at 90 degrees, a sheer wall is no floor.
        const SHEER: f32 = 0.01;
        Self {
            capsule: settings.capsule(),
            min_ground_dot: (libm::cosf(settings.max_ground_angle) - ANGLE_SLACK).max(SHEER),
            span: 1.0,
            ..Self::default()
        }
    }

    pub fn is_locked(&self) -> bool {
        self.locked_axes != 0
    }

    /// A vector without its parts along the locked axes.
    pub fn unlocked(&self, vector: Vec3) -> Vec3 {
        if !self.is_locked() {
            return vector;
        }
        Vec3::select(BVec3::from([1, 2, 4].map(|bit| self.locked_axes & bit != 0)), Vec3::ZERO, vector)
    }

    /// Whether it may step up and snap down: it has set out along the ground, and no lock holds its height.
    pub fn follows_ground(&self) -> bool {
        self.footing.is_some() && self.unlocked(self.capsule.up) == self.capsule.up
    }

    /// The part of a vector along the up direction.
    pub fn height(&self, vector: Vec3) -> f32 {
        vector.dot(self.capsule.up)
    }

    /// The part of a vector across the up direction.
    pub fn level(&self, vector: Vec3) -> Vec3 {
        vector.reject_from_normalized(self.capsule.up)
    }

    pub fn is_walkable(&self, normal: Vec3) -> bool {
        self.height(normal) >= self.min_ground_dot
    }

    /// Whether a surface faces up at all, yet too steeply to walk on.
    pub fn is_steep(&self, normal: Vec3) -> bool {
        (UPRIGHT..self.min_ground_dot).contains(&self.height(normal))
    }
}
