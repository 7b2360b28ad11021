//! Height maps.

use glam::{Vec2, Vec3};

use super::Bounds;
use crate::values::MAX_MAGNITUDE;

/// A grid of unit cells centred on the origin in x and z. It needs no tree: a box names its cells.
#[derive(Debug)]
pub(super) struct HeightMap {
    pub width: usize,
    pub depth: usize,
    /// Row by row along x. A NaN is a hole.
    pub heights: Vec<f32>,
    pub bounds: Bounds,
}

impl HeightMap {
    /// Returns `None` if the heights do not fill a grid of at least one cell, or are all holes.
    pub fn new(width: usize, depth: usize, mut heights: Vec<f32>) -> Option<Self> {
        if width < 2 || depth < 2 || width.checked_mul(depth) != Some(heights.len()) {
            return None;
        }
        for height in heights.iter_mut().filter(|height| height.abs() > MAX_MAGNITUDE) {
            *height = f32::NAN;
        }
        let low = heights.iter().copied().fold(f32::INFINITY, f32::min);
        let high = heights.iter().copied().fold(f32::NEG_INFINITY, f32::max);
        let half = Vec2::new(width as f32 - 1.0, depth as f32 - 1.0) * 0.5;
        let bounds = Bounds { min: Vec3::new(-half.x, low, -half.y), max: Vec3::new(half.x, high, half.y) };
        (low <= high).then_some(Self { width, depth, heights, bounds })
    }

    /// Visits the triangles whose boxes touch the given one. A hole removes the triangles that touch it.
    pub fn visit(&self, bounds: Bounds, mut visit: impl FnMut([Vec3; 3])) {
        let cells = bounds.shifted(-self.bounds.min);
        let span = |low: f32, high: f32, count: usize| low as usize..((high + 1.0) as usize).min(count - 1);
        let corner = |x: usize, z: usize| {
            Vec3::new(
                x as f32 + self.bounds.min.x,
                self.heights[z * self.width + x],
                z as f32 + self.bounds.min.z,
            )
        };
        for z in span(cells.min.z, cells.max.z, self.depth) {
            for x in span(cells.min.x, cells.max.x, self.width) {
                let (right, front) = (corner(x + 1, z), corner(x, z + 1));
                for corners in [[corner(x, z), front, right], [right, front, corner(x + 1, z + 1)]] {
                    if corners.iter().all(|corner| !corner.y.is_nan()) && bounds.touches_triangle(corners) {
                        visit(corners);
                    }
                }
            }
        }
    }
}
