//! The node's commands. Inside a hook they take effect at once; outside, in the next tick.

use glam::Vec3;
use godot::prelude::*;
use kcc_core::data::InteractionKind;
use kcc_core::{Command, Look};

use super::KinematicCharacterController;
use crate::convert::Bridged;
use crate::report;
use crate::scripting::KCCProcessor;

#[godot_api(secondary)]
impl KinematicCharacterController {
    /// Walks this way, in world space, until told otherwise. A length of 1 is full speed, and more counts as 1.
    #[func]
    fn set_input_direction(&self, direction: Vector3) {
        self.agent.command(Command::SetInputDirection(Vec3::core(direction)));
    }

    /// Jumps with this impulse, on the ground or not. On a client outside a tick it presses the jump button
    /// instead, which uses `jump_speed` and needs ground.
    #[func]
    fn jump(&self, impulse: Vector3) {
        self.agent.command(Command::Jump(Vec3::core(impulse)));
    }

    /// Looks this way, in radians. Positive pitch is up and positive yaw is left. The body follows the yaw.
    #[func]
    fn set_look_rotation(&self, pitch: f32, yaw: f32) {
        self.agent.command(Command::SetLookRotation(Look::new(pitch, yaw)));
    }

    /// Turns the look by this much, in radians. The pitch stops at straight up and straight down.
    #[func]
    fn add_look_rotation(&self, pitch: f32, yaw: f32) {
        self.agent.command(Command::AddLookRotation(Look::new(pitch, yaw)));
    }

    /// Puts the feet at a world position, keeping the velocities. On a client outside a tick it is a request,
    /// which the server honours only under `allow_client_teleports`.
    #[func]
    fn teleport(&self, position: Vector3) {
        self.agent.command(Command::Teleport(Vec3::core(position)));
    }

    /// Replaces the velocity that comes from gravity, jumps and pushes.
    #[func]
    fn set_dynamic_velocity(&self, velocity: Vector3) {
        self.agent.command(Command::SetDynamicVelocity(Vec3::core(velocity)));
    }

    /// Replaces the velocity that comes from walking. It then follows the input again, at the set acceleration.
    #[func]
    fn set_kinematic_velocity(&self, velocity: Vector3) {
        self.agent.command(Command::SetKinematicVelocity(Vec3::core(velocity)));
    }

    /// Adds to the dynamic velocity, once. Friction then wears it down.
    #[func]
    fn add_external_velocity(&self, velocity: Vector3) {
        self.agent.command(Command::AddExternalVelocity(Vec3::core(velocity)));
    }

    /// Accelerates the character for one update. Call it in every tick for as long as it should last.
    #[func]
    fn add_external_acceleration(&self, acceleration: Vector3) {
        self.agent.command(Command::AddExternalAcceleration(Vec3::core(acceleration)));
    }

    /// Adds the impulse over `mass` to the dynamic velocity, once.
    #[func]
    fn add_external_impulse(&self, impulse: Vector3) {
        self.agent.command(Command::AddExternalImpulse(Vec3::core(impulse)));
    }

    /// Accelerates the character by the force over `mass`, for one update.
    #[func]
    fn add_external_force(&self, force: Vector3) {
        self.agent.command(Command::AddExternalForce(Vec3::core(force)));
    }

    /// Moves the character by this much in one update. It collides on the way and leaves no velocity behind.
    #[func]
    fn add_external_delta(&self, delta: Vector3) {
        self.agent.command(Command::AddExternalDelta(Vec3::core(delta)));
    }

    /// Makes `event_emitted` fire once on every peer: at once for the predicting player, and in step with the
    /// drawn pose for the others.
    #[func]
    fn emit_event(&self, name: StringName) {
        self.agent.command(Command::EmitEvent(name.to_string().as_str().into()));
    }

    /// Runs a processor on this character until it is removed. Other peers find it by its resource path or, if it
    /// has none, make their own from its script.
    #[func]
    fn add_modifier(&self, processor: Option<Gd<KCCProcessor>>) {
        match processor {
            Some(processor) => {
                self.agent.command(Command::AddModifier(self.agent.scripts.adopt_modifier(processor)))
            }
            None => report::error(
                self.agent.node(),
                "the argument of add_modifier must be a KCCProcessor, but got null",
            ),
        }
    }

    /// Stops a processor that `add_modifier` started.
    #[func]
    fn remove_modifier(&self, processor: Option<Gd<KCCProcessor>>) {
        match processor {
            Some(processor) => {
                self.agent.command(Command::RemoveModifier(KCCProcessor::modifier_name(&processor)))
            }
            None => report::error(
                self.agent.node(),
                "the argument of remove_modifier must be a KCCProcessor, but got null",
            ),
        }
    }

    /// Whether a processor is among the modifiers.
    #[func]
    fn has_modifier(&self, processor: Option<Gd<KCCProcessor>>) -> bool {
        let name = processor.map(|processor| KCCProcessor::modifier_name(&processor));
        let character = self.agent.character.borrow();
        character.data().state.targets(InteractionKind::Modifier).any(|target| Some(target) == name.as_ref())
    }

    /// Starts or stops passing through a body, area, CSG shape, GridMap or other character.
    #[func]
    fn set_ignore_collider(&self, collider: Option<Gd<Node>>, #[opt(default = true)] ignore: bool) {
        match collider.and_then(|collider| self.agent.name_of(&collider)) {
            Some(name) => self.agent.command(Command::SetIgnoreCollider(name, ignore)),
            None => {
                report::error(self.agent.node(), "set_ignore_collider needs a collider that is in the tree")
            }
        }
    }

    /// From a processor: skips the processors of lower priority for the rest of this stage.
    #[func]
    fn suppress_lower_processors(&self) {
        self.agent.character.borrow_mut().suppress_lower_processors();
    }
}
