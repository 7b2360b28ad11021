//! A floating origin: following a shift of the whole level, before its writes are taken for teleports.

use kcc_net::WorldId;

use super::Simulation;
use crate::engine::convert::Bridged;
use crate::mirror::Space;

/// What has run since the level was last looked at.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Since {
    /// The game's own scripts, so the characters' nodes show which of them have gone along.
    Scripts,
    /// The characters' ticks, which have written their nodes.
    Ticks,
}

impl Simulation {
    /// Call it before the characters' transforms are read or written, whenever a script may have run.
    pub(super) fn follow_shifts(&self, since: Since) {
        if !self.is_busy() {
            self.spaces.all().iter().for_each(|space| self.follow_shift(space, since));
        }
    }

    fn follow_shift(&self, space: &Space, since: Since) {
        let step_in_update = space.step_in_update.take();
        let Some(level) = space.sample_level() else { return };
        let roster = self.roster.all();
        let bindings = roster.iter().filter(|binding| binding.life.is_in(space));
        let steps = bindings.clone().flat_map(|binding| binding.node_steps()).chain(step_in_update);
        let Some(shift) = space.confirm_shift(&level, steps) else { return };

        self.platforms.follow_shift(shift.offset.engine());
        space.shift(&shift);
        let takes_all = step_in_update.is_some() || since == Since::Ticks && shift.is_beyond_doubt;
        bindings.for_each(|binding| binding.follow_shift(shift.offset, takes_all));
        let entities = self.entities.all();
        entities
            .iter()
            .filter(|each| each.is_in(space))
            .for_each(|each| each.follow_shift(shift.offset, space.origin()));
        self.entities.hitboxes.follow_shift(space, shift.offset);
        self.session.borrow_mut().shift(WorldId(space.id), space.origin());
    }
}
