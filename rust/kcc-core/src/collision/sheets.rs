//! One-sided surfaces that a capsule is passing through from behind.
//!
//! Half way through, such a surface would seem to be one that the capsule has sunk into, and would throw it out at the
//! front. So its triangles are left out of the neighbourhood for as long as the capsule overlaps them.

use glam::Vec3;
use smallvec::SmallVec;

use super::neighborhood::Candidate;
use super::primitives::{Primitive, Triangle};
use super::rays::RayIndex;
use super::sweep::{BLIND_ADVANCE, MAX_ADVANCES};
use super::{Bounds, Capsule, Neighborhood, Path, SEAM, Source, TOUCH};

/// Triangles belong to one sheet if their normals have a dot product above this: 60 degrees.
const ALIGNED: f32 = 0.5;
/// Edges this near each other are joined, in metres. It bridges the gaps between tiles that were placed by eye.
const JOINED: f32 = 0.02;

type Indices = SmallVec<[u32; 16]>;

/// Where a capsule is, at a share of the tick.
#[derive(Clone, Copy)]
pub(crate) struct Place<'a> {
    pub capsule: &'a Capsule,
    pub feet: Vec3,
    pub time: f32,
}

/// How a capsule comes to overlap the backs of one-sided triangles.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Passage {
    /// It overlaps none.
    #[default]
    Clear,
    /// It is passing through sheets, of which the most level has this normal.
    Through(Vec3),
    /// It was put inside a closed mesh, whose faces have to push it out.
    Buried,
}

impl Candidate {
    fn one_sided(&self) -> Option<&Triangle> {
        match &self.primitive {
            Primitive::Triangle(triangle) if !triangle.two_sided && self.source != Source::Trigger => {
                Some(triangle)
            }
            _ => None,
        }
    }
}

impl Neighborhood {
    /// Leaves out the sheets that the capsule is passing through, as far as `reach` from it. `last` is the last answer.
    #[inline]
    pub fn leave_out_sheets(&mut self, place: Place, reach: impl Fn() -> f32, last: Passage) -> Passage {
        if self.has_passed_sheets() {
            self.candidates.append(&mut self.passed);
            self.ray_index = RayIndex::default();
        }
        match last {
            Passage::Through(normal) => self.take_out_sheets(place, reach(), normal),
            _ if !self.has_entered_any(place) => Passage::Clear,
            Passage::Clear => self.take_out_sheets(place, reach(), Vec3::ZERO),
            Passage::Buried => Passage::Buried,
        }
    }

    fn has_entered_any(&self, place: Place) -> bool {
        let axis = place.capsule.axis(place.feet);
        (0..).zip(&self.candidates).any(|(index, candidate)| {
            let Some(triangle) = candidate.one_sided() else { return false };
            let is_behind = if candidate.is_moving() {
                self.height_over(index, place).is_some_and(|height| height < SEAM)
            } else {
                triangle.has_below(&axis, SEAM)
            };
            is_behind && self.overlaps(index, place)
        })
    }

    #[cold]
    fn take_out_sheets(&mut self, place: Place, reach: f32, passing: Vec3) -> Passage {
        let Some(mut sheet) = self.entered(place, passing) else { return Passage::Buried };
        let rank = |normal: &Vec3| (normal.dot(place.capsule.up), normal.to_array());
        let normals = sheet.iter().filter_map(|&index| Some(self.triangle(index)?.normal));
        let Some(normal) = normals.reduce(|best, next| if rank(&next) > rank(&best) { next } else { best })
        else {
            return Passage::Clear;
        };
        self.spread(&mut sheet, place, reach);
        sheet.sort_unstable();
        self.passed.extend(sheet.iter().rev().map(|&index| self.candidates.remove(index as usize)));
        self.ray_index = RayIndex::default();
        Passage::Through(normal)
    }

    /// Whether any sheet has been left out.
    pub fn has_passed_sheets(&self) -> bool {
        !self.passed.is_empty()
    }

    /// Leaves the same triangles out of candidates that have been gathered anew.
    pub(super) fn keep_sheets_out(&mut self) {
        let old = std::mem::take(&mut self.passed);
        let key = |candidate: &Candidate| Some((candidate.body, candidate.one_sided()?.points()));
        let was_passed = |new: &mut Candidate| old.iter().any(|old| key(old) == key(new));
        self.passed.extend(self.candidates.extract_if(.., was_passed));
    }

    /// How far along a path the capsule has entered the back of a one-sided triangle, before its axis gets there.
    pub fn entry(&self, index: u32, capsule: &Capsule, path: &Path) -> Option<f32> {
        self.height_over(index, Place { capsule, feet: path.from, time: path.times[0] })
            .filter(|&height| height < SEAM)?;
        let (length, mut share) = (self.closing_distance(index, capsule, path), 0.0);
        for _ in 0..MAX_ADVANCES {
            let (feet, time) = (path.from + path.delta * share, path.time(share));
            let gap = self.clearance(index, capsule, feet, time, length * (1.0 - share))?;
            if gap < -TOUCH {
                return (share > 0.0 && self.contact(index, capsule, feet, time, 0.0).is_none())
                    .then_some(share);
            }
            share += gap.max(capsule.radius * BLIND_ADVANCE) / length;
            if share >= 1.0 {
                break;
            }
        }
        None
    }

