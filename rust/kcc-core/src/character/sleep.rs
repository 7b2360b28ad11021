//! What a character that stands still remembers, so that its ticks can be skipped.

use glam::Vec3;
use smallvec::SmallVec;

use crate::collision::{BodyId, Bounds, Revision};
use crate::data::{AddedState, Ground};
use crate::settings::{AddedLocalSettings, AddedSettings, BuiltIns, Features, LocalSettings, Settings};

/// All that the tick of a character with no velocity, input or processor reads, apart from what moves near it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct SleepKey {
    pub position: Vec3,
    pub ground: Ground,
    /// Which parts of the velocities are negative zeros, which a tick may make positive.
    pub signs: [u32; 2],
    pub settings: (Settings, LocalSettings),
    pub added_local: AddedLocalSettings,
    /// `None` for a state with no variables, in which all these are at their defaults.
    pub added: Option<(AddedState, AddedSettings)>,
    pub overrides: (Vec3, Features, BuiltIns),
    pub seconds: f32,
    pub body: Option<BodyId>,
    pub level: Revision,
}

/// A tick that changed nothing.
#[derive(Clone, Debug)]
pub(crate) struct Sleep {
    pub key: SleepKey,
    /// All that the tick searched, in world space.
    pub watched: Bounds,
    pub hits: SmallVec<[BodyId; 4]>,
}
