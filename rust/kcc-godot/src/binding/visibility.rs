//! Which peers may know of a character or an entity, and what carries it to them.

use godot::classes::MultiplayerSynchronizer;
use godot::prelude::*;
use kcc_core::PeerId;
use kcc_net::Carrier;

/// The most peers that one character is hidden from. ENet has room for 4,095.
const MAX_HIDDEN: usize = 4096;

#[derive(Default)]
pub struct Visibility {
    pub carrier: Carrier,
    /// The server's synchronizers for the character and for each of its ancestors. As in the engine, a node is shown
    /// to a peer if any of its synchronizers is.
    pub synchronizers: Vec<Vec<Gd<MultiplayerSynchronizer>>>,
    pub(super) hidden_from: Vec<PeerId>,
}

impl Visibility {
    pub fn set(&mut self, peer: PeerId, is_visible: bool) -> Result<(), String> {
        self.show_to(peer);
        if !is_visible && self.hidden_from.len() >= MAX_HIDDEN {
            return Err(format!("a node is hidden from at most {MAX_HIDDEN} peers"));
        }
        self.hidden_from.extend((!is_visible).then_some(peer));
        Ok(())
    }

    pub fn show_to(&mut self, peer: PeerId) {
        self.hidden_from.retain(|&hidden| hidden != peer);
    }

    pub fn includes(&self, peer: PeerId) -> bool {
        let shows = |each: &Gd<MultiplayerSynchronizer>| {
            !each.is_instance_valid() || each.is_visibility_public() || each.get_visibility_for(peer.0 as i32)
        };
        !self.hidden_from.contains(&peer)
            && self.synchronizers.iter().all(|of_node| of_node.iter().any(shows))
    }
}
