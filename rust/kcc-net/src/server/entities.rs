//! The server's part in the life of an entity.

use std::collections::VecDeque;

use kcc_core::Tick;
use kcc_core::entity::Role;

use crate::context::Context;
use crate::game::{EntityId, Game};

/// For how long a spawned entity is still sent after its despawn, in seconds, so that its last events arrive.
const LINGER_SECONDS: f32 = 1.0;

/// The spawned entities that have despawned, each with the tick at which it is forgotten. One that is part of a scene
/// is kept for as long as the game has it, because a late joiner has it too.
#[derive(Debug, Default)]
pub struct Departures(VecDeque<(Tick, EntityId)>);

impl Departures {
    /// Takes in an entity that has changed.
    pub fn note(&mut self, context: &Context, game: &mut impl Game, id: EntityId) {
        game.with_entity(id, |entity| {
            if entity.role() != Role::Authority {
                entity.take_authority(context.tick);
            }
            if entity.spawn().is_some() && entity.born_at().is_none() {
                entity.end();
            } else if entity.spawn().is_some() && !entity.is_present() {
                self.0.push_back((context.tick + context.config.ticks(LINGER_SECONDS), id));
            }
        });
    }

    /// Ends those whose time has come.
    pub fn expire(&mut self, context: &mut Context, game: &mut impl Game) {
        while let Some((_, id)) = self.0.pop_front_if(|first| first.0 <= context.tick) {
            game.with_entity(id, |entity| entity.end());
            context.entities.make_due(id);
        }
    }
}
