//! The older records of a history, each kept as its difference from the next. A walker's tick changes about a quarter
//! of its data, and few of these records are ever read.

#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};

use slotmap::{Key as _, KeyData};

use super::Record;
use super::words::Words;
use crate::cache::{prefetch, prefetch_bytes, prefetch_start};
use crate::data::{Anchor, Data, Event};
use crate::settings::Settings;
use crate::values::{Interaction, Key, Shared, Tick, Value};

/// The room that is set aside for each tick. It is enough for a character that walks and turns.
const USUAL_WORDS: usize = 36;

/// Applies a macro to each field of the data that is made of numbers alone, in a fixed order.
macro_rules! each_number {
    ($apply:ident) => {
        each_number!($apply: state.position, state.look, state.aim, state.up_frame, state.input_direction,
            state.kinematic_velocity, state.dynamic_velocity, state.ground, state.coyote_left, state.jump_buffer_left,
            frame, alpha, delta_time, update_delta_time, base_position, desired_position, real_velocity, platform_delta,
            step_rise, gravity, jump_impulse, external.velocity, external.acceleration, external.impulse, external.force,
            external.delta, kinematic_direction, kinematic_tangent, kinematic_speed, acceleration, friction, features,
            built_ins, was_grounded, has_jumped, has_teleported, is_stepping_up, is_snapping_to_ground, is_crushed)
    };
    ($apply:ident: $($($path:ident).+),*) => {
        $($apply!($($path).+);)*
    };
}

/// A part of a record that is shared with others, and so is kept as it is.
#[derive(Clone, Debug)]
enum Reference {
    Anchor(Option<Anchor>),
    Variables(Shared<(Key, Value)>),
    Interactions(Shared<Interaction>),
    Events(Shared<Event>),
    Settings(Arc<Settings>),
}

#[derive(Clone, Debug)]
struct Entry {
    tick: Tick,
    /// A bit for each number field that differs from the next record's.
    changed: u64,
    /// How many words and references it has. Words beyond those of the number fields are its hits.
    words: u32,
    references: u8,
    has_hits: bool,
    /// The record, once it has been asked for.
    whole: OnceLock<Box<Record>>,
}

/// Oldest first. Each method that takes `next` needs the record that follows the newest one here.
#[derive(Clone, Debug, Default)]
pub(super) struct Archive {
    entries: VecDeque<Entry>,
    words: VecDeque<u32>,
    references: VecDeque<Reference>,
}

impl Archive {
    fn len(&self) -> usize {
        self.entries.len()
    }

    /// Makes room for this many records in all.
    pub fn reserve(&mut self, records: usize) {
        self.entries.reserve_exact(records.saturating_sub(self.len()));
        self.words.reserve_exact((records * USUAL_WORDS).saturating_sub(self.words.len()));
    }

    /// Prefetches what the next push reads and writes, none of which has been used for a second.
    #[inline]
    pub fn prefetch_next(&self) {
        self.entries.front().into_iter().for_each(prefetch);
        self.references.front().into_iter().for_each(prefetch_start);
        if let Some(last) = self.words.back() {
            prefetch_bytes(std::ptr::from_ref(last).addr(), USUAL_WORDS * size_of::<u32>());
        }
    }

    /// Forgets the oldest records, so that no more than this many are left.
    #[inline]
    pub fn keep_newest(&mut self, count: usize) {
        while self.len() > count
            && let Some(oldest) = self.entries.pop_front()
        {
            self.words.drain(..oldest.words as usize);
            (0..oldest.references).for_each(|_| drop(self.references.pop_front()));
        }
    }

    /// Adds a record as the newest.
    #[inline]
    pub fn push(&mut self, record: &Record, next: &Record) {
        let (data, later) = (&record.data, &next.data);
        let (words, references) = (self.words.len(), self.references.len());
        let changed = self.push_numbers(data, later);
        let has_hits = data.hits != later.hits;
        if has_hits {
            self.words.extend(data.hits.iter().flat_map(|hit| hit.data().as_ffi().words()));
        }
        self.push_references(record, next);
        self.entries.push_back(Entry {
            tick: data.tick,
            changed,
            words: (self.words.len() - words) as u32,
            references: (self.references.len() - references) as u8,
            has_hits,
            whole: OnceLock::new(),
        });
    }

