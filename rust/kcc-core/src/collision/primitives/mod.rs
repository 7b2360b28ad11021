//! Closed-form distances from a segment to simple solids, and rays against them.
//!
//! A capsule's contact with anything is the distance from its axis, less its radius.

mod box_contact;
mod cuboid;
mod cylinder;
mod half_space;
mod polyhedron;
mod round;
mod simd_vec3;
#[cfg(test)]
mod tests;
mod triangle;
mod vec3x3;

pub(crate) use cuboid::Cuboid;
pub(crate) use cylinder::Cylinder;
use glam::{Affine3A, Vec3};
pub(crate) use half_space::HalfSpace;
pub(crate) use polyhedron::{Facets, Polyhedron};
pub(crate) use round::Round;
pub(crate) use simd_vec3::SimdVec3;
pub(crate) use triangle::Triangle;
pub(crate) use vec3x3::Vec3x3;

/// Distances below this give no reliable direction, in metres.
const COINCIDENT: f32 = 1.0e-6;
/// A contact normal whose dot product with a face's normal is above this lies on that face: 0.08 degrees.
const ON_FACE: f32 = 1.0 - 1.0e-6;
/// Segments are parallel if the square of the sine between them is below this.
const SKEW: f32 = 1.0e-12;

/// The axis of a capsule, from its lower end `a` to its upper end `b`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Segment {
    pub a: Vec3,
    pub b: Vec3,
    /// The unit direction from `a` to `b`, which a sphere has too.
    pub up: Vec3,
}

impl Segment {
    pub fn transformed(&self, pose: &Affine3A) -> Self {
        Self {
            a: pose.transform_point3(self.a),
            b: pose.transform_point3(self.b),
            up: pose.transform_vector3(self.up),
        }
    }

    /// The lower end, the upper, and the lower again.
    #[inline]
    fn ends(&self) -> Vec3x3 {
        Vec3x3::new([self.a, self.b, self.a])
    }

    /// The nearest pair of points, on this segment and on the one from `c` to `d`. Of parallel segments, it
    /// gives the pair nearest to `a`.
    fn nearest_points(&self, c: Vec3, d: Vec3) -> (Vec3, Vec3) {
        let (u, v, w) = (self.b - self.a, d - c, self.a - c);
        let (uu, uv, vv) = (u.dot(u), u.dot(v), v.dot(v));
        let share =
            |along: f32, length: f32| if length > 0.0 { (along / length).clamp(0.0, 1.0) } else { 0.0 };
        // Cross products lose far less to cancellation than the usual `uu * vv - uv * uv`.
        let across = u.cross(v);
        let is_skew = across.length_squared() > uu * vv * SKEW;
        let s = if is_skew { share(v.cross(w).dot(across), across.length_squared()) } else { 0.0 };
        let t = share(w.dot(v) + s * uv, vv);
        let s = share(t * uv - w.dot(u), uu);
        (self.a + u * s, c + v * t)
    }
}

/// How a segment lies to a primitive.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Proximity {
    /// The unit direction in which the segment gets away fastest.
    pub normal: Vec3,
    /// Negative if the segment is inside: then it is how far it must move along the normal to get out.
    pub distance: f32,
    /// The nearest point of the primitive. With the normal it gives a plane that the primitive is behind.
    pub point: Vec3,
    /// The normal of the most level face at that point.
    pub surface: Vec3,
    /// Whether the point is on a flat face, so that the plane is the real surface.
    pub on_face: bool,
}

impl Proximity {
    /// A segment and the plane of a face, at the segment's end that is nearest to it or deepest behind it.
    fn to_face(segment: &Segment, normal: Vec3, offset: f32) -> Self {
        let end = if normal.dot(segment.b - segment.a) < -COINCIDENT { segment.b } else { segment.a };
        let distance = normal.dot(end) - offset;
        Self { normal, distance, point: end - normal * distance, surface: normal, on_face: true }
    }

    pub fn transformed(self, pose: &Affine3A) -> Self {
        Self {
            normal: pose.transform_vector3(self.normal),
            point: pose.transform_point3(self.point),
            surface: pose.transform_vector3(self.surface),
            ..self
        }
    }
}

/// A ray of limited length, with a unit direction.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ray {
    pub from: Vec3,
    pub direction: Vec3,
    pub length: f32,
}

/// Where a ray enters a primitive. A ray that starts inside a solid hits at zero, with a normal of zero.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RayHit {
    pub distance: f32,
    pub normal: Vec3,
}

impl Ray {
    /// The first point of the ray that is behind all the planes.
    #[inline(always)]
    fn clip(&self, planes: impl IntoIterator<Item = HalfSpace>) -> Option<RayHit> {
        let mut hit = RayHit { distance: 0.0, normal: Vec3::ZERO };
        let mut exit = self.length;
        for HalfSpace { normal, offset } in planes {
            let (height, rate) = (normal.dot(self.from) - offset, normal.dot(self.direction));
            if height > 0.0 && rate >= 0.0 {
                return None;
            } else if rate > 0.0 {
                exit = exit.min(-height / rate);
            } else if height > 0.0 && -height / rate > hit.distance {
                hit = RayHit { distance: -height / rate, normal };
            }
        }
        (hit.distance <= exit).then_some(hit)
    }
}

/// A convex piece of a collider.
#[derive(Clone, Debug)]
pub(crate) enum Primitive {
    Triangle(Triangle),
    Cuboid(Cuboid),
    Round(Round),
    Cylinder(Cylinder),
    HalfSpace(HalfSpace),
    Polyhedron(Polyhedron),
}

impl Primitive {
    /// How the segment lies to the primitive, if it is within `reach` of it.
    #[inline(always)]
    pub fn proximity(&self, segment: &Segment, reach: f32, facets: &Facets) -> Option<Proximity> {
        match self {
            Self::Triangle(triangle) => triangle.proximity(segment, reach),
            Self::Cuboid(cuboid) => cuboid.proximity(segment, reach),
            Self::Round(round) => Some(round.proximity(segment)),
            Self::Cylinder(cylinder) => Some(cylinder.proximity(segment)),
            Self::HalfSpace(plane) => Some(Proximity::to_face(segment, plane.normal, plane.offset)),
            Self::Polyhedron(polyhedron) => polyhedron.proximity(segment, reach, facets),
        }
        .filter(|found| found.distance <= reach)
    }

    pub fn cast(&self, ray: &Ray, facets: &Facets) -> Option<RayHit> {
        match self {
            Self::Triangle(triangle) => triangle.cast(ray),
            Self::Cuboid(cuboid) => cuboid.cast(ray),
            Self::Round(round) => round.cast(ray),
            Self::Cylinder(cylinder) => cylinder.cast(ray),
            Self::HalfSpace(plane) => ray.clip([*plane]),
            Self::Polyhedron(polyhedron) => ray.clip(polyhedron.planes(facets).iter().copied()),
        }
    }
}
