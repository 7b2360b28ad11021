//! The `snapshot` property.

use std::cell::RefCell;

use godot::prelude::*;
use kcc_core::data::Key;
use kcc_core::{State, Tick};
use kcc_net::SnapshotError;

use super::Binding;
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
    /// Logs why the character cannot be sent.
    pub fn report_unsendable(&self, error: SnapshotError) {
        let state = self.character.borrow().fixed.state.clone();
        report_unsendable(&self.log, error, &state, |key| self.variable_name(key));
    }
}

/// Logs why a state cannot be sent. If it is too large, the message says what to make smaller.
pub(super) fn report_unsendable(
    log: &Log,
    error: SnapshotError,
    state: &State,
    name_of: impl Fn(Key) -> Option<String>,
) {
    let largest =
        kcc_net::largest_variable(state).filter(|_| matches!(error, SnapshotError::TooLarge { .. }));
    let culprit = largest.and_then(|(key, bytes)| {
        Some(format!(". The largest networked property is \"{}\", at {bytes} bytes", name_of(key)?))
    });
    log.error_once("snapshot", format!("it cannot be sent: {error}{}", culprit.unwrap_or_default()));
}
