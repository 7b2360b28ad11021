//! Handing what characters do to rigid bodies to the engine's physics.

use std::rc::Rc;

use glam::{Mat3, Vec3};
use godot::classes::physics_server_3d::{AreaParameter, BodyParameter};
use godot::classes::{PhysicsDirectBodyState3D, PhysicsServer3D, RigidBody3D};
use godot::prelude::*;
use kcc_core::character::{Inertia, RigidBodies};
use kcc_core::collision::BodyKind;
use kcc_core::{BodyId, Character, World};

use super::transform::Approach;
use super::{Binding, Entities, EntityBinding};
use crate::engine::convert::{Bridged, object_of};

/// The engine's rigid bodies in one world.
struct Engine<'a> {
    world: &'a World,
    entities: Option<&'a Entities>,
    /// Whether the character is an extrapolated proxy, which reaches only the bodies that are predicted.
    is_proxy: bool,
}

/// Gives the rigid bodies what the last tick of an extrapolated proxy has done to them.
pub fn press_as_proxy(proxy: &mut Character, world: &World, entities: &Entities) {
    proxy.press(&mut Engine { world, entities: Some(entities), is_proxy: true });
}

impl Binding {
    /// Gives the rigid bodies what its last tick has done to them.
    pub fn press_bodies(&self, world: &World) {
        if self.character.borrow().has_presses() {
            let entities = self.life.entities();
            self.character.borrow_mut().press(&mut Engine {
                world,
                entities: entities.as_deref(),
                is_proxy: false,
            });
        }
    }

    /// Has the engine keep its capsule off the rigid body that it stands on. To the engine the capsule is endlessly
    /// heavy, so it would hold that body down and drag on it.
    pub(super) fn spare_footing(&self, footing: Option<InstanceId>) {
        let before = self.footing.get();
        if before.map(|before| before.0) == footing {
            return;
        }
        let mut server = PhysicsServer3D::singleton();
        let body = footing.and_then(|id| Gd::<RigidBody3D>::try_from_instance_id(id).ok());
        let (own, now) = (self.node.get_rid(), body.map(|it| (it.instance_id(), it.get_rid())));
        before.iter().for_each(|before| server.body_remove_collision_exception(own, before.1));
        now.iter().for_each(|now| server.body_add_collision_exception(own, now.1));
        self.footing.set(now);
        if let Some(space) = self.life.space() {
            space.inbox.note_footing(self.node.instance_id_unchecked(), now.map(|now| now.0));
        }
    }

    /// Notes where a proxy has been extrapolated to, which is where the predicted bodies are to meet its capsule.
    pub fn note_extrapolated(&self, position: Vec3) {
        self.extrapolated.set(Some(position));
    }

    /// Says how its capsule is to be moved in this tick, if there are predicted bodies for it to meet.
    pub(super) fn approach_of(&self, character: &Character) -> Option<Approach> {
        let lead =
            self.extrapolated.take().map_or(Vec3::ZERO, |place| place - character.fixed.state.position);
        let stride = || character.fixed.real_velocity * character.fixed.update_delta_time;
        self.life.entities()?.has_steered().then(|| Approach { lead, stride: stride() })
    }

    /// The node of the rigid body that a character stands on.
    pub(super) fn footing_of(&self, character: &Character) -> Option<InstanceId> {
        let state = &character.fixed.state;
        let is_borne =
            state.anchor.is_some() && state.ground.is_some() && character.settings.push_strength > 0.0;
        let space = is_borne.then(|| self.life.space())??;
        let world = space.newest();
        let body = world.body(character.base_in(&world)?).filter(|body| body.kind == BodyKind::Rigid)?;
        Some(object_of(body.tag)?.instance_id())
    }
}

impl Engine<'_> {
    /// A body's node, and its binding if it is steered.
    fn find(&self, body: BodyId) -> Option<(Gd<RigidBody3D>, Option<Rc<EntityBinding>>)> {
        let node = object_of(self.world.body(body)?.tag)?.try_cast::<RigidBody3D>().ok()?;
        let binding = self.entities.and_then(|all| all.of_node(node.instance_id()));
        let binding = binding.filter(|binding| binding.entity.borrow().is_steered());
        let is_reached = binding.is_some() || !self.is_proxy;
        (is_reached && node.is_inside_tree() && !node.is_freeze_enabled()).then_some((node, binding))
    }
}

/// The server's velocity already has the pushes of other characters in this tick; the node's does not.
fn physics_of(node: &Gd<RigidBody3D>) -> Option<Gd<PhysicsDirectBodyState3D>> {
    PhysicsServer3D::singleton().body_get_direct_state(node.get_rid())
}

impl RigidBodies for Engine<'_> {
    fn read(&mut self, body: BodyId) -> Option<Inertia> {
        let (node, binding) = self.find(body)?;
        let physics = physics_of(&node)?;
        let bounce = PhysicsServer3D::singleton().body_get_param(node.get_rid(), BodyParameter::BOUNCE);
        let server = PhysicsServer3D::singleton();
        let gravity = server.area_get_param(server.body_get_space(node.get_rid()), AreaParameter::GRAVITY);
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
            gravity: gravity.try_to::<f32>().unwrap_or_default().abs(),
            bounce: bounce.try_to::<f32>().unwrap_or_default().clamp(0.0, 1.0),
            is_asleep: physics.is_sleeping(),
            is_steered: binding.is_some(),
        })
    }

    fn apply(&mut self, body: BodyId, impulse: Vec3, point: Vec3) {
        let Some((node, binding)) = self.find(body) else { return };
        let Some(mut physics) = physics_of(&node) else { return };
        let mut apply = || {
            let arm = point.engine() - physics.get_transform().origin;
            physics.set_sleep_state(false);
            physics.apply_impulse_ex(impulse.engine()).position(arm).done();
        };
        match binding.filter(|_| self.is_proxy) {
            Some(binding) => binding.excuse_impulses(apply),
            None => apply(),
        }
    }
}
