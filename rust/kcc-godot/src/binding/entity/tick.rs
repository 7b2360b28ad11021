//! One entity's part in a physics frame and in a drawn one.

use godot::prelude::*;
use kcc_core::character::{Frame, Pass};
use kcc_core::data::Key;
use kcc_core::entity::Role;
use kcc_core::{Name, State, Tick};
use kcc_net::SnapshotError;

use super::{EntityBinding, Home, Needs};
use crate::binding::snapshot::report_unsendable;
use crate::binding::tick::report_desync;
use crate::mirror::Placing;
use crate::script::{emit_cancelled, emit_event};

impl EntityBinding {
    /// As a physics frame begins: undoes the drawn pose, so that the game's scripts see the simulated one. An
    /// interpolated entity stays where it is drawn.
    pub fn show_fixed_pose(&self, last_tick: Tick) {
        if let Some(rigid) = self.rigid.as_ref().filter(|_| self.has_node()) {
            self.show_fixed_body(rigid);
        } else if self.has_node() && self.entity.borrow().role() != Role::Interpolated {
            self.read_outside_write(last_tick + 1);
            self.write_transform();
        }
    }

    /// Gets the node ready for a tick. Returns whether its script is to run.
    pub fn begin_tick(&self, tick: Tick, pass: Pass) -> bool {
        if !self.has_node() {
            return false;
        }
        if let Some(rigid) = &self.rigid {
            self.read_body(rigid, tick);
        } else if pass == Pass::Forward {
            self.script();
            if self.read_place(tick, self.takes_writes(tick)) {
                self.entity.borrow_mut().note_moved_outside(tick);
            }
            self.write_transform();
        }
        self.entity.borrow().runs(tick) && !self.is_paused.get()
    }

    /// Calls `_tick`.
    pub fn run(&self, tick: Tick, pass: Pass, seconds: &Variant) {
        // An earlier entity's script may have despawned it.
        if !self.has_node() || !self.entity.borrow().runs(tick) {
            return;
        }
        let script = self.script();
        if let Some(method) = &script.tick {
            let call = || script.call(method, &[seconds]);
            // The watch takes longer than most ticks, and a repeated tick has nothing new to show it.
            _ = if pass == Pass::Forward { script.watching(method, call) } else { call() };
        }
        self.note_moved();
    }

    /// Once all the entities have run: puts its colliders in the world. Returns whether any has moved.
    pub fn enter_world(&self, tick: Tick, pass: Pass) -> bool {
        if !self.has_node() {
            return false;
        }
        let may_have_moved =
            self.is_nested.get() || pass != Pass::Forward || self.needs.get() != Needs::Nothing;
        if may_have_moved && self.rigid.is_none() {
            self.read_pose(tick, pass);
        }
        // A parent that is no entity has moved as it did the first time.
        let follows_parent = pass != Pass::Forward && self.entity.borrow().has_frame_moved(tick);
        (self.needs.get() != Needs::Nothing || follows_parent) && self.place(tick)
    }

    /// At the end of a tick: takes in what has been written to the node, or undoes it.
    pub fn end_tick(&self, tick: Tick, pass: Pass) {
        self.read_at.set(tick);
        if !self.has_node() {
            return self.end_if_orphaned();
        }
        if let Some(rigid) = &self.rigid {
            return self.end_body_tick(rigid, tick);
        }
        self.read_pose(tick, pass);
        if self.takes_writes(tick) {
            self.read_variables();
        } else {
            if self.entity.borrow().role() == Role::Predicted {
                self.entity.borrow_mut().revert();
            }
            self.undo_variables();
            if self.entity.borrow().is_busy(tick)
                || self.needs.get() != Needs::Nothing
                || pass != Pass::Forward
            {
                self.write_transform();
                self.write_variables(false);
            }
        }
        if self.needs.get() != Needs::Nothing {
            self.place(tick);
        }
    }

    /// Makes the node and the world match a state that has been put back.
    pub fn restore(&self) {
        if let Some(rigid) = self.rigid.as_ref().filter(|_| self.has_node()) {
            return self.follow_steering(rigid);
        }
        self.show_state();
        let tick = self.entity.borrow().tick();
        self.place(tick);
    }

    /// Takes in all that has been written to the node so far, in a tick that may be running.
    pub(super) fn read_now(&self, tick: Tick) {
        if self.has_node() && self.takes_writes(tick) {
            self.read_transform(true);
            self.read_variables();
        }
    }

    /// The state with those writes in it.
    pub fn state_now(&self, tick: Tick) -> State {
        self.read_now(tick);
        self.entity.borrow().state.clone()
    }

    /// Moves the node to its drawn pose.
    pub fn draw(&self, tick: Tick, frame: &Frame) {
        if !self.has_node() {
            return;
        }
        self.read_outside_write(tick + 1);
        let transform = self.entity.borrow_mut().draw(tick, frame.alpha, frame.seconds);
        match &self.rigid {
            Some(rigid) => self.draw_body(rigid, transform),
            None => self.show_transform(transform),
        }
        if self.entity.borrow().role() == Role::Interpolated {
            self.write_variables(false);
            self.finish();
        }
    }

