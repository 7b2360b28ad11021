//! A small game for a session to run: a floor, perhaps a platform, and scripted characters.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use kcc_core::character::{Frame, InputDraft, Mount, Pass};
use kcc_core::collision::{Body, BodyKind, Part, Travel};
use kcc_core::data::{EventKind, TickRate};
use kcc_core::entity::{Entity, Role, Spawn};
use kcc_core::glam::{Affine3A, Vec3};
use kcc_core::tick::Crowd;
use kcc_core::{
    BodyId, Character, Context, Input, Name, PeerId, Processor, Scratch, Shape, State, Tick, Update, World,
};
use kcc_net::{CharacterId, EntityId, Game, Member};

use super::logic::Logic;
use super::props::Props;

/// Fills in an input, given how many have been gathered, this one included.
pub type Pilot = Box<dyn FnMut(u32, &mut InputDraft)>;

pub struct Actor {
    pub character: Character,
    pub member: Member,
    pub body: BodyId,
    pub pilot: Option<Pilot>,
    pub gathered: u32,
    /// Every tick that it has run.
    pub ticks: Vec<(Tick, Pass)>,
    /// The input and the resulting position of each tick's first run.
    pub first_runs: BTreeMap<Tick, (Input, Vec3)>,
    pub events: Vec<EventKind>,
    pub cancelled: Vec<Name>,
    pub corrections: Vec<Vec3>,
}

pub struct Platform {
    body: BodyId,
    pose: Box<dyn Fn(Tick) -> Affine3A>,
}

#[derive(Default)]
pub struct Stage {
    pub actors: BTreeMap<CharacterId, Actor>,
    pub world: World,
    pub hidden: BTreeSet<(CharacterId, PeerId)>,
    pub sent: Vec<(PeerId, Vec<u8>)>,
    /// The times for which the session has had the platforms moved, in seconds.
    pub platform_times: Vec<f64>,
    /// The latest time that it has given for each tick.
    pub tick_times: BTreeMap<Tick, f64>,
    pub begun: Vec<(Tick, Pass)>,
    pub extrapolated_ticks: usize,
    pub tick_seconds: f32,
    /// What every character does as its tick begins, and a processor that each has.
    pub script: Option<fn(&mut Update)>,
    pub processor: Option<Rc<dyn Processor>>,
    pub props: RefCell<Props>,
    /// What every character does with the entities as its tick begins.
    pub props_script: Option<fn(&mut Update, &mut Props)>,
    crowd: Crowd,
    platform: Option<Platform>,
    ferry: Option<BodyId>,
    scratch: Scratch,
}

fn slab() -> Vec<Part> {
    vec![Shape::cuboid(Vec3::new(40.0, 1.0, 40.0)).unwrap().into()]
}

fn ferry_pose(seconds: f64) -> Affine3A {
    Affine3A::from_translation(Vec3::new(4.0 * libm::sin(seconds) as f32, 2.0, 0.0))
}

impl Stage {
    pub fn new(tick_rate: u32) -> Self {
        let mut stage = Self { tick_seconds: 1.0 / tick_rate as f32, ..Self::default() };
        stage.world.set_tick_rate(TickRate::new(tick_rate));
        let floor = Shape::cuboid(Vec3::new(2000.0, 1.0, 2000.0)).unwrap();
        stage.world.insert(Body::default(), Affine3A::from_translation(Vec3::Y * -0.5), vec![floor.into()]);
        stage
    }

    /// Where a character is drawn, if it stands on nothing that moves.
    pub fn draw(&mut self, id: CharacterId) -> Vec3 {
        let frame =
            Frame { number: self.world.tick().0.into(), alpha: 0.7, seconds: self.tick_seconds, mount: None };
        self.actors.get_mut(&id).unwrap().character.render_update(&frame).position
    }

    /// Adds a wide slab whose top is half a metre above its origin.
    pub fn add_platform(&mut self, pose: impl Fn(Tick) -> Affine3A + 'static) {
        self.add_ship(slab(), pose);
    }

    /// Adds a platform of any build.
    pub fn add_ship(&mut self, parts: Vec<Part>, pose: impl Fn(Tick) -> Affine3A + 'static) {
        let body = self.add_mover(parts, pose(self.world.tick()));
        self.platform = Some(Platform { body, pose: Box::new(pose) });
    }

