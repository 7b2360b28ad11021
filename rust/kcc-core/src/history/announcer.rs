//! Telling the game of each event once, however often its tick is simulated.

use crate::data::{Event, EventKind};
use crate::values::{Shared, Tick};

/// How far the server may move a predicted event in time, in ticks, for it still to be the same event.
const SAME_EVENT_TICKS: i64 = 30;

#[derive(Clone, Debug, Default)]
pub(crate) struct Announcer {
    /// The events of the state when it was last looked at.
    seen: Shared<Event>,
    /// Events that were announced and then vanished in a correction. They may come back at another tick.
    withdrawn: Vec<Event>,
}

impl Announcer {
    /// Never announces these events, as they happened before this machine knew the character.
    pub fn skip(&mut self, events: &Shared<Event>) {
        self.seen = events.clone();
    }

    /// Reports those of the events in the state of tick `now` that have not been reported yet.
    pub fn announce(&mut self, events: &Shared<Event>, now: Tick, mut announce: impl FnMut(&EventKind)) {
        let Self { seen, withdrawn } = self;
        if seen == events {
            return;
        }
        let mut fresh = events.to_vec();
        // An event that has expired, or that a full list has dropped, was not withdrawn by a correction.
        let mut oldest = now - (Event::LIFETIME - 1);
        if events.len() >= Event::MAX {
            oldest = oldest.max(events[0].tick + 1);
        }
        for old in seen.iter() {
            match fresh.iter().position(|event| event == old) {
                Some(index) => drop(fresh.remove(index)),
                None => withdrawn.push(old.clone()),
            }
        }
        withdrawn.retain(|event| event.tick >= oldest);
        for event in fresh {
            let is_same =
                |old: &Event| old.kind == event.kind && old.tick.since(event.tick).abs() <= SAME_EVENT_TICKS;
            match withdrawn.iter().position(is_same) {
                Some(index) => drop(withdrawn.remove(index)),
                None => announce(&event.kind),
            }
        }
        *seen = events.clone();
    }
}
