//! The entity map: the server's slots, and which local character each one is.
//!
//! Either side may spawn a character first, so a slot is kept up to date even if no local character has its
//! name.

use std::collections::{BTreeMap, HashMap, VecDeque};

use kcc_core::data::TickRate;
use kcc_core::{Name, Tick};

use crate::game::CharacterId;
use crate::wire::quantized::QuantizedSnapshot;
use crate::wire::snapshot_packet::Entry;
use crate::wire::spawn_info::SpawnInfo;
use crate::wire::{MAX_BASELINES, Refusal, Slot};

/// The most slots that a client keeps open.
const MAX_SLOTS: usize = 1 << 14;
/// How many snapshots older than the server's latest baseline are kept at 60 ticks a second, to decode reordered
/// packets.
const KEPT_FOR_REORDERING: u32 = 24;

/// What is known of one slot.
#[derive(Debug)]
pub struct Replica {
    pub spawn_info: SpawnInfo,
    spawn_info_tick: Tick,
    pub character: Option<CharacterId>,
    /// In ascending order of their ticks, which are kept apart so that a search reads little memory.
    baselines: VecDeque<QuantizedSnapshot>,
    ticks: VecDeque<Tick>,
}

impl Replica {
    pub fn newest(&self) -> Option<(&Tick, &QuantizedSnapshot)> {
        self.ticks.back().zip(self.baselines.back())
    }

    pub fn quantized(&self, tick: Tick) -> Option<&QuantizedSnapshot> {
        self.baselines.get(self.ticks.binary_search(&tick).ok()?)
    }

    pub fn store(
        &mut self,
        rate: TickRate,
        tick: Tick,
        quantized: QuantizedSnapshot,
        baseline: Option<Tick>,
    ) {
        if let Err(index) = self.ticks.binary_search(&tick) {
            self.ticks.insert(index, tick);
            self.baselines.insert(index, quantized);
        }
        let outdated = self.ticks.partition_point(|&each| Some(each) < baseline);
        let excess = self.ticks.len().saturating_sub(rate.stretch(MAX_BASELINES) as usize);
        let dropped = outdated.saturating_sub(rate.stretch(KEPT_FOR_REORDERING) as usize).max(excess);
        self.ticks.drain(..dropped);
        self.baselines.drain(..dropped);
    }
}

#[derive(Debug, Default)]
pub struct EntityMap {
    replicas: BTreeMap<Slot, Replica>,
    /// The newest slot of each name.
    slots: HashMap<Name, Slot>,
    /// The tick of the latest packet that closed a slot.
    closed_at: Option<Tick>,
}

impl EntityMap {
    pub fn get(&self, slot: Slot) -> Option<&Replica> {
        self.replicas.get(&slot)
    }

    pub fn get_mut(&mut self, slot: Slot) -> Option<&mut Replica> {
        self.replicas.get_mut(&slot)
    }

    pub fn slot_of(&self, name: &Name) -> Option<Slot> {
        self.slots.get(name).copied()
    }

    /// Checks that every entry can be applied, because a packet is acknowledged whole or not at all.
    pub fn admit(&self, tick: Tick, entries: &[Entry]) -> Result<(), Refusal> {
        let mut room = MAX_SLOTS.saturating_sub(self.replicas.len());
        for entry in entries.iter().filter(|entry| !entry.closes_slot() && self.get(entry.slot).is_none()) {
            // A reordered packet could reopen a slot that has since been closed, and nothing would close it
            // again.
            if entry.spawn_info.is_none() || Some(tick) < self.closed_at {
                return Err(Refusal::Outdated);
            }
            room = room.checked_sub(1).ok_or(Refusal::Oversized)?;
        }
        Ok(())
    }

    /// Opens or renames a slot. Returns false if its spawn info has already come in a newer packet.
    pub fn set_spawn_info(&mut self, slot: Slot, tick: Tick, spawn_info: &SpawnInfo) -> bool {
        let (character, baselines, ticks) = match self.get(slot) {
            Some(old) if old.spawn_info_tick >= tick => return false,
            _ => self.remove(slot).map(|old| (old.character, old.baselines, old.ticks)).unwrap_or_default(),
        };
        let newest = self.slots.entry(spawn_info.name.clone()).or_insert(slot);
        *newest = slot.max(*newest);
        self.replicas.insert(
            slot,
            Replica { spawn_info: spawn_info.clone(), spawn_info_tick: tick, character, baselines, ticks },
        );
        true
    }

    pub fn close(&mut self, slot: Slot, tick: Tick) -> Option<Replica> {
        self.closed_at = self.closed_at.max(Some(tick));
        self.remove(slot)
    }

    fn remove(&mut self, slot: Slot) -> Option<Replica> {
        let replica = self.replicas.remove(&slot)?;
        if self.slot_of(&replica.spawn_info.name) == Some(slot) {
            self.slots.remove(&replica.spawn_info.name);
        }
        Some(replica)
    }
}
