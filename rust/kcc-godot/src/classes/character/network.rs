//! Who controls a character, who sees it, and how the network is doing.

use godot::prelude::*;
use kcc_core::Role;

use super::KinematicCharacterController;
use crate::binding::{Binding, Parts};
use crate::classes::shared_methods::set_visibility_for;
use crate::runner::{Simulation, monitors};

#[godot_api(secondary)]
impl KinematicCharacterController {
    /// Whether this machine's player controls the character: `input_authority` is this peer's id.
    #[func]
    fn has_input_authority(&self) -> bool {
        self.character(|character| matches!(character.role(), Role::Host | Role::Owner))
    }

    /// Whether this machine makes the character's input: as its input authority, or as the server when it has none.
    #[func]
    fn is_locally_controlled(&self) -> bool {
        self.character(|character| character.role().gathers_input())
    }

    /// Whether this machine decides the character's state: it is the server, or the game is offline.
    #[func]
    fn has_state_authority(&self) -> bool {
        self.character(|character| character.role().has_state_authority())
    }

    /// Whether this machine only shows the character.
    #[func]
    fn is_proxy(&self) -> bool {
        self.character(|character| character.role() == Role::Proxy)
    }

    /// Whether this machine knows where the character is. On a client it is false before the first snapshot, and
    /// while the character is hidden from that client or out of range. The character then stays where it was, and
    /// blocks nobody.
    #[func]
    fn is_in_view(&self) -> bool {
        self.binding.with(|binding| binding.is_in_view(&binding.character.borrow()))
    }

    /// On the server: hides the character from a peer, or shows it again. The addon then sends that peer nothing
    /// about it. It lasts until the character despawns or the peer leaves.
    #[func]
    fn set_visibility_for(&self, peer: i64, visible: bool) {
        self.binding.with(|binding| set_visibility_for(&binding.visibility, &binding.log, peer, visible));
    }

    /// Figures for this character's multiplayer API. `round_trip` is in seconds; on the server it is that of the
    /// character's input authority. `bytes_sent`, `bytes_received`, `corrections`, `resimulated_ticks` and
    /// `dropped_packets` are running totals. `lead_ticks` and `interpolation_delay_ticks` are a client's.
    #[func]
    fn get_network_stats(&self) -> VarDictionary {
        let stats = self.binding.with(|binding| {
            let authority = binding.character.borrow().settings.input_authority;
            Simulation::of(binding).map(|simulation| simulation.stats_for(authority)).unwrap_or_default()
        });
        let mut figures = VarDictionary::new();
        for (name, value) in monitors::figures(&stats) {
            figures.set(name, value);
        }
        figures
    }
}

pub(super) fn encode_snapshot(binding: &Binding) -> PackedByteArray {
    if !binding.life.is_spawned() {
        return PackedByteArray::new();
    }
    binding.read_node(Parts::TRANSFORM | Parts::LAYERS);
    binding.snapshot.encode(binding)
}

pub(super) fn receive_snapshot(binding: &Binding, bytes: Vec<u8>) {
    match Simulation::of(binding).zip(binding.life.id()) {
        _ if bytes.is_empty() => {}
        Some((simulation, id)) => simulation.transport.receive_snapshot(id, bytes),
        None => drop(binding.snapshot.early.replace(Some(bytes))),
    }
}
