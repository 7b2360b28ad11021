//! A simulation as its session sees it.

use std::rc::Rc;

use glam::{Affine3A, Vec3};
use godot::classes::PhysicsServer3D;
use godot::obj::Singleton;
use kcc_core::character::Pass;
use kcc_core::data::TickRate;
use kcc_core::entity::{Entity, Spawn};
use kcc_core::{Character, Context, Name, PeerId, State, Tick};
use kcc_net::{CharacterId, EntityId, Game, Viewpoint};

use super::Simulation;
use super::batch::{self, Job, Outcome};
use crate::binding::{Binding, Hook, Phase, Running, press_as_proxy};
use crate::mirror::Space;

impl Simulation {
    /// Ticks the characters of one space. Scripts run one by one, then every move that needs none runs in the batch,
    /// and last come the finishes that have met a processor.
    fn simulate_space(&self, space: &Rc<Space>, bindings: &[Rc<Binding>], tick: Tick, pass: Pass) {
        let (world, scratch) = (space.world.borrow(), &mut *self.scratch.borrow_mut());
        let context = self.context(&world, tick, pass);
        let mut batched = Vec::with_capacity(bindings.len());
        for (binding, next) in bindings.iter().zip(1..).filter(|(binding, _)| binding.life.is_in(space)) {
            binding.prefetch_coming(&bindings[next..], Hook::Tick);
            let body = binding.body.get();
            if binding.start_tick(&Context { body, ..context }, scratch) {
                batched.push((binding, body));
            }
        }
        // A later script may have removed a character, or spawned it anew. One that only has a new parent goes on.
        batched.retain(|(binding, body)| {
            binding.life.is_in(space) && binding.body.get() == *body
                || binding.character.borrow().is_in_tick(&context)
        });

        batched.iter().for_each(|(binding, _)| space.follow_teleport(&binding.character));
        let world = space.newest();
        let context = Context { world: &world, ..context };
        // The scripts of another space may be yet to run, and must not find some of these nodes moved.
        let shows_early = pass == Pass::Forward && self.spaces.all().len() == 1;
        for (index, outcome) in run_batch(&batched, &context, shows_early) {
            let (binding, body) = batched[index];
            match outcome {
                Outcome::Finished => {}
                Outcome::HasPresses => binding.press_bodies(&world),
                Outcome::Suspended => binding.complete_tick(&Context { body, ..context }, scratch),
                Outcome::Panicked => binding.report_panic(),
            }
        }
    }
}

/// Returns the outcomes that leave something to do, each with its index.
fn run_batch(
    batched: &[(&Rc<Binding>, Option<kcc_core::BodyId>)],
    context: &Context,
    shows_early: bool,
) -> Vec<(usize, Outcome)> {
    let mut borrows: Vec<_> = batched.iter().map(|(binding, _)| binding.character.borrow_mut()).collect();
    let job = |(character, &(_, body))| Job { character, body, outcome: Outcome::Finished };
    let mut jobs: Vec<_> =
        borrows.iter_mut().map(|character| &mut **character).zip(batched).map(job).collect();
    let server = &mut PhysicsServer3D::singleton();
    let mut shown = Vec::new();
    batch::run(&mut jobs, context, |index, job| {
        if shows_early && job.outcome == Outcome::Finished {
            shown.extend(
                batched[index].0.show_tick_early(job.character, server).map(|before| (index, before)),
            );
        }
    });
    // The processors that are about to run must find every node as they would with one thread.
    if jobs.iter().any(|job| job.outcome == Outcome::Suspended) {
        shown.into_iter().for_each(|(index, before)| batched[index].0.show_pose_again(before));
    }
    jobs.iter()
        .map(|job| job.outcome)
        .enumerate()
        .filter(|(_, outcome)| *outcome != Outcome::Finished)
        .collect()
}

impl Game for &Simulation {
    fn with_character<R>(&mut self, id: CharacterId, action: impl FnOnce(&mut Character) -> R) -> Option<R> {
        self.roster.with(id, |binding| action(&mut binding.character.borrow_mut()))
    }

    fn gather_input(&mut self, id: CharacterId) {
        self.roster.with_coming(id, |binding, coming| {
            binding.prefetch_coming(coming, Hook::GatherInput);
            binding.gather_input();
        });
    }

    fn move_platforms(&mut self, past: &[(Tick, f64)], seconds: f64) {
        self.platforms.backfill(past, &self.spaces);
        self.platforms.show(seconds);
    }

    fn retime_platforms(&mut self, past: &[(Tick, f64)]) {
        self.platforms.set_past(past, &self.spaces);
    }

