//! An extrapolated proxy: a private copy of a proxy, simulated ahead to the client's own tick so that
//! collisions with it are predicted.

use glam::{DVec3, Quat, Vec3};
use kcc_core::character::Pass;
use kcc_core::settings::{AddedLocalSettings, ProxyMode};
use kcc_core::{Character, Input, LocalSettings, PeerId, Snapshot, Tick};

use super::interpolation_buffer::{InterpolationBuffer, resting_at};
use super::movement_base::LocalBase;
use crate::config::Config;
use crate::context::Context;
use crate::game::{CharacterId, Game};

/// An extrapolation this close to a snapshot, in metres, was right.
const POSITION_TOLERANCE: f32 = 0.5e-3;
/// The same for a position that is compressed or on a movement base. Rounding accounts for half of it.
const ROUNDED_POSITION_TOLERANCE: f32 = 2.0e-3;
/// How far two roundings of one input direction can be apart. Over 0.2 s of running, it amounts to 7 mm.
const DIRECTION_TOLERANCE: f32 = 6.0e-3;
/// The tolerance for the velocity, in metres a second.
const VELOCITY_TOLERANCE: f32 = 0.04;
/// The length of each of the two intervals over which steering is measured, in seconds.
const STEERING_SECONDS: f32 = 0.05;
/// A turn is assumed to continue if the rates of the two intervals differ by less than this share of their
/// mean.
const STEADY_SHARE: f32 = 0.3;
/// They may also differ by this much, in radians a second, as a hand on a mouse makes them.
const TREMOR: f32 = 0.3;
/// A faster turn than this, in radians a second, is a flick, which goes on for about so many seconds.
const FLICK: (f32, f32) = (3.0, 0.04);
/// How long after its snapshot an extrapolated proxy keeps walking, in seconds. It also bounds how many ticks
/// one replays.
pub const MAX_AHEAD_SECONDS: f32 = 0.75;

#[derive(Debug)]
pub struct ExtrapolatedProxy {
    character: Character,
    /// The tick of the last snapshot that it was compared with.
    pub confirmed: Tick,
    /// The direction and rate of turn that it is assumed to keep.
    course: Course,
    /// It has changed its path since the predicted characters were last simulated against it.
    pub has_changed: bool,
}

#[derive(Clone, Copy, Debug, Default)]
struct Course {
    start: Tick,
    direction: Vec3,
    /// Radians a tick, about the up direction.
    turn: f32,
}

impl ExtrapolatedProxy {
    /// A proxy that has no position until [`Self::follow`] gives it one.
    pub fn new(
        config: &Config,
        (local, added_local): (LocalSettings, AddedLocalSettings),
        local_peer: PeerId,
    ) -> Self {
        let mut character = Character::default();
        (character.local, character.added_local, character.local_peer) = (local, added_local, local_peer);
        character.spawn(Vec3::ZERO, Tick::default(), config.tick_rate);
        Self { character, confirmed: Tick::default(), course: Course::default(), has_changed: false }
    }

    pub fn character(&self) -> &Character {
        &self.character
    }

    /// Restarts from the buffer's newest snapshot, unless the extrapolation matches it. `server_tick` is the
    /// tick of the newest packet.
    pub fn follow(
        &mut self,
        context: &Context,
        game: &mut impl Game,
        (id, buffer): (CharacterId, &InterpolationBuffer),
        server_tick: Tick,
    ) {
        let Some(newest) = buffer.newest() else { return };
        let tick =
            if buffer.is_resting() { server_tick.max(newest.tick) } else { newest.tick }.min(context.tick);
        let is_placed = self.character.history().latest().is_some();
        if is_placed && tick == self.confirmed {
            return;
        }
        self.confirmed = tick;
        let mut authoritative = resting_at(context.config.rate(), newest, tick);
        let base = LocalBase::of(context, game, id, &authoritative);
        if authoritative.settings.proxy_interpolation_mode == ProxyMode::Transform && !buffer.is_resting() {
            infer_walk(context, buffer, base, &mut authoritative);
        }
        if let Some(base) = base {
            base.relocate(&self.character, &mut authoritative, ROUNDED_POSITION_TOLERANCE);
        }
        // Most players ask for full speed, and rounding takes a little from that.
        let direction = &mut authoritative.state.input_direction;
        if direction.length() > 1.0 - DIRECTION_TOLERANCE / 2.0 {
            *direction = direction.normalize();
        }
        if !self.predicted(&authoritative) {
            let turn =
                if buffer.is_resting() { 0.0 } else { steady_turn(&context.config, buffer).unwrap_or(0.0) };
            self.course = Course { start: tick, direction: authoritative.state.input_direction, turn };
            self.character.restore(&authoritative);
            self.has_changed = true;
        }
    }

    /// Moves it to a new origin.
    pub fn shift(&mut self, offset: Vec3, origin: DVec3) {
        self.character.shift(offset);
        self.character.set_world_origin(origin);
    }

