//! The snapshot packet, which a server sends to each client.

use std::ops::Range;

use kcc_core::Tick;

use super::bits::{Reader, Writer};
use super::guess::Baseline;
use super::quantized::QuantizedSnapshot;
use super::spawn_info::{Glossary, SpawnInfo};
use super::{Kind, LowBits, MAX_PACKET_BYTES, Refusal, Slot, Stamp, Token, delta};
use crate::timeline::Epoch;

/// Enough for 17 years at a thousand packets a second.
const SEQUENCE_BITS: u32 = 39;
/// The most bits that an entry's slot and baseline take, with the three bits that end the packet.
const MAX_PREFIX_BITS: usize = 2 * 65 + 5;
/// The most packets of one tick that a client can be told it has all of, and the bits that it takes to say so.
pub const MAX_PACKETS_IN_A_TICK: usize = 64;
const MAX_TRAILER_BITS: usize = 14;
/// The most bits that a header takes, without an epoch.
const MAX_HEADER_BITS: usize = 183;
/// The most bits in the body of an entry. Such a body fits in a packet of its own.
pub const MAX_BODY_BITS: usize = MAX_PACKET_BYTES * 8 - MAX_HEADER_BITS - MAX_PREFIX_BITS;

/// A header is brief while the client is known to have a packet that is fewer ticks and packets old than this.
pub const BRIEF_SPAN: i64 = 1000;

type BriefSequence = LowBits<12>;
type BriefTick = LowBits<16>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Header {
    pub client: Token,
    pub server: Token,
    pub sequence: i64,
    pub tick: Tick,
    pub echo: Echo,
    /// Sent from a change of the time scale until it is acknowledged.
    pub epoch: Option<Epoch>,
}

/// When the client's newest packet arrived. The client synchronizes its clock with this.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Echo {
    pub stamp: Stamp,
    /// How many ticks the server has run since.
    pub age: u32,
}

/// What a packet holds for one slot. An entry with no spawn info, action ack or snapshot closes the slot.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub slot: Slot,
    pub spawn_info: Option<SpawnInfo>,
    /// The serial of the last reliable action that the server has, if the client has input authority.
    pub action_ack: Option<u32>,
    pub quantized: Option<QuantizedSnapshot>,
    /// In place of a snapshot: the client's digest of this tick was right.
    pub is_confirmation: bool,
    /// The tick of the baseline that the snapshot was written against.
    pub baseline: Option<Tick>,
}

impl Entry {
    pub fn closes_slot(&self) -> bool {
        self.spawn_info.is_none() && self.action_ack.is_none() && self.quantized.is_none()
    }
}

/// Writes the part of an entry that does not depend on its place in a packet.
pub fn write_body(
    out: &mut Writer,
    spawn_info: Option<&SpawnInfo>,
    action_ack: Option<u32>,
    quantized: Option<(&QuantizedSnapshot, Option<Baseline>)>,
    tick: Tick,
) {
    // Most entries hold only a snapshot, so that case takes a single bit.
    if out.flag(spawn_info.is_some() || action_ack.is_some() || quantized.is_none()) {
        out.flag(false);
        out.flag(spawn_info.is_some());
        out.flag(action_ack.is_some());
        out.flag(quantized.is_some());
    }
    if let Some(spawn_info) = spawn_info {
        spawn_info.write(out);
    }
    if let Some(serial) = action_ack {
        out.golomb(serial, 2);
    }
    if let Some((quantized, baseline)) = quantized {
        delta::write(out, quantized, baseline, tick);
    }
}

/// Writes the body that tells a character's owner that it has predicted this tick exactly.
pub fn write_confirmation(out: &mut Writer, action_ack: u32) {
    out.bits(0b11, 2);
    out.golomb(action_ack, 2);
}

/// A packet being filled with entries, in ascending order of their slots.
#[derive(Debug, Default)]
pub struct Packer {
    out: Writer,
    next_slot: u32,
    baseline_age: u32,
}

impl Packer {
    /// A brief header has only the low bits of the sequence number and the tick, and one token.
    pub fn begin(&mut self, header: &Header, is_brief: bool) {
        (self.next_slot, self.baseline_age) = (0, 0);
        Kind::Snapshot.begin(&mut self.out);
        if self.out.flag(is_brief) {
            header.client.with(header.server).write(&mut self.out);
            BriefSequence::of(header.sequence).write(&mut self.out);
            BriefTick::of(header.tick.0.into()).write(&mut self.out);
        } else {
            header.client.write(&mut self.out);
            header.server.write(&mut self.out);
            self.out.bits(header.sequence as u64, SEQUENCE_BITS);
            self.out.bits(header.tick.0.into(), u32::BITS);
        }
        self.out.flag(header.epoch.is_some());
        header.echo.stamp.write(&mut self.out);
        self.out.golomb(header.echo.age, 0);
        if let Some(Epoch { start, time, scale }) = header.epoch {
            let words =
                [start.0, time.to_bits() as u32, (time.to_bits() >> u32::BITS) as u32, scale.to_bits()];
            words.into_iter().for_each(|word| self.out.bits(word.into(), u32::BITS));
        }
    }

    pub fn has_room_for(&self, body: &Range<usize>) -> bool {
        self.out.len() + body.len() + MAX_PREFIX_BITS <= MAX_PACKET_BYTES * 8
    }

