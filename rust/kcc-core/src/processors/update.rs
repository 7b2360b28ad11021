//! One update of one character, fixed or render.

use glam::Vec3;
use smallvec::SmallVec;

use super::pipeline::{self, Entry};
use super::{Behavior, Environment, Stage};
use crate::character::Pass;
use crate::collision::{Contact, Neighborhood};
use crate::data::{EventKind, External, Interaction, Shared};
use crate::movement::Walk;
use crate::movement::solver::Plane;
use crate::settings::{BuiltIns, MAX_MAGNITUDE};
use crate::{BodyId, Character, Tick, World};

/// Memory that updates reuse, so that they allocate nothing. It holds nothing between them: keep one a thread.
#[derive(Debug)]
pub struct Scratch {
    pub(crate) near: Neighborhood,
    pub(crate) contacts: Vec<Contact>,
    pub(crate) planes: Vec<Plane>,
}

impl Default for Scratch {
    fn default() -> Self {
        /// Room for this many primitives, which an ordinary move never outgrows.
        const ROOM: usize = 128;
        let mut near = Neighborhood::default();
        near.candidates.reserve(ROOM);
        Self { near, contacts: Vec::with_capacity(ROOM), planes: Vec::with_capacity(ROOM) }
    }
}

/// When and where an update runs.
#[derive(Clone, Copy, Debug)]
pub struct Context<'a> {
    /// The world, at this tick.
    pub world: &'a World,
    /// The character's identity in the world, if other things are to know it.
    pub body: Option<BodyId>,
    /// The tick to run or, for a render update, the last one run.
    pub tick: Tick,
    /// The length of a tick, in seconds.
    pub tick_seconds: f32,
    /// The kind of update.
    pub pass: Pass,
    /// The number of the drawn frame.
    pub frame: u64,
}

impl<'a> Context<'a> {
    /// The first run of the tick that the world is at, for a character that nothing else needs to know.
    pub fn new(world: &'a World, tick_seconds: f32) -> Self {
        Self { world, body: None, tick: world.tick(), tick_seconds, pass: Pass::Forward, frame: 0 }
    }
}

/// A running update, as processors see it.
pub struct Update<'a> {
    /// The character. Its [`data`](Character::data) is this update's, and commands take effect at once.
    pub character: &'a mut Character,
    /// The world, for queries.
    pub world: &'a World,
    /// The character's identity in the world.
    pub body: Option<BodyId>,
    /// The body that carries the running processor, if it came by a collision and the body still exists.
    pub carrier: Option<BodyId>,

    pub(crate) scratch: &'a mut Scratch,
    pub(crate) walk: Walk,
    /// The contact that bears the character, if it is grounded.
    pub(crate) support: Option<Contact>,
    pub(super) behavior: &'a dyn Behavior,
    pub(super) processors: Vec<Entry>,
    /// What the game's collision filter has said so far.
    verdicts: SmallVec<[(BodyId, bool); 4]>,
}

impl<'a> Update<'a> {
    pub(crate) fn new(
        character: &'a mut Character,
        context: &Context<'a>,
        behavior: &'a dyn Behavior,
        scratch: &'a mut Scratch,
    ) -> Self {
        let (world, body, walk) = (context.world, context.body, Walk::default());
        Self {
            character,
            world,
            body,
            carrier: None,
            scratch,
            walk,
            support: None,
            behavior,
            processors: Vec::new(),
            verdicts: SmallVec::new(),
        }
    }

    /// Everything after the input has been applied. `before` holds the interactions that the last update left.
    pub(crate) fn simulate(&mut self, before: &Shared<Interaction>) {
        let settings = self.character.settings;
        self.behavior.tick(self);
        self.settle_modifiers(before);
        let before = &self.character.data().state.interactions.clone();
        self.character.adopt_settings(Some(&settings));
        self.processors = pipeline::collect(self.behavior, &self.character.data().state, self.world);
        self.character.align_to_up();
        match self.repose().filter(|_| before.is_empty()) {
            None => self.run_stages(before),
            Some(repose) if self.sleep_through(&repose) => {}
            Some(repose) => {
                self.run_stages(before);
                self.fall_asleep(repose);
            }
        }
    }

    fn run_stages(&mut self, before: &Shared<Interaction>) {
        self.run(Stage::BeginMove);
        self.run(Stage::Gravity);
        self.run(Stage::DynamicVelocity);
        let applied = self.pushes();
        self.run(Stage::KinematicDirection);
        self.run(Stage::KinematicTangent);
        self.run(Stage::KinematicSpeed);
        self.run(Stage::KinematicVelocity);
        if !self.processors.is_empty() {
            self.character.align_to_up();
        }
        let data = self.character.data();
        let (start, seconds, delta) = (data.state.position, data.update_delta_time, data.external.delta);
        let teleports = self.character.teleport_count();
        self.travel(data.delta_time.max(0.0), delta, data.platform_delta);

        let end = self.character.data().state.position;
        let stayed = teleports == self.character.teleport_count();
        let data = self.character.data_mut();
        data.real_velocity = if stayed { (end - start) / seconds } else { Vec3::ZERO };
        if data.is_grounded() && !data.was_grounded {
            data.record(EventKind::Landed);
        }
        self.run(Stage::EndMove);
        self.interact(before);
        self.apply_late_pushes(applied, delta);

        let threshold = self.character.local.teleport_threshold;
        let data = self.character.data_mut();
        if !data.state.position.abs().cmple(Vec3::splat(MAX_MAGNITUDE)).all() {
            (data.state.position, data.state.dynamic_velocity) = (start, Vec3::ZERO);
        }
        data.has_teleported |= data.state.position != start
            && data.state.position.distance_squared(start) >= threshold * threshold;
    }

    /// Drops the candidates that the game's collision filter refuses.
    pub(crate) fn filter_candidates(&mut self) {
        if !self.behavior.filters_collisions() {
            return;
        }
        self.scratch.near.candidates.retain(|candidate| {
            if let Some(verdict) = self.verdicts.iter().find(|verdict| verdict.0 == candidate.body) {
                return verdict.1;
            }
            let collides = self.behavior.collides_with(self.character, candidate.body);
            self.verdicts.push((candidate.body, collides));
            collides
        });
    }

    fn pushes(&self) -> (External, Vec3) {
        (self.character.data().external, self.character.data().jump_impulse)
    }

    /// Honours the pushes that came after their stage, as from a jump pad that was only entered by the move.
    fn apply_late_pushes(&mut self, applied: (External, Vec3), applied_delta: Vec3) {
        let (external, jump) = self.pushes();
        if (external, jump) == applied {
            return;
        }
        let late = External {
            velocity: external.velocity - applied.0.velocity,
            acceleration: external.acceleration - applied.0.acceleration,
            impulse: external.impulse - applied.0.impulse,
            force: external.force - applied.0.force,
            delta: external.delta - applied_delta,
        };
        if self.character.data().built_ins.contains(BuiltIns::ENVIRONMENT) {
            Environment::push(self.character, &late, jump - applied.1);
        }
        if late.delta != Vec3::ZERO {
            self.travel(0.0, late.delta, Vec3::ZERO);
        }
    }
}
