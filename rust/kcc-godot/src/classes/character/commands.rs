//! The node's commands. Inside a hook they take effect at once; outside, in the next tick.

use glam::Vec3;
use godot::prelude::*;
use kcc_core::character::Pass;
use kcc_core::data::InteractionKind;
use kcc_core::{Command, Look};

use super::KinematicCharacterController;
use crate::binding::Binding;
use crate::classes::processor::KCCProcessor;
use crate::engine::convert::Bridged;
use crate::engine::paths;
use crate::script::ProcessorScript;

#[godot_api(secondary)]
impl KinematicCharacterController {
    /// Walks this way, in world space, until told otherwise. A length of 1 is full speed, and more counts as 1.
    #[func(gd_self)]
    fn set_input_direction(this: Gd<Self>, direction: Vector3) {
        Self::command(&this, Command::SetInputDirection(Vec3::core(direction)));
    }

    /// Jumps with this impulse, on the ground or not. On a client outside a tick it presses the jump button
    /// instead, which uses `jump_speed` and needs ground.
    #[func(gd_self)]
    fn jump(this: Gd<Self>, impulse: Vector3) {
        Self::command(&this, Command::Jump(Vec3::core(impulse)));
    }

    /// Looks this way, in radians. Positive pitch is up and positive yaw is left. The body follows the yaw.
    #[func(gd_self)]
    fn set_look_rotation(this: Gd<Self>, pitch: f32, yaw: f32) {
        Self::command(&this, Command::SetLookRotation(Look::new(pitch, yaw)));
    }

    /// Turns the look by this much, in radians. The pitch stops at straight up and straight down.
    #[func(gd_self)]
    fn add_look_rotation(this: Gd<Self>, pitch: f32, yaw: f32) {
        Self::command(&this, Command::AddLookRotation(Look::new(pitch, yaw)));
    }

    /// Puts the feet at a world position, keeping the velocities. On a client outside a tick it is a request,
    /// which the server honours only under `allow_client_teleports`.
    #[func(gd_self)]
    fn teleport(this: Gd<Self>, position: Vector3) {
        Self::command(&this, Command::Teleport(Vec3::core(position)));
    }

    /// Replaces the velocity that comes from gravity, jumps and pushes.
    #[func(gd_self)]
    fn set_dynamic_velocity(this: Gd<Self>, velocity: Vector3) {
        Self::command(&this, Command::SetDynamicVelocity(Vec3::core(velocity)));
    }

    /// Replaces the velocity that comes from walking. It then follows the input again, at the set acceleration.
    #[func(gd_self)]
    fn set_kinematic_velocity(this: Gd<Self>, velocity: Vector3) {
        Self::command(&this, Command::SetKinematicVelocity(Vec3::core(velocity)));
    }

    /// Adds to the dynamic velocity, once. Friction then wears it down.
    #[func(gd_self)]
    fn add_external_velocity(this: Gd<Self>, velocity: Vector3) {
        Self::command(&this, Command::AddExternalVelocity(Vec3::core(velocity)));
    }

    /// Accelerates the character for one update. Call it in every tick for as long as it should last.
    #[func(gd_self)]
    fn add_external_acceleration(this: Gd<Self>, acceleration: Vector3) {
        Self::command(&this, Command::AddExternalAcceleration(Vec3::core(acceleration)));
    }

    /// Adds the impulse over `mass` to the dynamic velocity, once.
    #[func(gd_self)]
    fn add_external_impulse(this: Gd<Self>, impulse: Vector3) {
        Self::command(&this, Command::AddExternalImpulse(Vec3::core(impulse)));
    }

    /// Accelerates the character by the force over `mass`, for one update.
    #[func(gd_self)]
    fn add_external_force(this: Gd<Self>, force: Vector3) {
        Self::command(&this, Command::AddExternalForce(Vec3::core(force)));
    }

