//! The predictions that a client has told the server of. The server confirms a right one instead of sending it back.

use std::collections::VecDeque;

use kcc_core::{Snapshot, Tick};

use super::input_history::REPLAY_SECONDS;
use crate::context::Context;
use crate::wire::digest::Digest;

#[derive(Debug, Default)]
pub struct Claims {
    /// In ascending order of their ticks.
    open: VecDeque<Snapshot>,
    latest: Option<Tick>,
    /// Whether the server's last answer was a snapshot.
    was_refuted: bool,
}

impl Claims {
    /// The digest to send for a prediction. A tick is claimed once, so that a confirmation can mean only one thing.
    pub fn make(&mut self, context: &Context, snapshot: Snapshot) -> Option<Digest> {
        if snapshot.tick != context.tick || Some(snapshot.tick) <= self.latest {
            return None;
        }
        let oldest = context.tick - context.config.ticks(REPLAY_SECONDS);
        while self.open.pop_front_if(|first| first.tick < oldest).is_some() {}
        let digest = Digest::of(&snapshot);
        self.latest = Some(snapshot.tick);
        self.open.push_back(snapshot);
        Some(digest)
    }

    /// Takes the server's answer for a tick, and forgets the earlier claims. Returns the claim, if it is confirmed.
    ///
    /// After a correction, a round trip of wrong claims is still to be answered. One whose digest matched by chance would
    /// undo that correction, so it takes two confirmations in a row to be believed again.
    pub fn settle(&mut self, tick: Tick, is_confirmation: bool) -> Option<Snapshot> {
        while self.open.pop_front_if(|first| first.tick < tick).is_some() {}
        let claim = self.open.pop_front_if(|first| first.tick == tick)?;
        let was_refuted = std::mem::replace(&mut self.was_refuted, !is_confirmation);
        (is_confirmation && !was_refuted).then_some(claim)
    }
}

#[cfg(test)]
mod tests {
    use kcc_core::Character;

    use super::*;

    #[test]
    fn one_confirmation_among_snapshots_is_not_believed() {
        let claim = |tick: u32| Snapshot { tick: Tick(tick), ..Character::default().snapshot() };
        let mut claims = Claims { open: (0..6).map(claim).collect(), ..Claims::default() };
        let answers = (0..).map(Tick).zip([true, false, true, false, true, true]);
        let believed: Vec<_> = answers.map(|(tick, answer)| claims.settle(tick, answer).is_some()).collect();
        assert_eq!(believed, [true, false, false, false, false, true]);
    }
}
