//! Finding things by their boxes.

use parry3d::partitioning::{Bvh, BvhBuildStrategy};

use super::Bounds;

/// Fewer new items than this are always put into the tree one by one.
const BULK: usize = 32;

/// A set of boxed items that seldom changes. New items wait in a list until [`Self::settle`], so that loading
/// a level builds one good tree and not thousands of poor ones.
#[derive(Debug)]
pub(super) struct Index<T> {
    items: Vec<Option<(T, Option<Bounds>)>>,
    vacant: Vec<u32>,
    tree: Bvh,
    /// The slots outside the tree: new ones, and those without bounds, which touch everything.
    loose: Vec<u32>,
    is_settled: bool,
}

impl<T> Default for Index<T> {
    fn default() -> Self {
        Self { items: Vec::new(), vacant: Vec::new(), tree: Bvh::new(), loose: Vec::new(), is_settled: true }
    }
}

impl<T> Index<T> {
    /// Adds an item and returns its slot.
    pub fn insert(&mut self, item: T, bounds: Option<Bounds>) -> u32 {
        let slot = self.vacant.pop().unwrap_or_else(|| {
            self.items.push(None);
            self.items.len() as u32 - 1
        });
        self.items[slot as usize] = Some((item, bounds.map(Bounds::padded)));
        self.loose.push(slot);
        self.is_settled = false;
        slot
    }

    pub fn remove(&mut self, slot: u32) {
        self.items[slot as usize] = None;
        self.vacant.push(slot);
        if self.tree.leaf_node(slot).is_some() {
            self.tree.remove(slot);
        } else if let Some(position) = self.loose.iter().rposition(|&loose| loose == slot) {
            self.loose.swap_remove(position);
        }
    }

    /// Moves the new items into the tree.
    pub fn settle(&mut self) {
        if std::mem::replace(&mut self.is_settled, true) {
            return;
        }
        let aabb = |slot: usize| Some(self.items[slot].as_ref()?.1?.aabb());
        if self.loose.len() >= BULK.max(self.items.len() / 4) {
            let leaves = (0..self.items.len()).filter_map(|slot| Some((slot, aabb(slot)?)));
            self.tree = Bvh::from_iter(BvhBuildStrategy::Binned, leaves);
        } else {
            for (slot, aabb) in self.loose.iter().filter_map(|&slot| Some((slot, aabb(slot as usize)?))) {
                self.tree.insert(aabb, slot);
            }
        }
        self.loose.retain(|&slot| aabb(slot as usize).is_none());
    }

    /// Visits the items whose boxes touch the given one, in no particular order.
    pub fn visit(&self, bounds: Bounds, mut visit: impl FnMut(&T)) {
        for slot in self.tree.intersect_aabb(&bounds.aabb()).chain(self.loose.iter().copied()) {
            if let Some((item, item_bounds)) = &self.items[slot as usize]
                && item_bounds.is_none_or(|item_bounds| item_bounds.intersects(bounds))
            {
                visit(item);
            }
        }
    }
}
