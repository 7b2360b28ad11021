//! Commands from the game, and when each takes effect.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{Character, CommandQueue, Role};
use crate::data::{EventKind, InteractionKind, Key, Look, Name};
use crate::settings::{InvalidValue, Rule};

/// A command to a character. Inside an update it takes effect at once. Outside, it waits for the next tick on
/// the server; on the controlling client it becomes input if it can.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Command {
    /// Walk this way until told otherwise.
    SetInputDirection(Vec3),
    /// Jump with this impulse, grounded or not. From a client it presses the jump button instead.
    Jump(Vec3),
    /// Look this way.
    SetLookRotation(Look),
    /// Turn by this much.
    AddLookRotation(Look),
    /// Go there without passing through what lies between.
    Teleport(Vec3),
    /// Replace the dynamic velocity.
    SetDynamicVelocity(Vec3),
    /// Replace the kinematic velocity.
    SetKinematicVelocity(Vec3),
    /// Add to [`External::velocity`](crate::data::External::velocity).
    AddExternalVelocity(Vec3),
    /// Add to [`External::acceleration`](crate::data::External::acceleration).
    AddExternalAcceleration(Vec3),
    /// Add to [`External::impulse`](crate::data::External::impulse).
    AddExternalImpulse(Vec3),
    /// Add to [`External::force`](crate::data::External::force).
    AddExternalForce(Vec3),
    /// Add to [`External::delta`](crate::data::External::delta).
    AddExternalDelta(Vec3),
    /// Record an event of the game's own.
    EmitEvent(Name),
    /// Start running the processor of this name.
    AddModifier(Name),
    /// Stop running the processor of this name.
    RemoveModifier(Name),
    /// Start or stop passing through the body of this name.
    SetIgnoreCollider(Name, bool),
}

const QUEUE_LENGTH: &str = "the number of commands that wait for a tick";

/// Why a command was dropped.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum CommandError {
    /// Its argument is meaningless, or too many commands are already waiting for the next tick.
    #[error("{}{}", if .0.name == QUEUE_LENGTH { "" } else { "the argument of " }, .0)]
    Invalid(#[from] InvalidValue),
    /// Its event's name cannot be sent.
    #[error("the argument of emit_event must be 1 to {} bytes long", Name::MAX_LEN)]
    EventName,
    /// This machine has no authority to give it.
    #[error("{0} does nothing on a client outside a tick: call it on the server, or from a tick hook")]
    NotAuthority(&'static str),
}

impl Command {
    /// The command's name in snake case, for messages.
    pub fn name(&self) -> &'static str {
        match self {
            Self::SetInputDirection(_) => "set_input_direction",
            Self::Jump(_) => "jump",
            Self::SetLookRotation(_) => "set_look_rotation",
            Self::AddLookRotation(_) => "add_look_rotation",
            Self::Teleport(_) => "teleport",
            Self::SetDynamicVelocity(_) => "set_dynamic_velocity",
            Self::SetKinematicVelocity(_) => "set_kinematic_velocity",
            Self::AddExternalVelocity(_) => "add_external_velocity",
            Self::AddExternalAcceleration(_) => "add_external_acceleration",
            Self::AddExternalImpulse(_) => "add_external_impulse",
            Self::AddExternalForce(_) => "add_external_force",
            Self::AddExternalDelta(_) => "add_external_delta",
            Self::EmitEvent(_) => "emit_event",
            Self::AddModifier(_) => "add_modifier",
            Self::RemoveModifier(_) => "remove_modifier",
            Self::SetIgnoreCollider(..) => "set_ignore_collider",
        }
    }

    /// Checks its argument.
    #[doc(hidden)]
    pub fn validate(&self) -> Result<(), CommandError> {
        match self {
            Self::SetInputDirection(vector)
            | Self::Jump(vector)
            | Self::Teleport(vector)
            | Self::SetDynamicVelocity(vector)
            | Self::SetKinematicVelocity(vector)
            | Self::AddExternalVelocity(vector)
            | Self::AddExternalAcceleration(vector)
            | Self::AddExternalImpulse(vector)
            | Self::AddExternalForce(vector)
            | Self::AddExternalDelta(vector) => {
                Rule::Finite.check(self.name(), *vector)?;
            }
            Self::SetLookRotation(look) | Self::AddLookRotation(look) => {
                Rule::Finite.check(self.name(), look.pitch)?;
                Rule::Finite.check(self.name(), look.yaw)?;
            }
            Self::EmitEvent(name) if !(1..=Name::MAX_LEN).contains(&name.as_str().len()) => {
                return Err(CommandError::EventName);
            }
            Self::EmitEvent(_)
            | Self::AddModifier(_)
            | Self::RemoveModifier(_)
            | Self::SetIgnoreCollider(..) => {}
        }
        Ok(())
    }
}

