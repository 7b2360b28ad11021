//! Which rigid bodies a client predicts, and steering those by the server's snapshots.
//!
//! A body is predicted while the player could touch it, or touch what touches it. Any other is interpolated, which puts
//! it on the timeline of the player who is pushing it.

use glam::Vec3;
use kcc_core::collision::Capsule;
use kcc_core::data::Moment;
use kcc_core::entity::{Entity, Kinetics, Role};
use kcc_core::{Snapshot, Tick};

use super::Client;
use super::entities::Remote;
use crate::context::Context;
use crate::game::{EntityId, Game};
use crate::wire::Slot;

/// The most bodies that are predicted at once.
const MAX_PREDICTED: usize = 32;
/// A body is predicted from this far before it could touch, in metres, until it is twice as far.
const APPROACH_MARGIN: f32 = 0.3;
/// How far ahead an approach is seen, in seconds.
const APPROACH_SECONDS: f32 = 0.2;
/// For how long after a kick or a throw a body is predicted, in seconds, unless it comes to another character.
const FLIGHT_SECONDS: f32 = 3.0;
/// For how long a predicted body's snapshots are kept, in seconds, as it will be interpolated again.
const KEPT_SECONDS: f32 = 0.5;

/// A body that could be predicted.
struct Candidate {
    id: EntityId,
    /// Where it is shown, and where it will soon be on the player's timeline.
    path: [Vec3; 2],
    /// Its radius, with the margin.
    reach: f32,
    is_steered: bool,
    /// Whether the player has lately set it going.
    is_in_flight: bool,
    /// Whether the player has just done so, or keeps doing so, as when carrying it.
    is_handled: bool,
}

/// A character's capsule, its feet, and how far it may soon go.
struct Figure(Capsule, Vec3, f32);

impl Candidate {
    fn gap_to_point(&self, point: Vec3) -> f32 {
        let (from, way) = (self.path[0], self.path[1] - self.path[0]);
        let share = ((point - from).dot(way) / way.length_squared().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
        point.distance(from + way * share) - self.reach
    }

    fn gap_to(&self, Figure(capsule, feet, stride): &Figure) -> f32 {
        let height = (self.path[0] - *feet).dot(capsule.up).clamp(0.0, capsule.height);
        self.gap_to_point(*feet + capsule.up * height) - capsule.radius - stride
    }

    fn may_touch(&self, other: &Self) -> bool {
        other.path.iter().any(|&place| self.gap_to_point(place) < other.reach)
    }
}

impl Client {
    /// Call it as a frame begins, before the characters are reconciled against the bodies.
    pub(super) fn steer_bodies(&mut self, context: &mut Context, game: &mut impl Game) {
        let (ids, now) = (context.entities.due().to_vec(), context.tick);
        let mut all: Vec<_> = ids
            .into_iter()
            .filter_map(|id| game.with_entity(id, |it| self.candidate(context, id, it))?)
            .collect();
        let chosen = if all.is_empty() { 0 } else { self.choose_bodies(game, &mut all) };
        for released in all[chosen..].iter().filter(|each| each.is_steered) {
            game.with_entity(released.id, Entity::release);
            self.entities.resume_showing(released.id);
        }
        self.steered.clear();
        let mut changed = Vec::new();
        for &Candidate { id, .. } in &all[..chosen] {
            self.steered.push(id);
            let complete = self.link.complete.map(|tick| tick.min(now));
            let Some(remote) = context.entities.name_of(id).and_then(|name| self.entities.remote_mut(name))
            else {
                continue;
            };
            let Some((tick, newest, truth)) = newest_word(context, remote, complete) else { continue };
            let plan = game.with_entity(id, |entity| entity.plan_steering((tick, &newest.state, truth), now));
            if let Some(mut plan) = plan.flatten() {
                // A body that rests on the server has room there, whatever lies between.
                if plan.shift != Vec3::ZERO && !remote.buffer.is_resting() {
                    plan.shift = game.room_for_body(id, plan.from, plan.shift);
                }
                changed.extend(game.with_entity(id, |it| it.steer(plan, now).then_some(id)).flatten());
            }
            let kept_from = newest.tick - context.config.ticks(KEPT_SECONDS);
            remote.buffer.forget_before(kept_from);
        }
        if !changed.is_empty() {
            game.restore_entities(&changed);
        }
    }

    /// How far each predicted body is drawn from the place that its snapshots give it at a moment.
    pub(super) fn body_offsets(
        &self,
        context: &Context,
        game: &mut impl Game,
        seen: Moment,
    ) -> Vec<(Slot, Vec3)> {
        let offset = |&id: &EntityId| {
            let remote = self.entities.remote_of(id, context.entities.name_of(id)?)?;
            let [from, to] = [seen.tick, seen.tick + 1].map(|tick| remote.buffer.at(tick));
            let place = from?.state.position.lerp(to?.state.position, seen.share);
            Some((remote.slot(), game.with_entity(id, |entity| entity.drawn_position())?? - place))
        };
        self.steered.iter().filter_map(offset).collect()
    }

