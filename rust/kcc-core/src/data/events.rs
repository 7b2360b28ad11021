//! How many events a state has room for, and for how long.

use super::state::{Event, EventKind, State};
use crate::values::{Name, Signal, Tick, TickRate};

/// An event must stay in the state for this many ticks at 60 a second, or no snapshot might carry it.
pub(crate) const CROWDED_TICKS: u32 = 6;

impl State {
    /// Adds an event. The oldest make way.
    pub(crate) fn record_event(&mut self, tick: Tick, kind: EventKind) {
        let events = self.events.edit();
        while !events.is_empty() && !Event::fit(events.iter().map(|event| &event.kind).chain([&kind])) {
            events.remove(0);
        }
        events.push(Event { tick, kind });
    }

    /// Whether these events can be added in a tick without pushing out one that may not have been sent.
    pub(crate) fn has_room_for<'a>(
        &'a self,
        coming: impl IntoIterator<Item = &'a EventKind>,
        now: Tick,
        rate: TickRate,
    ) -> bool {
        let recent = self.events.iter().filter(|event| event.tick + rate.stretch(CROWDED_TICKS) > now);
        Event::fit(recent.map(|event| &event.kind).chain(coming))
    }
}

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
