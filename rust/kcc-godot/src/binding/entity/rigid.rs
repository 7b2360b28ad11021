//! An entity whose node is a RigidBody3D.
//!
//! The server only reads it. On a client the engine goes on simulating it, while the node shows the drawn pose. An
//! interpolated one is put back in its place after each tick, and a predicted one is steered.

use std::cell::Cell;
use std::rc::Rc;

use glam::{Affine3A, Mat3A, Vec3, Vec3A};
use godot::builtin::math::ApproxEq;
use godot::classes::node::PhysicsInterpolationMode;
use godot::classes::physics_server_3d::BodyState;
use godot::classes::{PhysicsDirectBodyState3D, PhysicsServer3D, RigidBody3D};
use godot::prelude::*;
use kcc_core::collision::Travel;
use kcc_core::data::Moment;
use kcc_core::entity::{Impulse, Role};
use kcc_core::{Tick, World};

use super::{EntityBinding, Needs};
use crate::engine::convert::Bridged;
use crate::mirror::Placing;

/// A client frees a body this long after the server has, in seconds. By then a MultiplayerSpawner or the game's own RPC
/// has done so, and would have failed to find it.
const FREEING_DELAY: f64 = 1.0;

pub(super) struct Rigid {
    node: Gd<RigidBody3D>,
    /// Its velocity and spin before the frame's scripts ran. An impulse from one of them shows as a change.
    velocities: Cell<[Vector3; 2]>,
    /// The node's global transform as it was last read or drawn.
    shown: Cell<Option<Transform3D>>,
    /// The origin shifts that its parent has not followed, in the parent's frame.
    shifted: Cell<Vec3>,
    /// The node's own mode, while this machine draws it instead.
    interpolation: Cell<Option<PhysicsInterpolationMode>>,
    is_doomed: Rc<Cell<bool>>,
}

impl Rigid {
    pub fn new(node: Gd<RigidBody3D>) -> Self {
        let (velocities, shown, shifted, interpolation, is_doomed) = Default::default();
        Self { node, velocities, shown, shifted, interpolation, is_doomed }
    }

    /// The body is leaving the game, or this machine has stopped being told where it is.
    pub fn let_go(&self) {
        self.shown.take();
        if let Some(mode) = self.interpolation.take() {
            self.node.clone().set_physics_interpolation_mode(mode);
        }
    }

    /// Frees the node after a while, unless it is [spared](Self::spare).
    pub fn doom(&self) {
        let (id, is_doomed) = (self.node.instance_id(), self.is_doomed.clone());
        is_doomed.set(true);
        let free = Callable::from_fn("free", move |_| {
            let node = Gd::<Node>::try_from_instance_id(id).ok().filter(|_| is_doomed.get());
            node.into_iter().for_each(|mut node| node.queue_free());
        });
        let timer = self.node.get_tree().create_timer(FREEING_DELAY);
        timer.into_iter().for_each(|mut timer| _ = timer.connect("timeout", &free));
    }

    pub fn spare(&self) {
        self.is_doomed.set(false);
    }

    fn physics(&self) -> Option<Gd<PhysicsDirectBodyState3D>> {
        PhysicsServer3D::singleton().body_get_direct_state(self.node.get_rid())
    }

    /// Moves the body that the engine simulates, and not the node.
    fn put(&self, pose: Transform3D, [velocity, spin]: [Vector3; 2], is_asleep: bool) {
        let (mut server, rid) = (PhysicsServer3D::singleton(), self.node.get_rid());
        server.body_set_state(rid, BodyState::TRANSFORM, &pose.to_variant());
        if !self.node.is_freeze_enabled() {
            server.body_set_state(rid, BodyState::LINEAR_VELOCITY, &velocity.to_variant());
            server.body_set_state(rid, BodyState::ANGULAR_VELOCITY, &spin.to_variant());
            server.body_set_state(rid, BodyState::SLEEPING, &is_asleep.to_variant());
        }
    }

    fn read_velocities(&self) -> [Vector3; 2] {
        self.physics().map(|it| [it.get_linear_velocity(), it.get_angular_velocity()]).unwrap_or_default()
    }

    /// Moves the node, and not the body that the engine simulates.
    fn show(&self, transform: Transform3D) {
        let mut node = self.node.clone();
        if self.shown.replace(Some(transform)) != Some(transform) || node.get_global_transform() != transform
        {
            node.set_ignore_transform_notification(true);
            node.set_global_transform(transform);
            node.set_ignore_transform_notification(false);
        }
    }

