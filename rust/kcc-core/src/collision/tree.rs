//! A tree of boxes that tests four at a time.
//!
//! It is kept in place of parry's `Bvh`, with which a whole move of the crowd benchmark took 4 to 12% longer, and building a
//! mesh of a million triangles 1.6 times as long. That was with parry 0.31 and the faster of its two builds, `Binned`.

use glam::Vec3;
use wide::f32x4;

use super::Bounds;
use crate::cache::prefetch_start;

const LANES: usize = 4;
/// Marks a child as an item's number rather than a node's.
const ITEM: u32 = 1 << 31;
/// An insertion that would go deeper than this is refused. No built tree is deeper than 16.
const MAX_DEPTH: usize = 20;
/// The most nodes that wait in a search. Each level of the way down leaves at most three siblings.
const MAX_WAITING: usize = MAX_DEPTH * (LANES - 1) + LANES;
/// How many items a search finds before it visits them.
const FOUND_AHEAD: usize = 16;

/// Four children and their boxes, axis by axis. An unused lane has a box of NaNs, which nothing touches.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
struct Node {
    min: [[f32; LANES]; 3],
    max: [[f32; LANES]; 3],
    children: [u32; LANES],
}

impl Node {
    const EMPTY: Self =
        Self { min: [[f32::NAN; LANES]; 3], max: [[f32::NAN; LANES]; 3], children: [ITEM; LANES] };

    /// Asks for both of its cache lines.
    #[inline]
    fn prefetch(&self) {
        prefetch_start(self);
        prefetch_start(&self.children);
    }

    fn bounds(&self, lane: usize) -> Bounds {
        Bounds { min: self.min.map(|axis| axis[lane]).into(), max: self.max.map(|axis| axis[lane]).into() }
    }

    fn set(&mut self, lane: usize, child: u32, bounds: Bounds) {
        self.children[lane] = child;
        for axis in 0..3 {
            (self.min[axis][lane], self.max[axis][lane]) = (bounds.min[axis], bounds.max[axis]);
        }
    }

    /// A bit for each lane whose box touches the given one.
    #[inline]
    fn touching(&self, bounds: Bounds) -> u32 {
        let overlaps = |axis: usize| {
            f32x4::from(self.min[axis]).simd_le(f32x4::splat(bounds.max[axis]))
                & f32x4::splat(bounds.min[axis]).simd_le(f32x4::from(self.max[axis]))
        };
        (overlaps(0) & overlaps(1) & overlaps(2)).to_bitmask()
    }
}

/// Numbered items with finite boxes. The root is the first node.
#[derive(Clone, Debug, Default)]
pub(super) struct Tree {
    nodes: Vec<Node>,
}

impl Tree {
    /// A balanced tree.
    pub fn new(mut items: Vec<(u32, Bounds)>) -> Self {
        let mut tree = Self::default();
        tree.build(&mut items);
        tree.nodes.shrink_to_fit();
        tree
    }

    /// Adds an item where it enlarges the boxes least. Returns false if the tree is too lopsided to take it.
    pub fn insert(&mut self, item: u32, bounds: Bounds) -> bool {
        let mut index = 0;
        for _ in 0..MAX_DEPTH {
            let fresh = self.nodes.len() as u32;
            let Some(node) = self.nodes.get_mut(index) else { break };
            if let Some(lane) = (0..LANES).find(|&lane| node.min[0][lane].is_nan()) {
                node.set(lane, item | ITEM, bounds);
                return true;
            }
            let cost = |lane| {
                2.0 * node.bounds(lane).union(bounds).half().element_sum()
                    - node.bounds(lane).half().element_sum()
            };
            let lane = (1..LANES).fold(0, |best, lane| if cost(lane) < cost(best) { lane } else { best });
            let (child, old) = (node.children[lane], node.bounds(lane));
            let next = if child & ITEM == 0 { child } else { fresh };
            node.set(lane, next, old.union(bounds));
            if next == fresh {
                self.nodes.push(Node::EMPTY);
                self.nodes[fresh as usize].set(0, child, old);
            }
            index = next as usize;
        }
        false
    }

    /// Visits the items whose boxes touch the given one, in no particular order. `fetch` is told of each some time
    /// before its visit, so that the waits for their memory can overlap.
    #[inline]
    pub fn visit(&self, bounds: Bounds, fetch: impl Fn(u32), mut visit: impl FnMut(u32)) {
        let mut waiting = [0_u32; MAX_WAITING];
        let mut count = usize::from(!self.nodes.is_empty());
        while count > 0 {
            let (mut found, mut found_count) = ([0_u32; FOUND_AHEAD], 0);
            while count > 0 && found_count + LANES <= FOUND_AHEAD {
                count -= 1;
                let node = &self.nodes[waiting[count] as usize];
                let mut lanes = node.touching(bounds);
                while lanes != 0 {
                    let child = node.children[lanes.trailing_zeros() as usize % LANES];
                    lanes &= lanes - 1;
                    if child & ITEM == 0 {
                        self.nodes[child as usize].prefetch();
                        waiting[count] = child;
                        count += 1;
                    } else {
                        fetch(child & !ITEM);
                        found[found_count] = child & !ITEM;
                        found_count += 1;
                    }
                }
            }
            found[..found_count].iter().copied().for_each(&mut visit);
        }
    }

    fn build(&mut self, items: &mut [(u32, Bounds)]) -> (u32, Bounds) {
        let index = self.nodes.len();
        self.nodes.push(Node::EMPTY);
        let mut all = Bounds::EMPTY;
        let parts = halve(items).into_iter().flat_map(halve).filter(|part| !part.is_empty());
        for (lane, part) in parts.enumerate() {
            let (child, bounds) =
                if let [(item, bounds)] = *part { (item | ITEM, bounds) } else { self.build(part) };
            self.nodes[index].set(lane, child, bounds);
            all = all.union(bounds);
        }
        (index as u32, all)
    }
}

/// Parts the items at their median along the axis on which they are furthest apart.
fn halve(items: &mut [(u32, Bounds)]) -> [&mut [(u32, Bounds)]; 2] {
    let middle = items.len() / 2;
    if items.len() > 2 {
        let axis = Vec3::max_position(Bounds::of(items.iter().map(|item| item.1.center())).half());
        let place = |item: &(u32, Bounds)| item.1.min[axis] + item.1.max[axis];
        items.select_nth_unstable_by(middle, |a, b| place(a).total_cmp(&place(b)));
    }
    items.split_at_mut(middle).into()
}
