//! The connection to one client: which characters are relevant to it, and which fit in its byte budget.

use std::collections::BTreeMap;
use std::ops::Range;

use glam::Vec3;
use kcc_core::{PeerId, Tick};

use super::ack_tracker::AckTracker;
use super::capture::Captures;
use super::input_buffer::{Arrival, InputBuffer};
use super::view::View;
use crate::context::Context;
use crate::game::{Carrier, CharacterId, Game};
use crate::notice::Notice;
use crate::timeline::Epoch;
use crate::wire::bits::Writer;
use crate::wire::input_packet::{self, InputWindow};
use crate::wire::snapshot_packet::{Echo, Header, MAX_BODY_BITS, Packer};
use crate::wire::{MAX_PACKET_BYTES, Slot, SnapshotError, Stamp, Token};

/// How long the server keeps sending to a silent client, in seconds. The client may have left the scene.
const MAX_SILENCE_SECONDS: f32 = 1.0;
/// A character stops being relevant at the range, and starts at this share of it, so that one on the boundary
/// does not flicker.
const ENTRY_SHARE: f32 = 0.95;
/// When the budget is short, a character at this distance, in metres, is sent half as often as one nearby.
const HALF_PRIORITY_DISTANCE: f32 = 10.0;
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
    views: BTreeMap<CharacterId, View>,
    closing: Vec<View>,
    owned: BTreeMap<Slot, CharacterId>,
    next_slot: Slot,
    /// What may still be sent, in bytes. It goes below zero when a send overshoots.
    credit: f32,
}

/// Buffers that every connection uses in turn.
#[derive(Debug, Default)]
pub struct SendBuffers {
    bodies: Writer,
    packer: Packer,
    centers: Vec<Vec3>,
    seen: Vec<CharacterId>,
}

/// An entry that is written and waits to be packed.
struct PendingEntry<'a> {
    view: &'a mut View,
    baseline_age: u32,
    body: Range<usize>,
}

impl Connection {
    pub fn new(peer: PeerId, client: Token, server: Token) -> Self {
        let (acks, views, closing, owned, next_slot) = Default::default();
        Self {
            client,
            server,
            peer,
            echo: None,
            last_received_frame: 0,
            acks,
            views,
            closing,
            owned,
            next_slot,
            credit: 0.0,
        }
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
        self.closing.len() > MAX_CLOSING || self.next_slot.0 == u32::MAX
    }

    pub fn input_buffer(&mut self, id: CharacterId) -> Option<&mut InputBuffer> {
        self.views.get_mut(&id)?.input_buffer.as_deref_mut()
    }

    pub fn close(&mut self, id: CharacterId) {
        if let Some(view) = self.views.remove(&id) {
            self.owned.remove(&view.slot);
            self.closing.push(view.closed(&self.acks));
        }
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
                self.owned.get(&window.slot).copied().and_then(|id| self.input_buffer(id))
            {
                input_buffer.accept(context, arrival, window);
            }
        }
    }

    /// Sends this tick's packets: at least one, since the client's clock needs it.
    pub fn send(
        &mut self,
        context: &mut Context,
        game: &mut impl Game,
        captures: &Captures,
        buffers: &mut SendBuffers,
    ) {
        let Some((stamp, received_at)) = self.echo else { return };
        self.update_views(context, game, captures, buffers);
        self.closing.retain_mut(|view| {
            view.confirm(&self.acks);
            view.needs_entry()
        });
        let budget = self.refill(context);
        let views = self.views.values_mut().chain(&mut self.closing);
        let entries = write_entries(context, views, budget, &mut buffers.bodies);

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
            let packet = buffers.packer.finish();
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

    /// Opens and closes views, so that there is one for each character that the client may know of.
    fn update_views(
        &mut self,
        context: &Context,
        game: &mut impl Game,
        captures: &Captures,
        buffers: &mut SendBuffers,
    ) {
        let range = if context.config.range > 0.0 { context.config.range } else { f32::INFINITY };
        buffers.centers.clear();
        buffers
            .centers
            .extend(captures.iter().filter(|each| each.1.owner() == self.peer).map(|each| each.1.position));
        buffers.seen.clear();
        for (id, capture) in captures.iter() {
            let is_owner = capture.owner() == self.peer;
            if !is_owner && capture.carrier == Carrier::External {
                continue;
            }
            let distances = buffers.centers.iter().map(|center| center.distance(capture.position));
            let distance = if is_owner { 0.0 } else { distances.fold(f32::INFINITY, f32::min) };
            let is_near =
                distance <= range * ENTRY_SHARE || (distance <= range && self.views.contains_key(&id));
            if is_near && game.is_visible(id, self.peer) {
                buffers.seen.push(id);
                self.ensure_view(id, is_owner);
                let Some(view) = self.views.get_mut(&id) else { continue };
                view.update(capture, &self.acks);
                view.confirm(&self.acks);
                let nearness =
                    if distance.is_finite() { 1.0 / (1.0 + distance / HALF_PRIORITY_DISTANCE) } else { 1.0 };
                view.priority = if view.needs_entry() { view.priority + nearness } else { 0.0 };
            }
        }
        if buffers.seen.len() < self.views.len() {
            let unseen = self.views.keys().filter(|id| buffers.seen.binary_search(id).is_err());
            for id in unseen.copied().collect::<Vec<_>>() {
                self.close(id);
            }
        }
    }

    fn ensure_view(&mut self, id: CharacterId, is_owner: bool) {
        if self.views.get(&id).is_some_and(|view| view.is_owner() == is_owner) {
            return;
        }
        self.close(id);
        let slot = self.next_slot;
        self.next_slot = Slot(slot.0.saturating_add(1));
        self.views.insert(id, View::new(slot, is_owner));
        if is_owner {
            self.owned.insert(slot, id);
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

/// Writes entries in order of priority until the budget is spent, and returns them in order of slot.
fn write_entries<'a>(
    context: &mut Context,
    views: impl Iterator<Item = &'a mut View>,
    budget_bits: usize,
    bodies: &mut Writer,
) -> Vec<PendingEntry<'a>> {
    let rank = |view: &View| {
        if view.is_owner() || view.spawn_info().is_none() { f32::INFINITY } else { view.priority }
    };
    let mut entries: Vec<_> = views
        .filter(|view| view.needs_entry())
        .map(|view| PendingEntry { view, baseline_age: 0, body: 0..0 })
        .collect();
    entries.sort_by(|a, b| rank(b.view).total_cmp(&rank(a.view)));
    bodies.truncate(0);
    let mut spent = 0;
    entries.retain_mut(|entry| {
        if spent >= budget_bits && !entry.view.is_owner() {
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
    entries
}
