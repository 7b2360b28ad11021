//! Finding things that move every tick.

use glam::{IVec3, Vec3};
use wide::f32x4;

use super::Bounds;

/// The side of a cell, in metres: a few characters wide.
const CELL: f32 = 2.0;
/// A box over more cells than this is tested directly, which is cheaper than visiting them.
const MAX_CELLS: i64 = 27;
/// How many items a search finds before it visits them.
const FOUND_AHEAD: usize = 16;
const ALL_AXES: u32 = 0b111;

/// A hash grid that is refilled every tick, in linear time and without allocating.
#[derive(Clone, Debug, Default)]
pub(super) struct Grid {
    /// The lowest and the highest corner of each item.
    boxes: Vec<[f32x4; 2]>,
    /// The first entry of each bucket, plus one; zero if it is empty.
    buckets: Vec<u32>,
    entries: Vec<Entry>,
    large: Vec<u32>,
}

#[derive(Clone, Debug)]
struct Entry {
    cell: IVec3,
    /// The axes on which this is the lowest of the item's cells, as bits.
    starts: u32,
    item: u32,
    next: u32,
}

impl Grid {
    /// Replaces the contents. Items are numbered in the order given.
    pub fn fill(&mut self, boxes: impl Iterator<Item = Bounds>) {
        self.boxes.clear();
        self.boxes.extend(boxes.map(|bounds| corners(bounds.padded())));
        self.entries.clear();
        self.large.clear();
        self.buckets.clear();
        self.buckets.resize((self.boxes.len() * 8).next_power_of_two(), 0);
        for (item, corners) in (0..).zip(&self.boxes) {
            let [min, max] = corners.map(|corner| Vec3::from_slice(&corner.to_array()));
            let Some(cells) = cells(Bounds { min, max }) else {
                self.large.push(item);
                continue;
            };
            for (cell, starts) in cells {
                let bucket = hash(cell) & (self.buckets.len() - 1);
                self.entries.push(Entry { cell, starts, item, next: self.buckets[bucket] });
                self.buckets[bucket] = self.entries.len() as u32;
            }
        }
    }

    /// Visits each item whose box touches the given one, once.
    pub fn visit(&self, bounds: Bounds, mut visit: impl FnMut(usize)) {
        if self.boxes.is_empty() {
            return;
        }
        let [min, max] = corners(bounds);
        let touches =
            |&item: &usize| (self.boxes[item][0].simd_le(max) & min.simd_le(self.boxes[item][1])).all();
        let Some(cells) = cells(bounds) else {
            return (0..self.boxes.len()).filter(touches).for_each(visit);
        };
        // Which entries count cannot be predicted, so they are picked without a branch.
        let (mut found, mut count) = ([0; FOUND_AHEAD], 0);
        for (cell, starts) in cells {
            let mut link = self.buckets[hash(cell) & (self.buckets.len() - 1)];
            while let Some(entry) = link.checked_sub(1).map(|index| &self.entries[index as usize]) {
                // Of the cells that two boxes share, only the lowest reports.
                let reports = (entry.cell.cmpeq(cell).bitmask() & (entry.starts | starts)) == ALL_AXES;
                found[count] = entry.item as usize;
                count += usize::from(reports & touches(&found[count]));
                if count == FOUND_AHEAD {
                    found.into_iter().for_each(&mut visit);
                    count = 0;
                }
                link = entry.next;
            }
        }
        found[..count].iter().copied().for_each(&mut visit);
        self.large.iter().map(|&item| item as usize).filter(touches).for_each(visit);
    }
}

fn corners(bounds: Bounds) -> [f32x4; 2] {
    [bounds.min, bounds.max].map(|corner| corner.extend(0.0).to_array().into())
}

fn cell_of(point: Vec3) -> IVec3 {
    // Truncation makes the cells at zero twice as wide, which does no harm and is faster than flooring.
    (point / CELL).as_ivec3()
}

/// The cells of a box, each with the axes on which it is the lowest.
fn cells(bounds: Bounds) -> Option<impl Iterator<Item = (IVec3, u32)>> {
    let (low, high) = (cell_of(bounds.min), cell_of(bounds.max));
    let size = (high.as_i64vec3() - low.as_i64vec3() + 1)
        .clamp(glam::I64Vec3::ZERO, glam::I64Vec3::splat(MAX_CELLS + 1));
    let mut next = low;
    let step = move |_| {
        let cell = next;
        next = match (cell.x < high.x, cell.y < high.y) {
            (true, _) => cell.with_x(cell.x + 1),
            (false, true) => IVec3::new(low.x, cell.y + 1, cell.z),
            (false, false) => low.with_z(cell.z.wrapping_add(1)),
        };
        (cell, cell.cmpeq(low).bitmask())
    };
    (size.element_product() <= MAX_CELLS).then(|| (0..size.element_product()).map(step))
}

fn hash(cell: IVec3) -> usize {
    let mixed = cell.wrapping_mul(IVec3::new(73_856_093, 19_349_663, 83_492_791));
    ((mixed.x ^ mixed.y ^ mixed.z) as u32).wrapping_mul(0x9e37_79b9).rotate_left(16) as usize
}
