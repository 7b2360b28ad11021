//! Delta compression: a [`QuantizedSnapshot`] written as its difference from a baseline.

use std::sync::Arc;

use glam::Vec3;
use kcc_core::data::{Event, Key, Shared, Value};
use kcc_core::settings::{Setting, Visitor};
use kcc_core::{Settings, Tick};

use super::bits::{Reader, Writer, unzigzag, zigzag};
use super::layout::{BUSY, Field, Group, QUIET};
use super::quantized::{Attachments, Flags, MAX_INTERACTIONS, Precision, QuantizedSnapshot};
use super::{Refusal, variables};

/// Over a longer time than this, in seconds, velocity says little about the distance covered.
const MAX_RECKONING_SECONDS: f32 = 0.6;

/// A snapshot that both ends have, and how long before the new one it was taken.
#[derive(Clone, Copy, Debug)]
pub struct Baseline<'a> {
    pub quantized: &'a QuantizedSnapshot,
    pub age_seconds: f32,
}

impl Baseline<'_> {
    fn blank(precision: Precision) -> Self {
        Self { quantized: QuantizedSnapshot::blank(precision), age_seconds: 0.0 }
    }

    /// What a group's numbers are likely to be, given the groups of `new` that come before it. Both ends must
    /// get the same bits, so it uses only operations that IEEE 754 defines exactly.
    fn predict(&self, group: Group, new: &QuantizedSnapshot) -> [i32; Group::MAX_LEN] {
        let old = self.quantized;
        let velocity =
            |of: &QuantizedSnapshot| of.vector(Field::KinematicVelocity) + of.vector(Field::DynamicVelocity);
        let change = match group.field {
            Field::KinematicVelocity => {
                let steering = new.vector(Field::InputDirection) - old.vector(Field::InputDirection);
                steering * old.attachments.settings.kinematic_speed
            }
            Field::Position if !old.flags.is_resting && self.age_seconds <= MAX_RECKONING_SECONDS => {
                (velocity(old) + velocity(new)) * (self.age_seconds * 0.5)
            }
            _ => Vec3::ZERO,
        };
        let mut numbers = [0; _];
        if change == Vec3::ZERO {
            numbers[..group.range().len()].copy_from_slice(&old.numbers[group.range()]);
        } else {
            let guess = (old.vector(group.field) + change).to_array();
            numbers[..3].copy_from_slice(&guess.map(|value| old.precision.number(group.field, value)));
        }
        numbers
    }
}

/// Writes the snapshot of `tick`. A baseline must be of the same precision.
pub fn write(out: &mut Writer, new: &QuantizedSnapshot, baseline: Option<Baseline>, tick: Tick) {
    let baseline = baseline.unwrap_or_else(|| {
        out.bits(new.precision as u64, 2);
        Baseline::blank(new.precision)
    });
    let old = baseline.quantized;
    for &group in BUSY {
        write_group(out, group, new, baseline);
    }
    let quiet = QUIET[0].range().start..;
    let attachments_differ = new.attachments != old.attachments;
    if out.flag(
        new.numbers[quiet.clone()] != old.numbers[quiet] || new.flags != old.flags || attachments_differ,
    ) {
        for &group in QUIET {
            write_group(out, group, new, baseline);
        }
        out.flag(new.flags.is_grounded);
        out.flag(new.flags.is_on_edge);
        out.flag(new.flags.is_resting);
        if out.flag(attachments_differ) {
            write_attachments(out, &new.attachments, &old.attachments, tick);
        }
    }
}

/// Reads and validates the snapshot of `tick`.
pub fn read(from: &mut Reader, baseline: Option<Baseline>, tick: Tick) -> Result<QuantizedSnapshot, Refusal> {
    let baseline = match baseline {
        Some(baseline) => baseline,
        None => Baseline::blank(*Precision::ALL.get(from.bits(2)? as usize).ok_or(Refusal::Malformed)?),
    };
    let mut new = baseline.quantized.clone();
    for &group in BUSY {
        read_group(from, group, &mut new, baseline)?;
    }
    if from.flag()? {
        for &group in QUIET {
            read_group(from, group, &mut new, baseline)?;
        }
        new.flags = Flags { is_grounded: from.flag()?, is_on_edge: from.flag()?, is_resting: from.flag()? };
        if from.flag()? {
            read_attachments(from, &mut new.attachments, tick)?;
        }
    }
    new.validate().map(|()| new).map_err(|_| Refusal::Malformed)
}

fn write_group(out: &mut Writer, group: Group, new: &QuantizedSnapshot, baseline: Baseline) {
    let numbers = &new.numbers[group.range()];
    if !out.flag(*numbers != baseline.quantized.numbers[group.range()]) {
        return;
    }
    for (number, guess) in numbers.iter().zip(baseline.predict(group, new)) {
        let error = zigzag(number.wrapping_sub(guess));
        match (out.flag(error != 0), new.precision.keeps(group.field)) {
            (false, _) => {}
            (true, true) => out.sized(error),
            (true, false) => out.golomb(error - 1, group.field.form().golomb_order),
        }
    }
}

