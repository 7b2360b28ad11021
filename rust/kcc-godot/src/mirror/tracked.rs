//! One mirrored body, and keeping it like its source.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hasher};
use std::rc::Rc;

use glam::{Affine3A, Vec3, Vec4};
use godot::prelude::*;
use kcc_core::collision::{Body, BodyKind, Part, Travel};
use kcc_core::{BodyId, World};

use super::exceptions::Exceptions;
use super::shapes::{Cached, ShapeCache};
use super::source::{Source, bits_of};
use crate::convert::Bridged;
use crate::node::KinematicCharacterController;
use crate::report;
use crate::runner::path_name;
use crate::scripting::{KCCProcessorCarrier, carried_processor};

/// A moving body that gets further than this in one tick has been put there, and hits nothing on the way. In metres.
const MOVER_JUMP: f32 = 5.0;
/// The same for a body that was at rest and is not meant to move.
const STATIC_JUMP: f32 = 0.5;
/// For how many ticks a static body that has moved is watched like a moving one.
const WATCH_TICKS: u64 = 120;
/// A body is left alone for a tick for every so many shapes that it has, so that a huge one cannot break the budget.
const SHAPES_PER_TICK: usize = 64;

/// What all bodies of a mirror share.
pub struct Surroundings {
    pub space: Rid,
    /// The node that names are paths from.
    pub root: InstanceId,
    pub shapes: ShapeCache,
    pub ids: HashMap<InstanceId, BodyId>,
    /// Counts the mirror's updates.
    pub clock: u64,
}

impl Surroundings {
    pub fn new(space: Rid, root: InstanceId) -> Self {
        Self { space, root, shapes: ShapeCache::default(), ids: HashMap::new(), clock: 0 }
    }
}

