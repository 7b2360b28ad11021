//! The node's transform: writing poses to it, and noticing when a script has.

use std::cell::Cell;

use glam::Vec3;
use godot::classes::physics_server_3d::{BodyMode, BodyState};
use godot::classes::{AnimatableBody3D, PhysicsServer3D};
use godot::prelude::*;
use kcc_core::character::Pose;
use kcc_core::settings::Rule;
use kcc_core::{Command, Look, Role};

use super::Agent;
use crate::convert::{Bridged, look_of, transform_of};
use crate::report;

/// A transform that has been through a parent's and back differs by up to this share of its size, with no script to blame.
const ROUNDING: f32 = 4.0e-6;

#[derive(Default)]
pub struct Placement {
    /// The pose that the node was last given.
    pose: Cell<Option<Pose>>,
    /// Its local transform just after that. A script's write changes this; a parent's move does not.
    local: Cell<Transform3D>,
    has_spatial_parent: Cell<bool>,
    /// A handle for writing. gdext checks an object at each clone and each upcast, and this one needs neither.
    writer: Cell<Option<Gd<Node3D>>>,
    /// The node's body on the physics server, and the pose that it was last given.
    body: Cell<Option<Rid>>,
    body_pose: Cell<Option<Pose>>,
}

impl Placement {
    /// The node has entered the tree.
    pub fn attach(&self, node: &mut Gd<AnimatableBody3D>) {
        self.has_spatial_parent
            .set(node.get_parent().is_some_and(|parent| parent.try_cast::<Node3D>().is_ok()));
        self.body.set(Some(node.get_rid()));
        self.body_pose.set(None);
        // The engine would move the body after every write, drawn poses too. `move_body` does it once a tick.
        if !node.get_tree().is_debugging_collisions_hint() {
            node.set_notify_transform(false);
        }
    }
}

impl Agent {
    /// Gives the node a pose, unless it has it already.
    pub fn write_pose(&self, pose: Pose) {
        let Placement { pose: written, local, has_spatial_parent, writer, .. } = &self.placement;
        let is_same = written.get() == Some(pose);
        if is_same && !has_spatial_parent.get() {
            return;
        }
        let transform = transform_of(pose);
        if is_same && matches!(differences(self.node.get_global_transform(), transform), (false, false)) {
            return;
        }
        written.set(Some(pose));
        let mut node = writer.take().unwrap_or_else(|| self.node.clone().upcast());
        if has_spatial_parent.get() {
            node.set_global_transform(transform);
            local.set(node.get_transform());
        } else {
            local.set(transform);
            node.set_transform(transform);
        }
        writer.set(Some(node));
    }

    /// Moves the physics body to the node. After a jump the engine must not take the distance for a speed.
    pub(super) fn move_body(&self, server: &mut PhysicsServer3D, is_jump: bool) {
        let (Some(body), Some(pose)) = (self.placement.body.get(), self.placement.pose.get()) else { return };
        let before = self.placement.body_pose.replace(Some(pose));
        if before == Some(pose) {
            return;
        }
        let is_jump = is_jump || before.is_none();
        if is_jump {
            server.body_set_mode(body, BodyMode::STATIC);
        }
        server.body_set_state(body, BodyState::TRANSFORM, &transform_of(pose).to_variant());
        if is_jump {
            server.body_set_mode(body, BodyMode::KINEMATIC);
        }
    }

    /// Makes the node's transform the place where the character starts.
    pub(super) fn start_from_transform(&self) {
        let transform = self.checked_transform().unwrap_or_default();
        let pose = {
            let mut character = self.character.borrow_mut();
            let yaw = look_of(transform.basis, character.fixed.state.up_frame).yaw;
            let pitch = character.fixed.state.look.pitch;
            character.place(Vec3::core(transform.origin), Look::new(pitch, yaw));
            character.fixed_pose()
        };
        self.placement.pose.set(None);
        self.write_pose(pose);
    }

    /// Takes a script's write to the position for a teleport, and one to the rotation for a turn.
    pub fn adopt_transform(&self) {
        let Some(written) = self.placement.pose.get().filter(|_| self.is_seated()) else { return };
        let local = self.node.get_transform();
        let (is_new, role) = {
            let character = self.character.borrow();
            (character.history().latest_tick().is_none() && character.pass().is_none(), character.role())
        };
        // Until its first tick a character is still being put in place, perhaps by moving its parent.
        if local == self.placement.local.get() && !(is_new && self.placement.has_spatial_parent.get()) {
            return;
        }
        self.placement.local.set(local);
        let Some(transform) = self.checked_transform() else {
            self.placement.pose.set(None);
            return self.write_pose(written);
        };
        let (is_moved, is_turned) = differences(transform, transform_of(written));
        if !is_moved && !is_turned {
            return;
        }
        if is_new {
            return self.start_from_transform();
        }
        let (position, mut character) = (Vec3::core(transform.origin), self.character.borrow_mut());
        self.placement.pose.set(Some(Pose {
            position,
            rotation: glam::Quat::from_mat3(&glam::Mat3::core(transform.basis)),
        }));
        if role == Role::Proxy {
            return;
        }
        // The arguments are checked and the role may give these commands, so they cannot fail.
        if is_moved {
            character.command(Command::Teleport(position)).ok();
        }
        let (yaw, pitch) = (
            look_of(transform.basis, character.data().state.up_frame).yaw,
            character.data().state.look.pitch,
        );
        match (is_turned, character.pass()) {
            (false, _) => {}
            (true, None) => character.show_yaw(yaw),
            (true, Some(_)) => drop(character.command(Command::SetLookRotation(Look::new(pitch, yaw)))),
        }
    }

    fn checked_transform(&self) -> Option<Transform3D> {
        let transform = self.node.get_global_transform();
        let parts = [("position", transform.origin), ("rotation", transform.basis.col_c())];
        let problem =
            parts.into_iter().find_map(|(name, part)| Rule::Finite.check(name, Vec3::core(part)).err());
        if let Some(problem) = &problem {
            report::error(&self.node, format!("{problem}. It keeps its old value."));
        }
        problem.is_none().then_some(transform)
    }
}

/// Whether two transforms differ in position, and whether in rotation.
fn differences(a: Transform3D, b: Transform3D) -> (bool, bool) {
    let is_moved = a.origin.distance_to(b.origin) > ROUNDING * (b.origin.length() + 10.0);
    let is_turned = a.basis.col_c().distance_to(b.basis.col_c()) > ROUNDING * 10.0;
    (is_moved, is_turned)
}
