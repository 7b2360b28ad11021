//! A floating origin: converting the server's positions to this machine's, when either has shifted its world.

use std::collections::BTreeMap;

use glam::{DVec3, Vec3};
use kcc_core::settings::MAX_MAGNITUDE;
use kcc_core::{Snapshot, State, Tick};

use crate::context::Context;
use crate::game::WorldId;

/// Origins this close together, in metres, are the same. Each machine measures its shifts for itself.
const SAME_ORIGIN: f32 = 1.0e-3;
/// The same, as a share of the length of the last shift.
const SAME_ORIGIN_SHARE: f32 = 4.0 * f32::EPSILON;
/// A prediction in another origin may be this far off by rounding alone, in metres. It is let drift by the rider's
/// tolerance before it is corrected.
const DRIFT: f32 = 4.0e-3;
/// The same, as a share of the distance from the origin. It covers a round trip's worth of ticks.
const DRIFT_SHARE: f32 = 32.0 * f32::EPSILON;
/// For how long after the origins last differed the history may hold ticks that were rounded in another, in seconds.
const ROUNDING_SECONDS: f32 = 2.0;
/// A client whose characters' nodes stay put cannot tell a shift of up to this many metres from a moving floor.
const UNNOTICED_SHIFT: f32 = 0.5;
/// For how long the level must speak against an agreement that it has once borne out, in seconds.
const DOUBT_SECONDS: f32 = 1.0;

pub type Origins = BTreeMap<WorldId, Origin>;

/// The origin of one of this machine's worlds, and how it lies to the server's.
#[derive(Debug, Default)]
pub struct Origin {
    own: DVec3,
    /// This machine's origin and the server's at a time when both had the level in the same place. The two differ
    /// if the server had shifted before this machine joined.
    agreement: Option<(DVec3, DVec3)>,
    /// Whether the level has borne the agreement out, and for how many frames it has since spoken against it.
    is_confirmed: bool,
    doubts: u32,
    /// The origin of the newest snapshot, and its tick.
    newest: Option<(Tick, DVec3)>,
    /// Whether the server has shifted since this machine last did.
    is_server_ahead: bool,
    /// The length of the last shift or conversion, and the frame in which it was made.
    last_offset: Option<(f32, i64)>,
}

impl Origin {
    pub fn new(own: DVec3) -> Self {
        Self { own, ..Self::default() }
    }

    /// What still holds in a new connection, whose ticks may be lower.
    pub fn restarted(&self) -> Self {
        Self { agreement: self.agreement, ..Self::new(self.own) }
    }

    /// Takes this machine's new origin, and returns how far its world has moved.
    pub fn shift(&mut self, context: &Context, own: DVec3) -> Vec3 {
        let offset = (own - std::mem::replace(&mut self.own, own)).as_vec3();
        (self.is_server_ahead, self.last_offset) = (false, Some((offset.length(), context.frame)));
        offset
    }

    pub fn own(&self) -> DVec3 {
        self.own
    }

    /// This machine's origin as the server would count it.
    pub fn on_server(&self) -> DVec3 {
        self.agreement.map_or(self.own, |(own, theirs)| theirs + (self.own - own))
    }

    /// What to add to the position of the newest snapshot to have it here.
    fn offset(&self) -> Vec3 {
        self.newest.map_or(Vec3::ZERO, |(_, theirs)| (self.on_server() - theirs).as_vec3())
    }

    /// Whether the newest snapshots have to be converted, so that they cannot be predicted bit for bit.
    pub fn differs(&self) -> bool {
        self.offset() != Vec3::ZERO
    }

    /// Puts a snapshot that has just arrived in this machine's origin.
    pub fn convert(&mut self, context: &Context, mut snapshot: Snapshot) -> Snapshot {
        let theirs = snapshot.state.world_origin();
        if self.newest.is_none_or(|(tick, _)| tick <= snapshot.tick) {
            let old = self.newest.replace((snapshot.tick, theirs));
            self.is_server_ahead |= old.is_some_and(|(_, old)| old != theirs);
        }
        let offset = (self.on_server() - theirs).as_vec3();
        if self.agreement.is_none() || self.is_rounding(offset) {
            self.agreement = Some((self.own, theirs));
        } else {
            let position = snapshot.state.position + offset;
            snapshot.state.position = position.clamp(Vec3::splat(-MAX_MAGNITUDE), Vec3::splat(MAX_MAGNITUDE));
            self.last_offset = Some((offset.length(), context.frame));
        }
        if theirs != self.own {
            snapshot.state.set_world_origin(self.own);
        }
        snapshot
    }

    /// Whether a correction from one state to another only undoes the rounding that comes of a shift.
    pub fn explains(&self, context: &Context, old: &State, new: &State) -> bool {
        self.last_offset.is_some_and(|(length, frame)| {
            context.frame - frame <= context.config.ticks(ROUNDING_SECONDS).into()
                && old.position.distance(new.position)
                    <= DRIFT + DRIFT_SHARE * (length + new.position.length())
                && State { position: new.position, ..old.clone() }.is_close_for_rider(new)
        })
    }

    /// Whether there is more than one way in which the two levels may lie to each other.
    pub fn is_open_to_doubt(&self) -> bool {
        self.differs() || self.on_server() != self.own
    }

    /// Tests the agreement against the level, once a frame. `fits` says whether a character that stands on the server
    /// would stand here too, if its converted position were moved by so much. Returns that move, if it is to be made.
    ///
    /// A late joiner may have its level as the scene placed it, and either machine may load a new level.
    pub fn review(&mut self, context: &Context, mut fits: impl FnMut(Vec3) -> bool) -> Option<Vec3> {
        let (_, theirs) = self.newest?;
        let (offset, since_loading) = (self.offset(), (self.own - theirs).as_vec3());
        let is_right = fits(Vec3::ZERO);
        // A wide floor fits either way. The likelier story then decides.
        let has_caught_up = self.is_rounding(since_loading);
        let has_missed_shift = self.is_server_ahead && offset.length() <= UNNOTICED_SHIFT + SAME_ORIGIN;
        let better = if self.differs() && (!is_right || has_caught_up || has_missed_shift) && fits(-offset) {
            Some((self.own, theirs))
        } else {
            (!is_right && fits(since_loading - offset)).then_some((self.own, self.own))
        };
        self.is_confirmed |= is_right;
        self.doubts = if better.is_some() { self.doubts + 1 } else { 0 };
        let patience = if self.is_confirmed { context.config.ticks(DOUBT_SECONDS) } else { 0 };
        self.agreement = Some(better.filter(|_| self.doubts > patience)?);
        self.doubts = 0;
        Some(self.offset() - offset)
    }

    fn is_rounding(&self, offset: Vec3) -> bool {
        offset.length() <= SAME_ORIGIN + SAME_ORIGIN_SHARE * self.last_offset.map_or(0.0, |last| last.0)
    }
}
