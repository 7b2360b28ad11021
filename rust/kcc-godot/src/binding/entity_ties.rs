//! What a character's binding has to do with entities: being seen and changed by their ticks, spawning them, and trial
//! runs that must leave them as they were.

use godot::prelude::*;
use kcc_core::character::{Checkpoint, Pass, SignalError};
use kcc_core::entity::Spawn;
use kcc_core::{Name, Role, Tick};

use super::entity::{Phase, Running, Spawner};
use super::sync::NodeState;
use super::{Binding, Parts};

impl Binding {
    /// Whether an entity's `_tick` is running.
    pub(super) fn is_in_entity_tick(&self) -> bool {
        self.life.entities().is_some_and(|entities| entities.is_running(Phase::Entities))
    }

    /// Gives the node the state that a tick begins with, which in a resimulation is not the one that it has.
    pub fn show_to_entities(&self) {
        let character = self.character.borrow();
        let state = NodeState::of(&character, Parts::TRANSFORM | Parts::BODY).reverting_variables(&character);
        drop(character);
        self.write_node(state);
    }

    /// Takes in what the entities' ticks have written to the script's variables. Call it while they count as running.
    pub fn take_entities_writes(&self) {
        self.read_node(Parts::VARIABLES);
    }

    /// All that an entity's tick can change.
    pub fn checkpoint(&self) -> Checkpoint {
        self.read_node(Parts::VARIABLES | Parts::BODY);
        self.character.borrow().checkpoint()
    }

    pub fn return_to(&self, checkpoint: Checkpoint) {
        if self.life.is_spawned() {
            self.read_node(Parts::BODY);
            self.character.borrow_mut().return_to(checkpoint);
            self.script().properties.invalidate();
            self.write_parts(Parts::VARIABLES | Parts::BODY);
        }
    }

    /// Runs updates of which the first is a trial. What that does to entities is undone by [`Self::end_trial`].
    pub(super) fn with_trial<T>(&self, tick: Tick, pass: Pass, run: impl FnOnce() -> T) -> T {
        let Some(entities) = self.life.entities() else { return run() };
        self.trial.replace(Some((entities.begin_trial(entities.watched(), tick), entities.clone())));
        let result = entities.during(Running { tick, pass, phase: Phase::Characters }, run);
        self.end_trial();
        result
    }

    pub(super) fn end_trial(&self) {
        self.trial.take().into_iter().for_each(|(trial, entities)| entities.end_trial(trial));
    }

    /// Spawns an entity, which belongs to this character's player.
    pub fn spawn_entity(&self, scene: Option<Gd<PackedScene>>, transform: Transform3D) -> Option<Gd<Node3D>> {
        const METHOD: &str = "spawn_predicted";
        let Some(handle) = self.life.handle() else {
            self.log.error(METHOD, format!("{METHOD} needs the character to be in the tree"));
            return None;
        };
        let (role, owner) = {
            let character = self.character.borrow();
            (character.role(), character.settings.input_authority)
        };
        let is_server = role.has_state_authority();
        if !is_server && handle.entities.running().is_none() {
            self.log.warn_once(&format!("{METHOD} here"), format!("{METHOD}: {}", SignalError::NotAuthority));
            return None;
        }
        let count = |scene: &Name| Spawn::count_in(&mut self.character.borrow_mut().data_mut().state, scene);
        let (node, log) = (self.node.clone().upcast(), &*self.log);
        let spawner = Spawner { node, log, space: &handle.space, owner, is_server, count: &count };
        (role != Role::Proxy).then(|| handle.entities.spawn(&spawner, scene, transform))?
    }
}
