//! The node's signals. They are collected while the runner works, and emitted once it holds no borrow.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use glam::Vec3;
use godot::classes::Script;
use godot::prelude::*;
use kcc_core::character::SignalError;
use kcc_core::data::{self, EventKind, InteractionKind};
use kcc_core::{BodyId, Name, Role, World};
use smallvec::SmallVec;

use super::Binding;
use crate::engine::convert::{Bridged, object_of};
use crate::engine::direct::ToDirect;
use crate::engine::threads;
use crate::script::{emit_cancelled, emit_event};

enum Signal {
    Event(EventKind),
    Cancelled(Name),
    Entered(u64),
    Exited(u64),
    Corrected(Vec3),
    ViewChanged(bool),
}

/// A signal that is yet to be emitted.
pub struct Announcement(Rc<Binding>, Signal);

#[derive(Default)]
pub struct Signals {
    /// The bodies that were touched at the last look, with their tags.
    touched: RefCell<SmallVec<[(BodyId, u64); 4]>>,
    correction: Cell<Option<Vec3>>,
    was_sent: Cell<bool>,
    /// The node's script as the main thread last saw it. The engine lets no other thread ask a node in the tree.
    script: RefCell<Option<Gd<Script>>>,
}

impl Signals {
    pub(super) fn reset(&self, script: Option<Gd<Script>>) {
        self.script.replace(script);
        self.touched.take();
        self.correction.take();
        self.was_sent.take();
    }

    pub fn note_correction(&self, error: Vec3) {
        self.correction.set(Some(self.correction.get().unwrap_or_default() + error));
    }

    /// Adds the signals for all that has happened since the last call.
    pub fn collect(&self, binding: &Rc<Binding>, world: &World, announcements: &mut Vec<Announcement>) {
        let mut announce = |signal| announcements.push(Announcement(binding.clone(), signal));
        let mut character = binding.character.borrow_mut();
        self.correction.take().map(Signal::Corrected).into_iter().for_each(&mut announce);
        if self.was_sent.replace(binding.is_sent.get()) != binding.is_sent.get() {
            announce(Signal::ViewChanged(binding.is_sent.get()));
        }
        character.announce_events(|kind| announce(Signal::Event(kind.clone())));
        character.cancel_events(|name| announce(Signal::Cancelled(name.clone())));

        let interactions: SmallVec<[BodyId; 4]>;
        let bodies = if character.role() == Role::Proxy {
            let targets = character.fixed.state.targets(InteractionKind::Collision);
            interactions = targets.filter_map(|name| world.find(name)).collect();
            &interactions
        } else {
            &character.fixed.hits
        };
        let mut touched = self.touched.borrow_mut();
        if touched.iter().map(|entry| &entry.0).eq(bodies) {
            return;
        }
        let entry = |&body: &BodyId| {
            let known = touched.iter().find(|entry| entry.0 == body).copied();
            known.unwrap_or_else(|| (body, world.body(body).map_or(0, |body| body.tag)))
        };
        let now = bodies.iter().map(entry).collect();
        let before = std::mem::replace(&mut *touched, now);
        only_in(&before, &touched).map(Signal::Exited).for_each(&mut announce);
        only_in(&touched, &before).map(Signal::Entered).for_each(&mut announce);
    }
}

/// The tags of one list that the other lacks, each once.
fn only_in<'a>(list: &'a [(BodyId, u64)], other: &'a [(BodyId, u64)]) -> impl Iterator<Item = u64> + 'a {
    let is_new = move |&(index, entry): &(usize, &(BodyId, u64))| {
        entry.1 != 0 && list[..index].iter().chain(other).all(|known| known.1 != entry.1)
    };
    list.iter().enumerate().filter(is_new).map(|(_, entry)| entry.1)
}

/// The names of the signals, made once: looking one up costs more than emitting it to nobody.
pub struct SignalNames([StringName; 7]);

impl Default for SignalNames {
    fn default() -> Self {
        let names = [
            "jumped",
            "landed",
            "teleported",
            "collision_entered",
            "collision_exited",
            "corrected",
            "view_changed",
        ];
        Self(names.map(StringName::from))
    }
}

impl Announcement {
    /// Emits the signal, unless an earlier handler has taken the node out of the game.
    pub fn emit(self, names: &SignalNames) {
        let Self(binding, signal) = self;
        let [jumped, landed, teleported, entered, exited, corrected, view_changed] = &names.0;
        if !binding.life.is_spawned() {
            return;
        }
        let node = || binding.node.clone().upcast();
        let name = match &signal {
            Signal::Event(EventKind::Custom(name)) => return emit_event(&node(), name, &binding.log),
            Signal::Cancelled(name) => return emit_cancelled(&node(), name),
            Signal::Event(EventKind::Jumped) => jumped,
            Signal::Event(EventKind::Landed) => landed,
            Signal::Event(EventKind::Teleported) => teleported,
            Signal::Entered(_) => entered,
            Signal::Exited(_) => exited,
            Signal::Corrected(_) => corrected,
            Signal::ViewChanged(_) => view_changed,
        };
        if binding.node.direct().has_connections(name) != Some(true) {
            return;
        }
        let argument = match signal {
            Signal::Event(_) | Signal::Cancelled(_) => None,
            Signal::Entered(tag) | Signal::Exited(tag) => Some(object_of(tag).to_variant()),
            Signal::Corrected(error) => Some(error.engine().to_variant()),
            Signal::ViewChanged(is_in_view) => Some(is_in_view.to_variant()),
        };
        binding.node.clone().emit_signal(name, argument.as_slice());
    }
}

impl Binding {
    /// The node's script, for any thread.
    pub fn attached_script(&self) -> Option<Gd<Script>> {
        if threads::is_main() || !self.life.is_spawned() {
            self.signals.script.replace(self.node.get_script());
        }
        self.signals.script.borrow().clone()
    }

    /// Records one of the script's own signals as an event.
    pub fn emit_signal(&self, signal: &data::Signal) -> Result<(), SignalError> {
        self.life.touch();
        self.character.borrow_mut().emit_signal(signal, self.is_in_entity_tick())
    }
}