impl Character {
    /// Carries out a command, now or in the next tick.
    pub fn command(&mut self, command: Command) -> Result<(), CommandError> {
        command.validate()?;
        if self.pass.is_some() {
            self.apply(command);
            return Ok(());
        }
        match (self.role(), command) {
            (Role::Proxy, command) => return Err(CommandError::NotAuthority(command.name())),
            (Role::Remote, command @ (Command::SetLookRotation(_) | Command::AddLookRotation(_))) => {
                self.enqueue(command)?
            }
            (_, Command::SetInputDirection(direction)) => self.intent.direction = direction,
            (role, Command::SetLookRotation(look)) => {
                self.intend_look(Look::default().turned(look), role == Role::Owner)
            }
            (role, Command::AddLookRotation(turn)) => {
                self.intend_look(self.intended_look().turned(turn), role == Role::Owner)
            }
            (Role::Owner, Command::Jump(_)) => self.intent.pressed.add_all(&[Key::JUMP]),
            (Role::Owner, Command::Teleport(position)) => self.intent.teleport = Some(position),
            (Role::Owner, command) => return Err(CommandError::NotAuthority(command.name())),
            (_, command) => self.enqueue(command)?,
        }
        Ok(())
    }

    /// Whether any command waits for the next tick, other than those that become input.
    pub fn has_queued_commands(&self) -> bool {
        !self.queue.is_empty()
    }

    /// Where the server's next tick will put the character, if a teleport is waiting for it.
    pub fn pending_teleport(&self) -> Option<Vec3> {
        self.queue.commands().iter().rev().find_map(|command| match command {
            Command::Teleport(position) => Some(*position),
            _ => None,
        })
    }

    /// Tells a paused character that a tick has gone by. Forces, accelerations and deltas that were waiting for it
    /// lapse. Any other command waits on, until the game gives the same kind again and so replaces it.
    pub fn skip_tick(&mut self) {
        self.queue.skip_tick();
    }

    pub(super) fn enqueue(&mut self, command: Command) -> Result<(), InvalidValue> {
        let limit = CommandQueue::LIMIT;
        self.queue.push(command).then_some(()).ok_or_else(|| InvalidValue {
            name: QUEUE_LENGTH,
            rule: Rule::Between(0.0, limit as f32),
            value: (limit + 1).to_string(),
        })
    }

    pub(super) fn apply(&mut self, command: Command) {
        let holds_direction = self.role() == Role::Server && self.pass == Some(super::Pass::Forward);
        let data = self.data_mut();
        match command {
            Command::SetInputDirection(direction) => {
                data.state.input_direction = direction.clamp_length_max(1.0);
                if holds_direction {
                    self.intent.direction = direction;
                }
            }
            Command::Jump(impulse) => data.jump_impulse += impulse,
            Command::SetLookRotation(look) => data.state.look = Look::default().turned(look),
            Command::AddLookRotation(turn) => data.state.look = data.state.look.turned(turn),
            Command::Teleport(position) => {
                self.leave_base();
                let data = self.data_mut();
                data.state.position = position;
                data.state.ground = None;
                data.state.coyote_left = 0.0;
                data.base_position = position;
                data.desired_position = position;
                data.has_teleported = true;
                data.record(EventKind::Teleported);
            }
            Command::SetDynamicVelocity(velocity) => data.state.dynamic_velocity = velocity,
            Command::SetKinematicVelocity(velocity) => data.state.kinematic_velocity = velocity,
            Command::AddExternalVelocity(velocity) => data.external.velocity += velocity,
            Command::AddExternalAcceleration(acceleration) => data.external.acceleration += acceleration,
            Command::AddExternalImpulse(impulse) => data.external.impulse += impulse,
            Command::AddExternalForce(force) => data.external.force += force,
            Command::AddExternalDelta(delta) => data.external.delta += delta,
            Command::EmitEvent(name) => data.record(EventKind::Custom(name)),
            Command::AddModifier(name) => self.set_interaction(InteractionKind::Modifier, name, true),
            Command::RemoveModifier(name) => self.set_interaction(InteractionKind::Modifier, name, false),
            Command::SetIgnoreCollider(name, on) => self.set_interaction(InteractionKind::Ignore, name, on),
        }
    }
}
