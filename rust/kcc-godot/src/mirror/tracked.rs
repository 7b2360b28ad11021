//! One mirrored body, and keeping it like its source.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hasher};
use std::rc::Rc;

use glam::{Affine3A, Vec3, Vec4};
use godot::prelude::*;
use kcc_core::collision::{Body, BodyKind, Part, Travel};
use kcc_core::{BodyId, World};

use super::IsCharacter;
use super::exceptions::Exceptions;
use super::shapes::{Cached, ShapeCache};
use super::source::{Source, bits_of};
use crate::engine::convert::Bridged;
use crate::engine::log;
use crate::engine::paths::name_under;
use crate::script::{carried_processor, carrier_of};

/// A moving body that gets further than this in one tick has been put there, and hits nothing on the way. In metres.
const MOVER_JUMP: f32 = 5.0;
/// The same for a body that was at rest and is not meant to move.
const STATIC_JUMP: f32 = 0.5;
/// For how many ticks a static body that has moved is watched like a moving one.
const WATCH_TICKS: u64 = 120;
/// A body's shapes are compared once in (their number / this) ticks, so that a huge body cannot break the budget.
const SHAPES_PER_TICK: usize = 64;

/// What all bodies of a mirror share.
pub struct Common {
    pub space: Rid,
    /// The node that names are paths from.
    pub root: InstanceId,
    pub is_character: IsCharacter,
    pub shapes: ShapeCache,
    pub ids: HashMap<InstanceId, BodyId>,
    /// Counts the mirror's updates.
    pub clock: u64,
}

impl Common {
    pub fn new(space: Rid, root: InstanceId, is_character: IsCharacter) -> Self {
        Self { space, root, is_character, shapes: ShapeCache::default(), ids: HashMap::new(), clock: 0 }
    }
}

pub struct Tracked {
    pub id: BodyId,
    /// The engine's body, if it is one body.
    pub rid: Option<Rid>,
    /// The sphere that the mirror has it filed under.
    pub indexed: Option<Vec4>,
    /// The mirror's clock when it was last checked.
    pub checked_at: u64,
    /// Whether it has changed before, or is of a kind that does.
    pub is_volatile: bool,
    /// Whether it is in the mirror's list of moving bodies.
    pub is_listed: bool,
    source: Source,
    transform: Transform3D,
    /// How far its shapes reach from its origin, before its own scale. Disabled ones count.
    radius: f32,
    fingerprint: Option<u64>,
    shapes: Vec<Rc<Cached>>,
    /// The character that it is a child of.
    owner: Option<InstanceId>,
    /// Whether a processor's carrier is among its children. Only then is it asked for its processor.
    may_carry: bool,
    exceptions: Exceptions,
    is_new: bool,
    can_move: bool,
    watched_until: u64,
    next_check: u64,
    has_warned: bool,
}

impl Tracked {
    /// Adds a body with no shapes. [`Self::check`] fills it in.
    pub fn new(source: Source, world: &mut World) -> Self {
        source.build_now();
        let transform = source.transform();
        Self {
            id: world.insert(Body::default(), Affine3A::core(transform), Vec::new()),
            rid: source.rid(),
            indexed: None,
            checked_at: 0,
            is_volatile: source.is_volatile(),
            is_listed: false,
            source,
            transform,
            radius: 0.0,
            fingerprint: None,
            shapes: Vec::new(),
            owner: None,
            may_carry: false,
            exceptions: Exceptions::default(),
            is_new: true,
            can_move: false,
            watched_until: 0,
            next_check: 0,
            has_warned: false,
        }
    }

    /// Reads what depends on its place in the tree: its name, whose child it is, and what is under it.
    pub fn read_tree(&mut self, common: &Common, world: &mut World) {
        let Some(node) = self.source.node().filter(|node| node.is_inside_tree()) else { return };
        let root = Gd::try_from_instance_id(common.root).ok();
        world.set_name(self.id, root.and_then(|root| name_under(&root, &node)));
        let mut ancestors = std::iter::successors(node.get_parent(), |parent| parent.get_parent());
        let owner = ancestors.find(common.is_character);
        self.owner = owner.map(|owner| owner.instance_id());
        self.may_carry = carrier_of(&node).is_some();
    }

    /// Makes the next check read its shapes again.
    pub fn invalidate(&mut self) {
        (self.fingerprint, self.next_check) = (None, 0);
    }

    pub fn has_stale_shape(&self) -> bool {
        self.shapes.iter().any(|shape| shape.is_stale())
    }

    pub fn has_exceptions(&self) -> bool {
        !self.exceptions.is_empty()
    }

