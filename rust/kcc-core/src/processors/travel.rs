//! One move, as the list of its steps.

use glam::Vec3;

use super::{Stage, Update};
use crate::collision::TOUCH;
use crate::data::Pass;
use crate::movement::{Movable, Stride, bounded};
use crate::settings::BodyShape;

/// What moves the character in one travel.
#[derive(Clone, Copy, Default)]
pub(super) struct Drive {
    /// For how long the velocities act.
    pub seconds: f32,
    /// A displacement to make in place of the velocities', which are then left as they are.
    pub stride: Option<Stride>,
    /// A further displacement of the character's own.
    pub own: Vec3,
    /// A platform's.
    pub carried: Vec3,
    /// Whether an earlier travel has seen the movers through this tick, so that they now stand at its end.
    pub movers_have_moved: bool,
}

impl Update<'_> {
    pub(super) fn travel(
        &mut self,
        Drive { seconds, stride: given, own, carried, movers_have_moved }: Drive,
    ) {
        self.mover().begin_walk();
        if self.character.pass() != Some(Pass::Render)
            && !std::mem::replace(&mut self.character.progress.base.has_travelled, true)
        {
            self.walk.carry = self.body.map_or(Vec3::ZERO, |body| self.world.carry_of(body).stride);
        }
        self.limit_velocities();
        let (own, carried) = (self.walk.unlocked(bounded(own)), self.walk.unlocked(bounded(carried)));
        let state = &self.character.data().state;
        let driven =
            given.map_or((state.kinematic_velocity + state.dynamic_velocity) * seconds, Stride::total);
        let delta = driven + own + carried;
        if self.character.settings.shape == BodyShape::None {
            self.mover().pass_through(delta);
            return self.run(Stage::AfterMoveStep);
        }

        self.walk.time = if movers_have_moved { 1.0 } else { 0.0 };
        let (steps, share) = self.mover().plan(delta);
        for step in 1..=steps {
            let mut mover = self.mover();
            mover.walk.ahead = delta * (share * (steps + 1 - step) as f32);
            let from = mover.walk.feet;
            let given = given.map(|stride| stride.scaled(share));
            let stride = mover.begin_step(seconds * share, given, own * share, carried * share);
            mover.slide(stride, if movers_have_moved { 1.0 } else { step as f32 / steps as f32 });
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
            let state = &mover.character.data().state;
            let velocities = (state.kinematic_velocity, state.dynamic_velocity);
            mover.end_step();
            if given.is_some() {
                let state = &mut mover.character.data_mut().state;
                (state.kinematic_velocity, state.dynamic_velocity) = velocities;
            }
            if step < steps {
                mover.note_hits(true);
            }
        }
        if !self.character.local.force_single_overlap_query {
            self.mover().note_hits(false);
        }
        self.note_footing();
        if self.walk.is_locked() {
            self.limit_velocities();
        }
        let data = self.character.data_mut();
        data.delta_time = data.update_delta_time;
    }

    fn limit_velocities(&mut self) {
        let state = &mut self.character.data_mut().state;
        state.kinematic_velocity = self.walk.unlocked(bounded(state.kinematic_velocity));
        state.dynamic_velocity = self.walk.unlocked(bounded(state.dynamic_velocity));
    }
}
