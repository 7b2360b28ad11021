//! A shape as it sits in a body: moved, scaled, sheared or mirrored.

use std::f32::consts::{FRAC_PI_2, TAU};
use std::sync::Arc;

use glam::{Affine3A, Mat3, Vec3};

use super::height_map::HeightMap;
use super::hull::Hull;
use super::mesh::Mesh;
use super::primitives::{
    Cuboid, Cylinder, Facets, HalfSpace, Polyhedron, Primitive, Round, Triangle, Vec3x3,
};
use super::shape::Geometry;
use super::{Bounds, Shape};

/// Scales that differ, or axes that lean, by less than this share are even and square.
const EVEN: f32 = 1.0e-3;
/// Corners round a circle that uneven scale has made an ellipse. The hull is within 0.5% of the radius.
const CIRCLE_CORNERS: u32 = 32;

/// A shape in its body's rigid frame. Those that stay simple under their transform have it baked in.
#[derive(Clone, Debug)]
pub(super) enum Form {
    Round(Round),
    Cuboid(Cuboid),
    Cylinder(Cylinder),
    HalfSpace(HalfSpace),
    Faceted(Box<Faceted>),
}

/// Shared triangles under a transform of their own.
#[derive(Clone, Debug)]
pub(super) struct Faceted {
    surface: Surface,
    transform: Affine3A,
    inverse: Affine3A,
    is_mirrored: bool,
    /// Whether the transform does nothing, as for most shapes.
    is_in_place: bool,
}

#[derive(Clone, Debug)]
enum Surface {
    Hull(Arc<Hull>),
    Mesh(Arc<Mesh>),
    HeightMap(Arc<HeightMap>),
}

/// Where [`Form::emit`] puts what it finds.
pub(super) struct Sink<'a, F> {
    pub facets: &'a mut Facets,
    /// Whether hulls become their triangles.
    pub hollow_hulls: bool,
    /// Whether a solid hull keeps its far triangles too.
    pub whole_hulls: bool,
    pub push: F,
}

impl Form {
    /// Returns `None` if the transform is not finite or squashes the shape flat.
    pub fn new(shape: &Shape, transform: Affine3A) -> Option<Self> {
        let (rigid, stretch) = super::pose::split(transform)?;
        let (center, axes) = (Vec3::from(rigid.translation), Mat3::from(rigid.matrix3));
        let scale = Vec3::new(stretch.x_axis.x, stretch.y_axis.y, stretch.z_axis.z).abs();
        let lean = (stretch.y_axis.x / scale.y).abs().max(stretch.z_axis.truncate().length() / scale.z);
        let is_square = lean < EVEN;
        let is_even = |a: f32, b: f32| is_square && (a / b - 1.0).abs() < EVEN;
        let hull_of = |points: Vec<Vec3>| Some(Surface::Hull(Arc::new(Hull::new(points)?)));
        let surface = match &shape.0 {
            &Geometry::Round { radius, half_axis }
                if is_even(scale.x, scale.y) && is_even(scale.x, scale.z) =>
            {
                let half_axis = axes.y_axis * half_axis * scale.y;
                return Some(Self::Round(Round {
                    a: center - half_axis,
                    b: center + half_axis,
                    radius: radius * scale.x,
                }));
            }
            &Geometry::Cuboid { half } if is_square => {
                return Some(Self::Cuboid(Cuboid::new(center, axes, half * scale)));
            }
            &Geometry::Cylinder { radius, half_height } if is_even(scale.x, scale.z) => {
                let (half_height, radius) = (half_height * scale.y, radius * scale.x);
                return Some(Self::Cylinder(Cylinder { center, axis: axes.y_axis, half_height, radius }));
            }
            Geometry::HalfSpace(plane) => {
                return Some(Self::HalfSpace(
                    plane.transformed(&transform, &transform.matrix3.inverse().transpose()),
                ));
            }
            &Geometry::Round { radius, half_axis } => {
                let rings = (0..=CIRCLE_CORNERS / 4).flat_map(|ring| {
                    let (sin, cos) = libm::sincosf(FRAC_PI_2 * ring as f32 / (CIRCLE_CORNERS / 4) as f32);
                    ring_pair(radius * cos.max(0.0), half_axis + radius * sin)
                });
                hull_of(rings.collect())?
            }
            &Geometry::Cuboid { half } => {
                let corner = |bits: u32| {
                    Vec3::select(glam::BVec3::new(bits & 1 > 0, bits & 2 > 0, bits & 4 > 0), half, -half)
                };
                hull_of((0..8).map(corner).collect())?
            }
            &Geometry::Cylinder { radius, half_height } => hull_of(ring_pair(radius, half_height).collect())?,
            Geometry::Hull(hull) => Surface::Hull(hull.clone()),
            Geometry::Mesh(mesh) => Surface::Mesh(mesh.clone()),
            Geometry::HeightMap(map) => Surface::HeightMap(map.clone()),
        };
        let is_mirrored = transform.matrix3.determinant() < 0.0;
        Some(Self::Faceted(Box::new(Faceted {
            surface,
            transform,
            inverse: transform.inverse(),
            is_mirrored,
            is_in_place: transform == Affine3A::IDENTITY,
        })))
    }

