//! A state's events, written as those that have come since a baseline.

use kcc_core::data::{Event, EventKind, Shared};
use kcc_core::{Name, Tick};

use super::Refusal;
use super::bits::{Reader, Writer};
use super::guess::Baseline;

/// The most names that a snapshot keeps for its events to point at, and the longest in bytes.
pub const MAX_NAMES: usize = 4;
const MAX_NAME_BYTES: usize = 24;
/// The kinds of event that need no name.
const PLAIN_EVENTS: [EventKind; 3] = [EventKind::Jumped, EventKind::Landed, EventKind::Teleported];

/// Adds the names of these events to those that are kept. One that no event has gives way.
pub fn learn_names(names: &mut Shared<Name>, events: &[Event]) {
    let used = || {
        events
            .iter()
            .filter_map(|event| if let EventKind::Custom(name) = &event.kind { Some(name) } else { None })
    };
    for name in used().filter(|name| name.as_str().len() <= MAX_NAME_BYTES) {
        if names.contains(name) {
            continue;
        }
        if names.len() < MAX_NAMES {
            names.edit().push(name.clone());
        } else if let Some(index) = names.iter().position(|known| used().all(|name| name != known)) {
            names.edit()[index] = name.clone();
        }
    }
}

/// The events of a baseline that a state of this tick would still have.
pub fn unexpired(baseline: Baseline<'_>, tick: Tick) -> &[Event] {
    let events = &baseline.quantized.attachments.events;
    &events[events.iter().take_while(|event| event.expiry(baseline.rate) <= tick).count()..]
}

/// Events leave at the front and join at the back, so only a count and the additions are written.
pub fn write(out: &mut Writer, (new, names): (&[Event], &[Name]), old: &[Event], tick: Tick) {
    let dropped = (0..old.len()).find(|&start| new.starts_with(&old[start..])).unwrap_or(old.len());
    let added = &new[old.len() - dropped..];
    out.golomb(dropped as u32, 0);
    out.golomb(added.len() as u32, 0);
    for event in added {
        out.golomb(tick.0.wrapping_sub(event.tick.0), 3);
        let plain = PLAIN_EVENTS.iter().position(|kind| *kind == event.kind);
        out.bits(plain.unwrap_or(PLAIN_EVENTS.len()) as u64, 2);
        if let EventKind::Custom(name) = &event.kind {
            let known = names.iter().position(|known| known == name);
            match (out.flag(known.is_some()), known) {
                (_, Some(index)) => out.bits(index as u64, MAX_NAMES.ilog2()),
                (_, None) => out.name(name),
            }
        }
    }
}

pub fn read(from: &mut Reader, names: &[Name], old: &[Event], tick: Tick) -> Result<Shared<Event>, Refusal> {
    let mut events = old[from.count(old.len())?..].to_vec();
    for _ in 0..from.count(Event::MAX)? {
        let tick = Tick(tick.0.wrapping_sub(from.golomb(3)?));
        let kind = match PLAIN_EVENTS.get(from.bits(2)? as usize) {
            Some(kind) => kind.clone(),
            None if from.flag()? => EventKind::Custom(
                names.get(from.bits(MAX_NAMES.ilog2())? as usize).ok_or(Refusal::Malformed)?.clone(),
            ),
            None => EventKind::Custom(from.name()?),
        };
        events.push(Event { tick, kind });
    }
    Ok(events.into())
}
