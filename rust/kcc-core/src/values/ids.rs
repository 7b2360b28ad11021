//! Small types that name things.

use std::fmt::{self, Display};
use std::ops::{Add, Sub};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// The number of a fixed update, on the server's count. At 60 a second it lasts for two years.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Tick(pub u32);

impl Tick {
    /// How many ticks this one is after `other`; negative if it is before.
    pub fn since(self, other: Self) -> i64 {
        i64::from(self.0) - i64::from(other.0)
    }
}

impl Add<u32> for Tick {
    type Output = Self;

    fn add(self, ticks: u32) -> Self {
        Self(self.0.saturating_add(ticks))
    }
}

impl Sub<u32> for Tick {
    type Output = Self;

    fn sub(self, ticks: u32) -> Self {
        Self(self.0.saturating_sub(ticks))
    }
}

/// A time between two ticks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Moment {
    /// The tick before it.
    pub tick: Tick,
    /// How far it is towards the next tick, from 0 up to 1.
    pub share: f32,
}

/// A machine in a match.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PeerId(pub u32);

impl PeerId {
    /// No peer: as an input authority, it leaves the character to the server.
    pub const NONE: Self = Self(0);
    /// The server, or the only machine of an offline game.
    pub const SERVER: Self = Self(1);
}

/// Text that means the same on every peer, such as a node's path or an event's name. Cheap to clone.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Name(Arc<str>);

impl Name {
    /// The longest name that is sent, in bytes.
    pub const MAX_LEN: usize = 255;

    /// The text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether other peers know the same thing by this name. Names that an engine makes up contain an `@`,
    /// and depend on the order in which a machine happened to create things.
    pub fn is_stable(&self) -> bool {
        self.0.len() <= Self::MAX_LEN && !self.0.contains('@')
    }
}

impl From<&str> for Name {
    fn from(text: &str) -> Self {
        Self(text.into())
    }
}

impl Display for Name {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

/// The hash of a button's, value's or variable's name, which spares peers from agreeing on a list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Key(pub u32);

impl Key {
    /// The button that the built-in jump listens to.
    pub const JUMP: Self = Self::of("jump");

    /// Hashes a name with 32-bit FNV-1a, which is part of the wire format.
    pub const fn of(name: &str) -> Self {
        Self(0x811c_9dc5).then(name)
    }

    /// The key of this name with more text appended.
    pub const fn then(self, text: &str) -> Self {
        let (mut hash, mut index) = (self.0, 0);
        while index < text.len() {
            hash = (hash ^ text.as_bytes()[index] as u32).wrapping_mul(0x0100_0193);
            index += 1;
        }
        Self(hash)
    }
}
