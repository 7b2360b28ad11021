//! All the entities of one simulation.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use godot::prelude::*;
use indexmap::IndexSet;
use kcc_core::character::Pass;
use kcc_core::data::TickRate;
use kcc_core::entity::{Checkpoint, Spawn};
use kcc_core::{Name, State, Tick};
use kcc_net::EntityId;
use slotmap::{DefaultKey, Key, KeyData, SlotMap};

use super::hitboxes::Hitboxes;
use super::spawning::Spawning;
use super::{EntityBinding, Needs};
use crate::mirror::Space;

/// Tells an entity's id from a character's, which has it only after two thousand million uses of one slot.
const ENTITY_BIT: u64 = 1 << 63;

/// Whose scripts a tick is running.
#[derive(Clone, Copy, PartialEq)]
pub enum Phase {
    Entities,
    Characters,
}

/// A tick that is running scripts.
#[derive(Clone, Copy)]
pub struct Running {
    pub tick: Tick,
    pub pass: Pass,
    pub phase: Phase,
}

/// The entities before a run of scripts that is to leave no trace.
pub struct Trial {
    saved: Vec<(Rc<EntityBinding>, Checkpoint)>,
    /// How many had been spawned in the tick.
    spawned: usize,
}

#[derive(Default)]
pub struct Entities {
    pub hitboxes: Hitboxes,
    pub(super) spawning: Spawning,
    slots: RefCell<SlotMap<DefaultKey, Rc<EntityBinding>>>,
    by_name: RefCell<HashMap<Name, EntityId>>,
    by_node: RefCell<HashMap<InstanceId, EntityId>>,
    /// Those that the session has yet to be told of.
    changed: RefCell<IndexSet<EntityId>>,
    /// Those that the last forward tick looked at.
    watched: RefCell<Vec<EntityId>>,
    /// Those of them that have anything to draw or to announce, and any that have come or been touched since.
    busy: RefCell<IndexSet<EntityId>>,
    /// The last completed tick.
    clock: Cell<(Tick, TickRate)>,
    running: Cell<Option<Running>>,
    has_grown: Cell<bool>,
    /// The last tick in which a rigid body was predicted.
    pub(super) steered_at: Cell<Option<Tick>>,
}

impl Entities {
    pub fn is_empty(&self) -> bool {
        self.slots.borrow().is_empty()
    }

    pub fn count(&self) -> usize {
        self.slots.borrow().len()
    }

    pub fn clock(&self) -> (Tick, TickRate) {
        self.clock.get()
    }

    pub fn set_clock(&self, tick: Tick, rate: TickRate) {
        self.clock.set((tick, rate));
    }

    /// Whether a rigid body is being predicted.
    pub fn has_steered(&self) -> bool {
        self.steered_at.get().is_some_and(|tick| tick >= self.clock().0)
    }

    pub fn running(&self) -> Option<Running> {
        self.running.get()
    }

    pub fn is_running(&self, phase: Phase) -> bool {
        self.running().is_some_and(|running| running.phase == phase)
    }

    /// Runs scripts as a part of a tick.
    pub fn during<T>(&self, running: Running, run: impl FnOnce() -> T) -> T {
        let before = self.running.replace(Some(running));
        self.hitboxes.forget_view();
        let result = run();
        self.running.set(before);
        result
    }

    pub fn with<T>(&self, id: EntityId, action: impl FnOnce(&Rc<EntityBinding>) -> T) -> Option<T> {
        self.slots.borrow().get(key_of(id)?).map(action)
    }

