//! When a moving capsule first touches something.

use std::ops::RangeInclusive;

use glam::Vec3;

use super::{Capsule, Contact, Neighborhood, SEAM, SLOP};

/// The most advances towards one primitive. A face takes one, and a graze halves its distance with each.
pub(super) const MAX_ADVANCES: u32 = 96;
/// The most that a mover may turn in one advance, in radians, as its contact plane holds only nearby.
pub(crate) const MAX_TURN: f32 = 0.05;
/// The furthest that a capsule advances past a one-sided triangle that it is behind, as a share of its radius.
pub(super) const BLIND_ADVANCE: f32 = 0.5;

/// A straight move of the feet between two times in the tick.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Path {
    pub from: Vec3,
    pub delta: Vec3,
    pub times: [f32; 2],
}

impl Path {
    /// A move during which the world stands still.
    pub fn instant(from: Vec3, delta: Vec3, time: f32) -> Self {
        Self { from, delta, times: [time; 2] }
    }

    pub fn time(&self, share: f32) -> f32 {
        self.times[0] + (self.times[1] - self.times[0]) * share
    }
}

/// The first touch along a path.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Impact {
    /// How far along the path it is, from 0 to 1.
    pub share: f32,
    /// How far along it the capsule is deeper in than any seam is high.
    pub sunk: f32,
    pub contact: Contact,
}

impl Neighborhood {
    /// The first solid candidate that the path runs into.
    pub fn sweep(&self, capsule: &Capsule, path: &Path) -> Option<Impact> {
        self.solids()
            .fold(None, |first, index| self.impact_before(index, capsule, path, first.as_ref()).or(first))
    }

    /// Where the path runs into one candidate. Merely brushing past it does not count.
    pub fn impact(&self, index: u32, capsule: &Capsule, path: &Path) -> Option<Impact> {
        self.impact_before(index, capsule, path, None)
    }

    /// The same, unless another impact comes first.
    #[inline]
    fn impact_before(
        &self,
        index: u32,
        capsule: &Capsule,
        path: &Path,
        other: Option<&Impact>,
    ) -> Option<Impact> {
        let shares = 0.0..=other.map_or(1.0, |other| other.share);
        let (share, contact) = self.advance(index, capsule, path, shares, 0.0)?;
        if other.is_some_and(|other| {
            share.total_cmp(&other.share).then_with(|| contact.order(&other.contact)).is_ge()
        }) {
            return None;
        }
        let (sunk, _) = self.advance(index, capsule, path, share..=1.0, contact.gap.min(0.0) - SEAM)?;
        Some(Impact { share, sunk, contact })
    }

    /// The most by which a path can bring the capsule and one candidate nearer.
    #[inline]
    pub(super) fn closing_distance(&self, index: u32, capsule: &Capsule, path: &Path) -> f32 {
        let motion = self.motion(index).filter(|_| path.times[1] > path.times[0]);
        path.delta.length()
            + motion.map_or(0.0, |motion| motion.reach(capsule.bounds(path.from).swept(path.delta)))
    }

    /// Follows the path over some `shares` of it, until the gap to one candidate is down to `level`.
    ///
    /// The candidate is convex, so it lies wholly behind its contact plane: the capsule can safely go as far as
    /// that plane and measure again. A plane that it never reaches proves a miss.
    pub fn advance(
        &self,
        index: u32,
        capsule: &Capsule,
        path: &Path,
        shares: RangeInclusive<f32>,
        level: f32,
    ) -> Option<(f32, Contact)> {
        let duration = path.times[1] - path.times[0];
        let motion = self.motion(index).filter(|_| duration > 0.0);
        let turn = motion.map_or(0.0, |motion| motion.turn.length() * duration);
        let length = self.closing_distance(index, capsule, path);
        let (mut share, end) = shares.into_inner();
        for _ in 0..MAX_ADVANCES {
            let (feet, time) = (path.from + path.delta * share, path.time(share));
            let range = length * (1.0 - share) + SLOP;
            let step = match self.contact(index, capsule, feet, time, range) {
                Some(contact) if contact.gap <= level + SLOP => return Some((share, contact)),
                Some(contact) => {
                    let closing = contact.normal.dot(contact.stride * duration - path.delta);
                    if closing > 0.0 { (contact.gap - level) / closing } else { f32::INFINITY }
                }
                // From behind, a one-sided triangle gives no contact, yet the path may come round to its front.
                None => {
                    self.clearance(index, capsule, feet, time, range)?.max(capsule.radius * BLIND_ADVANCE)
                        / length
                }
            };
            share += step.min(MAX_TURN / turn);
            if share > end {
                return None;
            }
        }
        None
    }
}
