//! Emitting an entity's events, and telling the game of each once.

use super::Entity;
use crate::character::SignalError;
use crate::data::{Buttons, Event, EventKind, State};
use crate::values::{Name, Shared, Signal, Tick};

/// A spawned entity's events are news for this many ticks at 60 a second, even to a client that has only just met it.
const NEWS_TICKS: u32 = 30;

impl Entity {
    /// Records an event in a tick. The name may be that of a [packed](Signal::pack) signal.
    pub fn emit(&mut self, name: Name, tick: Tick) -> Result<(), SignalError> {
        if name.as_str().len() > Signal::MAX_BYTES {
            return Err(SignalError::TooLarge(name.as_str().len()));
        }
        let kind = EventKind::Custom(name);
        if !self.state.has_room_for([&kind], tick, self.rate) {
            return Err(SignalError::Crowded);
        }
        self.state.record_event(tick, kind);
        Ok(())
    }

    /// Notes which events the server had at a tick.
    pub fn confirm_events(&mut self, tick: Tick, state: &State) {
        self.announcer.confirm(&self.unexpired(&state.events, tick), tick);
    }

    /// Reports the events that the game has not heard of yet, and then those that it has but that did not happen.
    pub fn announce_events(&mut self, mut announce: impl FnMut(&Name), cancel: impl FnMut(&Name)) {
        let events = self.unexpired(&self.state.events, self.tick);
        self.announcer.announce(&events, self.tick, &Buttons::default(), |kind| {
            if let EventKind::Custom(name) = kind {
                announce(name);
            }
        });
        self.announcer.cancel(cancel);
    }

    pub(super) fn skip_past_events(&mut self, tick: Tick, state: &State) {
        let mut past = state.events.clone();
        past.retain(|event| self.spawn.is_none() || event.tick + self.rate.stretch(NEWS_TICKS) <= tick);
        self.announcer.skip(&past);
    }

    /// A resting entity keeps its old events in its state.
    fn unexpired(&self, events: &Shared<Event>, now: Tick) -> Shared<Event> {
        let mut events = events.clone();
        events.retain(|event| now < event.expiry(self.rate));
        events
    }
}
