//! Making entities from scenes: for a script, and for the server.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use glam::Affine3A;
use godot::classes::{ClassDb, OfflineMultiplayerPeer, ResourceLoader, Viewport};
use godot::prelude::*;
use kcc_core::entity::{Entity, Role, Spawn};
use kcc_core::{Name, PeerId, State, Tick};

use super::{Entities, EntityBinding, entity_of};
use crate::engine::convert::Bridged;
use crate::engine::log::Log;
use crate::engine::{paths, threads};
use crate::mirror::Space;

/// The most scenes that a client loads for the server, or finds that it cannot.
const MAX_SCENES: usize = 1024;

/// A character or an entity that is spawning.
pub struct Spawner<'a> {
    pub node: Gd<Node>,
    pub log: &'a Log,
    pub space: &'a Space,
    /// The player whom the new entity is to belong to.
    pub owner: PeerId,
    pub is_server: bool,
    /// Counts a spawn of a scene in the spawner's state, and returns its serial.
    pub count: &'a dyn Fn(&Name) -> u32,
}

#[derive(Default)]
pub(super) struct Spawning {
    /// Those that have been spawned since the last tick ended.
    in_tick: RefCell<Vec<Rc<EntityBinding>>>,
    /// How many the server has ever spawned outside a tick.
    outside: Cell<u32>,
    /// The scenes that the server has named. `None` stands for one that is no entity's.
    scenes: RefCell<HashMap<Name, Option<Gd<PackedScene>>>>,
}

impl Spawning {
    pub fn count(&self) -> usize {
        self.in_tick.borrow().len()
    }

    pub fn take_after(&self, count: usize) -> Vec<Rc<EntityBinding>> {
        let mut in_tick = self.in_tick.borrow_mut();
        let count = count.min(in_tick.len());
        in_tick.split_off(count)
    }
}

impl Entities {
    /// Starts the count of spawns for the next tick.
    pub fn end_spawning(&self) {
        self.spawning.take_after(0);
    }

    /// Spawns a scene in the running tick or, on the server, before the next. Logs why if it cannot.
    pub fn spawn(
        &self,
        spawner: &Spawner,
        scene: Option<Gd<PackedScene>>,
        transform: Transform3D,
    ) -> Option<Gd<Node3D>> {
        let outcome = self.try_spawn(spawner, scene, Affine3A::core(transform));
        let report = |problem: &String| {
            spawner.log.error("spawn_predicted", format!("spawn_predicted spawns nothing: {problem}"))
        };
        outcome
            .inspect_err(report)
            .ok()
            .filter(|binding| binding.has_node())
            .map(|binding| binding.node.clone())
    }

    /// Makes the node of an entity that the server has spawned. Its scene has to be one of the project's, with an entity
    /// at its root, and it can only go below the root of the multiplayer API.
    pub fn make(&self, root: &Gd<Node>, spawn: &Spawn, state: &State) {
        let path = spawn.parent.as_str();
        let parent = paths::is_downward(path).then(|| root.get_node_or_null(path)).flatten();
        let Some((parent, scene)) = parent.zip(self.scene_at(&spawn.scene)) else { return };
        if self.check_room().is_err() || parent.has_node(&spawn.node_name()) {
            return;
        }
        let (tick, rate) = self.clock();
        let mut entity = Entity::unborn(spawn.clone(), Role::Unknown, tick, rate);
        entity.state.set_transform(state.transform()).ok();
        match instantiate(&scene, parent, entity) {
            Ok(binding) => binding.write_presence(),
            Err(problem) => self.refuse_scene(&spawn.scene, &problem),
        }
    }

