//! What a realm does in a physics frame and in a drawn frame.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use glam::Affine3A;
use godot::classes::{Engine, Os, PhysicsServer3D};
use godot::prelude::*;
use kcc_core::character::{Frame, Pass, SLIP_RATE};
use kcc_core::{Context, PeerId, Role, Tick, World};

use super::{Realm, Runtime};
use crate::agent::{Agent, Announcement, SignalNames};
use crate::convert::Bridged;
use crate::report;
use crate::scripting::KCCPlatform;

/// How many agents are asked in each physics frame whether their world or their multiplayer API has been swapped.
const SURROUNDING_CHECKS: usize = 2;
/// After a jump of the tick, platforms are worked out for this many ticks before it, for the resimulation that follows.
const PLATFORM_BACKFILL: u32 = 120;

/// Where a realm is in time.
pub(super) struct Frames {
    count: Cell<u64>,
    tick_seconds: Cell<f32>,
    /// Whether the session has begun this physics frame, and whether it has ended it.
    is_open: Cell<bool>,
    is_done: Cell<bool>,
    /// The tick before this physics frame, and the last one for which the platforms were moved.
    start_tick: Cell<Tick>,
    platform_tick: Cell<Tick>,
    /// How many ticks ahead of the simulation the platforms are drawn.
    slip: Cell<f32>,
    drawn: Cell<Frame>,
    /// The agents that were drawn on a platform in this frame.
    riders: RefCell<Vec<(Rc<Agent>, Frame)>>,
    is_dedicated: bool,
    signal_names: SignalNames,
}

impl Default for Frames {
    fn default() -> Self {
        Self {
            count: Cell::default(),
            tick_seconds: Cell::new(1.0 / Engine::singleton().get_physics_ticks_per_second() as f32),
            is_open: Cell::default(),
            is_done: Cell::default(),
            start_tick: Cell::default(),
            platform_tick: Cell::default(),
            slip: Cell::default(),
            drawn: Cell::new(Frame { number: u64::MAX, ..Frame::default() }),
            riders: RefCell::default(),
            is_dedicated: Os::singleton().has_feature("dedicated_server"),
            signal_names: SignalNames::default(),
        }
    }
}

impl Frames {
    /// How many physics frames the realm has seen.
    pub fn count(&self) -> u64 {
        self.count.get()
    }

    /// The same in seconds.
    pub fn seconds(&self, tick_rate: u32) -> f64 {
        self.count() as f64 / f64::from(tick_rate)
    }

    pub fn context<'a>(&self, world: &'a World, tick: Tick, pass: Pass) -> Context<'a> {
        let (tick_seconds, frame) = (self.tick_seconds.get(), Engine::singleton().get_process_frames());
        Context { world, body: None, tick, tick_seconds, pass, frame }
    }
}

impl Realm {
    /// Before the game's scripts: puts the simulated poses back.
    pub(super) fn begin_physics_frame(&self) {
        self.frames.count.set(self.frames.count() + 1);
        self.frames.is_done.set(false);
        self.ensure_link();
        self.show_platforms(f64::from(self.frames.platform_tick.get().0));
        let roster = self.roster();
        for agent in roster.iter().filter(|agent| agent.is_seated()) {
            agent.show_fixed_pose();
        }
        let first = self.frames.count() as usize * SURROUNDING_CHECKS % roster.len().max(1);
        roster
            .iter()
            .cycle()
            .skip(first)
            .take(SURROUNDING_CHECKS.min(roster.len()))
            .for_each(Agent::follow_surroundings);
        let (kept, dropped): (Vec<_>, Vec<_>) =
            self.spaces.take().into_iter().partition(|space| space.is_in_use());
        self.spaces.replace(kept);
        drop(dropped);
    }