    fn begin_tick(&mut self, tick: Tick, pass: Pass, extrapolated: &[(CharacterId, Vec3)]) {
        self.tick.set(tick);
        for space in self.spaces.all() {
            space.ensure_built();
            space.world.borrow_mut().set_tick_rate(TickRate::new(self.tick_rate()));
            for binding in self.roster.all().iter().filter(|binding| binding.life.is_in(&space)) {
                let (node, is_new) = (binding.node.instance_id_unchecked(), binding.body.get().is_none());
                if is_new {
                    binding.body.set(space.body_of(node));
                }
                space.keep();
                let character = binding.character.borrow();
                if let Some(body) = binding.present_body(&character) {
                    let position = extrapolated.iter().find(|each| Some(each.0) == binding.life.id());
                    space.add_character(node, body, &character, position.map(|each| each.1), is_new);
                }
            }
            if space.inbox.drivers.borrow().has_entities() {
                space.keep();
            }
            space.begin_tick(tick, pass);
            self.entities.follow_colliders(&space);
        }
    }

    fn simulate(&mut self, ids: &[CharacterId], tick: Tick, pass: Pass) {
        let bindings: Vec<_> = ids.iter().filter_map(|&id| self.roster.with(id, Rc::clone)).collect();
        self.entities.during(Running { tick, pass, phase: Phase::Characters }, || {
            self.spaces.all().iter().for_each(|space| self.simulate_space(space, &bindings, tick, pass))
        });
    }

    fn with_entity<R>(&mut self, id: EntityId, action: impl FnOnce(&mut Entity) -> R) -> Option<R> {
        self.entities.with(id, |binding| action(&mut binding.entity.borrow_mut()))
    }

    fn take_entity_changes(&mut self) -> Vec<EntityId> {
        self.entities.take_changes()
    }

    fn tick_entities(&mut self, ids: &[EntityId], tick: Tick, pass: Pass) {
        self.run_entities(ids, tick, pass);
    }

    fn read_entities(&mut self, ids: &[EntityId], tick: Tick, pass: Pass) {
        self.end_entities_tick(ids, tick, pass);
    }

    fn restore_entities(&mut self, ids: &[EntityId]) {
        self.entities.each_of(ids).iter().for_each(|binding| binding.restore());
    }

    fn room_for_body(&mut self, id: EntityId, pose: Affine3A, shift: Vec3) -> Vec3 {
        self.entities.with(id, |binding| binding.room_for(pose, shift)).flatten().unwrap_or(shift)
    }

    fn make_entity(&mut self, spawn: &Spawn, state: &State) {
        self.transport.root().iter().for_each(|root| self.entities.make(root, spawn, state));
    }

    fn simulate_stand_in(&mut self, id: CharacterId, proxy: &mut Character, tick: Tick) {
        if let Some((Some(space), body)) =
            self.roster.with(id, |binding| (binding.life.space(), binding.body.get()))
        {
            let world = space.world.borrow();
            let context = Context { body, ..self.context(&world, tick, Pass::Resimulation) };
            proxy.fixed_update(&context, &(), &mut self.scratch.borrow_mut());
            press_as_proxy(proxy, &world, &self.entities);
            self.roster.with(id, |binding| binding.note_extrapolated(proxy.fixed.state.position));
        }
    }

    fn anchor_pose(&mut self, id: CharacterId, body: &Name, tick: Tick) -> Option<Affine3A> {
        let space = self.roster.with(id, |binding| binding.life.space())??;
        let world = space.world.borrow();
        world.pose_at(world.find(body)?, tick)
    }

    fn hits_level(&mut self, id: CharacterId, from: Vec3, to: Vec3) -> bool {
        let hits = |binding: &Rc<Binding>| {
            let space = binding.life.space()?;
            space.ensure_built();
            let (world, character) = (space.world.borrow(), binding.character.borrow());
            world.cast_ray(from, to, &character.filter(binding.body.get()))
        };
        self.roster.with(id, hits).flatten().is_some()
    }

    fn is_visible(&mut self, id: CharacterId, peer: PeerId) -> bool {
        let of_character = self.roster.with(id, |binding| binding.visibility.borrow().includes(peer));
        of_character
            .or_else(|| self.entities.with(id, |binding| binding.visibility.borrow().includes(peer)))
            .unwrap_or(false)
    }

    fn add_viewpoints(&mut self, peer: PeerId, viewpoints: &mut Vec<Viewpoint>) {
        self.viewpoints.add_those_of(peer, viewpoints);
    }

    fn send(&mut self, to: PeerId, packet: &[u8]) {
        self.transport.send(to, packet);
    }

    fn corrected(&mut self, id: CharacterId, error: Vec3) {
        self.roster.with(id, |binding| binding.signals.note_correction(error));
    }
}
