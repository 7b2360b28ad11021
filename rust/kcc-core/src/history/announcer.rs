//! Telling the game of each event once, however often its tick is simulated, and of those that the server never had.

#[cfg(test)]
mod tests;

use crate::data::{Buttons, Event, EventKind};
use crate::values::{Key, Name, Shared, Signal, Tick, TickRate};

/// How far the server may move a predicted event in time, in ticks at 60 a second, for it still to be the same event.
const SAME_EVENT_TICKS: u32 = 30;
/// A signal that only the server has had waits for the verdict on one that was predicted up to this much later.
const DOUBTFUL_TICKS: u32 = 12;
/// How unlike two signals are that differ in more than real numbers.
const OTHER_ARGUMENTS: u8 = 2;
/// Bounds the memory of a character whose tick stands still or goes back.
const MAX_HEARD: usize = 1024;

/// What has become of an event since it was announced.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Fate {
    /// Nothing speaks against it.
    Standing,
    /// The server has had it.
    Confirmed,
    /// It vanished in a correction. It may come back, at this tick at the latest.
    Withdrawn(Tick),
}

#[derive(Clone, Debug)]
struct Heard {
    event: Event,
    fate: Fate,
    /// A button that went down in its tick, and so is likely to have caused it.
    press: Option<Key>,
    /// Whether the last look found it.
    is_present: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Announcer {
    pub rate: TickRate,
    /// Whether many players cause these events. A signal with other arguments is then another's, and no correction of
    /// this player's.
    is_shared: bool,
    /// The events of the state when it was last looked at.
    seen: Shared<Event>,
    /// The tick of that state. Any event up to it that turns up later comes from a correction.
    seen_at: Tick,
    /// The events in the server's newest snapshot, and its tick.
    server: Shared<Event>,
    confirmed: Tick,
    has_server_changed: bool,
    /// What has been announced. It outlasts the state's list, to which a correction may bring an old event back.
    heard: Vec<Heard>,
    may_have_withdrawn: bool,
    /// The server's events that have not been announced yet, as the first may turn out to have been predicted.
    doubtful: Vec<Heard>,
}

impl Announcer {
    /// One for an entity.
    pub fn shared(rate: TickRate) -> Self {
        Self { rate, is_shared: true, ..Self::default() }
    }

    /// Never announces these events, as they happened before this machine knew the character.
    pub fn skip(&mut self, events: &Shared<Event>) {
        let past = |event: &Event| Heard {
            event: event.clone(),
            fate: Fate::Confirmed,
            press: None,
            is_present: true,
        };
        (self.seen, self.heard) = (events.clone(), events.iter().map(past).collect());
    }

    /// Notes the events that the server had at a tick.
    pub fn confirm(&mut self, events: &Shared<Event>, tick: Tick) {
        self.has_server_changed |= self.server != *events;
        (self.server, self.confirmed) = (events.clone(), tick);
    }

    /// Whether anything may have to be announced or cancelled, even if the events stay as they are.
    pub fn is_waiting(&self) -> bool {
        self.has_server_changed || self.may_have_withdrawn || !self.doubtful.is_empty()
    }

    /// Says that the server will have no more events than it has had, so that no verdict needs to wait.
    pub fn close(&mut self) {
        (self.confirmed, self.has_server_changed) = (Tick(u32::MAX), true);
    }

    /// The character is not predicted, so no snapshot is compared with it.
    pub fn forget_server(&mut self) {
        self.server = Shared::default();
    }

    /// Reports those of the events in the state of tick `now` that have not been reported yet. `pressed` is that
    /// tick's input.
    pub fn announce(
        &mut self,
        events: &Shared<Event>,
        now: Tick,
        pressed: &Buttons,
        mut announce: impl FnMut(&EventKind),
    ) {
        let seen_at = std::mem::replace(&mut self.seen_at, now);
        if !std::mem::take(&mut self.has_server_changed) && self.seen == *events && self.doubtful.is_empty() {
            return;
        }
        self.seen = events.clone();
        let known = self.known_events();
        let mut fresh = self.find_heard(&known);
        self.withdraw_missing(&known, now);
        for heard in fresh.iter_mut().filter(|heard| heard.event.tick == now && now > seen_at) {
            heard.press = pressed.keys().first().copied();
        }
        self.take_out_moved(&mut fresh, seen_at);
        self.hold_back_doubtful(&mut fresh);
        fresh.iter().for_each(|heard| announce(&heard.event.kind));
        self.heard.append(&mut fresh);
        self.heard.retain(|heard| match heard.fate {
            Fate::Withdrawn(latest) => latest + self.rate.stretch(Event::LIFETIME) > seen_at,
            _ => heard.is_present || heard.event.expiry(self.rate) > now,
        });
        self.heard.drain(..self.heard.len().saturating_sub(MAX_HEARD));
    }

    /// Reports the game's own events that can no longer come back.
    pub fn cancel(&mut self, mut cancel: impl FnMut(&Name)) {
        if !self.may_have_withdrawn {
            return;
        }
        let is_over =
            |heard: &mut Heard| matches!(heard.fate, Fate::Withdrawn(latest) if latest <= self.confirmed);
        for heard in self.heard.extract_if(.., is_over) {
            if let EventKind::Custom(name) = &heard.event.kind {
                cancel(name);
            }
        }
        self.may_have_withdrawn = self.heard.iter().any(|heard| matches!(heard.fate, Fate::Withdrawn(_)));
    }

