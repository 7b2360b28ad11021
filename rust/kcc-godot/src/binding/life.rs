//! Spawning, despawning, and telling both from a change of parent.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use glam::Vec3;
use godot::classes::AnimatableBody3D;
use godot::classes::node::PhysicsInterpolationMode;
use godot::prelude::*;
use kcc_core::{Character, PeerId, Tick};
use kcc_net::CharacterId;

use super::ignores::Ignored;
use super::{Binding, Entities, Parts, modifiers};
use crate::engine::frames;
use crate::mirror::Space;

/// The most functions that wait for a spawn.
const MAX_CALLBACKS: usize = 256;

/// Where a spawned character is ticked.
#[derive(Clone)]
pub struct Handle {
    /// The runner's simulation, which this layer only holds for it.
    pub simulation: Rc<dyn Any>,
    pub space: Rc<Space>,
    pub entities: Rc<Entities>,
    pub id: CharacterId,
}

/// All that despawning clears.
struct Memory {
    character: Character,
    hidden_from: Vec<PeerId>,
    ignores: Vec<Ignored>,
    modifiers: modifiers::Known,
}

/// A character that has just left the tree, kept in case it is only changing its parent. The engine gives no other sign
/// of that: `reparent()` is a removal and an addition with nothing in between.
pub struct Departure {
    /// `None` if it left from inside its own update, which is still running.
    memory: Option<Box<Memory>>,
    pub simulation: std::rc::Weak<dyn Any>,
    pub id: CharacterId,
    frame: (u64, u64),
    ancestors: Vec<InstanceId>,
    transform: Transform3D,
}

#[derive(Default)]
pub struct Life {
    handle: RefCell<Option<Handle>>,
    callbacks: RefCell<Vec<Callable>>,
    ancestors: RefCell<Vec<InstanceId>>,
    departure: RefCell<Option<Departure>>,
    /// Whether a script has changed anything since the node left.
    is_touched: Cell<bool>,
    /// Whether one of its updates is running a script.
    is_updating: Cell<bool>,
}

impl Life {
    pub fn is_spawned(&self) -> bool {
        self.handle.borrow().is_some()
    }

    pub fn handle(&self) -> Option<Handle> {
        self.handle.borrow().clone()
    }

    pub fn id(&self) -> Option<CharacterId> {
        self.handle.borrow().as_ref().map(|handle| handle.id)
    }

    pub fn space(&self) -> Option<Rc<Space>> {
        self.handle.borrow().as_ref().map(|handle| handle.space.clone())
    }

    pub(super) fn entities(&self) -> Option<Rc<Entities>> {
        self.handle.borrow().as_ref().map(|handle| handle.entities.clone())
    }

    pub fn is_in(&self, space: &Space) -> bool {
        self.handle.borrow().as_ref().is_some_and(|handle| std::ptr::eq(&*handle.space, space))
    }

    pub(super) fn touch(&self) {
        self.is_touched.set(true);
    }

    /// The node is entering the tree. Returns how it left, if it is only changing its parent.
    pub fn arrive(&self, node: &Gd<AnimatableBody3D>) -> Option<Departure> {
        let ancestors = std::iter::successors(node.get_parent(), |parent| parent.get_parent());
        self.ancestors.replace(ancestors.map(|parent| parent.instance_id()).collect());
        self.departure.take().filter(|left| {
            let is_untouched = !self.is_touched.get() && left.transform == node.get_transform();
            let has_new_parent = left.frame == frame() && left.ancestors != *self.ancestors.borrow();
            left.memory.is_none() || is_untouched && has_new_parent
        })
    }
}

impl Binding {
    /// Starts a new life, after `tick`, where the node is.
    pub fn spawn(&self, handle: Handle, local_peer: PeerId, tick: Tick, tick_rate: u32) {
        self.attach(handle, local_peer);
        self.read_node(Parts::LAYERS | Parts::LOCKS);
        self.character.borrow_mut().spawn(Vec3::ZERO, tick, tick_rate);
        self.is_sent.set(false);
        self.stepping.take();
        self.signals.reset(self.node.get_script());
        self.snapshot.reset();
        self.processors.reset();
        self.scripts.invalidate();
        self.transform.forget();
        self.character_body.spawn(&self.node);
        self.read_node(Parts::TRANSFORM | Parts::BODY);
        self.write_parts(Parts::SHAPE);
        for callback in self.life.callbacks.take() {
            self.invoke_on_spawn(callback);
        }
    }

