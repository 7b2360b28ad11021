//! Keeping the list of collisions, modifiers and ignores.

use super::{Character, Pass};
use crate::data::{Interaction, InteractionKind, Name};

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
                if is_forward && !has_room && target.is_stable() && !self.left_out.contains(&target) {
                    self.left_out.push(target);
                }
            }
            _ => {}
        }
    }

    /// Takes the targets of the interactions that `networked_interactions` had no room for.
    pub fn take_left_out(&mut self) -> Vec<Name> {
        std::mem::take(&mut self.left_out)
    }
}
