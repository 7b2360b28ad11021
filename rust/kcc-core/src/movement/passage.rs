//! Passing through a one-sided surface from behind, which may take many ticks.
//!
//! Feet in such a surface look the same whether they came from behind or sank in, so the state remembers its normal.

use glam::Vec3;

use super::{Movable, Mover};
use crate::collision::{Passage, Place, TOUCH};
use crate::data::State;

impl<C: Movable> Mover<'_, C> {
    /// Decides which surfaces a stride passes through. The neighbourhood must cover it.
    #[inline]
    pub(super) fn pass_sheets(&mut self, stride: Vec3) {
        let before = self.character.data().state.passage();
        let after = self.leave_out_sheets(before, stride);
        if after != before {
            self.character.data_mut().state.set_passage(after);
        }
    }

    /// Takes the surface that the last move ended in out of a new neighbourhood, so that nothing takes it for ground.
    #[inline]
    pub(super) fn resume_passage(&mut self) {
        if let passage @ Passage::Through(_) = self.character.data().state.passage() {
            self.leave_out_sheets(passage, Vec3::ZERO);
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
    fn leave_out_sheets(&mut self, last: Passage, stride: Vec3) -> Passage {
        // A character that has been put here may be in another surface, and not from behind.
        let is_placed = matches!(last, Passage::Through(_)) && self.character.placement().length() > TOUCH;
        let walk = &*self.walk;
        let place = Place { capsule: &walk.capsule, feet: walk.feet, time: walk.time };
        let reach = || stride.length() + walk.mover_reach + walk.capsule.radius;
        self.scratch.near.leave_out_sheets(place, reach, if is_placed { Passage::Clear } else { last })
    }
}

impl State {
    #[inline]
    fn passage(&self) -> Passage {
        match self.passed_sheet() {
            Vec3::ZERO if self.is_in_mesh() => Passage::Buried,
            Vec3::ZERO => Passage::Clear,
            normal => Passage::Through(normal),
        }
    }

    fn set_passage(&mut self, passage: Passage) {
        self.set_passed_sheet(if let Passage::Through(normal) = passage { normal } else { Vec3::ZERO });
        self.set_is_in_mesh(passage == Passage::Buried);
    }
}
