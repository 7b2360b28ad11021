//! The shapes that bodies are made of.

use std::sync::Arc;

use glam::Vec3;

use super::height_map::HeightMap;
use super::hull::Hull;
use super::mesh::Mesh;
use super::primitives::HalfSpace;
use crate::values::MAX_MAGNITUDE;

/// Why some numbers make no shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ShapeError {
    /// A size or a point is NaN, infinite, or too large to compute with.
    #[error("its size or its points are not finite")]
    NotFinite,
    /// There is nothing to collide with.
    #[error("it has no area")]
    Degenerate,
}

/// A collision shape, centred on its own origin. Clones share their geometry.
#[derive(Clone, Debug)]
pub struct Shape(pub(super) Geometry);

#[derive(Clone, Debug)]
pub(super) enum Geometry {
    Round { radius: f32, half_axis: f32 },
    Cuboid { half: Vec3 },
    Cylinder { radius: f32, half_height: f32 },
    HalfSpace(HalfSpace),
    Hull(Arc<Hull>),
    Mesh(Arc<Mesh>),
    HeightMap(Arc<HeightMap>),
}

impl Shape {
    /// A sphere.
    pub fn sphere(radius: f32) -> Result<Self, ShapeError> {
        Self::capsule(radius, 0.0)
    }

    /// A capsule along Y. The height includes the caps.
    pub fn capsule(radius: f32, height: f32) -> Result<Self, ShapeError> {
        require(&[radius, height], radius > 0.0)?;
        Ok(Self(Geometry::Round { radius, half_axis: (height * 0.5 - radius).max(0.0) }))
    }

    /// A box of this full size.
    pub fn cuboid(size: Vec3) -> Result<Self, ShapeError> {
        require(
            &size.to_array(),
            size.min_element() >= 0.0 && size.cmpgt(Vec3::ZERO).bitmask().count_ones() >= 2,
        )?;
        Ok(Self(Geometry::Cuboid { half: size * 0.5 }))
    }

    /// A cylinder along Y.
    pub fn cylinder(radius: f32, height: f32) -> Result<Self, ShapeError> {
        require(&[radius, height], radius > 0.0 && height >= 0.0)?;
        Ok(Self(Geometry::Cylinder { radius, half_height: height * 0.5 }))
    }

    /// Everything behind the plane of the points `p` with `normal.dot(p) == offset`.
    pub fn half_space(normal: Vec3, offset: f32) -> Result<Self, ShapeError> {
        let length = normal.length();
        require(&[length, offset], length > 0.0)?;
        Ok(Self(Geometry::HalfSpace(HalfSpace { normal: normal / length, offset: offset / length })))
    }

    /// The convex hull of some points.
    pub fn hull(points: Vec<Vec3>) -> Result<Self, ShapeError> {
        points.iter().try_for_each(|point| require(&point.to_array(), true))?;
        Ok(Self(Geometry::Hull(Arc::new(Hull::new(points).ok_or(ShapeError::Degenerate)?))))
    }

    /// Triangles whose corners run anticlockwise when seen from the front. Those that are not finite or have no
    /// area are left out.
    pub fn mesh(triangles: Vec<[Vec3; 3]>, two_sided: bool) -> Result<Self, ShapeError> {
        Ok(Self(Geometry::Mesh(Arc::new(Mesh::new(triangles, two_sided).ok_or(ShapeError::Degenerate)?))))
    }

    /// A grid of unit cells, with the heights row by row along x. A NaN is a hole. Each cell is split from
    /// its corner at (x + 1, z) to the one at (x, z + 1). It is solid from both sides.
    pub fn height_map(width: usize, depth: usize, heights: Vec<f32>) -> Result<Self, ShapeError> {
        let map = HeightMap::new(width, depth, heights).ok_or(ShapeError::Degenerate)?;
        Ok(Self(Geometry::HeightMap(Arc::new(map))))
    }
}

fn require(numbers: &[f32], has_area: bool) -> Result<(), ShapeError> {
    if !numbers.iter().all(|number| number.abs() <= MAX_MAGNITUDE) {
        return Err(ShapeError::NotFinite);
    }
    if has_area { Ok(()) } else { Err(ShapeError::Degenerate) }
}
