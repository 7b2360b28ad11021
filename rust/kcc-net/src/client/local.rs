//! What a client keeps for each of its registered characters.

use kcc_core::{PeerId, Snapshot};

use super::interpolation_buffer::InterpolationBuffer;
use super::origin::Origins;
use super::prediction::Prediction;
use crate::context::Context;
use crate::game::WorldId;
use crate::wire::Slot;
use crate::wire::spawn_info::Fingerprints;

#[derive(Debug, Default)]
pub struct Local {
    pub slot: Option<Slot>,
    pub world: WorldId,
    pub buffer: InterpolationBuffer,
    /// Present while the newest snapshot gives this machine input authority.
    pub prediction: Option<Prediction>,
    /// The server has stopped sending the character. Its buffer plays to the end, and starts afresh if the
    /// character returns.
    pub is_gone: bool,
    /// The server's local settings and this machine's, when they were last compared.
    pub compared: Option<(Fingerprints, Fingerprints)>,
}

impl Local {
    pub fn is_in_view(&self) -> bool {
        !self.is_gone && self.buffer.newest().is_some()
    }

    pub fn is_predicting(&self) -> bool {
        self.prediction.as_ref().is_some_and(Prediction::has_begun)
    }

    /// Adds a snapshot from either transport, in this machine's origin. `me` is this machine's peer id.
    pub fn add_snapshot(
        &mut self,
        context: &Context,
        origins: &mut Origins,
        me: PeerId,
        snapshot: Snapshot,
        is_resting: bool,
    ) {
        let snapshot = origins.entry(self.world).or_default().convert(context, snapshot);
        if std::mem::take(&mut self.is_gone) {
            self.buffer = InterpolationBuffer::default();
        }
        let is_mine = snapshot.settings.input_authority == me;
        let was_mine = self.prediction.is_some();
        // A reordered snapshot from before a change of authority must not be shown after it.
        let is_out_of_order = self.buffer.newest().is_some_and(|newest| snapshot.tick < newest.tick);
        if (is_out_of_order && (is_mine || was_mine))
            || !self.buffer.insert(context.config.rate(), snapshot, is_resting)
        {
            return;
        }
        if is_mine {
            self.prediction.get_or_insert_default().is_unchecked = true;
            self.buffer.keep_newest();
        } else if self.prediction.take().is_some() {
            self.buffer.keep_newest();
        }
    }

    pub fn forget_state(&mut self) {
        (self.buffer, self.prediction) = (InterpolationBuffer::default(), None);
    }

    /// Stops predicting and extrapolating a character that the server no longer sends.
    pub fn leave_view(&mut self) {
        self.is_gone = true;
        self.buffer.end();
        if self.prediction.is_some() {
            self.forget_state();
        }
    }
}
