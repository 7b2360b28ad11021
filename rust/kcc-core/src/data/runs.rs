//! A script's variable that is more than one plain value, or that has marks.
//!
//! It is kept as a run of entries with consecutive keys: under its own key a header with its marks and its length, and
//! then its flattened values. So a state says by itself how each variable is sent and blended.

#[cfg(test)]
mod tests;

use std::ops::Range;

use super::state::State;
use super::variables::{self, Variables};
use crate::values::{Composite, Key, Marker, Value};

/// A header's code is this plus its marks. The codes of groups are all lower.
const HEADER: u8 = 16;

bitflags::bitflags! {
    /// How a variable is treated.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Marks: u8 {
        /// It is sent to the peer that predicts the character, and to no other.
        const OWNER_ONLY = 1;
        /// It changes with the tick, and is never shown part of the way.
        const NO_BLEND = 2;
    }
}

/// Why a variable could not be stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum VariableError {
    /// It is too large by itself.
    #[error("it holds more than {} values", Composite::MAX_VALUES)]
    TooLarge,
    /// It is too large together with the others.
    #[error("a character has room for {} values in all", State::MAX_VARIABLES)]
    Full,
    /// Its keys run into another variable's.
    #[error("the hash of its name is too near another variable's, so it needs another name")]
    Clash,
}

/// The entries that keep flattened values under a key. One plain value without marks is one entry.
pub fn entries_of(key: Key, values: Vec<Value>, marks: Marks) -> Result<Vec<(Key, Value)>, VariableError> {
    if values.len() > Composite::MAX_VALUES {
        return Err(VariableError::TooLarge);
    }
    let last = key.0.checked_add(values.len() as u32).ok_or(VariableError::Clash)?;
    let is_plain = marks.is_empty() && matches!(&values[..], [value] if Marker::of(value).is_none());
    let header =
        (!is_plain).then(|| Marker { code: HEADER + marks.bits(), count: values.len() as u16 }.value());
    Ok((key.0..=last).map(Key).zip(header.into_iter().chain(values)).collect())
}

/// All the entries of the variable with this key. There are none if it is missing.
#[inline]
pub fn entries_at(list: &[(Key, Value)], key: Key) -> &[(Key, Value)] {
    variables::find(list, key).map_or(&[], |index| first(&list[index..]))
}

/// The flattened values in a variable's entries.
pub fn values_in(entries: &[(Key, Value)]) -> impl Iterator<Item = &Value> {
    entries.iter().skip(usize::from(entries.len() > 1)).map(|entry| &entry.1)
}

/// The entries of each variable in turn.
pub fn each_variable(mut list: &[(Key, Value)]) -> impl Iterator<Item = &[(Key, Value)]> {
    std::iter::from_fn(move || list.split_off(..first(list).len()).filter(|entries| !entries.is_empty()))
}

/// The first variable of a list. A header that the entries after it do not bear out stands alone.
#[inline]
fn first(list: &[(Key, Value)]) -> &[(Key, Value)] {
    let Some((key, value)) = list.first() else { return list };
    let count = header(value).map_or(0, |(_, count)| count);
    let is_whole = list.get(count).is_some_and(|last| last.0.0.wrapping_sub(key.0) as usize == count);
    &list[..=if is_whole { count } else { 0 }]
}

#[inline]
fn header(value: &Value) -> Option<(Marks, usize)> {
    let Marker { code, count } = Marker::of(value)?;
    Some((Marks::from_bits(code.checked_sub(HEADER)?)?, count.into()))
}

fn has_mark(value: &Value, mark: Marks) -> bool {
    header(value).is_some_and(|(marks, _)| marks.contains(mark))
}

/// Takes out the variables whose first entries `keep` rejects, copying nothing if there are none.
pub(super) fn retain(list: &mut Variables, keep: impl Fn(&(Key, Value)) -> bool) {
    if !each_variable(list).all(|entries| keep(&entries[0])) {
        *list = each_variable(list).filter(|entries| keep(&entries[0])).flatten().cloned().collect();
    }
}

