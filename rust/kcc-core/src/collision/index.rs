//! Finding things that seldom change by their boxes.
//!
//! The items are shared out among buckets by where they are. Each bucket has a tree of its own, and one more tree holds
//! the buckets. So no change rebuilds more than a bucket, however many items there are.

use slotmap::SlotMap;

use super::Bounds;
use super::partition::{BucketId, Partition, Place};
use super::tree::Tree;
use crate::cache::prefetch_start;

/// A bucket with more items than this is split in two.
const BUCKET_SIZE: usize = 1024;
/// A bucket's tree is built anew after this many changes, or changes to a quarter of its items if that is more.
const REBUILD_AFTER: usize = 32;
/// A bucket that an item outgrows takes this share of its size as well, since the tree of buckets is built anew each time.
const HEADROOM: f32 = 0.125;

/// A set of boxed items. New items wait in a list until [`Self::settle`], so that loading a level builds good trees.
#[derive(Clone, Debug)]
pub struct Index<T> {
    items: Vec<Option<(T, Option<Bounds>)>>,
    /// The bucket of each slot that is in one.
    homes: Vec<Option<BucketId>>,
    /// Empty slots that nothing mentions.
    vacant: Vec<u32>,
    /// The slots outside the buckets: new ones, and those without bounds, which touch everything.
    loose: Vec<u32>,
    buckets: SlotMap<BucketId, Bucket>,
    partition: Partition,
    /// The buckets that have changed since the last settling, with how many of their slots their trees hold.
    changed: Vec<(BucketId, usize)>,
    /// A tree of the buckets, which numbers them as the list does.
    top: (Tree, Vec<BucketId>),
}

#[derive(Clone, Debug, Default)]
struct Bucket {
    /// Those of removed items stay until the tree is built anew.
    slots: Vec<u32>,
    tree: Tree,
    bounds: Bounds,
    removed: usize,
    changes: usize,
    is_changed: bool,
}

impl<T> Default for Index<T> {
    fn default() -> Self {
        let (items, homes, vacant, loose, buckets, partition, changed, top) = Default::default();
        Self { items, homes, vacant, loose, buckets, partition, changed, top }
    }
}

impl<T> Index<T> {
    /// Adds an item and returns its slot. Its bounds are finite, or `None` if it is endless.
    pub fn insert(&mut self, item: T, bounds: Option<Bounds>) -> u32 {
        let slot = self.vacant.pop().unwrap_or_else(|| {
            self.items.push(None);
            self.homes.push(None);
            self.items.len() as u32 - 1
        });
        self.items[slot as usize] = Some((item, bounds.map(Bounds::padded)));
        self.loose.push(slot);
        slot
    }

    /// The item in a slot.
    pub fn get_mut(&mut self, slot: u32) -> Option<&mut T> {
        self.items[slot as usize].as_mut().map(|item| &mut item.0)
    }

    /// Takes out the item in a slot.
    pub fn remove(&mut self, slot: u32) {
        self.items[slot as usize] = None;
        if let Some(home) = self.homes[slot as usize].take() {
            self.change(home).removed += 1;
        }
    }

    /// Moves the new items into the trees.
    pub fn settle(&mut self) {
        let mut loose = std::mem::take(&mut self.loose);
        loose.retain(|&slot| {
            match self.items[slot as usize] {
                Some((_, None)) => return true,
                Some((_, Some(bounds))) => {
                    let place = Place::of(slot, bounds);
                    let home = self.partition.bucket_at(place, || self.buckets.insert(Bucket::default()));
                    self.homes[slot as usize] = Some(home);
                    self.change(home).slots.push(slot);
                }
                None => self.vacant.push(slot),
            }
            false
        });
        self.loose = loose;

        let mut is_top_stale = false;
        while let Some((id, held)) = self.changed.pop() {
            let before = self.buckets[id].bounds;
            if !self.extend_tree(id, held) {
                is_top_stale |= self.rebuild(id);
            }
            is_top_stale |= self.buckets.get(id).is_none_or(|bucket| bucket.bounds != before);
        }
        if is_top_stale {
            let boxes = (0..).zip(self.buckets.values().map(|bucket| bucket.bounds));
            self.top = (Tree::new(boxes.collect()), self.buckets.keys().collect());
        }
    }

    /// Visits the items whose boxes touch the given one, in no particular order.
    pub fn visit(&self, bounds: Bounds, mut visit: impl FnMut(&T)) {
        let (top, ids) = &self.top;
        let fetch = |slot: u32| prefetch_start(&self.items[slot as usize]);
        top.visit(bounds, drop, |number| {
            self.buckets[ids[number as usize]].tree.visit(bounds, fetch, |slot| {
                if let Some((item, _)) = &self.items[slot as usize] {
                    visit(item);
                }
            })
        });
        for (item, item_bounds) in self.loose.iter().filter_map(|&slot| self.items[slot as usize].as_ref()) {
            if item_bounds.is_none_or(|item_bounds| item_bounds.intersects(bounds)) {
                visit(item);
            }
        }
    }