fn read_group(
    from: &mut Reader,
    group: Group,
    new: &mut QuantizedSnapshot,
    baseline: Baseline,
) -> Result<(), Refusal> {
    if from.flag()? {
        for (index, guess) in group.range().zip(baseline.predict(group, new)) {
            let error = match (from.flag()?, new.precision.keeps(group.field)) {
                (false, _) => 0,
                (true, true) => from.sized()?,
                (true, false) => from.golomb(group.field.form().golomb_order)?.wrapping_add(1),
            };
            new.numbers[index] = guess.wrapping_add(unzigzag(error));
        }
    }
    Ok(())
}

fn write_attachments(out: &mut Writer, new: &Attachments, old: &Attachments, tick: Tick) {
    if out.flag(new.anchor != old.anchor) {
        out.serialized(&new.anchor);
    }
    variables::write(out, &new.variables, &old.variables);
    write_list(out, &new.interactions, &old.interactions, |out, entry, _| out.serialized(entry));
    if out.flag(new.events != old.events) {
        write_events(out, &new.events, &old.events, tick);
    }
    if out.flag(new.settings != old.settings) {
        write_settings(out, &new.settings, &old.settings);
    }
}

/// Turns the baseline's attachments into the new ones.
fn read_attachments(from: &mut Reader, all: &mut Attachments, tick: Tick) -> Result<(), Refusal> {
    if from.flag()? {
        all.anchor = from.serialized()?;
    }
    variables::read(from, &mut all.variables)?;
    read_list(from, &mut all.interactions, MAX_INTERACTIONS, |from, _| from.serialized())?;
    if from.flag()? {
        all.events = read_events(from, &all.events, tick)?;
    }
    if from.flag()? {
        all.settings = Arc::new(read_settings(from, &all.settings)?);
    }
    Ok(())
}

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

pub fn write_variable(out: &mut Writer, (key, value): &(Key, Value), old: Option<&(Key, Value)>) {
    if old.is_none_or(|old| out.flag(old.0 != *key)) {
        out.bits(key.0.into(), u32::BITS);
    }
    out.serialized(value);
}

pub fn read_variable(from: &mut Reader, old: Option<&(Key, Value)>) -> Result<(Key, Value), Refusal> {
    let key = match old {
        Some(old) if !from.flag()? => old.0,
        _ => Key(from.bits(u32::BITS)? as u32),
    };
    Ok((key, from.serialized()?))
}

/// Events leave at the front and join at the back, so only a count and the additions are written.
fn write_events(out: &mut Writer, new: &[Event], old: &[Event], tick: Tick) {
    let expired = (0..old.len()).find(|&start| new.starts_with(&old[start..])).unwrap_or(old.len());
    let added = &new[old.len() - expired..];
    out.golomb(expired as u32, 0);
    out.golomb(added.len() as u32, 0);
    for event in added {
        out.golomb(tick.0.wrapping_sub(event.tick.0), 3);
        out.serialized(&event.kind);
    }
}

fn read_events(from: &mut Reader, old: &[Event], tick: Tick) -> Result<Shared<Event>, Refusal> {
    let mut events = old[from.count(old.len())?..].to_vec();
    for _ in 0..from.count(Event::MAX)? {
        events.push(Event { tick: Tick(tick.0.wrapping_sub(from.golomb(3)?)), kind: from.serialized()? });
    }
    Ok(events.into())
}

fn write_settings(out: &mut Writer, new: &Settings, old: &Settings) {
    struct Changes<'a>(&'a mut Writer);
    impl Visitor for Changes<'_> {
        fn setting<T: Setting>(&mut self, _: &'static str, value: &mut T, old: &T) {
            if self.0.flag(value != old) {
                self.0.serialized(value);
            }
        }
    }
    { *new }.visit(old, &mut Changes(out));
}

fn read_settings(from: &mut Reader, old: &Settings) -> Result<Settings, Refusal> {
    struct Changes<'a, 'b>(&'a mut Reader<'b>, Result<(), Refusal>);
    impl Visitor for Changes<'_, '_> {
        fn setting<T: Setting>(&mut self, _: &'static str, value: &mut T, _: &T) {
            self.1 = self.1.and_then(|()| {
                if self.0.flag()? {
                    *value = self.0.serialized()?;
                }
                Ok(())
            });
        }
    }
    let (mut new, mut changes) = (*old, Changes(from, Ok(())));
    new.visit(old, &mut changes);
    changes.1.map(|()| new)
}
