//! Cutting a move into CCD steps, and what is done before and after each.

use glam::Vec3;

use super::speculative::MAX_ROUNDS;
use super::{Movable, Mover, RISING, Stride, Walk, along_ground};
use crate::collision::SLOP;
use crate::data::Ground;
use crate::settings::{CcdMode, Features};
use crate::values::MAX_MAGNITUDE;

/// The most CCD steps in one move. A longer move is cut short, in either CCD mode: at the default radius and
/// 60 ticks a second, that is above 1,000 m/s.
const MAX_STEPS: f32 = 64.0;

/// Rolling over an edge is no stair if it rises by less than this a metre, as between the triangles of a hill.
const GENTLE_GRADE: f32 = 0.15;

impl<C: Movable> Mover<'_, C> {
    /// Starts measuring from where the character now is, with the settings that it now has.
    pub(crate) fn begin_walk(&mut self) {
        (*self.walk, *self.support) = (Walk::new(self.character.settings()), None);
        self.walk.locked_axes = self.character.locked_axes();
        if self.character.is_floating() {
            self.walk.min_ground_dot = f32::INFINITY;
        }
        self.scratch.near.reset(self.character.data().state.position);
        self.scratch.contacts.edit(Vec::clear);
    }

    /// Makes one step in the way that the CCD mode has it, and leaves the contacts at its end.
    pub(crate) fn slide(&mut self, stride: Stride, end_time: f32) {
        // A step outgrows its plan when one of two opposed velocities is blocked, or a processor adds to them.
        let longest = self.longest_step() + SLOP;
        let is_short = stride.total().length_squared() <= longest * longest;
        match self.ccd_mode() {
            None => self.move_and_depenetrate(stride, end_time),
            Some(CcdMode::Substep) if is_short => self.move_and_depenetrate(stride, end_time),
            Some(_) => self.move_speculatively(stride, end_time, MAX_ROUNDS),
        }
        self.end_passage_if_stuck();
        self.leave_wedge();
    }

    /// Standing, or pushing into a corner, ends within rounding of where it began and should end exactly there.
    pub(crate) fn hold_still(&mut self, from: Vec3) {
        let (moved, missed) = (self.walk.feet - from, self.walk.wanted - self.walk.feet);
        if moved.length_squared() < SLOP * SLOP && moved.length_squared() <= missed.length_squared() {
            self.nudge(-moved);
            self.walk.feet = from;
            self.publish();
        }
    }

    /// Writes the feet's place to the data.
    pub(crate) fn publish(&mut self) {
        self.walk.feet = self.walk.unlocked(self.walk.feet);
        self.character.travel_to(self.position());
    }

    pub(crate) fn position(&self) -> Vec3 {
        self.scratch.near.origin + self.walk.feet
    }

    pub(super) fn ccd_mode(&self) -> Option<CcdMode> {
        self.character.data().features.contains(Features::CCD).then_some(self.character.settings().ccd_mode)
    }

    /// Decides on the number of steps, and the share of the move that each makes.
    pub(crate) fn plan(&mut self, delta: Vec3) -> (u32, f32) {
        let longest = self.longest_step();
        let own_steps = delta.length() / longest;
        let allowed = if own_steps > MAX_STEPS { MAX_STEPS / own_steps } else { 1.0 };
        if self.world.has_movers() {
            let path = self.walk.capsule.bounds(Vec3::ZERO).swept(delta * allowed).grown(longest);
            self.walk.mover_reach = self.mover_reach(path).unwrap_or(0.0);
        }
        match self.ccd_mode() {
            None => (1, 1.0),
            Some(CcdMode::Speculative) => {
                self.walk.span = own_steps.ceil().clamp(1.0, MAX_STEPS);
                (1, allowed)
            }
            // Answering the usual case outright lets the processor go on before it has finished the divisions.
            Some(CcdMode::Substep) if own_steps < 1.0 && self.walk.mover_reach == 0.0 => (1, 1.0),
            Some(CcdMode::Substep) => {
                let steps =
                    (own_steps.min(MAX_STEPS) + (self.walk.mover_reach / longest).min(MAX_STEPS)) as u32 + 1;
                (steps, allowed / steps as f32)
            }
        }
    }

    /// Aims the step along the ground, unless the character is on its way up. A `given` stride is made in place of
    /// what the velocities would make.
    pub(crate) fn begin_step(
        &mut self,
        seconds: f32,
        given: Option<Stride>,
        own: Vec3,
        carried: Vec3,
    ) -> Stride {
        let (base, walk) = (self.position(), &mut *self.walk);
        let (data, up) = (self.character.data_mut(), walk.capsule.up);
        let lift = up * walk.height(own);
        let is_rising = walk.height(data.state.dynamic_velocity) > RISING || walk.height(own) > SLOP;
        // After a change of the up direction, what was ground may be a wall.
        walk.footing = data.state.ground.filter(|ground| !is_rising && walk.height(ground.normal) > 0.0);
        let mut dynamic = data.state.dynamic_velocity;
        if let Some(ground) = walk.footing {
            data.state.kinematic_velocity = along_ground(data.state.kinematic_velocity, ground.normal, up);
            dynamic = along_ground(walk.level(dynamic), ground.normal, up);
        }
        let Stride { kinematic, dynamic } = given.unwrap_or(Stride {
            kinematic: data.state.kinematic_velocity * seconds,
            dynamic: dynamic * seconds,
        });
        let stride = Stride {
            kinematic: walk.unlocked(kinematic + (own - lift)),
            dynamic: walk.unlocked(dynamic + lift + carried),
        };
        (walk.start, walk.wanted) = (walk.feet + carried, walk.feet + stride.total());
        walk.base = walk.height(walk.start) + walk.footing.map_or(0.0, |ground| ground.level);
        (data.base_position, data.desired_position, data.delta_time) = (base, base + stride.total(), seconds);
        stride
    }

    pub(crate) fn end_step(&mut self) {
        self.clip_velocities();
        let (walk, data) = (&self.walk, self.character.data_mut());
        if let (Some(before), Some(after)) = (walk.footing, data.state.ground) {
            // Rise that neither slope accounts for is a stair's.
            let moved = walk.feet - walk.start;
            let off = |ground: Ground| ground.normal.dot(moved) / walk.height(ground.normal);
            let (first, last) = (off(before), off(after));
            if first * last > 0.0 {
                let (rise, run) =
                    (if first.abs() < last.abs() { first } else { last }, walk.level(moved).length());
                let gentle = if before.on_edge || after.on_edge { run * GENTLE_GRADE } else { run };
                if rise.abs() > gentle {
                    data.step_rise += rise;
                }
            }
        }
    }

    /// Moves a character that has no collider.
    pub(crate) fn pass_through(&mut self, delta: Vec3) {
        let data = self.character.data_mut();
        let (from, to) = (data.state.position, data.state.position + delta);
        (data.base_position, data.desired_position, data.state.ground) = (from, to, None);
        self.character.travel_to(to);
        self.begin_walk();
    }
}

/// Keeps a NaN or an overflow that a processor has written out of the solver.
pub(crate) fn bounded(vector: Vec3) -> Vec3 {
    if vector.length_squared() <= MAX_MAGNITUDE * MAX_MAGNITUDE {
        vector
    } else {
        Vec3::select(vector.is_nan_mask(), Vec3::ZERO, vector)
            .clamp(Vec3::splat(-MAX_MAGNITUDE), Vec3::splat(MAX_MAGNITUDE))
    }
}
