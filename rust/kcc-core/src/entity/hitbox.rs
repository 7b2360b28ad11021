//! Where a hitbox has been.

use glam::Affine3A;

use crate::collision::blend_poses;
use crate::history::Changes;
use crate::values::{Moment, Tick, TickRate};

/// The recent transforms of a shape that only queries meet, in the frame of its owner. They are never sent.
#[derive(Clone, Debug)]
pub struct Hitbox(Changes<Affine3A>);

impl Hitbox {
    /// One that has always been here.
    pub fn new(transform: Affine3A) -> Self {
        Self(Changes::new(transform))
    }

    /// Says where it is at the end of a forward tick.
    pub fn record(&mut self, tick: Tick, transform: Affine3A, rate: TickRate) {
        self.0.record(tick, &transform, rate);
    }

    /// Where it was at a moment or, for `None`, at the last tick.
    pub fn at(&self, moment: Option<Moment>) -> Affine3A {
        moment.map_or(*self.0.latest(), |Moment { tick, share }| {
            blend_poses(self.0.at(tick), self.0.at(tick + 1), share)
        })
    }

    /// Follows an origin shift, for one that has no owner.
    pub fn shift(&mut self, offset: glam::Vec3) {
        self.0.edit_all(|transform| transform.translation += glam::Vec3A::from(offset));
    }
}
