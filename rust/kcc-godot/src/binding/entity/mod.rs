//! Keeping the entity nodes and their core entities alike.
//!
//! | Module | Job |
//! |---|---|
//! | [`node`] | the transform, the variables and the presence of one node |
//! | [`tick`] | one entity's part in a physics frame and a drawn one |
//! | [`rigid`] | one whose node is a rigid body |
//! | [`commands`] | what scripts ask of one |
//! | [`set`] | all the entities of a simulation, and trial runs |
//! | [`spawning`] | making one from a scene |
//! | [`hitboxes`] | where the hitboxes have been |

mod commands;
mod hitboxes;
mod node;
mod rigid;
mod set;
mod spawning;
mod tick;

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};
use std::sync::Arc;

use godot::classes::RigidBody3D;
use godot::classes::node::PhysicsInterpolationMode;
use godot::prelude::*;
pub use hitboxes::Owner;
use kcc_core::Tick;
use kcc_core::data::TickRate;
use kcc_core::entity::{Entity, Policy, Role};
use kcc_net::EntityId;
pub use set::{Entities, Phase, Running, Trial};
pub use spawning::Spawner;

use super::shared::Shared;
use super::visibility::Visibility;
use crate::engine::log::Log;
use crate::mirror::Space;
use crate::script::NodeScript;

/// What the entity's class offers to the layers below it, which cannot name the class.
pub trait BoundEntity {
    fn binding(&self) -> Shared<EntityBinding>;
}

/// The node's own properties.
#[derive(Clone, Default)]
pub struct EntityOptions {
    pub policy: Policy,
    pub networked_properties: PackedStringArray,
    pub unnetworked_properties: PackedStringArray,
    pub sync_test: bool,
}

/// Where an entity is ticked.
#[derive(Clone)]
pub struct Home {
    /// The runner's simulation, which this layer only holds for it.
    pub simulation: Weak<dyn Any>,
    pub entities: Weak<Entities>,
    pub space: Rc<Space>,
    pub id: EntityId,
}

/// What has to be done about an entity's colliders.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Needs {
    #[default]
    Nothing,
    Placing,
    /// Its variables have changed, and its script may have changed their layers or shapes.
    Rereading,
}

/// One entity. Each cell is borrowed briefly, and never across a call into a script.
pub struct EntityBinding {
    /// The node, which is alive while [`Self::has_node`]. The server keeps a despawned entity beyond that.
    pub node: Gd<Node3D>,
    pub log: Arc<Log>,
    pub entity: RefCell<Entity>,
    pub visibility: RefCell<Visibility>,
    pub is_paused: Cell<bool>,
    options: RefCell<EntityOptions>,
    home: RefCell<Option<Home>>,
    has_node: Cell<bool>,
    parent: Cell<Option<InstanceId>>,
    /// Whether it is under another entity, which moves it in a resimulation too.
    is_nested: Cell<bool>,
    /// Whether its core entity was made for a spawn, and is to be kept as the node enters the tree.
    is_prepared: Cell<bool>,
    spawner: Cell<Option<InstanceId>>,
    script: RefCell<Option<Rc<NodeScript>>>,
    shown: node::Shown,
    rigid: Option<rigid::Rigid>,
    needs: Cell<Needs>,
    /// The tick that last read it.
    read_at: Cell<Tick>,
}

/// The binding of a node, if it is an entity.
pub fn entity_of(node: &Gd<Node>) -> Option<Shared<EntityBinding>> {
    let node = node.clone().try_cast::<Node3D>().ok()?;
    Some(node.try_dynify::<dyn BoundEntity>().ok()?.dyn_bind().binding())
}

impl EntityBinding {
    pub fn new(node: Gd<Node3D>, log: Arc<Log>) -> Rc<Self> {
        Self::make(node, log, None)
    }

    pub fn of_body(node: Gd<RigidBody3D>, log: Arc<Log>) -> Rc<Self> {
        Self::make(node.clone().upcast(), log, Some(rigid::Rigid::new(node)))
    }

    fn make(node: Gd<Node3D>, log: Arc<Log>, rigid: Option<rigid::Rigid>) -> Rc<Self> {
        Rc::new(Self {
            rigid,
            node,
            log,
            entity: RefCell::new(Entity::new("".into(), Role::Unknown, Tick(0), TickRate::default())),
            visibility: RefCell::default(),
            is_paused: Cell::default(),
            options: RefCell::default(),
            home: RefCell::default(),
            has_node: Cell::default(),
            parent: Cell::default(),
            is_nested: Cell::default(),
            is_prepared: Cell::default(),
            spawner: Cell::default(),
            script: RefCell::default(),
            shown: node::Shown::default(),
            needs: Cell::default(),
            read_at: Cell::default(),
        })
    }

    pub fn home(&self) -> Option<Home> {
        self.home.borrow().clone()
    }

    pub fn entities(&self) -> Option<Rc<Entities>> {
        self.home.borrow().as_ref()?.entities.upgrade()
    }

