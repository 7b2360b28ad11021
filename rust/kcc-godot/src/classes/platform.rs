//! `KCCPlatform`: a mover that every peer can predict exactly.

use godot::classes::node::PhysicsInterpolationMode;
use godot::classes::notify::Node3DNotification;
use godot::classes::{AnimatableBody3D, AnimationPlayer, IAnimatableBody3D, Path3D};
use godot::prelude::*;

use super::math::KCCMath;
use crate::engine::threads::GAME;
use crate::runner::{Platform, Runtime};

/// A platform whose pose is a function of the tick, so that riding it is predicted exactly and sends nothing.
///
/// It may follow a path, spin, play an animation, or all of these; or a script may override `_get_pose`. Give it
/// collision shapes as you would any body. Its time follows the server's `Engine.time_scale`.
#[derive(GodotClass)]
#[class(init, base = AnimatableBody3D)]
pub struct KCCPlatform {
    /// Added to the time, in seconds, to put platforms out of step with each other.
    #[export(range = (0.0, 60.0, 0.01, or_greater, or_less, suffix = "s"))]
    time_offset: f64,
    /// Turns about this axis of the parent, at its length in radians a second.
    #[export]
    spin: Vector3,
    /// A path to follow. An open one is travelled there and back, easing at the ends; a closed one in a loop.
    #[export_group(name = "Path")]
    #[export]
    path: Option<Gd<Path3D>>,
    /// How long the way round, or there and back, takes.
    #[export(range = (0.1, 60.0, 0.01, or_greater, suffix = "s"))]
    #[init(val = 8.0)]
    path_period: f64,
    /// A player whose animation moves this platform. The platform takes over its clock.
    #[export_group(name = "Animation")]
    #[export]
    animation_player: Option<Gd<AnimationPlayer>>,
    /// The animation, which is looped.
    #[export]
    animation: StringName,

    /// The transform that the scene gave it.
    rest: Option<Transform3D>,
    /// The time for which it was last put in place, and its local position then.
    shown: Option<(f64, Vector3)>,
    /// The origin shifts that were written to its own position, and that its pose would have undone.
    shifted: Vector3,
    base: Base<AnimatableBody3D>,
}

#[godot_api]
impl IAnimatableBody3D for KCCPlatform {
    fn on_notification(&mut self, what: Node3DNotification) {
        if what == Node3DNotification::ENTER_TREE {
            let this = self.to_gd();
            let mut base = self.base_mut();
            base.set_sync_to_physics(false);
            base.set_physics_interpolation_mode(PhysicsInterpolationMode::OFF);
            let _guard = GAME.enter();
            if let Some(simulation) = Runtime::simulation_of(this.upcast_ref()) {
                let show = |node: &Gd<Node3D>, seconds| Self::show(&mut node.clone().cast(), seconds);
                let follow_shift =
                    |node: &Gd<Node3D>, offset| Self::follow_shift(&mut node.clone().cast(), offset);
                simulation.platforms.add(Platform { node: this.upcast(), show, follow_shift });
            }
        }
    }
}

#[godot_api]
#[allow(unused_variables, reason = "the names of the hook's parameters are shown to scripts")]
impl KCCPlatform {
    /// Override it to return the platform's local transform at a time, in seconds. `pose` is where the scene, the path,
    /// the spin and the animation put it. The result must depend on nothing else that changes.
    #[func(virtual, gd_self)]
    fn get_pose(_this: Gd<Self>, time: f64, pose: Transform3D) -> Transform3D {
        pose
    }

    /// Puts the node where it is at a time of the game.
    fn show(this: &mut Gd<Self>, seconds: f64) {
        let placed = this.get_transform();
        let (rest, time, spin, route, animation) = {
            let mut platform = this.bind_mut();
            let rest = *platform.rest.get_or_insert(placed);
            let route =
                platform.path.clone().filter(|path| path.is_instance_valid() && path.is_inside_tree());
            let player = platform.animation_player.clone().filter(Gd::is_instance_valid);
            let animation = player.zip(Some(platform.animation.clone()));
            (
                rest,
                seconds + platform.time_offset,
                platform.spin,
                route.zip(Some(platform.path_period)),
                animation,
            )
        };
        let mut pose = rest;
        if let Some((player, animation)) = animation {
            this.set_transform(rest);
            seek(player, &animation, time);
            pose = this.get_transform();
        }
        if let Some(point) = route.and_then(|(path, period)| point_on(&path, time / period)) {
            pose.origin = this.get_parent_node_3d().map_or(point, |parent| parent.to_local(point));
        }
        if let Some(axis) = spin.try_normalized() {
            let angle = (f64::from(spin.length()) * time) % std::f64::consts::TAU;
            pose.basis = KCCMath::turn(axis, angle as f32) * pose.basis;
        }
        if this.has_method("_get_pose") {
            let answer = this.clone().upcast::<Object>().try_call("_get_pose", vslice![time, pose]);
            pose = answer.ok().and_then(|answer| answer.try_to().ok()).unwrap_or(pose);
        }
        if pose.is_finite() && this.is_instance_valid() {
            let mut platform = this.bind_mut();
            pose.origin += platform.shifted;
            platform.shown = Some((seconds, pose.origin));
            drop(platform);
            this.set_transform(pose);
        }
    }

    /// If the shift has been written to the node's own position, makes it part of the pose. A path, a parent or a script
    /// that was shifted too has done that already.
    fn follow_shift(this: &mut Gd<Self>, offset: Vector3) {
        let Some((seconds, before)) = this.bind().shown else { return };
        let basis = this.get_parent_node_3d().map_or(Basis::IDENTITY, |parent| parent.get_global_basis());
        let offset = if basis.determinant() == 0.0 { Vector3::ZERO } else { basis.inverse() * offset };
        let is_shifted = |this: &Gd<Self>| {
            this.get_position().distance_to(before + offset) < this.get_position().distance_to(before)
        };
        if is_shifted(this) {
            Self::show(this, seconds);
            if this.is_instance_valid() && !is_shifted(this) {
                this.bind_mut().shifted += offset;
                Self::show(this, seconds);
            }
        }
    }
}

fn seek(mut player: Gd<AnimationPlayer>, animation: &StringName, time: f64) {
    let Some(clip) = player.has_animation(animation).then(|| player.get_animation(animation)).flatten()
    else {
        return;
    };
    if player.is_playing() || player.get_assigned_animation().to_string() != animation.to_string() {
        player.play_ex().name(animation).done();
        player.pause();
    }
    let length = f64::from(clip.get_length());
    let is_ping_pong = clip.get_loop_mode() == godot::classes::animation::LoopMode::PINGPONG;
    let position = if is_ping_pong { godot::global::pingpong(time, length) } else { time.rem_euclid(length) };
    player.seek_ex(position).update(true).update_only(true).done();
}

/// The world position on a path after a number of round trips.
fn point_on(path: &Gd<Path3D>, trips: f64) -> Option<Vector3> {
    let curve = path.get_curve().filter(|curve| curve.get_point_count() > 1 && trips.is_finite())?;
    let phase = trips.rem_euclid(1.0);
    let there = 1.0 - (2.0 * phase - 1.0).abs();
    let share = if curve.is_closed() { phase } else { there * there * (3.0 - 2.0 * there) };
    Some(path.to_global(curve.sample_baked_ex().offset(curve.get_baked_length() * share as f32).done()))
}
