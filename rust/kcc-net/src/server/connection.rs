//! The connection to one client: its packets, and what fits in its byte budget.

use std::cmp::Reverse;

use glam::Vec3;
use kcc_core::data::Shared;
use kcc_core::{Name, PeerId, Tick};

use super::ack_tracker::AckTracker;
use super::bodies::{Bodies, Body};
use super::capture::Captures;
use super::input_buffer::{Arrival, InputBuffer};
use super::relevance::{Audience, Views};
use super::view::View;
use crate::context::Context;
use crate::game::{CharacterId, Game};
use crate::notice::Notice;
use crate::timeline::Epoch;
use crate::wire::input_packet::{self, InputWindow};
use crate::wire::sight::Sight;
use crate::wire::snapshot_packet::{Echo, Header, MAX_BODY_BITS, Packer};
use crate::wire::{MAX_PACKET_BYTES, SnapshotError, Stamp, Token};

/// How long the server keeps sending to a silent client, in seconds. The client may have left the scene.
const MAX_SILENCE_SECONDS: f32 = 1.0;
/// How many round trips an acknowledgement may take before an entry counts as lost.
const ROUND_TRIP_SLACK: f32 = 1.25;
/// The most bits sent to a client in one tick. One ack covers twice as many packets as that makes.
const MAX_BURST_BITS: usize = 16 * MAX_PACKET_BYTES * 8;
/// About what an entry's slot and baseline add to its body, in bits.
const PREFIX_BITS: usize = 4;
/// A client that leaves more closed slots than this unacknowledged has to reconnect.
const MAX_CLOSING: usize = 1 << 14;

#[derive(Debug)]
pub struct Connection {
    pub client: Token,
    server: Token,
    peer: PeerId,
    /// The stamp of the newest packet from the client, and the last tick completed when it arrived.
    echo: Option<(Stamp, Tick)>,
    last_received_frame: i64,
    acks: AckTracker,
    views: Views,
    /// What may still be sent, in bytes. It goes below zero when a send overshoots.
    credit: f32,
}

/// Buffers that every connection uses in turn.
#[derive(Debug, Default)]
pub struct SendBuffers {
    pub bodies: Bodies,
    packer: Packer,
}

/// An entry that is written and waits to be packed.
struct PendingEntry<'a> {
    view: &'a mut View,
    body: Body,
}

impl Connection {
    pub fn new(peer: PeerId, client: Token, server: Token) -> Self {
        let (acks, views) = Default::default();
        Self { client, server, peer, echo: None, last_received_frame: 0, acks, views, credit: 0.0 }
    }

    pub fn token(&self) -> Token {
        self.client.with(self.server)
    }

    pub fn round_trip(&self) -> Option<f32> {
        self.acks.round_trip.get()
    }

    pub fn is_active(&self, context: &Context) -> bool {
        context.frame - self.last_received_frame <= context.config.ticks(MAX_SILENCE_SECONDS).into()
    }

    pub fn must_restart(&self) -> bool {
        self.views.closing.len() > MAX_CLOSING || self.views.next_slot.0 == u32::MAX
    }

    pub fn input_buffer(&mut self, id: CharacterId) -> Option<&mut InputBuffer> {
        self.views.open.get_mut(&id)?.input_buffer.as_deref_mut()
    }

    /// The offsets of a sight, by the names of their characters.
    pub fn named_offsets(&self, sight: &Sight) -> Shared<(Name, Vec3)> {
        let name =
            |slot| Some(self.views.open.values().find(|view| view.slot == slot)?.spawn_info()?.name.clone());
        sight.offsets().filter_map(|(slot, offset)| Some((name(slot)?, offset))).collect()
    }

    pub fn close(&mut self, id: CharacterId) {
        self.views.close(id, &self.acks);
    }

    /// Notes a packet's arrival. Only the newest packet's stamp is echoed, because a reordered one brings no
    /// input that the server lacked.
    pub fn record_arrival(&mut self, context: &Context, stamp: Stamp) {
        let is_newest = self.echo.is_none_or(|(last, _)| stamp.is_after(last)) || !self.is_active(context);
        if is_newest {
            self.echo = Some((stamp, context.tick));
        }
        self.last_received_frame = context.frame;
    }

    pub fn receive_inputs(
        &mut self,
        context: &Context,
        header: &input_packet::Header,
        windows: Vec<InputWindow>,
    ) {
        self.record_arrival(context, header.stamp);
        if let Some(ack) = header.ack {
            self.acks.acknowledge(context, ack);
        }
        let Some(tick) = header.tick_near(context.tick) else { return };
        let is_newest = self.echo.is_some_and(|(stamp, _)| stamp == header.stamp);
        let arrival = Arrival { tick, sight: header.sight.as_ref(), is_newest };
        for window in windows {
            if let Some(input_buffer) =
                self.views.owned.get(&window.slot).copied().and_then(|id| self.input_buffer(id))
            {
                input_buffer.accept(context, arrival, window);
            }
        }
    }

