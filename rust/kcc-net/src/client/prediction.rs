//! Checking one character's prediction against the server's snapshots.

use kcc_core::{Character, Input, Snapshot, Tick};

use super::claims::Claims;
use super::drift::Drift;
use super::input_history::{InputHistory, REPLAY_SECONDS};
use super::movement_base::{LocalBase, is_predicted_on_base};
use crate::context::Context;
use crate::game::{CharacterId, Game};

/// The least time between two resimulations from beyond the history, in seconds. Such a snapshot cannot be
/// compared with anything, so each one would cost a long resimulation.
const UNCHECKED_REPLAY_SPACING_SECONDS: f32 = 1.0;

#[derive(Debug, Default)]
pub struct Prediction {
    pub input_history: InputHistory,
    pub claims: Claims,
    drift: Drift,
    /// A snapshot has arrived that has not been compared with the prediction.
    pub is_unchecked: bool,
    /// The history does not lead up to the present tick, so it cannot be right.
    is_broken: bool,
    /// The tick of the last snapshot that was checked. Nothing is simulated until there is one.
    confirmed: Option<Tick>,
    /// The last frame with a resimulation from beyond the history.
    unchecked_replay_frame: Option<i64>,
}

impl Prediction {
    pub fn has_begun(&self) -> bool {
        self.confirmed.is_some()
    }

    pub fn confirmed(&self) -> Option<Tick> {
        self.confirmed
    }

    /// Follows a jump of the clock.
    pub fn jump(&mut self, from: Tick, to: Tick) {
        self.input_history.jump(from, to);
        (self.is_unchecked, self.is_broken) = (true, true);
    }

    /// Notes that the character is paused here while the server's tick goes on.
    pub fn pause(&mut self) {
        self.input_history = InputHistory::default();
        (self.is_unchecked, self.is_broken) = (true, true);
    }

    /// Has the ticks since the newest snapshot simulated again, whether or not that was predicted.
    pub fn discard(&mut self) {
        (self.is_unchecked, self.is_broken) = (true, true);
    }

    /// Compares the newest snapshot with what was predicted for its tick. Returns the state to start again
    /// from, if they differ. `is_converted` says that the snapshot was made in another origin.
    pub fn check(
        &mut self,
        context: &Context,
        game: &mut impl Game,
        id: CharacterId,
        newest: &Snapshot,
        is_converted: bool,
    ) -> Option<Snapshot> {
        if !self.is_unchecked || newest.tick > context.tick {
            return None;
        }
        let can_compare = self.has_begun() && !self.is_broken;
        let is_too_old =
            game.with_character(id, |character| is_beyond_history(context, character, newest.tick))?;
        if can_compare && is_too_old {
            let spacing = context.config.ticks(UNCHECKED_REPLAY_SPACING_SECONDS).into();
            if self.unchecked_replay_frame.is_some_and(|frame| context.frame - frame < spacing) {
                return None;
            }
            self.unchecked_replay_frame = Some(context.frame);
        }
        (self.is_unchecked, self.is_broken, self.confirmed) = (false, false, Some(newest.tick));
        if is_converted {
            // A shift leaves a rounding behind, which one replay mends for good.
            self.drift = Drift::default();
        }
        let (base, mut authoritative) = (LocalBase::of(context, game, id, newest), newest.clone());
        let is_right = game.with_character(id, |character| {
            character.confirm_events(newest);
            character.server_base = None;
            if can_compare && character.predicted(newest) {
                return true;
            }
            character.server_base = base.and_then(|base| base.relocate(character, &mut authoritative, 0.0));
            can_compare
                && ((base.is_some() || is_converted) && is_predicted_on_base(character, &authoritative)
                    || self.drift.tolerates(context, character, &authoritative))
        })?;
        if is_right {
            return None;
        }
        if !can_compare {
            let oldest = context.tick - context.config.ticks(REPLAY_SECONDS);
            let idle = Input { aim: authoritative.state.aim, ..Input::default() };
            self.input_history.backfill(authoritative.tick.max(oldest), context.tick, &idle);
        }
        self.input_history.postpone_actions(authoritative.tick);
        Some(authoritative)
    }
}

fn is_beyond_history(context: &Context, character: &Character, tick: Tick) -> bool {
    context.tick.since(tick) >= character.history().limit() as i64
}
