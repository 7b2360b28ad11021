//! Getting out of colliders.

use glam::Vec3;

use super::Stride;
use crate::Update;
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

impl Update<'_> {
    /// Gets out of whatever the stride from `from` has ended in, or as far out as there is room for.
    pub(super) fn depenetrate(&mut self, from: Vec3, stride: Stride) {
        let mut is_crushed = false;
        for _ in 0..self.character.local.max_penetration_steps {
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
        // No push is long enough to take the axis through a wall that is not yet among the contacts.
        let correction = (response.feet - self.walk.feet).clamp_length_max(self.longest_step());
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

    /// Deals with a step that found no way out: goes back unless that is worse, and digs out if buried.
    fn retreat(&mut self, back: Vec3) {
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
                    return;
                }
            }
        }
        self.touch(buried);
    }

    /// The longest move that cannot take the capsule's axis through a surface.
    pub(crate) fn longest_step(&self) -> f32 {
        self.walk.capsule.radius * self.character.local.ccd_radius_multiplier
    }
}
