//! How many events a state has room for, and for how long.

use super::state::{Event, EventKind};
use crate::values::{Name, Signal, Tick, TickRate};

impl Event {
    /// The most bytes of signals in a state. The oldest events make way, so that a snapshot still fits a packet.
    #[doc(hidden)]
    pub const MAX_SIGNAL_BYTES: usize = 640;

    /// The first tick whose state no longer has it.
    #[doc(hidden)]
    pub fn expiry(&self, rate: TickRate) -> Tick {
        self.tick + rate.stretch(Self::LIFETIME)
    }

    /// Whether a state has room for all these events.
    pub(crate) fn fit<'a>(kinds: impl IntoIterator<Item = &'a EventKind>) -> bool {
        let (count, bytes) = kinds.into_iter().fold((0, 0), |(count, bytes), kind| {
            (count + 1, bytes + kind.packed_signal().map_or(0, |name| name.as_str().len()))
        });
        count <= Self::MAX && bytes <= Self::MAX_SIGNAL_BYTES
    }
}

impl EventKind {
    pub(crate) fn packed_signal(&self) -> Option<&Name> {
        match self {
            Self::Custom(name) if Signal::is_packed(name) => Some(name),
            _ => None,
        }
    }
}
