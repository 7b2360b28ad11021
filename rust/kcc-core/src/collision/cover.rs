//! Whether another surface covers the edge that a contact is on.

use std::ops::Range;

use glam::Vec3;

use super::{Contact, SEAM, SLOP, Source};

/// How many contacts make a patch of the lowest level.
const LEAF_SIZE: usize = 8;
/// How many patches make one of the next level.
const BRANCHES: usize = 4;

/// Whether an edge is no nearer than another contact, and does not rise above that one's plane.
#[inline]
pub(super) fn covers(other: &Contact, edge: &Contact) -> bool {
    // A mover that has sunk into the capsule may have to yield, and then protects it from nothing.
    let holds = other.source == Source::Still
        || other.source == Source::Mover && (edge.source != Source::Still || other.gap >= -SEAM);
    holds && other.gap <= edge.gap + allowance(other) && other.normal.dot(edge.point - other.point) <= SEAM
}

/// How much further away than an edge a contact may be, and still cover it.
#[inline]
fn allowance(contact: &Contact) -> f32 {
    if contact.on_face { SEAM } else { -SEAM }
}

/// Bounds on the planes of some neighbouring contacts, measured from one of them.
#[derive(Clone, Copy, Debug)]
struct Patch {
    normal: Vec3,
    point: Vec3,
    /// The most by which their normals differ from this one.
    spread: f32,
    /// The least height of this point over their planes.
    lift: f32,
    /// They cover no edge with a smaller gap.
    least_gap: f32,
}

impl Patch {
    fn of(contacts: &[Contact], indices: &[u32]) -> Self {
        let Contact { normal, point, .. } = contacts[indices[indices.len() / 2] as usize];
        let (mut spread_squared, mut lift, mut least_gap) = (0.0_f32, 0.0_f32, f32::INFINITY);
        for contact in indices.iter().map(|&index| &contacts[index as usize]) {
            spread_squared = spread_squared.max(contact.normal.distance_squared(normal));
            lift = lift.min(contact.normal.dot(point - contact.point));
            least_gap = least_gap.min(contact.gap - allowance(contact));
        }
        Self { normal, point, spread: spread_squared.sqrt(), lift, least_gap }
    }

    fn around(parts: &[Self]) -> Self {
        parts.iter().fold(parts[parts.len() / 2], |all, part| Self {
            spread: all.spread.max(part.spread + part.normal.distance(all.normal)),
            lift: all.lift.min(part.least_height(all.point)),
            least_gap: all.least_gap.min(part.least_gap),
            ..all
        })
    }

    /// A point is at least this high over each of the planes.
    fn least_height(&self, point: Vec3) -> f32 {
        let offset = point - self.point;
        self.lift + self.normal.dot(offset) - self.spread * offset.length()
    }

    fn may_cover(&self, edge: &Contact) -> bool {
        self.least_gap <= edge.gap + SLOP && self.least_height(edge.point) <= SEAM + SLOP
    }
}

/// Finds a cover among many contacts without trying each. In a hollow hardly any edge has one, so that trying them all
/// would cost the square of their number.
#[derive(Debug, Default)]
pub(super) struct CoverTree {
    /// The contacts' indices in the order of their candidates, in which neighbours in space mostly follow each other.
    order: Vec<u32>,
    /// Level by level from the lowest.
    patches: Vec<Patch>,
    levels: Vec<Range<usize>>,
}

impl CoverTree {
    #[cold]
    pub fn rebuild(&mut self, contacts: &[Contact]) {
        const NONE: u32 = u32::MAX;
        let Self { order, patches, levels } = self;
        order.clear();
        order.resize(contacts.iter().map(|contact| contact.candidate as usize + 1).max().unwrap_or(0), NONE);
        (0..).zip(contacts).for_each(|(index, contact)| order[contact.candidate as usize] = index);
        order.retain(|&index| index != NONE);

        patches.clear();
        patches.extend(order.chunks(LEAF_SIZE).map(|leaf| Patch::of(contacts, leaf)));
        levels.clear();
        levels.push(0..patches.len());
        while let Some(below) = levels.last().filter(|level| level.len() > BRANCHES).cloned() {
            for first in below.clone().step_by(BRANCHES) {
                patches.push(Patch::around(&patches[first..below.end.min(first + BRANCHES)]));
            }
            levels.push(below.end..patches.len());
        }
    }

    /// Whether any of the contacts that it was built from [`covers`] an edge.
    pub fn any_covers(&self, contacts: &[Contact], edge: &Contact) -> bool {
        // On flat and on bulging ground, the nearest covers nearly all.
        covers(&contacts[0], edge) || self.search(&self.levels, 0, contacts, edge)
    }

    /// Searches the parts of a patch, given the levels below it.
    fn search(&self, levels: &[Range<usize>], patch: usize, contacts: &[Contact], edge: &Contact) -> bool {
        let Some((level, below)) = levels.split_last() else {
            let mut leaf = self.order[patch * LEAF_SIZE..].iter().take(LEAF_SIZE);
            return leaf.any(|&index| covers(&contacts[index as usize], edge));
        };
        let level = &self.patches[level.clone()];
        (patch * BRANCHES..level.len().min((patch + 1) * BRANCHES))
            .any(|part| level[part].may_cover(edge) && self.search(below, part, contacts, edge))
    }
}