    /// The server's events, and then those that are only predicted. The server's may have left the state already.
    fn known_events(&self) -> Vec<(Event, Fate)> {
        let mut known: Vec<_> = self.server.iter().map(|event| (event.clone(), Fate::Confirmed)).collect();
        let mut unmatched: Vec<_> = self.server.iter().collect();
        for event in self.seen.iter() {
            match unmatched.iter().position(|confirmed| *confirmed == event) {
                Some(index) => drop(unmatched.remove(index)),
                None => known.push((event.clone(), Fate::Standing)),
            }
        }
        known
    }

    /// Notes which of the announced events are still there, and returns the other events.
    fn find_heard(&mut self, known: &[(Event, Fate)]) -> Vec<Heard> {
        let mut fresh = std::mem::take(&mut self.doubtful);
        self.heard.iter_mut().chain(&mut fresh).for_each(|heard| heard.is_present = false);
        for (event, fate) in known {
            let mut all = self.heard.iter_mut().chain(&mut fresh);
            match all.find(|heard| !heard.is_present && heard.event == *event) {
                Some(heard) if heard.fate == Fate::Confirmed => heard.is_present = true,
                Some(heard) => (heard.is_present, heard.fate) = (true, *fate),
                None => {
                    fresh.push(Heard { event: event.clone(), fate: *fate, press: None, is_present: true })
                }
            }
        }
        fresh
    }

    /// An event that has expired, or that a full list has dropped, was not withdrawn by a correction.
    fn withdraw_missing(&mut self, known: &[(Event, Fate)], now: Tick) {
        let mut kinds: Vec<_> = known.iter().map(|(event, _)| &event.kind).collect();
        let mut is_full = false;
        for Heard { event, fate, .. } in self.heard.iter_mut().rev().filter(|heard| !heard.is_present) {
            let is_oldest = known.first().is_some_and(|(first, _)| event.tick <= first.tick);
            if is_oldest && !is_full && !matches!(fate, Fate::Withdrawn(_)) {
                kinds.push(&event.kind);
                is_full = !Event::fit(kinds.iter().copied());
            }
            if *fate == Fate::Standing && !(is_oldest && is_full) && event.expiry(self.rate) > now {
                // After an outage the server applies a press when it comes, however late that is.
                *fate = Fate::Withdrawn(event.tick.max(self.confirmed) + self.rate.stretch(SAME_EVENT_TICKS));
                self.may_have_withdrawn = true;
            }
        }
    }

    /// Pairs fresh events with the withdrawn ones that they stand for, the most alike first.
    fn take_out_moved(&mut self, fresh: &mut Vec<Heard>, seen_at: Tick) {
        let rate = self.rate;
        while self.may_have_withdrawn {
            let pairs = self.heard.iter().enumerate().flat_map(|(old, heard)| {
                let distances = fresh.iter().map(move |other| heard.distance_to(other, seen_at, rate));
                distances.enumerate().filter_map(move |(new, distance)| Some((distance?, old, new)))
            });
            let pairs = pairs.filter(|pair| !self.is_shared || pair.0.0 < OTHER_ARGUMENTS);
            let Some((_, old, new)) = pairs.min() else { return };
            self.heard[old] = Heard { press: self.heard[old].press, ..fresh.remove(new) };
        }
    }

    /// A resimulation may go on predicting a signal that the server had a little earlier, until the snapshots reach
    /// the predicted tick. The server's later events wait too, so that they stay in order.
    fn hold_back_doubtful(&mut self, fresh: &mut Vec<Heard>) {
        let is_doubtful = |new: &Heard| {
            let ticks = self.confirmed + 1..=new.event.tick + self.rate.stretch(DOUBTFUL_TICKS);
            let is_rival = |old: &Heard| {
                old.fate == Fate::Standing
                    && ticks.contains(&old.event.tick)
                    && old.signal().zip(new.signal()).is_some_and(|(old, new)| old.key == new.key)
            };
            new.fate == Fate::Confirmed && self.heard.iter().any(is_rival)
        };
        if let Some(first) = fresh.iter().position(is_doubtful).filter(|_| !self.server.is_empty()) {
            self.doubtful = fresh.extract_if(first.., |heard| heard.fate == Fate::Confirmed).collect();
        }
    }
}

impl Heard {
    fn signal(&self) -> Option<Signal> {
        Signal::unpack(self.event.kind.packed_signal()?)
    }

    /// How unlike this event a fresh one is, first in its arguments and then in its tick, if it can be the same.
    fn distance_to(&self, fresh: &Self, seen_at: Tick, rate: TickRate) -> Option<(u8, u64)> {
        let Fate::Withdrawn(latest) = self.fate else { return None };
        let (old, new) = (&self.event, &fresh.event);
        // The server never moves a press into the future, so a second press is a second event.
        let is_second_press =
            matches!(new.kind, EventKind::Custom(_)) && fresh.press.is_some() && fresh.press == self.press;
        if is_second_press || !(old.tick - rate.stretch(SAME_EVENT_TICKS)..=latest).contains(&new.tick) {
            return None;
        }
        let ticks = new.tick.since(old.tick).unsigned_abs();
        if old.kind == new.kind {
            return Some((0, ticks));
        }
        match (self.signal()?, fresh.signal()?) {
            (old, new) if old.key != new.key => None,
            (old, new) if old.resembles(&new) => Some((1, ticks)),
            _ => (new.tick <= seen_at).then_some((OTHER_ARGUMENTS, ticks)),
        }
    }
}
