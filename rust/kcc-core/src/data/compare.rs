//! The ways in which a row of the state is compared.
//!
//! A movement base may not be in the same place on a client as on the server, so its rider cannot be predicted
//! exactly. The tolerances here say how close is close enough for a rider.

use glam::{Vec2, Vec3};

use super::state::{Anchor, Ground};
use super::variables::{self, Variables};
use crate::values::{Interaction, Look, Shared};

/// A rider within this distance of its place on the base, in metres, was predicted well.
pub(super) const POSITION_TOLERANCE: f32 = 1.0e-3;
/// A rider that leaves a base takes on its velocity, which differs a little too. In metres a second.
pub(super) const VELOCITY_TOLERANCE: f32 = 0.01;
/// A base that turns or tilts takes the rider's look and ground normal with it. In radians.
pub(super) const ANGLE_TOLERANCE: f32 = 0.01;

/// An entry of the table's `compare` column.
pub(super) trait Compare<T: PartialEq> {
    /// Whether the two values differ at all.
    fn differs(&self, a: &T, b: &T) -> bool {
        a != b
    }

    /// Whether the two values are close enough for a rider.
    fn is_close(&self, a: &T, b: &T) -> bool {
        !self.differs(a, b)
    }
}

/// No difference is tolerated.
pub(super) struct Exact;

impl<T: PartialEq> Compare<T> for Exact {}

/// Any difference is tolerated.
pub(super) struct Ignored;

impl<T: PartialEq> Compare<T> for Ignored {
    fn is_close(&self, _: &T, _: &T) -> bool {
        true
    }
}

/// The values may be this far apart.
pub(super) struct Within(pub f32);

macro_rules! within {
    ($($type:ty => $distance:expr;)*) => {$(
        impl Compare<$type> for Within {
            fn is_close(&self, a: &$type, b: &$type) -> bool {
                let distance: fn($type, $type) -> f32 = $distance;
                distance(*a, *b) <= self.0
            }
        }
    )*};
}

within! {
    f32 => |a, b| (a - b).abs();
    Vec2 => Vec2::distance;
    Vec3 => Vec3::distance;
    Look => |a, b| {
        let turn = a.turn_to(b);
        turn.yaw.abs().max(turn.pitch.abs())
    };
}

/// Only the normal is compared. The rest of the ground follows from the position, which has its own tolerance.
impl Compare<Option<Ground>> for Within {
    fn is_close(&self, a: &Option<Ground>, b: &Option<Ground>) -> bool {
        match (a, b) {
            (Some(a), Some(b)) => self.is_close(&a.normal, &b.normal),
            _ => a.is_none() && b.is_none(),
        }
    }
}

/// The movement base must be the same. The place on it follows from the position.
pub(super) struct SameBase;

impl Compare<Option<Anchor>> for SameBase {
    fn is_close(&self, a: &Option<Anchor>, b: &Option<Anchor>) -> bool {
        a.as_ref().map(|anchor| &anchor.body) == b.as_ref().map(|anchor| &anchor.body)
    }
}

/// Scripts' variables must be equal. The added rows among them are compared by their own rules.
pub(super) struct ScriptVariables;

impl Compare<Variables> for ScriptVariables {
    fn differs(&self, a: &Variables, b: &Variables) -> bool {
        variables::of_scripts(a).ne(variables::of_scripts(b))
    }
}

/// The networked interactions must be equal. The server does not send the others.
pub(super) struct NetworkedEntries;

impl Compare<Shared<Interaction>> for NetworkedEntries {
    fn is_close(&self, a: &Shared<Interaction>, b: &Shared<Interaction>) -> bool {
        let [a, b] = [a, b].map(|list| list.iter().filter(|entry| entry.networked));
        a.eq(b)
    }
}
