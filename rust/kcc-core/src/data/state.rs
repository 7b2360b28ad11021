//! Everything that carries over from one tick to the next.

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use crate::settings::Settings;
use crate::values::{Interaction, InteractionKind, Key, Look, Name, Shared, Tick, Value};

/// A character between two ticks. Given the same state, settings, input and world, a tick gives the same bits.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct State {
    /// The lowest point of the capsule, in world space.
    pub position: Vec3,
    /// Where the character looks, within [`Self::up_frame`].
    pub look: Look,
    /// The last input's [`aim`](super::Input::aim).
    pub aim: Look,
    /// Turns +Y to the up direction. It follows each change of up by the shortest arc, so that a walk round
    /// a planet never twists the character.
    pub up_frame: Quat,
    /// The direction walked in the last tick, of length one at most.
    pub input_direction: Vec3,
    /// The velocity that comes from walking.
    pub kinematic_velocity: Vec3,
    /// The velocity that comes from gravity, jumps and pushes.
    pub dynamic_velocity: Vec3,
    /// What the character stands on.
    pub ground: Option<Ground>,
    /// Seconds for which the jump button still works in the air.
    pub coyote_left: f32,
    /// Seconds for which a press of the jump button still waits for a landing.
    pub jump_buffer_left: f32,
    /// The moving body that the character stands on, if it has a name. No tick depends on it.
    pub anchor: Option<Anchor>,
    /// Scripts' networked properties, in ascending order of their keys.
    pub variables: Shared<(Key, Value)>,
    /// Collisions, modifiers and ignored colliders, in ascending order of kind and target.
    pub interactions: Shared<Interaction>,
    /// What happened lately, oldest first.
    pub events: Shared<Event>,
}

impl State {
    /// The most variables of one character.
    pub const MAX_VARIABLES: usize = 64;

    /// The rotation of the body.
    pub fn rotation(&self) -> Quat {
        self.up_frame * self.look.body_rotation()
    }

    /// The variable of that name.
    pub fn variable(&self, key: Key) -> Option<&Value> {
        let index = self.variables.binary_search_by_key(&key, |entry| entry.0).ok()?;
        Some(&self.variables[index].1)
    }

    /// Sets a variable. Returns false if it is new and there is no room for it.
    pub fn set_variable(&mut self, key: Key, value: Value) -> bool {
        match self.variables.binary_search_by_key(&key, |entry| entry.0) {
            Ok(index) if self.variables[index].1 == value => {}
            Ok(index) => self.variables.edit()[index].1 = value,
            Err(_) if self.variables.len() >= Self::MAX_VARIABLES => return false,
            Err(index) => self.variables.edit().insert(index, (key, value)),
        }
        true
    }

    /// The targets of the interactions of one kind.
    pub fn targets(&self, kind: InteractionKind) -> impl Iterator<Item = &Name> {
        self.interactions.iter().filter(move |entry| entry.kind == kind).map(|entry| &entry.target)
    }

    /// This state without the parts that name something which other peers do not know.
    pub(crate) fn networked(&self) -> Self {
        let mut state = self.clone();
        state.interactions.retain(|entry| entry.networked);
        state.anchor.take_if(|anchor| !anchor.body.is_stable());
        state
    }

    /// Names the first field in which two states differ.
    pub fn first_difference(&self, other: &Self) -> Option<&'static str> {
        macro_rules! compare {
            ($($field:ident),*) => {{
                // Destructuring makes the compiler insist on every field.
                let Self { $($field),* } = self;
                $(if *$field != other.$field { return Some(stringify!($field)); })*
                None
            }};
        }
        // Causes come before their effects.
        compare!(
            variables,
            interactions,
            aim,
            look,
            up_frame,
            input_direction,
            kinematic_velocity,
            dynamic_velocity,
            position,
            ground,
            coyote_left,
            jump_buffer_left,
            anchor,
            events
        )
    }
}

/// Walkable ground underfoot.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ground {
    /// The normal of the surface. On a ledge's edge it is that of the top, not of the contact.
    pub normal: Vec3,
    /// The gap to it, in metres. Nearly always zero.
    pub distance: f32,
    /// How far the surface that bears the character is above its feet, in metres. Steps are measured from it.
    pub level: f32,
    /// Whether the capsule rests on an edge rather than on a face.
    pub on_edge: bool,
}

/// A movement base: the moving body that a character rides, and its place on that body.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Anchor {
    /// The body's name.
    pub body: Name,
    /// The character's position in the body's frame, unscaled.
    pub offset: Vec3,
}

/// Something that happened in a tick. Keeping events in the state lets them be predicted, corrected and sent
/// like the rest of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    /// When it happened.
    pub tick: Tick,
    /// What happened.
    pub kind: EventKind,
}

impl Event {
    /// An event is in the state of tick `t` while `t - tick` is below this: long enough to outlast any loss.
    pub const LIFETIME: u32 = 120;
    /// The most events in a state. The oldest make way.
    pub const MAX: usize = 32;
}

/// The sorts of [`Event`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum EventKind {
    /// A jump began.
    Jumped,
    /// The character came to stand on the ground.
    Landed,
    /// The character was put somewhere else.
    Teleported,
    /// The game's own event.
    Custom(Name),
}

/// A character as the server had it at the end of a tick.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    /// The tick.
    pub tick: Tick,
    /// The state, less the interactions and the anchor that are not networked.
    pub state: State,
    /// The networked settings.
    pub settings: Settings,
}
