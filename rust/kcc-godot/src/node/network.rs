//! Who controls a character, who sees it, and how the network is doing.

use godot::prelude::*;
use kcc_core::{PeerId, Role};

use super::{Exposed, KinematicCharacterController};
use crate::report;

#[godot_api(secondary)]
impl KinematicCharacterController {
    /// Whether this machine's player controls the character: `input_authority` is this peer's id.
    #[func]
    fn has_input_authority(&self) -> bool {
        matches!(self.agent.character.borrow().role(), Role::Host | Role::Owner)
    }

    /// Whether this machine makes the character's input: as its input authority, or as the server when it has none.
    #[func]
    fn is_locally_controlled(&self) -> bool {
        self.agent.character.borrow().role().gathers_input()
    }

    /// Whether this machine decides the character's state: it is the server, or the game is offline.
    #[func]
    fn has_state_authority(&self) -> bool {
        self.agent.character.borrow().role().has_state_authority()
    }

    /// Whether this machine only shows the character.
    #[func]
    fn is_proxy(&self) -> bool {
        self.agent.character.borrow().role() == Role::Proxy
    }

    /// Whether this machine knows where the character is. On a client it does not before the first snapshot, nor
    /// while the character is hidden from it or out of range: it then stays where it was, and blocks nobody.
    #[func]
    fn is_in_view(&self) -> bool {
        self.agent.is_in_view(&self.agent.character.borrow())
    }

    /// On the server: hides the character from a peer, or shows it again. The built-in carrier then tells that peer
    /// nothing of it.
    #[func]
    fn set_visibility_for(&self, peer: i64, visible: bool) {
        match PeerId::from_property(peer) {
            Ok(peer) => self.agent.audience.borrow_mut().set_visible(peer, visible),
            Err(rule) => {
                report::error(self.agent.node(), format!("the peer of set_visibility_for must be {rule}"))
            }
        }
    }

    /// Figures for this character's multiplayer API. `round_trip` is in seconds; on the server it is that of the
    /// character's input authority. `bytes_sent`, `bytes_received`, `corrections`, `resimulated_ticks` and
    /// `dropped_packets` are running totals. `lead_ticks` and `interpolation_delay_ticks` are a client's.
    #[func]
    fn get_network_stats(&self) -> VarDictionary {
        let authority = self.agent.character.borrow().settings.input_authority;
        let stats = self.agent.realm().map(|realm| realm.stats_for(authority)).unwrap_or_default();
        let mut figures = VarDictionary::new();
        for (name, value) in crate::runner::monitors::figures(&stats) {
            figures.set(name, value);
        }
        figures
    }
}