    /// After a frame's ticks, with no borrow held: emits its signals, and takes away a node whose life is over.
    pub fn finish(&self) {
        let (mut announced, mut cancelled) = (Vec::new(), Vec::new());
        self.entity
            .borrow_mut()
            .announce_events(|name| announced.push(name.clone()), |name| cancelled.push(name.clone()));
        let is_alive = |_: &&Name| self.node.is_instance_valid();
        let node = || self.node.clone().upcast::<Node>();
        announced.iter().take_while(is_alive).for_each(|name| emit_event(&node(), name, &self.log));
        cancelled.iter().take_while(is_alive).for_each(|name| emit_cancelled(&node(), name));

        let entity = self.entity.borrow();
        let (is_over, role) = (entity.is_over(), entity.role());
        let is_unborn = entity.spawn().is_some() && entity.born_at().is_none();
        let is_gone = is_over || role == Role::Authority && !entity.is_present() && !is_unborn;
        drop(entity);
        if let Some(rigid) = self.rigid.as_ref().filter(|_| is_gone && self.has_node()) {
            rigid.doom();
            self.write_presence();
            self.exit(false);
        } else if is_gone {
            self.free_node();
        } else {
            self.write_presence();
        }
        if is_over {
            self.leave_for_good();
        }
    }

    /// Takes the node out of the tree at once, so that its name is free, and frees it at the end of the frame.
    pub(super) fn free_node(&self) {
        if self.has_node() {
            let mut node = self.node.clone();
            node.queue_free();
            node.get_parent().into_iter().for_each(|mut parent| parent.remove_child(&node));
        }
    }

    /// Logs why it cannot be sent.
    pub fn report_unsendable(&self, error: SnapshotError) {
        let state = self.entity.borrow().state.clone();
        report_unsendable(&self.log, error, &state, |key| self.variable_name(key));
    }

    /// The name of one of its networked properties.
    fn variable_name(&self, key: Key) -> Option<String> {
        self.has_node().then(|| self.script().variable_name(key))?
    }

    /// Reports the first thing in which a trial run of a tick differs from the real one.
    pub fn compare_trial(&self, trial: &State, tick: Tick) {
        let state = self.state_now(tick);
        let mut variables = state.variables.iter().filter(|(key, value)| trial.variable(*key) != Some(value));
        let field = match (variables.find_map(|entry| self.variable_name(state.variable_of(entry.0))), &state)
        {
            (Some(name), _) => name,
            (None, state) if state.transform() != trial.transform() => "the transform".to_owned(),
            (None, state) if state.events != trial.events => "the list of events".to_owned(),
            (None, state) if state != trial => "what it spawns or despawns".to_owned(),
            _ => return,
        };
        report_desync(&self.log, &field, tick);
    }

    /// Whether a write to the node in a tick becomes part of the state. Until the server tells of it, it is the game's.
    pub(super) fn takes_writes(&self, tick: Tick) -> bool {
        let entity = self.entity.borrow();
        entity.is_in_tick(tick) || entity.role() == Role::Unknown && entity.spawn().is_none()
    }

    fn read_outside_write(&self, next_tick: Tick) {
        if self.read_transform(self.takes_writes(next_tick)) {
            self.entity.borrow_mut().note_moved_outside(next_tick);
        }
    }

    fn read_pose(&self, tick: Tick, pass: Pass) {
        let counts = self.takes_writes(tick);
        _ = if pass == Pass::Forward || self.is_nested.get() {
            self.read_place(tick, counts)
        } else {
            self.read_transform(counts)
        };
    }

    pub(super) fn place(&self, tick: Tick) -> bool {
        let rereads = self.needs.take() == Needs::Rereading;
        let Some(Home { space, entities, id, .. }) = self.home() else { return false };
        entities.upgrade().iter().for_each(|entities| entities.mark_busy(id));
        space.place_entity(self.node.instance_id_unchecked(), || {
            let entity = self.entity.borrow();
            // One that sits out a resimulated tick has its place at a later one.
            let tick = if entity.role() == Role::Predicted { tick.max(entity.tick()) } else { tick };
            let (transform, travel) = (entity.global_transform(tick), entity.travel());
            Placing { tick, transform, travel, is_present: entity.is_present(), rereads }
        })
    }

    /// A despawned entity of a scene is kept for late joiners, for as long as the rest of that scene is there.
    fn end_if_orphaned(&self) {
        if self.rigid.is_some() {
            // A body that is still alive has only left the tree, or lost its KCCBodySync.
            let mut entity = self.entity.borrow_mut();
            if self.node.is_instance_valid() { entity.end() } else { entity.despawn() }
        }
        let parent = self.parent.get().and_then(|id| Gd::<Node>::try_from_instance_id(id).ok());
        if self.entity.borrow().spawn().is_none() && !parent.is_some_and(|parent| parent.is_inside_tree()) {
            self.entity.borrow_mut().end();
        }
    }
}
