//! Which proxies are extrapolated, and whether one of them affects a prediction.

use std::collections::BTreeMap;

use glam::Vec3;
use kcc_core::character::Pass;
use kcc_core::settings::BodyShape;
use kcc_core::{Character, PeerId, Settings, Snapshot, Tick};

use super::extrapolation::ExtrapolatedProxy;
use super::local::Local;
use super::movement_base::LocalBase;
use crate::context::Context;
use crate::game::{CharacterId, Game};

/// The most extrapolated proxies at once. Each may cost a round trip's worth of ticks in a frame.
const MAX_EXTRAPOLATED: usize = 12;
/// A proxy is extrapolated from this far before it could touch, in metres, until it is twice as far.
const APPROACH_MARGIN: f32 = 0.5;
/// Capsules closer than this at the ends of two ticks, in metres, may have touched in between or nearly did.
const TOUCH_MARGIN: f32 = 0.3;
/// A proxy is drawn about this long before its newest snapshot, in seconds. It is also extrapolated if it
/// could be touched where it is drawn.
const DRAWN_SECONDS: f32 = 0.1;
/// A proxy is drawn where it blocks while the gap to it is below the first of these, in metres. By the second it is back
/// among its snapshots.
const DRAWN_AHEAD_GAPS: (f32, f32) = (0.15, 0.8);
/// It is also drawn there for this long after it has pressed on a predicted rigid body, in seconds.
const PRESSING_SECONDS: f32 = 0.3;

#[derive(Debug, Default)]
pub struct Neighbors {
    pub extrapolated: BTreeMap<CharacterId, ExtrapolatedProxy>,
}

impl Neighbors {
    /// Chooses the nearest proxies that a predicted character could run into, and checks each one's
    /// extrapolation against its newest snapshot.
    pub fn choose(
        &mut self,
        context: &Context,
        game: &mut impl Game,
        locals: &BTreeMap<CharacterId, Local>,
        me: PeerId,
        server_tick: Tick,
    ) {
        let mut near = Vec::new();
        for (&own_id, _) in locals.iter().filter(|each| each.1.is_predicting()) {
            game.with_character(own_id, |own| {
                for (&id, local) in
                    locals.iter().filter(|each| each.1.prediction.is_none() && !each.1.is_gone)
                {
                    let Some(newest) =
                        local.buffer.newest().filter(|newest| blocks(&newest.settings, &own.settings))
                    else {
                        continue;
                    };
                    let margin =
                        APPROACH_MARGIN * if self.extrapolated.contains_key(&id) { 2.0 } else { 1.0 };
                    let gap =
                        gap(&own.settings, own.fixed.state.position, &newest.settings, newest.state.position);
                    let known_at = if local.buffer.is_resting() { server_tick } else { newest.tick };
                    if gap < reach(context, own, newest, known_at) + margin {
                        near.push((gap, id));
                    }
                }
            });
        }
        near.sort_by(|a, b| a.0.total_cmp(&b.0));
        near.truncate(MAX_EXTRAPOLATED);
        self.extrapolated.retain(|id, _| near.iter().any(|each| each.1 == *id));
        for (_, id) in near {
            let (Some(local), Some(settings)) =
                (locals.get(&id), game.with_character(id, |proxy| (proxy.local, proxy.added_local)))
            else {
                continue;
            };
            let proxy = self
                .extrapolated
                .entry(id)
                .or_insert_with(|| ExtrapolatedProxy::new(&context.config, settings, me));
            proxy.follow(context, game, (id, &local.buffer), server_tick);
        }
    }

