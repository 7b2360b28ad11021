//! Judging one predicted character by the server's snapshots of it.

use kcc_core::{Character, Input, Snapshot, Tick};

use super::outbox::{Outbox, REPLAY_SECONDS};
use super::riding::Ride;
use crate::context::Context;
use crate::{CharacterId, Game};

/// The least time between two resimulations from beyond the history, in seconds. Such a snapshot cannot be
/// compared with anything, so each one would cost a long resimulation.
const BLIND_SPACING_SECONDS: f32 = 1.0;

#[derive(Debug, Default)]
pub struct Prediction {
    pub outbox: Outbox,
    /// A snapshot has come that has not been judged.
    pub is_unchecked: bool,
    /// The history does not lead up to the present tick, so it cannot be right.
    is_broken: bool,
    /// The tick of the last snapshot that was judged. Nothing is simulated until there is one.
    confirmed: Option<Tick>,
    /// The last frame with a resimulation from beyond the history.
    blind_in: Option<i64>,
    ride: Ride,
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
        self.outbox.jump(from, to);
        (self.is_unchecked, self.is_broken) = (true, true);
    }

    /// Notes that the character is sitting ticks out, while the server's count goes on.
    pub fn pause(&mut self) {
        self.outbox = Outbox::default();
        (self.is_unchecked, self.is_broken) = (true, true);
    }

    /// Compares the newest snapshot with what was predicted for its tick. Returns the state to start again
    /// from, if they differ.
    pub fn judge(
        &mut self,
        context: &Context,
        game: &mut impl Game,
        id: CharacterId,
        newest: &Snapshot,
    ) -> Option<Snapshot> {
        if !self.is_unchecked || newest.tick > context.tick {
            return None;
        }
        let can_compare = self.has_begun() && !self.is_broken;
        let is_blind =
            game.with_character(id, |character| is_beyond_history(context, character, newest.tick))?;
        if can_compare && is_blind {
            let spacing = context.config.ticks(BLIND_SPACING_SECONDS).into();
            if self.blind_in.is_some_and(|frame| context.frame - frame < spacing) {
                return None;
            }
            self.blind_in = Some(context.frame);
        }
        (self.is_unchecked, self.is_broken, self.confirmed) = (false, false, Some(newest.tick));
        if can_compare && game.with_character(id, |character| character.predicted(newest))? {
            self.ride = Ride::default();
            return None;
        }

        let mut truth = newest.clone();
        let is_riding = self.ride.relocate(context, game, id, &mut truth);
        if can_compare
            && is_riding
            && game.with_character(id, |character| Ride::predicted(character, &truth))?
        {
            return None;
        }
        if !can_compare {
            let oldest = context.tick - context.config.ticks(REPLAY_SECONDS);
            let idle = Input { aim: truth.state.aim, ..Input::default() };
            self.outbox.backfill(truth.tick.max(oldest), context.tick, &idle);
        }
        self.outbox.postpone_actions(truth.tick);
        Some(truth)
    }
}

fn is_beyond_history(context: &Context, character: &Character, tick: Tick) -> bool {
    context.tick.since(tick) >= character.history().limit() as i64
}
