//! What the server last said of a character.

use kcc_core::Snapshot;

use super::Client;
use crate::CharacterId;

impl Client {
    pub fn newest_snapshot(&self, id: CharacterId) -> Option<&Snapshot> {
        self.locals.get(&id)?.track.newest()
    }
}
