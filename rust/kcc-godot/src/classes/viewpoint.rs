//! `KCCViewpoint`: a place from which a peer sees the game.

use std::rc::{Rc, Weak};

use godot::classes::notify::Node3DNotification;
use godot::prelude::*;

use crate::engine::threads::GAME;
use crate::runner::{Runtime, Simulation};

/// A place from which a peer sees the game, besides its own characters.
///
/// With `kcc/network/range` set, a peer is sent only what is near its characters and its viewpoints. So give a spectator
/// one, under the player that it follows or a camera that the server moves. Only the server's copy counts.
#[derive(GodotClass)]
#[class(init, base = Node3D)]
pub struct KCCViewpoint {
    /// The id of the peer that sees from here. With 0, every peer does.
    #[export(range = (0.0, 2147483647.0, hide_slider))]
    peer_id: u32,
    simulation: Weak<Simulation>,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for KCCViewpoint {
    fn on_notification(&mut self, what: Node3DNotification) {
        if what == Node3DNotification::ENTER_TREE {
            let (_guard, node) = (GAME.enter(), self.to_gd().upcast::<Node3D>());
            let simulation = Runtime::simulation_of(&node);
            simulation.iter().for_each(|simulation| simulation.viewpoints.add(node.clone()));
            self.simulation = simulation.as_ref().map(Rc::downgrade).unwrap_or_default();
        } else if what == Node3DNotification::EXIT_TREE {
            let _guard = GAME.enter();
            if let Some(simulation) = std::mem::take(&mut self.simulation).upgrade() {
                simulation.viewpoints.remove(self.base().instance_id());
            }
        }
    }
}
