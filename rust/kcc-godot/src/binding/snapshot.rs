//! The `snapshot` property.

use std::cell::RefCell;

use godot::prelude::*;
use kcc_core::Tick;
use kcc_net::SnapshotError;

use super::Binding;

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

    pub fn encode(&self, binding: &Binding) -> PackedByteArray {
        let outcome = {
            let character = binding.character.borrow();
            let (tick, has_ticked) = (character.fixed.tick, character.history().latest_tick().is_some());
            if let Some((_, bytes)) =
                self.encoded.borrow().as_ref().filter(|encoded| encoded.0 == tick && has_ticked)
            {
                return bytes.clone();
            }
            (tick, kcc_net::encode_snapshot(&character))
        };
        let bytes = outcome.1.inspect_err(|&error| binding.report_unsendable(error)).unwrap_or_default();
        self.encoded.borrow_mut().insert((outcome.0, bytes.into())).1.clone()
    }
}

impl Binding {
    /// Logs why the character cannot be sent. If it is too large, the message says what to make smaller.
    pub fn report_unsendable(&self, error: SnapshotError) {
        let largest = kcc_net::largest_variable(&self.character.borrow().fixed.state);
        let culprit =
            largest.filter(|_| matches!(error, SnapshotError::TooLarge { .. })).and_then(|(key, bytes)| {
                Some(format!(
                    ". The largest networked property is \"{}\", at {bytes} bytes",
                    self.variable_name(key)?
                ))
            });
        self.log.error_once("snapshot", format!("it cannot be sent: {error}{}", culprit.unwrap_or_default()));
    }
}
