//! What a player or a bot wants in one tick.

use glam::Vec3;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::values::{Key, Look, Moment, Shared, Value};

/// An input cannot hold another button or value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("an input holds at most {} buttons and {} values at once", Buttons::MAX, Input::MAX_VALUES)]
pub struct InputFull;

/// A set of buttons.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Buttons {
    keys: SmallVec<[Key; 4]>,
    /// The buttons that are neither all the way down nor all the way up, in ascending order of their keys.
    #[serde(skip)]
    strengths: Shared<(Key, Strength)>,
}

impl Eq for Buttons {}

/// An input is copied several times a tick, and a `SmallVec` clones item by item.
impl Clone for Buttons {
    #[inline]
    fn clone(&self) -> Self {
        let keys = if self.keys.is_empty() { SmallVec::new() } else { SmallVec::from_slice(&self.keys) };
        Self { keys, strengths: self.strengths.clone() }
    }
}

/// How far an analog button is pushed, in 255ths.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Strength {
    /// Counted from the edge of its dead zone.
    pub value: u8,
    /// Counted from rest.
    pub raw: u8,
}

impl Strength {
    fn of_digital(is_down: bool) -> Self {
        let value = if is_down { u8::MAX } else { 0 };
        Self { value, raw: value }
    }
}

impl Buttons {
    /// The most buttons in one set.
    pub const MAX: usize = 64;
    /// The most of them that are pushed part of the way. Any more count as all the way down, or up.
    #[doc(hidden)]
    pub const MAX_ANALOG: usize = 16;

    /// Whether the button is in the set.
    pub fn contains(&self, button: Key) -> bool {
        self.keys.contains(&button)
    }

    /// Adds or removes a button.
    pub fn set(&mut self, button: Key, present: bool) -> Result<(), InputFull> {
        match (self.keys.binary_search(&button), present) {
            (Err(_), true) if self.keys.len() >= Self::MAX => return Err(InputFull),
            (Err(index), true) => self.keys.insert(index, button),
            (Ok(index), false) => drop(self.keys.remove(index)),
            _ => {}
        }
        Ok(())
    }

    /// Adds as many of the buttons as there is room for.
    pub fn add_all(&mut self, buttons: &[Key]) {
        for &button in buttons {
            if self.set(button, true).is_err() {
                return;
            }
        }
    }

    /// The buttons, in ascending order.
    pub fn keys(&self) -> &[Key] {
        &self.keys
    }

    /// How far a button is pushed.
    #[doc(hidden)]
    pub fn strength(&self, button: Key) -> Strength {
        let analog = self.strengths.iter().find(|entry| entry.0 == button);
        analog.map_or_else(|| Strength::of_digital(self.contains(button)), |entry| entry.1)
    }

    /// Says how far a button is pushed, once it has been [set](Self::set).
    #[doc(hidden)]
    pub fn set_strength(&mut self, button: Key, strength: Strength) {
        self.strengths.retain(|entry| entry.0 != button);
        if strength != self.strength(button) && self.strengths.len() < Self::MAX_ANALOG {
            let index = self.strengths.partition_point(|entry| entry.0 < button);
            self.strengths.edit().insert(index, (button, strength));
        }
    }

    /// The buttons that are pushed part of the way.
    #[doc(hidden)]
    pub fn strengths(&self) -> &[(Key, Strength)] {
        &self.strengths
    }
}

/// Intent for one tick. It is all that a client may tell the server.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Input {
    /// Where to walk, in world space. Lengths above one count as one.
    pub direction: Vec3,
    /// The sum of every turn that the player has made, each angle wrapped to a circle. A tick turns the
    /// character by the change since [`State::aim`](super::State::aim). So a lost input loses no turn, and
    /// a turn by the server or a platform is not undone by the next input.
    pub aim: Look,
    /// The buttons that are held.
    pub down: Buttons,
    /// The buttons that went down since the last tick, even if they are already up again.
    pub pressed: Buttons,
    /// Named values, in ascending order of their keys.
    pub values: Vec<(Key, Value)>,
    /// A client's request to be put somewhere, honoured under `allow_client_teleports`.
    pub teleport: Option<Vec3>,
    /// The view time: the moment at which the player saw the other characters, for lag compensation.
    pub seen: Option<Moment>,
}

impl Input {
    /// The most values in one input.
    pub const MAX_VALUES: usize = 8;

    /// The value of that name.
    pub fn value(&self, key: Key) -> Option<&Value> {
        self.values.iter().find(|entry| entry.0 == key).map(|entry| &entry.1)
    }

    /// Sets the value of that name.
    pub fn set_value(&mut self, key: Key, value: Value) -> Result<(), InputFull> {
        match self.values.binary_search_by_key(&key, |entry| entry.0) {
            Ok(index) => self.values[index].1 = value,
            Err(_) if self.values.len() >= Self::MAX_VALUES => return Err(InputFull),
            Err(index) => self.values.insert(index, (key, value)),
        }
        Ok(())
    }

    /// Drops what happens once, leaving what is held: the best guess at an input that never came.
    pub fn release_presses(&mut self) {
        self.pressed = Buttons::default();
        self.teleport = None;
    }
}