    /// Takes the newest record out.
    pub fn pop(&mut self, next: &Record) -> Option<Record> {
        let entry = self.entries.pop_back()?;
        let (mut record, mut ends) = (next.clone(), (self.words.len(), self.references.len()));
        self.step_back(&mut record, &entry, &mut ends);
        self.words.truncate(ends.0);
        self.references.truncate(ends.1);
        Some(record)
    }

    pub fn get(&self, tick: Tick, next: &Record) -> Option<&Record> {
        let index = self.entries.binary_search_by_key(&tick, |entry| entry.tick).ok()?;
        Some(self.entries[index].whole.get_or_init(|| {
            let (mut record, mut ends) = (next.clone(), (self.words.len(), self.references.len()));
            self.entries.range(index..).rev().for_each(|entry| self.step_back(&mut record, entry, &mut ends));
            Box::new(record)
        }))
    }

    #[inline]
    fn push_numbers(&mut self, data: &Data, later: &Data) -> u64 {
        let (mut buffer, mut length) = ([0; size_of::<Data>() / size_of::<u32>()], 0);
        let (mut changed, mut bit) = (0, 1);
        macro_rules! push {
            ($($path:ident).+) => {
                let words = data.$($path).+.words();
                if words != later.$($path).+.words() {
                    buffer[length..][..words.len()].copy_from_slice(&words);
                    (length, changed) = (length + words.len(), changed | bit);
                }
                bit <<= 1;
            };
        }
        each_number!(push);
        debug_assert!(bit != 0, "each field needs a bit");
        self.words.extend(&buffer[..length]);
        changed
    }

    #[inline]
    fn push_references(&mut self, record: &Record, next: &Record) {
        let (state, later) = (&record.data.state, &next.data.state);
        let bits = |anchor: &Anchor| anchor.offset.words();
        if state.anchor != later.anchor || state.anchor.as_ref().map(bits) != later.anchor.as_ref().map(bits)
        {
            self.references.push_back(Reference::Anchor(state.anchor.clone()));
        }
        if !state.variables.is_same_list(&later.variables) {
            self.references.push_back(Reference::Variables(state.variables.clone()));
        }
        if !state.interactions.is_same_list(&later.interactions) {
            self.references.push_back(Reference::Interactions(state.interactions.clone()));
        }
        if !state.events.is_same_list(&later.events) {
            self.references.push_back(Reference::Events(state.events.clone()));
        }
        if !Arc::ptr_eq(&record.settings, &next.settings) {
            self.references.push_back(Reference::Settings(record.settings.clone()));
        }
    }

    /// Turns the record after an entry into that entry's. `ends` says where the entry's words and references end, and
    /// is moved to where they begin.
    fn step_back(&self, record: &mut Record, entry: &Entry, ends: &mut (usize, usize)) {
        let starts = (ends.0 - entry.words as usize, ends.1 - usize::from(entry.references));
        let mut words = self.words.range(starts.0..ends.0).copied();
        let (data, mut changed) = (&mut record.data, entry.changed);
        macro_rules! read {
            ($($path:ident).+) => {
                if changed & 1 != 0 {
                    data.$($path).+ = Words::read(&mut words);
                }
                changed >>= 1;
            };
        }
        each_number!(read);
        debug_assert_eq!(changed, 0, "each bit is a field's");
        data.tick = entry.tick;
        if entry.has_hits {
            data.hits =
                (0..words.len() / 2).map(|_| KeyData::from_ffi(u64::read(&mut words)).into()).collect();
        }
        for reference in self.references.range(starts.1..ends.1).cloned() {
            match reference {
                Reference::Anchor(anchor) => data.state.anchor = anchor,
                Reference::Variables(list) => data.state.variables = list,
                Reference::Interactions(list) => data.state.interactions = list,
                Reference::Events(list) => data.state.events = list,
                Reference::Settings(settings) => record.settings = settings,
            }
        }
        *ends = starts;
    }
}
