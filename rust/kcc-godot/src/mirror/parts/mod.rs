//! Keeping a body's parts in the core's world like its shapes in the engine.

mod baked;
mod grid_map;
mod listed;
mod server_shapes;

use baked::Baked;
use glam::{Affine3A, Vec3};
use godot::prelude::*;
use kcc_core::collision::Bounds;
use kcc_core::{BodyId, World};
use listed::Listed;

use super::Key;
use super::common::Common;
use super::geometry::Reading;
use super::source::Source;
use crate::engine::convert::Bridged;

/// The body whose parts are being checked, and what a check needs.
pub(super) struct Subject<'a> {
    pub key: Key,
    pub id: BodyId,
    pub rid: Rid,
    pub source: &'a Source,
    pub transform: Affine3A,
    pub common: &'a mut Common,
    pub world: &'a mut World,
    pub outcome: Outcome,
}

/// What a check has come across.
#[derive(Default)]
pub(super) struct Outcome {
    /// Whether a shape has changed or is disabled, so that more changes are likely.
    pub is_volatile: bool,
    /// A kind of shape that characters cannot collide with.
    pub unsupported: Option<String>,
}

impl Subject<'_> {
    /// The box round a shape in the body's frame. One with nothing in it is a point.
    fn place(&mut self, reading: &Reading, transform: Transform3D) -> Bounds {
        if reading.unsupported.is_some() {
            self.outcome.unsupported.clone_from(&reading.unsupported);
        }
        let is_sound = reading.shape.is_some();
        (if is_sound { reading.bounds } else { Bounds::of([Vec3::ZERO]) })
            .transformed(&Affine3A::core(transform))
    }
}

/// How much of a body has to be read in its next check.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Due {
    /// As much as the budget allows.
    Poll,
    /// Also the shapes whose readings are stale.
    Stale,
    All,
}

pub(super) enum Parts {
    Listed(Listed),
    Baked(Box<Baked>),
    None,
}

impl Parts {
    pub fn of(source: &Source) -> Self {
        match source {
            Source::Character(_) => Self::None,
            Source::Csg(_) | Source::Grid(_) => Self::Baked(Box::default()),
            _ => Self::Listed(Listed::default()),
        }
    }

    /// The box round the shapes in the body's frame. Disabled ones count.
    pub fn bounds(&self) -> Option<Bounds> {
        let bounds = match self {
            Self::Listed(listed) => listed.bounds,
            Self::Baked(baked) => baked.bounds,
            Self::None => return None,
        };
        Some(if bounds == Bounds::EMPTY { Bounds::of([Vec3::ZERO]) } else { bounds })
    }

    /// Whether it has shapes that change with no node to show for it, or too many for one check.
    pub fn is_intricate(&self) -> bool {
        match self {
            Self::Listed(listed) => listed.is_intricate(),
            Self::Baked(baked) => baked.is_large(),
            Self::None => false,
        }
    }

    /// Whether a shape could come to a place without [`Self::check`] or [`Self::check_within`] seeing it.
    pub fn may_surprise(&self) -> bool {
        matches!(self, Self::Listed(listed) if listed.may_surprise())
    }

    pub fn check(&mut self, subject: &mut Subject, due: Due) {
        match self {
            Self::Listed(listed) => listed.check(subject, due),
            Self::Baked(baked) => baked.check(subject, due),
            Self::None => {}
        }
    }

    /// Checks the shapes in a box of the body's frame, which [`Self::check`] may have left out.
    pub fn check_within(&mut self, subject: &mut Subject, bounds: Bounds) {
        match self {
            Self::Listed(listed) => listed.check_within(subject, bounds),
            Self::Baked(baked) => baked.check_within(subject, bounds),
            Self::None => {}
        }
    }

    /// Checks a shape that one of the engine's queries has found.
    pub fn check_found(&mut self, subject: &mut Subject, shape: usize) {
        if let Self::Listed(listed) = self {
            listed.check_found(subject, shape);
        }
    }
}
