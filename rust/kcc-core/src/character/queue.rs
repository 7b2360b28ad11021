//! The commands that wait for the next tick.

use std::mem::discriminant;

use super::Command;

#[derive(Clone, Debug, Default)]
pub(crate) struct CommandQueue {
    commands: Vec<Command>,
    /// How many of the first commands were meant for a tick that the character sat out.
    overdue: usize,
}

impl CommandQueue {
    /// The most commands that wait. Pushes of one kind are summed, and count as one.
    pub const LIMIT: usize = 1024;

    pub fn commands(&self) -> &[Command] {
        &self.commands
    }

    pub fn is_empty(&self) -> bool {
        self.commands.is_empty()
    }

    /// Adds a command. Returns false if there is no room for it.
    pub fn push(&mut self, command: Command) -> bool {
        // A command that the game repeats in every frame of a pause counts once.
        self.remove_overdue(|old| command.repeats(old));
        let sum = self.commands.iter_mut().find(|old| discriminant(*old) == discriminant(&command));
        if let Some((sum, push)) = sum.and_then(Command::push_mut).zip(command.clone().push_mut()) {
            *sum += *push;
        } else if self.commands.len() < Self::LIMIT {
            self.commands.push(command);
        } else {
            return false;
        }
        true
    }

    pub fn drain(&mut self) -> impl Iterator<Item = Command> {
        self.overdue = 0;
        self.commands.drain(..)
    }

    pub fn remove(&mut self, is_removed: impl Fn(&Command) -> bool) {
        self.remove_overdue(&is_removed);
        self.commands.retain(|command| !is_removed(command));
    }

    /// Lets a tick go by without the character. What acts for the length of one tick has then had its time.
    pub fn skip_tick(&mut self) {
        self.overdue = self.commands.len();
        self.remove_overdue(|command| {
            matches!(
                command,
                Command::AddExternalAcceleration(_)
                    | Command::AddExternalForce(_)
                    | Command::AddExternalDelta(_)
            )
        });
    }

    /// The targets of the teleports.
    pub fn teleports_mut(&mut self) -> impl Iterator<Item = &mut glam::Vec3> {
        self.commands.iter_mut().filter_map(|command| match command {
            Command::Teleport(target) => Some(target),
            _ => None,
        })
    }

    fn remove_overdue(&mut self, is_removed: impl Fn(&Command) -> bool) {
        self.overdue -= self.commands.extract_if(..self.overdue, |command| is_removed(command)).count();
    }
}

impl From<Vec<Command>> for CommandQueue {
    fn from(commands: Vec<Command>) -> Self {
        Self { commands, overdue: 0 }
    }
}

impl Command {
    /// Whether this is the other command again, perhaps with another vector or angle.
    fn repeats(&self, other: &Self) -> bool {
        match self {
            Self::EmitEvent(_)
            | Self::AddModifier(_)
            | Self::RemoveModifier(_)
            | Self::SetIgnoreCollider(..) => self == other,
            _ => discriminant(self) == discriminant(other),
        }
    }

    /// The vector of a command that only adds to the [pushes](crate::data::External).
    fn push_mut(&mut self) -> Option<&mut glam::Vec3> {
        match self {
            Self::AddExternalVelocity(vector)
            | Self::AddExternalAcceleration(vector)
            | Self::AddExternalImpulse(vector)
            | Self::AddExternalForce(vector)
            | Self::AddExternalDelta(vector) => Some(vector),
            _ => None,
        }
    }
}
