//! Telling travel, however fast, from being put somewhere else.
//!
//! A move notes how far it has taken the character. Whatever else has changed the position is a placement, and one of
//! at least `teleport_threshold` is a teleport. So is an external delta that long, as no velocity explains it. Only the
//! simulating machine can know that, so it counts them in the state.

use glam::Vec3;

use super::Character;
use crate::collision::TOUCH;
use crate::data::{EventKind, Pass, State};
use crate::values::Tick;

/// What a state knows of its teleports. Two states of one tick that differ in it have one between them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Teleports {
    /// The last that was a command, and so is an event.
    commanded: Option<Tick>,
    placements: u32,
}

impl Teleports {
    pub fn of(state: &State) -> Self {
        let last = state.events.iter().rfind(|event| event.kind == EventKind::Teleported);
        Self { commanded: last.map(|event| event.tick), placements: state.placements() }
    }

    /// Whether there has been one since an earlier state, of the tick `then`.
    pub fn are_newer(self, earlier: Self, then: Tick) -> bool {
        self.commanded > Some(then) || self.placements != earlier.placements
    }
}

impl Character {
    /// Where the last tick, or a correction of it, left the character.
    pub(crate) fn last_position(&self) -> Vec3 {
        self.history.latest().map_or(&self.fixed, |record| &record.data).state.position
    }

    /// Starts from where the last tick ended, so that a write to the position since then is a placement.
    pub(super) fn begin_travel(&mut self) {
        let is_render = self.pass == Some(Pass::Render);
        self.progress.travel_end = if is_render { self.data().state.position } else { self.last_position() };
    }

    /// Changes the position in a way that is never a teleport.
    #[inline]
    pub(crate) fn travel_to(&mut self, position: Vec3) {
        let from = std::mem::replace(&mut self.data_mut().state.position, position);
        self.progress.travel_end += position - from;
    }

    /// Moves the feet within the body's frame, as a capsule that is resized about its middle does.
    #[doc(hidden)]
    pub fn shift_feet(&mut self, shift: Vec3) {
        let state = &mut self.data_mut().state;
        // Feet that reach down may end in a floor, which they have not entered from behind.
        if shift.y < 0.0 {
            state.set_passed_sheet(Vec3::ZERO);
        }
        let position = state.position + state.rotation() * shift;
        self.travel_to(position);
    }

    /// How far the running update has put the character from where its travel led.
    #[inline]
    pub(crate) fn placement(&self) -> Vec3 {
        self.data().state.position - self.progress.travel_end
    }

    /// Decides whether the update was a teleport.
    #[inline]
    pub(crate) fn end_travel(&mut self) {
        let (placement, start) = (self.placement(), self.progress.tick_start);
        let (threshold, data) = (self.local.teleport_threshold.max(TOUCH), self.data_mut());
        let is_far = |offset: Vec3| offset.length_squared() >= threshold * threshold;
        if placement.length_squared() > TOUCH * TOUCH {
            data.state.set_passed_sheet(Vec3::ZERO);
        }
        // A wall may have cut the delta short.
        let is_displaced = is_far(data.external.delta) && is_far(data.state.position - start);
        if !data.has_teleported && (is_far(placement) || is_displaced) {
            data.has_teleported = true;
            data.state.set_placements(data.state.placements().wrapping_add(1));
        }
    }
}
