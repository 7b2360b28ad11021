//! One mirrored body, and keeping it like its source.

use glam::{Affine3A, Vec3};
use godot::classes::RigidBody3D;
use godot::prelude::*;
use kcc_core::collision::{Body, BodyKind, Bounds, Shifted, Travel};
use kcc_core::{BodyId, World};

use super::Key;
use super::common::Common;
use super::driven::Driver;
use super::exceptions::Exceptions;
use super::member::Member;
use super::parts::{Due, Outcome, Parts, Subject};
use super::source::{Source, bits_of};
use crate::engine::convert::Bridged;
use crate::engine::paths::name_under;
use crate::engine::{log, physics_thread};
use crate::script::{carried_processor, carrier_of};

/// A moving body that gets further than this in one tick has been put there, and hits nothing on the way. In metres.
pub const MOVER_JUMP: f32 = 5.0;
/// The same for a body that was at rest and is not meant to move.
pub const STATIC_JUMP: f32 = 0.5;
/// For how many ticks a static body that has moved is watched like a moving one.
const WATCH_TICKS: u64 = 120;
/// The same for an entity's body, which something else than its ticks may be moving.
const STIRRED_TICKS: u64 = 3;

/// Says whether a character could meet what is in a box, in this tick or in one that is simulated again.
pub type Matters<'a> = &'a dyn Fn(Bounds) -> bool;

pub(super) struct Tracked {
    pub id: BodyId,
    /// The engine's body, if it is one body.
    pub rid: Option<Rid>,
    /// Its slot in the mirror's spatial index.
    pub indexed: Option<u32>,
    /// The mirror's clock when it was last checked, when its transform was last compared, and when it last jumped.
    pub checked_at: u64,
    pub followed_at: u64,
    pub jumped_at: u64,
    /// Whether it has changed before, or is of a kind that does.
    pub is_volatile: bool,
    /// Whether it is in the mirror's list of moving bodies, and counted among its intricate ones.
    pub is_listed: bool,
    pub is_counted: bool,
    pub parts: Parts,
    pub exceptions: Exceptions,
    /// How it lies to its node, if it was made on the server.
    pub member: Option<Box<Member>>,
    pub driver: Option<Driver>,
    key: Key,
    source: Source,
    transform: Transform3D,
    due: Due,
    /// The character that it is a child of.
    owner: Option<InstanceId>,
    /// Whether a processor's carrier may be among its children. Only then is it asked for its processor.
    may_carry: bool,
    can_move: bool,
    is_solid: bool,
    /// An origin shift that its node may not show yet, and the mirror's clock at that shift.
    awaited_shift: Option<(Vec3, u64)>,
    watched_until: u64,
    has_warned: bool,
}

impl Tracked {
    /// Adds a body with no shapes. [`Self::check`] fills it in.
    pub fn new(key: Key, source: Source, common: &Common, world: &mut World) -> Self {
        source.build_now();
        let transform = source.transform();
        Self {
            id: world.insert(Body::default(), Affine3A::core(transform), Vec::new()),
            rid: source.rid(),
            indexed: None,
            checked_at: 0,
            followed_at: common.clock,
            jumped_at: 0,
            is_volatile: source.is_volatile(),
            is_listed: false,
            is_counted: false,
            parts: Parts::of(&source),
            exceptions: Exceptions::default(),
            member: matches!(key, Key::Server(_)).then(Box::default),
            driver: None,
            key,
            source,
            transform,
            due: Due::All,
            owner: None,
            may_carry: false,
            can_move: false,
            is_solid: false,
            awaited_shift: None,
            watched_until: 0,
            has_warned: false,
        }
    }

    /// Reads what depends on its place in the tree: its name, whose child it is, and what is under it.
    pub fn read_tree(&mut self, common: &Common, world: &mut World) {
        let Some(node) = self.source.node().filter(|node| node.is_inside_tree()) else { return };
        let name = match self.member.as_mut().zip(self.rid) {
            Some((member, rid)) => member.rename(&node, rid, Affine3A::core(self.transform), common),
            None => Gd::try_from_instance_id(common.root).ok().and_then(|root| name_under(&root, &node)),
        };
        if self.member.is_some() && name.is_none() {
            return;
        }
        world.set_name(self.id, name);
        if self.member.is_none() && !self.source.is_character() {
            let mut drivers = common.inbox.drivers.borrow_mut();
            self.driver.into_iter().for_each(|driver| drivers.release(driver, self.key));
            self.driver = drivers.adopt(&node);
        }
        if self.driver == Some(Driver::Hitbox) {
            world.make_hitbox(self.id);
        }
        let mut ancestors = std::iter::successors(node.get_parent(), |parent| parent.get_parent());
        let owner = ancestors.find(common.is_character);
        self.owner = owner.map(|owner| owner.instance_id());
        self.may_carry = self.member.is_some() || carrier_of(&node).is_some();
    }

