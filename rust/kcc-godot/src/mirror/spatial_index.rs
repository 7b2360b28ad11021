//! Roughly where each body is, to find those near a place. Unlike the core's world, it has the disabled ones too.

use glam::Vec3;
use godot::prelude::*;
use kcc_core::collision::{Bounds, Index};

use super::Key;

/// The box of a body that has moved is grown by this many metres, so that it need not be filed again in each tick.
const SLACK: f32 = 1.0;

#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub key: Key,
    pub rid: Option<Rid>,
    bounds: Bounds,
}

#[derive(Default)]
pub(super) struct SpatialIndex(Index<Entry>);

impl SpatialIndex {
    /// Files a body under a box that holds the given one. `slot` is where it is filed, and is kept up to date.
    pub fn update(&mut self, key: Key, rid: Option<Rid>, slot: &mut Option<u32>, bounds: Option<Bounds>) {
        let old = slot.and_then(|slot| self.0.get_mut(slot)).map(|entry| entry.bounds);
        let fits = |(old, new): (Bounds, Bounds)| old.contains(new) && new.grown(2.0 * SLACK).contains(old);
        if !old.zip(bounds).is_some_and(fits) {
            self.remove(slot.take());
            let bounds = bounds.map(|bounds| bounds.grown(if old.is_some() { SLACK } else { 0.0 }));
            *slot = bounds.map(|bounds| self.0.insert(Entry { key, rid, bounds }, Some(bounds)));
        }
    }

    pub fn remove(&mut self, slot: Option<u32>) {
        slot.into_iter().for_each(|slot| self.0.remove(slot));
    }

    /// Does the work that changes have left, which the next search would do otherwise.
    pub fn settle(&mut self) {
        self.0.settle();
    }

    /// The bodies that may touch a box.
    pub fn within(&mut self, bounds: Bounds) -> Vec<Entry> {
        let mut found = Vec::new();
        self.0.settle();
        self.0.visit(bounds, |entry| found.push(*entry));
        found
    }

    /// The bodies that may be within a distance of a point.
    pub fn near(&mut self, point: Vec3, distance: f32) -> impl Iterator<Item = Entry> + use<> {
        let is_near = move |Entry { bounds, .. }: &Entry| {
            point.max(bounds.min).min(bounds.max).distance_squared(point) <= distance * distance
        };
        self.within(Bounds::around(point, Vec3::splat(distance))).into_iter().filter(is_near)
    }
}

/// The engine's bodies among some entries. The array is filled in one go, which is many times faster than item by item.
pub(super) fn rids_of(entries: impl IntoIterator<Item = Entry>) -> Array<Rid> {
    Array::from(entries.into_iter().filter_map(|entry| entry.rid).collect::<Vec<_>>().as_slice())
}
