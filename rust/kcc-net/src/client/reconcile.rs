//! Going back to the server's word, and simulating from there to the present.

use kcc_core::character::{self, Pass};
use kcc_core::{Input, Snapshot, State, Tick};

use super::Client;
use super::neighbors::position_at;
use super::outbox::REPLAY_SECONDS;
use super::stand_in::FORESIGHT_SECONDS;
use crate::context::Context;
use crate::{CharacterId, Game};

/// A predicted character during a reconciliation.
struct Subject {
    id: CharacterId,
    confirmed: Tick,
    /// The state to start again from, if its prediction was wrong.
    truth: Option<Snapshot>,
    is_new: bool,
}

/// A character that has gone back in time, and what it was before.
struct Rewound {
    id: CharacterId,
    tick: Tick,
    /// Absent if it had not been predicted before.
    before: Option<(character::Prediction, State)>,
    input: Input,
}

impl Client {
    pub(super) fn reconcile(&mut self, context: &mut Context, game: &mut impl Game) {
        let subjects = self.judge(context, game);
        let heard = self.link.newest.unwrap_or(context.tick);
        self.neighbors.choose(context, game, &self.locals, self.me, heard);

        let mut start = subjects.iter().filter_map(|each| Some(each.truth.as_ref()?.tick)).min();
        if start.is_none() {
            self.replay(context, game, &[]);
            let mut is_disturbed = |each: &&Subject| {
                game.with_character(each.id, |own| self.neighbors.disturb(own, each.confirmed)) == Some(true)
            };
            start = subjects.iter().filter(|each| is_disturbed(each)).map(|each| each.confirmed).min();
        }
        let Some(start) = start else { return };

        // A machine's characters may touch each other, so they all go back together.
        let rewound: Vec<_> = subjects.into_iter().filter_map(|each| rewind(game, each, start)).collect();
        for stand_in in self.neighbors.stand_ins.values_mut() {
            stand_in.rewind(start);
            stand_in.has_changed = false;
        }
        self.replay(context, game, &rewound);
        rewound.into_iter().for_each(|each| settle(context, game, each));
    }

    fn judge(&mut self, context: &Context, game: &mut impl Game) -> Vec<Subject> {
        let mut subjects = Vec::new();
        for (&id, local) in &mut self.locals {
            let (Some(prediction), Some(newest)) = (&mut local.prediction, local.track.newest()) else {
                continue;
            };
            if context.is_paused(id) {
                prediction.pause();
                continue;
            }
            let is_new = !prediction.has_begun();
            let truth = prediction.judge(context, game, id, newest);
            subjects.extend(prediction.confirmed().map(|confirmed| Subject { id, confirmed, truth, is_new }));
        }
        subjects
    }

    /// Brings the stand-ins and the rewound characters up to the present, tick by tick and side by side.
    fn replay(&mut self, context: &mut Context, game: &mut impl Game, rewound: &[Rewound]) {
        let since = |tick: Tick, seconds| tick.max(context.tick - context.config.ticks(seconds));
        let own_start = rewound.iter().map(|each| since(each.tick, REPLAY_SECONDS));
        let stand_in_start = self.neighbors.reached().map(|tick| since(tick, FORESIGHT_SECONDS));
        let Some(start) = own_start.chain(stand_in_start).min() else { return };
        let mut batch = Vec::new();
        for tick in (start.0..context.tick.0).map(|before| Tick(before + 1)) {
            batch.clear();
            self.positions.clear();
            self.positions.extend(self.neighbors.positions(tick));
            for (&id, local) in &self.locals {
                let Some(prediction) = &local.prediction else { continue };
                let is_due = rewound.iter().any(|each| each.id == id && each.tick < tick);
                game.with_character(id, |character| match prediction.outbox.input(tick).filter(|_| is_due) {
                    Some(input) => {
                        character.input.clone_from(input);
                        batch.push(id);
                    }
                    None => self.positions.push((id, position_at(character, tick - 1))),
                });
            }
            if batch.is_empty() && self.neighbors.stand_ins.is_empty() {
                continue;
            }
            game.begin_tick(tick, Pass::Resimulation, &self.positions);
            self.neighbors.simulate(context, game, tick);
            if !batch.is_empty() {
                game.simulate(&batch, tick, Pass::Resimulation);
                context.stats.resimulated_ticks += 1;
            }
        }
    }
}

fn rewind(game: &mut impl Game, subject: Subject, start: Tick) -> Option<Rewound> {
    game.with_character(subject.id, |character| {
        let before = (!subject.is_new).then(|| (character.prediction(), character.fixed.state.clone()));
        match &subject.truth {
            Some(truth) => character.restore(truth),
            None if character.rewind(start.max(subject.confirmed)) => {}
            None => return None,
        }
        Some(Rewound { id: subject.id, tick: character.fixed.tick, before, input: character.input.clone() })
    })?
}

/// Hides what the resimulation changed, and tells the game of it.
fn settle(context: &mut Context, game: &mut impl Game, rewound: Rewound) {
    let error = game.with_character(rewound.id, |character| {
        character.input = rewound.input;
        let Some((prediction, state)) = rewound.before else {
            // It was not drawn from a prediction, so there is nothing to glide from.
            character.place(character.fixed.state.position, character.fixed.state.look);
            return None;
        };
        let error = character.smooth_correction(prediction);
        (state != character.fixed.state).then_some(error)
    });
    if let Some(error) = error.flatten() {
        context.stats.corrections += 1;
        game.corrected(rewound.id, error);
    }
}
