//! A binding's part in an origin shift: telling whether its node has gone along, and following.

use glam::Vec3;
use kcc_core::Command;
use smallvec::SmallVec;

use super::Binding;
use super::sync::{is_unticked, origin_of};
use crate::engine::convert::Bridged;
use crate::mirror::NodeStep;

/// The last teleport that was asked for between two ticks.
#[derive(Clone, Copy, Default)]
pub(super) struct Teleport {
    /// How far it takes the node.
    step: Vec3,
    /// Whether the level had already been moved, so that its target is in the new origin.
    is_after_shift: bool,
}

impl Binding {
    /// The moves that the game may have meant for the node since its pose was last written.
    pub fn node_steps(&self) -> impl Iterator<Item = NodeStep> {
        self.unread_steps().into_iter().chain(self.teleport_steps())
    }

    /// Follows a shift of its world. With `is_taken` it goes along whatever has been done to its node.
    pub fn follow_shift(&self, offset: Vec3, is_taken: bool) {
        let Some(space) = self.life.space() else { return };
        let unread = self.unread_steps();
        let is_there = unread.iter().any(|step| step.is(offset));
        let is_teleported = !is_there && self.teleport_steps().iter().any(|step| step.is(offset));

        let mut character = self.character.borrow_mut();
        let target = character.requested_teleport();
        let is_after_shift = self.teleport.take().is_after_shift && target.is_some();
        character.set_world_origin(space.origin());
        // A client's characters are where the server has them in the level. The server's may be meant to stay.
        let is_the_servers = !character.role().has_state_authority() && !is_unticked(&character);
        if !(is_there || is_teleported || is_after_shift || is_taken || is_the_servers) {
            return;
        }
        // A write that was read before the shift was noticed has moved the node already.
        let is_there = is_there
            || is_teleported
                && self
                    .transform
                    .position()
                    .zip(target)
                    .is_some_and(|(node, target)| node.distance(target) < node.distance(target - offset));
        if is_teleported || is_after_shift {
            character.cancel_teleports();
        }
        character.shift(offset);
        if let Some(target) = target.filter(|_| is_after_shift && !is_teleported) {
            character.command(Command::Teleport(target)).ok();
        }
        drop(character);
        // Any other write is a teleport to a place in the new origin.
        if is_there || !unread.iter().any(|step| step.is_written) {
            self.transform.shift(&self.node, (!is_there).then_some(offset));
        }
    }

    /// Notes a teleport, which a shift that is yet to be noticed may have come before, or may turn out to be.
    pub(super) fn note_teleport(&self, step: Vec3) {
        if self.character.borrow().pass().is_none() {
            let is_after_shift = self.life.space().is_some_and(|space| space.sample_level().is_some());
            self.teleport.set(Teleport { step, is_after_shift });
        }
    }

    /// Whether a write inside an update is part of a shift. The world cannot change while it is being simulated in, so
    /// the update ends in the old origin, and the shift follows.
    pub(super) fn is_shift_in_update(&self, by: Vec3) -> bool {
        let Some(space) = self.life.space().filter(|_| self.character.borrow().pass().is_some()) else {
            return false;
        };
        let step = self.step(by, true);
        let is_shift = space.sample_level().is_some_and(|level| level.is_matched_by(&step));
        if is_shift {
            space.step_in_update.set(Some(step));
        }
        is_shift
    }

    /// How far the node is from the pose that it was given. A write may also have started from the simulated pose.
    fn unread_steps(&self) -> SmallVec<[NodeStep; 2]> {
        let Some(known) = self.transform.position() else { return SmallVec::new() };
        let (place, is_written) =
            (Vec3::core(self.node.get_global_position()), self.transform.is_written(&self.node));
        let character = self.character.borrow();
        let fixed = is_written.then(|| origin_of(character.fixed_pose(), &character.fixed.state).position);
        [known].into_iter().chain(fixed).map(|from| self.step(place - from, is_written)).collect()
    }

    /// The same for a teleport that is waiting.
    fn teleport_steps(&self) -> SmallVec<[NodeStep; 2]> {
        let character = self.character.borrow();
        let steps = character
            .requested_teleport()
            .map(|target| [self.teleport.get().step, target - character.fixed.state.position]);
        steps.into_iter().flatten().map(|by| self.step(by, true)).collect()
    }

    fn step(&self, by: Vec3, is_written: bool) -> NodeStep {
        NodeStep { from: self.transform.position().unwrap_or_default(), by, is_written }
    }
}
