//! One added row's place among a state's variables.

#![allow(dead_code, unused_imports, unused_macros, reason = "the tables may have no added rows")]

use super::state::State;
use super::variables;
use crate::settings::Stored;
use crate::values::Key;

/// The key of an added row. No script variable's name starts with `@`.
pub const fn reserved_key(name: &str) -> Key {
    Key::of("@").then(name)
}

/// Where one added row is kept.
#[derive(Clone, Copy, Debug)]
pub struct Reserved<T> {
    key: Key,
    default: T,
}

impl<T: Stored> Reserved<T> {
    /// The place of the row with this key and default.
    #[inline]
    pub fn new(key: Key, default: T) -> Self {
        Self { key, default }
    }

    /// The row's value in a state.
    #[inline]
    pub fn get(self, state: &State) -> T {
        state.variable(self.key).and_then(T::from_value).unwrap_or(self.default)
    }

    /// Sets the row's value in a state. It allocates nothing if that is the present value.
    #[inline]
    pub fn set(self, state: &mut State, value: T) {
        let stored = Some(value.to_value()).filter(|stored| *stored != self.default.to_value());
        variables::set_reserved(&mut state.variables, self.key, stored);
    }
}

/// The [`Reserved`] place of a row, with its key hashed at compile time.
macro_rules! reserved {
    ($name:ident: $type:ty = $default:expr) => {{
        use $crate::data::reserved::{Reserved, reserved_key};
        Reserved::<$type>::new(const { reserved_key(stringify!($name)) }, $default)
    }};
}
pub(crate) use reserved;
