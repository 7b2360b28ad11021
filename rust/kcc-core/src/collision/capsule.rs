//! The shape of a character.

use glam::Vec3;

use super::Bounds;
use super::primitives::{Ray, Round, Segment};

/// A capsule that stands on its lowest point, its feet.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Capsule {
    /// The radius.
    pub radius: f32,
    /// The height, caps included. Never less than twice the radius.
    pub height: f32,
    /// The unit direction from the feet to the head.
    pub up: Vec3,
}

impl Capsule {
    /// A capsule, or a sphere if the height is too low for the radius.
    pub fn new(radius: f32, height: f32, up: Vec3) -> Self {
        Self { radius, height: height.max(2.0 * radius), up }
    }

    /// The box around the capsule with its feet at a point.
    pub fn bounds(&self, feet: Vec3) -> Bounds {
        let Segment { a, b, .. } = self.axis(feet);
        Bounds { min: a.min(b), max: a.max(b) }.grown(self.radius)
    }

    /// The distance to the capsule and its normal there, along a ray of unit direction from outside it.
    pub fn cast_ray(&self, feet: Vec3, from: Vec3, direction: Vec3, length: f32) -> Option<(f32, Vec3)> {
        let hit = self.round(feet - from).cast(&Ray { from: Vec3::ZERO, direction, length })?;
        Some((hit.distance, hit.normal))
    }

    pub(crate) fn axis(&self, feet: Vec3) -> Segment {
        Segment {
            a: feet + self.up * self.radius,
            b: feet + self.up * (self.height - self.radius),
            up: self.up,
        }
    }

    pub(crate) fn round(&self, feet: Vec3) -> Round {
        let Segment { a, b, .. } = self.axis(feet);
        Round { a, b, radius: self.radius }
    }
}
