//! Sets of buttons, and how far the analog ones are pushed.

use kcc_core::data::{Buttons, Key, Strength};

use super::Refusal;
use super::bits::{Reader, Writer};

/// In place of a count, this says that strengths follow the buttons. So a keyboard pays nothing for them.
const WITH_STRENGTHS: usize = Buttons::MAX + 1;

pub fn write_buttons(out: &mut Writer, buttons: &Buttons) {
    out.golomb(buttons.keys().len() as u32, 0);
    buttons.keys().iter().for_each(|&key| write_key(out, key, Key::JUMP));
}

pub fn read_buttons(from: &mut Reader) -> Result<Buttons, Refusal> {
    let count = from.count(Buttons::MAX)?;
    read_keys(from, count)
}

/// A stick changes its strengths in every tick, so their keys are taken from the `old` set where they are the same.
pub fn write_held_buttons(out: &mut Writer, new: &Buttons, old: &Buttons) {
    if new.strengths().is_empty() {
        return write_buttons(out, new);
    }
    out.golomb(WITH_STRENGTHS as u32, 0);
    if out.flag(new.keys() != old.keys()) {
        write_buttons(out, new);
    }
    out.golomb(new.strengths().len() as u32, 0);
    for (index, &(key, Strength { value, raw })) in new.strengths().iter().enumerate() {
        write_key(out, key, likely_key(old, index));
        out.bits(u16::from_le_bytes([value, raw]).into(), u16::BITS);
    }
}

pub fn read_held_buttons(from: &mut Reader, old: &Buttons) -> Result<Buttons, Refusal> {
    let count = from.count(WITH_STRENGTHS)?;
    if count != WITH_STRENGTHS {
        return read_keys(from, count);
    }
    let mut buttons = Buttons::default();
    if from.flag()? {
        buttons = read_buttons(from)?;
    } else {
        buttons.add_all(old.keys());
    }
    for index in 0..from.count(Buttons::MAX_ANALOG)? {
        let key = read_key(from, likely_key(old, index))?;
        let [value, raw] = (from.bits(u16::BITS)? as u16).to_le_bytes();
        buttons.set_strength(key, Strength { value, raw });
    }
    Ok(buttons)
}

fn likely_key(old: &Buttons, index: usize) -> Key {
    old.strengths().get(index).map_or(Key::JUMP, |entry| entry.0)
}

fn write_key(out: &mut Writer, key: Key, likely: Key) {
    if out.flag(key != likely) {
        out.bits(key.0.into(), u32::BITS);
    }
}

fn read_key(from: &mut Reader, likely: Key) -> Result<Key, Refusal> {
    Ok(if from.flag()? { Key(from.bits(u32::BITS)? as u32) } else { likely })
}

fn read_keys(from: &mut Reader, count: usize) -> Result<Buttons, Refusal> {
    let mut buttons = Buttons::default();
    for _ in 0..count {
        buttons.add_all(&[read_key(from, Key::JUMP)?]);
    }
    Ok(buttons)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn any_buttons() -> impl Strategy<Value = Buttons> {
        proptest::collection::vec((0..80_u32, any::<bool>(), any::<Option<[u8; 2]>>()), 0..120).prop_map(
            |entries| {
                let mut buttons = Buttons::default();
                entries.iter().filter(|entry| entry.1).for_each(|entry| buttons.add_all(&[Key(entry.0)]));
                for (key, [value, raw]) in entries.iter().filter_map(|entry| Some((Key(entry.0), entry.2?))) {
                    buttons.set_strength(key, Strength { value, raw });
                }
                buttons
            },
        )
    }

    proptest! {
        #![proptest_config(crate::wire::seeded())]

        #[test]
        fn held_buttons_arrive_as_they_were_sent(new in any_buttons(), other in any_buttons()) {
            for old in [&other, &new, &Buttons::default()] {
                let mut out = Writer::default();
                write_held_buttons(&mut out, &new, old);
                prop_assert_eq!(read_held_buttons(&mut Reader::new(out.bytes()), old), Ok(new.clone()));
            }
        }
    }
}