    /// Moves the character by this much in one update. It collides on the way and leaves no velocity behind.
    #[func(gd_self)]
    fn add_external_delta(this: Gd<Self>, delta: Vector3) {
        Self::command(&this, Command::AddExternalDelta(Vec3::core(delta)));
    }

    /// Makes `event_emitted` fire once on every peer: at once for the predicting player, and in step with the
    /// drawn pose for the others.
    #[func(gd_self)]
    fn emit_event(this: Gd<Self>, name: StringName) {
        Self::command(&this, Command::EmitEvent(name.to_string().as_str().into()));
    }

    /// Runs a processor on this character until it is removed. Other peers find it by its resource path or, if it
    /// has none, make their own from its script.
    #[func(gd_self)]
    fn add_modifier(this: Gd<Self>, processor: Option<Gd<KCCProcessor>>) {
        Self::unbound(&this).with(|binding| {
            let is_between_ticks = binding.character.borrow().pass().is_none();
            let modifier = required(processor, "add_modifier", binding)?;
            Some(binding.command(Command::AddModifier(binding.modifiers.adopt(modifier, is_between_ticks))))
        });
    }

    /// Stops a processor that `add_modifier` started.
    #[func(gd_self)]
    fn remove_modifier(this: Gd<Self>, processor: Option<Gd<KCCProcessor>>) {
        Self::unbound(&this).with(|binding| {
            let modifier = required(processor, "remove_modifier", binding)?;
            Some(binding.command(Command::RemoveModifier(ProcessorScript::modifier_name(&modifier))))
        });
    }

    /// Whether a processor is among the modifiers.
    #[func]
    fn has_modifier(&self, processor: Option<Gd<KCCProcessor>>) -> bool {
        let name = processor.map(|processor| ProcessorScript::modifier_name(&processor.upcast()));
        self.character(|character| {
            character
                .data()
                .state
                .targets(InteractionKind::Modifier)
                .any(|target| Some(target) == name.as_ref())
        })
    }

    /// Starts or stops passing through a body, area, CSG shape, GridMap or other character. It ends by itself when
    /// that collider is freed.
    #[func(gd_self)]
    fn set_ignore_collider(this: Gd<Self>, collider: Option<Gd<Node>>, #[opt(default = true)] ignore: bool) {
        Self::unbound(&this).with(|binding| {
            set_ignored(binding, collider, ignore)
                .unwrap_or_else(|problem| binding.log.error("set_ignore_collider", problem))
        });
    }

    /// From a processor: skips the processors of lower priority for the rest of this stage.
    #[func(gd_self)]
    fn suppress_lower_processors(this: Gd<Self>) {
        Self::unbound(&this).with(|binding| binding.character.borrow_mut().suppress_lower_processors());
    }
}

impl KinematicCharacterController {
    fn command(this: &Gd<Self>, command: Command) {
        Self::unbound(this).with(|binding| binding.command(command));
    }
}

fn required(processor: Option<Gd<KCCProcessor>>, method: &str, binding: &Binding) -> Option<Gd<Resource>> {
    if processor.is_none() {
        binding.log.error(method, format!("the argument of {method} must be a KCCProcessor, but got null"));
    }
    processor.map(Gd::upcast)
}

fn set_ignored(binding: &Binding, collider: Option<Gd<Node>>, is_ignored: bool) -> Result<(), String> {
    let named = collider.and_then(|collider| {
        let name =
            binding.life.space().map_or_else(|| paths::name_of(&collider), |space| space.name_of(&collider));
        Some((collider.instance_id(), name?))
    });
    let (node, name) = named.ok_or("set_ignore_collider needs a collider that is in the tree")?;
    if is_ignored {
        binding.ignores.check_room(node)?;
    }
    // What a render update does is thrown away.
    let lasts = binding.character.borrow().pass() != Some(Pass::Render);
    if binding.command(Command::SetIgnoreCollider(name.clone(), is_ignored)) && lasts {
        binding.ignores.note(node, name, is_ignored);
    }
    Ok(())
}
