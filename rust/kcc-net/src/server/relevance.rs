//! Which characters and entities one client is told of.

use std::collections::BTreeMap;

use glam::Vec3;
use kcc_core::PeerId;

use super::ack_tracker::AckTracker;
use super::capture::{Capture, Captures};
use super::view::View;
use crate::context::Context;
use crate::game::{Carrier, CharacterId, Game, Viewpoint};
use crate::wire::Slot;
use crate::wire::spawn_info::Labels;

/// Something stops being relevant at the range, and starts at this share of it, so that one on the boundary does not
/// flicker.
const ENTRY_SHARE: f32 = 0.95;
/// When the budget is short, something at this distance, in metres, is sent half as often as one nearby.
const HALF_PRIORITY_DISTANCE: f32 = 10.0;
/// Something behind a player is sent this share as often, unless it is within so many metres and could be bumped into.
const BEHIND_SHARE: f32 = 0.4;
const BUMP_DISTANCE: f32 = 5.0;
/// The resting entities are looked at after this many seconds, or once a viewpoint has gone this many
/// metres.
const REVIEW_SECONDS: f32 = 0.5;
const REVIEW_DISTANCE: f32 = 3.0;
/// For how long an entity counts as predicted after that was last seen to be so, in seconds.
const PREDICTED_SECONDS: f32 = 2.5;

/// One client's views.
#[derive(Debug, Default)]
pub struct Views {
    /// Those of the characters, and of the entities that the client has yet to hear something of.
    pub open: BTreeMap<CharacterId, View>,
    /// Those of the other entities, which a send does not look at.
    settled: BTreeMap<CharacterId, View>,
    pub closing: Vec<View>,
    pub owned: BTreeMap<Slot, CharacterId>,
    pub next_slot: Slot,
    labels: Labels,
    /// Those of the client's characters, and those that the game has given it.
    viewpoints: Vec<Viewpoint>,
    /// The frame of the last look at all entities, and what those were then.
    reviewed: Option<(i64, Vec<Viewpoint>)>,
}

/// What the views of one client are brought up to date with.
#[derive(Clone, Copy)]
pub struct Audience<'a> {
    pub context: &'a Context,
    pub peer: PeerId,
    pub acks: &'a AckTracker,
    pub captures: &'a Captures,
}

impl Views {
    pub fn close(&mut self, id: CharacterId, acks: &AckTracker) {
        if let Some(view) = self.open.remove(&id).or_else(|| self.settled.remove(&id)) {
            self.owned.remove(&view.slot);
            self.closing.push(view.closed(acks));
        }
    }

    /// Opens and closes views, so that there is one for each character and entity that the client may know of.
    pub fn update(&mut self, game: &mut impl Game, audience: Audience) {
        let Audience { context, peer, acks, captures } = audience;
        self.open.values().for_each(View::prefetch);
        self.viewpoints.clear();
        let own = captures.characters().filter(|each| each.1.owner() == peer);
        self.viewpoints.extend(own.map(|each| Viewpoint::new(each.1.position, each.1.facing)));
        game.add_viewpoints(peer, &mut self.viewpoints);
        captures.characters().for_each(|(id, capture)| self.examine(game, audience, id, capture));

        if captures.has_entities() && self.is_review_due(context) {
            captures.entities().for_each(|(id, capture)| self.examine(game, audience, id, capture));
        } else if captures.has_entities() {
            let unsettled = self.open.keys().filter(|id| !captures.fresh.contains(id));
            for id in captures.fresh.iter().chain(unsettled).copied().collect::<Vec<_>>() {
                captures.entity(id).into_iter().for_each(|capture| self.examine(game, audience, id, capture));
            }
        }
        self.closing.retain_mut(|view| {
            view.confirm(acks, &mut self.labels);
            view.needs_entry()
        });
    }

    /// Has the next update look at every entity.
    pub fn forget_review(&mut self) {
        self.reviewed = None;
    }