pub struct Tracked {
    pub id: BodyId,
    /// The engine's body, if it is one body.
    pub rid: Option<Rid>,
    /// The sphere that the mirror has it filed under.
    pub filed: Option<Vec4>,
    /// The mirror's clock when it was last checked.
    pub checked_at: u64,
    /// Whether it has changed before, or is of a kind that does.
    pub is_lively: bool,
    /// Whether it is in the mirror's list of restless bodies.
    pub is_listed: bool,
    /// Whether it carries a processor.
    pub is_carrier: bool,
    source: Source,
    transform: Transform3D,
    /// How far its shapes reach from its origin, before its own scale. Disabled ones count.
    radius: f32,
    fingerprint: Option<u64>,
    shapes: Vec<Rc<Cached>>,
    /// The character that it is a child of.
    owner: Option<InstanceId>,
    /// Whether a processor's carrier is among its children. Those that have none are spared the question.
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
        source.hurry();
        let transform = source.transform();
        Self {
            id: world.insert(Body::default(), Affine3A::core(transform), Vec::new()),
            rid: source.rid(),
            filed: None,
            checked_at: 0,
            is_lively: source.is_lively(),
            is_listed: false,
            is_carrier: false,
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
    pub fn introduce(&mut self, surroundings: &Surroundings, world: &mut World) {
        let Some(node) = self.source.node().filter(|node| node.is_inside_tree()) else { return };
        let root = Gd::try_from_instance_id(surroundings.root).ok();
        world.set_name(self.id, root.and_then(|root| path_name(&root, &node)));
        let mut ancestors = std::iter::successors(node.get_parent(), |parent| parent.get_parent());
        let owner = ancestors.find_map(|parent| parent.try_cast::<KinematicCharacterController>().ok());
        self.owner = owner.map(|owner| owner.instance_id());
        let mut children = (0..node.get_child_count()).filter_map(|index| node.get_child(index));
        self.may_carry = children.any(|child| child.try_cast::<KCCProcessorCarrier>().is_ok());
    }

    /// Makes the next check read its shapes again.
    pub fn distrust(&mut self) {
        (self.fingerprint, self.next_check) = (None, 0);
    }

    pub fn has_stale_shape(&self) -> bool {
        self.shapes.iter().any(|shape| shape.is_stale())
    }

    pub fn has_exceptions(&self) -> bool {
        !self.exceptions.is_empty()
    }

    pub fn is_restless(&self, clock: u64) -> bool {
        self.can_move || clock < self.watched_until
    }

    /// A sphere round it. A character has none, as its capsule is not mirrored.
    pub fn sphere(&self) -> Option<Vec4> {
        let sphere = Vec3::core(self.transform.origin).extend(self.radius * stretch(&self.transform));
        (!self.source.is_character() && !sphere.is_nan()).then_some(sphere)
    }

    /// Compares the transform alone. Returns whether it has changed.
    pub fn glance(&mut self, surroundings: &Surroundings, world: &mut World) -> bool {
        self.source.is_alive() && self.follow(surroundings, world)
    }

    fn follow(&mut self, surroundings: &Surroundings, world: &mut World) -> bool {
        let transform = self.source.transform();
        if bits_of(transform) == bits_of(self.transform) {
            return false;
        }
        let limit = if self.is_restless(surroundings.clock) { MOVER_JUMP } else { STATIC_JUMP };
        let travel = if transform.origin.distance_to(self.transform.origin) <= limit {
            Travel::Swept
        } else {
            Travel::Jump
        };
        self.is_lively |= !self.can_move;
        world.set_transform(self.id, Affine3A::core(transform), travel);
        (self.transform, self.watched_until) = (transform, surroundings.clock + WATCH_TICKS);
        true
    }

    /// Compares everything. Returns false if the source is gone.
    pub fn check(&mut self, surroundings: &mut Surroundings, world: &mut World) -> bool {
        if !self.source.is_alive() {
            return false;
        }
        self.checked_at = surroundings.clock;
        self.follow(surroundings, world);
        let mut body = self.source.describe(self.rid, surroundings.space);
        self.can_move = matches!(body.kind, BodyKind::Kinematic | BodyKind::Rigid);
        let carrier = self.may_carry.then(|| self.source.node()).flatten();
        self.is_carrier = carrier.is_some_and(|node| carried_processor(&node).is_some());
        body.has_processor = self.is_carrier;
        body.owner = self.owner.and_then(|owner| surroundings.ids.get(&owner).copied());
        if let Source::Body(node, _) | Source::Character(node) = &self.source {
            self.exceptions.read(node);
            body.exceptions =
                self.exceptions.nodes().filter_map(|other| surroundings.ids.get(&other).copied()).collect();
        }
        let is_new = std::mem::take(&mut self.is_new);
        let is_off = body.layer == 0 && !self.source.is_character();
        self.is_lively |= is_off || !is_new && world.body(self.id) != Some(&body);
        world.set_body(self.id, body);

        if surroundings.clock >= self.next_check {
            let mut hasher = DefaultHasher::new();
            self.next_check =
                surroundings.clock + (self.source.hash_shapes(&mut hasher) / SHAPES_PER_TICK) as u64;
            let old = self.fingerprint.replace(hasher.finish());
            if old != self.fingerprint {
                self.is_lively |= old.is_some();
                world.set_parts(self.id, self.read_shapes(&mut surroundings.shapes));
            }
        }
        true
    }

    fn read_shapes(&mut self, cache: &mut ShapeCache) -> Vec<Part> {
        // An addon that moves a server's shape has usually refilled it too, and nothing says so.
        let old = std::mem::take(&mut self.shapes);
        old.iter().filter(|shape| !shape.reports_changes()).for_each(|shape| shape.distrust());
        let mut parts = Vec::new();
        self.radius = 0.0;
        self.source.visit_shapes(&mut |shape, transform, is_enabled| {
            self.is_lively |= !is_enabled;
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
                .map_or("A body on the physics server".to_owned(), |node| report::label(&node));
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
