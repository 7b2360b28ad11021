//! The connection to one client: its packets, and what fits in its byte budget.

use std::cmp::Reverse;
use std::ops::Range;

use kcc_core::{PeerId, Tick};

use super::ack_tracker::AckTracker;
use super::capture::Captures;
use super::input_buffer::{Arrival, InputBuffer};
use super::relevance::{Audience, Views};
use super::view::View;
use crate::context::Context;
use crate::game::{CharacterId, Game};
use crate::notice::Notice;
use crate::timeline::Epoch;
use crate::wire::bits::Writer;
use crate::wire::input_packet::{self, InputWindow};
use crate::wire::snapshot_packet::{Echo, Header, MAX_BODY_BITS, Packer};
use crate::wire::{MAX_PACKET_BYTES, SnapshotError, Stamp, Token};

/// How long the server keeps sending to a silent client, in seconds. The client may have left the scene.
const MAX_SILENCE_SECONDS: f32 = 1.0;
/// How many round trips an acknowledgement may take before an entry counts as lost.
const ROUND_TRIP_SLACK: f32 = 1.25;
/// The most bits sent to a client in one tick. One ack covers twice as many packets as that makes.
const MAX_BURST_BITS: usize = 16 * MAX_PACKET_BYTES * 8;
/// About what an entry's slot and baseline add to its body, in bits.
const PREFIX_BITS: usize = 8;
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
    bodies: Writer,
    packer: Packer,
}

/// An entry that is written and waits to be packed.
struct PendingEntry<'a> {
    view: &'a mut View,
    baseline_age: u32,
    body: Range<usize>,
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
        let arrival = Arrival { tick, seen_age: header.seen_age, is_newest };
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
            buffers.packer.begin(&Header {
                client: self.client,
                server: self.server,
                sequence,
                tick: context.tick,
                echo,
                epoch,
            });
            let waiting = entries.len();
            while let Some(entry) = entries.next_if(|entry| buffers.packer.has_room_for(&entry.body)) {
                buffers.packer.add(entry.view.slot, entry.baseline_age, &buffers.bodies, entry.body);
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
    bodies: &mut Writer,
) -> (Vec<PendingEntry<'a>>, bool) {
    let rank = |view: &View| {
        let priority =
            if view.is_owner() || view.spawn_info().is_none() { f32::INFINITY } else { view.priority };
        // The bits of a positive number sort as it does.
        Reverse((view.is_owner() || view.is_urgent(), priority.to_bits()))
    };
    let mut entries: Vec<_> = views
        .filter(|view| view.needs_entry())
        .map(|view| PendingEntry { view, baseline_age: 0, body: 0..0 })
        .collect();
    entries.sort_by_cached_key(|entry| rank(entry.view));
    bodies.truncate(0);
    let (mut spent, mut is_complete) = (0, true);
    entries.retain_mut(|entry| {
        let is_urgent = entry.view.is_urgent();
        if spent >= if is_urgent { MAX_BURST_BITS } else { budget_bits } && !entry.view.is_owner() {
            is_complete &= !is_urgent;
            return false;
        }
        let start = bodies.len();
        entry.baseline_age = entry.view.write(context, bodies);
        entry.body = start..bodies.len();
        let fits = entry.body.len() <= MAX_BODY_BITS;
        if fits {
            spent += entry.body.len() + PREFIX_BITS;
        } else if let Some(spawn_info) = entry.view.spawn_info() {
            let error = SnapshotError::TooLarge { limit: MAX_BODY_BITS / 8 };
            context.notices.post(Notice::Unsendable { character: spawn_info.name.clone(), error });
            bodies.truncate(start);
        }
        fits
    });
    entries.sort_unstable_by_key(|entry| entry.view.slot);
    (entries, is_complete)
}
