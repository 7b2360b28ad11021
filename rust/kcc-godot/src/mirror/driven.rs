//! The colliders that the mirror does not move by itself: those of entities, and hitboxes.
//!
//! An entity's colliders are put in the world inside each tick, so that they are in the right place in a resimulation
//! too. A hitbox is only given a place by the query that is to meet it.

use std::collections::{HashMap, HashSet};

use glam::Affine3A;
use godot::classes::AnimatableBody3D;
use godot::prelude::*;
use kcc_core::collision::Travel;
use kcc_core::{Tick, World};

use super::tracked::MOVER_JUMP;
use super::{Key, Mirror};
use crate::engine::convert::Bridged;

/// What says where a collider is, if not its own node.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Driver {
    Entity(InstanceId),
    Hitbox,
}

/// The entities and the hitboxes of one space. They are told of as they enter the tree, before any collider is read.
#[derive(Default)]
pub struct Drivers {
    entities: HashMap<InstanceId, Driving>,
    /// Each hitbox, with its owner.
    hitboxes: HashMap<InstanceId, Option<InstanceId>>,
    /// The entities with a collider that has been found new, or somewhere else, since they were last asked for.
    stirred: HashSet<InstanceId>,
}

#[derive(Default)]
struct Driving {
    colliders: Vec<InstanceId>,
    hitboxes: Vec<InstanceId>,
    is_absent: bool,
}

/// An entity at the end of a tick.
#[derive(Clone, Copy)]
pub struct Placing {
    pub tick: Tick,
    pub transform: Affine3A,
    pub travel: Travel,
    pub is_present: bool,
    /// Whether its script may have changed its colliders' layers or shapes.
    pub rereads: bool,
}

impl Drivers {
    pub fn add_entity(&mut self, node: InstanceId) {
        self.entities.entry(node).or_default();
    }

    pub fn add_hitbox(&mut self, node: InstanceId, owner: Option<InstanceId>) {
        self.hitboxes.insert(node, owner);
        owner
            .and_then(|owner| self.entities.get_mut(&owner))
            .into_iter()
            .for_each(|it| it.hitboxes.push(node));
    }

    pub fn remove(&mut self, node: InstanceId) {
        self.entities.remove(&node);
        let owner = self.hitboxes.remove(&node).flatten().and_then(|owner| self.entities.get_mut(&owner));
        owner.into_iter().for_each(|it| it.hitboxes.retain(|&id| id != node));
        self.stirred.remove(&node);
    }

    pub fn has_entities(&self) -> bool {
        !self.entities.is_empty()
    }

    pub fn take_stirred(&mut self) -> HashSet<InstanceId> {
        std::mem::take(&mut self.stirred)
    }

    /// The colliders and the hitboxes under an entity.
    pub fn parts_of(&self, entity: InstanceId) -> impl Iterator<Item = InstanceId> {
        self.entities.get(&entity).into_iter().flat_map(|it| it.colliders.iter().chain(&it.hitboxes)).copied()
    }

    pub(super) fn colliders_of(&self, entity: InstanceId) -> &[InstanceId] {
        self.entities.get(&entity).map_or(&[], |driving| &driving.colliders)
    }

    /// Notes whether an entity is in the game. Returns whether that is news.
    pub(super) fn set_present(&mut self, entity: InstanceId, is_present: bool) -> bool {
        let driving = self.entities.get_mut(&entity);
        driving.is_some_and(|driving| std::mem::replace(&mut driving.is_absent, !is_present) == is_present)
    }

    /// The nearest entity that a node is, or is under.
    pub(super) fn entity_from(&self, node: Option<Gd<Node>>) -> Option<InstanceId> {
        let lineage = std::iter::successors(node, |node| node.get_parent());
        lineage.map(|node| node.instance_id()).find(|id| self.entities.contains_key(id))
    }

    /// Finds the driver of a collider that has just been read, and lists it there.
    pub(super) fn adopt(&mut self, node: &Gd<Node>) -> Option<Driver> {
        if self.entities.is_empty() && self.hitboxes.is_empty() {
            return None;
        }
        let id = node.instance_id();
        if self.hitboxes.contains_key(&id) {
            return Some(Driver::Hitbox);
        }
        let entity = self.entity_from(Some(node.clone()))?;
        let colliders = &mut self.entities.get_mut(&entity)?.colliders;
        colliders.extend((!colliders.contains(&id)).then_some(id));
        self.stirred.insert(entity);
        // With it on, the engine leaves a body behind when its parent moves.
        node.clone()
            .try_cast::<AnimatableBody3D>()
            .iter_mut()
            .for_each(|body| body.set_sync_to_physics(false));
        Some(Driver::Entity(entity))
    }

    pub(super) fn release(&mut self, driver: Driver, collider: Key) {
        if let (Driver::Entity(entity), Key::Node(collider)) = (driver, collider) {
            self.entities
                .get_mut(&entity)
                .into_iter()
                .for_each(|it| it.colliders.retain(|&id| id != collider));
        }
    }

    pub(super) fn stir(&mut self, driver: Driver) {
        if let Driver::Entity(entity) = driver {
            self.stirred.extend(self.entities.contains_key(&entity).then_some(entity));
        }
    }

    pub(super) fn is_absent(&self, driver: Driver) -> bool {
        matches!(driver, Driver::Entity(entity) if self.entities.get(&entity).is_some_and(|it| it.is_absent))
    }
}

impl Mirror {
    /// Puts an entity's colliders in the world. Returns whether any has moved.
    pub(super) fn place_entity(&mut self, entity: InstanceId, placing: Placing, world: &mut World) -> bool {
        let colliders = self.inbox.drivers.borrow().colliders_of(entity).to_vec();
        let mut has_moved = false;
        for collider in colliders {
            if placing.rereads {
                self.check(Key::Node(collider), world);
            }
            let node = Gd::<Node3D>::try_from_instance_id(collider).ok().filter(|node| node.is_inside_tree());
            let Some((node, body)) = node.zip(self.body_of(collider)) else { continue };
            let transform = placing.transform * transform_under(&node, Some(entity));
            let is_far = |last: Affine3A| last.translation.distance(transform.translation) > MOVER_JUMP;
            let is_jump = world.pose_at(body, placing.tick - 1).is_some_and(is_far);
            has_moved |= world.place(
                body,
                placing.tick,
                transform,
                if is_jump { Travel::Jump } else { placing.travel },
            );
        }
        has_moved
    }
}

/// A node's transform in the frame of an ancestor, or of the world. It is made of the local transforms alone, so it has
/// the same bits wherever that ancestor is drawn.
pub fn transform_under(node: &Gd<Node3D>, ancestor: Option<InstanceId>) -> Affine3A {
    let lineage = std::iter::successors(Some(node.clone()), |node| node.get_parent_node_3d());
    let below = lineage.take_while(|node| Some(node.instance_id_unchecked()) != ancestor);
    below
        .map(|node| Affine3A::core(node.get_transform()))
        .reduce(|child, parent| parent * child)
        .unwrap_or_default()
}