    /// Sends this tick's packets: at least one, since the client's clock needs it, unless the client has gone silent.
    pub fn send(
        &mut self,
        context: &mut Context,
        game: &mut impl Game,
        captures: &Captures,
        buffers: &mut SendBuffers,
    ) {
        let Some((stamp, received_at)) = self.echo.filter(|_| self.is_active(context)) else {
            return self.views.forget_review();
        };
        self.views.update(game, Audience { context, peer: self.peer, acks: &self.acks, captures });
        let (budget, first) = (self.refill(context), self.acks.next());
        let patience = context.config.ticks(self.round_trip().unwrap_or(0.0) * ROUND_TRIP_SLACK) + 2;
        let since = context.tick - patience;
        let views = self
            .views
            .open
            .values_mut()
            .filter(|view| !view.is_under_way(since))
            .chain(&mut self.views.closing);
        let (entries, is_complete) = write_entries(context, views, budget, &mut buffers.bodies);

        let echo = Echo { stamp, age: context.tick.0.saturating_sub(received_at.0) };
        let mut entries = entries.into_iter().peekable();
        let mut epoch = Some(context.timeline.latest())
            .filter(|latest| *latest != Epoch::UNSCALED && Some(latest.start) != self.acks.epoch);
        loop {
            let sequence = self.acks.next();
            let header = Header {
                client: self.client,
                server: self.server,
                sequence,
                tick: context.tick,
                echo,
                epoch,
            };
            buffers.packer.begin(&header, self.acks.allows_brief_header(context.tick));
            let waiting = entries.len();
            while let Some(entry) = entries.next_if(|entry| buffers.packer.has_room_for(&entry.body.range)) {
                buffers.packer.add(
                    entry.view.slot,
                    entry.body.baseline_age,
                    &buffers.bodies.bits,
                    entry.body.range,
                );
                entry.view.record(context, sequence);
            }
            let is_last = is_complete && entries.peek().is_none();
            let packet = buffers.packer.finish(is_last.then_some((sequence - first) as u32));
            self.credit -= packet.len() as f32;
            self.acks.record(context, epoch.map(|epoch| epoch.start));
            // The largest entries fit only in a packet with no epoch.
            epoch.take_if(|_| entries.len() == waiting);
            context.send(game, self.peer, packet);
            if entries.peek().is_none() {
                break;
            }
        }
    }

    /// Adds one send's share of the budget to the credit, and returns the bits that may go out now.
    fn refill(&mut self, context: &Context) -> usize {
        let config = &context.config;
        if config.bytes_per_second == 0 {
            self.credit = 0.0;
            return MAX_BURST_BITS;
        }
        let sends =
            if config.send_rate == 0 { config.tick_rate } else { config.send_rate.min(config.tick_rate) };
        let share = config.bytes_per_second as f32 / sends as f32;
        // Debt is capped. Otherwise a period in which the client's own characters exceed the budget would
        // starve the others long afterwards.
        self.credit = (self.credit + share).clamp(-(MAX_PACKET_BYTES as f32), 2.0 * share);
        ((self.credit * 8.0) as usize).min(MAX_BURST_BITS)
    }
}

/// Writes entries in order of priority until the budget is spent, and returns them in order of slot. It also says
/// whether all the urgent ones are among them.
fn write_entries<'a>(
    context: &mut Context,
    views: impl Iterator<Item = &'a mut View>,
    budget_bits: usize,
    bodies: &mut Bodies,
) -> (Vec<PendingEntry<'a>>, bool) {
    let mut entries = Vec::with_capacity(views.size_hint().1.unwrap_or(0));
    entries.extend(
        views.filter(|view| view.needs_entry()).map(|view| PendingEntry { view, body: Body::default() }),
    );
    let mut spent = 0;
    let all_fit = entries.iter_mut().all(|entry| {
        entry.body = entry.view.write(context, bodies);
        spent += entry.body.range.len() + PREFIX_BITS;
        spent < budget_bits && entry.body.range.len() <= MAX_BODY_BITS
    });
    let is_complete = all_fit || keep_foremost(context, &mut entries, budget_bits, bodies);
    entries.sort_unstable_by_key(|entry| entry.view.slot);
    (entries, is_complete)
}

/// Keeps the entries of the highest priority that fit the budget, and says whether all the urgent ones are among them.
fn keep_foremost(
    context: &mut Context,
    entries: &mut Vec<PendingEntry>,
    budget_bits: usize,
    bodies: &mut Bodies,
) -> bool {
    // The bits of a positive number sort as it does.
    let rank = |view: &View| Reverse((view.is_owner() || view.is_urgent(), view.priority().to_bits()));
    entries.sort_by_cached_key(|entry| rank(entry.view));
    let (mut spent, mut is_complete) = (0, true);
    entries.retain_mut(|entry| {
        let is_urgent = entry.view.is_urgent();
        if spent >= if is_urgent { MAX_BURST_BITS } else { budget_bits } && !entry.view.is_owner() {
            is_complete &= !is_urgent;
            return false;
        }
        if entry.body.range.is_empty() {
            entry.body = entry.view.write(context, bodies);
        }
        let fits = entry.body.range.len() <= MAX_BODY_BITS;
        if fits {
            spent += entry.body.range.len() + PREFIX_BITS;
        } else if let Some(spawn_info) = entry.view.spawn_info() {
            let error = SnapshotError::TooLarge { limit: MAX_BODY_BITS / 8 };
            context.notices.post(Notice::Unsendable { character: spawn_info.name.clone(), error });
        }
        fits
    });
    is_complete
}
