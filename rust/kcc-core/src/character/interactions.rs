//! Keeping the list of collisions, modifiers and ignores.

use super::{Character, Command, CommandError};
use crate::data::{Data, Interaction, InteractionKind, Name, Pass};

/// The most targets that wait for [`Character::take_left_out`].
const MAX_LEFT_OUT: usize = 32;

impl Character {
    /// Begins or ends an interaction in the running update.
    pub fn set_interaction(&mut self, kind: InteractionKind, target: Name, active: bool) {
        let limit = self.local.networked_interactions as usize;
        let is_forward = self.pass == Some(Pass::Forward);
        let list = &mut self.data_mut().state.interactions;
        match (list.binary_search_by(|entry| (entry.kind, &entry.target).cmp(&(kind, &target))), active) {
            (Ok(index), false) => {
                let list = list.edit();
                // Its place goes to one that was left out.
                if list.remove(index).networked
                    && let Some(heir) =
                        list.iter_mut().find(|entry| !entry.networked && entry.target.is_stable())
                {
                    heir.networked = true;
                }
            }
            (Err(index), true) => {
                let has_room = list.iter().filter(|entry| entry.networked).count() < limit;
                let networked = has_room && target.is_stable();
                list.edit().insert(index, Interaction { kind, target: target.clone(), networked });
                let is_listed = self.left_out.len() >= MAX_LEFT_OUT || self.left_out.contains(&target);
                if is_forward && !has_room && target.is_stable() && !is_listed {
                    self.left_out.push(target);
                }
            }
            _ => {}
        }
    }

    /// Stops ignoring a body that is gone. A client does so only if the ignore is not networked, as the server ends
    /// the others, and it does so in its history too, from which a rollback would bring the ignore back.
    #[doc(hidden)]
    pub fn forget_ignored(&mut self, target: &Name) -> Result<(), CommandError> {
        if self.role().has_state_authority() {
            return self.command(Command::SetIgnoreCollider(target.clone(), false));
        }
        let forget = |data: &mut Data| {
            let stays =
                |entry: &Interaction| entry.has_processor() || entry.networked || entry.target != *target;
            data.state.interactions.retain(stays);
        };
        forget(&mut self.fixed);
        self.history.edit_all(forget);
        Ok(())
    }

    /// Takes the targets of the interactions that `networked_interactions` had no room for, up to 32 of them.
    pub fn take_left_out(&mut self) -> Vec<Name> {
        std::mem::take(&mut self.left_out)
    }
}
