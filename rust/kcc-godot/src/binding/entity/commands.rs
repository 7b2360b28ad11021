//! What scripts ask of an entity.

use godot::prelude::*;
use kcc_core::character::SignalError;
use kcc_core::entity::{Entity, Role, Spawn};
use kcc_core::{Name, Tick};

use super::{EntityBinding, Spawner};
use crate::engine::{paths, threads};

impl EntityBinding {
    /// The tick that is running or, outside one, the last.
    pub fn tick(&self) -> Tick {
        self.entities()
            .map_or(Tick(0), |entities| entities.running().map_or(entities.clock().0, |now| now.tick))
    }

    /// Changes the state in the running tick or, on the server, in the next. Anywhere else it says why not.
    pub fn command<T>(&self, method: &str, change: impl FnOnce(&mut Entity, Tick) -> T) -> Option<T> {
        let Some(entities) = self.entities().filter(|_| self.has_node()) else {
            self.log.error(method, format!("{method} needs the entity to be in the tree"));
            return None;
        };
        let role = self.entity.borrow().role();
        let tick = match entities.running() {
            None if role == Role::Authority => entities.clock().0 + 1,
            None => {
                self.log
                    .warn_once(&format!("{method} here"), format!("{method}: {}", SignalError::NotAuthority));
                return None;
            }
            Some(running) if self.entity.borrow().is_in_tick(running.tick) => running.tick,
            Some(_) => {
                self.warn_of_write(&format!("it by {method}"));
                return None;
            }
        };
        self.touch();
        self.note_moved();
        Some(change(&mut self.entity.borrow_mut(), tick))
    }

    /// Records an event.
    pub fn emit(&self, method: &str, name: Name) -> Result<(), SignalError> {
        self.command(method, |entity, tick| entity.emit(name, tick)).unwrap_or(Ok(()))
    }

    /// The node that spawned it, if this machine has that.
    pub fn spawner_id(&self) -> Option<InstanceId> {
        self.spawner.get().filter(|id| id.lookup_validity()).or_else(|| {
            let name = self.entity.borrow().spawn().filter(|_| threads::is_main())?.spawner.clone();
            let node = self.home()?.space.node_named(paths::is_downward(name.as_str()).then_some(&name)?)?;
            self.spawner.set(Some(node.instance_id()));
            self.spawner.get()
        })
    }

    /// Spawns another entity, which belongs to the same player.
    pub fn spawn(&self, scene: Option<Gd<PackedScene>>, transform: Transform3D) -> Option<Gd<Node3D>> {
        let owner = self.command("spawn_predicted", |entity, _| entity.owner)?;
        let (home, is_server) = (self.home()?, self.entity.borrow().role() == Role::Authority);
        let count = |scene: &Name| Spawn::count_in(&mut self.entity.borrow_mut().state, scene);
        let (node, log) = (self.node.clone().upcast(), &*self.log);
        self.entities()?.spawn(
            &Spawner { node, log, space: &home.space, owner, is_server, count: &count },
            scene,
            transform,
        )
    }
}