pub(super) fn is_owner_only(entry: &(Key, Value)) -> bool {
    has_mark(&entry.1, Marks::OWNER_ONLY)
}

/// Replaces all the entries of the variable whose key `entries` starts with.
#[inline]
pub(super) fn set(list: &mut Variables, entries: &[(Key, Value)]) -> Result<(), VariableError> {
    let Some(&(key, _)) = entries.first() else { return Ok(()) };
    let (start, old) = match variables::find(list, key) {
        Ok(index) => (index, first(&list[index..])),
        Err(index) => (index, &[][..]),
    };
    if old == entries { Ok(()) } else { replace(list, start..start + old.len(), entries) }
}

fn replace(list: &mut Variables, old: Range<usize>, entries: &[(Key, Value)]) -> Result<(), VariableError> {
    let (key, last) = (entries[0].0, entries[entries.len() - 1].0);
    let end = old.end;
    if entries.len() > old.len() {
        let owner = each_variable(&list[..end]).last().map(|before| before[0].0);
        if list.get(end).is_some_and(|next| next.0 <= last) || (!old.is_empty() && owner != Some(key)) {
            return Err(VariableError::Clash);
        }
        if variables::of_scripts(list).count() + entries.len() - old.len() > State::MAX_VARIABLES {
            return Err(VariableError::Full);
        }
    }
    if old.len() == entries.len() {
        list.edit()[old].clone_from_slice(entries);
    } else {
        list.edit().splice(old, entries.iter().cloned());
    }
    Ok(())
}

/// Shows a variable part of the way between two sets of its entries.
pub(super) fn blend(shown: &mut Variables, from: &[(Key, Value)], to: &[(Key, Value)], share: f32) {
    let (key, marks) = (to[0].0, header(&to[0].1).map_or(Marks::empty(), |header| header.0));
    let between = || {
        let (from, to) = (Composite::unflatten(values_in(from))?, Composite::unflatten(values_in(to))?);
        entries_of(key, from.lerp(&to, share).flatten(), marks).ok()
    };
    // The earlier entries may not fit beside the others' later ones. The variable then arrives early.
    let _ = match (from, to) {
        _ if from.is_empty() || share >= 1.0 => set(shown, to),
        ([(_, from)], [(_, to)]) => set(shown, &[(key, from.lerp(to, share))]),
        _ if from == to || marks.contains(Marks::NO_BLEND) => set(shown, from),
        _ => set(shown, between().as_deref().unwrap_or(from)),
    };
}

impl State {
    /// Replaces a variable with the entries that [`entries_of`] made.
    #[doc(hidden)]
    #[inline]
    pub fn set_entries(&mut self, entries: &[(Key, Value)]) -> Result<(), VariableError> {
        set(&mut self.variables, entries)
    }

    /// The variable of that name, whatever it is made of.
    #[doc(hidden)]
    pub fn composite(&self, key: Key) -> Option<Composite> {
        Composite::unflatten(values_in(entries_at(&self.variables, key)))
    }

    /// Whether any variable is for the owner only.
    #[doc(hidden)]
    pub fn has_owner_only_variables(&self) -> bool {
        self.variables.iter().any(is_owner_only)
    }

    /// Takes out the variables that are for the owner only.
    #[doc(hidden)]
    pub fn remove_owner_only_variables(&mut self) {
        retain(&mut self.variables, |entry| !is_owner_only(entry));
    }

    pub(crate) fn remove_variables(&mut self, keys: &[Key]) {
        retain(&mut self.variables, |entry| !keys.contains(&entry.0));
    }

    /// The key of the variable that an entry is a part of.
    #[doc(hidden)]
    pub fn variable_of(&self, entry: Key) -> Key {
        let starts =
            each_variable(&self.variables).filter(|entries| entries.iter().any(|each| each.0 == entry));
        starts.last().map_or(entry, |entries| entries[0].0)
    }
}
