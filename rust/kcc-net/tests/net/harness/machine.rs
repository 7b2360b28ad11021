//! A session and its game.

use std::cell::RefMut;
use std::time::{Duration, Instant};

use kcc_core::collision::Shifted;
use kcc_core::glam::{Affine3A, Vec3};
use kcc_core::{Character, PeerId, Shape, Tick};
use kcc_net::{Carrier, CharacterId, Config, EntityId, Member, Notice, Session, Stepping, WorldId};

use super::props::Props;
use super::stage::{Actor, Stage};

pub struct Machine {
    pub peer: PeerId,
    pub session: Session,
    pub stage: Stage,
    pub config: Config,
    pub notices: Vec<Notice>,
    /// Its frames to one of true time. At zero it is frozen, and reads no packets either.
    pub speed: f64,
    /// The alphas of the frames that it draws after each physics frame.
    pub draws: Vec<f32>,
    /// The characters that it steps by hand in each frame.
    pub steps: Vec<CharacterId>,
    /// Whether its game is paused.
    pub is_paused: bool,
    pub last_frame_time: Duration,
    owed_frames: f64,
}

/// A character as a scene has it, before it spawns.
#[derive(Clone)]
pub struct Template {
    pub id: CharacterId,
    pub member: Member,
    pub character: Character,
    pub position: Vec3,
}

impl Template {
    /// One of a grid of characters, which collide with the level and not with each other.
    pub fn new(id: CharacterId, input_authority: PeerId) -> Self {
        let mut character = Character::default();
        character.settings.collision_layer = 2;
        character.settings.input_authority = input_authority;
        let name = format!("Character{}", id.0).as_str().into();
        let member = Member { name, carrier: Carrier::BuiltIn, stepping: Stepping::Automatic };
        Self {
            id,
            member,
            character,
            position: Vec3::new((id.0 % 4) as f32 * 2.0, 0.1, (id.0 / 4) as f32 * 2.0),
        }
    }

    pub fn with(mut self, change: impl FnOnce(&mut Self)) -> Self {
        change(&mut self);
        self
    }
}

impl Machine {
    pub fn new(peer: PeerId, config: Config, tick: Tick) -> Self {
        let stage = Stage::new(config.tick_rate);
        stage.props.borrow_mut().is_server = peer == PeerId::SERVER;
        Self {
            peer,
            session: Session::new(peer, config, tick),
            stage,
            config,
            notices: Vec::new(),
            speed: 1.0,
            draws: vec![0.3, 0.7],
            steps: Vec::new(),
            is_paused: false,
            last_frame_time: Duration::ZERO,
            owed_frames: 0.0,
        }
    }

    pub fn spawn(&mut self, template: &Template) {
        let mut character = template.character.clone();
        character.local_peer = self.peer;
        character.spawn(template.position, self.session.tick(), self.config.tick_rate);
        character.set_world_origin(self.stage.world.origin());
        self.session.set_world(template.id, WorldId::default(), self.stage.world.origin());
        self.stage.add(template.id, character, template.member.clone());
        self.session.register(template.id, template.member.clone());
    }

    pub fn props(&self) -> RefMut<'_, Props> {
        self.stage.props.borrow_mut()
    }

    /// Adds an entity of the scene.
    pub fn place(&mut self, name: &str, position: Vec3) -> EntityId {
        self.props().place(name, position, self.session.tick())
    }

    pub fn place_with_body(&mut self, name: &str, position: Vec3, shape: Shape) {
        let id = self.place(name, position);
        self.stage.props.get_mut().add_body(id, &mut self.stage.world, vec![shape.into()]);
    }

    /// Adds an entity that keeps spawning short-lived ones, so that every packet has some of each kind of entry.
    pub fn add_fountain(&mut self) {
        self.props().kinds.push(("Fountain", |it| {
            let transform =
                Affine3A::from_scale(Vec3::splat(2.0)) * Affine3A::from_rotation_y(it.tick.0 as f32);
            it.props.spawn(
                ("Fountain", Some(&mut it.entity.state), PeerId::NONE),
                "Drop",
                transform,
                it.tick,
            );
        }));
        self.props().kinds.push(("Drop", |it| {
            it.entity.state.position += it.entity.state.up_frame * Vec3::X * 10.0;
            if it.entity.state.position.length() > 60.0 {
                it.entity.emit("splash".into(), it.tick).unwrap();
                it.entity.despawn();
            }
        }));
        self.place("Fountain", Vec3::ZERO);
    }

    /// Shifts the world and all that is in it.
    pub fn shift(&mut self, offset: Vec3) {
        self.stage.world.shift(offset, |_| Shifted::Along);
        let origin = self.stage.world.origin();
        for Actor { character, .. } in self.stage.actors.values_mut() {
            character.shift(offset);
            character.set_world_origin(origin);
        }
        self.session.shift(WorldId::default(), origin);
    }

    pub fn despawn(&mut self, id: CharacterId) {
        self.stage.actors.remove(&id);
        self.session.unregister(id);
    }

    pub fn change_member(&mut self, id: CharacterId, change: impl FnOnce(&mut Member)) {
        change(&mut self.actor(id).member);
        let member = self.actor(id).member.clone();
        self.session.register(id, member);
    }

    /// Replaces the session, and keeps the characters.
    pub fn renew_session(&mut self, tick: Tick) {
        self.session = Session::new(self.peer, self.config, tick);
        for (&id, actor) in &self.stage.actors {
            self.session.register(id, actor.member.clone());
        }
    }

    pub fn set_time_scale(&mut self, scale: f32) {
        self.session.set_time_scale(scale);
        self.stage.tick_seconds = (scale / self.config.tick_rate as f32).max(f32::EPSILON);
    }

    pub fn actor(&mut self, id: CharacterId) -> &mut Actor {
        self.stage.actors.get_mut(&id).unwrap()
    }

    pub fn character(&mut self, id: CharacterId) -> &mut Character {
        &mut self.actor(id).character
    }

    pub fn position(&self, id: CharacterId) -> Vec3 {
        self.stage.actors[&id].character.fixed.state.position
    }

    /// Runs the frames that one frame of true time is worth, and returns how many that was.
    pub fn pass_time(&mut self) -> u32 {
        self.owed_frames += self.speed;
        let frames = self.owed_frames as u32;
        self.owed_frames = self.owed_frames.fract();
        (0..frames).for_each(|_| self.run_frame());
        frames
    }

    pub fn run_frame(&mut self) {
        if self.is_paused && self.session.pause_frame(&mut self.stage) {
            return self.notices.extend(self.session.take_notices());
        }
        let start = Instant::now();
        self.session.begin_frame(&mut self.stage);
        for &id in &self.steps {
            self.session.step(&mut self.stage, id);
        }
        self.session.end_frame(&mut self.stage);
        self.last_frame_time = start.elapsed();
        for &alpha in &self.draws {
            self.session.draw_proxies(&mut self.stage, alpha);
        }
        for Actor { character, events, cancelled, .. } in self.stage.actors.values_mut() {
            character.announce_events(|event| events.push(event.clone()));
            character.cancel_events(|name| cancelled.push(name.clone()));
        }
        self.props().finish(self.session.tick(), self.stage.tick_seconds);
        self.notices.extend(self.session.take_notices());
    }
}
