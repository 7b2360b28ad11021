//! Which clients predict an entity, and at what time each player sees it.

use smallvec::SmallVec;

use super::{Entity, Role};
use crate::character::Character;
use crate::values::{Moment, PeerId, Tick};

/// A transform that is written outside the ticks twice within this many ticks, at 60 a second, is being animated.
const ANIMATION_TICKS: u32 = 6;

/// Which clients predict an entity. The others interpolate it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Policy {
    /// Those with a character near it, and that of the player who caused it.
    #[default]
    Nearby,
    /// That of the player who caused it.
    Owner,
    /// All.
    Everyone,
    /// None.
    Nobody,
}

/// A policy as it applies just now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Predictors {
    policy: Policy,
    /// The player who caused the entity.
    pub owner: PeerId,
}

impl Predictors {
    /// A character this near, in metres, makes its player predict an entity.
    pub const NEAR: f32 = 30.0;
    /// One this far off ends that.
    pub const FAR: f32 = 33.0;

    /// Whether a peer predicts the entity, given how far its nearest character is and whether it did so far.
    pub fn include(self, peer: PeerId, distance: f32, did: bool) -> bool {
        match self.policy {
            Policy::Nearby => peer == self.owner || distance <= if did { Self::FAR } else { Self::NEAR },
            Policy::Owner => peer == self.owner,
            Policy::Everyone => true,
            Policy::Nobody => false,
        }
    }
}

/// What only the server knows.
#[derive(Clone, Debug, Default)]
pub(super) struct Authority {
    /// The clients that predict it, each with the tick at which that lapses unless it is said again.
    predictors: SmallVec<[(PeerId, Tick); 2]>,
    moved_outside_at: Option<Tick>,
    is_animated: bool,
}

impl Authority {
    pub fn is_predicted(&self, now: Tick) -> bool {
        self.predictors.iter().any(|entry| entry.1 > now)
    }
}

impl Entity {
    /// Who is to predict it. Nobody can predict what the server animates outside the ticks, and prediction would show
    /// others the variables that are for the owner only.
    pub fn predictors(&self) -> Predictors {
        let policy = match self.policy {
            // Each client decides for itself, and needs no exact state.
            _ if self.rigid.is_some() => Policy::Nobody,
            Policy::Nearby if self.authority.is_animated => Policy::Nobody,
            Policy::Nearby | Policy::Everyone if self.state.has_owner_only_variables() => Policy::Owner,
            policy => policy,
        };
        Predictors { policy, owner: self.owner }
    }

    /// Notes that the game has written the transform before a tick, and not from inside one.
    pub fn note_moved_outside(&mut self, tick: Tick) {
        let (last, window) =
            (self.authority.moved_outside_at.replace(tick), self.rate.stretch(ANIMATION_TICKS));
        self.authority.is_animated |= last.is_some_and(|last| last < tick && tick <= last + window);
    }

    /// Notes that a client predicts it until a tick, or with `None` that it has stopped.
    pub fn set_predicted_by(&mut self, peer: PeerId, until: Option<Tick>) {
        self.authority.predictors.retain(|entry| entry.0 != peer && entry.1 > self.tick);
        self.authority.predictors.extend(until.map(|until| (peer, until)));
    }

    /// Whether the machine of a character's player simulates it.
    pub fn is_predicted_for(&self, viewer: &Character) -> bool {
        let peer = viewer.settings.input_authority;
        match self.role {
            Role::Authority if viewer.role().gathers_input() => true,
            Role::Authority => self.authority.predictors.iter().any(|entry| entry.0 == peer),
            role => role == Role::Predicted,
        }
    }

    /// The time at which a character's player saw it while making the current input. `None` stands for the present.
    pub fn moment_seen_by(&self, viewer: &Character) -> Option<Moment> {
        let seen = viewer.moment_seen(self.is_predicted_for(viewer))?;
        let claim = viewer.seen_offsets.iter().find(|each| self.rigid.is_some() && each.0 == self.name);
        Some(claim.map_or(seen, |claim| self.moment_nearest(seen, claim.1)))
    }
}
