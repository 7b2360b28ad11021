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

    /// Takes out the claim of a tick that the server has answered, and forgets the earlier ones.
    pub fn settle(&mut self, tick: Tick) -> Option<Snapshot> {
        while self.open.pop_front_if(|first| first.tick < tick).is_some() {}
        self.open.pop_front_if(|first| first.tick == tick)
    }
}
