//! The warnings and errors that a session reports to the developer.

use std::mem::discriminant;

use kcc_core::{Name, PeerId};

use crate::wire::{Refusal, SnapshotError};

/// A warning or an error for the game to log.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each variant is described by its message")]
pub enum Notice {
    #[error("dropped a packet from peer {} because {reason} ({total} dropped so far)", peer.0)]
    Dropped { peer: PeerId, reason: Refusal, total: u64 },
    #[error("peer {} speaks protocol version {theirs}, but this machine speaks version {ours}", peer.0)]
    Version { peer: PeerId, ours: u16, theirs: u16 },
    #[error("peer {} runs {theirs} ticks a second, but this machine runs {ours}", peer.0)]
    TickRate { peer: PeerId, ours: u32, theirs: u32 },
    #[error(
        "{character}: the local setting {setting} differs from the server's, so predictions will be wrong"
    )]
    LocalSetting { character: Name, setting: &'static str },
    #[error(
        "{character} has no name that other peers know it by: name it and its parents the same everywhere"
    )]
    UnstableName { character: Name },
    #[error("{character} cannot be sent: {error}")]
    Unsendable { character: Name, error: SnapshotError },
    #[error("{character}: an input value was left out, as it is not finite or is text of over {limit} bytes")]
    InputValue { character: Name, limit: usize },
}

impl Notice {
    /// Whether this is an error, which keeps the game from working, rather than a warning.
    pub fn is_error(&self) -> bool {
        matches!(self, Self::Version { .. } | Self::TickRate { .. } | Self::Unsendable { .. })
    }

    /// How many notices of this kind may be posted within [`Notices::QUIET_SECONDS`].
    fn allowance(&self) -> usize {
        if matches!(self, Self::Dropped { .. }) { 1 } else { 8 }
    }
}

/// Notices waiting to be taken, with a limit on their rate.
#[derive(Debug, Default)]
pub(crate) struct Notices {
    waiting: Vec<Notice>,
    /// What was posted in the last quiet period, each with its age in seconds.
    recent: Vec<(Notice, f32)>,
}

impl Notices {
    /// How long a notice counts against the rate limit of its kind, in seconds.
    const QUIET_SECONDS: f32 = 10.0;
    /// Bounds the memory of a game that never takes its notices.
    const MAX_WAITING: usize = 64;

    pub fn post(&mut self, notice: Notice) {
        let alike = || self.recent.iter().filter(|(old, _)| discriminant(old) == discriminant(&notice));
        let is_new = alike().count() < notice.allowance() && alike().all(|(old, _)| *old != notice);
        if is_new && self.waiting.len() < Self::MAX_WAITING {
            self.recent.push((notice.clone(), 0.0));
            self.waiting.push(notice);
        }
    }

    pub fn age(&mut self, seconds: f32) {
        self.recent.retain_mut(|(_, age)| {
            *age += seconds;
            *age < Self::QUIET_SECONDS
        });
    }

    pub fn take(&mut self) -> Vec<Notice> {
        std::mem::take(&mut self.waiting)
    }
}
