//! Snapshots that need no baseline, for transports that send the same bytes to every peer.

use std::sync::Arc;

use kcc_core::data::{Event, Interaction, Shared};
use kcc_core::settings::{Setting, Visitor};
use kcc_core::{Character, Name, PeerId, Settings, Snapshot, Tick};
use serde::{Deserialize, Serialize};

use super::bits::{Reader, Writer};
use super::quantized::{Attachments, Flags, Precision, QuantizedSnapshot};
use super::{MAX_SNAPSHOT_BYTES, PROTOCOL_VERSION, Refusal, SnapshotError, serial, variables};

/// An [`QuantizedSnapshot`] with whatever is at its default left out.
#[derive(Serialize, Deserialize)]
struct SelfContained {
    tick: Tick,
    precision: Precision,
    /// A bit for each of the quantized numbers, set if it is listed.
    listed: u32,
    numbers: Vec<i32>,
    /// Present on the ground, and true on an edge.
    ground: Option<bool>,
    anchor: Option<Name>,
    /// As a packet has them against an empty list.
    variables: Vec<u8>,
    /// Whether variables that are for the owner only have been left out.
    is_partial: bool,
    interactions: Shared<Interaction>,
    events: Shared<Event>,
    /// Each with its row in the table of settings.
    settings: Vec<(u8, Vec<u8>)>,
}

/// A character's fixed state and networked settings, for [`Session::receive_snapshot`] on a client. It is
/// exact if a client has input authority. Any peer may be given it, so it lacks the variables that are for the
/// owner only.
///
/// [`Session::receive_snapshot`]: crate::Session::receive_snapshot
pub fn encode_snapshot(character: &Character) -> Result<Vec<u8>, SnapshotError> {
    let precision = match character.settings.input_authority {
        PeerId::NONE | PeerId::SERVER => Precision::for_proxies(character),
        _ => Precision::Exact,
    };
    let mut state = character.fixed.state.clone();
    state.remove_owner_only_variables();
    let quantized = QuantizedSnapshot::new(&state, &Arc::new(character.settings), precision);
    quantized.validate()?;

    let changed = || {
        (0..QuantizedSnapshot::NUMBERS)
            .filter(|&at| quantized.numbers[at] != QuantizedSnapshot::blank(precision).numbers[at])
    };
    let Attachments { anchor, variables, interactions, events, .. } = quantized.attachments;
    let mut packed = Writer::default();
    variables::write(&mut packed, &variables, &[]);
    let body = SelfContained {
        tick: character.fixed.tick,
        precision,
        listed: changed().map(|index| 1 << index).sum(),
        numbers: changed().map(|index| quantized.numbers[index]).collect(),
        ground: quantized.flags.is_grounded.then_some(quantized.flags.is_on_edge),
        anchor,
        variables: packed.bytes().to_vec(),
        is_partial: character.fixed.state.has_owner_only_variables(),
        interactions,
        events,
        settings: changed_settings(character.settings),
    };
    let bytes = serial::encode(&(PROTOCOL_VERSION.to_le_bytes(), body));
    if bytes.len() > MAX_SNAPSHOT_BYTES {
        Err(SnapshotError::TooLarge { limit: MAX_SNAPSHOT_BYTES })
    } else {
        Ok(bytes)
    }
}

/// Reads and validates what [`encode_snapshot`] made.
pub fn decode_snapshot(bytes: &[u8]) -> Result<Snapshot, Refusal> {
    decode(bytes).map(|(snapshot, _)| snapshot)
}

/// The same, and whether the snapshot lacks variables that are for the owner only.
pub fn decode(bytes: &[u8]) -> Result<(Snapshot, bool), Refusal> {
    if bytes.len() > MAX_SNAPSHOT_BYTES {
        return Err(Refusal::Oversized);
    }
    let (&version, body) = bytes.split_first_chunk().ok_or(Refusal::Truncated)?;
    if u16::from_le_bytes(version) != PROTOCOL_VERSION {
        return Err(Refusal::Version(u16::from_le_bytes(version)));
    }
    let body: SelfContained = serial::decode(body)?;
    if body.listed >> QuantizedSnapshot::NUMBERS != 0
        || body.listed.count_ones() as usize != body.numbers.len()
    {
        return Err(Refusal::Malformed);
    }
    let mut numbers = QuantizedSnapshot::blank(body.precision).numbers;
    for (index, number) in
        (0..QuantizedSnapshot::NUMBERS).filter(|index| body.listed >> index & 1 == 1).zip(body.numbers)
    {
        numbers[index] = number;
    }
    let SelfContained { tick, precision, ground, anchor, is_partial, interactions, events, .. } = body;
    let (mut variables, mut packed) = (Shared::default(), Reader::new(&body.variables));
    variables::read(&mut packed, &mut variables)?;
    packed.finish()?;
    let settings = Arc::new(settings_with(&body.settings)?);
    let quantized = QuantizedSnapshot {
        precision,
        numbers,
        flags: Flags { is_grounded: ground.is_some(), is_on_edge: ground == Some(true), is_resting: false },
        attachments: Attachments {
            anchor,
            variables,
            ramps: Shared::default(),
            interactions,
            events,
            names: Shared::default(),
            settings,
        },
    };
    quantized.validate().map(|()| (quantized.snapshot(tick), is_partial)).map_err(|_| Refusal::Malformed)
}

fn changed_settings(mut settings: Settings) -> Vec<(u8, Vec<u8>)> {
    #[derive(Default)]
    struct Collect {
        row: u8,
        changes: Vec<(u8, Vec<u8>)>,
    }
    impl Visitor for Collect {
        fn setting<T: Setting>(&mut self, _: &'static str, value: &mut T, default: &T) {
            if value != default {
                self.changes.push((self.row, serial::encode(value)));
            }
            self.row += 1;
        }
    }
    let mut collect = Collect::default();
    settings.visit(&Settings::default(), &mut collect);
    collect.changes
}

fn settings_with(changes: &[(u8, Vec<u8>)]) -> Result<Settings, Refusal> {
    /// Consumes each change that it can decode, so one that is invalid or out of order is left over.
    struct Apply<'a> {
        row: u8,
        changes: &'a [(u8, Vec<u8>)],
    }
    impl Visitor for Apply<'_> {
        fn setting<T: Setting>(&mut self, _: &'static str, value: &mut T, _: &T) {
            if let [(row, bytes), rest @ ..] = self.changes
                && *row == self.row
                && let Ok(decoded) = serial::decode(bytes)
            {
                (*value, self.changes) = (decoded, rest);
            }
            self.row += 1;
        }
    }
    let (mut settings, mut apply) = (Settings::default(), Apply { row: 0, changes });
    settings.visit(&Settings::default(), &mut apply);
    if apply.changes.is_empty() { Ok(settings) } else { Err(Refusal::Malformed) }
}