    /// Adds an entry, given where its body is in `bodies` and, if it has a snapshot, how many ticks old the baseline of
    /// that is (0 for none).
    pub fn add(&mut self, slot: Slot, baseline_age: Option<u32>, bodies: &Writer, body: Range<usize>) {
        let baseline_age = baseline_age.unwrap_or(self.baseline_age);
        if !self.out.flag((slot.0, baseline_age) == (self.next_slot, self.baseline_age)) {
            self.out.flag(true);
            self.out.golomb(slot.0.wrapping_sub(self.next_slot), 0);
            if self.out.flag(baseline_age != self.baseline_age) {
                self.out.golomb(baseline_age, 3);
            }
        }
        self.out.append(bodies, body);
        (self.next_slot, self.baseline_age) = (slot.0.wrapping_add(1), baseline_age);
    }

    /// Ends the packet. The last of a tick that leaves out nothing which the client awaits says how many came before it.
    pub fn finish(&mut self, earlier_packets: Option<u32>) -> &[u8] {
        self.out.bits(0, 2);
        let has_room = self.out.len() + MAX_TRAILER_BITS <= MAX_PACKET_BYTES * 8;
        let count = earlier_packets.filter(|&count| has_room && (count as usize) < MAX_PACKETS_IN_A_TICK);
        if let (true, Some(count)) = (self.out.flag(count.is_some()), count) {
            self.out.golomb(count, 0);
        }
        self.out.bytes()
    }
}

impl Header {
    /// `newest` is the header of the newest packet of this client's connection.
    pub fn read(from: &mut Reader, newest: Option<&Self>) -> Result<Self, Refusal> {
        let (client, server, sequence, tick) = if from.flag()? {
            let token = Token::read(from)?;
            let known = newest.filter(|it| it.client.with(it.server) == token).ok_or(Refusal::Outdated)?;
            let sequence = BriefSequence::read(from)?.near(known.sequence);
            let tick = u32::try_from(BriefTick::read(from)?.near(known.tick.0.into()));
            (known.client, known.server, sequence, Tick(tick.map_err(|_| Refusal::Malformed)?))
        } else {
            let (client, server) = (Token::read(from)?, Token::read(from)?);
            (client, server, from.bits(SEQUENCE_BITS)? as i64, Tick(from.bits(u32::BITS)? as u32))
        };
        let has_epoch = from.flag()?;
        let echo = Echo { stamp: Stamp::read(from)?, age: from.golomb(0)? };
        let epoch = has_epoch.then(|| read_epoch(from, tick)).transpose()?;
        Ok(Self { client, server, sequence, tick, echo, epoch })
    }
}

fn read_epoch(from: &mut Reader, tick: Tick) -> Result<Epoch, Refusal> {
    let mut word = || from.bits(u32::BITS);
    let (start, time) = (Tick(word()? as u32), f64::from_bits(word()? | word()? << u32::BITS));
    let epoch = Epoch { start, time, scale: f32::from_bits(word()? as u32) };
    epoch.is_valid_at(tick).then_some(epoch).ok_or(Refusal::Malformed)
}

/// Reads the rest of the packet of `tick`: its entries, and what [`Packer::finish`] was given. `find` gives a slot's
/// baseline of an earlier tick.
pub fn read_entries<'a>(
    mut from: Reader,
    tick: Tick,
    glossary: &mut Glossary,
    find: impl Fn(Slot, Tick) -> Option<Baseline<'a>>,
) -> Result<(Vec<Entry>, Option<usize>), Refusal> {
    let (mut entries, mut next_slot, mut baseline_age) = (Vec::new(), 0_u32, 0);
    loop {
        let is_usual = from.flag()?;
        if !is_usual && !from.flag()? {
            break;
        }
        let skipped = if is_usual { 0 } else { from.golomb(0)? };
        let slot = Slot(next_slot.checked_add(skipped).ok_or(Refusal::Malformed)?);
        next_slot = slot.0.saturating_add(1);
        if !is_usual && from.flag()? {
            baseline_age = from.golomb(3)?;
        }
        let is_snapshot_alone = !from.flag()?;
        let is_confirmation = !is_snapshot_alone && from.flag()?;
        let [has_spawn_info, has_action_ack, has_snapshot] = if is_snapshot_alone || is_confirmation {
            [false, is_confirmation, is_snapshot_alone]
        } else {
            [from.flag()?, from.flag()?, from.flag()?]
        };
        let spawn_info = has_spawn_info.then(|| SpawnInfo::read(&mut from, glossary)).transpose()?;
        let action_ack = has_action_ack.then(|| from.golomb(2)).transpose()?;
        let baseline = (has_snapshot && baseline_age > 0).then(|| tick - baseline_age);
        let found = baseline.map(|tick| find(slot, tick).ok_or(Refusal::Outdated)).transpose()?;
        let quantized = has_snapshot.then(|| delta::read(&mut from, found, tick)).transpose()?;
        entries.push(Entry { slot, spawn_info, action_ack, quantized, is_confirmation, baseline });
    }
    let earlier_packets = from.flag()?.then(|| from.count(MAX_PACKETS_IN_A_TICK - 1)).transpose()?;
    from.finish().map(|()| (entries, earlier_packets))
}
