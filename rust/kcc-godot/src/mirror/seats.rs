//! The nodes that characters are attached to. Each is a body with no shapes, which lasts for as long as it is a base.

use std::collections::HashMap;

use glam::Affine3A;
use godot::prelude::*;
use kcc_core::collision::{Body, BodyKind, Travel};
use kcc_core::{BodyId, Name, World};

use super::driven::{Drivers, transform_under};
use crate::engine::convert::{Bridged, tag_of};

/// Tells a seat from the collider that the same node may be. No node's name has a colon.
const SUFFIX: &str = ":seat";
/// A seat is kept for this many ticks after its last character, as a rollback may put that back in it.
const IDLE_TICKS: u32 = 600;

/// The name of a node as a seat.
pub fn seat_name(node: &Name) -> Name {
    format!("{node}{SUFFIX}").as_str().into()
}

/// The name of the node that a seat is, if the name is a seat's.
pub(super) fn node_name(seat: &Name) -> Option<Name> {
    seat.as_str().strip_suffix(SUFFIX).map(Name::from)
}

struct Seat {
    node: Gd<Node3D>,
    body: BodyId,
    /// The entity that it is or is under, which moves it inside a tick.
    entity: Option<InstanceId>,
    idle_ticks: u32,
}

#[derive(Default)]
pub(super) struct Seats(HashMap<Name, Seat>);

impl Seats {
    /// Makes sure that the world has a base, if that is a seat and `find` has its node.
    pub fn keep(
        &mut self,
        name: &Name,
        world: &mut World,
        drivers: &Drivers,
        find: impl FnOnce() -> Option<Gd<Node3D>>,
    ) {
        if let Some(seat) = self.0.get_mut(name) {
            seat.idle_ticks = 0;
        } else if let Some(node) = find() {
            let body = Body { layer: 0, tag: tag_of(&node), ..Body::new(BodyKind::Trigger) };
            let body = world.insert(body, Affine3A::core(node.get_global_transform()), Vec::new());
            world.set_name(body, Some(name.clone()));
            let entity = drivers.entity_from(Some(node.clone().upcast()));
            self.0.insert(name.clone(), Seat { node, body, entity, idle_ticks: 0 });
        }
    }

    /// Moves the seats to where their nodes are, and drops those that are gone. Call it once a tick.
    pub fn follow(&mut self, world: &mut World) {
        self.0.retain(|_, seat| {
            seat.idle_ticks += 1;
            let lasts =
                seat.node.is_instance_valid() && seat.node.is_inside_tree() && seat.idle_ticks < IDLE_TICKS;
            if !lasts {
                world.remove(seat.body);
            } else if seat.entity.is_none() {
                world.set_transform(
                    seat.body,
                    Affine3A::core(seat.node.get_global_transform()),
                    Travel::Swept,
                );
            }
            lasts
        });
    }

    /// The seats that an entity moves, each with its transform in that entity's frame.
    pub fn of_entity(&self, entity: InstanceId) -> Vec<(BodyId, Affine3A)> {
        let own = self.0.values().filter(|seat| seat.entity == Some(entity) && seat.node.is_instance_valid());
        own.map(|seat| (seat.body, transform_under(&seat.node, Some(entity)))).collect()
    }
}
