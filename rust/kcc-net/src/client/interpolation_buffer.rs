//! The snapshots of one character or entity, and the blend of them that a proxy shows.

use std::collections::VecDeque;

use glam::{DVec3, Vec3};
use kcc_core::data::TickRate;
use kcc_core::{Snapshot, Tick};

use crate::config::Config;
use crate::context::Context;

/// How far past its newest snapshot a proxy is extrapolated, in seconds. Any further, and it walks through
/// walls.
pub const MAX_EXTRAPOLATION_SECONDS: f32 = 0.15;
/// After this long without a snapshot while others have come, in seconds, a proxy moves back to its newest
/// one.
const ABANDONED_SECONDS: f32 = 0.5;
/// The most snapshots at 60 ticks a second. It bounds the memory of a client whose frames have stopped.
const MAX_SNAPSHOTS: u32 = 256;
/// The clock has jumped if it moves further than this from one showing to the next.
const MAX_STEP_TICKS: f64 = 2.5;
/// How many snapshots are kept at that rate after they have been shown, to tell how a character is steering.
const KEPT_BEHIND: u32 = 12;

#[derive(Debug, Default)]
pub struct InterpolationBuffer {
    /// In ascending order of their ticks.
    snapshots: VecDeque<Snapshot>,
    /// The newest snapshot holds until the server says otherwise.
    is_resting: bool,
    /// The time that was last shown, and whether that was no more than a guess.
    shown: Option<(f64, bool)>,
    /// A snapshot has come that changes what was shown.
    has_jumped: bool,
}

impl InterpolationBuffer {
    pub fn newest(&self) -> Option<&Snapshot> {
        self.snapshots.back()
    }

    /// The newest snapshot that is no later than a tick.
    pub fn at(&self, tick: Tick) -> Option<&Snapshot> {
        self.snapshots.get(self.snapshots.partition_point(|each| each.tick <= tick).checked_sub(1)?)
    }

    pub fn is_resting(&self) -> bool {
        self.is_resting
    }

    /// Adds a snapshot, and returns whether it is now the newest and is not a duplicate.
    pub fn insert(&mut self, rate: TickRate, snapshot: Snapshot, is_resting: bool) -> bool {
        let is_newest =
            self.newest().is_none_or(|newest| snapshot.tick >= newest.tick && snapshot != *newest);
        let stays =
            self.is_resting && self.newest().is_some_and(|it| it.state.position == snapshot.state.position);
        self.has_jumped |= is_newest && !stays && self.shown.is_some_and(|(_, is_guess)| is_guess);
        match self.snapshots.binary_search_by_key(&snapshot.tick, |each| each.tick) {
            Ok(index) => self.snapshots[index] = snapshot,
            Err(index) => self.snapshots.insert(index, snapshot),
        }
        if is_newest {
            self.is_resting = is_resting;
            self.shown = self.shown.map(|(time, _)| (time, self.is_beyond(time)));
        }
        self.snapshots.drain(..self.snapshots.len().saturating_sub(rate.stretch(MAX_SNAPSHOTS) as usize));
        is_newest
    }

    /// Notes that a resting character was still at rest at a tick, so that its first step starts from there.
    pub fn rest_until(&mut self, rate: TickRate, tick: Tick) {
        if let Some(newest) = self.newest().filter(|newest| self.is_resting && newest.tick < tick) {
            self.insert(rate, resting_at(rate, newest, tick), true);
        }
    }

    /// Moves every snapshot to a new origin.
    pub fn shift(&mut self, offset: Vec3, origin: DVec3) {
        for Snapshot { state, .. } in &mut self.snapshots {
            state.position += offset;
            state.set_world_origin(origin);
        }
    }

    /// Says that no more snapshots will come.
    pub fn end(&mut self) {
        self.is_resting = true;
    }

    pub fn keep_newest(&mut self) {
        self.snapshots.drain(..self.snapshots.len().saturating_sub(1));
    }

    /// Forgets all that a blend at this tick or later does not need.
    pub fn forget_before(&mut self, tick: Tick) {
        self.snapshots.drain(..self.snapshots.partition_point(|each| each.tick <= tick).saturating_sub(1));
    }

    /// The ticks of the oldest snapshot and the newest.
    pub fn span(&self) -> Option<(Tick, Tick)> {
        Some((self.snapshots.front()?.tick, self.newest()?.tick))
    }

    /// Gives `follow` the two snapshots to show at a time, in ticks, and how far between them. That time never goes back.
    /// Returns whether the blend has jumped since the last call.
    pub fn show(
        &mut self,
        context: &Context,
        time: f64,
        mut follow: impl FnMut(&Snapshot, &Snapshot, f32),
    ) -> bool {
        let config = &context.config;
        let reached = self.snapshots.partition_point(|each| f64::from(each.tick.0) <= time);
        let forgotten = reached.saturating_sub(config.rate().stretch(KEPT_BEHIND) as usize);
        self.snapshots.drain(..forgotten);
        let back = |count| self.snapshots.get((reached - forgotten).checked_sub(count)?);
        match (back(2), back(1), back(0)) {
            (_, Some(from), Some(to)) => {
                let share = (time - f64::from(from.tick.0)) / to.tick.since(from.tick) as f64;
                follow(from, to, share as f32);
            }
            (_, Some(last), None) if self.is_resting => {
                let still = resting_at(config.rate(), last, Tick(time as u32));
                follow(&still, &still, 0.0);
            }
            (Some(from), Some(to), None) => {
                let span = to.tick.since(from.tick) as f32;
                let ahead = extrapolation(config, (time - f64::from(to.tick.0)) as f32, span);
                follow(from, to, 1.0 + ahead / span);
            }
            (_, Some(only), None) | (_, None, Some(only)) => follow(only, only, 0.0),
            (_, None, None) => {}
        }
        let last = self.shown.replace((time, self.is_beyond(time)));
        let has_skipped = last.is_some_and(|(then, was_guess)| !was_guess && time - then > MAX_STEP_TICKS);
        std::mem::take(&mut self.has_jumped) || has_skipped
    }

    fn is_beyond(&self, time: f64) -> bool {
        self.newest().is_some_and(|newest| f64::from(newest.tick.0) < time)
    }
}

/// A resting character's snapshot, at another tick.
pub fn resting_at(rate: TickRate, snapshot: &Snapshot, tick: Tick) -> Snapshot {
    let mut held = Snapshot { tick, ..snapshot.clone() };
    held.state.events.retain(|event| tick < event.expiry(rate));
    held
}

/// How many ticks to extrapolate by, when the next snapshot is `overdue` and the last two were `span` apart.
fn extrapolation(config: &Config, overdue: f32, span: f32) -> f32 {
    let most = config.ticks(MAX_EXTRAPOLATION_SECONDS) as f32;
    let abandoned = config.ticks(ABANDONED_SECONDS) as f32 + 2.0 * span;
    overdue.min(most).min((abandoned + most - overdue).max(0.0))
}