    /// The box around the form when its body has this pose, or `None` if it is endless.
    pub fn bounds(&self, pose: &Affine3A) -> Option<Bounds> {
        let point = |point: Vec3| pose.transform_point3(point);
        Some(match self {
            Self::Round(round) => Bounds::of([point(round.a), point(round.b)]).grown(round.radius),
            Self::Cuboid(cuboid) => Bounds::around(
                point(cuboid.center),
                (Mat3::from(pose.matrix3) * cuboid.axes()).abs() * cuboid.half,
            ),
            Self::Cylinder(cylinder) => {
                let axis = pose.transform_vector3(cylinder.axis);
                let rim = (1.0 - axis * axis).max(Vec3::ZERO).map(f32::sqrt) * cylinder.radius;
                Bounds::around(point(cylinder.center), axis.abs() * cylinder.half_height + rim)
            }
            Self::HalfSpace(_) => return None,
            Self::Faceted(faceted) => match &faceted.surface {
                Surface::Hull(hull) => hull.bounds,
                Surface::Mesh(mesh) => mesh.bounds,
                Surface::HeightMap(map) => map.bounds,
            }
            .transformed(&(*pose * faceted.transform)),
        })
    }

    /// Hands over the form's primitives that may touch a box, with its body at this pose.
    #[inline(always)]
    pub fn emit(&self, pose: &Affine3A, bounds: Bounds, sink: &mut Sink<impl FnMut(Primitive)>) {
        let point = |point: Vec3| pose.transform_point3(point);
        let primitive = match self {
            Self::Round(round) => Primitive::Round(Round { a: point(round.a), b: point(round.b), ..*round }),
            Self::Cuboid(cuboid) => Primitive::Cuboid(cuboid.transformed(pose)),
            Self::Cylinder(cylinder) => {
                let axis = pose.transform_vector3(cylinder.axis);
                Primitive::Cylinder(Cylinder { center: point(cylinder.center), axis, ..*cylinder })
            }
            Self::HalfSpace(plane) => Primitive::HalfSpace(plane.transformed(pose, &pose.matrix3)),
            Self::Faceted(faceted) => return faceted.emit(pose, bounds, sink),
        };
        (sink.push)(primitive);
    }
}

impl Faceted {
    #[inline(never)]
    fn emit(&self, pose: &Affine3A, bounds: Bounds, sink: &mut Sink<impl FnMut(Primitive)>) {
        let (mut transform, mut inverse) = (*pose, super::pose::invert_rigid(pose));
        if !self.is_in_place {
            (transform, inverse) = (transform * self.transform, self.inverse * inverse);
        }
        let local_bounds = bounds.transformed(&inverse).padded();
        let place = |[a, b, c]: [Vec3; 3], two_sided: bool| {
            // A mirror turns the winding round, and the front must stay the front.
            let (b, c) = if self.is_mirrored { (c, b) } else { (b, c) };
            Triangle::new(Vec3x3::new([a, b, c]).transformed(&transform), two_sided)
        };
        let mut push = |triangle: Option<Triangle>| {
            triangle.map(Primitive::Triangle).into_iter().for_each(&mut sink.push)
        };
        match &self.surface {
            Surface::Mesh(mesh) => mesh.visit(local_bounds, |corners| push(place(corners, mesh.two_sided))),
            Surface::HeightMap(map) => map.visit(local_bounds, |corners| push(place(corners, true))),
            Surface::Hull(hull) => {
                let is_hollow = sink.hollow_hulls || hull.planes.is_empty();
                let is_whole = sink.whole_hulls && !is_hollow;
                let nearby = hull
                    .triangles
                    .iter()
                    .filter(|&&corners| is_whole || local_bounds.touches_triangle(corners));
                if is_hollow {
                    return nearby.for_each(|&corners| push(place(corners, hull.planes.is_empty())));
                }
                let Facets { planes, triangles } = &mut *sink.facets;
                let (first_plane, first_triangle) = (planes.len(), triangles.len());
                let normal_matrix = inverse.matrix3.transpose();
                planes.extend(hull.planes.iter().map(|plane| plane.transformed(&transform, &normal_matrix)));
                triangles.extend(nearby.filter_map(|&corners| place(corners, false)));
                let (planes, triangles) = (first_plane..planes.len(), first_triangle..triangles.len());
                (sink.push)(Primitive::Polyhedron(Polyhedron { planes, triangles }));
            }
        }
    }
}

/// The corners of two level circles, at plus and minus a height.
fn ring_pair(radius: f32, height: f32) -> impl Iterator<Item = Vec3> {
    (0..CIRCLE_CORNERS).flat_map(move |corner| {
        let (sin, cos) = libm::sincosf(TAU * corner as f32 / CIRCLE_CORNERS as f32);
        [height, -height].map(|y| Vec3::new(radius * cos, y, radius * sin))
    })
}