    /// Goes back to be simulated again, but not behind the last snapshot.
    pub fn rewind(&mut self, tick: Tick) {
        self.character.rewind(tick.max(self.confirmed));
    }

    /// Runs a tick, unless it has already. In a forward one it presses on rigid bodies.
    pub fn simulate(
        &mut self,
        config: &Config,
        game: &mut impl Game,
        id: CharacterId,
        (tick, pass): (Tick, Pass),
    ) {
        if self.character.fixed.tick >= tick {
            return;
        }
        let Course { start, direction, turn } = self.course;
        let is_flick = turn.abs() > FLICK.0 * config.seconds(1);
        let ticks = tick.since(start).min(if is_flick { config.ticks(FLICK.1).into() } else { i64::MAX });
        let steering = Quat::from_axis_angle(self.character.settings.up_direction, turn * ticks as f32);
        let is_within_limit = tick <= self.confirmed + config.ticks(MAX_AHEAD_SECONDS);
        self.character.input = Input {
            direction: if is_within_limit { steering * direction } else { Vec3::ZERO },
            aim: self.character.fixed.state.aim,
            ..Input::default()
        };
        self.character.set_pressing_in_any_pass(pass == Pass::Forward);
        game.simulate_stand_in(id, &mut self.character, tick);
    }

    fn predicted(&self, authoritative: &Snapshot) -> bool {
        let is_rounded =
            self.character.local.compress_network_position || authoritative.state.anchor.is_some();
        let tolerance = if is_rounded { ROUNDED_POSITION_TOLERANCE } else { POSITION_TOLERANCE };
        self.character.history().get(authoritative.tick).is_some_and(|record| {
            let (guess, state) = (&record.data.state, &authoritative.state);
            guess.position.distance(state.position) <= tolerance
                && guess.input_direction.distance(state.input_direction) <= DIRECTION_TOLERANCE
                && guess.kinematic_velocity.distance(state.kinematic_velocity) <= VELOCITY_TOLERANCE
                && guess.dynamic_velocity.distance(state.dynamic_velocity) <= VELOCITY_TOLERANCE
                && guess.interactions == state.interactions
                && guess.added_settings() == state.added_settings()
                && *record.settings == authoritative.settings
        })
    }
}

/// The rate at which a character has been steering, in radians a tick, if it has been steady.
fn steady_turn(config: &Config, buffer: &InterpolationBuffer) -> Option<f32> {
    let interval = config.ticks(STEERING_SECONDS);
    let last = buffer.newest()?;
    let middle = buffer.at(last.tick - interval)?;
    let first = buffer.at(middle.tick - interval)?;
    let rate = |from: &Snapshot, to: &Snapshot| {
        let (a, b) = (from.state.input_direction, to.state.input_direction);
        libm::atan2f(a.cross(b).dot(last.settings.up_direction), a.dot(b)) / to.tick.since(from.tick) as f32
    };
    let mean = rate(first, last);
    let is_steady = (rate(first, middle) - rate(middle, last)).abs()
        < STEADY_SHARE * mean.abs() + TREMOR * config.seconds(1);
    if !is_steady {
        return None;
    }
    // Rounding has less effect on the rate over a longer time, so that one is better if it explains the rest.
    let longer = buffer.at(first.tick - 2 * interval).map_or(mean, |early| rate(early, last));
    let angle_off = (longer - mean).abs() * last.tick.since(first.tick) as f32;
    Some(if angle_off < DIRECTION_TOLERANCE { longer } else { mean })
}

/// Fills in the velocity and direction that a snapshot of the transform alone lacks, from the one before it.
fn infer_walk(
    context: &Context,
    buffer: &InterpolationBuffer,
    base: Option<LocalBase>,
    authoritative: &mut Snapshot,
) {
    let Some(before) = buffer.at(authoritative.tick - 1).filter(|before| before.tick < authoritative.tick)
    else {
        return;
    };
    let (from, to) = (&before.state, &authoritative.state);
    let stride = match (from.anchor.as_ref().zip(to.anchor.as_ref()).filter(|_| from.shares_base(to)), base) {
        (Some((from, to)), Some(LocalBase::Body(pose))) => pose.transform_vector3(to.offset - from.offset),
        (Some((from, to)), _) => to.offset - from.offset,
        (None, _) => to.position - from.position,
    };
    let ticks = authoritative.tick.since(before.tick);
    let velocity = stride / (context.tick_seconds(before.tick, authoritative.tick) * ticks as f32);
    let (up, speed) = (authoritative.settings.up_direction, authoritative.settings.kinematic_speed);
    let walk = velocity.reject_from_normalized(up).clamp_length_max(speed);
    authoritative.state.kinematic_velocity = walk;
    authoritative.state.input_direction = if speed > 0.0 { walk / speed } else { Vec3::ZERO };
}