    /// The list stays as it is while scripts add and remove entities.
    pub fn each_of<'a>(&self, ids: impl IntoIterator<Item = &'a EntityId>) -> Vec<Rc<EntityBinding>> {
        let slots = self.slots.borrow();
        ids.into_iter().filter_map(|&id| slots.get(key_of(id)?).cloned()).collect()
    }

    pub fn all(&self) -> Vec<Rc<EntityBinding>> {
        self.slots.borrow().values().cloned().collect()
    }

    /// The one at a place in a round of them all.
    pub fn in_turn(&self, turn: usize) -> Option<Rc<EntityBinding>> {
        let slots = self.slots.borrow();
        slots.values().nth(turn % slots.len().max(1)).cloned()
    }

    /// Those that may be moving or have something to announce.
    pub fn busy(&self) -> Vec<Rc<EntityBinding>> {
        self.each_of(self.busy.borrow().iter())
    }

    /// Those, and the others that a tick is likely to read or write.
    pub fn watched(&self) -> Vec<Rc<EntityBinding>> {
        let mut ids = self.busy.borrow().clone();
        ids.extend(self.watched.borrow().iter());
        self.each_of(&ids)
    }

    pub fn set_watched(&self, ids: &[EntityId]) {
        ids.clone_into(&mut self.watched.borrow_mut());
    }

    /// Those of some entities that a tick has to do more for than to look for writes.
    pub fn busy_among(&self, ids: &[EntityId], tick: Tick) -> Vec<EntityId> {
        let is_busy = |binding: &Rc<EntityBinding>| {
            binding.needs.get() != Needs::Nothing || binding.entity.borrow().is_busy(tick)
        };
        ids.iter().copied().filter(|&id| self.with(id, is_busy) == Some(true)).collect()
    }

    /// After a frame's ticks: returns those that have been busy in it, and keeps those that still are.
    pub fn take_busy(&self, tick: Tick) -> Vec<Rc<EntityBinding>> {
        let (now, mut busy) = (self.busy_among(&self.watched.borrow(), tick), self.busy.borrow_mut());
        let mut all =
            std::mem::replace(&mut *busy, now.iter().chain(self.changed.borrow().iter()).copied().collect());
        all.extend(now);
        self.each_of(&all)
    }

    pub fn named(&self, name: &Name) -> Option<Rc<EntityBinding>> {
        self.with(*self.by_name.borrow().get(name)?, Rc::clone)
    }

    pub fn of_node(&self, node: InstanceId) -> Option<Rc<EntityBinding>> {
        self.with(*self.by_node.borrow().get(&node)?, Rc::clone)
    }

    /// The nearest entity that a node is, or is under.
    pub fn above(&self, node: Gd<Node>) -> Option<Rc<EntityBinding>> {
        let mut lineage =
            std::iter::successors(Some(node).filter(|_| !self.is_empty()), |node| node.get_parent());
        lineage.find_map(|node| self.of_node(node.instance_id()))
    }

    /// Whether an entity of a scene has come since the last call.
    pub fn take_has_grown(&self) -> bool {
        self.has_grown.take()
    }

    pub fn take_changes(&self) -> Vec<EntityId> {
        self.changed.borrow_mut().drain(..).collect()
    }

    /// A new name changes the path of everything under the node.
    pub fn note_renamed(&self, node: &Gd<Node>) {
        let is_under = |binding: &Rc<EntityBinding>| binding.has_node() && node.is_ancestor_of(&binding.node);
        let under = if node.get_child_count() > 0 { self.all() } else { Vec::new() };
        for binding in under.into_iter().filter(is_under).chain(self.of_node(node.instance_id())) {
            let Some(home) = binding.home().filter(|_| binding.has_node()) else { continue };
            let name = home.space.name_of(&binding.node.clone().upcast()).unwrap_or_else(|| "@".into());
            if binding.entity.borrow().spawn().is_none() {
                let old = std::mem::replace(&mut binding.entity.borrow_mut().name, name.clone());
                self.release_name(&old, home.id);
                self.claim_name(name, home.id);
            }
        }
    }

    /// Has those whose colliders have been moved or added behind their backs put them in the world again.
    pub fn follow_colliders(&self, space: &Space) {
        let stirred = space.inbox.drivers.borrow_mut().take_stirred();
        for binding in stirred.into_iter().filter_map(|node| self.of_node(node)) {
            binding.note_moved();
            binding.touch();
        }
    }

    /// The states of the entities that a tick may read, with all that has been written to them so far.
    pub fn states(&self, tick: Tick) -> Vec<(Name, State)> {
        let state = |binding: Rc<EntityBinding>| {
            let state = binding.state_now(tick);
            (binding.entity.borrow().name.clone(), state)
        };
        self.watched().into_iter().map(state).collect()
    }

    /// Gives entities the states with which a recorded tick began. `state_of` has the name of each.
    pub fn impose<'a>(&self, tick: Tick, state_of: impl Fn(&Name) -> Option<&'a State>) {
        for binding in self.all() {
            let state = state_of(&binding.entity.borrow().name);
            if let Some(state) = state {
                binding.entity.borrow_mut().impose(tick, state);
                binding.show_state();
            }
        }
    }

    /// Begins a trial that may change these entities in a tick.
    pub fn begin_trial(&self, bindings: Vec<Rc<EntityBinding>>, tick: Tick) -> Trial {
        let save = |binding: Rc<EntityBinding>| {
            binding.read_now(tick);
            let checkpoint = binding.entity.borrow().checkpoint();
            (binding, checkpoint)
        };
        Trial { saved: bindings.into_iter().map(save).collect(), spawned: self.spawning.count() }
    }

    /// Puts the entities back as they were. What the trial has spawned is kept out of the game, for the real run to use.
    pub fn end_trial(&self, trial: Trial) {
        for (binding, checkpoint) in trial.saved {
            binding.entity.borrow_mut().return_to(checkpoint);
            binding.show_state();
        }
        for binding in self.spawning.take_after(trial.spawned) {
            binding.entity.borrow_mut().unspawn();
            binding.write_presence();
        }
    }

    pub fn mark_changed(&self, id: EntityId) {
        self.changed.borrow_mut().insert(id);
        self.mark_busy(id);
    }

    pub(super) fn mark_busy(&self, id: EntityId) {
        self.busy.borrow_mut().insert(id);
    }

    pub(super) fn check_room(&self) -> Result<(), String> {
        let is_full = self.count() >= Spawn::MAX_ENTITIES;
        if is_full { Err(format!("a game has at most {} entities", Spawn::MAX_ENTITIES)) } else { Ok(()) }
    }

    pub(super) fn insert(&self, binding: &Rc<EntityBinding>) -> Result<EntityId, String> {
        self.check_room()?;
        let id = EntityId(self.slots.borrow_mut().insert(binding.clone()).data().as_ffi() | ENTITY_BIT);
        self.by_node.borrow_mut().insert(binding.node.instance_id_unchecked(), id);
        self.has_grown.set(self.has_grown.get() || binding.entity.borrow().spawn().is_none());
        let name = binding.entity.borrow().name.clone();
        self.claim_name(name, id);
        Ok(id)
    }

    pub(super) fn remove(&self, id: EntityId) {
        let Some(binding) = key_of(id).and_then(|key| self.slots.borrow_mut().remove(key)) else { return };
        self.by_node.borrow_mut().remove(&binding.node.instance_id_unchecked());
        self.release_name(&binding.entity.borrow().name, id);
        self.changed.borrow_mut().insert(id);
    }

    /// A despawned entity of the same name makes way.
    fn claim_name(&self, name: Name, id: EntityId) {
        if let Some(old) = self.named(&name).filter(|old| !old.has_node() && !old.entity.borrow().is_over()) {
            old.leave_for_good();
        }
        self.by_name.borrow_mut().insert(name, id);
        self.mark_changed(id);
    }

    fn release_name(&self, name: &Name, id: EntityId) {
        let mut by_name = self.by_name.borrow_mut();
        if by_name.get(name) == Some(&id) {
            by_name.remove(name);
        }
    }
}

fn key_of(id: EntityId) -> Option<DefaultKey> {
    (id.0 & ENTITY_BIT != 0).then(|| KeyData::from_ffi(id.0 & !ENTITY_BIT).into())
}
