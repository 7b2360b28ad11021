//! The sorted list in which a state keeps scripts' variables and the added rows.

use super::added::AddedRow;
use crate::values::{Key, Shared, Value};

/// The most entries that scripts may keep in one state. Added rows do not count.
pub(super) const MAX_OF_SCRIPTS: usize = 1024;

/// In ascending order of their keys.
pub(super) type Variables = Shared<(Key, Value)>;

pub(super) fn get(list: &[(Key, Value)], key: Key) -> Option<&Value> {
    find(list, key).ok().map(|index| &list[index].1)
}

/// Returns false if the variable is a script's new one and there is no room for it.
pub(super) fn set(list: &mut Variables, key: Key, value: Value) -> bool {
    match find(list, key) {
        Ok(index) if list[index].1 == value => {}
        Ok(index) => list.edit()[index].1 = value,
        Err(_) if AddedRow::of(key).is_none() && of_scripts(list).count() >= MAX_OF_SCRIPTS => return false,
        Err(index) => list.edit().insert(index, (key, value)),
    }
    true
}

/// Sets an added row's variable, or removes it for `None`.
pub(super) fn set_reserved(list: &mut Variables, key: Key, value: Option<Value>) {
    if let Some(value) = value {
        set(list, key, value);
    } else if let Ok(index) = find(list, key) {
        list.edit().remove(index);
    }
}

/// The variables that are not added rows.
pub(super) fn of_scripts(list: &[(Key, Value)]) -> impl Iterator<Item = &(Key, Value)> {
    list.iter().filter(|entry| AddedRow::of(entry.0).is_none())
}

/// The keys that only one of two lists has, or under which they have different values.
pub(super) fn differing<'a>(
    mut a: &'a [(Key, Value)],
    mut b: &'a [(Key, Value)],
) -> impl Iterator<Item = Key> + 'a {
    std::iter::from_fn(move || {
        let same = a.iter().zip(b).take_while(|(a, b)| a == b).count();
        (a, b) = (&a[same..], &b[same..]);
        let key = a.first().into_iter().chain(b.first()).map(|entry| entry.0).min()?;
        [a, b] = [a, b].map(|list| &list[usize::from(list.first().is_some_and(|entry| entry.0 == key))..]);
        Some(key)
    })
}

#[inline]
pub(super) fn find(list: &[(Key, Value)], key: Key) -> Result<usize, usize> {
    /// Most lists are shorter than this, and a tick looks up dozens of keys.
    const SHORT: usize = 12;
    if list.len() >= SHORT {
        return list.binary_search_by_key(&key, |entry| entry.0);
    }
    match list.iter().position(|entry| entry.0 >= key) {
        Some(index) if list[index].0 == key => Ok(index),
        later => Err(later.unwrap_or(list.len())),
    }
}
