//! One move, as the list of its steps.

use glam::Vec3;

use super::{Stage, Update};
use crate::collision::TOUCH;
use crate::movement::{Movable, bounded};
use crate::settings::BodyShape;

impl Update<'_> {
    /// Moves the character by its velocities over `seconds`, plus a displacement of its own and a platform's.
    pub(super) fn travel(&mut self, seconds: f32, own: Vec3, carried: Vec3) {
        let state = &mut self.character.data_mut().state;
        state.kinematic_velocity = bounded(state.kinematic_velocity);
        state.dynamic_velocity = bounded(state.dynamic_velocity);
        let (own, carried) = (bounded(own), bounded(carried));
        let delta = (state.kinematic_velocity + state.dynamic_velocity) * seconds + own + carried;
        if self.character.settings.shape == BodyShape::None {
            self.mover().pass_through(delta);
            return self.run(Stage::AfterMoveStep);
        }

        self.mover().begin_walk();
        let (steps, share) = self.mover().plan(delta);
        for step in 1..=steps {
            let mut mover = self.mover();
            mover.walk.ahead = delta * (share * (steps + 1 - step) as f32);
            let from = mover.walk.feet;
            let stride = mover.begin_step(seconds * share, own * share, carried * share);
            mover.slide(stride, step as f32 / steps as f32);
            mover.find_ground(TOUCH);
            mover.publish();

            self.run(Stage::AfterMoveStep);

            let mut mover = self.mover();
            if mover.character.data().state.position != mover.position() {
                // A processor has put the character somewhere else, which ends the move.
                mover.begin_walk();
                mover.walk.time = 1.0;
                mover.touch(Vec3::ZERO);
                break;
            }
            mover.hold_still(from);
            mover.end_step();
            if step < steps {
                mover.note_hits(true);
            }
        }
        if !self.character.local.force_single_overlap_query {
            self.mover().note_hits(false);
        }
        let data = self.character.data_mut();
        data.delta_time = data.update_delta_time;
    }
}