    /// Runs one character's tick ahead of the others.
    pub fn step(&self, agent: &Rc<Agent>) {
        if !Engine::singleton().is_in_physics_frame() || self.frames.is_done.get() {
            return report::error(
                agent.node(),
                "manual_fixed_update must be called from _physics_process, at a physics priority below 1000000",
            );
        }
        if self.frames.is_open.get() {
            self.prepare(std::slice::from_ref(agent));
        } else {
            self.prepare(&self.roster());
        }
        self.open_frame();
        if let Some(seat) = agent.seat() {
            self.session.borrow_mut().step(&mut &*self, seat.id);
            self.finish(std::slice::from_ref(agent));
        }
    }

    /// After the game's scripts: ticks, sends, and emits the signals.
    pub(super) fn end_physics_frame(&self) {
        self.prepare(&self.roster());
        if !self.frames.is_open.get() && self.is_at_a_standstill() {
            return;
        }
        self.open_frame();
        let notices = {
            let mut session = self.session.borrow_mut();
            session.end_frame(&mut &*self);
            self.tick.set(session.tick());
            self.stats.set(session.stats());
            self.note_who_is_in_view(&session);
            session.take_notices()
        };
        let extra_ticks = self.tick().since(self.frames.start_tick.get()) - 1;
        self.frames.slip.set(if extra_ticks.abs() <= 1 {
            self.frames.slip.get() - extra_ticks as f32
        } else {
            0.0
        });
        self.frames.is_open.set(false);
        self.frames.is_done.set(true);
        for notice in notices {
            if notice.is_error() {
                godot_error!("KinematicCharacterController: {notice}");
            } else {
                godot_warn!("KinematicCharacterController: {notice}");
            }
        }
        self.finish(&self.roster());
    }

    /// Before the game's `_process` calls: moves every node to its drawn pose.
    pub(super) fn draw(&self) {
        if self.begin_drawing() {
            self.draw_agents(self.roster().iter().filter(|agent| !agent.options.borrow().manual_update));
        }
    }

    /// After the game's `_process` calls: keeps the riders on the platforms that those have moved.
    pub(super) fn follow_mounts(&self) {
        for (agent, frame) in self.frames.riders.take() {
            if let Some(space) = agent.space() {
                agent.follow_mount(
                    &self.frames.context(&space.world.borrow(), self.tick(), Pass::Render),
                    frame,
                );
            }
        }
    }

    /// Draws one character for its owner.
    pub fn draw_by_hand(&self, agent: &Rc<Agent>) {
        if self.begin_drawing() {
            self.draw_agents([agent].into_iter());
        }
    }

    /// Brings the platforms and the proxies to this frame, once. Returns false if nothing is to be drawn.
    fn begin_drawing(&self) -> bool {
        if self.frames.is_dedicated || self.is_busy() {
            return false;
        }
        let engine = Engine::singleton();
        let number = engine.get_process_frames();
        if self.frames.drawn.get().number == number {
            return true;
        }
        let root = Runtime::running().and_then(|runtime| runtime.tree.get_root());
        let seconds = root.map_or(0.0, |root| root.get_process_delta_time() as f32);
        let alpha = (engine.get_physics_interpolation_fraction() as f32).clamp(0.0, 1.0);
        self.frames.drawn.set(Frame { number, alpha, seconds, mount: None });
        self.frames.slip.set(self.frames.slip.get() * (-SLIP_RATE * seconds).exp());
        let ticks_ahead = alpha - 1.0 + self.frames.slip.get();
        self.show_platforms(f64::from(self.frames.platform_tick.get().0) + f64::from(ticks_ahead));
        let mut session = self.session.borrow_mut();
        self.deliver(&mut session);
        session.draw_proxies(&mut &*self, alpha);
        true
    }

