//! Reading what the last move has ended against.

use super::Character;
use crate::collision::BodyId;
use crate::data::{ContactSummary, MoveContact};

#[doc(hidden)]
impl Character {
    /// The contacts of the last move on this machine, nearest first. A proxy has none.
    pub fn contacts(&self) -> &[MoveContact] {
        &self.local_state.contacts.list
    }

    /// The body that the last move on this machine has ended on.
    pub fn ground_body(&self) -> Option<BodyId> {
        self.local_state.contacts.ground.map(|ground| ground.0)
    }

    pub fn contact_summary(&self) -> ContactSummary {
        if self.networked_contacts() {
            ContactSummary::of(&self.data().state)
        } else {
            self.local_state.contacts.summary()
        }
    }

    /// Call it when the game reads the contacts. If it does so in an update, its ticks depend on them, so from now on
    /// they are part of the state. Other characters are spared that cost.
    pub fn depend_on_contacts(&mut self) {
        if self.pass.is_some() && !self.networked_contacts() && self.set_networked_contacts(true).is_ok() {
            self.local_state.contacts.summary().store(&mut self.data_mut().state);
        }
    }
}
