//! Passing through a one-sided surface from behind, which may take many ticks.
//!
//! Feet in such a surface look the same whether they came from behind or sank in, so the state remembers its normal.

use glam::Vec3;

use super::{Movable, Mover};
use crate::collision::{Place, TOUCH};

impl<C: Movable> Mover<'_, C> {
    /// Decides which surfaces a stride passes through. The neighbourhood must cover it.
    #[inline]
    pub(super) fn pass_sheets(&mut self, stride: Vec3) {
        let before = self.character.data().state.passed_sheet();
        let after = self.leave_out_sheets(before, stride);
        if after != before {
            self.character.data_mut().state.set_passed_sheet(after);
        }
    }

    /// Takes the surface that the last move ended in out of a new neighbourhood, so that nothing takes it for ground.
    #[inline]
    pub(super) fn resume_passage(&mut self) {
        let passing = self.character.data().state.passed_sheet();
        if passing != Vec3::ZERO {
            self.leave_out_sheets(passing, Vec3::ZERO);
        }
    }

    /// A step that has ended inside the level must not go on through that as well.
    #[inline]
    pub(super) fn end_passage_if_stuck(&mut self) {
        if self.scratch.near.has_passed_sheets() && self.depth() > TOUCH {
            self.character.data_mut().state.set_passed_sheet(Vec3::ZERO);
        }
    }

    #[inline]
    fn leave_out_sheets(&mut self, passing: Vec3, stride: Vec3) -> Vec3 {
        // A character that has been put here may be in another surface, and not from behind.
        let is_placed = passing != Vec3::ZERO && self.character.placement().length() > TOUCH;
        let walk = &*self.walk;
        let place = Place { capsule: &walk.capsule, feet: walk.feet, time: walk.time };
        let reach = || stride.length() + walk.mover_reach + walk.capsule.radius;
        self.scratch.near.leave_out_sheets(place, reach, if is_placed { Vec3::ZERO } else { passing })
    }
}