    /// Makes the next check read at least so much of its shapes.
    pub fn invalidate(&mut self, due: Due) {
        if due > self.due {
            self.due = due;
        }
    }

    pub fn is_moving(&self, clock: u64) -> bool {
        self.can_move && self.driver.is_none() || clock < self.watched_until
    }

    pub fn can_move(&self) -> bool {
        self.can_move
    }

    /// Whether it is in characters' way, and is not part of one or of an entity.
    pub fn is_solid(&self) -> bool {
        self.is_solid
    }

    /// Where the mirror has it.
    pub fn position(&self) -> Vec3 {
        Vec3::core(self.transform.origin)
    }

    /// Where the engine has it, which [`Self::unseen_move`] must have found readable.
    pub fn true_position(&self) -> Vec3 {
        Vec3::core(self.source.transform().origin)
    }

    /// How far it has moved since it was last followed, if that can be read just now.
    pub fn unseen_move(&self) -> Option<Vec3> {
        self.source.catch_up().then(|| self.true_position() - self.position()).filter(|by| by.is_finite())
    }

    /// Whether a write to its node only shows after the engine's next step.
    pub fn shows_writes_late(&self) -> bool {
        self.source.is_synced_to_physics()
    }

    /// Follows an origin shift, as its body in the world does.
    pub fn shift(&mut self, offset: Vec3, outcome: Shifted, clock: u64) {
        match outcome {
            Shifted::To(place) => self.transform.origin = place.engine(),
            Shifted::Along => {
                self.transform.origin += offset.engine();
                self.awaited_shift = self.source.is_synced_to_physics().then_some((offset, clock));
            }
            Shifted::Not => {}
        }
    }

    /// A box round it. A character has none, as its capsule is not mirrored, and nor has a hitbox.
    pub fn bounds(&self) -> Option<Bounds> {
        let bounds = self
            .parts
            .bounds()
            .filter(|_| self.driver != Some(Driver::Hitbox))?
            .transformed(&Affine3A::core(self.transform));
        (bounds.half().is_finite() && bounds.center().is_finite()).then_some(bounds)
    }

    /// Compares the transform alone. Returns whether it has changed.
    pub fn check_transform(&mut self, matters: Matters, common: &mut Common, world: &mut World) -> bool {
        let has_moved = self.source.is_alive() && self.follow(matters, common, world);
        if has_moved && self.member.is_some() {
            self.read_tree(common, world);
        }
        has_moved
    }

    fn follow(&mut self, matters: Matters, common: &mut Common, world: &mut World) -> bool {
        let has_slept = std::mem::replace(&mut self.followed_at, common.clock) < common.woke_at;
        let mut transform = self.source.transform();
        if let Some((offset, _)) = self.awaited_shift.filter(|awaited| common.clock <= awaited.1 + 1) {
            let by = Vec3::core(transform.origin) - self.position();
            if (by + offset).length() < by.length() {
                transform.origin += offset.engine();
            }
        }
        if bits_of(transform) == bits_of(self.transform) {
            return false;
        }
        if let Some(driver) = self.driver {
            self.transform = transform;
            if driver == Driver::Hitbox {
                world.relocate(self.id, Affine3A::core(transform));
            } else {
                common.inbox.drivers.borrow_mut().stir(driver);
                self.watched_until = common.clock + STIRRED_TICKS;
            }
            return true;
        }
        let (before, distance) = (self.bounds(), transform.origin.distance_to(self.transform.origin));
        let limit = if self.is_moving(common.clock) { MOVER_JUMP } else { STATIC_JUMP };
        let travel = if distance <= limit { Travel::Swept } else { Travel::Jump };
        self.transform = transform;
        let is_put = travel == Travel::Jump && !self.can_move;
        if is_put {
            self.jumped_at = common.clock;
            common.jumps.extend(before);
        }
        if has_slept
            || is_put && distance > MOVER_JUMP && !before.into_iter().chain(self.bounds()).any(matters)
        {
            world.relocate(self.id, Affine3A::core(transform));
        } else {
            world.set_transform(self.id, Affine3A::core(transform), travel);
            self.is_volatile |= !self.can_move;
            self.watched_until = common.clock + WATCH_TICKS;
        }
        true
    }

