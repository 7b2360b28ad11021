//! Which peers may know of a character, and what carries it to them.

use godot::classes::MultiplayerSynchronizer;
use godot::prelude::*;
use kcc_core::PeerId;
use kcc_net::Carrier;

#[derive(Default)]
pub struct Audience {
    pub carrier: Carrier,
    /// The server's synchronizers for the character and for each of its ancestors. As in the engine, a node is shown
    /// to a peer if any of its synchronizers is.
    pub gates: Vec<Vec<Gd<MultiplayerSynchronizer>>>,
    hidden_from: Vec<PeerId>,
}

impl Audience {
    pub fn set_visible(&mut self, peer: PeerId, visible: bool) {
        self.hidden_from.retain(|&hidden| hidden != peer);
        self.hidden_from.extend((!visible).then_some(peer));
    }

    pub fn includes(&self, peer: PeerId) -> bool {
        let is_open = |gate: &Gd<MultiplayerSynchronizer>| {
            !gate.is_instance_valid() || gate.is_visibility_public() || gate.get_visibility_for(peer.0 as i32)
        };
        !self.hidden_from.contains(&peer) && self.gates.iter().all(|gates| gates.iter().any(is_open))
    }
}
