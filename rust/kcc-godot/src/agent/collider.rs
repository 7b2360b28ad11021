//! The capsule that the engine sees, and the layers that the node inherits.

use std::cell::{Cell, RefCell};

use godot::classes::node::InternalMode;
use godot::classes::{Area3D, CapsuleShape3D, CollisionObject3D, PhysicsServer3D, RigidBody3D};
use godot::prelude::*;
use kcc_core::settings::BodyShape;
use kcc_core::{Character, Settings, World};

use super::Agent;
use crate::convert::{Bridged, object_of};
use crate::mirror::TRIGGER_NAME;

/// The settings that decide the engine's collider.
#[derive(Clone, Copy, PartialEq)]
struct Build {
    shape: BodyShape,
    is_trigger: bool,
    radius: f32,
    height: f32,
    layer: u32,
}

/// A collision object that holds the capsule.
struct Holder {
    object: Gd<CollisionObject3D>,
    shape_owner: u32,
}

#[derive(Default)]
pub struct Collider {
    built: Cell<Option<Build>>,
    capsule: RefCell<Option<Gd<CapsuleShape3D>>>,
    /// The node itself, and the area that stands in for it under `is_trigger`.
    holders: RefCell<Vec<Holder>>,
    /// The layer and the mask that the node was last known to have.
    layers: Cell<Option<(u32, u32)>>,
}

impl Agent {
    /// Takes a write to the node's `collision_layer` or `collision_mask` into the settings.
    pub fn pull_layers(&self) {
        if !self.node.is_instance_valid() {
            return;
        }
        // gdext checks the object at each dereference.
        let node = &*self.node;
        let layers = (node.get_collision_layer(), node.get_collision_mask());
        if self.collider.layers.replace(Some(layers)) != Some(layers) {
            let settings = &mut self.character.borrow_mut().settings;
            (settings.collision_layer, settings.collision_mask) = layers;
        }
    }

    /// Whether the engine has taken the node's body out of the world, as it does under a disabled process mode.
    pub fn is_out_of_space(&self) -> bool {
        self.is_paused.get() && PhysicsServer3D::singleton().body_get_space(self.node.get_rid()).is_invalid()
    }

    /// Gives the node the layers of the settings, which a rollback or a snapshot may have changed.
    pub(super) fn push_layers(&self) {
        let Settings { collision_layer, collision_mask, .. } = self.character.borrow().settings;
        let layers = Some((collision_layer, collision_mask));
        if self.collider.layers.replace(layers) != layers && self.node.is_instance_valid() {
            let mut node = self.node.clone();
            node.set_collision_layer(collision_layer);
            node.set_collision_mask(collision_mask);
        }
    }

    /// Makes the engine's collider match the settings.
    pub(super) fn sync_collider(&self) {
        let settings = self.character.borrow().settings;
        let Settings { shape, is_trigger, radius, collision_layer: layer, .. } = settings;
        let build = Build { shape, is_trigger, radius, height: settings.capsule().height, layer };
        if self.collider.built.replace(Some(build)) == Some(build) {
            return;
        }
        let mut capsule =
            self.collider.capsule.borrow_mut().get_or_insert_with(CapsuleShape3D::new_gd).clone();
        capsule.set_height(build.height);
        capsule.set_radius(build.radius);

        let mut holders = self.collider.holders.take();
        if holders.is_empty() {
            holders.push(Holder::new(self.node.clone().upcast(), &capsule));
        }
        if is_trigger && holders.len() == 1 {
            holders.push(Holder::new(self.add_trigger_area(), &capsule));
        }
        for (holder, is_area) in
            holders.iter_mut().zip([false, true]).filter(|(holder, _)| holder.object.is_instance_valid())
        {
            let center = Transform3D::IDENTITY.translated(Vector3::UP * build.height * 0.5);
            holder.object.shape_owner_set_transform(holder.shape_owner, center);
            holder.object.shape_owner_set_disabled(
                holder.shape_owner,
                shape == BodyShape::None || is_area != is_trigger,
            );
            if is_area {
                holder.object.set_collision_layer(layer);
            }
        }
        self.collider.holders.replace(holders);
    }

    fn add_trigger_area(&self) -> Gd<CollisionObject3D> {
        let mut area = Area3D::new_alloc();
        area.set_name(TRIGGER_NAME);
        area.set_monitoring(false);
        self.node.clone().add_child_ex(&area).internal(InternalMode::BACK).done();
        area.upcast()
    }
}

impl Holder {
    fn new(mut object: Gd<CollisionObject3D>, capsule: &Gd<CapsuleShape3D>) -> Self {
        let shape_owner = object.clone().create_shape_owner(&object);
        object.shape_owner_add_shape(shape_owner, capsule);
        Self { object, shape_owner }
    }
}

/// Pushes the rigid bodies that a character's last tick pressed against.
pub fn push_bodies(character: &Character, world: &World) {
    for push in character.pushes() {
        let object = world.body(push.body).and_then(|body| object_of(body.tag));
        let Some(body) = object.and_then(|object| object.try_cast::<RigidBody3D>().ok()) else { continue };
        // The server's velocity already has the pushes of other characters in this tick; the node's does not.
        let Some(mut state) = PhysicsServer3D::singleton().body_get_direct_state(body.get_rid()) else {
            continue;
        };
        let velocity = Bridged::core(state.get_linear_velocity());
        let (strength, seconds) = (character.settings.push_strength, character.fixed.update_delta_time);
        let impulse = push.impulse(body.get_mass(), velocity, strength, seconds);
        if impulse != glam::Vec3::ZERO {
            state.set_sleep_state(false);
            state.apply_central_impulse_ex().impulse(impulse.engine()).done();
        }
    }
}
