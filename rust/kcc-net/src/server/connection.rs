//! What one client may see, and how much of it fits in its budget.

use std::collections::BTreeMap;
use std::ops::Range;

use glam::Vec3;
use kcc_core::{PeerId, Tick};

use super::capture::Captures;
use super::inbox::{Arrival, Inbox};
use super::ledger::Ledger;
use super::view::View;
use crate::context::Context;
use crate::wire::bits::Writer;
use crate::wire::report::{self, Wishes};
use crate::wire::update::{Echo, Header, MAX_BODY_BITS, Packer};
use crate::wire::{MAX_PACKET_BYTES, Slot, SnapshotError, Stamp, Token};
use crate::{Carrier, CharacterId, Game, Notice};

/// How long a silent client is still sent to, in seconds. It may have left the scene that listens.
const MAX_SILENCE_SECONDS: f32 = 1.0;
/// A character leaves the view at the range, and enters at this share of it, so that the edge does not flicker.
const ENTRY_SHARE: f32 = 0.95;
/// At this distance, in metres, a character gets half the updates of one at hand when the budget is short.
const HALF_URGENCY_DISTANCE: f32 = 10.0;
/// The most that goes to a client at once, in bits. One acknowledgement covers twice as many packets.
const MAX_BURST_BITS: usize = 16 * MAX_PACKET_BYTES * 8;
/// About what an entry's slot and baseline add to its body, in bits.
const LINKS_BITS: usize = 8;
/// A client that leaves more closed slots than this unconfirmed is made to start again.
const MAX_CLOSING: usize = 1 << 14;

#[derive(Debug)]
pub struct Connection {
    pub client: Token,
    server: Token,
    peer: PeerId,
    /// The newest report's stamp, and the last tick completed when it came.
    echo: Option<(Stamp, Tick)>,
    heard_in: i64,
    ledger: Ledger,
    views: BTreeMap<CharacterId, View>,
    closing: Vec<View>,
    owned: BTreeMap<Slot, CharacterId>,
    next_slot: Slot,
    /// What may still be sent, in bytes. It goes below zero when a send overshoots.
    credit: f32,
}

/// Buffers that every connection uses in turn.
#[derive(Debug, Default)]
pub struct Workbench {
    bodies: Writer,
    packer: Packer,
    centers: Vec<Vec3>,
    seen: Vec<CharacterId>,
}

/// An entry that is written and waits to be packed.
struct Draft<'a> {
    view: &'a mut View,
    baseline_age: u32,
    body: Range<usize>,
}

