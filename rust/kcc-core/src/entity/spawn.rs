//! Entities that are made from a scene while the game runs.
//!
//! One is named by its spawner, its scene, and how many of that scene the spawner has made. The count is part of the
//! spawner's state, so a client and the server reach the same name. The tick is no part of it, because the server
//! applies a late press later.

use glam::Affine3A;

use super::{BadTransform, Entity, Role};
use crate::data::State;
use crate::data::reserved::reserved_key;
use crate::values::{Key, Name, Tick, TickRate, Value};

/// How many letters of its scene's name an entity's name starts with.
const STEM_LETTERS: usize = 24;

/// Where a spawned entity comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Spawn {
    /// The path of its scene.
    pub scene: Name,
    /// The name of the node that it goes under, or `.` for the root.
    pub parent: Name,
    /// The name of the character or the entity that made it.
    pub spawner: Name,
    /// It is even for a spawn inside a tick, and odd for one that the server makes outside.
    pub serial: u32,
}

impl Spawn {
    /// The most entities in one game.
    pub const MAX_ENTITIES: usize = 8192;
    /// The most spawns in one tick.
    pub const MAX_IN_A_TICK: u32 = 256;

    /// Counts a spawn in its spawner's state, and returns the serial. Each scene has its own count, so that what only
    /// the server spawns does not renumber what a client predicts.
    pub fn count_in(spawner: &mut State, scene: &Name) -> u32 {
        let key = reserved_key("spawns ").then(scene.as_str());
        let count = if let Some(&Value::Int(count)) = spawner.variable(key) { count as u32 } else { 0 };
        spawner.set_variable(key, Value::Int(count.wrapping_add(1).into()));
        count.wrapping_mul(2)
    }

    /// The serial of a spawn outside a tick, given how many of those there have been.
    pub fn serial_outside(count: u32) -> u32 {
        count.wrapping_mul(2) | 1
    }

    /// Its name among its parent's children.
    pub fn node_name(&self) -> String {
        let file = self.scene.as_str().rsplit('/').next().unwrap_or_default();
        let letters = file.chars().take_while(|&letter| letter != '.').filter(char::is_ascii_alphanumeric);
        let stem: String = letters.take(STEM_LETTERS).collect();
        let source = Key::of(self.spawner.as_str()).then(":").then(self.scene.as_str());
        format!("{stem}_{:08x}_{}", source.0, self.serial)
    }

    /// The name that every peer knows it by.
    pub fn name(&self) -> Name {
        match self.parent.as_str() {
            "." => self.node_name().as_str().into(),
            parent => format!("{parent}/{}", self.node_name()).as_str().into(),
        }
    }
}

impl Entity {
    /// An entity that is out of the game until [`Self::be_born`], or the server's first snapshot.
    pub fn unborn(spawn: Spawn, role: Role, tick: Tick, rate: TickRate) -> Self {
        let entity = Self::new(spawn.name(), role, tick, rate);
        Self { state: State::absent(), spawn: Some(spawn), ..entity }
    }

    /// Where it comes from, unless it is part of a scene that every peer has.
    pub fn spawn(&self) -> Option<&Spawn> {
        self.spawn.as_ref()
    }

    /// The tick in which it was spawned, unless that has been taken back.
    pub fn born_at(&self) -> Option<Tick> {
        self.born_at
    }

    /// Whether a spawn of its name in this tick is this entity's own, made again.
    pub fn is_spawn_of(&self, tick: Tick) -> bool {
        self.spawn.is_some()
            && !self.is_over
            && self.born_at.is_none_or(|born| born >= tick && self.role != Role::Authority)
    }

    /// Puts it in the game in a tick. Its logic first runs in the next tick. One that the
    /// server has told of keeps its state.
    pub fn be_born(&mut self, tick: Tick, transform: Affine3A) -> Result<(), BadTransform> {
        if self.born_at.is_none() {
            let mut state = State::default();
            state.set_transform(transform)?;
            state.set_world_origin(self.origin);
            (self.state, self.born_at, self.tick) = (state, Some(tick), tick - 1);
            self.history.record(tick - 1, &State::absent(), self.rate);
            self.wake();
        }
        Ok(())
    }

    /// Takes its spawn back.
    pub fn unspawn(&mut self) {
        self.born_at = None;
        self.despawn();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_depends_on_the_spawner_the_scene_and_the_count_of_that_scene() {
        let (mut state, rocket, mine) =
            (State::default(), "res://a b/Rocket.tscn".into(), "res://mine.tscn".into());
        let serials = [&rocket, &mine, &rocket].map(|scene| Spawn::count_in(&mut state, scene));
        assert_eq!((serials, Spawn::serial_outside(1)), ([0, 0, 2], 3));

        let spawn = Spawn { scene: rocket, parent: "Main".into(), spawner: "Main/Ann".into(), serial: 2 };
        let name = spawn.name();
        assert!(name.as_str().starts_with("Main/Rocket_") && name.as_str().ends_with("_2"), "{name}");
        assert_ne!(Spawn { spawner: "Main/Bob".into(), ..spawn }.name(), name);
    }
}
