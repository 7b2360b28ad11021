//! Checking the predicted entities against the server, and taking them back.
//!
//! The server says nothing of an entity that rests, or that it has not spawned. So once a whole tick's packets have come,
//! their silence is a snapshot too: it shuts the door that the server refused to open.

use kcc_core::entity::{Entity, Role};
use kcc_core::{State, Tick};

use super::Client;
use super::entities::{Remote, localized};
use crate::context::Context;
use crate::game::{EntityId, Game};

/// A predicted entity during a reconciliation.
pub struct Checked {
    id: EntityId,
    /// The last tick at which the server's word on it is known.
    confirmed: Tick,
    verdict: Verdict,
}

enum Verdict {
    Right,
    /// With the state to start again from.
    Wrong(Box<State>),
    /// The server has not spawned it.
    Unspawned,
}

impl Checked {
    /// The tick to start again from, if the prediction was wrong.
    pub fn wrong_at(&self) -> Option<Tick> {
        (!matches!(self.verdict, Verdict::Right)).then_some(self.confirmed)
    }
}

impl Client {
    /// `floor` is the oldest tick that a character could go back to. A spawn before it could not be made again.
    pub(super) fn check_entities(
        &self,
        context: &mut Context,
        game: &mut impl Game,
        floor: Tick,
    ) -> Vec<Checked> {
        let now = context.tick;
        let complete = self.link.complete.map(|tick| tick.min(now));
        let check = |&id: &EntityId| {
            game.with_entity(id, |entity| match self.entities.remote_of(id, &entity.name) {
                _ if entity.is_over() || entity.rigid.is_some() => None,
                Some(remote) if remote.is_predicted() => {
                    self.check_entity(id, entity, remote, (now, complete))
                }
                None if entity.role() == Role::Predicted => {
                    Some(match complete.filter(|&tick| entity.born_at().is_some_and(|born| born <= tick)) {
                        Some(tick) => Checked { id, confirmed: tick, verdict: Verdict::Unspawned },
                        None => Checked { id, confirmed: floor, verdict: Verdict::Right },
                    })
                }
                _ => None,
            })?
        };
        context.entities.due().iter().filter_map(check).collect()
    }

    fn check_entity(
        &self,
        id: EntityId,
        entity: &mut Entity,
        remote: &Remote,
        (now, complete): (Tick, Option<Tick>),
    ) -> Option<Checked> {
        let newest = remote.buffer.newest().filter(|newest| newest.tick <= now)?;
        let confirmed =
            complete.filter(|_| remote.buffer.is_resting()).map_or(newest.tick, |tick| tick.max(newest.tick));
        let converted = localized(entity, &self.origins, newest);
        let state = &converted.as_ref().unwrap_or(newest).state;
        let is_right = entity.tick() == now
            && entity
                .predicted(confirmed)
                .is_some_and(|own| own == state || converted.is_some() && own.is_close_for_rider(state));
        entity.confirm_events(confirmed, state);
        Some(Checked {
            id,
            confirmed,
            verdict: if is_right { Verdict::Right } else { Verdict::Wrong(state.clone().into()) },
        })
    }

    /// After a reconciliation: smooths over what it has changed, and ends the entities that the server has despawned or
    /// whose spawn did not happen again.
    pub(super) fn settle_entities(&mut self, game: &mut impl Game, checked: &[EntityId]) {
        for &id in checked {
            game.with_entity(id, |entity| {
                entity.smooth_correction();
                let newest =
                    self.entities.remote_of(id, &entity.name).and_then(|remote| remote.buffer.newest());
                if newest.is_some_and(|newest| newest.state.is_despawned() && newest.tick <= entity.tick()) {
                    self.entities.note_ended(&entity.name);
                    entity.end();
                } else if newest.is_none() && entity.spawn().is_some() && entity.born_at().is_none() {
                    entity.end();
                }
            });
        }
    }
}

/// The ids of some checked entities.
pub fn ids_of(all_checked: &[Checked]) -> Vec<EntityId> {
    all_checked.iter().map(|checked| checked.id).collect()
}

/// Takes the entities back to `start`, or as far as the server's word allows.
pub fn rewind(game: &mut impl Game, all_checked: &[Checked], start: Tick) {
    let has_changed = |Checked { id, confirmed, verdict }: &Checked| {
        let outcome = game.with_entity(*id, |entity| match verdict {
            Verdict::Right => entity.rewind(start.max(*confirmed)),
            Verdict::Unspawned => entity.rewind(entity.born_at().unwrap_or(*confirmed) - 1),
            Verdict::Wrong(state) => {
                entity.restore(*confirmed, state);
                true
            }
        });
        outcome?.then_some(*id)
    };
    let ids: Vec<_> = all_checked.iter().filter_map(has_changed).collect();
    if !ids.is_empty() {
        game.restore_entities(&ids);
    }
}