impl Connection {
    pub fn new(peer: PeerId, client: Token, server: Token) -> Self {
        let (ledger, views, closing, owned, next_slot) = Default::default();
        Self {
            client,
            server,
            peer,
            echo: None,
            heard_in: 0,
            ledger,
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
        self.ledger.round_trip.get()
    }

    pub fn is_listening(&self, context: &Context) -> bool {
        context.frame - self.heard_in <= context.config.ticks(MAX_SILENCE_SECONDS).into()
    }

    pub fn is_hopeless(&self) -> bool {
        self.closing.len() > MAX_CLOSING || self.next_slot.0 == u32::MAX
    }

    pub fn inbox(&mut self, id: CharacterId) -> Option<&mut Inbox> {
        self.views.get_mut(&id)?.inbox.as_deref_mut()
    }

    pub fn close(&mut self, id: CharacterId) {
        if let Some(view) = self.views.remove(&id) {
            self.owned.remove(&view.slot);
            self.closing.push(view.closed(&self.ledger));
        }
    }

    /// Notes a packet's arrival. Only the newest is echoed, since it is the first that the server could use.
    pub fn hear(&mut self, context: &Context, stamp: Stamp) {
        let is_newest = self.echo.is_none_or(|(last, _)| stamp.is_after(last)) || !self.is_listening(context);
        if is_newest {
            self.echo = Some((stamp, context.tick));
        }
        self.heard_in = context.frame;
    }

    pub fn hear_report(&mut self, context: &Context, header: &report::Header, all_wishes: Vec<Wishes>) {
        self.hear(context, header.stamp);
        if let Some(ack) = header.ack {
            self.ledger.acknowledge(context, ack);
        }
        let Some(tick) = header.tick_near(context.tick) else { return };
        let is_newest = self.echo.is_some_and(|(stamp, _)| stamp == header.stamp);
        let arrival = Arrival { tick, seen_age: header.seen_age, is_newest };
        for wishes in all_wishes {
            if let Some(inbox) = self.owned.get(&wishes.slot).copied().and_then(|id| self.inbox(id)) {
                inbox.accept(context, arrival, wishes);
            }
        }
    }

    /// Sends this tick's packets: at least one, since the client's clock needs it.
    pub fn send(
        &mut self,
        context: &mut Context,
        game: &mut impl Game,
        captures: &Captures,
        bench: &mut Workbench,
    ) {
        let Some((stamp, heard_at)) = self.echo else { return };
        self.update_views(context, game, captures, bench);
        self.closing.retain_mut(|view| {
            view.confirm(&self.ledger);
            view.has_news()
        });
        let budget = self.refill(context);
        let views = self.views.values_mut().chain(&mut self.closing);
        let drafts = draft(context, views, budget, &mut bench.bodies);

        let echo = Echo { stamp, age: context.tick.0.saturating_sub(heard_at.0) };
        let mut drafts = drafts.into_iter().peekable();
        loop {
            let sequence = self.ledger.next();
            bench.packer.begin(&Header {
                client: self.client,
                server: self.server,
                sequence,
                tick: context.tick,
                echo,
            });
            while let Some(draft) = drafts.next_if(|draft| bench.packer.has_room_for(&draft.body)) {
                bench.packer.add(draft.view.slot, draft.baseline_age, &bench.bodies, draft.body);
                draft.view.record(sequence, context.tick);
            }
            let packet = bench.packer.finish();
            self.credit -= packet.len() as f32;
            self.ledger.record(context.frame);
            context.send(game, self.peer, packet);
            if drafts.peek().is_none() {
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
        bench: &mut Workbench,
    ) {
        let range = if context.config.range > 0.0 { context.config.range } else { f32::INFINITY };
        bench.centers.clear();
        bench
            .centers
            .extend(captures.iter().filter(|each| each.1.owner() == self.peer).map(|each| each.1.position));
        bench.seen.clear();
        for (id, capture) in captures.iter() {
            let is_owner = capture.owner() == self.peer;
            if !is_owner && capture.carrier == Carrier::External {
                continue;
            }
            let distances = bench.centers.iter().map(|center| center.distance(capture.position));
            let distance = if is_owner { 0.0 } else { distances.fold(f32::INFINITY, f32::min) };
            let is_near =
                distance <= range * ENTRY_SHARE || (distance <= range && self.views.contains_key(&id));
            if is_near && game.is_visible(id, self.peer) {
                bench.seen.push(id);
                self.ensure_view(id, is_owner);
                let Some(view) = self.views.get_mut(&id) else { continue };
                view.show(capture, &self.ledger);
                view.confirm(&self.ledger);
                let nearness =
                    if distance.is_finite() { 1.0 / (1.0 + distance / HALF_URGENCY_DISTANCE) } else { 1.0 };
                view.urgency = if view.has_news() { view.urgency + nearness } else { 0.0 };
            }
        }
        if bench.seen.len() < self.views.len() {
            let unseen = self.views.keys().filter(|id| bench.seen.binary_search(id).is_err());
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
        // Debt is capped, or a spell of owned characters alone over the budget would starve the rest for long.
        self.credit = (self.credit + share).clamp(-(MAX_PACKET_BYTES as f32), 2.0 * share);
        ((self.credit * 8.0) as usize).min(MAX_BURST_BITS)
    }
}

/// Writes the most urgent entries until the budget is spent, and returns them in the order of their slots.
fn draft<'a>(
    context: &mut Context,
    views: impl Iterator<Item = &'a mut View>,
    budget_bits: usize,
    bodies: &mut Writer,
) -> Vec<Draft<'a>> {
    let rank =
        |view: &View| if view.is_owner() || view.briefing().is_none() { f32::INFINITY } else { view.urgency };
    let mut drafts: Vec<_> = views
        .filter(|view| view.has_news())
        .map(|view| Draft { view, baseline_age: 0, body: 0..0 })
        .collect();
    drafts.sort_by(|a, b| rank(b.view).total_cmp(&rank(a.view)));
    bodies.truncate(0);
    let mut spent = 0;
    drafts.retain_mut(|draft| {
        if spent >= budget_bits && !draft.view.is_owner() {
            return false;
        }
        let start = bodies.len();
        draft.baseline_age = draft.view.write(context, bodies);
        draft.body = start..bodies.len();
        let fits = draft.body.len() <= MAX_BODY_BITS;
        if fits {
            spent += draft.body.len() + LINKS_BITS;
        } else if let Some(briefing) = draft.view.briefing() {
            let error = SnapshotError::TooLarge { limit: MAX_BODY_BITS / 8 };
            context.notices.post(Notice::Unsendable { character: briefing.name.clone(), error });
            bodies.truncate(start);
        }
        fits
    });
    drafts.sort_unstable_by_key(|draft| draft.view.slot);
    drafts
}
