//! Triangle meshes.

use glam::Vec3;

use super::Bounds;
use super::primitives::{Triangle, Vec3x3};
use super::tree::Tree;
use crate::cache::prefetch_start;
use crate::values::MAX_MAGNITUDE;

/// Triangles to a leaf of the tree. Neighbours in a mesh's list are nearly always neighbours in space.
const LEAF_SIZE: u32 = 4;
/// A run of triangles shares a leaf only while its box is no larger than this many of its largest member's.
const LEAF_SPREAD: f32 = 3.0;

/// A soup of triangles under a tree.
#[derive(Debug)]
pub(super) struct Mesh {
    triangles: Vec<[Vec3; 3]>,
    /// Its items are runs of triangles: the first one's index times [`LEAF_SIZE`], plus how many follow it.
    tree: Tree,
    pub bounds: Bounds,
    pub two_sided: bool,
}

impl Mesh {
    /// Keeps the triangles that are finite and have an area. Returns `None` if there are none.
    pub fn new(mut triangles: Vec<[Vec3; 3]>, two_sided: bool) -> Option<Self> {
        triangles.retain(|&corners| {
            corners.iter().all(|corner| corner.abs().cmple(Vec3::splat(MAX_MAGNITUDE)).all())
                && Triangle::new(Vec3x3::new(corners), two_sided).is_some()
        });
        let mut leaves = Vec::<(u32, Bounds)>::new();
        let mut largest = 0.0_f32;
        for (index, &corners) in (0..).zip(&triangles) {
            let bounds = Bounds::of(corners);
            largest = largest.max(bounds.half().element_sum());
            match leaves.last_mut() {
                Some((run, leaf))
                    if *run % LEAF_SIZE < LEAF_SIZE - 1
                        && leaf.union(bounds).half().element_sum() <= largest * LEAF_SPREAD =>
                {
                    (*run, *leaf) = (*run + 1, leaf.union(bounds));
                }
                _ => {
                    leaves.push((index * LEAF_SIZE, bounds));
                    largest = bounds.half().element_sum();
                }
            }
        }
        let bounds = leaves.iter().map(|leaf| leaf.1).reduce(Bounds::union)?;
        Some(Self { triangles, tree: Tree::new(leaves), bounds, two_sided })
    }

    /// Visits the triangles whose boxes touch the given one.
    pub fn visit(&self, bounds: Bounds, mut visit: impl FnMut([Vec3; 3])) {
        let leaf = |run: u32| &self.triangles[(run / LEAF_SIZE) as usize..][..=(run % LEAF_SIZE) as usize];
        let fetch = |run| leaf(run).iter().for_each(prefetch_start);
        self.tree.visit(bounds, fetch, |run| {
            for &corners in leaf(run) {
                if bounds.touches_triangle(corners) {
                    visit(corners);
                }
            }
        });
    }
}
