//! A realm as its session sees it.

use std::rc::Rc;

use glam::{Affine3A, Vec3};
use godot::classes::PhysicsServer3D;
use godot::obj::Singleton;
use kcc_core::character::Pass;
use kcc_core::{Character, Context, Name, PeerId, Tick};
use kcc_net::{CharacterId, Game};
use smallvec::SmallVec;

use super::realm::Mail;
use super::{Realm, Space, batch};
use crate::agent::Agent;

impl Realm {
    /// The spaces, with no borrow held, as scripts may make new ones.
    pub(super) fn spaces(&self) -> SmallVec<[Rc<Space>; 2]> {
        self.spaces.borrow().iter().cloned().collect()
    }

    /// Ticks the agents of one space: first those with scripts, one by one, and then all the others at once.
    fn simulate_space(&self, space: &Rc<Space>, agents: &[Rc<Agent>], tick: Tick, pass: Pass) {
        let world = space.world.borrow();
        let context = self.frames.context(&world, tick, pass);
        let mut plain: Vec<_> = agents.iter().collect();
        // A script may remove a character that was found plain, or give it a command, so those are asked again.
        let mut has_run_scripts = true;
        while std::mem::take(&mut has_run_scripts) {
            plain.retain(|agent| {
                let is_here = agent.is_in(space);
                let is_plain = is_here && agent.runs_no_script(space, context.tick_seconds);
                if is_here && !is_plain {
                    agent.run_tick(
                        &Context { body: agent.body.get(), ..context },
                        &mut self.scratch.borrow_mut(),
                    );
                    has_run_scripts = true;
                }
                is_plain
            });
        }
        let mut borrows: Vec<_> = plain.iter().map(|agent| agent.character.borrow_mut()).collect();
        let mut jobs: Vec<_> = borrows
            .iter_mut()
            .zip(&plain)
            .map(|(character, agent)| (&mut **character, agent.body.get()))
            .collect();
        let server = &mut *PhysicsServer3D::singleton();
        batch::run(&mut jobs, &context, |index, character| {
            if pass == Pass::Forward {
                plain[index].show_tick_early(character, server);
            }
        });
        jobs.iter().for_each(|(character, _)| crate::agent::push_bodies(character, &world));
    }
}

impl Game for &Realm {
    fn with_character<R>(&mut self, id: CharacterId, action: impl FnOnce(&mut Character) -> R) -> Option<R> {
        self.with_agent(id, |agent| action(&mut agent.character.borrow_mut()))
    }

    fn gather_input(&mut self, id: CharacterId) {
        if let Some(agent) = self.with_agent(id, Rc::clone) {
            agent.gather_input();
        }
    }

    fn begin_tick(&mut self, tick: Tick, pass: Pass, stand_ins: &[(CharacterId, Vec3)]) {
        if pass == Pass::Forward {
            self.move_platforms(tick);
        }
        self.tick.set(tick);
        let roster = self.roster();
        self.spaces().iter().for_each(|space| space.begin_tick(tick, pass, &roster, stand_ins));
    }

    fn simulate(&mut self, ids: &[CharacterId], tick: Tick, pass: Pass) {
        let agents: Vec<_> = ids.iter().filter_map(|&id| self.with_agent(id, Rc::clone)).collect();
        self.spaces().iter().for_each(|space| self.simulate_space(space, &agents, tick, pass));
    }

    fn simulate_stand_in(&mut self, id: CharacterId, stand_in: &mut Character, tick: Tick) {
        if let Some((Some(space), body)) = self.with_agent(id, |agent| (agent.space(), agent.body.get())) {
            let world = space.world.borrow();
            let context = Context { body, ..self.frames.context(&world, tick, Pass::Resimulation) };
            stand_in.fixed_update(&context, &(), &mut self.scratch.borrow_mut());
        }
    }

    fn anchor_pose(&mut self, id: CharacterId, body: &Name, tick: Tick) -> Option<Affine3A> {
        let space = self.with_agent(id, |agent| agent.space())??;
        let world = space.world.borrow();
        world.pose_at(world.find(body)?, tick)
    }

    fn is_visible(&mut self, id: CharacterId, peer: PeerId) -> bool {
        self.with_agent(id, |agent| agent.audience.borrow().includes(peer)).unwrap_or(false)
    }

    fn send(&mut self, to: PeerId, packet: &[u8]) {
        self.post(Mail::Outgoing(to, packet.to_vec()));
    }

    fn corrected(&mut self, id: CharacterId, error: Vec3) {
        self.with_agent(id, |agent| agent.note_correction(error));
    }
}
