//! Axis-aligned boxes.

use glam::{Affine3A, Mat3, Vec3};
use wide::f32x4;

/// An axis-aligned box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The lowest corner.
    pub min: Vec3,
    /// The highest corner.
    pub max: Vec3,
}

impl Default for Bounds {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl Bounds {
    /// Holds nothing.
    pub const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };
    /// Stands in for an endless box where a finite one is needed.
    pub(crate) const EVERYWHERE: Self = Self { min: Vec3::splat(-1.0e12), max: Vec3::splat(1.0e12) };

    /// The box with this centre and half size.
    pub fn around(center: Vec3, half: Vec3) -> Self {
        Self { min: center - half, max: center + half }
    }

    /// The smallest box that holds the points.
    pub fn of(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |bounds, point| bounds.union(Self { min: point, max: point }))
    }

    /// The smallest box that holds both.
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The box grown on every side.
    pub fn grown(self, margin: f32) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    /// The box moved.
    pub fn shifted(self, offset: Vec3) -> Self {
        Self { min: self.min + offset, max: self.max + offset }
    }

    /// All that the box passes through when moved.
    pub fn swept(self, delta: Vec3) -> Self {
        self.union(self.shifted(delta))
    }

    /// The centre.
    pub fn center(self) -> Vec3 {
        (self.min + self.max) * 0.5
    }

    /// Half the size.
    pub fn half(self) -> Vec3 {
        (self.max - self.min) * 0.5
    }

    /// Whether the boxes share a point.
    pub fn intersects(self, other: Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }

    /// Whether the other box lies within this one.
    pub fn contains(self, other: Self) -> bool {
        (self.min.cmple(other.min) & other.max.cmple(self.max)).all()
    }

    /// A box that holds this one after the transform.
    pub fn transformed(self, transform: &Affine3A) -> Self {
        Self::around(
            transform.transform_point3(self.center()),
            Mat3::from(transform.matrix3).abs() * self.half(),
        )
    }

    /// The box grown by as much as rounding can move a point in it.
    pub(crate) fn padded(self) -> Self {
        self.grown(self.min.abs().max(self.max.abs()).max_element() * 4.0 * f32::EPSILON + super::SLOP)
    }

    /// Whether the box touches the box around a triangle.
    #[inline]
    pub(crate) fn touches_triangle(self, corners: [Vec3; 3]) -> bool {
        let lanes = |point: Vec3| f32x4::from([point.x, point.y, point.z, 0.0]);
        let [a, b, c] = [lanes(corners[0]), lanes(corners[1]), lanes(corners[2])];
        (a.fast_min(b).fast_min(c).simd_le(lanes(self.max))
            & lanes(self.min).simd_le(a.fast_max(b).fast_max(c)))
        .all()
    }
}