    fn draw_agents<'a>(&self, agents: impl Iterator<Item = &'a Rc<Agent>> + Clone) {
        let mut announcements = Vec::new();
        for space in self.spaces() {
            let world = space.world.borrow();
            let context = self.frames.context(&world, self.tick(), Pass::Render);
            for agent in agents.clone().filter(|agent| agent.is_in(&space)) {
                let rider = agent.draw(
                    &Context { body: agent.body.get(), ..context },
                    self.frames.drawn.get(),
                    &mut self.scratch.borrow_mut(),
                );
                self.frames.riders.borrow_mut().extend(rider.map(|frame| (agent.clone(), frame)));
                if agent.character.borrow().role() == Role::Proxy {
                    agent.collect_signals(&world, &mut announcements);
                }
            }
        }
        self.announce(announcements);
    }

    /// Whether this is a paused server. Its ticks then stop, or its platforms would run on from under their riders.
    fn is_at_a_standstill(&self) -> bool {
        let is_paused = Runtime::running().is_some_and(|runtime| runtime.tree.is_paused());
        is_paused
            && self.local_peer() == PeerId::SERVER
            && self.roster().iter().all(|agent| agent.is_paused.get())
    }

    /// Takes in what scripts have done to these agents.
    fn prepare(&self, agents: &[Rc<Agent>]) {
        for agent in agents.iter().filter(|agent| agent.is_seated() && agent.prepare_tick()) {
            agent.seat().into_iter().for_each(|seat| self.register(seat.id));
        }
    }

    /// Hands the session its mail and, once a frame, lets it reconcile.
    fn open_frame(&self) {
        let mut session = self.session.borrow_mut();
        if self.frames.is_open.replace(true) {
            return self.deliver(&mut session);
        }
        self.follow_connection(&mut session);
        self.deliver(&mut session);
        // The engine's time scale stretches a tick, as it does the delta of `_physics_process`.
        let seconds = Engine::singleton().get_time_scale() as f32 / self.tick_rate() as f32;
        self.frames.tick_seconds.set(seconds.max(f32::EPSILON));
        self.frames.start_tick.set(self.tick());
        session.begin_frame(&mut &*self);
    }

    /// Makes the nodes match their characters, and emits their signals.
    fn finish(&self, agents: &[Rc<Agent>]) {
        let (mut announcements, server) = (Vec::new(), &mut *PhysicsServer3D::singleton());
        for space in self.spaces() {
            let world = space.world.borrow();
            for agent in agents.iter().filter(|agent| agent.is_in(&space)) {
                agent.collect_signals(&world, &mut announcements);
                agent.finish_tick(server);
            }
        }
        self.announce(announcements);
    }

    fn announce(&self, announcements: Vec<Announcement>) {
        announcements.into_iter().for_each(|announcement| announcement.emit(&self.frames.signal_names));
    }

    /// Puts the platforms where they end a tick, for the mirror to read.
    pub(super) fn move_platforms(&self, tick: Tick) {
        let has_jumped = self.frames.platform_tick.replace(tick) + 1 != tick;
        if has_jumped && !self.platforms.borrow().is_empty() {
            self.spaces().iter().for_each(|space| space.restart_at(tick - PLATFORM_BACKFILL));
            for past in (tick - PLATFORM_BACKFILL).0..tick.0 {
                for platform in self.show_platforms(past.into()).into_iter().filter(Gd::is_instance_valid) {
                    let transform = Affine3A::core(platform.get_global_transform());
                    self.spaces().iter().for_each(|space| {
                        space.set_past_transform(platform.instance_id(), Tick(past), transform)
                    });
                }
            }
        }
        self.show_platforms(tick.0.into());
    }

    /// Puts the platforms where they are after a number of ticks, and returns them.
    fn show_platforms(&self, ticks: f64) -> Vec<Gd<KCCPlatform>> {
        self.platforms
            .borrow_mut()
            .retain(|platform| platform.is_instance_valid() && platform.is_inside_tree());
        let mut platforms = self.platforms.borrow().clone();
        for platform in
            platforms.iter_mut().filter(|platform| platform.is_instance_valid() && platform.can_process())
        {
            KCCPlatform::show(platform, ticks / f64::from(self.tick_rate()));
        }
        platforms
    }
}