    fn try_spawn(
        &self,
        spawner: &Spawner,
        scene: Option<Gd<PackedScene>>,
        transform: Affine3A,
    ) -> Result<Rc<EntityBinding>, String> {
        let scene = scene.ok_or("its scene is null")?;
        if !threads::is_main() {
            return Err("it can only be used on the main thread".to_owned());
        }
        if self.spawning.count() >= Spawn::MAX_IN_A_TICK as usize {
            return Err(format!("a tick has at most {} spawns", Spawn::MAX_IN_A_TICK));
        }
        self.check_room()?;
        State::default().set_transform(transform).map_err(|error| error.to_string())?;
        let parent = level_of(&spawner.node).ok_or("the spawner is not in the tree")?;
        let mut spawn = describe(spawner, &scene, &parent)?;
        let (last_tick, rate) = self.clock();
        let tick = self.running().map_or(last_tick + 1, |running| running.tick);
        let binding = match self.number(spawner, &mut spawn, tick) {
            Some(earlier) => earlier,
            None => {
                let role = if spawner.is_server { Role::Authority } else { Role::Predicted };
                let mut entity = Entity::unborn(spawn, role, tick - 1, rate);
                (entity.owner, entity.origin) = (spawner.owner, spawner.space.origin());
                entity.be_born(tick, transform).map_err(|error| error.to_string())?;
                instantiate(&scene, parent, entity)?
            }
        };
        binding.spawner.set(Some(spawner.node.instance_id_unchecked()));
        if binding.entity.borrow().born_at().is_none() {
            binding.entity.borrow_mut().be_born(tick, transform).map_err(|error| error.to_string())?;
            binding.show_state();
        }
        binding.touch();
        self.spawning.in_tick.borrow_mut().push(binding.clone());
        Ok(binding)
    }

    /// Gives a spawn the next serial whose name is free. Returns the entity, if this spawn has been made before.
    fn number(&self, spawner: &Spawner, spawn: &mut Spawn, tick: Tick) -> Option<Rc<EntityBinding>> {
        // Each entity has one name, so one of these serials is free.
        for _ in 0..=Spawn::MAX_ENTITIES {
            spawn.serial = match self.running() {
                Some(_) => (spawner.count)(&spawn.scene),
                None => Spawn::serial_outside(
                    self.spawning.outside.replace(self.spawning.outside.get().wrapping_add(1)),
                ),
            };
            let namesake = self.named(&spawn.name())?;
            if namesake.entity.borrow().is_over() {
                namesake.free_node();
                return None;
            }
            if namesake.has_node() && namesake.entity.borrow().is_spawn_of(tick) {
                return Some(namesake);
            }
        }
        None
    }

    fn scene_at(&self, path: &Name) -> Option<Gd<PackedScene>> {
        let scenes = self.spawning.scenes.borrow();
        if scenes.len() >= MAX_SCENES || scenes.contains_key(path) {
            return scenes.get(path).cloned().flatten();
        }
        drop(scenes);
        let scene = load_scene(path.as_str()).and_then(|scene| check_root(&scene).map(|()| scene));
        let scene = scene.inspect_err(|problem| self.refuse_scene(path, problem)).ok();
        self.spawning.scenes.borrow_mut().insert(path.clone(), scene.clone());
        scene
    }

    fn refuse_scene(&self, path: &Name, problem: &str) {
        godot_error!("KCCEntity: the server has spawned {path}, but {problem}.");
        self.spawning.scenes.borrow_mut().insert(path.clone(), None);
    }
}

