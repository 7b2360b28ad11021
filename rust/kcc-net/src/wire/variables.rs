//! A state's variables, written as edits of a baseline's: stretches that are copied from it, and single new values.
//!
//! Entries are found by key, so one that comes or goes costs nothing for the others. The items of a collection have
//! consecutive keys, and those after an insertion or a removal are copied under their new keys.

#[cfg(test)]
mod tests;

use glam::{Quat, Vec2, Vec3, Vec4};
use kcc_core::State;
use kcc_core::data::{Key, Marker, Shared, Value, runs};

use super::Refusal;
use super::bits::{Reader, Writer};

type Entry = (Key, Value);

/// How many places either way a moved item is looked for, besides where the change of length would put it.
const SEARCH: isize = 8;

/// The key of the variable that takes the most room in a snapshot, and its size in bytes.
pub fn largest_variable(state: &State) -> Option<(Key, usize)> {
    let sizes = runs::each_variable(&state.variables).map(|entries| {
        let mut out = Writer::default();
        write(&mut out, entries, &[]);
        (entries[0].0, out.bytes().len())
    });
    sizes.max_by_key(|&(_, bytes)| bytes)
}

pub fn write(out: &mut Writer, new: &[Entry], old: &[Entry]) {
    if !out.flag(new != old) {
        return;
    }
    out.signed(new.len() as i32 - old.len() as i32, 0);
    // `cursor` is the baseline's entry after the last one used, and `shrinkage` is that of the present variable.
    let (mut index, mut cursor, mut shrinkage) = (0, 0, 0);
    while let Some((key, value)) = new.get(index) {
        let (rest, same_key) = (&new[index..], old.binary_search_by_key(key, |entry| entry.0).ok());
        let follows = index > 0 && is_next(new[index - 1].0, *key);
        if !follows {
            shrinkage =
                runs::entries_at(old, *key).len() as isize - runs::entries_at(rest, *key).len() as isize;
        }
        let kept = same_key.map(|at| (at, rest.iter().zip(&old[at..]).take_while(|(a, b)| a == b).count()));
        let kept = kept.filter(|&(_, count)| count > 0);
        let moved = || find_moved(rest, old, cursor, same_key.map(|at| at.wrapping_add_signed(shrinkage)));
        let copied = kept.or_else(|| follows.then(moved)?);
        out.flag(copied.is_some());
        if let Some((at, count)) = copied {
            out.flag(kept.is_none());
            out.signed(at as i32 - cursor as i32, 0);
            out.golomb(count as u32 - 1, 1);
            (index, cursor) = (index + count, at + count);
            continue;
        }
        if out.flag(follows) {
            cursor += 1;
        } else if let (true, Some(at)) = (out.flag(same_key.is_some()), same_key) {
            out.signed(at as i32 - cursor as i32, 0);
            cursor = at + 1;
        } else {
            out.bits(key.0.into(), u32::BITS);
        }
        write_value(out, value);
        index += 1;
    }
}

/// Turns the baseline's list into the new one. The caller checks the order of its keys.
pub fn read(from: &mut Reader, list: &mut Shared<Entry>) -> Result<(), Refusal> {
    if !from.flag()? {
        return Ok(());
    }
    let offset = |from: &mut Reader, base: usize| {
        base.checked_add_signed(from.signed(0)? as isize).ok_or(Refusal::Malformed)
    };
    let next_key = |new: &[Entry]| new.last().and_then(|last| last.0.0.checked_add(1)).map(Key);
    let (length, mut new, mut cursor) = (offset(from, list.len())?, Vec::new(), 0);
    if length > State::MAX_VARIABLE_ENTRIES {
        return Err(Refusal::Malformed);
    }
    while new.len() < length {
        if from.flag()? {
            let (is_moved, at, extra) = (from.flag()?, offset(from, cursor)?, from.golomb(1)? as usize);
            let copied = list.get(at..).and_then(|rest| rest.get(..=extra));
            for (key, value) in copied.filter(|_| extra < length - new.len()).ok_or(Refusal::Malformed)? {
                let key = if is_moved { next_key(&new).ok_or(Refusal::Malformed)? } else { *key };
                new.push((key, value.clone()));
            }
            cursor = at + extra + 1;
            continue;
        }
        let key = if from.flag()? {
            cursor += 1;
            next_key(&new)
        } else if from.flag()? {
            cursor = offset(from, cursor)? + 1;
            list.get(cursor - 1).map(|entry| entry.0)
        } else {
            Some(Key(from.bits(u32::BITS)? as u32))
        };
        new.push((key.ok_or(Refusal::Malformed)?, read_value(from)?));
    }
    *list = new.into();
    Ok(())
}

