//! What a simulation does in a physics frame.

use std::cell::Cell;
use std::rc::Rc;

use godot::classes::{Engine, PhysicsServer3D};
use godot::prelude::*;
use kcc_net::{Notice, Session, SnapshotError};

use super::shift::Since;
use super::{Simulation, life_cycle};
use crate::binding::Binding;
use crate::engine::frames;

/// How many characters are [polled](life_cycle::poll) in each physics frame.
const POLLS_PER_FRAME: usize = 2;

/// How far the session has got in the running physics frame.
#[derive(Clone, Copy, PartialEq)]
enum Phase {
    NotBegun,
    Begun,
    Ended,
}

pub(super) struct PhysicsFrames {
    count: Cell<u64>,
    phase: Cell<Phase>,
    tick_seconds: Cell<f32>,
}

impl PhysicsFrames {
    pub fn new(tick_rate: u32) -> Self {
        Self {
            count: Cell::new(0),
            phase: Cell::new(Phase::NotBegun),
            tick_seconds: Cell::new(1.0 / tick_rate as f32),
        }
    }

    /// How many the simulation has seen.
    pub fn count(&self) -> u64 {
        self.count.get()
    }

    pub fn tick_seconds(&self) -> f32 {
        self.tick_seconds.get()
    }
}

impl Simulation {
    /// Before the game's scripts: puts the simulated poses back.
    pub(super) fn begin_physics_frame(&self) {
        self.frames.count.set(self.frames.count() + 1);
        self.frames.phase.set(Phase::NotBegun);
        self.transport.ensure_link();
        self.follow_shifts(Since::Scripts);
        let seconds = self.session.borrow().platform_time();
        self.platforms.show(seconds);
        self.prepare_entities();
        let roster = self.roster.all();
        roster
            .iter()
            .filter(|binding| binding.life.is_spawned())
            .for_each(|binding| binding.show_fixed_pose());
        let first = self.frames.count() as usize * POLLS_PER_FRAME % roster.len().max(1);
        roster.iter().cycle().skip(first).take(POLLS_PER_FRAME.min(roster.len())).for_each(life_cycle::poll);
        self.spaces.maintain();
    }

    /// Runs one character's tick ahead of the others.
    pub fn step(&self, binding: &Rc<Binding>) {
        if !frames::is_in_physics() || self.frames.phase.get() == Phase::Ended {
            let rule = "must be called from _physics_process, at a physics priority below 1000000";
            return binding.log.error("manual_fixed_update", format!("manual_fixed_update {rule}"));
        }
        self.follow_shifts(Since::Scripts);
        let only = std::slice::from_ref(binding);
        if self.frames.phase.get() == Phase::Begun {
            self.prepare(only);
        } else {
            self.prepare(&self.roster.all());
        }
        let mut session = self.session.borrow_mut();
        self.catch_up(&mut session);
        self.begin_session_frame(&mut session);
        if let Some(id) = binding.life.id() {
            session.step(&mut &*self, id);
            drop(session);
            self.follow_shifts(Since::Ticks);
            self.finish(only);
        }
    }

    /// After the game's scripts: ticks, sends, and emits the signals.
    pub(super) fn end_physics_frame(&self) {
        self.follow_shifts(Since::Scripts);
        self.prepare(&self.roster.all());
        let mut session = self.session.borrow_mut();
        self.catch_up(&mut session);
        let may_pause = self.frames.phase.get() == Phase::NotBegun && self.tree.is_paused();
        let stands_still = may_pause && session.pause_frame(&mut &*self);
        if stands_still {
            self.spaces.all().iter().for_each(|space| space.ensure_built());
        } else {
            self.begin_session_frame(&mut session);
            session.end_frame(&mut &*self);
            self.frames.phase.set(Phase::Ended);
        }
        self.read_session(&session);
        let notices = session.take_notices();
        drop(session);
        for notice in notices {
            if let Notice::Unsendable { character, error: error @ SnapshotError::TooLarge { .. } } = &notice
                && let Some(binding) = self.roster.named(character)
            {
                binding.report_unsendable(*error);
            } else if let Notice::Unsendable { character, error } = &notice
                && let Some(binding) = self.entities.named(character)
            {
                binding.report_unsendable(*error);
            } else if notice.is_error() {
                godot_error!("KinematicCharacterController: {notice}");
            } else {
                godot_warn!("KinematicCharacterController: {notice}");
            }
        }
        if !stands_still {
            self.follow_shifts(Since::Ticks);
            self.finish(&self.roster.all());
            self.finish_entities();
        }
    }

    /// Takes in what scripts have done to these characters.
    fn prepare(&self, bindings: &[Rc<Binding>]) {
        let is_offline = self.transport.is_offline();
        for binding in
            bindings.iter().filter(|binding| binding.life.is_spawned() && binding.prepare_tick(is_offline))
        {
            self.roster.mark_changed(binding);
        }
    }

    /// Tells the session of all that has happened since it last ran.
    fn catch_up(&self, session: &mut Session) {
        if self.frames.phase.get() == Phase::NotBegun {
            self.follow_connection(session);
        }
        self.deliver(session);
    }

    /// Once a frame, lets the session reconcile.
    fn begin_session_frame(&self, session: &mut Session) {
        if self.frames.phase.replace(Phase::Begun) != Phase::Begun {
            // The engine's time scale stretches a tick, as it does the delta of `_physics_process`.
            let scale = Engine::singleton().get_time_scale() as f32;
            self.frames.tick_seconds.set((scale / self.tick_rate() as f32).max(f32::EPSILON));
            session.set_time_scale(scale);
            session.begin_frame(&mut &*self);
        }
    }

    fn read_session(&self, session: &Session) {
        self.tick.set(session.tick());
        self.stats.set(session.stats());
        if !self.transport.is_server() {
            for binding in self.roster.all().iter() {
                binding.is_sent.set(binding.life.id().is_some_and(|id| session.is_in_view(id)));
            }
        }
    }

    /// Makes the nodes match their characters, and emits their signals.
    fn finish(&self, bindings: &[Rc<Binding>]) {
        let (mut announcements, server) = (Vec::new(), &mut PhysicsServer3D::singleton());
        for space in self.spaces.all() {
            let world = space.newest();
            for binding in bindings.iter().filter(|binding| binding.life.is_in(&space)) {
                binding.signals.collect(binding, &world, &mut announcements);
                binding.finish_tick(server);
            }
        }
        self.announce(announcements);
    }
}
