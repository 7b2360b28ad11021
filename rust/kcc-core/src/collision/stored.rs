//! Shapes as recordings hold them.

use std::sync::Arc;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::hull::Hull;
use super::primitives::HalfSpace;
use super::shape::Geometry;
use super::{Bounds, Shape};

/// A shape's numbers after they have been worked on, so that reading them back changes no bit.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum StoredShape {
    Round { radius: f32, half_axis: f32 },
    Cuboid { half: Vec3 },
    Cylinder { radius: f32, half_height: f32 },
    HalfSpace { normal: Vec3, offset: f32 },
    Hull { planes: Vec<(Vec3, f32)>, triangles: Vec<[Vec3; 3]> },
    Mesh { triangles: Vec<[Vec3; 3]>, two_sided: bool },
    HeightMap { width: usize, depth: usize, heights: Vec<f32> },
}

/// Equal for shapes that are the same. Large ones are told by their address, so they must be kept alive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ShapeIdentity {
    Small(u8, [u32; 4]),
    Large(usize),
}

impl Shape {
    pub(crate) fn identity(&self) -> ShapeIdentity {
        let (kind, numbers) = match &self.0 {
            &Geometry::Round { radius, half_axis } => (0, [radius, half_axis, 0.0, 0.0]),
            &Geometry::Cylinder { radius, half_height } => (1, [radius, half_height, 0.0, 0.0]),
            Geometry::Cuboid { half } => (2, half.extend(0.0).into()),
            Geometry::HalfSpace(plane) => (3, plane.normal.extend(plane.offset).into()),
            Geometry::Hull(hull) => return ShapeIdentity::Large(Arc::as_ptr(hull).addr()),
            Geometry::Mesh(mesh) => return ShapeIdentity::Large(Arc::as_ptr(mesh).addr()),
            Geometry::HeightMap(map) => return ShapeIdentity::Large(Arc::as_ptr(map).addr()),
        };
        ShapeIdentity::Small(kind, numbers.map(f32::to_bits))
    }

    pub(crate) fn store(&self) -> StoredShape {
        match &self.0 {
            &Geometry::Round { radius, half_axis } => StoredShape::Round { radius, half_axis },
            &Geometry::Cuboid { half } => StoredShape::Cuboid { half },
            &Geometry::Cylinder { radius, half_height } => StoredShape::Cylinder { radius, half_height },
            &Geometry::HalfSpace(HalfSpace { normal, offset }) => StoredShape::HalfSpace { normal, offset },
            Geometry::Hull(hull) => StoredShape::Hull {
                planes: hull.planes.iter().map(|plane| (plane.normal, plane.offset)).collect(),
                triangles: hull.triangles.clone(),
            },
            Geometry::Mesh(mesh) => {
                let mut triangles = Vec::new();
                mesh.visit(mesh.bounds, |corners| triangles.push(corners));
                StoredShape::Mesh { triangles, two_sided: mesh.two_sided }
            }
            Geometry::HeightMap(map) => {
                StoredShape::HeightMap { width: map.width, depth: map.depth, heights: map.heights.clone() }
            }
        }
    }
}

impl StoredShape {
    /// Returns `None` if the numbers make no shape.
    pub fn restore(self) -> Option<Shape> {
        let exact = |checked: Result<Shape, _>, geometry| checked.ok().map(|_| Shape(geometry));
        match self {
            Self::Round { radius, half_axis } => {
                exact(Shape::cylinder(radius, half_axis), Geometry::Round { radius, half_axis })
            }
            Self::Cuboid { half } => Shape::cuboid(half * 2.0).ok(),
            Self::Cylinder { radius, half_height } => Shape::cylinder(radius, half_height * 2.0).ok(),
            Self::HalfSpace { normal, offset } => {
                exact(Shape::half_space(normal, offset), Geometry::HalfSpace(HalfSpace { normal, offset }))
            }
            Self::Hull { planes, triangles } => {
                let is_finite = planes.iter().all(|plane| plane.0.extend(plane.1).is_finite())
                    && triangles.as_flattened().iter().all(|corner| corner.is_finite());
                let bounds = Bounds::of(triangles.as_flattened().iter().copied());
                let planes =
                    planes.into_iter().map(|(normal, offset)| HalfSpace { normal, offset }).collect();
                (is_finite && !triangles.is_empty())
                    .then(|| Shape(Geometry::Hull(Arc::new(Hull { planes, triangles, bounds }))))
            }
            Self::Mesh { triangles, two_sided } => Shape::mesh(triangles, two_sided).ok(),
            Self::HeightMap { width, depth, heights } => Shape::height_map(width, depth, heights).ok(),
        }
    }
}