    fn is_review_due(&mut self, context: &Context) -> bool {
        let is_due = self.reviewed.as_ref().is_none_or(|(frame, viewpoints)| {
            let has_gone = |(then, now): (&Viewpoint, &Viewpoint)| {
                then.position.distance(now.position) > REVIEW_DISTANCE
            };
            context.frame - frame >= context.config.ticks(REVIEW_SECONDS).into()
                || viewpoints.len() != self.viewpoints.len()
                || viewpoints.iter().zip(&self.viewpoints).any(has_gone)
        });
        if is_due {
            self.reviewed = Some((context.frame, self.viewpoints.clone()));
        }
        is_due
    }

    fn examine(&mut self, game: &mut impl Game, audience: Audience, id: CharacterId, capture: &Capture) {
        let Audience { context, peer, acks, captures } = audience;
        let range = if context.config.range > 0.0 { context.config.range } else { f32::INFINITY };
        let is_owner = capture.owner() == peer;
        let (distance, weight) =
            if is_owner { (0.0, 1.0) } else { prominence(&self.viewpoints, capture.position) };
        let is_near = distance <= range * ENTRY_SHARE
            || distance <= range && (self.open.contains_key(&id) || self.settled.contains_key(&id));
        if !(is_near && (is_owner || capture.carrier == Carrier::BuiltIn) && game.is_visible(id, peer)) {
            return self.close(id, acks);
        }

        let is_settled = capture.entity.is_some() && self.settled.contains_key(&id);
        let view = match (if is_settled { &mut self.settled } else { &mut self.open }).get_mut(&id) {
            Some(view) if view.is_owner() == is_owner => view,
            _ => {
                self.open_view(id, is_owner, acks);
                return self.examine(game, audience, id, capture);
            }
        };
        if let Some(entity) = &capture.entity {
            let was_predicted = view.is_predicted;
            view.is_predicted = entity.predictors.include(peer, distance, was_predicted);
            if view.is_predicted || was_predicted {
                let until = view.is_predicted.then(|| context.tick + context.config.ticks(PREDICTED_SECONDS));
                game.with_entity(id, |entity| entity.set_predicted_by(peer, until));
            }
            view.is_awaited = view.is_predicted || entity.predictors.owner == peer;
            if is_settled && view.is_predicted == was_predicted && view.shows(capture) {
                return;
            }
        }
        view.confirm(acks, &mut self.labels);
        view.update((context.tick, capture), acks, |spawn| {
            self.labels.of(spawn, captures.is_spawned(context, &spawn.spawner))
        });
        let needs_entry = view.needs_entry();
        if needs_entry {
            view.raise_priority(weight);
        }

        match (is_settled, needs_entry) {
            (true, true) => self.open.extend(self.settled.remove_entry(&id)),
            (false, false) if capture.entity.is_some() => self.settled.extend(self.open.remove_entry(&id)),
            _ => {}
        }
    }

    fn open_view(&mut self, id: CharacterId, is_owner: bool, acks: &AckTracker) {
        self.close(id, acks);
        let slot = self.next_slot;
        self.next_slot = Slot(slot.0.saturating_add(1));
        self.open.insert(id, View::new(slot, is_owner));
        if is_owner {
            self.owned.insert(slot, id);
        }
    }
}

/// How far a place is from the nearest viewpoint, and how much weight what is there has when the budget is short.
fn prominence(viewpoints: &[Viewpoint], place: Vec3) -> (f32, f32) {
    let each = viewpoints.iter().map(|viewpoint| {
        let way = place - viewpoint.position;
        let distance = way.length();
        let is_behind = distance > BUMP_DISTANCE && way.dot(viewpoint.facing) < 0.0;
        (distance, if is_behind { BEHIND_SHARE } else { 1.0 } / (1.0 + distance / HALF_PRIORITY_DISTANCE))
    });
    each.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or((f32::INFINITY, 1.0))
}
