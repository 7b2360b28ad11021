//! Making a step by moving into things and then out of them.

use glam::Vec3;

use super::Stride;
use super::response::is_obstacle;
use crate::Update;
use crate::collision::{SEAM, SLOP, Source};

/// A step that ends deeper than this share of the radius in an edge is made again in pieces, because a deep
/// contact's normal is not the one that the capsule really met.
const PIECE_DEPTH: f32 = 0.2;
/// A correction below this share of the radius changes a curved contact by less than a seam's height.
pub(super) const SMALL_CORRECTION: f32 = 0.03;
/// A buried character looks for free space at this many distances, half a radius apart.
const ESCAPE_RINGS: u32 = 16;

impl Update<'_> {
    /// Makes a step that ends at a share of the tick, and leaves the contacts at its end.
    pub(crate) fn move_and_depenetrate(&mut self, stride: Stride, end_time: f32) {
        let (from, start_time) = (self.walk.feet, self.walk.time);
        self.walk.time = end_time;
        self.touch(from + stride.total());
        if self.character.local.force_single_overlap_query {
            self.note_hits(false);
        }
        let contacts = &self.scratch.contacts;
        let piece_depth = self.walk.capsule.radius * PIECE_DEPTH;
        let edges = contacts.iter().filter(|contact| contact.gap < -piece_depth && !contact.on_face);
        let depth = edges
            .filter(|contact| is_obstacle(contacts, contact))
            .map(|contact| -contact.gap)
            .fold(0.0, f32::max);
        let pieces = ((depth / piece_depth) as u32 + 1).min(self.character.local.max_penetration_steps);
        if pieces <= 1 {
            return self.depenetrate(from, stride);
        }
        self.walk.feet = from;
        let stride = stride.scaled(1.0 / pieces as f32);
        for piece in (0..pieces).rev() {
            let from = self.walk.feet;
            self.walk.time = end_time - (end_time - start_time) * piece as f32 / pieces as f32;
            self.touch(from + stride.total());
            self.depenetrate(from, stride);
        }
    }

    /// Gets out of whatever the stride from `from` has run into. Each round solves the whole stride again
    /// against fresh contacts, so curved surfaces are closed in on from outside.
    pub(super) fn depenetrate(&mut self, from: Vec3, stride: Stride) {
        let radius = self.walk.capsule.radius;
        let (mut is_settled, mut is_crushed, mut last_free) = (true, false, None);
        for _ in 0..self.character.local.max_penetration_steps {
            if self
                .scratch
                .contacts
                .iter()
                .all(|contact| contact.gap >= -SLOP || contact.source == Source::Trigger)
            {
                (last_free, is_crushed) = (Some(self.walk.feet), false);
                if is_settled {
                    break;
                }
            }
            let response = self.respond(self.walk.feet, from, stride);
            (is_settled, is_crushed) = (response.is_exact, response.is_crushed);
            // No push is long enough to take the axis through a wall that is not yet among the contacts.
            let correction = (response.feet - self.walk.feet).clamp_length_max(self.longest_step());
            let trusted = if is_settled {
                self.contact_range()
            } else {
                self.contact_range().min(radius * SMALL_CORRECTION)
            };
            if correction.length_squared() <= trusted * trusted {
                self.nudge(correction);
                break;
            }
            self.touch(self.walk.feet + correction);
        }
        if self.depth() > SEAM {
            self.retreat(last_free.unwrap_or(from));
            is_crushed &= self.depth() > SEAM;
        }
        self.character.data_mut().is_crushed |= is_crushed;
    }

    /// Deals with a step that found no way out: goes back if that is better, and digs out if buried.
    fn retreat(&mut self, back: Vec3) {
        let (stuck, depth) = (self.walk.feet, self.depth());
        self.touch(back);
        if self.depth() >= depth - SLOP {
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