    /// Compares everything, or as many of its shapes as the budget allows. Returns false if the source is gone.
    pub fn check(&mut self, common: &mut Common, world: &mut World) -> bool {
        if !self.source.is_alive() {
            return matches!(self.source, Source::Server(..)) && !physics_thread::is_at_rest();
        }
        let is_new = std::mem::replace(&mut self.checked_at, common.clock) == 0;
        if !is_new {
            self.follow(&|_| true, common, world);
        }
        // Nothing announces what happens to the node of a server's body.
        if self.member.is_some() {
            self.read_tree(common, world);
        }
        let mut body = self.source.describe(self.rid, common.space);
        self.can_move = matches!(body.kind, BodyKind::Kinematic | BodyKind::Rigid);
        let carrier = self.may_carry.then(|| self.source.node()).flatten();
        body.has_processor = carrier.is_some_and(|node| carried_processor(&node).is_some());
        body.owner = self.owner.and_then(|owner| common.ids.get(&owner).copied());
        if let Source::Body(node, _) | Source::Character(node) = &self.source {
            self.exceptions.read(node);
            let footing = common.inbox.footings.borrow().get(&node.instance_id()).copied();
            let excepted = self.exceptions.nodes().filter(|&other| Some(other) != footing);
            body.exceptions = excepted.filter_map(|other| common.ids.get(&other).copied()).collect();
        }
        if self.driver.is_some_and(|driver| common.inbox.drivers.borrow().is_absent(driver)) {
            (body.layer, body.mask) = (0, 0);
        }
        let is_free = self.owner.is_none() && self.driver.is_none();
        self.is_solid = body.layer != 0 && body.kind != BodyKind::Trigger && is_free;
        let is_off = body.layer == 0 && !self.source.is_character();
        let has_changed = !is_new && world.body(self.id) != Some(&body);
        self.is_volatile |= is_off || has_changed;
        if has_changed && self.parts.is_intricate() {
            self.bounds().into_iter().for_each(|bounds| common.note_loss(bounds));
        }
        if let (BodyKind::Rigid, Source::Body(node, _)) = (body.kind, &self.source) {
            world.set_mass(self.id, node.clone().try_cast::<RigidBody3D>().map_or(0.0, |it| it.get_mass()));
        }
        world.set_body(self.id, body);

        let due = std::mem::replace(&mut self.due, Due::Poll);
        self.with_parts(common, world, |parts, subject| parts.check(subject, due));
        true
    }

    /// Checks its shapes in a box.
    pub fn check_within(&mut self, bounds: Bounds, common: &mut Common, world: &mut World) {
        let bounds = bounds.transformed(&Affine3A::core(self.transform).inverse());
        if self.source.is_alive() && bounds.half().is_finite() {
            self.with_parts(common, world, |parts, subject| parts.check_within(subject, bounds));
        }
    }

    /// Checks a shape that one of the engine's queries has just found.
    pub fn check_found(&mut self, shape: usize, common: &mut Common, world: &mut World) {
        self.with_parts(common, world, |parts, subject| parts.check_found(subject, shape));
    }

    fn with_parts(
        &mut self,
        common: &mut Common,
        world: &mut World,
        check: impl FnOnce(&mut Parts, &mut Subject),
    ) {
        let (key, id, source, rid) = (self.key, self.id, &self.source, self.rid.unwrap_or(Rid::Invalid));
        let (transform, outcome) = (Affine3A::core(self.transform), Outcome::default());
        let mut subject = Subject { key, id, rid, source, transform, common, world, outcome };
        check(&mut self.parts, &mut subject);
        self.is_volatile |= subject.outcome.is_volatile;
        if let Some(what) =
            subject.outcome.unsupported.filter(|_| !std::mem::replace(&mut self.has_warned, true))
        {
            let label =
                source.node().map_or("A body on the physics server".to_owned(), |node| log::label(&node));
            godot_warn!(
                "{label}: a KinematicCharacterController cannot collide with {what}, and passes through it."
            );
        }
    }
}