    fn triangle(&self, index: u32) -> Option<&Triangle> {
        self.candidates[index as usize].one_sided()
    }

    /// How far the capsule's axis is in front of a one-sided triangle's plane, at its lower end.
    #[inline]
    fn height_over(&self, index: u32, place: Place) -> Option<f32> {
        let triangle = self.triangle(index)?;
        let axis = self.axis_for(index, place.capsule, place.feet, place.time);
        Some(triangle.height_of(axis.a).min(triangle.height_of(axis.b)))
    }

    /// Whether the capsule overlaps a one-sided triangle, from either side.
    fn overlaps(&self, index: u32, place: Place) -> bool {
        self.clearance(index, place.capsule, place.feet, place.time, 0.0).is_some_and(|gap| gap < -TOUCH)
    }

    /// The triangles that the capsule overlaps from behind, or still overlaps on its way through. `None` if it
    /// is buried.
    fn entered(&self, place: Place, passing: Vec3) -> Option<Indices> {
        let (mut entered, mut touched) = (Indices::new(), Indices::new());
        for index in 0..self.candidates.len() as u32 {
            let Some(triangle) = self.triangle(index).filter(|_| self.overlaps(index, place)) else {
                continue;
            };
            if triangle.normal.dot(passing) > ALIGNED
                || self.contact(index, place.capsule, place.feet, place.time, 0.0).is_none()
            {
                entered.push(index);
            } else {
                touched.push(index);
            }
        }
        // One that was put inside a solid mesh has not come from behind, and has to be pushed out.
        let normals = entered.iter().filter_map(|&index| Some(self.triangle(index)?.normal));
        // An axis that crosses a sheet meets the edges of the other triangles of it side on.
        let is_of_sheet = |&index: &u32| {
            let axis = self.axis_for(index, place.capsule, place.feet, place.time);
            self.triangle(index).is_some_and(|triangle| {
                triangle.height_of(axis.a.midpoint(axis.b)) < 0.0
                    && normals.clone().any(|normal| normal.dot(triangle.normal) > ALIGNED)
            })
        };
        let is_buried = !touched.iter().all(is_of_sheet)
            || normals.clone().any(|one| normals.clone().any(|other| one.dot(other) < -ALIGNED));
        (!is_buried || entered.is_empty() || passing != Vec3::ZERO).then_some(entered)
    }

    /// Adds the triangles that continue a sheet, whose edges would otherwise be walls inside it.
    fn spread(&self, sheet: &mut Indices, place: Place, reach: f32) {
        let (mut open, mut walls) = (Vec::new(), Vec::new());
        for index in (0..self.candidates.len() as u32).filter(|index| !sheet.contains(index)) {
            let Some((triangle, height)) = self.triangle(index).zip(self.height_over(index, place)) else {
                continue;
            };
            if height > 0.0 {
                walls.push(triangle);
            }
            if height < place.capsule.radius - TOUCH
                && self.clearance(index, place.capsule, place.feet, place.time, reach).is_some()
            {
                open.push((index, triangle, Bounds::of(triangle.points()).grown(JOINED)));
            }
        }
        // The top of a block stays solid, or the capsule could slip into the block over its edge.
        let is_top_of_block = |top: &Triangle| {
            let is_side = |wall: &&Triangle| {
                wall.normal.dot(top.normal) <= ALIGNED
                    && top.points().iter().all(|&point| wall.height_of(point) < JOINED)
                    && wall.points().iter().all(|&point| top.height_of(point) < JOINED)
            };
            walls.iter().copied().filter(is_side).any(|wall| share_an_edge(top, wall))
        };
        let mut next = 0;
        while let Some(known) = sheet.get(next).and_then(|&index| self.triangle(index)) {
            let bounds = Bounds::of(known.points());
            let continues = |(_, other, around): &mut (u32, &Triangle, Bounds)| {
                around.intersects(bounds)
                    && other.normal.dot(known.normal) > ALIGNED
                    && share_an_edge(known, other)
                    && !is_top_of_block(other)
            };
            sheet.extend(open.extract_if(.., continues).map(|(index, ..)| index));
            next += 1;
        }
    }
}

/// Whether an edge of one triangle runs back along an edge of the other, as those of neighbours in a mesh do.
fn share_an_edge(one: &Triangle, other: &Triangle) -> bool {
    let edges = |[a, b, c]: [Vec3; 3]| [(a, b), (b, c), (c, a)].into_iter();
    edges(one.points()).any(|(start, end)| {
        let (along, length) = (end - start).normalize_and_length();
        let is_on_line = |point: Vec3| (point - start).reject_from_normalized(along).length() <= JOINED;
        edges(other.points()).any(|(from, to)| {
            let shared = (from - start).dot(along).min(length) - (to - start).dot(along).max(0.0);
            shared > SEAM && is_on_line(from) && is_on_line(to)
        })
    })
}
