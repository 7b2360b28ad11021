//! Triangle meshes.

use glam::Vec3;
use parry3d::partitioning::{Bvh, BvhBuildStrategy};

use super::Bounds;
use super::primitives::Triangle;
use crate::settings::MAX_MAGNITUDE;

/// Triangles to a leaf of the tree. Neighbours in a mesh's list are nearly always neighbours in space.
const LEAF_SIZE: usize = 4;
/// A run of triangles shares a leaf only while its box is no larger than this many of its largest member's.
const LEAF_SPREAD: f32 = 3.0;

/// A soup of triangles under a tree.
#[derive(Debug)]
pub(super) struct Mesh {
    triangles: Vec<[Vec3; 3]>,
    /// Where each leaf's triangles start, and where the last one's end.
    leaves: Vec<u32>,
    tree: Bvh,
    pub bounds: Bounds,
    pub two_sided: bool,
}

impl Mesh {
    /// Keeps the triangles that are finite and have an area. Returns `None` if there are none.
    pub fn new(mut triangles: Vec<[Vec3; 3]>, two_sided: bool) -> Option<Self> {
        triangles.retain(|&corners| {
            corners.iter().all(|corner| corner.abs().cmple(Vec3::splat(MAX_MAGNITUDE)).all())
                && Triangle::new(corners, two_sided).is_some()
        });
        let (mut leaves, mut boxes) = (Vec::<u32>::new(), Vec::<Bounds>::new());
        let mut largest = 0.0_f32;
        for (index, &corners) in triangles.iter().enumerate() {
            let bounds = Bounds::of(corners);
            largest = largest.max(bounds.half().element_sum());
            match (leaves.last(), boxes.last_mut()) {
                (Some(&start), Some(leaf))
                    if index - (start as usize) < LEAF_SIZE
                        && leaf.union(bounds).half().element_sum() <= largest * LEAF_SPREAD =>
                {
                    *leaf = leaf.union(bounds);
                }
                _ => {
                    leaves.push(index as u32);
                    boxes.push(bounds);
                    largest = bounds.half().element_sum();
                }
            }
        }
        leaves.push(triangles.len() as u32);
        let bounds = boxes.iter().copied().reduce(Bounds::union)?;
        let tree = Bvh::from_iter(BvhBuildStrategy::Binned, boxes.into_iter().map(Bounds::aabb).enumerate());
        Some(Self { triangles, leaves, tree, bounds, two_sided })
    }

    /// Visits the triangles whose boxes touch the given one.
    pub fn visit(&self, bounds: Bounds, mut visit: impl FnMut([Vec3; 3])) {
        for leaf in self.tree.intersect_aabb(&bounds.aabb()) {
            let run = self.leaves[leaf as usize] as usize..self.leaves[leaf as usize + 1] as usize;
            for &corners in &self.triangles[run] {
                if Bounds::of(corners).intersects(bounds) {
                    visit(corners);
                }
            }
        }
    }
}