    fn parent_pose(&self) -> Affine3A {
        let parent =
            self.node.get_parent_node_3d().map(|parent| Affine3A::core(parent.get_global_transform()));
        parent.and_then(World::unscaled).unwrap_or_default()
    }
}

impl EntityBinding {
    /// Whether the server says where it is.
    fn follows_server(&self) -> bool {
        matches!(self.entity.borrow().role(), Role::Predicted | Role::Interpolated)
    }

    /// As a physics frame begins, when the engine has just moved the node to where it has the body.
    pub(super) fn show_fixed_body(&self, rigid: &Rigid) {
        if !self.follows_server() {
            return rigid.let_go();
        }
        rigid.velocities.set(rigid.read_velocities());
        let is_steered = self.entity.borrow().is_steered();
        let pose = if is_steered { rigid.physics().map(|it| it.get_transform()) } else { rigid.shown.get() };
        pose.into_iter().for_each(|pose| rigid.show(pose));
    }

    /// Takes the body's pose in a forward tick into the state, if this machine simulates it.
    pub(super) fn read_body(&self, rigid: &Rigid, tick: Tick) {
        let (role, is_busy) = (self.entity.borrow().role(), self.entity.borrow().is_busy(tick));
        let pose = match role {
            Role::Authority | Role::Unknown => {
                let is_frozen = rigid.node.is_freeze_enabled();
                self.entity.borrow_mut().state.set_frozen(is_frozen);
                let pose = Some(rigid.node.get_global_transform());
                if rigid.shown.replace(pose) == pose {
                    return;
                }
                pose
            }
            _ if !is_busy => return,
            Role::Predicted => rigid.physics().map(|physics| physics.get_transform()),
            Role::Interpolated => None,
        };
        let frame = rigid.parent_pose() * Affine3A::from_translation(rigid.shifted.get());
        let mut entity = self.entity.borrow_mut();
        entity.set_frame(tick, frame);
        if let Some(pose) = pose {
            entity.state.set_body_transform(frame.inverse() * Affine3A::core(pose));
            let simulated = (entity.state.position, entity.state.up_frame);
            entity.rigid.iter_mut().for_each(|it| it.simulated = simulated);
        }
        self.note_moved();
    }

    /// At the end of a forward tick.
    pub(super) fn end_body_tick(&self, rigid: &Rigid, tick: Tick) {
        self.read_body(rigid, tick);
        if self.follows_server() {
            let is_frozen = self.entity.borrow().state.is_frozen();
            if rigid.node.is_freeze_enabled() != is_frozen {
                rigid.node.clone().set_freeze_enabled(is_frozen);
            }
            let velocities = rigid.read_velocities();
            let is_touched = rigid.velocities.replace(velocities) != velocities && !is_frozen;
            let mut entity = self.entity.borrow_mut();
            if let Some(entities) = self.entities().filter(|_| entity.is_steered()) {
                entities.steered_at.set(Some(tick));
            }
            if is_touched {
                entity.stir();
                entity.rigid.iter_mut().for_each(|it| it.touched_at = Some(tick));
            } else if entity.role() == Role::Interpolated && self.needs.get() != Needs::Nothing {
                drop(entity);
                self.put_back(rigid, tick);
            }
        }
        if self.needs.get() != Needs::Nothing {
            self.place(tick);
            let radius = self.home().and_then(|home| {
                let body = home.space.body_of(self.node.instance_id_unchecked())?;
                home.space.newest().radius_of(body)
            });
            self.entity.borrow_mut().rigid.iter_mut().for_each(|it| it.radius = radius.unwrap_or_default());
        }
    }

    /// Gives the engine's body the pose and the motion that are shown, so that what hits it meets the same.
    fn put_back(&self, rigid: &Rigid, tick: Tick) {
        let Some(physics) = rigid.physics() else { return };
        let mut entity = self.entity.borrow_mut();
        let (kinetics, frame) = (entity.kinetics(tick), entity.frame_at(tick));
        entity.rigid.iter_mut().for_each(|it| it.simulated = (kinetics.position, kinetics.rotation));
        let pose = entity.global_transform(tick).engine();
        let is_still = [kinetics.velocity, kinetics.spin] == [Vec3::ZERO; 2];
        if is_still && physics.is_sleeping() && physics.get_transform().approx_eq(&pose) {
            return;
        }
        let velocities =
            [kinetics.velocity, kinetics.spin].map(|each| frame.transform_vector3(each).engine());
        rigid.put(pose, velocities, is_still);
        rigid.velocities.set(rigid.read_velocities());
    }

