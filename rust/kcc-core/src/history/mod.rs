//! What a character remembers: its past ticks, the errors that are being smoothed away, and the events that the
//! game has been told of.

mod announcer;
mod archive;
mod changes;
mod glide;
mod smoothing;
mod words;

use std::collections::VecDeque;
use std::sync::Arc;

pub(crate) use announcer::Announcer;
use archive::Archive;
pub(crate) use changes::Changes;
use glam::Vec3;
pub use smoothing::SLIP_RATE;
pub(crate) use smoothing::{Preview, Smoothing};

use crate::cache::prefetch;
use crate::data::{Contacts, Data};
use crate::settings::Settings;
use crate::values::{InteractionKind, Key, Name, Shared, Tick, TickRate};

/// A character at the end of a past tick.
#[derive(Clone, Debug)]
pub struct Record {
    /// The fixed data.
    pub data: Data,
    /// The networked settings, shared with the neighbouring records for as long as they stay the same.
    pub settings: Arc<Settings>,
}

/// What a tick leaves for the next that means something on this machine alone. It is rolled back like the state,
/// but never sent or compared.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct LocalState {
    /// The processors of collisions and modifiers that have begun, or are waiting to.
    pub processors: Shared<ActiveProcessor>,
    pub contacts: Contacts,
}

impl LocalState {
    pub fn shift(&mut self, offset: Vec3) {
        self.contacts.list.iter_mut().for_each(|contact| contact.point += offset);
    }
}

/// Which processor an interaction was begun with.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ActiveProcessor {
    pub kind: InteractionKind,
    pub target: Name,
    pub id: u64,
    /// The keys of its variables, which leave the state when it ends.
    pub variables: Vec<Key>,
}

/// The records of the latest ticks, oldest first. Ticks in which the character was paused are missing.
#[derive(Clone, Debug, Default)]
pub struct History {
    /// The newest, which every frame reads. There are [`Self::WHOLE`] of them unless the archive is empty.
    records: VecDeque<Record>,
    archive: Archive,
    /// The ticks that changed the local state, which few do, each with the result.
    local_states: VecDeque<(Tick, LocalState)>,
    /// The settings that were last recorded. Records share them for as long as they do not change.
    settings: Option<Arc<Settings>>,
    limit: usize,
    /// Kept beside the records, as it is asked for several times a frame and they are seldom in the cache.
    latest_tick: Option<Tick>,
}

impl History {
    /// How many ticks are kept at 60 a second.
    const TICKS: u32 = 64;
    /// How many of them are kept whole.
    const WHOLE: usize = 2;

    /// Makes it keep a little over a second.
    pub(crate) fn set_tick_rate(&mut self, rate: TickRate) {
        self.limit = rate.stretch(Self::TICKS) as usize;
        self.records.reserve_exact(Self::WHOLE - self.records.len());
        self.archive.keep_newest(self.archive_limit());
        self.archive.reserve(self.archive_limit());
    }

    fn archive_limit(&self) -> usize {
        self.limit.saturating_sub(Self::WHOLE)
    }

    /// How many ticks are kept.
    pub fn limit(&self) -> usize {
        self.limit
    }

    /// The record of a tick, if it is still kept.
    pub fn get(&self, tick: Tick) -> Option<&Record> {
        let whole = self.records.iter().find(|record| record.data.tick == tick);
        whole.or_else(|| self.archive.get(tick, self.records.front()?))
    }

    /// The newest record.
    pub fn latest(&self) -> Option<&Record> {
        self.records.back()
    }

    /// The tick of the newest record.
    pub fn latest_tick(&self) -> Option<Tick> {
        self.latest_tick
    }

    /// The record before the newest.
    pub fn previous(&self) -> Option<&Record> {
        self.records.get(self.records.len().checked_sub(2)?)
    }

    /// The local state that goes with the newest record.
    pub(crate) fn latest_local_state(&self) -> LocalState {
        self.local_states.back().map(|entry| entry.1.clone()).unwrap_or_default()
    }

    /// Rewrites the data of every record.
    pub(crate) fn edit_all(&mut self, edit: impl Fn(&mut Data)) {
        let newest_first: Vec<_> = std::iter::from_fn(|| self.pop()).collect();
        for mut record in newest_first.into_iter().rev() {
            edit(&mut record.data);
            self.push(&record.data, &record.settings);
        }
    }

    /// Changes where the newest record has the character.
    pub(crate) fn move_latest(&mut self, position: Vec3) {
        if let Some(record) = self.records.back_mut() {
            record.data.state.position = position;
        }
    }

    /// Follows an origin shift.
    pub(crate) fn shift(&mut self, offset: Vec3) {
        self.edit_all(|data| data.shift(offset));
        self.local_states.iter_mut().for_each(|entry| entry.1.shift(offset));
    }

    /// Prefetches what making the next record reads.
    pub(crate) fn prefetch_next(&self) {
        self.records.iter().for_each(prefetch);
        self.archive.prefetch_next();
        self.settings.as_deref().into_iter().for_each(prefetch);
    }

    /// Makes this the newest record, forgetting any of the same tick or later.
    pub(crate) fn record(&mut self, data: &Data, settings: &Settings) {
        self.forget_from(data.tick);
        let shared = self.settings.take().filter(|shared| **shared == *settings);
        let shared = shared.unwrap_or_else(|| Arc::new(*settings));
        self.push(data, &shared);
        (self.settings, self.latest_tick) = (Some(shared), Some(data.tick));
    }

    #[inline]
    fn push(&mut self, data: &Data, settings: &Arc<Settings>) {
        if self.records.len() < Self::WHOLE.min(self.limit).max(1) {
            return self.records.push_back(Record { data: data.clone(), settings: settings.clone() });
        }
        if let Some(room) = self.archive_limit().checked_sub(1) {
            self.archive.keep_newest(room);
            self.archive.push(&self.records[0], &self.records[1]);
        }
        // Writing over the older record saves counting references up and down, which is slow.
        let older = &mut self.records[0];
        older.data.clone_from(data);
        if !Arc::ptr_eq(&older.settings, settings) {
            older.settings = settings.clone();
        }
        self.records.rotate_left(1);
    }

    fn pop(&mut self) -> Option<Record> {
        let newest = self.records.pop_back();
        if let Some(older) = self.records.front().and_then(|next| self.archive.pop(next)) {
            self.records.push_front(older);
        }
        newest
    }

    /// Adds the local state to the newest record. Contacts change in every tick, so they are kept only if a tick reads
    /// them.
    pub(crate) fn record_local(&mut self, local: &LocalState, with_contacts: bool) {
        if self.local_states.is_empty() && local.processors.is_empty() && !with_contacts {
            return;
        }
        let contacts = if with_contacts { local.contacts.clone() } else { Contacts::default() };
        let local = LocalState { processors: local.processors.clone(), contacts };
        if let Some(tick) =
            self.latest_tick.filter(|_| self.local_states.back().is_none_or(|last| last.1 != local))
        {
            // No record is old enough to need an entry that a full history's worth of later ones has replaced.
            self.local_states.drain(..(self.local_states.len() + 1).saturating_sub(self.limit.max(1)));
            self.local_states.push_back((tick, local));
        }
    }

    pub(crate) fn forget_from(&mut self, tick: Tick) {
        while self.latest_tick.is_some_and(|latest| latest >= tick) {
            self.pop();
            self.local_states.pop_back_if(|entry| Some(entry.0) == self.latest_tick);
            self.latest_tick = self.latest().map(|record| record.data.tick);
        }
    }
}
