//! Reconciliation: rolling back to the server's snapshot, and simulating from there to the present.

use kcc_core::character::{self, Pass};
use kcc_core::{Character, Input, Snapshot, State, Tick};

use super::extrapolation::MAX_AHEAD_SECONDS;
use super::input_history::REPLAY_SECONDS;
use super::neighbors::position_at;
use super::origin::Origin;
use super::{Client, entity_prediction};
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

        let floor = all_checked.iter().map(|each| each.confirmed).min().unwrap_or_default();
        let entities = self.check_entities(context, game, floor);
        self.correct(context, game, all_checked, &entities);
        self.settle_entities(game, &entity_prediction::ids_of(&entities));
    }

    fn correct(
        &mut self,
        context: &mut Context,
        game: &mut impl Game,
        all_checked: Vec<Checked>,
        entities: &[entity_prediction::Checked],
    ) {
        let wrong = all_checked.iter().filter_map(|each| Some(each.authoritative.as_ref()?.tick));
        let mut start = wrong.chain(entities.iter().filter_map(entity_prediction::Checked::wrong_at)).min();
        if start.is_none() {
            self.replay(context, game, &[], None);
            let mut is_affected = |each: &&Checked| {
                game.with_character(each.id, |own| self.neighbors.affects(own, each.confirmed)) == Some(true)
            };
            start = all_checked.iter().filter(|each| is_affected(each)).map(|each| each.confirmed).min();
        }
        let Some(start) = start else { return };

        // All that a machine predicts may touch each other, so it all goes back together.
        entity_prediction::rewind(game, entities, start);
        let rewound: Vec<_> = all_checked.into_iter().filter_map(|each| rewind(game, each, start)).collect();
        for proxy in self.neighbors.extrapolated.values_mut() {
            proxy.rewind(start);
            proxy.has_changed = false;
        }
        self.replay(context, game, &rewound, Some(start).filter(|_| !context.entities.is_empty()));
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

    /// Simulates the extrapolated proxies, the rolled-back characters and, after `entities_from`, the predicted entities
    /// together, tick by tick, up to the present.
    fn replay(
        &mut self,
        context: &mut Context,
        game: &mut impl Game,
        rewound: &[Rewound],
        entities_from: Option<Tick>,
    ) {
        let since = |tick: Tick, seconds| tick.max(context.tick - context.config.ticks(seconds));
        let own_start =
            rewound.iter().map(|each| each.tick).chain(entities_from).map(|tick| since(tick, REPLAY_SECONDS));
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
            let has_entities = entities_from.is_some_and(|from| from < tick);
            if batch.is_empty() && self.neighbors.extrapolated.is_empty() && !has_entities {
                continue;
            }
            game.begin_tick(tick, Pass::Resimulation, &self.positions);
            if has_entities {
                let ids = context.entities.predicted(game);
                game.tick_entities(&ids, tick, Pass::Resimulation);
            }
            self.neighbors.simulate(context, game, tick, Pass::Resimulation);
            if !batch.is_empty() {
                context.put_in_order(&mut batch);
                game.simulate(&batch, tick, Pass::Resimulation);
                context.stats.resimulated_ticks += 1;
            }
            if has_entities {
                self.end_replayed_tick(context, game, tick);
            }
        }
    }

    fn end_replayed_tick(&self, context: &mut Context, game: &mut impl Game, tick: Tick) {
        let ids = context.entities.predicted(game);
        game.read_entities(&ids, tick, Pass::Resimulation);
        ids.into_iter().for_each(|id| _ = game.with_entity(id, |entity| entity.end_tick(tick)));
        for (&id, _) in self.locals.iter().filter(|each| each.1.prediction.is_some()) {
            game.with_character(id, Character::drop_commands);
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