    /// Makes the engine's body and the world's past follow a steering.
    pub(super) fn follow_steering(&self, rigid: &Rigid) {
        let mut entity = self.entity.borrow_mut();
        let (Some(Impulse { velocities, adds }), Some(physics), Some(home)) =
            (entity.take_impulse(), rigid.physics(), self.home())
        else {
            return;
        };
        let (frame, now) = (entity.frame_at(entity.tick()), (entity.state.position, entity.state.up_frame));
        let before = entity.rigid.as_mut().map_or(now, |it| std::mem::replace(&mut it.simulated, now));
        let old = rigid.read_velocities();
        let new =
            [0, 1].map(|index| velocities[index].engine() + if adds { old[index] } else { Vector3::ZERO });
        if before != now || new != old {
            // The engine is a step ahead of the last tick, and keeps that step.
            let mut pose = frame.inverse() * Affine3A::core(physics.get_transform());
            pose.matrix3 = Mat3A::from_quat((now.1 * before.1.inverse()).normalize()) * pose.matrix3;
            pose.translation += Vec3A::from(now.0 - before.0);
            self.excuse_impulses(|| {
                rigid.put((frame * pose).engine(), new, !adds && new == [Vector3::ZERO; 2])
            });
        }
        for (index, tick) in entity.steered_ticks().enumerate() {
            let travel = if index == 0 { Travel::Jump } else { Travel::Swept };
            let Some(transform) = entity.transform_at(Moment { tick, share: 0.0 }) else { continue };
            let placing = Placing { tick, transform, travel, is_present: true, rereads: false };
            home.space.place_entity(self.node.instance_id_unchecked(), || placing);
        }
        drop(entity);
        self.touch();
    }

    /// Shows a transform in its parent's frame.
    pub(super) fn draw_body(&self, rigid: &Rigid, transform: Affine3A) {
        if !self.follows_server() {
            return;
        }
        if rigid.interpolation.get().is_none() {
            rigid.interpolation.set(Some(rigid.node.get_physics_interpolation_mode()));
            Self::turn_off_interpolation(&mut rigid.node.clone().upcast::<Node>());
        }
        rigid.show(
            (rigid.parent_pose() * Affine3A::from_translation(rigid.shifted.get()) * transform).engine(),
        );
    }

    /// Follows an origin shift, whether the game has moved the body or something above it.
    pub(super) fn shift_body(&self, rigid: &Rigid, offset: Vec3) {
        rigid.shown.take();
        let (parent, entity) = (rigid.parent_pose(), self.entity.borrow());
        let frame = entity.frame_at(Tick(u32::MAX));
        let place = parent.transform_point3(rigid.shifted.get());
        if place.distance(frame.translation.into()) > offset.length() * 0.5 {
            rigid.shifted.set(rigid.shifted.get() + parent.inverse().transform_vector3(offset));
        }
        // A write to the node would reach the engine too late, and with the drawn pose.
        let place = frame.transform_point3(entity.state.position);
        let pose = rigid.physics().map(|physics| physics.get_transform()).filter(|_| entity.is_steered());
        if let Some(pose) = pose.filter(|it| Vec3::core(it.origin).distance(place) > offset.length() * 0.5) {
            rigid.put(pose.translated(offset.engine()), rigid.read_velocities(), false);
        }
    }

    /// As much of a shift as there is room for, from a pose.
    pub fn room_for(&self, pose: Affine3A, shift: Vec3) -> Option<Vec3> {
        let (rigid, space) = (self.rigid.as_ref().filter(|_| self.has_node())?, self.home()?.space);
        let body = space.body_of(self.node.instance_id_unchecked())?;
        Some(space.newest().room_for((body, rigid.node.get_collision_mask()), World::unscaled(pose)?, shift))
    }

    /// Runs something that gives the body impulses which are not this machine's player's, if it is predicted.
    pub fn excuse_impulses(&self, apply: impl FnOnce()) {
        let Some(rigid) = &self.rigid else { return };
        let is_untouched = rigid.velocities.get() == rigid.read_velocities();
        apply();
        if is_untouched {
            rigid.velocities.set(rigid.read_velocities());
        }
    }
}
