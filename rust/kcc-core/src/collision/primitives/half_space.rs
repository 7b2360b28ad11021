//! Everything behind a plane.

use glam::{Affine3A, Mat3A, Vec3};

/// The points `p` with `normal.dot(p) <= offset`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct HalfSpace {
    pub normal: Vec3,
    pub offset: f32,
}

impl HalfSpace {
    /// The half-space after a transform, given the inverse transpose of that transform's matrix.
    pub fn transformed(self, transform: &Affine3A, normal_matrix: &Mat3A) -> Self {
        let normal = (*normal_matrix * self.normal).normalize();
        Self { normal, offset: normal.dot(transform.transform_point3(self.normal * self.offset)) }
    }
}
