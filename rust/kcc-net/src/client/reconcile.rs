//! Reconciliation: rolling back to the server's snapshot, and simulating from there to the present.

use kcc_core::character::{self, Pass};
use kcc_core::{Input, Snapshot, State, Tick};

use super::Client;
use super::extrapolation::MAX_AHEAD_SECONDS;
use super::input_history::REPLAY_SECONDS;
use super::neighbors::position_at;
use super::origin::Origin;
use crate::context::Context;
use crate::game::{CharacterId, Game};

/// A predicted character during a reconciliation.
struct Checked {
    id: CharacterId,
    confirmed: Tick,
    /// The state to start again from, if its prediction was wrong.
    authoritative: Option<Snapshot>,
    is_new: bool,
}

/// A character that has been rolled back, and what it was before.
struct Rewound {
    id: CharacterId,
    tick: Tick,
    /// Absent if it had not been predicted before.
    before: Option<(character::Prediction, State)>,
    input: Input,
}

impl Client {
    pub(super) fn reconcile(&mut self, context: &mut Context, game: &mut impl Game) {
        let all_checked = self.check(context, game);
        let server_tick = self.link.newest.unwrap_or(context.tick);
        self.neighbors.choose(context, game, &self.locals, self.me, server_tick);

        let mut start = all_checked.iter().filter_map(|each| Some(each.authoritative.as_ref()?.tick)).min();
        if start.is_none() {
            self.replay(context, game, &[]);
            let mut is_affected = |each: &&Checked| {
                game.with_character(each.id, |own| self.neighbors.affects(own, each.confirmed)) == Some(true)
            };
            start = all_checked.iter().filter(|each| is_affected(each)).map(|each| each.confirmed).min();
        }
        let Some(start) = start else { return };

        // A machine's characters may touch each other, so they all go back together.
        let rewound: Vec<_> = all_checked.into_iter().filter_map(|each| rewind(game, each, start)).collect();
        for proxy in self.neighbors.extrapolated.values_mut() {
            proxy.rewind(start);
            proxy.has_changed = false;
        }
        self.replay(context, game, &rewound);
        for each in rewound {
            let origin = self.locals.get(&each.id).and_then(|local| self.origins.get(&local.world));
            finish_correction(context, game, each, origin);
        }
    }

    fn check(&mut self, context: &Context, game: &mut impl Game) -> Vec<Checked> {
        let mut all_checked = Vec::new();
        for (&id, local) in &mut self.locals {
            let (Some(prediction), Some(newest)) = (&mut local.prediction, local.buffer.newest()) else {
                continue;
            };
            if context.is_paused(id) {
                prediction.pause();
                continue;
            }
            let is_new = !prediction.has_begun();
            let is_converted = self.origins.get(&local.world).is_some_and(Origin::differs);
            let authoritative = prediction.check(context, game, id, newest, is_converted);
            all_checked.extend(prediction.confirmed().map(|confirmed| Checked {
                id,
                confirmed,
                authoritative,
                is_new,
            }));
        }
        all_checked
    }

    /// Simulates the extrapolated proxies and the rolled-back characters together, tick by tick, up to the
    /// present.
    fn replay(&mut self, context: &mut Context, game: &mut impl Game, rewound: &[Rewound]) {
        let since = |tick: Tick, seconds| tick.max(context.tick - context.config.ticks(seconds));
        let own_start = rewound.iter().map(|each| since(each.tick, REPLAY_SECONDS));
        let proxy_start = self.neighbors.reached().map(|tick| since(tick, MAX_AHEAD_SECONDS));
        let Some(start) = own_start.chain(proxy_start).min() else { return };
        let mut batch = Vec::new();
        for tick in (start.0..context.tick.0).map(|before| Tick(before + 1)) {
            batch.clear();
            self.positions.clear();
            self.positions.extend(self.neighbors.positions(tick));
            for (&id, local) in &self.locals {
                let Some(prediction) = &local.prediction else { continue };
                let is_due = rewound.iter().any(|each| each.id == id && each.tick < tick);
                game.with_character(id, |character| {
                    match prediction.input_history.input(tick).filter(|_| is_due) {
                        Some(input) => {
                            character.input.clone_from(input);
                            batch.push(id);
                        }
                        None => self.positions.push((id, position_at(character, tick - 1))),
                    }
                });
            }
            if batch.is_empty() && self.neighbors.extrapolated.is_empty() {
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

fn rewind(game: &mut impl Game, checked: Checked, start: Tick) -> Option<Rewound> {
    game.with_character(checked.id, |character| {
        let before = (!checked.is_new).then(|| (character.prediction(), character.fixed.state.clone()));
        match &checked.authoritative {
            Some(authoritative) => character.restore(authoritative),
            None if character.rewind(start.max(checked.confirmed)) => {}
            None => return None,
        }
        Some(Rewound { id: checked.id, tick: character.fixed.tick, before, input: character.input.clone() })
    })?
}

/// Smooths over what the resimulation changed, and tells the game of the correction.
fn finish_correction(context: &mut Context, game: &mut impl Game, rewound: Rewound, origin: Option<&Origin>) {
    let error = game.with_character(rewound.id, |character| {
        character.input = rewound.input;
        let Some((prediction, state)) = rewound.before else {
            // It was not drawn from a prediction, so there is no error to smooth.
            character.place(character.fixed.state.position, character.fixed.state.look);
            return None;
        };
        let error = character.smooth_correction(prediction);
        let is_rounding =
            origin.is_some_and(|origin| origin.explains(context, &state, &character.fixed.state));
        (state != character.fixed.state && !is_rounding).then_some(error)
    });
    if let Some(error) = error.flatten() {
        context.stats.corrections += 1;
        game.corrected(rewound.id, error);
    }
}
