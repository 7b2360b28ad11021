//! The characters that the server has told of, and which local character each one is.
//!
//! Either side may know a character first, so a slot is kept up whether or not anything here has its name.

use std::collections::{BTreeMap, HashMap, VecDeque};

use kcc_core::{Name, Tick};

use crate::CharacterId;
use crate::wire::image::Image;
use crate::wire::update::{Briefing, Entry};
use crate::wire::{MAX_BASELINES, Refusal, Slot};

/// The most slots that a client keeps open.
const MAX_SLOTS: usize = 1 << 14;
/// How many images older than the server's latest baseline are kept, for packets that were overtaken.
const KEPT_FOR_STRAGGLERS: usize = 24;

/// What is known of one slot.
#[derive(Debug)]
pub struct Replica {
    pub briefing: Briefing,
    briefed_at: Tick,
    pub character: Option<CharacterId>,
    /// In ascending order of their ticks.
    images: VecDeque<(Tick, Image)>,
}

impl Replica {
    pub fn newest(&self) -> Option<&(Tick, Image)> {
        self.images.back()
    }

    pub fn image(&self, tick: Tick) -> Option<&Image> {
        let index = self.images.binary_search_by_key(&tick, |each| each.0).ok()?;
        Some(&self.images[index].1)
    }

    pub fn store(&mut self, tick: Tick, image: Image, baseline: Option<Tick>) {
        if let Err(index) = self.images.binary_search_by_key(&tick, |each| each.0) {
            self.images.insert(index, (tick, image));
        }
        let outdated = self.images.partition_point(|each| Some(each.0) < baseline);
        let excess = self.images.len().saturating_sub(MAX_BASELINES);
        self.images.drain(..outdated.saturating_sub(KEPT_FOR_STRAGGLERS).max(excess));
    }
}

#[derive(Debug, Default)]
pub struct Directory {
    replicas: BTreeMap<Slot, Replica>,
    /// The newest slot of each name.
    slots: HashMap<Name, Slot>,
    /// The tick of the latest packet that closed a slot.
    closed_at: Option<Tick>,
}

impl Directory {
    pub fn get(&self, slot: Slot) -> Option<&Replica> {
        self.replicas.get(&slot)
    }

    pub fn get_mut(&mut self, slot: Slot) -> Option<&mut Replica> {
        self.replicas.get_mut(&slot)
    }

    pub fn slot_of(&self, name: &Name) -> Option<Slot> {
        self.slots.get(name).copied()
    }

    /// Checks that every entry can be applied, for a packet is acknowledged whole or not at all.
    pub fn admit(&self, tick: Tick, entries: &[Entry]) -> Result<(), Refusal> {
        let mut room = MAX_SLOTS.saturating_sub(self.replicas.len());
        for entry in entries.iter().filter(|entry| !entry.closes_slot() && self.get(entry.slot).is_none()) {
            // A packet that was overtaken might open a slot that has since been closed, for good.
            if entry.briefing.is_none() || Some(tick) < self.closed_at {
                return Err(Refusal::Outdated);
            }
            room = room.checked_sub(1).ok_or(Refusal::Oversized)?;
        }
        Ok(())
    }

    /// Opens or renames a slot. Returns false if a newer packet has already briefed it.
    pub fn brief(&mut self, slot: Slot, tick: Tick, briefing: &Briefing) -> bool {
        let (character, images) = match self.get(slot) {
            Some(old) if old.briefed_at >= tick => return false,
            _ => self.remove(slot).map(|old| (old.character, old.images)).unwrap_or_default(),
        };
        let newest = self.slots.entry(briefing.name.clone()).or_insert(slot);
        *newest = slot.max(*newest);
        self.replicas
            .insert(slot, Replica { briefing: briefing.clone(), briefed_at: tick, character, images });
        true
    }

    pub fn close(&mut self, slot: Slot, tick: Tick) -> Option<Replica> {
        self.closed_at = self.closed_at.max(Some(tick));
        self.remove(slot)
    }

    fn remove(&mut self, slot: Slot) -> Option<Replica> {
        let replica = self.replicas.remove(&slot)?;
        if self.slot_of(&replica.briefing.name) == Some(slot) {
            self.slots.remove(&replica.briefing.name);
        }
        Some(replica)
    }
}
