//! Three vectors that are computed with at once, such as a triangle's corners or its edges.

use std::ops::{Add, Mul, Sub};

use glam::{Affine3A, Vec3};
use wide::f32x4;

/// Each lane holds one vector, and the fourth repeats the first. Lanes round as plain numbers do, so the results
/// do not depend on the processor.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Vec3x3 {
    x: f32x4,
    y: f32x4,
    z: f32x4,
}

impl Vec3x3 {
    #[inline]
    pub fn new([a, b, c]: [Vec3; 3]) -> Self {
        Self {
            x: [a.x, b.x, c.x, a.x].into(),
            y: [a.y, b.y, c.y, a.y].into(),
            z: [a.z, b.z, c.z, a.z].into(),
        }
    }

    #[inline]
    pub fn splat(vector: Vec3) -> Self {
        Self { x: f32x4::splat(vector.x), y: f32x4::splat(vector.y), z: f32x4::splat(vector.z) }
    }

    #[inline]
    pub fn get(self, lane: usize) -> Vec3 {
        Vec3::new(self.x.to_array()[lane], self.y.to_array()[lane], self.z.to_array()[lane])
    }

    /// The second, the third and the first.
    #[inline]
    pub fn next(self) -> Self {
        Self::new([self.get(1), self.get(2), self.get(0)])
    }

    #[inline]
    pub fn dot(self, other: Self) -> f32x4 {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    #[inline]
    pub fn cross(self, other: Self) -> Self {
        Self {
            x: self.y * other.z - self.z * other.y,
            y: self.z * other.x - self.x * other.z,
            z: self.x * other.y - self.y * other.x,
        }
    }

    /// Transforms them as directions.
    #[inline]
    pub fn turned(self, transform: &Affine3A) -> Self {
        let (column, axes) = (|column: glam::Vec3A| Self::splat(column.into()), &transform.matrix3);
        column(axes.x_axis) * self.x + column(axes.y_axis) * self.y + column(axes.z_axis) * self.z
    }

    /// Transforms them as points.
    #[inline]
    pub fn transformed(self, transform: &Affine3A) -> Self {
        self.turned(transform) + Self::splat(transform.translation.into())
    }
}

impl Add for Vec3x3 {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y, z: self.z + other.z }
    }
}

impl Sub for Vec3x3 {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y, z: self.z - other.z }
    }
}

impl Mul<f32x4> for Vec3x3 {
    type Output = Self;

    #[inline]
    fn mul(self, factors: f32x4) -> Self {
        Self { x: self.x * factors, y: self.y * factors, z: self.z * factors }
    }
}
