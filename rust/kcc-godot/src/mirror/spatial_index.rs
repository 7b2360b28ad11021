//! Roughly where each body is, to find those near a point. Unlike the core's index, it has the disabled ones too.

use std::collections::HashMap;

use glam::{IVec3, Vec3, Vec4};

use super::Key;

/// The side of a cell, in metres.
const CELL: f32 = 16.0;
/// A sphere with a larger radius than this, in metres, is in no cell and is tested by every search.
const WIDE: f32 = 6.0;
/// A sphere that has moved is grown by this many metres, so that it need not be filed again in each tick.
const SLACK: f32 = 1.0;

#[derive(Default)]
pub(super) struct SpatialIndex {
    cells: HashMap<Option<IVec3>, Vec<(Vec4, Key)>>,
}

impl SpatialIndex {
    /// Files a body under a sphere that holds the given one. `indexed` is what it is filed under, and is kept up to date.
    pub fn update(&mut self, key: Key, indexed: &mut Option<Vec4>, sphere: Option<Vec4>) {
        let holds = |(old, new): (Vec4, Vec4)| old.truncate().distance(new.truncate()) + new.w <= old.w;
        if *indexed == sphere || indexed.zip(sphere).is_some_and(holds) {
            return;
        }
        let slack = if indexed.is_some() { SLACK } else { 0.0 };
        self.remove(key, *indexed);
        *indexed = sphere.map(|sphere| sphere + Vec4::W * slack);
        if let Some(sphere) = *indexed {
            self.cells.entry(home_of(sphere)).or_default().push((sphere, key));
        }
    }

    pub fn remove(&mut self, key: Key, indexed: Option<Vec4>) {
        if let Some(home) = indexed.map(home_of)
            && let Some(cell) = self.cells.get_mut(&home)
        {
            cell.retain(|entry| entry.1 != key);
            if cell.is_empty() {
                self.cells.remove(&home);
            }
        }
    }

    /// The bodies that may be within a distance of a point.
    pub fn near(&self, point: Vec3, distance: f32) -> impl Iterator<Item = Key> {
        let (low, high) = (cell_of(point - (distance + WIDE)), cell_of(point + (distance + WIDE)));
        let homes = (low.x..=high.x)
            .flat_map(move |x| (low.y..=high.y).map(move |y| (x, y)))
            .flat_map(move |(x, y)| (low.z..=high.z).map(move |z| Some(IVec3::new(x, y, z))));
        let entries = homes.chain([None]).filter_map(|home| self.cells.get(&home)).flatten();
        entries.filter(move |entry| is_within(entry.0, point, distance)).map(|entry| entry.1)
    }
}

fn home_of(sphere: Vec4) -> Option<IVec3> {
    (sphere.w <= WIDE).then(|| cell_of(sphere.truncate()))
}

fn cell_of(point: Vec3) -> IVec3 {
    (point / CELL).floor().as_ivec3()
}

/// Whether a point is within a distance of a sphere.
fn is_within(sphere: Vec4, point: Vec3, distance: f32) -> bool {
    sphere.truncate().distance_squared(point) <= (sphere.w + distance) * (sphere.w + distance)
}
