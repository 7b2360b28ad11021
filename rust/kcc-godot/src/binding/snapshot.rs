//! The `snapshot` property.

use std::cell::RefCell;

use godot::prelude::*;
use kcc_core::{Character, Tick};

use crate::engine::log::Log;

#[derive(Default)]
pub struct SnapshotProperty {
    /// A synchronizer reads the property once for each peer in each frame.
    encoded: RefCell<Option<(Tick, PackedByteArray)>>,
    /// Spawn state, which arrives before the node is in the tree.
    pub early: RefCell<Option<Vec<u8>>>,
}

impl SnapshotProperty {
    pub(super) fn reset(&self) {
        self.encoded.take();
    }

    pub fn encode(&self, character: &RefCell<Character>, log: &Log) -> PackedByteArray {
        let outcome = {
            let character = character.borrow();
            let (tick, has_ticked) = (character.fixed.tick, character.history().latest_tick().is_some());
            if let Some((_, bytes)) =
                self.encoded.borrow().as_ref().filter(|encoded| encoded.0 == tick && has_ticked)
            {
                return bytes.clone();
            }
            (tick, kcc_net::encode_snapshot(&character))
        };
        let bytes = outcome.1.inspect_err(|error| log.error_once("snapshot", error)).unwrap_or_default();
        self.encoded.borrow_mut().insert((outcome.0, bytes.into())).1.clone()
    }
}