    /// How far ahead of its blend of snapshots a proxy is to be drawn.
    pub fn lead_of(
        &self,
        context: &Context,
        game: &mut impl Game,
        locals: &BTreeMap<CharacterId, Local>,
        id: CharacterId,
    ) -> Option<Vec3> {
        // What is predicted is drawn from the tick before the last onwards.
        let proxy = self.extrapolated.get(&id)?.character();
        let record = proxy.history().get(context.tick - 1)?;
        let (ahead, shown) = (&record.data.state, game.with_character(id, |proxy| proxy.snapshot())?);
        let lead = match (&shown.state.anchor, &ahead.anchor) {
            (None, None) => ahead.position - shown.state.position,
            (Some(from), Some(to)) if from.body == to.body => match LocalBase::of(context, game, id, &shown)?
            {
                LocalBase::Body(pose) => pose.transform_vector3(to.offset - from.offset),
                LocalBase::Character => to.offset - from.offset,
            },
            _ => return None,
        };
        if proxy
            .pressed_at()
            .is_some_and(|then| context.tick <= then + context.config.ticks(PRESSING_SECONDS))
        {
            return Some(lead);
        }
        let gaps = locals.iter().filter(|each| each.1.is_predicting()).filter_map(|(&own, _)| {
            game.with_character(own, |own| {
                let feet = position_at(own, context.tick - 1);
                let gap_at = |place| gap(&own.settings, feet, &record.settings, place);
                gap_at(ahead.position).min(gap_at(ahead.position - lead))
            })
        });
        let (near, far) = DRAWN_AHEAD_GAPS;
        Some(lead * ((far - gaps.reduce(f32::min)?) / (far - near)).clamp(0.0, 1.0))
    }

    /// The last tick that every extrapolated proxy has reached.
    pub fn reached(&self) -> Option<Tick> {
        self.extrapolated.values().map(|each| each.character().fixed.tick).min()
    }

    /// Where each extrapolated proxy is at the start of a tick.
    pub fn positions(&self, tick: Tick) -> impl Iterator<Item = (CharacterId, Vec3)> {
        self.extrapolated.iter().map(move |(&id, each)| (id, position_at(each.character(), tick - 1)))
    }

    pub fn simulate(&mut self, context: &Context, game: &mut impl Game, tick: Tick, pass: Pass) {
        for (&id, proxy) in &mut self.extrapolated {
            proxy.simulate(&context.config, game, id, (tick, pass));
        }
    }

    /// Whether an extrapolated proxy that changed its path has come close to a character at any tick from
    /// `since` on.
    pub fn affects(&self, own: &Character, since: Tick) -> bool {
        let first = since.max(own.fixed.tick - own.history().limit() as u32);
        let changed =
            self.extrapolated.values().filter(|each| each.has_changed).map(ExtrapolatedProxy::character);
        changed.filter(|other| blocks(&other.settings, &own.settings)).any(|other| {
            (first.0..=own.fixed.tick.0).map(Tick).any(|tick| {
                gap(&own.settings, position_at(own, tick), &other.settings, position_at(other, tick))
                    < TOUCH_MARGIN
            })
        })
    }
}

/// Where a character was at the end of a tick, or else where it is.
pub fn position_at(character: &Character, tick: Tick) -> Vec3 {
    character.history().get(tick).map_or(&character.fixed, |record| &record.data).state.position
}

/// Whether one character is an obstacle to another.
fn blocks(obstacle: &Settings, mover: &Settings) -> bool {
    obstacle.collision_layer & mover.collision_mask != 0
        && !obstacle.is_trigger
        && obstacle.shape != BodyShape::None
        && mover.shape != BodyShape::None
}

/// A lower bound on the distance between two capsules, whatever their axes.
fn gap(a: &Settings, a_feet: Vec3, b: &Settings, b_feet: Vec3) -> f32 {
    let between = b_feet - a_feet;
    let tilt = a.up_direction.distance(b.up_direction) * b.height;
    let across = between.reject_from_normalized(a.up_direction).length() - a.radius - b.radius;
    let rise = between.dot(a.up_direction);
    let along = (rise - a.height.max(2.0 * a.radius)).max(-rise - b.height.max(2.0 * b.radius));
    across.max(along) - tilt
}

/// How far two characters can close on each other between the time at which one is drawn and the present.
fn reach(context: &Context, own: &Character, other: &Snapshot, known_at: Tick) -> f32 {
    let seconds = context.config.seconds(context.tick.since(known_at).max(0)) + DRAWN_SECONDS;
    let speed = other.settings.kinematic_speed + other.state.dynamic_velocity.length();
    (speed + own.fixed.real_velocity.length()) * seconds
}
