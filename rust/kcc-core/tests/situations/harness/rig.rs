//! Characters and the clock.

use kcc_core::character::Pass;
use kcc_core::collision::{Body, BodyKind};
use kcc_core::glam::{Affine3A, Vec3};
use kcc_core::settings::CcdMode;
use kcc_core::tick::Crowd;
use kcc_core::{BodyId, Character, Command, Context, Data, LocalSettings, Scratch, Settings, World};

use super::{Build, DT, Level, Trace};

/// A level with characters in it. Methods that name no character mean the first.
pub struct Rig {
    pub level: Level,
    /// What the next character spawns with. It follows its input at once.
    pub settings: Settings,
    pub local: LocalSettings,
    pub characters: Vec<Character>,
    pub bodies: Vec<BodyId>,
    pub scratch: Scratch,
}

impl Rig {
    pub fn new(ccd_mode: CcdMode) -> Self {
        let instant = f32::INFINITY;
        Self {
            level: Level { world: World::default(), build: Build::Boxes },
            settings: Settings {
                ccd_mode,
                ground_acceleration: instant,
                air_acceleration: instant,
                ..Settings::default()
            },
            local: LocalSettings { teleport_threshold: 100.0, ..LocalSettings::default() },
            characters: Vec::new(),
            bodies: Vec::new(),
            scratch: Scratch::default(),
        }
    }

    /// Adds a character.
    pub fn spawn(&mut self, feet: impl Into<Vec3>) {
        let mut character = Character::new(self.settings, self.local);
        character.spawn(feet.into(), self.level.world.tick(), 60);
        self.characters.push(character);
        self.bodies.push(self.level.world.insert(
            Body::new(BodyKind::Character),
            Affine3A::IDENTITY,
            Vec::new(),
        ));
    }

    /// Names the characters, so that one can be the movement base of another.
    pub fn name_characters(&mut self) {
        for (index, &body) in self.bodies.iter().enumerate() {
            self.level.world.set_name(body, Some(format!("Character{index}").as_str().into()));
        }
    }

    /// Replaces the characters by one that has dropped from just above a point.
    pub fn start(&mut self, feet: impl Into<Vec3>) {
        self.characters.clear();
        self.bodies.clear();
        self.spawn(feet.into() + self.settings.up_direction * 0.1);
        self.idle(12);
    }

    pub fn data(&self) -> &Data {
        &self.characters[0].fixed
    }

    pub fn feet(&self) -> Vec3 {
        self.data().state.position
    }

    pub fn command(&mut self, command: Command) {
        self.characters[0].command(command).unwrap();
    }

    /// Sets the velocity at which a character wants to walk.
    pub fn steer(&mut self, index: usize, velocity: Vec3) {
        self.characters[index].settings.kinematic_speed = velocity.length();
        self.characters[index].command(Command::SetInputDirection(velocity.normalize_or_zero())).unwrap();
    }

    /// Jumps in the next tick, if on the ground.
    pub fn jump(&mut self, speed: f32) {
        if self.data().is_grounded() {
            self.command(Command::Jump(self.characters[0].settings.up_direction * speed));
        }
    }

    pub fn tick(&mut self) {
        self.tick_with(|character, context, scratch| character.fixed_update(context, &(), scratch));
    }

    /// Sets the world and the input up for a tick, and leaves it to `update` to run each character.
    pub fn tick_with(&mut self, mut update: impl FnMut(&mut Character, &Context, &mut Scratch)) {
        let (world, mut crowd) = (&mut self.level.world, Crowd::default());
        for (character, &body) in self.characters.iter().zip(&self.bodies) {
            crowd.add(character, body, None);
        }
        crowd.begin_tick(world, world.tick() + 1, Pass::Forward);
        for (character, &body) in self.characters.iter_mut().zip(&self.bodies) {
            character.input = character.take_input(character.draft_input());
            update(character, &Context { body: Some(body), ..Context::new(world, DT) }, &mut self.scratch);
        }
    }

    /// Runs ticks, calling `before` ahead of each with its number, from one.
    pub fn run(&mut self, ticks: u32, mut before: impl FnMut(&mut Self, f32)) -> Trace {
        let mut trace = Trace(vec![self.data().clone()]);
        for tick in 1..=ticks {
            before(self, tick as f32);
            self.tick();
            trace.0.push(self.data().clone());
        }
        trace
    }

    pub fn walk(&mut self, velocity: Vec3, ticks: u32) -> Trace {
        self.steer(0, velocity);
        self.run(ticks, |_, _| {})
    }

    /// Walks for as long as a distance takes with nothing in the way.
    pub fn cover(&mut self, velocity: Vec3, distance: f32) -> Trace {
        self.walk(velocity, (distance / (velocity.length() * DT)) as u32)
    }

    pub fn idle(&mut self, ticks: u32) -> Trace {
        self.walk(Vec3::ZERO, ticks)
    }
}