    pub fn is_moving(&self, clock: u64) -> bool {
        self.can_move || clock < self.watched_until
    }

    /// A sphere round it. A character has none, as its capsule is not mirrored.
    pub fn sphere(&self) -> Option<Vec4> {
        let sphere = Vec3::core(self.transform.origin).extend(self.radius * stretch(&self.transform));
        (!self.source.is_character() && !sphere.is_nan()).then_some(sphere)
    }

    /// Compares the transform alone. Returns whether it has changed.
    pub fn check_transform(&mut self, common: &Common, world: &mut World) -> bool {
        self.source.is_alive() && self.follow(common, world)
    }

    fn follow(&mut self, common: &Common, world: &mut World) -> bool {
        let transform = self.source.transform();
        if bits_of(transform) == bits_of(self.transform) {
            return false;
        }
        let limit = if self.is_moving(common.clock) { MOVER_JUMP } else { STATIC_JUMP };
        let travel = if transform.origin.distance_to(self.transform.origin) <= limit {
            Travel::Swept
        } else {
            Travel::Jump
        };
        self.is_volatile |= !self.can_move;
        world.set_transform(self.id, Affine3A::core(transform), travel);
        (self.transform, self.watched_until) = (transform, common.clock + WATCH_TICKS);
        true
    }

    /// Compares everything. Returns false if the source is gone.
    pub fn check(&mut self, common: &mut Common, world: &mut World) -> bool {
        if !self.source.is_alive() {
            return false;
        }
        self.checked_at = common.clock;
        self.follow(common, world);
        let mut body = self.source.describe(self.rid, common.space);
        self.can_move = matches!(body.kind, BodyKind::Kinematic | BodyKind::Rigid);
        let carrier = self.may_carry.then(|| self.source.node()).flatten();
        body.has_processor = carrier.is_some_and(|node| carried_processor(&node).is_some());
        body.owner = self.owner.and_then(|owner| common.ids.get(&owner).copied());
        if let Source::Body(node, _) | Source::Character(node) = &self.source {
            self.exceptions.read(node);
            body.exceptions =
                self.exceptions.nodes().filter_map(|other| common.ids.get(&other).copied()).collect();
        }
        let is_new = std::mem::take(&mut self.is_new);
        let is_off = body.layer == 0 && !self.source.is_character();
        self.is_volatile |= is_off || !is_new && world.body(self.id) != Some(&body);
        world.set_body(self.id, body);

        if common.clock >= self.next_check {
            let mut hasher = DefaultHasher::new();
            self.next_check = common.clock + (self.source.hash_shapes(&mut hasher) / SHAPES_PER_TICK) as u64;
            let old = self.fingerprint.replace(hasher.finish());
            if old != self.fingerprint {
                self.is_volatile |= old.is_some();
                world.set_parts(self.id, self.read_shapes(&mut common.shapes));
            }
        }
        true
    }

    fn read_shapes(&mut self, cache: &mut ShapeCache) -> Vec<Part> {
        // An addon that moves a server's shape has usually refilled it too, and nothing says so.
        let old = std::mem::take(&mut self.shapes);
        old.iter().filter(|shape| !shape.reports_changes()).for_each(|shape| shape.invalidate());
        let mut parts = Vec::new();
        self.radius = 0.0;
        self.source.visit_shapes(&mut |shape, transform, is_enabled| {
            self.is_volatile |= !is_enabled;
            let cached = cache.get(shape);
            self.radius =
                self.radius.max(transform.origin.length() + cached.reading.radius * stretch(&transform));
            let shape = cached.reading.shape.clone().filter(|_| is_enabled);
            parts.extend(shape.map(|shape| Part { shape, transform: Affine3A::core(transform) }));
            self.shapes.push(cached);
        });
        self.shapes.sort_by_key(Rc::as_ptr);
        self.shapes.dedup_by_key(|shape| Rc::as_ptr(shape));
        let unsupported = self.shapes.iter().find_map(|shape| shape.reading.unsupported.as_ref());
        if let Some(what) = unsupported.filter(|_| !std::mem::replace(&mut self.has_warned, true)) {
            let label = self
                .source
                .node()
                .map_or("A body on the physics server".to_owned(), |node| log::label(&node));
            godot_warn!(
                "{label}: a KinematicCharacterController cannot collide with {what}, and passes through it."
            );
        }
        parts
    }
}

/// The most that a transform can lengthen anything.
fn stretch(transform: &Transform3D) -> f32 {
    transform.basis.to_cols().iter().map(|axis| axis.length_squared()).fold(0.0, f32::max).sqrt()
}
