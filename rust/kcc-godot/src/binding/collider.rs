//! The capsule that the engine sees, and the layers and axis locks that the node inherits.

use std::cell::{Cell, RefCell};

use glam::Vec3;
use godot::classes::node::InternalMode;
use godot::classes::physics_server_3d::BodyAxis;
use godot::classes::{AnimatableBody3D, Area3D, CapsuleShape3D, CollisionObject3D, PhysicsServer3D};
use godot::prelude::*;
use kcc_core::settings::BodyShape;
use kcc_core::{Character, Settings};

use crate::engine::convert::Bridged;
use crate::engine::direct::ToDirect;
use crate::mirror::TRIGGER_NAME;

const AXES: [(u32, BodyAxis); 3] =
    [(1, BodyAxis::LINEAR_X), (2, BodyAxis::LINEAR_Y), (4, BodyAxis::LINEAR_Z)];

/// The settings that decide the engine's collider.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Shape {
    kind: BodyShape,
    is_trigger: bool,
    radius: f32,
    height: f32,
    layer: u32,
    /// Where the node's origin is, from the feet.
    origin: Vec3,
    /// Whether a child gives the engine its shape, so that the node needs no other.
    has_child: bool,
}

impl Shape {
    pub fn of(character: &Character) -> Self {
        let (settings, state) = (&character.settings, &character.data().state);
        let (origin, has_child) = (state.origin_offset(), state.shape_number() > 0);
        let Settings { shape: kind, is_trigger, radius, collision_layer: layer, .. } = *settings;
        // In a seat, a solid capsule would push its own vehicle.
        let is_trigger = is_trigger || state.is_attached();
        Self { kind, is_trigger, radius, height: settings.capsule().height, layer, origin, has_child }
    }
}

/// A collision object that holds the capsule.
struct Holder {
    object: Gd<CollisionObject3D>,
    shape_owner: u32,
}

#[derive(Default)]
pub(super) struct Collider {
    shape: Cell<Option<Shape>>,
    capsule: RefCell<Option<Gd<CapsuleShape3D>>>,
    /// The node itself, and the area that takes its place under `is_trigger`.
    holders: RefCell<Vec<Holder>>,
    /// The layer and the mask that the node was last known to have.
    layers: Cell<Option<[u32; 2]>>,
    /// The same for its locked axes, as bits.
    locks: Cell<u32>,
}

impl Collider {
    /// The node's layer and mask, if a script has changed them.
    pub fn read_layers(&self, node: &Gd<AnimatableBody3D>) -> Option<[u32; 2]> {
        let layers = Some([node.direct().get_collision_layer()?, node.direct().get_collision_mask()?]);
        layers.filter(|_| self.layers.replace(layers) != layers)
    }

    pub fn write_layers(&self, node: &Gd<AnimatableBody3D>, layers: [u32; 2]) {
        if self.layers.replace(Some(layers)) != Some(layers) && node.is_instance_valid() {
            let mut node = node.clone();
            node.set_collision_layer(layers[0]);
            node.set_collision_mask(layers[1]);
        }
    }

    /// The node's locked axes, if a script has changed them.
    pub fn read_locks(&self, node: &Gd<AnimatableBody3D>) -> Option<u32> {
        let bit = |(bit, axis)| Some(bit * u32::from(node.direct().get_axis_lock(axis)?));
        let axes = AXES.into_iter().map(bit).sum::<Option<_>>()?;
        (self.locks.replace(axes) != axes).then_some(axes)
    }

    pub fn write_locks(&self, node: &Gd<AnimatableBody3D>, axes: u32) {
        if self.locks.replace(axes) != axes && node.is_instance_valid() {
            AXES.into_iter().for_each(|(bit, axis)| node.clone().set_axis_lock(axis, axes & bit != 0));
        }
    }

    /// Takes the capsule off the node, as the editor would draw it beside the child's shape.
    pub fn remove_shape(&self) {
        self.shape.take();
        for Holder { mut object, shape_owner } in self.holders.take() {
            object.remove_shape_owner(shape_owner);
        }
    }

    pub fn write_shape(&self, node: &Gd<AnimatableBody3D>, shape: Shape) {
        if self.shape.replace(Some(shape)) == Some(shape) {
            return;
        }
        let mut capsule = self.capsule.borrow_mut().get_or_insert_with(CapsuleShape3D::new_gd).clone();
        capsule.set_height(shape.height);
        capsule.set_radius(shape.radius);

        let mut holders = self.holders.take();
        if holders.is_empty() {
            holders.push(Holder::new(node.clone().upcast(), &capsule));
        }
        if shape.is_trigger && holders.len() == 1 {
            holders.push(Holder::new(add_trigger_area(node), &capsule));
        }
        for (holder, is_area) in
            holders.iter_mut().zip([false, true]).filter(|(holder, _)| holder.object.is_instance_valid())
        {
            let center =
                Transform3D::IDENTITY.translated(Vector3::UP * shape.height * 0.5 - shape.origin.engine());
            let is_disabled =
                shape.kind == BodyShape::None || is_area != shape.is_trigger || !is_area && shape.has_child;
            holder.object.shape_owner_set_transform(holder.shape_owner, center);
            holder.object.shape_owner_set_disabled(holder.shape_owner, is_disabled);
            if is_area {
                holder.object.set_collision_layer(shape.layer);
            }
        }
        self.holders.replace(holders);
        // A child's shape is the script's to switch off, so the body leaves its layers instead.
        if shape.has_child {
            let layer = if shape.is_trigger { 0 } else { shape.layer };
            PhysicsServer3D::singleton().body_set_collision_layer(node.get_rid(), layer);
        }
    }
}

fn add_trigger_area(node: &Gd<AnimatableBody3D>) -> Gd<CollisionObject3D> {
    let mut area = Area3D::new_alloc();
    area.set_name(TRIGGER_NAME);
    area.set_monitoring(false);
    node.clone().add_child_ex(&area).internal(InternalMode::BACK).done();
    area.upcast()
}

impl Holder {
    fn new(mut object: Gd<CollisionObject3D>, capsule: &Gd<CapsuleShape3D>) -> Self {
        let shape_owner = object.clone().create_shape_owner(&object);
        object.shape_owner_add_shape(shape_owner, capsule);
        Self { object, shape_owner }
    }
}
