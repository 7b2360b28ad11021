//! The entities' part in a tick, and finding an entity or a hitbox its simulation.

use std::any::Any;
use std::rc::Rc;

use godot::classes::Area3D;
use godot::prelude::*;
use kcc_core::character::Pass;
use kcc_core::data::TickRate;
use kcc_core::{PeerId, Role, Tick};
use kcc_net::EntityId;

use super::{Runtime, Simulation};
use crate::binding::{Binding, Entities, EntityBinding, Phase, Running, engine_delta};
use crate::mirror::Space;

pub fn enter_tree(binding: &Rc<EntityBinding>) {
    if let Some((simulation, space)) = surroundings(&binding.node) {
        let is_server = simulation.transport.local_peer() == PeerId::SERVER;
        let any: Rc<dyn Any> = simulation.clone();
        binding.enter(Rc::downgrade(&any), &simulation.entities, space, is_server);
    }
}

/// Returns the entities that the hitbox has to be taken out of again.
pub fn add_hitbox(node: Gd<Area3D>) -> Result<Option<Rc<Entities>>, String> {
    let Some((simulation, space)) = surroundings(node.upcast_ref()) else { return Ok(None) };
    simulation.entities.hitboxes.add(node, space, &simulation.entities)?;
    Ok(Some(simulation.entities.clone()))
}

fn surroundings(node: &Node3D) -> Option<(Rc<Simulation>, Rc<Space>)> {
    let simulation = Runtime::simulation_of(node)?;
    let space = simulation.space(&node.get_world_3d()?);
    Some((simulation, space))
}

impl Simulation {
    /// The simulation that an entity is in.
    pub fn of_entity(binding: &EntityBinding) -> Option<Rc<Self>> {
        binding.home()?.simulation.upgrade()?.downcast().ok()
    }

    /// Before the game's scripts: puts the simulated poses back, and looks whether one entity has a new multiplayer API
    /// or world, which nothing announces.
    pub(super) fn prepare_entities(&self) {
        self.entities.set_clock(self.tick(), TickRate::new(self.tick_rate()));
        self.entities.busy().iter().for_each(|binding| binding.show_fixed_pose(self.tick()));
        let Some(binding) = self.entities.in_turn(self.frames.count() as usize).filter(|it| it.has_node())
        else {
            return;
        };
        if surroundings(&binding.node).is_some_and(|(_, space)| !binding.is_in(&space)) {
            for each in self.entities.all().iter().filter(|each| each.has_node()) {
                if let Some((_, space)) = surroundings(&each.node).filter(|(_, space)| !each.is_in(space)) {
                    each.exit(false);
                    enter_tree(each);
                    space.inbox.note(each.node.clone().upcast());
                }
            }
        }
    }

    pub(super) fn run_entities(&self, ids: &[EntityId], tick: Tick, pass: Pass) {
        let bindings = self.entities.each_of(&self.entities.busy_among(ids, tick));
        let running: Vec<_> = bindings.iter().filter(|binding| binding.begin_tick(tick, pass)).collect();
        let spaces = self.spaces.all();
        if !running.is_empty() {
            // Scripts query the worlds meanwhile, and must not change them.
            let _worlds: Vec<_> = spaces.iter().map(|space| space.world.borrow()).collect();
            self.entities.during(Running { tick, pass, phase: Phase::Entities }, || {
                self.run_scripts(&running, tick, pass)
            });
        }
        for space in &spaces {
            space.ensure_built();
            let own = bindings.iter().filter(|binding| binding.is_in(space));
            if own.filter(|binding| binding.enter_world(tick, pass)).count() > 0 {
                space.follow_entities();
            }
        }
    }

    pub(super) fn end_entities_tick(&self, ids: &[EntityId], tick: Tick, pass: Pass) {
        self.spaces.all().iter().for_each(|space| space.ensure_built());
        self.entities.each_of(ids).iter().for_each(|binding| binding.end_tick(tick, pass));
        self.entities.end_spawning();
        if pass == Pass::Forward {
            self.entities.set_watched(ids);
        }
    }

    /// After a frame's ticks, with no borrow held.
    pub(super) fn finish_entities(&self) {
        let rate = TickRate::new(self.tick_rate());
        self.entities.set_clock(self.tick(), rate);
        self.entities.hitboxes.record(self.tick(), rate);
        self.entities.take_busy(self.tick()).iter().for_each(|binding| binding.finish());
    }

    /// The server's characters already show the tick, and take in any write as their own begins.
    fn run_scripts(&self, running: &[&Rc<EntityBinding>], tick: Tick, pass: Pass) {
        let roster = self.roster.all();
        let is_predicted = |binding: &&Rc<Binding>| {
            binding.life.is_spawned() && binding.character.borrow().role() == Role::Owner
        };
        let predicted = roster.iter().filter(|_| !self.transport.is_server()).filter(is_predicted);
        predicted.clone().for_each(|binding| binding.show_to_entities());
        let seconds = engine_delta(self.frames.tick_seconds()).to_variant();
        for binding in running {
            if pass == Pass::Forward && binding.options().sync_test {
                self.run_twice(binding, tick, &seconds);
            } else {
                binding.run(tick, pass, &seconds);
            }
        }
        predicted.for_each(|binding| binding.take_entities_writes());
    }

    /// Runs a tick twice for `sync_test`. The first run leaves no trace in any entity or character.
    fn run_twice(&self, binding: &EntityBinding, tick: Tick, seconds: &Variant) {
        let roster = self.roster.all();
        let characters: Vec<_> = roster
            .iter()
            .filter(|each| each.life.is_spawned())
            .map(|each| (each, each.checkpoint()))
            .collect();
        let trial = self.entities.begin_trial(self.entities.watched(), tick);
        binding.run(tick, Pass::Resimulation, seconds);
        let state = binding.state_now(tick);
        self.entities.end_trial(trial);
        characters.into_iter().for_each(|(each, checkpoint)| each.return_to(checkpoint));
        binding.run(tick, Pass::Forward, seconds);
        binding.compare_trial(&state, tick);
    }
}