/// What is known of a spawn before it has its serial.
fn describe(spawner: &Spawner, scene: &Gd<PackedScene>, parent: &Gd<Node>) -> Result<Spawn, String> {
    check_root(scene)?;
    let peer = spawner.node.get_multiplayer().and_then(|api| api.get_multiplayer_peer());
    let is_online = peer.is_some_and(|peer| peer.try_cast::<OfflineMultiplayerPeer>().is_err());
    let path = match scene.get_path().to_string() {
        path if is_project_path(&path) => path,
        _ if is_online => {
            return Err("its scene has to be saved under res://, for other peers to load it".to_owned());
        }
        _ => format!("Entity.{}", scene.instance_id()),
    };
    let name_of = |node| spawner.space.name_of(node).ok_or("the spawner is not in the tree");
    let spawn = Spawn {
        scene: path.as_str().into(),
        parent: name_of(parent)?,
        spawner: name_of(&spawner.node)?,
        serial: u32::MAX,
    };
    if is_online
        && [&spawn.scene, &spawn.spawner, &spawn.name()]
            .iter()
            .any(|name| name.as_str().len() > Name::MAX_LEN)
    {
        return Err(format!(
            "the paths of its scene, its spawner and its node have at most {} bytes",
            Name::MAX_LEN
        ));
    }
    Ok(spawn)
}

/// The node that a spawner's entities go under: the root of the scene that it is in. It is never above the root of the
/// multiplayer API, or outside the spawner's viewport.
fn level_of(spawner: &Gd<Node>) -> Option<Gd<Node>> {
    let root = paths::root_of(&spawner.get_multiplayer()?, &spawner.get_tree())?;
    let is_viewport = |node: &Gd<Node>| node.clone().try_cast::<Viewport>().is_ok();
    let mut ancestors = std::iter::successors(spawner.get_parent(), |node| node.get_parent());
    ancestors.find(|node| {
        *node == root || is_viewport(node) || node.get_parent().as_ref().is_some_and(is_viewport)
    })
}

fn instantiate(
    scene: &Gd<PackedScene>,
    mut parent: Gd<Node>,
    entity: Entity,
) -> Result<Rc<EntityBinding>, String> {
    let mut node = scene.instantiate().ok_or("its scene cannot be instantiated")?;
    let Some(binding) = entity_of(&node).and_then(|shared| shared.with(|binding| Some(binding.clone())))
    else {
        node.free();
        return Err(NOT_AN_ENTITY.to_owned());
    };
    node.set_name(&entity.spawn().map(Spawn::node_name).unwrap_or_default());
    let transform = entity.state.transform();
    binding.entity.replace(entity);
    binding.is_prepared.set(true);
    let mut spatial = binding.node.clone();
    spatial.set_as_top_level(true);
    spatial.set_transform(transform.engine());
    parent.add_child(&node);
    if binding.has_node() {
        // Its variables have their first values now, before the spawner writes to them.
        binding.script();
        return Ok(binding);
    }
    if node.is_instance_valid() {
        node.queue_free();
    }
    Err("its node could not be added to the tree".to_owned())
}

const NOT_AN_ENTITY: &str = "the root of its scene is not a KCCEntity";

/// Looks at a scene's root without making it, so that none of its scripts runs.
fn check_root(scene: &Gd<PackedScene>) -> Result<(), String> {
    let state_of = |scene: &Gd<PackedScene>| scene.get_state().filter(|state| state.get_node_count() > 0);
    let mut bases = std::iter::successors(state_of(scene), |state| state_of(&state.get_node_instance(0)?));
    let class = bases.find_map(|state| Some(state.get_node_type(0)).filter(|class| !class.is_empty()));
    let is_entity = class.is_some_and(|class| ClassDb::singleton().is_parent_class(&class, "KCCEntity"));
    if is_entity { Ok(()) } else { Err(NOT_AN_ENTITY.to_owned()) }
}

fn is_project_path(path: &str) -> bool {
    path.strip_prefix("res://").is_some_and(|rest| paths::is_downward(rest) && !rest.contains('\\'))
}

fn load_scene(path: &str) -> Result<Gd<PackedScene>, String> {
    let mut loader = ResourceLoader::singleton();
    let exists = is_project_path(path) && loader.exists_ex(path).type_hint("PackedScene").done();
    let resource = exists.then(|| loader.load_ex(path).type_hint("PackedScene").done()).flatten();
    resource
        .and_then(|resource| resource.try_cast().ok())
        .ok_or_else(|| "this project has no such scene".to_owned())
}
