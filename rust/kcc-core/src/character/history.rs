//! The recent past of one character.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::cache::prefetch;
use crate::{Data, Settings, Tick};

/// A character at the end of a past tick.
#[derive(Clone, Debug)]
pub struct Record {
    /// The fixed data.
    pub data: Data,
    /// The networked settings, shared with the neighbouring records for as long as they stay the same.
    pub settings: Arc<Settings>,
}

/// The records of the latest ticks, oldest first. Ticks in which the character was paused are missing.
#[derive(Clone, Debug, Default)]
pub struct History {
    records: VecDeque<Record>,
    limit: usize,
    /// Kept beside the records, as it is asked for several times a frame and they are seldom in the cache.
    latest_tick: Option<Tick>,
}

impl History {
    /// The fewest ticks kept: a little over a second at 60 ticks a second.
    const MIN_TICKS: u32 = 64;

    /// An empty history that keeps at least a second.
    pub(super) fn new(tick_rate: u32) -> Self {
        let limit = tick_rate.max(Self::MIN_TICKS) as usize;
        Self { records: VecDeque::with_capacity(limit), limit, latest_tick: None }
    }

    /// How many ticks are kept.
    pub fn limit(&self) -> usize {
        self.limit
    }

    /// The record of a tick, if it is still kept.
    pub fn get(&self, tick: Tick) -> Option<&Record> {
        let index = self.records.binary_search_by_key(&tick, |record| record.data.tick).ok()?;
        self.records.get(index)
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

    /// Prefetches the record that the next one will replace, which has not been touched for a second.
    pub(super) fn prefetch_oldest(&self) {
        self.records.front().into_iter().for_each(prefetch);
    }

    /// Makes this the newest record, forgetting any of the same tick or later.
    pub(super) fn record(&mut self, data: &Data, settings: &Settings) {
        self.forget_from(data.tick);
        let settings = match self.latest() {
            Some(latest) if *latest.settings == *settings => latest.settings.clone(),
            _ => Arc::new(*settings),
        };
        if self.records.len() >= self.limit {
            self.records.pop_front();
        }
        self.records.push_back(Record { data: data.clone(), settings });
        self.latest_tick = Some(data.tick);
    }

    pub(super) fn forget_from(&mut self, tick: Tick) {
        while self.latest_tick.is_some_and(|latest| latest >= tick) {
            self.records.pop_back();
            self.latest_tick = self.latest().map(|record| record.data.tick);
        }
    }
}
