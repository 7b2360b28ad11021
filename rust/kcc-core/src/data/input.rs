//! What a player or a bot wants in one tick.

use glam::Vec3;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::values::{Key, Look, Moment, Value};

/// An input cannot hold another button or value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("an input holds at most {} buttons and {} values at once", Buttons::MAX, Input::MAX_VALUES)]
pub struct InputFull;

/// A set of buttons.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Buttons(SmallVec<[Key; 4]>);

impl Buttons {
    /// The most buttons in one set.
    pub const MAX: usize = 16;

    /// Whether the button is in the set.
    pub fn contains(&self, button: Key) -> bool {
        self.0.contains(&button)
    }

    /// Adds or removes a button.
    pub fn set(&mut self, button: Key, present: bool) -> Result<(), InputFull> {
        match (self.0.binary_search(&button), present) {
            (Err(_), true) if self.0.len() >= Self::MAX => return Err(InputFull),
            (Err(index), true) => self.0.insert(index, button),
            (Ok(index), false) => drop(self.0.remove(index)),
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
        &self.0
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
