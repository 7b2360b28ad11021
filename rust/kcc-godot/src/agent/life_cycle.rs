//! Spawning, despawning, and telling both from a change of parent.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use glam::Vec3;
use godot::classes::Engine;
use godot::classes::node::PhysicsInterpolationMode;
use godot::prelude::*;
use kcc_core::Character;

use super::{Agent, Seat};
use crate::report;
use crate::runner::Runtime;

/// A character that has just left the tree, kept in case it is only changing its parent. The engine gives no other sign
/// of that: `reparent()` is a removal and an addition with nothing in between.
struct Departure {
    /// `None` if it left from inside its own update, which is still running.
    character: Option<Box<Character>>,
    seat: Seat,
    frame: (u64, u64),
    ancestors: Vec<InstanceId>,
    transform: Transform3D,
}

#[derive(Default)]
pub struct Life {
    callbacks: RefCell<Vec<Callable>>,
    ancestors: RefCell<Vec<InstanceId>>,
    departure: RefCell<Option<Departure>>,
    /// Whether a script has changed anything since the node left.
    is_touched: Cell<bool>,
    /// Whether one of its updates is running.
    pub is_updating: Cell<bool>,
}

impl Life {
    pub fn touch(&self) {
        self.is_touched.set(true);
    }
}

impl Agent {
    pub fn enter_tree(self: &Rc<Self>) {
        let mut node = self.node.clone();
        let Some(realm) = Runtime::realm_of(node.upcast_ref()) else { return self.sync_collider() };
        let Some(space) = node.get_world_3d().map(|world| realm.space(&world)) else { return };
        node.set_sync_to_physics(false);
        node.set_physics_interpolation_mode(PhysicsInterpolationMode::OFF);

        let ancestors: Vec<_> = std::iter::successors(node.get_parent(), |parent| parent.get_parent())
            .map(|parent| parent.instance_id())
            .collect();
        let resumed = self.life.departure.take().filter(|left| {
            let is_untouched = !self.life.is_touched.get() && left.transform == node.get_transform();
            left.character.is_none() || is_untouched && left.frame == frame() && left.ancestors != ancestors
        });
        self.life.ancestors.replace(ancestors);
        let is_spawn = resumed.is_none();
        let mut old_seat = None;
        if let Some(left) = resumed {
            old_seat = Some(left.seat).filter(|seat| Rc::ptr_eq(&seat.realm, &realm));
            if let Some(character) = left.character {
                self.character.replace(*character);
            }
            self.push_layers();
        }
        let id = realm.seat(self, old_seat.map(|seat| seat.id));
        self.body.set(None);
        self.seat.replace(Some(Seat { realm: realm.clone(), space, id }));
        self.character.borrow_mut().local_peer = realm.local_peer();
        self.placement.attach(&mut node);
        if is_spawn {
            self.pull_layers();
            self.character.borrow_mut().spawn(Vec3::ZERO, realm.tick(), realm.tick_rate());
            self.start_from_transform();
            self.signals.reset();
            self.scripts.spawn();
            self.sync_collider();
            for callback in self.life.callbacks.take() {
                self.invoke_on_spawn(callback);
            }
        }
    }

    pub fn exit_tree(&self) {
        let Some(seat) = self.seat.take() else { return };
        seat.realm.unseat(seat.id);
        let character = (!self.life.is_updating.get()).then(|| self.despawn());
        let transform =
            if self.node.is_instance_valid() { self.node.get_transform() } else { Transform3D::IDENTITY };
        let ancestors = self.life.ancestors.take();
        self.life.departure.replace(Some(Departure {
            character,
            seat,
            frame: frame(),
            ancestors,
            transform,
        }));
        self.life.is_touched.set(false);
    }

    /// Finishes a despawn that had to wait for the end of the character's own update.
    pub(super) fn finish_departure(&self) {
        if self.life.departure.borrow().as_ref().is_some_and(|left| left.character.is_none()) {
            self.life.departure.take();
            self.despawn();
        }
    }

    /// Moves to the realm and the space that the node is now in, if a viewport or the tree has changed them under it.
    pub fn follow_surroundings(self: &Rc<Self>) {
        let (Some(seat), Some(world)) = (self.seat(), self.node.get_world_3d()) else { return };
        let Some(realm) = Runtime::realm_of(self.node.upcast_ref()) else { return };
        let space = realm.space(&world);
        if !Rc::ptr_eq(&space, &seat.space) {
            seat.realm.unseat(seat.id);
            let id = realm.seat(self, Rc::ptr_eq(&realm, &seat.realm).then_some(seat.id));
            self.character.borrow_mut().local_peer = realm.local_peer();
            self.body.set(None);
            space.inbox.note(self.node.clone().upcast());
            self.seat.replace(Some(Seat { realm, space, id }));
        }
    }

    pub fn invoke_on_spawn(&self, callback: Callable) {
        if !callback.is_valid() {
            report::error(
                &self.node,
                "the argument of invoke_on_spawn must be a function that can be called",
            );
        } else if !self.is_seated() {
            self.life.callbacks.borrow_mut().push(callback);
        } else if callback.get_argument_count() == 0 {
            callback.call(&[]);
        } else {
            callback.call(&[self.node.to_variant()]);
        }
    }

    fn despawn(&self) -> Box<Character> {
        self.pull_layers();
        let running = self.character.borrow_mut().despawn();
        self.push_layers();
        Box::new(running)
    }
}

fn frame() -> (u64, u64) {
    (Engine::singleton().get_process_frames(), Engine::singleton().get_physics_frames())
}
