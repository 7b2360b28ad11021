//! The `snapshot` property.

use std::cell::RefCell;

use godot::prelude::*;
use kcc_core::Tick;

use super::Agent;
use crate::report;

#[derive(Default)]
pub struct Snapshots {
    /// A synchronizer reads the property once for each peer in each frame.
    encoded: RefCell<Option<(Tick, PackedByteArray)>>,
    /// Spawn state arrives before the node is in the tree.
    early: RefCell<Option<Vec<u8>>>,
}

impl Agent {
    pub fn encode_snapshot(&self) -> PackedByteArray {
        if !self.is_seated() {
            return PackedByteArray::new();
        }
        self.adopt_transform();
        self.pull_layers();
        let character = self.character.borrow();
        let (tick, has_ticked) = (character.fixed.tick, character.history().latest_tick().is_some());
        let mut encoded = self.snapshots.encoded.borrow_mut();
        if let Some((_, bytes)) = encoded.as_ref().filter(|encoded| encoded.0 == tick && has_ticked) {
            return bytes.clone();
        }
        let bytes = kcc_net::encode_snapshot(&character).map(PackedByteArray::from).unwrap_or_else(|error| {
            if self.is_first_time("snapshot") {
                report::error(&self.node, error);
            }
            PackedByteArray::new()
        });
        encoded.insert((tick, bytes)).1.clone()
    }

    pub fn receive_snapshot(&self, bytes: Vec<u8>) {
        match self.seat() {
            _ if bytes.is_empty() => {}
            Some(seat) => seat.realm.receive_snapshot(seat.id, bytes),
            None => drop(self.snapshots.early.replace(Some(bytes))),
        }
    }

    /// The snapshot that was set before the node entered the tree.
    pub fn take_early_snapshot(&self) -> Option<Vec<u8>> {
        self.snapshots.early.take()
    }
}
