//! The entities of the small game.

use std::collections::BTreeMap;

use kcc_core::collision::{Body, BodyKind, Part};
use kcc_core::data::{Key, TickRate, Value};
use kcc_core::entity::{Entity, Role, Spawn};
use kcc_core::glam::{Affine3A, Vec3};
use kcc_core::{BodyId, Character, Command, Name, PeerId, State, Tick, World};
use kcc_net::EntityId;

/// What an entity does in its tick.
pub type PropLogic = fn(&mut PropTick);

pub struct Prop {
    pub entity: Entity,
    pub body: Option<BodyId>,
    pub drawn: Vec3,
    /// How many ticks its logic has run.
    pub runs: u32,
}

#[derive(Default)]
pub struct Props {
    pub all: BTreeMap<EntityId, Prop>,
    /// The logic of the entities whose names start so.
    pub kinds: Vec<(&'static str, PropLogic)>,
    /// The name of each entity that this machine has ever made.
    pub made: Vec<Name>,
    /// Events, each after the name of its entity.
    pub events: Vec<(Name, Name)>,
    pub cancelled: Vec<(Name, Name)>,
    pub is_server: bool,
    /// How many entities have been read for writes, in all.
    pub reads: usize,
    pub(super) changed: Vec<EntityId>,
    spawns_outside: u32,
}

/// An entity's tick. The entity is taken out of the others meanwhile.
pub struct PropTick<'a> {
    pub entity: &'a mut Entity,
    pub tick: Tick,
    pub props: &'a mut Props,
    pub characters: Vec<&'a mut Character>,
}

impl PropTick<'_> {
    /// Commands the characters within a distance.
    pub fn blast(&mut self, radius: f32, command: &Command) {
        let center = self.entity.state.position;
        for character in
            self.characters.iter_mut().filter(|it| it.fixed.state.position.distance(center) < radius)
        {
            character.command_from_entity(command.clone()).unwrap();
        }
    }
}

impl Props {
    /// Adds an entity of the scene.
    pub fn place(&mut self, name: &str, position: Vec3, tick: Tick) -> EntityId {
        let role = if self.is_server { Role::Authority } else { Role::Unknown };
        let mut entity = Entity::new(name.into(), role, tick, TickRate::default());
        entity.state.position = position;
        self.add(entity)
    }

    /// Gives an entity a collider.
    pub fn add_body(&mut self, id: EntityId, world: &mut World, parts: Vec<Part>) {
        let prop = self.all.get_mut(&id).unwrap();
        let body = world.insert(Body::new(BodyKind::Static), prop.entity.state.transform(), parts);
        world.set_name(body, Some(format!("{}/Body", prop.entity.name).as_str().into()));
        prop.body = Some(body);
    }

    pub fn find(&mut self, name: &str) -> Option<&mut Entity> {
        self.all
            .values_mut()
            .map(|prop| &mut prop.entity)
            .find(|it| it.name.as_str() == name && !it.is_over())
    }

    pub fn prop(&self, name: &str) -> &Prop {
        self.all.values().find(|prop| prop.entity.name.as_str() == name).unwrap()
    }

    /// The entity of that name, if a tick may write to it.
    pub fn writable(&mut self, name: &str, tick: Tick) -> Option<&mut Entity> {
        self.find(name).filter(|entity| entity.is_in_tick(tick))
    }

    /// The entities that are in the game, by name.
    pub fn present(&self) -> BTreeMap<Name, &Entity> {
        let present = self.all.values().map(|prop| &prop.entity).filter(|entity| entity.is_present());
        present.map(|entity| (entity.name.clone(), entity)).collect()
    }

    /// Spawns a scene in a tick, counted in the spawner's state. Without one, it is a spawn outside the ticks.
    pub fn spawn(
        &mut self,
        (spawner, mut state, owner): (&str, Option<&mut State>, PeerId),
        scene: &str,
        transform: Affine3A,
        tick: Tick,
    ) -> &mut Entity {
        let mut spawn = Spawn { scene: scene.into(), parent: ".".into(), spawner: spawner.into(), serial: 0 };
        let id = loop {
            self.spawns_outside += u32::from(state.is_none());
            spawn.serial = match &mut state {
                Some(state) => Spawn::count_in(state, &spawn.scene),
                None => Spawn::serial_outside(self.spawns_outside),
            };
            let name = spawn.name();
            match self.all.iter().find(|each| each.1.entity.name == name && !each.1.entity.is_over()) {
                Some((&id, prop)) if prop.entity.is_spawn_of(tick) => break id,
                Some(_) => {}
                None => {
                    let role = if self.is_server { Role::Authority } else { Role::Predicted };
                    break self.add(Entity::unborn(spawn, role, tick - 1, TickRate::default()));
                }
            }
        };
        self.changed.push(id);
        let entity = &mut self.all.get_mut(&id).unwrap().entity;
        entity.owner = owner;
        entity.be_born(tick, transform).unwrap();
        entity
    }

    pub(super) fn add(&mut self, mut entity: Entity) -> EntityId {
        let id = EntityId(1 << 32 | self.made.len() as u64);
        entity.has_logic = self.logic_of(&entity.name).is_some();
        self.made.push(entity.name.clone());
        self.all.insert(id, Prop { drawn: entity.state.position, entity, body: None, runs: 0 });
        self.changed.push(id);
        id
    }

    pub(super) fn run(&mut self, id: EntityId, tick: Tick, characters: Vec<&mut Character>) {
        if self.all.get(&id).is_some_and(|prop| prop.entity.runs(tick)) {
            let mut prop = self.all.remove(&id).unwrap();
            let logic = self.logic_of(&prop.entity.name).unwrap();
            logic(&mut PropTick { entity: &mut prop.entity, tick, props: self, characters });
            prop.runs += 1;
            self.all.insert(id, prop);
        }
    }

    /// Puts the colliders of some entities in the world, at a tick or else at each one's own.
    pub(super) fn enter(&self, ids: &[EntityId], world: &mut World, tick: Option<Tick>) {
        for Prop { entity, body, .. } in ids.iter().filter_map(|id| self.all.get(id)) {
            let own = (entity.role() == Role::Predicted).then(|| entity.tick());
            let tick = tick.max(own).unwrap_or(entity.tick());
            body.iter().for_each(|&body| {
                _ = world.place(body, tick, entity.global_transform(tick), entity.travel())
            });
        }
    }

    /// Draws the entities, announces their events, and forgets those that are over.
    pub(super) fn finish(&mut self, tick: Tick, seconds: f32) {
        for Prop { entity, drawn, .. } in self.all.values_mut() {
            *drawn = entity.draw(tick, 0.5, seconds).translation.into();
            let name = entity.name.clone();
            entity.announce_events(
                |event| self.events.push((name.clone(), event.clone())),
                |event| self.cancelled.push((name.clone(), event.clone())),
            );
        }
        self.changed.extend(self.all.extract_if(.., |_, prop| prop.entity.is_over()).map(|each| each.0));
    }

    fn logic_of(&self, name: &Name) -> Option<PropLogic> {
        self.kinds.iter().find(|kind| name.as_str().starts_with(kind.0)).map(|kind| kind.1)
    }
}

/// A state's whole number of this name, or zero.
pub fn number(state: &State, name: &str) -> i64 {
    if let Some(&Value::Int(number)) = state.variable(Key::of(name)) { number } else { 0 }
}

pub fn set_number(state: &mut State, name: &str, number: i64) {
    state.set_variable(Key::of(name), Value::Int(number));
}
