//! The added rows of the state and of the networked settings, which a state keeps among its variables.
//!
//! Each has a reserved key, and is absent while it is at its default. So it is sent, rolled back and recorded
//! like any variable, and costs nothing in a character that does not use it.

#![allow(unused_imports, reason = "a row may name any of these types and rules")]

#[cfg(test)]
mod tests;

use glam::{Quat, Vec2, Vec3};
use serde::{Deserialize, Serialize};

use super::audience::Audience;
use super::blend::*;
use super::compare::*;
use super::reserved::{reserved, reserved_key};
use super::state::State;
use super::variables;
use crate::settings::*;
use crate::values::{Key, PeerId, Value};

/// What the table says of one added row, with its type erased.
pub(super) struct AddedRow {
    pub key: Key,
    pub name: &'static str,
    pub audience: Audience,
    pub rank: u32,
    /// Whether a variable under its key is of its type, and a value that a tick can work with.
    pub is_valid: fn(&Value) -> bool,
    /// Takes the shown state, the earlier and the later one, and the share.
    pub blend: fn(&mut State, &State, &State, f32, Between),
    pub is_close: fn(&State, &State) -> bool,
}

impl AddedRow {
    pub const COUNT: usize = SETTING_ROWS.len() + STATE_ROWS.len();

    pub fn all() -> impl Iterator<Item = &'static Self> {
        SETTING_ROWS.iter().chain(STATE_ROWS)
    }

    /// The row that has reserved a key, if one has.
    #[inline]
    pub fn of(key: Key) -> Option<&'static Self> {
        KEYS.contains(&key.0).then(|| Self::all().find(|row| row.key == key))?
    }

    /// The rows in which two states differ. A state keeps only the few that are not at their defaults.
    pub fn differing<'a>(a: &'a State, b: &'a State) -> impl Iterator<Item = &'static Self> + 'a {
        variables::differing(&a.variables, &b.variables).filter_map(Self::of)
    }

    pub fn differs(&self, a: &State, b: &State) -> bool {
        a.variable(self.key) != b.variable(self.key)
    }
}

#[allow(unused_macros, reason = "the tables may have no added rows")]
macro_rules! added_row {
    ($name:ident: $type:ty = $default:expr, $audience:ident, $blend:ident, $rank:expr, $compare:expr, $is_valid:expr) => {
        AddedRow {
            key: reserved_key(stringify!($name)),
            name: stringify!($name),
            audience: Audience::$audience,
            rank: $rank,
            is_valid: |value| <$type>::from_value(value).is_some_and($is_valid),
            blend: |shown, from, to, share, between| {
                let place = reserved!($name: $type = $default);
                let mut value = place.get(shown);
                $blend::blend(&mut value, &place.get(from), &place.get(to), share, between);
                place.set(shown, value);
            },
            is_close: |a, b| {
                let place = reserved!($name: $type = $default);
                $compare.is_close(&place.get(a), &place.get(b))
            },
        }
    };
}

macro_rules! declare_state {
    (
        fields { $($fields:tt)* }
        added { $(
            $(#[doc = $doc:tt])* $name:ident: $type:ty = $default:expr,
            to: $audience:ident, blend: $blend:ident, rank: $rank:literal, compare: $compare:expr;
        )* }
    ) => { pastey::paste! {
        const STATE_ROWS: &[AddedRow] = &[$(added_row!(
            $name: $type = $default, $audience, $blend, $rank, $compare, |value| value.to_value().is_finite()
        )),*];

        /// The values of all the added rows of the state.
        #[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
        pub(crate) struct AddedState { $($name: $type,)* }

        impl Default for AddedState {
            fn default() -> Self {
                Self { $($name: $default,)* }
            }
        }

        impl State {
            $(
                $(#[doc = $doc])*
                pub fn $name(&self) -> $type {
                    reserved!($name: $type = $default).get(self)
                }

                #[doc = concat!("Sets [`Self::", stringify!($name), "`].")]
                pub fn [<set_ $name>](&mut self, value: $type) {
                    reserved!($name: $type = $default).set(self, value);
                }
            )*

            pub(crate) fn added_state(&self) -> AddedState {
                AddedState { $($name: self.$name(),)* }
            }

            pub(crate) fn set_added_state(&mut self, added: AddedState) {
                let AddedState { $($name),* } = added;
                $(self.[<set_ $name>]($name);)*
            }
        }
    }};
}

macro_rules! declare_settings {
    (
        networked { $($group:literal {
            $($(#[doc = $doc:tt])* $name:ident: $type:ident = $default:expr, $rule:expr, $hint:expr;)*
        })* }
        local { $($local:tt)* }
    ) => {
        // Like the other settings, these go to every peer, change when their snapshot is reached, and are the
        // first suspects for a difference.
        const SETTING_ROWS: &[AddedRow] = &[$($(added_row!(
            $name: $type = $default, AllProxies, Earlier, 0, Exact, |value| value.under($rule).is_some()
        ),)*)*];

        impl State {
            /// The added networked settings, which are kept in the state.
            #[doc(hidden)]
            pub fn added_settings(&self) -> AddedSettings {
                AddedSettings { $($($name: reserved!($name: $type = $default).get(self),)*)* }
            }

            /// Replaces the added networked settings, without checking them.
            #[doc(hidden)]
            pub fn set_added_settings(&mut self, added: AddedSettings) {
                let AddedSettings { $($($name,)*)* } = added;
                $($(reserved!($name: $type = $default).set(self, $name);)*)*
            }
        }
    };
}

#[cfg(not(test))]
with_state!(declare_state);
#[cfg(test)]
tests::with_state_and_test_rows!(declare_state);
with_declared_settings!(declare_settings);

/// The keys of all the rows, side by side so that they are quick to search.
const KEYS: [u32; AddedRow::COUNT] = {
    let (mut keys, mut index) = ([0; AddedRow::COUNT], 0);
    while index < keys.len() {
        keys[index] = match index.checked_sub(SETTING_ROWS.len()) {
            Some(index) => STATE_ROWS[index].key.0,
            None => SETTING_ROWS[index].key.0,
        };
        let mut earlier = 0;
        while earlier < index {
            assert!(keys[earlier] != keys[index], "two added rows have the same key: rename one");
            earlier += 1;
        }
        index += 1;
    }
    keys
};
