//! The moves that the game's own logic may make between the begin and the rest of an update.

use crate::character::{Character, Phase};
use crate::collision::World;
use crate::data::Context;
use crate::movement::Scratch;
use crate::processors::{Behavior, Update};

#[doc(hidden)]
impl Character {
    /// Whether the game's own logic is running, and no stage is: the only time for the two methods below.
    pub fn can_slide(&self) -> bool {
        self.pass.is_some() && matches!(self.progress.phase, Phase::Begun | Phase::Slid)
    }

    /// Whether that logic has made a move in the running update.
    pub fn has_slid(&self) -> bool {
        self.progress.phase == Phase::Slid
    }

    /// Moves by the dynamic velocity, now.
    pub fn move_and_slide(&mut self, world: &World, behavior: &dyn Behavior, scratch: &mut Scratch) {
        self.in_running_update(world, behavior, scratch, |update| update.slide());
    }

    /// Pulls the character down to a floor within `snap_distance`, now.
    pub fn apply_floor_snap(&mut self, world: &World, behavior: &dyn Behavior, scratch: &mut Scratch) {
        self.in_running_update(world, behavior, scratch, |update| update.snap_to_floor());
    }

    fn in_running_update(
        &mut self,
        world: &World,
        behavior: &dyn Behavior,
        scratch: &mut Scratch,
        run: fn(&mut Update),
    ) {
        if self.can_slide() {
            let context =
                Context { body: self.progress.body, ..Context::new(world, self.data().update_delta_time) };
            run(&mut Update::new(self, &context, behavior, scratch));
        }
    }
}
