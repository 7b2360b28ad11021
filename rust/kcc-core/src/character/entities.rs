//! What a character has to do with entities: their commands, the time at which its player saw them, and trial runs.

use glam::{Affine3A, Vec3};

use super::{Character, Command, CommandError, CommandQueue, Role};
use crate::collision::World;
use crate::data::{Pass, State};
use crate::values::{Moment, Tick};

/// A character between two ticks, before a trial run of the entities that may command it.
#[derive(Clone, Debug)]
pub struct Checkpoint(State, CommandQueue);

#[doc(hidden)]
impl Character {
    /// Takes a command from an entity's tick, to be carried out in the same tick. That tick is predicted, so the owner
    /// accepts it too. A proxy drops it, and will show what the server made of it.
    pub fn command_from_entity(&mut self, command: Command) -> Result<(), CommandError> {
        command.validate()?;
        if self.role() != Role::Proxy {
            self.enqueue(command)?;
        }
        Ok(())
    }

    /// Drops the commands for a resimulated tick that it has sat out.
    pub fn drop_commands(&mut self) {
        self.queue = CommandQueue::default();
    }

    /// The time at which its player saw something while making the current input: what that player's machine predicts,
    /// or what it interpolates. `None` stands for the present.
    pub fn moment_seen(&self, is_predicted: bool) -> Option<Moment> {
        if is_predicted { self.drawn_at } else { self.input.seen.filter(|_| !self.role().gathers_input()) }
    }

    /// The transform of its origin at the end of a recent tick. A proxy's is that which is shown.
    pub fn transform_at(&self, tick: Tick) -> Affine3A {
        let record = self.history.get(tick).filter(|_| self.role() != Role::Proxy);
        let state = &record.map_or(&self.fixed, |record| &record.data).state;
        Affine3A::from_rotation_translation(
            state.rotation(),
            state.position + state.rotation() * state.origin_offset(),
        )
    }

    /// Whether its movement base is under way.
    pub fn rides(&self) -> bool {
        self.fixed.state.base_velocity() != Vec3::ZERO
    }

    /// A seed for random numbers, which is another at each call in an update, and the same on every peer and in every
    /// run. A render prediction gets those of the coming tick.
    pub fn draw_seed(&mut self, world: &World) -> u64 {
        let tick = self.data().tick + u32::from(self.pass == Some(Pass::Render));
        let name = self.progress.body.and_then(|body| world.name(body).cloned());
        self.progress.draws.next(&name.unwrap_or_else(|| "".into()), tick)
    }

    /// All that an entity's tick can change.
    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint(self.fixed.state.clone(), self.queue.clone())
    }

    /// Undoes a trial run.
    pub fn return_to(&mut self, checkpoint: Checkpoint) {
        Checkpoint(self.fixed.state, self.queue) = checkpoint;
    }
}
