//! Getting out of colliders.

use glam::Vec3;

use super::{Movable, Mover, Stride};
use crate::collision::{SEAM, SLOP, Source};

/// A correction below this share of the radius changes a curved contact by less than a seam's height.
const SMALL_CORRECTION: f32 = 0.03;
/// A buried character looks for free space at this many distances, half a radius apart.
const ESCAPE_RINGS: u32 = 16;

/// What one push out of the contacts has done.
#[derive(PartialEq)]
pub(super) enum Progress {
    /// It has gone far enough to have new contacts.
    Moved,
    /// The contacts at hand were enough.
    Settled,
    /// The level leaves no room.
    Crushed,
}

impl<C: Movable> Mover<'_, C> {
    /// Gets out of whatever the stride from `from` has ended in, or as far out as there is room for.
    pub(super) fn depenetrate(&mut self, from: Vec3, stride: Stride) {
        let mut is_crushed = false;
        for _ in 0..self.character.local().max_penetration_steps {
            if self.is_clear() {
                return;
            }
            let before = self.walk.feet;
            let progress = self.push_out(from, stride);
            is_crushed = progress == Progress::Crushed;
            if progress == Progress::Settled || self.walk.feet.distance_squared(before) < SLOP * SLOP {
                break;
            }
        }
        if self.depth() > SEAM && self.scratch.contacts.iter().any(|contact| contact.source != Source::Still)
        {
            self.leave_level();
        }
        if self.depth() > SEAM {
            self.retreat(from);
        }
        self.character.data_mut().is_crushed |= is_crushed && !self.is_clear();
    }

    pub(super) fn is_clear(&self) -> bool {
        self.scratch.contacts.iter().all(|contact| contact.gap >= -SLOP || contact.source == Source::Trigger)
    }

    /// Solves the stride against the contacts, and goes where that leads.
    pub(super) fn push_out(&mut self, from: Vec3, stride: Stride) -> Progress {
        let response = self.respond(from, stride);
        let correction = self.safe_part(response.feet - self.walk.feet);
        let curved = self.walk.capsule.radius * SMALL_CORRECTION;
        let trusted = self.contact_range().min(if response.is_exact { f32::INFINITY } else { curved });
        let is_settled = correction.length_squared() <= trusted * trusted;
        if is_settled {
            self.nudge(correction)
        } else {
            self.touch(self.walk.feet + correction)
        }
        match (response.is_crushed, is_settled) {
            (true, _) => Progress::Crushed,
            (false, true) => Progress::Settled,
            (false, false) => Progress::Moved,
        }
    }

    /// As much of a push as cannot take the axis through a wall, whether or not that is among the contacts yet.
    fn safe_part(&self, push: Vec3) -> Vec3 {
        let (radius, longest) = (self.walk.capsule.radius, self.longest_step());
        let push = push.clamp_length_max(longest);
        let ahead = self.scratch.contacts.iter().filter(|contact| {
            contact.source == Source::Still && contact.gap > -radius && contact.normal.dot(push) < -SLOP
        });
        let shares =
            ahead.map(|contact| (contact.gap + radius.midpoint(longest)) / -contact.normal.dot(push));
        push * shares.fold(1.0, f32::min).max(0.0)
    }

    /// Gets out of the still colliders alone. A mover that presses on the capsule undoes each push out of a curved one.
    fn leave_level(&mut self) {
        for _ in 0..self.character.local().max_penetration_steps {
            self.scratch.contacts.edit(|all| all.retain(|contact| contact.source == Source::Still));
            if self.is_clear() || self.push_out(self.walk.feet, Stride::default()) != Progress::Moved {
                break;
            }
        }
        self.touch(self.walk.feet);
    }

    /// Deals with a step that found no way out: goes back unless that is worse, and digs out if buried.
    pub(super) fn retreat(&mut self, back: Vec3) {
        let (stuck, depth) = (self.walk.feet, self.depth());
        self.touch(back);
        if self.depth() > depth + SLOP {
            self.touch(stuck);
        }
        // One that stands on the ground was not put here but closed in on, and must not be thrown through a wall.
        if self.depth() >= self.walk.capsule.radius && !self.character.data().was_grounded {
            self.escape();
        }
    }

    /// Finds free space near a character that is inside several colliders, each of which points into another.
    fn escape(&mut self) {
        let (buried, capsule) = (self.walk.feet, self.walk.capsule);
        let (x, z) = capsule.up.any_orthonormal_pair();
        for ring in 1..=ESCAPE_RINGS {
            for direction in [capsule.up, x, -x, z, -z] {
                self.touch(buried + direction * (capsule.radius * 0.5 * ring as f32));
                if self.depth() <= SEAM {
                    return self.character.note_placement(self.walk.feet - buried);
                }
            }
        }
        self.touch(buried);
    }

    /// The longest move that cannot take the capsule's axis through a surface.
    pub(crate) fn longest_step(&self) -> f32 {
        self.walk.capsule.radius * self.character.local().ccd_radius_multiplier
    }
}
