//! Handing what characters do to rigid bodies to the engine's physics.

use glam::{Mat3, Vec3};
use godot::classes::physics_server_3d::BodyParameter;
use godot::classes::{PhysicsDirectBodyState3D, PhysicsServer3D, RigidBody3D};
use godot::prelude::*;
use kcc_core::character::{Inertia, RigidBodies};
use kcc_core::{BodyId, Character, World};

use super::{Entities, EntityBinding};
use crate::engine::convert::{Bridged, object_of};

/// The engine's rigid bodies in one world.
struct Engine<'a> {
    world: &'a World,
    /// For an extrapolated proxy, which reaches only those of these entities that are predicted.
    only: Option<&'a Entities>,
}

/// Gives the rigid bodies what a character's last tick has done to them.
pub fn press_bodies(character: &mut Character, world: &World) {
    character.press(&mut Engine { world, only: None });
}

/// The same for an extrapolated proxy.
pub fn press_predicted_bodies(proxy: &mut Character, world: &World, entities: &Entities) {
    proxy.press(&mut Engine { world, only: Some(entities) });
}

impl Engine<'_> {
    fn node(&self, body: BodyId) -> Option<Gd<RigidBody3D>> {
        let node = object_of(self.world.body(body)?.tag)?.try_cast::<RigidBody3D>().ok()?;
        let is_steered = |binding: std::rc::Rc<EntityBinding>| binding.entity.borrow().is_steered();
        let is_reached = self.only.is_none_or(|all| all.of_node(node.instance_id()).is_some_and(is_steered));
        (is_reached && node.is_inside_tree() && !node.is_freeze_enabled()).then_some(node)
    }
}

/// The server's velocity already has the pushes of other characters in this tick; the node's does not.
fn physics_of(node: &Gd<RigidBody3D>) -> Option<Gd<PhysicsDirectBodyState3D>> {
    PhysicsServer3D::singleton().body_get_direct_state(node.get_rid())
}

impl RigidBodies for Engine<'_> {
    fn read(&mut self, body: BodyId) -> Option<Inertia> {
        let node = self.node(body)?;
        let physics = physics_of(&node)?;
        let bounce = PhysicsServer3D::singleton().body_get_param(node.get_rid(), BodyParameter::BOUNCE);
        let can_turn = !node.is_lock_rotation_enabled();
        Some(Inertia {
            inverse_mass: node.get_mass().recip(),
            inverse_inertia: if can_turn {
                Mat3::core(physics.get_inverse_inertia_tensor())
            } else {
                Mat3::ZERO
            },
            center: Vec3::core(physics.get_transform().origin + physics.get_center_of_mass()),
            velocity: Vec3::core(physics.get_linear_velocity()),
            spin: Vec3::core(physics.get_angular_velocity()),
            bounce: bounce.try_to::<f32>().unwrap_or_default().clamp(0.0, 1.0),
            is_asleep: physics.is_sleeping(),
        })
    }

    fn apply(&mut self, body: BodyId, impulse: Vec3, point: Vec3) {
        let Some((node, mut physics)) =
            self.node(body).and_then(|node| Some((node.clone(), physics_of(&node)?)))
        else {
            return;
        };
        let mut apply = || {
            let arm = point.engine() - physics.get_transform().origin;
            physics.set_sleep_state(false);
            physics.apply_impulse_ex(impulse.engine()).position(arm).done();
        };
        match self.only.and_then(|all| all.of_node(node.instance_id())) {
            Some(binding) => binding.excuse_impulses(apply),
            None => apply(),
        }
    }
}
