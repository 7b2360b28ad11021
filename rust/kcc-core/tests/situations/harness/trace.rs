//! What a character did.

use kcc_core::Data;
use kcc_core::glam::Vec3;

use super::{DT, at_most};

/// A character's data before some ticks and after each of them.
pub struct Trace(pub Vec<Data>);

impl Trace {
    pub fn points(&self) -> impl Iterator<Item = Vec3> + Clone {
        self.0.iter().map(|data| data.state.position)
    }

    pub fn least(&self, measure: impl Fn(Vec3) -> f32) -> f32 {
        self.points().map(measure).min_by(f32::total_cmp).unwrap()
    }

    pub fn most(&self, measure: impl Fn(Vec3) -> f32) -> f32 {
        -self.least(|feet| -measure(feet))
    }

    /// The distance between the extremes along an axis.
    pub fn spread(&self, axis: Vec3) -> f32 {
        let along = |feet: Vec3| (feet - self.0[0].state.position).dot(axis);
        self.most(along) - self.least(along)
    }

    /// The least measure of any one tick's velocity.
    pub fn slowest(&self, measure: impl Fn(Vec3) -> f32) -> f32 {
        let velocities = self.points().zip(self.points().skip(1)).map(|(from, to)| (to - from) / DT);
        velocities.map(measure).min_by(f32::total_cmp).unwrap()
    }

    pub fn fastest(&self, measure: impl Fn(Vec3) -> f32) -> f32 {
        -self.slowest(|velocity| -measure(velocity))
    }

    pub fn count(&self, test: impl Fn(&Data) -> bool) -> f32 {
        self.0[1..].iter().filter(|data| test(data)).count() as f32
    }

    pub fn air_ticks(&self) -> f32 {
        self.count(|data| !data.is_grounded())
    }

    pub fn expect_grounded(&self) {
        at_most("ticks in the air", self.air_ticks(), 0.0);
    }

    /// Expects the position not to change by a single bit.
    pub fn expect_still(&self) {
        at_most("shaking", self.fastest(Vec3::length) * DT, 0.0);
    }
}