    fn candidate(&self, context: &Context, id: EntityId, entity: &mut Entity) -> Option<Candidate> {
        let (rigid, now) = (entity.rigid.as_ref()?, context.tick);
        let remote = self.entities.remote_of(id, &entity.name).filter(|remote| remote.is_open());
        let is_free = |newest: &&Snapshot| !(newest.state.is_frozen() || newest.state.is_despawned());
        let newest = remote.and_then(|remote| remote.buffer.newest()).filter(is_free);
        let Some((remote, newest)) = remote.zip(newest).filter(|_| entity.role() != Role::Unknown) else {
            entity.release();
            return None;
        };
        let (is_steered, place) = (entity.is_steered(), entity.global_position(now));
        let (from, ticks) =
            if is_steered { (&entity.state, 0) } else { (&newest.state, now.since(newest.tick)) };
        let ahead =
            from.position + from.dynamic_velocity * (context.config.seconds(ticks) + APPROACH_SECONDS);
        let is_still = remote.buffer.is_resting() && entity.state.dynamic_velocity == Vec3::ZERO;
        let is_in_flight = rigid.touched_at.is_some_and(|then| {
            now <= then + context.config.ticks(FLIGHT_SECONDS)
                && !(is_still && self.link.complete.is_some_and(|tick| tick > then + 1))
        });
        Some(Candidate {
            id,
            path: [place, entity.frame_at(now).transform_point3(ahead)],
            reach: rigid.radius + APPROACH_MARGIN * if is_steered { 2.0 } else { 1.0 },
            is_steered,
            is_in_flight,
            is_handled: rigid.touched_at.is_some_and(|then| now <= then + 2),
        })
    }

    /// Moves the bodies to predict to the front, and returns how many they are.
    fn choose_bodies(&self, game: &mut impl Game, all: &mut [Candidate]) -> usize {
        let (mut own, mut others) = (Vec::new(), Vec::new());
        for (&id, local) in self.locals.iter().filter(|each| each.1.is_in_view()) {
            game.with_character(id, |character| {
                let (capsule, data) = (character.settings.capsule(), &character.fixed);
                let figure =
                    Figure(capsule, data.state.position, data.real_velocity.length() * APPROACH_SECONDS);
                if local.is_predicting() { &mut own } else { &mut others }.push(figure);
            });
        }
        if own.is_empty() {
            return 0;
        }
        let urgency = |body: &Candidate| {
            let gap = own.iter().map(|figure| body.gap_to(figure)).fold(f32::INFINITY, f32::min);
            let is_own =
                body.is_in_flight && (body.is_handled || others.iter().all(|it| body.gap_to(it) > 0.0));
            if is_own { gap.min(0.0) } else { gap }
        };
        let mut chosen = move_to_front(all, |body| urgency(body) <= 0.0);
        all[..chosen].sort_by(|a, b| urgency(a).total_cmp(&urgency(b)));
        let mut next = 0;
        while next < chosen && chosen < MAX_PREDICTED {
            let (front, rest) = all.split_at_mut(chosen);
            chosen += move_to_front(rest, |body| front[next].may_touch(body));
            next += 1;
        }
        chosen.min(MAX_PREDICTED)
    }
}

/// Returns how many it has moved.
fn move_to_front(all: &mut [Candidate], is_wanted: impl Fn(&Candidate) -> bool) -> usize {
    let mut count = 0;
    for index in 0..all.len() {
        if is_wanted(&all[index]) {
            all.swap(count, index);
            count += 1;
        }
    }
    count
}

/// The last tick at which the server's body is known, the snapshot that holds then, and how it was moving.
fn newest_word<'a>(
    context: &Context,
    remote: &'a Remote,
    complete: Option<Tick>,
) -> Option<(Tick, &'a Snapshot, Kinetics)> {
    let newest = remote.buffer.newest().filter(|newest| newest.tick <= context.tick)?;
    if remote.buffer.is_resting() {
        let tick = complete.map_or(newest.tick, |tick| tick.max(newest.tick));
        return Some((tick, newest, Kinetics::of(&newest.state, &newest.state, 0.0)));
    }
    let earlier = remote.buffer.at(newest.tick - 1).unwrap_or(newest);
    let seconds = context.config.seconds(newest.tick.since(earlier.tick));
    Some((newest.tick, newest, Kinetics::of(&newest.state, &earlier.state, seconds)))
}