    /// Adds such a slab that sways with the session's time.
    pub fn add_ferry(&mut self) {
        self.ferry = Some(self.add_mover(slab(), ferry_pose(0.0)));
    }

    /// Where a character is drawn on the platform, in a frame halfway through the last tick.
    pub fn draw_on_platform(&mut self, id: CharacterId) -> Vec3 {
        let (body, tick) = (self.platform.as_ref().unwrap().body, self.world.tick());
        let simulated = [tick - 1, tick].map(|tick| self.world.pose_at(body, tick).unwrap());
        let [(_, from, start), (_, to, end)] = simulated.map(|pose| pose.to_scale_rotation_translation());
        let drawn = Affine3A::from_rotation_translation(from.slerp(to, 0.5), start.midpoint(end));
        let mount = self.actors[&id].character.base_in(&self.world).map(|base| {
            let Some(below) = self.actors.values().find(|actor| actor.body == base) else {
                return Mount { drawn, simulated };
            };
            let drawn = Affine3A::from_translation(below.character.render.state.position);
            Mount { drawn, simulated: [Affine3A::IDENTITY; 2] }
        });
        let frame = Frame { number: tick.0.into(), alpha: 0.5, seconds: self.tick_seconds, mount };
        let pose = self.actors.get_mut(&id).unwrap().character.render_update(&frame);
        drawn.inverse().transform_point3(pose.position)
    }

    fn add_mover(&mut self, parts: Vec<Part>, pose: Affine3A) -> BodyId {
        let body = self.world.insert(Body::new(BodyKind::Kinematic), pose, parts);
        self.world.set_name(body, Some("Platform".into()));
        body
    }

    pub fn add(&mut self, id: CharacterId, character: Character, member: Member) {
        let body = self.world.insert(Body::new(BodyKind::Character), Affine3A::IDENTITY, Vec::new());
        self.world.set_name(body, Some(member.name.clone()));
        let (ticks, first_runs, events, cancelled, corrections) = Default::default();
        let actor = Actor {
            character,
            member,
            body,
            pilot: None,
            gathered: 0,
            ticks,
            first_runs,
            events,
            cancelled,
            corrections,
        };
        self.actors.insert(id, actor);
    }
}

impl Game for Stage {
    fn with_character<R>(&mut self, id: CharacterId, action: impl FnOnce(&mut Character) -> R) -> Option<R> {
        self.actors.get_mut(&id).map(|actor| action(&mut actor.character))
    }

    fn gather_input(&mut self, id: CharacterId) {
        let Some(actor) = self.actors.get_mut(&id) else { return };
        let mut draft = actor.character.draft_input();
        actor.gathered += 1;
        if let Some(pilot) = &mut actor.pilot {
            pilot(actor.gathered, &mut draft);
        }
        actor.character.input = actor.character.take_input(draft);
    }

    fn begin_tick(&mut self, tick: Tick, pass: Pass, stand_ins: &[(CharacterId, Vec3)]) {
        self.begun.push((tick, pass));
        if let Some(Platform { body, pose }) = &self.platform
            && pass == Pass::Forward
        {
            let origin = Affine3A::from_translation(self.world.origin().as_vec3());
            let pose = |tick| origin * pose(tick);
            self.world.set_past_transform(*body, tick - 1, pose(tick - 1));
            self.world.set_transform(*body, pose(tick), Travel::Swept);
        }
        if let (Pass::Forward, Some(&seconds)) = (pass, self.platform_times.last()) {
            self.tick_times.insert(tick, seconds);
            self.ferry
                .into_iter()
                .for_each(|body| self.world.set_transform(body, ferry_pose(seconds), Travel::Swept));
        }
        for (id, actor) in &self.actors {
            self.crowd.add(
                &actor.character,
                actor.body,
                stand_ins.iter().find(|each| each.0 == *id).map(|each| each.1),
            );
        }
        self.crowd.begin_tick(&mut self.world, tick, pass);
    }

    fn with_entity<R>(&mut self, id: EntityId, action: impl FnOnce(&mut Entity) -> R) -> Option<R> {
        self.props.get_mut().all.get_mut(&id).map(|prop| action(&mut prop.entity))
    }

