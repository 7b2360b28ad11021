//! A binding as the script-facing classes hold it, which any thread may call.

use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use godot::classes::AnimatableBody3D;
use godot::prelude::*;

use super::Binding;
use crate::engine::log::Log;
use crate::engine::threads::{self, BUSY, GAME, Lock};

/// What the controller's class offers to the layers below it, which cannot name the class.
pub trait Bound {
    fn binding(&self) -> SharedBinding;
}

/// The binding of a node, if it is a controller.
pub fn binding_of(node: &Gd<Node>) -> Option<SharedBinding> {
    let body = node.clone().try_cast::<AnimatableBody3D>().ok()?;
    Some(body.try_dynify::<dyn Bound>().ok()?.dyn_bind().binding())
}

pub type SharedBinding = Shared<Binding>;

/// Lets one thread at a time reach the binding of a character or an entity.
pub struct Shared<B>(Arc<Guarded<B>>);

impl<B> Clone for Shared<B> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

struct Guarded<B> {
    binding: Option<Rc<B>>,
    log: Arc<Log>,
    /// A node that has never been in the tree shares nothing with the game. It has a lock of its own, so that a thread
    /// which loads a scene never waits for the main one.
    own_lock: Lock,
    has_spawned: AtomicBool,
}

impl<B> Shared<B> {
    pub fn new(node: InstanceId, make: impl FnOnce(Arc<Log>) -> Rc<B>) -> Self {
        let log = Arc::new(Log::new(node));
        let binding = Some(make(log.clone()));
        Self(Arc::new(Guarded { binding, log, own_lock: Lock::new(), has_spawned: AtomicBool::new(false) }))
    }

    pub fn log(&self) -> &Log {
        &self.0.log
    }

    /// Works on the binding. If the main thread is too busy to let this one in, it logs an error and gives the default.
    #[inline]
    pub fn with<T: Default>(&self, action: impl FnOnce(&Rc<B>) -> T) -> T {
        match self.0.lock().enter().zip(self.0.binding.as_ref()) {
            Some((_guard, binding)) => action(binding),
            None => {
                self.log().error_once("thread", BUSY);
                T::default()
            }
        }
    }

    /// The same for a method that runs scripts or reads other nodes, which only the main thread may do.
    pub fn on_main_thread<T: Default>(&self, method: &str, action: impl FnOnce(&Rc<B>) -> T) -> T {
        if threads::is_main() || !self.0.has_spawned.load(Ordering::Acquire) {
            return self.with(action);
        }
        self.log()
            .error_once(&format!("{method} thread"), format!("{method} can only be used on the main thread"));
        T::default()
    }

    /// The same as the node enters the tree, from when on it shares the game's lock.
    pub fn join_game(&self, action: impl FnOnce(&Rc<B>)) {
        self.with(|_| self.0.has_spawned.store(true, Ordering::Release));
        self.with(action);
    }
}

impl<B> Guarded<B> {
    fn lock(&self) -> &Lock {
        if self.has_spawned.load(Ordering::Acquire) { &GAME } else { &self.own_lock }
    }
}

impl<B> Drop for Guarded<B> {
    /// The runner may still count references to the binding, so even dropping one needs the lock.
    fn drop(&mut self) {
        let binding = self.binding.take();
        match self.lock().enter() {
            Some(_guard) => drop(binding),
            None => std::mem::forget(binding),
        }
    }
}
