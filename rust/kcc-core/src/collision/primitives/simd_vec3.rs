//! One vector in the lanes of a register. Parry's determinism turns glam's own `Vec3A` into plain numbers.

use std::ops::{Add, Div, Mul, Sub};

use glam::Vec3;
use wide::f32x4;

/// Every operation rounds as [`Vec3`]'s does. The fourth lane may hold anything.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SimdVec3(f32x4);

impl SimdVec3 {
    #[inline]
    pub fn dot(self, other: Self) -> f32 {
        let [x, y, z, _] = (self.0 * other.0).to_array();
        x + y + z
    }

    #[inline]
    pub fn min(self, other: Self) -> Self {
        Self(self.0.simd_lt(other.0).select(self.0, other.0))
    }

    #[inline]
    pub fn max(self, other: Self) -> Self {
        Self(self.0.simd_gt(other.0).select(self.0, other.0))
    }
}

impl From<f32x4> for SimdVec3 {
    #[inline]
    fn from(lanes: f32x4) -> Self {
        Self(lanes)
    }
}

impl From<Vec3> for SimdVec3 {
    #[inline]
    fn from(vector: Vec3) -> Self {
        Self([vector.x, vector.y, vector.z, 0.0].into())
    }
}

impl From<SimdVec3> for Vec3 {
    #[inline]
    fn from(vector: SimdVec3) -> Self {
        Self::from_slice(&vector.0.to_array())
    }
}

impl Add for SimdVec3 {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl Sub for SimdVec3 {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0)
    }
}

impl Mul<f32> for SimdVec3 {
    type Output = Self;

    #[inline]
    fn mul(self, factor: f32) -> Self {
        Self(self.0 * factor)
    }
}

impl Div<f32> for SimdVec3 {
    type Output = Self;

    #[inline]
    fn div(self, divisor: f32) -> Self {
        Self(self.0 / divisor)
    }
}
