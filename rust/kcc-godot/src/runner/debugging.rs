//! What the debugging tools need of a realm.

use glam::Vec3;
use kcc_core::Scratch;
use kcc_net::CharacterId;

use super::Realm;

impl Realm {
    /// On a client, where the newest snapshot has a character.
    pub fn server_position(&self, id: CharacterId) -> Option<Vec3> {
        Some(self.session.try_borrow().ok()?.newest_snapshot(id)?.state.position)
    }

    /// Runs ticks that are not the game's. The realm counts as busy meanwhile, and must not be already.
    pub fn aside<T>(&self, run: impl FnOnce(&mut Scratch) -> T) -> T {
        run(&mut self.scratch.borrow_mut())
    }
}
