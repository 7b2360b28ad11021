//! The node's transform: writing poses to it, and noticing when a script has.

use std::cell::Cell;

use glam::{Mat3, Quat, Vec3};
use godot::classes::physics_server_3d::{BodyMode, BodyState};
use godot::classes::{AnimatableBody3D, PhysicsServer3D};
use godot::prelude::*;
use kcc_core::character::Pose;
use kcc_core::settings::Rule;

use crate::engine::convert::{Bridged, transform_of};
use crate::engine::direct::ToDirect;
use crate::engine::log::Log;

/// Converting a transform to its parent's space and back changes it by up to this share of its size.
const ROUNDING: f32 = 4.0e-6;

/// A script's write to the transform.
pub(super) struct Edit {
    /// The new global transform.
    pub transform: Transform3D,
    /// How far the node has been moved, if it has.
    pub step: Option<Vec3>,
    pub is_turned: bool,
}

/// How a client moves a physics body among the rigid bodies that it predicts.
#[derive(Clone, Copy)]
pub(super) struct Approach {
    /// How far ahead of the node it is.
    pub lead: Vec3,
    /// The step that its velocity explains. The engine would take a correction for a blow.
    pub stride: Vec3,
}

/// A step this far from that, in metres, has a correction in it.
const SURPRISE: f32 = 0.005;

#[derive(Default)]
pub(super) struct NodeTransform {
    /// The pose that the node was last known to have.
    pose: Cell<Option<Pose>>,
    /// Its local transform at that time. A script's write changes this; a parent's move does not.
    local: Cell<Transform3D>,
    has_spatial_parent: Cell<bool>,
    /// The node's body on the physics server, and the pose that it was last given.
    body: Cell<Option<Rid>>,
    body_pose: Cell<Option<Pose>>,
    pub approach: Cell<Option<Approach>>,
}

impl NodeTransform {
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

    /// Makes the next read report the transform as it is, and the next write replace it.
    pub fn forget(&self) {
        self.pose.set(None);
    }

    /// What has been written since the last pose. A meaningless write is logged and undone.
    pub fn read(
        &self,
        node: &Gd<AnimatableBody3D>,
        is_unticked: impl Fn() -> bool,
        log: &Log,
    ) -> Option<Edit> {
        let (known, local) = (self.pose.get(), node.direct().get_transform()?);
        // Until its first tick a character is still being put in place, perhaps by moving its parent.
        if known.is_some() && local == self.local.get() && !(self.has_spatial_parent.get() && is_unticked()) {
            return None;
        }
        self.local.set(local);
        let Some(transform) = checked(node.direct().get_global_transform()?, log) else {
            self.forget();
            self.write(node, known.unwrap_or(Pose { position: Vec3::ZERO, rotation: Quat::IDENTITY }));
            return None;
        };
        let (is_moved, is_turned) =
            known.map_or((true, true), |known| differences(transform, transform_of(known)));
        (is_moved || is_turned).then(|| {
            let rotation = Quat::from_mat3(&Mat3::core(transform.basis));
            let position = Vec3::core(transform.origin);
            self.pose.set(Some(Pose { position, rotation }));
            let step = is_moved.then(|| known.map_or(Vec3::ZERO, |known| position - known.position));
            Edit { transform, step, is_turned }
        })
    }

    /// Gives the node a pose, unless it has it already.
    pub fn write(&self, node: &Gd<AnimatableBody3D>, pose: Pose) {
        let is_same = self.pose.get() == Some(pose);
        if is_same && !self.has_spatial_parent.get() {
            return;
        }
        let (node, transform) = (node.direct(), transform_of(pose));
        if is_same
            && node.get_global_transform().is_none_or(|now| differences(now, transform) == (false, false))
        {
            return;
        }
        self.pose.set(Some(pose));
        if self.has_spatial_parent.get() {
            node.set_global_transform(transform);
            self.local.set(node.get_transform().unwrap_or_default());
        } else {
            self.local.set(transform);
            node.set_transform(transform);
        }
    }

    /// The pose that the node was last known to have.
    pub fn pose(&self) -> Option<Pose> {
        self.pose.get()
    }

    pub fn position(&self) -> Option<Vec3> {
        self.pose().map(|pose| pose.position)
    }

    /// Whether a script has written the node's own position since it was last read or written.
    pub fn is_written(&self, node: &Gd<AnimatableBody3D>) -> bool {
        node.get_position() != self.local.get().origin
    }

    /// Follows an origin shift: moves the node by what it still lacks, and takes that for no edit. A turn that a script
    /// has written is left to be read.
    pub fn shift(&self, node: &Gd<AnimatableBody3D>, lacking: Option<Vec3>) {
        let Some(pose) = self.pose.get() else { return };
        if let Some(offset) = lacking {
            node.clone().set_global_position((pose.position + offset).engine());
        }
        self.pose.set(Some(Pose { position: Vec3::core(node.get_global_position()), ..pose }));
        self.body_pose.set(None);
    }

    /// Moves the physics body to the node. After a teleport the engine must not take the distance for a speed.
    pub fn move_body(&self, server: &mut Gd<PhysicsServer3D>, is_teleport: bool) {
        let (Some(body), Some(pose)) = (self.body.get(), self.pose.get()) else { return };
        let approach = self.approach.get();
        let pose = approach.map_or(pose, |it| Pose { position: pose.position + it.lead, ..pose });
        let before = self.body_pose.replace(Some(pose));
        if before == Some(pose) {
            return;
        }
        let is_teleport = is_teleport
            || before.is_none_or(|before| {
                approach.is_some_and(|it| it.stride.distance(pose.position - before.position) > SURPRISE)
            });
        if is_teleport {
            server.body_set_mode(body, BodyMode::STATIC);
        }
        server.direct().body_set_state(body, BodyState::TRANSFORM, &transform_of(pose).to_variant());
        if is_teleport {
            server.body_set_mode(body, BodyMode::KINEMATIC);
        }
    }
}

fn checked(transform: Transform3D, log: &Log) -> Option<Transform3D> {
    let parts = [("position", transform.origin), ("rotation", transform.basis.col_c())];
    let problem = parts.into_iter().find_map(|(name, part)| Rule::Finite.check(name, Vec3::core(part)).err());
    if let Some(problem) = &problem {
        log.error(problem.name, format!("{problem}. It keeps its old value."));
    }
    problem.is_none().then_some(transform)
}

/// Whether two transforms differ in position, and whether in rotation.
fn differences(a: Transform3D, b: Transform3D) -> (bool, bool) {
    let is_moved = a.origin.distance_to(b.origin) > ROUNDING * (b.origin.length() + 10.0);
    let is_turned = a.basis.col_c().distance_to(b.basis.col_c()) > ROUNDING * 10.0;
    (is_moved, is_turned)
}
