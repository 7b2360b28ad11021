//! A list, written as the items that differ from those of a baseline's.

use kcc_core::data::Shared;

use super::Refusal;
use super::bits::{Reader, Writer};

/// Writes the items that differ from the baseline's item in the same place.
pub fn write_list<T: PartialEq>(
    out: &mut Writer,
    new: &[T],
    old: &[T],
    item: impl Fn(&mut Writer, &T, Option<&T>),
) {
    if out.flag(new != old) {
        out.golomb(new.len() as u32, 0);
        for (index, entry) in new.iter().enumerate() {
            if old.get(index).is_none_or(|old| out.flag(entry != old)) {
                item(out, entry, old.get(index));
            }
        }
    }
}

/// Turns the baseline's list into the new one.
pub fn read_list<T: Clone>(
    from: &mut Reader,
    list: &mut Shared<T>,
    most: usize,
    item: impl Fn(&mut Reader, Option<&T>) -> Result<T, Refusal>,
) -> Result<(), Refusal> {
    if from.flag()? {
        let entries = (0..from.count(most)?).map(|index| match list.get(index) {
            Some(old) if !from.flag()? => Ok(old.clone()),
            old => item(from, old),
        });
        *list = entries.collect::<Result<_, _>>()?;
    }
    Ok(())
}
