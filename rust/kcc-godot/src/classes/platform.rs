//! `KCCPlatform`: a mover that every peer can predict exactly.

use godot::classes::node::PhysicsInterpolationMode;
use godot::classes::notify::Node3DNotification;
use godot::classes::{AnimatableBody3D, AnimationPlayer, IAnimatableBody3D, Path3D};
use godot::prelude::*;

use crate::engine::threads::GAME;
use crate::runner::{Platform, Runtime};

/// A platform whose pose is a function of the tick, so that riding it is predicted exactly and sends nothing.
///
/// It may follow a path, spin, play an animation, or all of these; or a script may override `_get_pose`. Give it
/// collision shapes as you would any body.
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
                simulation.platforms.add(Platform { node: this.upcast(), show });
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
            pose.basis = Basis::from_axis_angle(axis, angle as f32) * pose.basis;
        }
        if this.has_method("_get_pose") {
            let answer = this.clone().upcast::<Object>().try_call("_get_pose", vslice![time, pose]);
            pose = answer.ok().and_then(|answer| answer.try_to().ok()).unwrap_or(pose);
        }
        if pose.is_finite() && this.is_instance_valid() {
            this.set_transform(pose);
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
