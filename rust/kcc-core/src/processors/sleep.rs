//! Skipping the ticks of a character that stands still.
//!
//! A tick is a pure function. So once one has changed nothing, the next will not either for as long as all that it
//! read stays the same. Sleeping therefore saves time and can never change a result.

use glam::Vec3;

use super::Update;
use crate::character::{Sleep, SleepKey};
use crate::collision::{BodyId, Bounds};
use crate::data::{External, Pass};

impl Update<'_> {
    /// What the coming stages would read, if nothing is acting on the character.
    #[inline]
    pub(super) fn sleep_key(&self) -> Option<SleepKey> {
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
        state.ground.filter(|_| is_quiet).map(|ground| SleepKey {
            position: state.position,
            ground,
            signs: velocities.map(Vec3::is_negative_bitmask),
            settings: (character.settings, character.local),
            added_local: character.added_local,
            added: (!state.variables.is_empty()).then(|| (state.added_state(), state.added_settings())),
            overrides: (data.gravity, data.features, data.built_ins),
            seconds: data.update_delta_time,
            body: self.body,
            level: self.world.revision(),
        })
    }

    /// Does all that the stages would do, if they are known to change nothing.
    pub(super) fn sleep_through(&mut self, key: &SleepKey) -> bool {
        let Some(sleep) = self.character.sleep.as_ref() else { return false };
        if sleep.key != *key || !self.is_calm(sleep.watched) {
            return false;
        }
        let data = &mut self.character.fixed;
        data.hits.extend_from_slice(&sleep.hits);
        data.delta_time = data.update_delta_time;
        (data.kinematic_direction, data.kinematic_tangent, data.real_velocity) = Default::default();
        (data.base_position, data.desired_position) = (key.position, key.position);
        true
    }

    /// Remembers a tick that began with this key, if it has ended with the same.
    pub(super) fn fall_asleep(&mut self, key: SleepKey) {
        let (data, near) = (self.character.data(), &self.scratch.near);
        let around =
            self.walk.capsule.bounds(Vec3::ZERO).grown(self.walk.capsule.radius + key.ground.distance);
        let watched = near.searched.union(around).shifted(near.origin).padded();
        let has_processor = |&hit: &BodyId| self.world.body(hit).is_some_and(|body| body.has_processor);
        let is_uneventful =
            !(data.is_crushed || data.is_snapping_to_ground || data.hits.iter().any(has_processor));
        if is_uneventful && self.is_calm(watched) && self.sleep_key().as_ref() == Some(&key) {
            self.character.sleep = Some(Box::new(Sleep { key, watched, hits: data.hits.clone() }));
        }
    }

    fn is_calm(&self, bounds: Bounds) -> bool {
        self.world.is_calm(bounds, &self.character.as_crowd_member(self.body.unwrap_or_default()))
    }
}