    fn take_entity_changes(&mut self) -> Vec<EntityId> {
        std::mem::take(&mut self.props.get_mut().changed)
    }

    fn tick_entities(&mut self, ids: &[EntityId], tick: Tick, _: Pass) {
        for &id in ids {
            self.props.get_mut().run(
                id,
                tick,
                self.actors.values_mut().map(|actor| &mut actor.character).collect(),
            );
        }
        self.props.get_mut().enter(ids, &mut self.world, Some(tick));
        self.crowd.follow_entities(&mut self.world);
    }

    fn read_entities(&mut self, ids: &[EntityId], tick: Tick, _: Pass) {
        self.props.get_mut().reads += ids.len();
        for &id in ids {
            self.with_entity(id, |entity| {
                if entity.role() == Role::Predicted && !entity.is_in_tick(tick) {
                    entity.revert();
                }
            });
        }
    }

    fn restore_entities(&mut self, ids: &[EntityId]) {
        self.props.get_mut().enter(ids, &mut self.world, None);
    }

    fn make_entity(&mut self, spawn: &Spawn, _: &State) {
        self.props.get_mut().add(Entity::unborn(
            spawn.clone(),
            Role::Unknown,
            self.world.tick(),
            TickRate::default(),
        ));
    }

    fn move_platforms(&mut self, past: &[(Tick, f64)], seconds: f64) {
        self.platform_times.extend(past.iter().map(|each| each.1).chain([seconds]));
        self.retime_platforms(past);
    }

    fn retime_platforms(&mut self, past: &[(Tick, f64)]) {
        for &(tick, seconds) in past {
            self.tick_times.insert(tick, seconds);
            self.ferry
                .into_iter()
                .for_each(|body| self.world.set_past_transform(body, tick, ferry_pose(seconds)));
        }
    }

    fn simulate(&mut self, ids: &[CharacterId], tick: Tick, pass: Pass) {
        assert_eq!(self.begun.last(), Some(&(tick, pass)));
        for id in ids {
            let Some(mut actor) = self.actors.remove(id) else { continue };
            let context =
                Context { body: Some(actor.body), pass, ..Context::new(&self.world, self.tick_seconds) };
            let logic = Logic {
                others: &self.actors,
                script: self.script,
                processor: self.processor.clone(),
                props: &self.props,
                props_script: self.props_script,
            };
            actor.character.fixed_update(&context, &logic, &mut self.scratch);
            actor.ticks.push((tick, pass));
            if pass == Pass::Forward {
                actor
                    .first_runs
                    .insert(tick, (actor.character.input.clone(), actor.character.fixed.state.position));
            }
            self.actors.insert(*id, actor);
        }
    }

    fn simulate_stand_in(&mut self, id: CharacterId, stand_in: &mut Character, tick: Tick) {
        assert_eq!(self.world.tick(), tick);
        let body = self.actors.get(&id).map(|actor| actor.body);
        let context =
            Context { body, pass: Pass::Resimulation, ..Context::new(&self.world, self.tick_seconds) };
        stand_in.fixed_update(&context, &(), &mut self.scratch);
        self.extrapolated_ticks += 1;
    }

    fn anchor_pose(&mut self, _: CharacterId, body: &Name, tick: Tick) -> Option<Affine3A> {
        self.world.pose_at(self.world.find(body)?, tick)
    }

    fn hits_level(&mut self, id: CharacterId, from: Vec3, to: Vec3) -> bool {
        let Actor { character, body, .. } = &self.actors[&id];
        self.world.cast_ray(from, to, &character.filter(Some(*body))).is_some()
    }

    fn is_visible(&mut self, id: CharacterId, peer: PeerId) -> bool {
        !self.hidden.contains(&(id, peer))
    }

    fn send(&mut self, to: PeerId, packet: &[u8]) {
        assert!(packet.len() < 1200, "a packet of {} bytes", packet.len());
        self.sent.push((to, packet.to_vec()));
    }

    fn corrected(&mut self, id: CharacterId, error: Vec3) {
        self.actors.get_mut(&id).unwrap().corrections.push(error);
    }
}
