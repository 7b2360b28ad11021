//! Skipping the ticks of a character that stands still.
//!
//! A tick is a pure function. So once one has changed nothing, the next will not either for as long as all that it
//! read stays the same. Sleeping therefore saves time and can never change a result.

use glam::Vec3;
use smallvec::SmallVec;

use super::Update;
use crate::character::Pass;
use crate::collision::{Bounds, Revision};
use crate::data::{External, Ground};
use crate::settings::{BuiltIns, Features};
use crate::{BodyId, LocalSettings, Settings};

/// All that the tick of a character with no velocity, input or processor reads, apart from what moves near it.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Repose {
    position: Vec3,
    ground: Ground,
    /// Which parts of the velocities are negative zeros, which a tick may make positive.
    signs: [u32; 2],
    settings: (Settings, LocalSettings),
    overrides: (Vec3, Features, BuiltIns),
    seconds: f32,
    body: Option<BodyId>,
    level: Revision,
}

/// A tick that changed nothing.
#[derive(Clone, Debug)]
pub(crate) struct Sleep {
    repose: Repose,
    /// All that the tick searched, in world space.
    watched: Bounds,
    hits: SmallVec<[BodyId; 4]>,
}

impl Update<'_> {
    /// What the coming stages would read, if nothing is acting on the character.
    #[inline]
    pub(super) fn repose(&self) -> Option<Repose> {
        let (character, data) = (&*self.character, self.character.data());
        let state = &data.state;
        let velocities = [state.kinematic_velocity, state.dynamic_velocity];
        let is_quiet = state.input_direction == Vec3::ZERO
            && velocities == [Vec3::ZERO; 2]
            && (data.external, data.jump_impulse) == (External::default(), Vec3::ZERO)
            && (state.coyote_left, state.jump_buffer_left) == (0.0, 0.0)
            && data.was_grounded
            && state.anchor.is_none()
            && state.interactions.is_empty()
            && self.processors.is_empty()
            && character.pass() != Some(Pass::Render)
            && !self.behavior.filters_collisions();
        state.ground.filter(|_| is_quiet).map(|ground| Repose {
            position: state.position,
            ground,
            signs: velocities.map(Vec3::is_negative_bitmask),
            settings: (character.settings, character.local),
            overrides: (data.gravity, data.features, data.built_ins),
            seconds: data.update_delta_time,
            body: self.body,
            level: self.world.revision(),
        })
    }

    /// Does all that the stages would do, if they are known to change nothing.
    pub(super) fn sleep_through(&mut self, repose: &Repose) -> bool {
        let Some(sleep) = self.character.sleep.as_ref() else { return false };
        if sleep.repose != *repose || !self.is_calm(sleep.watched) {
            return false;
        }
        let data = &mut self.character.fixed;
        data.hits.extend_from_slice(&sleep.hits);
        data.delta_time = data.update_delta_time;
        (data.kinematic_direction, data.kinematic_tangent, data.real_velocity) = Default::default();
        (data.base_position, data.desired_position) = (repose.position, repose.position);
        true
    }

    /// Remembers a tick that began in this repose, if it has ended in it too.
    pub(super) fn fall_asleep(&mut self, repose: Repose) {
        let (data, near) = (self.character.data(), &self.scratch.near);
        let around =
            self.walk.capsule.bounds(Vec3::ZERO).grown(self.walk.capsule.radius + repose.ground.distance);
        let watched = near.searched.union(around).shifted(near.origin).padded();
        let has_processor = |&hit: &BodyId| self.world.body(hit).is_some_and(|body| body.has_processor);
        let is_uneventful =
            !(data.is_crushed || data.is_snapping_to_ground || data.hits.iter().any(has_processor));
        if is_uneventful && self.is_calm(watched) && self.repose().as_ref() == Some(&repose) {
            self.character.sleep = Some(Sleep { repose, watched, hits: data.hits.clone() });
        }
    }

    fn is_calm(&self, bounds: Bounds) -> bool {
        self.world.is_calm(bounds, &self.character.as_crowd_member(self.body.unwrap_or_default()))
    }
}
