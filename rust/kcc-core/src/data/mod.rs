//! What a tick reads and what it leaves behind.

#[macro_use]
mod table;

/// A `Clone` whose `clone_from` goes field by field. The derived one would count every shared list up and down again.
macro_rules! clone_by_field {
    ($type:ident: $($field:ident),* $(; unless equal: $list:ident)?) => {
        impl Clone for $type {
            fn clone(&self) -> Self {
                Self { $($field: Clone::clone(&self.$field),)* $($list: self.$list.clone())? }
            }

            #[inline]
            fn clone_from(&mut self, source: &Self) {
                $(self.$field.clone_from(&source.$field);)*
                $(if self.$list != source.$list { self.$list.clone_from(&source.$list) })?
            }
        }
    };
}

mod added;
mod audience;
mod blend;
mod compare;
mod contacts;
mod context;
mod events;
mod input;
mod origin;
mod push;
pub(crate) mod reserved;
#[doc(hidden)]
pub mod runs;
mod state;
mod variables;

pub(crate) use added::AddedState;
#[doc(hidden)]
pub use audience::Audience;
pub(crate) use contacts::Contacts;
#[doc(hidden)]
pub use contacts::{ContactSummary, MoveContact, Surface};
pub use context::{Context, Pass};
pub(crate) use events::CROWDED_TICKS;
use glam::Vec3;
#[doc(hidden)]
pub use input::Strength;
pub use input::{Buttons, Input, InputFull};
pub use push::Push;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
pub use state::{Anchor, Event, EventKind, Ground, Snapshot, State};
pub(crate) use state::{blend, interpolate};

use crate::collision::BodyId;
use crate::settings::{BuiltIns, Features};
#[doc(hidden)]
pub use crate::values::{Composite, Form, Marker, Signal, TickRate};
pub use crate::values::{Interaction, InteractionKind, Key, Look, Moment, Name, PeerId, Shared, Tick, Value};

/// One update of a character: the [`State`] it carries on, and everything worked out along the way.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Data {
    /// What the next tick starts from.
    pub state: State,

    /// The drawn frame in which the update ran.
    pub frame: u64,
    /// The running tick, or the last completed one.
    pub tick: Tick,
    /// How far a render update is between two ticks, from 0 to 1. Fixed updates are at 1.
    pub alpha: f32,
    /// Seconds in the current CCD step. Outside the steps it equals [`Self::update_delta_time`]; changed before the
    /// move, it is the time for which the velocities move the character.
    pub delta_time: f32,
    /// Seconds in the whole update.
    pub update_delta_time: f32,

    /// The position before the last step.
    pub base_position: Vec3,
    /// Where the last step would have ended with nothing in the way.
    pub desired_position: Vec3,
    /// The distance really covered, over the update's time.
    pub real_velocity: Vec3,
    /// The part of this update's move that a platform made.
    pub platform_delta: Vec3,
    /// The part of this update's rise or fall that stairs made, in metres.
    pub step_rise: f32,

    /// Gravity in this update.
    pub gravity: Vec3,
    /// The jump asked for in this update.
    pub jump_impulse: Vec3,
    /// Pushes asked for in this update.
    pub external: External,
    /// The input direction, made level.
    pub kinematic_direction: Vec3,
    /// The unit direction of walking, along the ground.
    pub kinematic_tangent: Vec3,
    /// The speed at full input in this update.
    pub kinematic_speed: f32,
    /// How quickly kinematic velocity follows the input in this update.
    pub acceleration: f32,
    /// How quickly dynamic velocity dies away in this update.
    pub friction: f32,
    /// The features in force in this update.
    pub features: Features,
    /// The built-in processors that run in this update.
    pub built_ins: BuiltIns,

    /// Whether the update began on the ground.
    pub was_grounded: bool,
    /// Whether a jump began.
    pub has_jumped: bool,
    /// Whether the character was teleported, or displaced by at least `teleport_threshold`. No speed counts.
    pub has_teleported: bool,
    /// Whether it climbed a step.
    pub is_stepping_up: bool,
    /// Whether it was pulled down to the ground.
    pub is_snapping_to_ground: bool,
    /// Whether it is caught between colliders with no room for it.
    pub is_crushed: bool,
    /// The bodies and triggers within `extent` of the capsule, nearest first.
    #[serde(skip)]
    pub hits: SmallVec<[BodyId; 4]>,
}

clone_by_field!(Data: state, frame, tick, alpha, delta_time, update_delta_time, base_position, desired_position,
    real_velocity, platform_delta, step_rise, gravity, jump_impulse, external, kinematic_direction, kinematic_tangent,
    kinematic_speed, acceleration, friction, features, built_ins, was_grounded, has_jumped, has_teleported,
    is_stepping_up, is_snapping_to_ground, is_crushed; unless equal: hits);

/// Pushes from outside. Each lasts for one update; what they add to the dynamic velocity stays.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct External {
    /// Added to the dynamic velocity.
    pub velocity: Vec3,
    /// Added to the dynamic velocity, times the update's time.
    pub acceleration: Vec3,
    /// Added to the dynamic velocity, over the mass.
    pub impulse: Vec3,
    /// Added to the dynamic velocity, times the update's time, over the mass.
    pub force: Vec3,
    /// Added to the move itself. It collides, and leaves no velocity behind.
    pub delta: Vec3,
}

impl Data {
    /// Whether the character stands on walkable ground.
    pub fn is_grounded(&self) -> bool {
        self.state.ground.is_some()
    }

    /// Notes that something happened in this tick.
    pub fn record(&mut self, kind: EventKind) {
        self.state.record_event(self.tick, kind);
    }
}