    /// Counts a change to a bucket.
    fn change(&mut self, id: BucketId) -> &mut Bucket {
        let bucket = &mut self.buckets[id];
        if !std::mem::replace(&mut bucket.is_changed, true) {
            self.changed.push((id, bucket.slots.len()));
        }
        bucket.changes += 1;
        bucket
    }

    /// Adds a bucket's slots from `held` on to its tree. Returns false if that has to be built anew instead.
    fn extend_tree(&mut self, id: BucketId, held: usize) -> bool {
        let Bucket { slots, tree, bounds, removed, changes, is_changed } = &mut self.buckets[id];
        *is_changed = false;
        (1..=BUCKET_SIZE).contains(&(slots.len() - *removed))
            && *changes < REBUILD_AFTER.max(slots.len() / 4)
            && slots[held..].iter().all(|&slot| {
                let Some((_, Some(added))) = self.items[slot as usize] else { return false };
                if !bounds.contains(added) {
                    *bounds = bounds.union(added.grown(bounds.half().max_element() * HEADROOM));
                }
                tree.insert(slot, added)
            })
    }

    /// Builds a bucket's tree anew. Returns true if the bucket was split or, being empty, dropped.
    fn rebuild(&mut self, id: BucketId) -> bool {
        let mut boxed = Vec::new();
        for &slot in &self.buckets[id].slots {
            match self.items[slot as usize] {
                Some((_, Some(bounds))) => boxed.push((slot, bounds)),
                _ => self.vacant.push(slot),
            }
        }
        let count = boxed.len();
        if count == 0 {
            self.buckets.remove(id);
            self.partition.remove(id);
        } else {
            self.fill(id, &mut boxed);
        }
        !(1..=BUCKET_SIZE).contains(&count)
    }

    fn fill(&mut self, id: BucketId, boxed: &mut [(u32, Bounds)]) {
        if boxed.len() > BUCKET_SIZE {
            let other = self.buckets.insert(Bucket::default());
            let [low, high] = self.partition.split(id, other, boxed);
            self.fill(id, low);
            return self.fill(other, high);
        }
        let slots: Vec<_> = boxed.iter().map(|item| item.0).collect();
        slots.iter().for_each(|&slot| self.homes[slot as usize] = Some(id));
        let bounds = boxed.iter().fold(Bounds::EMPTY, |all, item| all.union(item.1));
        self.buckets[id] = Bucket { slots, tree: Tree::new(boxed.to_vec()), bounds, ..Bucket::default() };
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
        for item in 0..6000 {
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

    /// How many buckets an index has, and the most items in one of them.
    fn shape_of<T>(index: &Index<T>) -> (usize, usize) {
        (index.buckets.len(), index.buckets.values().map(|bucket| bucket.slots.len()).max().unwrap_or(0))
    }

    #[test]
    fn no_bucket_outgrows_its_limit_even_with_every_item_in_one_place() {
        for step in [0.0, 1.0] {
            let mut index = Index::default();
            for item in 0..20_000 {
                index.insert(item, Some(Bounds::around(Vec3::X * item as f32 * step, Vec3::ONE)));
                if item % 7 == 0 {
                    index.settle();
                }
            }
            index.settle();
            let (buckets, largest) = shape_of(&index);
            assert!(largest <= BUCKET_SIZE && buckets <= 2 * 20_000 / BUCKET_SIZE + 1, "{buckets} {largest}");
            let mut count = 0;
            index.visit(Bounds::around(Vec3::ZERO, Vec3::splat(1.0e6)), |_| count += 1);
            assert_eq!(count, 20_000);
        }
    }

    #[test]
    fn a_level_that_streams_past_leaves_nothing_behind() {
        let (mut index, mut live) = (Index::default(), std::collections::VecDeque::new());
        for item in 0..100_000 {
            live.push_back(index.insert(item, Some(Bounds::around(Vec3::X * item as f32, Vec3::ONE))));
            if live.len() > 3000 {
                index.remove(live.pop_front().unwrap());
            }
            index.settle();
        }
        assert!(index.items.len() < 4000 && shape_of(&index).0 <= 2 * 3000 / BUCKET_SIZE + 3);
        let mut found = Vec::new();
        index.visit(Bounds::around(Vec3::X * 97_000.0, Vec3::splat(0.5)), |&item| found.push(item));
        found.sort_unstable();
        assert_eq!(found, [97_000, 97_001]);
    }
}
