//! Finding things that seldom change by their boxes.

use super::Bounds;
use super::tree::Tree;

/// The tree is built anew after this many changes, or changes to a quarter of the items if that is more.
const REBUILD_AFTER: usize = 32;

/// A set of boxed items. New items wait in a list until [`Self::settle`], so that loading a level builds one good
/// tree and not thousands of poor ones.
#[derive(Debug)]
pub(super) struct Index<T> {
    items: Vec<Option<(T, Option<Bounds>)>>,
    /// Empty slots that the tree no longer mentions.
    vacant: Vec<u32>,
    tree: Tree,
    /// The slots outside the tree: new ones, and those without bounds, which touch everything.
    loose: Vec<u32>,
    changes: usize,
}

impl<T> Default for Index<T> {
    fn default() -> Self {
        Self { items: Vec::new(), vacant: Vec::new(), tree: Tree::default(), loose: Vec::new(), changes: 0 }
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
        self.changes += 1;
        slot
    }

    pub fn remove(&mut self, slot: u32) {
        self.items[slot as usize] = None;
        self.changes += 1;
    }

    /// Moves the new items into the tree.
    pub fn settle(&mut self) {
        if self.changes >= REBUILD_AFTER.max(self.items.len() / 4) {
            return self.rebuild();
        }
        let mut has_room = true;
        self.loose.retain(|&slot| match self.items[slot as usize] {
            Some((_, Some(bounds))) => {
                has_room = has_room && self.tree.insert(slot, bounds);
                false
            }
            ref endless => endless.is_some(),
        });
        if !has_room {
            self.rebuild();
        }
    }

    /// Visits the items whose boxes touch the given one, in no particular order.
    pub fn visit(&self, bounds: Bounds, mut visit: impl FnMut(&T)) {
        let mut consider = |slot: u32| {
            if let Some((item, item_bounds)) = &self.items[slot as usize]
                && item_bounds.is_none_or(|item_bounds| item_bounds.intersects(bounds))
            {
                visit(item);
            }
        };
        self.tree.visit(bounds, &mut consider);
        self.loose.iter().copied().for_each(consider);
    }

    fn rebuild(&mut self) {
        let mut boxed = Vec::new();
        self.vacant.clear();
        self.loose.clear();
        for (slot, item) in (0..).zip(&self.items) {
            match item {
                Some((_, Some(bounds))) => boxed.push((slot, *bounds)),
                Some((_, None)) => self.loose.push(slot),
                None => self.vacant.push(slot),
            }
        }
        (self.tree, self.changes) = (Tree::new(boxed), 0);
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;
    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn it_finds_what_a_full_scan_finds_through_any_changes() {
        let random = &mut rand_pcg::Pcg32::seed_from_u64(1);
        let (mut index, mut live) = (Index::default(), Vec::new());
        for item in 0..3000 {
            // A level that grows along a line is the worst case for insertion.
            let place = if item / 500 % 2 == 0 { random.random_range(0.0..300.0) } else { item as f32 };
            let bounds = Bounds::around(Vec3::X * place, Vec3::splat(random.random_range(0.0..3.0)));
            let bounds = Some(bounds).filter(|_| item % 400 != 7);
            live.push((item, bounds, index.insert(item, bounds)));
            if random.random_bool(0.3) {
                index.remove(live.swap_remove(random.random_range(0..live.len())).2);
            }
            if random.random() {
                index.settle();
            }
            let query = Bounds::around(Vec3::X * random.random_range(0.0..=place), Vec3::splat(9.0));
            let touching = live.iter().filter(|one| one.1.is_none_or(|one| one.padded().intersects(query)));
            let (mut expected, mut found): (Vec<_>, _) = (touching.map(|one| one.0).collect(), Vec::new());
            index.visit(query, |&item| found.push(item));
            expected.sort_unstable();
            found.sort_unstable();
            assert_eq!(found, expected);
        }
    }
}
