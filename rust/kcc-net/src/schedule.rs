//! The entities of a session, and which of them a tick has to look at.
//!
//! Nothing announces a write to a script's variable, so the game has to read each entity for changes. It does that in
//! every tick for those that are busy, predicted or near a player, and for the others in rotation.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use glam::Vec3;
use kcc_core::character::Pass;
use kcc_core::entity::{Entity, Predictors, Role};
use kcc_core::{Name, Tick};

use crate::game::{EntityId, Game};

/// In a game with no more than this many entities, all are always due.
const FEW: usize = 32;
/// How many of the entities that are not due are read in a tick: this many, or one in [`ROUND_TICKS`] if that is more.
const ROTATION: usize = 32;
const ROUND_TICKS: usize = 60;

#[derive(Debug, Default)]
pub(crate) struct Schedule {
    names: BTreeMap<EntityId, Name>,
    ids: HashMap<Name, EntityId>,
    /// In order of name, which is the same on every peer.
    due: BTreeSet<(Name, EntityId)>,
    /// The same ids, unless that set has changed since they were listed.
    list: Option<Vec<EntityId>>,
    /// The last that was read in rotation.
    turn: Option<EntityId>,
    /// Those that have come, gone or changed since the server or the client last took them.
    pub changed: BTreeSet<EntityId>,
}

impl Schedule {
    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
    }

    pub fn id_of(&self, name: &Name) -> Option<EntityId> {
        self.ids.get(name).copied()
    }

    pub fn name_of(&self, id: EntityId) -> Option<&Name> {
        self.names.get(&id)
    }

    /// The entities that the next tick looks at, in order of name.
    pub fn due(&mut self) -> &[EntityId] {
        self.list.get_or_insert_with(|| self.due.iter().map(|entry| entry.1).collect())
    }

    pub fn make_due(&mut self, id: EntityId) {
        if self.names.get(&id).is_some_and(|name| self.due.insert((name.clone(), id))) {
            self.list = None;
        }
    }

    pub fn make_all_due(&mut self) {
        self.due.extend(self.names.iter().map(|(&id, name)| (name.clone(), id)));
        self.list = None;
    }

    /// Takes in the entities that the game has added, removed, renamed or written to.
    pub fn sync(&mut self, game: &mut impl Game) {
        for id in game.take_entity_changes() {
            let name = game.with_entity(id, |entity| entity.name.clone());
            if self.names.get(&id) != name.as_ref() {
                self.remove(id);
                self.names.extend(name.clone().map(|name| (id, name)));
                self.ids.extend(name.map(|name| (name, id)));
            }
            self.make_due(id);
            self.changed.insert(id);
        }
    }

    /// Runs the entities' part of a tick, which comes before the characters'.
    pub fn begin_tick(&mut self, game: &mut impl Game, tick: Tick) {
        self.sync(game);
        if !self.due.is_empty() {
            game.tick_entities(self.due(), tick, Pass::Forward);
        }
    }

    /// Records the forward tick, once the characters have run theirs. `players` says where they are.
    pub fn end_tick<G: Game>(&mut self, game: &mut G, tick: Tick, players: impl FnOnce(&mut G) -> Vec<Vec3>) {
        self.sync(game);
        if self.is_empty() {
            return;
        }
        let players = (self.names.len() > FEW).then(|| players(game));
        let is_near = |entity: &Entity| {
            let is_close = |players: &Vec<Vec3>| {
                let place = entity.global_position(tick);
                players
                    .iter()
                    .any(|player| player.distance_squared(place) <= Predictors::NEAR * Predictors::NEAR)
            };
            players.as_ref().is_none_or(is_close)
        };
        let mut ids = self.due().to_vec();
        let due = ids.len();
        ids.extend(self.take_turn());
        game.read_entities(&ids, tick, Pass::Forward);
        for (index, id) in ids.into_iter().enumerate() {
            let outcome = game.with_entity(id, |entity| {
                (entity.end_tick(tick), entity.is_predicted(tick) || entity.is_busy(tick) || is_near(entity))
            });
            let (has_changed, stays) = outcome.unwrap_or_default();
            self.changed.extend(has_changed.then_some(id));
            match (index < due, stays) {
                (false, true) => self.make_due(id),
                (true, false) => self.make_idle(id),
                _ => {}
            }
        }
    }

    /// Those that this client predicts and rolls back, in order of name.
    pub fn predicted(&mut self, game: &mut impl Game) -> Vec<EntityId> {
        self.sync(game);
        let mut ids = self.due().to_vec();
        let is_rolled_back = |entity: &mut Entity| entity.role() == Role::Predicted && entity.rigid.is_none();
        ids.retain(|&id| game.with_entity(id, is_rolled_back) == Some(true));
        ids
    }

    /// The next few of those that are not due.
    fn take_turn(&mut self) -> Vec<EntityId> {
        if self.due.len() == self.names.len() {
            return Vec::new();
        }
        let count = ROTATION.max(self.names.len().div_ceil(ROUND_TICKS)).min(self.names.len());
        let next = self.turn.map_or(EntityId(0), |last| EntityId(last.0.wrapping_add(1)));
        let turn: Vec<_> = self.names.range(next..).chain(self.names.range(..next)).take(count).collect();
        self.turn = turn.last().map(|entry| *entry.0);
        let is_idle = |&(&id, name): &(&EntityId, &Name)| !self.due.contains(&(name.clone(), id));
        turn.into_iter().filter(is_idle).map(|entry| *entry.0).collect()
    }

    fn make_idle(&mut self, id: EntityId) {
        if self.names.get(&id).is_some_and(|name| self.due.remove(&(name.clone(), id))) {
            self.list = None;
        }
    }

    fn remove(&mut self, id: EntityId) {
        self.make_idle(id);
        if let Some(name) = self.names.remove(&id).filter(|name| self.ids.get(name) == Some(&id)) {
            self.ids.remove(&name);
        }
    }
}
