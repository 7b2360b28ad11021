//! Dividing space among buckets, by cutting it in two again and again.

use std::cmp::Ordering;

use glam::Vec3;
use slotmap::{SecondaryMap, SlotMap};

use super::Bounds;

slotmap::new_key_type! {
    pub(super) struct BucketId;
    struct NodeId;
}

/// Where an item is. Its number parts it from others with the same centre.
#[derive(Clone, Copy, Debug)]
pub(super) struct Place(Vec3, u32);

impl Place {
    pub fn of(number: u32, bounds: Bounds) -> Self {
        Self(bounds.center(), number)
    }

    fn compare(self, other: Self, axis: usize) -> Ordering {
        self.0[axis].total_cmp(&other.0[axis]).then(self.1.cmp(&other.1))
    }
}

#[derive(Clone, Copy, Debug)]
enum Node {
    Leaf(BucketId),
    /// The second side has the places from `at` on.
    Cut {
        axis: usize,
        at: Place,
        sides: [NodeId; 2],
    },
}

/// A k-d tree whose leaves are buckets.
#[derive(Clone, Debug, Default)]
pub(super) struct Partition {
    /// Each with its parent.
    nodes: SlotMap<NodeId, (Node, Option<NodeId>)>,
    root: Option<NodeId>,
    leaves: SecondaryMap<BucketId, NodeId>,
}

impl Partition {
    /// The bucket that a place belongs in. If there is none yet, `first` makes one.
    pub fn bucket_at(&mut self, place: Place, first: impl FnOnce() -> BucketId) -> BucketId {
        let mut node = self.root.unwrap_or_else(|| self.add_leaf(first(), None));
        self.root = Some(node);
        loop {
            match self.nodes[node].0 {
                Node::Leaf(bucket) => return bucket,
                Node::Cut { axis, at, sides } => node = sides[usize::from(place.compare(at, axis).is_ge())],
            }
        }
    }

    /// Cuts a bucket's space at the median of its items, and gives the upper half to another. Returns the items of each.
    pub fn split<'a>(
        &mut self,
        bucket: BucketId,
        other: BucketId,
        items: &'a mut [(u32, Bounds)],
    ) -> [&'a mut [(u32, Bounds)]; 2] {
        let axis = Vec3::max_position(Bounds::of(items.iter().map(|item| item.1.center())).half());
        let (place, middle) = (|item: &(u32, Bounds)| Place::of(item.0, item.1), items.len() / 2);
        let at = place(items.select_nth_unstable_by(middle, |a, b| place(a).compare(place(b), axis)).1);
        let node = self.leaves[bucket];
        let sides = [bucket, other].map(|side| self.add_leaf(side, Some(node)));
        self.nodes[node].0 = Node::Cut { axis, at, sides };
        items.split_at_mut(middle).into()
    }

    /// Gives a bucket's space to its neighbours.
    pub fn remove(&mut self, bucket: BucketId) {
        let Some(leaf) = self.leaves.remove(bucket) else { return };
        let parent =
            self.nodes.remove(leaf).and_then(|(_, parent)| Some((parent?, self.nodes.remove(parent?)?)));
        let Some((parent, (Node::Cut { sides, .. }, above))) = parent else { return self.root = None };
        let sibling = sides[usize::from(sides[0] == leaf)];
        self.nodes[sibling].1 = above;
        match above.map(|above| &mut self.nodes[above].0) {
            Some(Node::Cut { sides, .. }) => sides[usize::from(sides[1] == parent)] = sibling,
            _ => self.root = Some(sibling),
        }
    }

    fn add_leaf(&mut self, bucket: BucketId, parent: Option<NodeId>) -> NodeId {
        let leaf = self.nodes.insert((Node::Leaf(bucket), parent));
        self.leaves.insert(bucket, leaf);
        leaf
    }
}
