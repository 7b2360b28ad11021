//! What the server last said of a character, for debugging tools.

use kcc_core::Snapshot;

use super::{Session, Side};
use crate::CharacterId;

impl Session {
    /// On a client, the newest snapshot of a character that has arrived.
    pub fn newest_snapshot(&self, id: CharacterId) -> Option<&Snapshot> {
        match &self.side {
            Side::Server(_) => None,
            Side::Client(client) => client.newest_snapshot(id),
        }
    }
}
