//! An origin shift: moving a character and all that it remembers, along with its world.

use glam::{DVec3, Vec3};

use super::{Character, Command};

#[doc(hidden)]
impl Character {
    /// Moves the character between two updates, as if it had always been there. It is no event, and it keeps its
    /// ground, its movement base and its smoothing.
    pub fn shift(&mut self, offset: Vec3) {
        self.fixed.shift(offset);
        self.render.shift(offset);
        self.history.shift(offset);
        self.local_state.shift(offset);
        self.smoothing.shift(offset);
        self.pushes.iter_mut().for_each(|push| push.point += offset);
        let requests = [&mut self.input.teleport, &mut self.intent.teleport].into_iter().flatten();
        requests.chain(self.queue.teleports_mut()).for_each(|target| *target += offset);
    }

    /// Notes the [origin](crate::World::origin) of the character's world, which its snapshots carry. Call it as the
    /// character enters a world, and after each shift of that world whether or not the character has gone along.
    pub fn set_world_origin(&mut self, origin: DVec3) {
        self.fixed.state.set_world_origin(origin);
        self.render.state.set_world_origin(origin);
        self.history.edit_all(|data| data.state.set_world_origin(origin));
    }

    /// The target of the last teleport that waits for a tick, as a command or as a client's request.
    pub fn requested_teleport(&self) -> Option<Vec3> {
        self.pending_teleport().or(self.intent.teleport)
    }

    /// Takes back the teleports that wait for a tick.
    pub fn cancel_teleports(&mut self) {
        self.intent.teleport = None;
        self.queue.remove(|command| matches!(command, Command::Teleport(_)));
    }
}