    pub fn is_in(&self, space: &Space) -> bool {
        self.home.borrow().as_ref().is_some_and(|home| std::ptr::eq(&*home.space, space))
    }

    /// Whether its node is in the tree.
    pub fn has_node(&self) -> bool {
        self.has_node.get()
    }

    pub fn options(&self) -> EntityOptions {
        self.options.borrow().clone()
    }

    pub fn edit_options(&self, edit: impl FnOnce(&mut EntityOptions)) {
        edit(&mut self.options.borrow_mut());
        self.entity.borrow_mut().policy = self.options.borrow().policy;
        self.forget_script();
    }

    /// The script or the lists of its variables have changed.
    pub fn forget_script(&self) {
        self.script.take();
        self.touch();
    }

    /// The node has entered the tree. `is_server` says whether this machine decides its state.
    pub fn enter(
        self: &Rc<Self>,
        simulation: Weak<dyn Any>,
        entities: &Rc<Entities>,
        space: Rc<Space>,
        is_server: bool,
    ) {
        self.leave_for_good();
        let (node, (tick, rate)) = (self.node.clone().upcast::<Node>(), entities.clock());
        let name = space.name_of(&node).unwrap_or_else(|| "@".into());
        if !self.is_prepared.take() {
            let role = if is_server { Role::Authority } else { Role::Unknown };
            self.entity.replace(Entity::new(name, role, tick, rate));
        }
        let mut entity = self.entity.borrow_mut();
        (entity.world, entity.origin, entity.policy) =
            (space.id, space.origin(), self.options.borrow().policy);
        entity.rigid = self.rigid.as_ref().map(|_| Box::default());
        drop(entity);
        let id = match entities.insert(self) {
            Ok(id) => id,
            Err(problem) => {
                return self.log.error("limit", format!("{problem}. This one is left out of the game."));
            }
        };
        let mut ancestors = std::iter::successors(node.get_parent(), |parent| parent.get_parent());
        self.is_nested.set(ancestors.any(|parent| entities.of_node(parent.instance_id()).is_some()));
        self.parent.set(node.get_parent().map(|parent| parent.instance_id()));
        self.is_paused.set(!node.can_process());
        self.shown.forget();
        self.has_node.set(true);
        space.inbox.drivers.borrow_mut().add_entity(node.instance_id());
        if let Some(rigid) = &self.rigid {
            rigid.spare();
            space.inbox.note(node);
        }
        self.home.replace(Some(Home { simulation, entities: Rc::downgrade(entities), space, id }));
    }

    /// A new session takes over after a tick. A server's keeps what the game has written since the old one ended.
    pub fn restart(&self, is_server: bool, tick: Tick) {
        if is_server && self.entity.borrow().role() != Role::Authority {
            self.entity.borrow_mut().take_authority(tick);
        }
        self.touch();
    }

    /// The addon draws it between ticks by itself.
    pub fn turn_off_interpolation(node: &mut Node) {
        node.set_physics_interpolation_mode(PhysicsInterpolationMode::OFF);
    }

    /// The node is leaving the tree. If the server frees one, that is a despawn, which the clients have yet to hear of.
    pub fn exit(&self, is_freed: bool) {
        if !self.has_node.take() {
            return;
        }
        self.script.take();
        let mut entity = self.entity.borrow_mut();
        if is_freed && entity.role() == Role::Authority {
            entity.despawn();
        }
        // Whether a rigid body is being freed only shows afterwards.
        let may_be_despawned = !entity.is_present() || self.rigid.is_some();
        let is_kept = entity.is_over() || entity.role() == Role::Authority && may_be_despawned;
        drop(entity);
        if let Some((rigid, home)) = self.rigid.as_ref().zip(self.home()) {
            rigid.let_go();
            home.space.inbox.note(self.node.clone().upcast());
        }
        let id = self.node.instance_id_unchecked();
        self.home().iter().for_each(|home| home.space.inbox.drivers.borrow_mut().remove(id));
        if is_kept { self.touch() } else { self.leave_for_good() }
    }

    /// Has the next tick look at it.
    pub fn touch(&self) {
        if let Some((entities, home)) = self.entities().zip(self.home.borrow().as_ref()) {
            self.entity.borrow_mut().stir();
            entities.mark_changed(home.id);
        }
    }

    fn note_moved(&self) {
        self.needs.set(self.needs.get().max(Needs::Placing));
    }

    fn leave_for_good(&self) {
        if let Some((entities, home)) = self.entities().zip(self.home.take()) {
            entities.remove(home.id);
        }
    }

    /// The node's own script, which is first looked at after `_ready`.
    fn script(&self) -> Rc<NodeScript> {
        if let Some(script) = &*self.script.borrow() {
            return script.clone();
        }
        let EntityOptions { networked_properties, unnetworked_properties, .. } = self.options();
        let (object, log) = (self.node.clone().upcast(), self.log.clone());
        let script = Rc::new(NodeScript::new(object, log, &networked_properties, &unnetworked_properties));
        self.entity.borrow_mut().has_logic = script.tick.is_some();
        self.script.replace(Some(script.clone()));
        script
    }
}