fn is_next(before: Key, key: Key) -> bool {
    before.0.checked_add(1) == Some(key.0)
}

/// The longest stretch of the baseline that has the values with which `rest` begins: its start and its length.
fn find_moved(rest: &[Entry], old: &[Entry], cursor: usize, likely: Option<usize>) -> Option<(usize, usize)> {
    let near = (-SEARCH..=SEARCH).filter_map(|offset| cursor.checked_add_signed(offset));
    let stretches = near.chain(likely).filter_map(|at| {
        let pairs = rest.iter().zip(old.get(at..)?).zip(rest[0].0.0..=u32::MAX);
        Some((at, pairs.take_while(|((new, old), key)| new.0.0 == *key && new.1 == old.1).count()))
    });
    // One value alone may cost less to write than to point at.
    stretches.max_by_key(|&(_, count)| count).filter(|&(_, count)| count > 1)
}

const TAG_BITS: u32 = 3;

fn write_value(out: &mut Writer, value: &Value) {
    let floats = |out: &mut Writer, tag, parts: &[f32]| {
        out.bits(tag, TAG_BITS);
        parts.iter().for_each(|part| out.bits(part.to_bits().into(), u32::BITS));
    };
    let wide = |out: &mut Writer, bits: u64| [bits, bits >> 32].map(|half| out.bits(half, u32::BITS));
    match (value, Marker::of(value)) {
        (_, Some(Marker { code, count })) => {
            out.bits(0, TAG_BITS);
            out.flag(true);
            out.golomb(code.into(), 2);
            out.golomb(count.into(), 2);
        }
        (&Value::Bool(flag), _) => {
            out.bits(0, TAG_BITS);
            out.flag(false);
            out.flag(flag);
        }
        (&Value::Int(number), _) => {
            out.bits(1, TAG_BITS);
            if out.flag(i32::try_from(number).is_ok()) {
                out.signed(number as i32, 3);
            } else {
                wide(out, number.cast_unsigned());
            }
        }
        (&Value::Float(number), _) => {
            out.bits(2, TAG_BITS);
            if out.flag(f64::from(number as i16).to_bits() == number.to_bits()) {
                out.signed(number as i32, 2);
            } else if out.flag(f64::from(number as f32) == number) {
                out.bits((number as f32).to_bits().into(), u32::BITS);
            } else {
                wide(out, number.to_bits());
            }
        }
        (Value::Vec2(vector), _) => floats(out, 3, &vector.to_array()),
        (Value::Vec3(vector), _) => floats(out, 4, &vector.to_array()),
        (Value::Quat(rotation), _) => floats(out, 5, &rotation.to_array()),
        (Value::Color(color), _) => floats(out, 6, &color.to_array()),
        (Value::Text(text), _) => {
            out.bits(7, TAG_BITS);
            out.name(text);
        }
    }
}

fn read_value(from: &mut Reader) -> Result<Value, Refusal> {
    let wide = |from: &mut Reader| Ok::<_, Refusal>(from.bits(u32::BITS)? | from.bits(u32::BITS)? << 32);
    let tag = from.bits(TAG_BITS)?;
    Ok(match (tag, tag <= 2 && from.flag()?) {
        (0, true) => {
            let (code, count) = (from.golomb(2)?.try_into().ok(), from.golomb(2)?.try_into().ok());
            code.zip(count).map(|(code, count)| Marker { code, count }.value()).ok_or(Refusal::Malformed)?
        }
        (0, false) => Value::Bool(from.flag()?),
        (1, true) => Value::Int(from.signed(3)?.into()),
        (1, false) => Value::Int(wide(from)?.cast_signed()),
        (2, true) => Value::Float(from.signed(2)?.into()),
        (2, false) if from.flag()? => Value::Float(read_floats::<1>(from)?[0].into()),
        (2, false) => Value::Float(f64::from_bits(wide(from)?)),
        (3, _) => Value::Vec2(Vec2::from_array(read_floats(from)?)),
        (4, _) => Value::Vec3(Vec3::from_array(read_floats(from)?)),
        (5, _) => Value::Quat(Quat::from_array(read_floats(from)?)),
        (6, _) => Value::Color(Vec4::from_array(read_floats(from)?)),
        _ => Value::Text(from.name()?),
    })
}

fn read_floats<const N: usize>(from: &mut Reader) -> Result<[f32; N], Refusal> {
    let mut floats = [0.0; N];
    for float in &mut floats {
        *float = f32::from_bits(from.bits(u32::BITS)? as u32);
    }
    Ok(floats)
}