    /// Goes on with the life that a change of parent has interrupted.
    pub fn resume(&self, departure: Departure, handle: Handle, local_peer: PeerId) {
        if let Some(memory) = departure.memory {
            self.character.replace(memory.character);
            self.visibility.borrow_mut().hidden_from.extend(memory.hidden_from);
            self.ignores.list.replace(memory.ignores);
            self.modifiers.known.replace(memory.modifiers);
        }
        self.write_parts(Parts::LAYERS | Parts::LOCKS);
        self.attach(handle, local_peer);
    }

    /// Puts the character in a simulation and a space.
    pub fn attach(&self, handle: Handle, local_peer: PeerId) {
        let mut node = self.node.clone();
        node.set_sync_to_physics(false);
        node.set_physics_interpolation_mode(PhysicsInterpolationMode::OFF);
        self.transform.attach(&mut node);
        self.body.set(None);
        let origin = handle.space.origin();
        self.life.handle.replace(Some(handle));
        self.character.borrow_mut().set_world_origin(origin);
        self.character.borrow_mut().local_peer = local_peer;
    }

    /// The node has left the tree.
    pub fn depart(&self) {
        let Some(Handle { simulation, id, .. }) = self.life.handle.take() else { return };
        let is_alive = self.node.is_instance_valid();
        self.life.departure.replace(Some(Departure {
            memory: (!self.life.is_updating.get()).then(|| self.despawn()),
            simulation: Rc::downgrade(&simulation),
            id,
            frame: frame(),
            ancestors: self.life.ancestors.take(),
            transform: if is_alive { self.node.get_transform() } else { Transform3D::IDENTITY },
        }));
        self.life.is_touched.set(false);
        self.scripts.release_data();
        self.interpolation.clear();
        self.concealment.end(&self.node);
    }

    pub fn invoke_on_spawn(&self, callback: Callable) {
        const TOPIC: &str = "invoke_on_spawn";
        if !callback.is_valid() {
            self.log.error(TOPIC, "the argument of invoke_on_spawn must be a function that can be called");
        } else if self.life.is_spawned() {
            let arguments = (callback.get_argument_count() > 0).then(|| self.node.to_variant());
            callback.call(arguments.as_slice());
        } else if self.life.callbacks.borrow().len() < MAX_CALLBACKS {
            self.life.callbacks.borrow_mut().push(callback);
        } else {
            self.log.error(TOPIC, format!("invoke_on_spawn keeps at most {MAX_CALLBACKS} functions waiting"));
        }
    }

    /// Runs a part of an update that calls scripts. If one takes the node out of the tree, the despawn waits for the
    /// end of that part. A panic costs the character this update and nothing more, and gives `None`.
    pub(super) fn updating<T>(&self, run: impl FnOnce() -> T) -> Option<T> {
        self.life.is_updating.set(true);
        let outcome = catch_unwind(AssertUnwindSafe(run)).ok();
        self.life.is_updating.set(false);
        if outcome.is_none() {
            self.character.borrow_mut().abandon_update();
            self.report_panic();
        }
        if self.life.departure.borrow().as_ref().is_some_and(|left| left.memory.is_none()) {
            self.life.departure.take();
            self.despawn();
        }
        outcome
    }

    pub fn report_panic(&self) {
        self.log.error_once(
            "panic",
            "an update failed because of a bug in the addon. The character keeps its last state.",
        );
    }

    fn despawn(&self) -> Box<Memory> {
        if self.node.is_instance_valid() {
            self.spare_footing(None);
        }
        self.read_node(Parts::LAYERS | Parts::LOCKS);
        let character = self.character.borrow_mut().despawn();
        self.write_parts(Parts::LAYERS | Parts::LOCKS);
        let hidden_from = self.visibility.take().hidden_from;
        Box::new(Memory {
            character,
            hidden_from,
            ignores: self.ignores.list.take(),
            modifiers: self.modifiers.known.take(),
        })
    }
}

fn frame() -> (u64, u64) {
    (frames::process(), frames::physics())
}
