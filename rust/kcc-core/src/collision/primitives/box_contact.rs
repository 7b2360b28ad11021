//! How a box lies to a primitive.
//!
//! Parry finds the nearest points. Its normal is only good to about a thousandth, which would make a box that slides
//! along a wide floor run into it. So the gap is measured along the exact faces and edges too, and the widest counts.

use glam::Vec3;
use parry3d::math::Pose;
use parry3d::query::details::contact_support_map_support_map;
use parry3d::shape::SupportMap;

use super::{Cuboid, Facets, Primitive, Proximity, Segment, Triangle};

/// Parry's normal has to give a gap wider by this much to be preferred to an exact one, in metres.
const TIE: f32 = 1.0e-5;
/// A hull's triangle takes part if its plane is this close to parry's point, in metres.
const NEAR_POINT: f32 = 0.01;
/// Parry is least sure of shapes that just touch, so it is asked about them from this far apart, in metres.
const STAND_OFF: f32 = 0.02;
/// How often a point on a cylinder is taken to the box and back, to bring it to where they meet.
const POINT_ROUNDS: u32 = 8;
/// Edges are parallel if the square of the sine between them is below this.
const PARALLEL: f32 = 1.0e-8;

/// A bounded primitive as parry sees it.
struct Convex<'a>(&'a Primitive, &'a Facets);

impl SupportMap for Convex<'_> {
    fn local_support_point(&self, direction: Vec3) -> Vec3 {
        let further = |a: Vec3, b: Vec3| if b.dot(direction) > a.dot(direction) { b } else { a };
        let corner = |triangle: &Triangle| {
            further(further(triangle.corners.get(0), triangle.corners.get(1)), triangle.corners.get(2))
        };
        match self.0 {
            Primitive::Triangle(triangle) => corner(triangle),
            Primitive::Cuboid(cuboid) => cuboid.local_support_point(direction),
            Primitive::Cylinder(cylinder) => {
                // Two cross products stay square to the axis even where a rejection would be all rounding.
                let outward = cylinder.axis.cross(direction).cross(cylinder.axis).normalize_or_zero();
                let cap = cylinder.axis * cylinder.half_height.copysign(cylinder.axis.dot(direction));
                cylinder.center + cap + outward * cylinder.radius
            }
            Primitive::Polyhedron(hull) => self.1.triangles[hull.triangles.clone()]
                .iter()
                .map(corner)
                .reduce(further)
                .unwrap_or_default(),
            Primitive::Round(_) | Primitive::HalfSpace(_) => unreachable!("these have closed forms"),
        }
    }
}

impl SupportMap for Cuboid {
    fn local_support_point(&self, direction: Vec3) -> Vec3 {
        self.center + self.axes() * self.half.copysign(self.axes().mul_transpose_vec3(direction))
    }
}

/// The direction, of those tried so far, along which the box is furthest from a primitive.
struct Widest<'a> {
    cuboid: &'a Cuboid,
    other: &'a Convex<'a>,
    normal: Vec3,
    gap: f32,
}

impl Widest<'_> {
    /// Tries a unit direction and its opposite. They have to beat the best by `lead`.
    fn try_axis(&mut self, axis: Vec3, lead: f32) {
        for normal in [axis, -axis] {
            let apart = self.cuboid.local_support_point(-normal) - self.other.local_support_point(normal);
            if normal.dot(apart) > self.gap + lead {
                (self.normal, self.gap) = (normal, normal.dot(apart));
            }
        }
    }

    /// Tries the directions that are square to an edge of the primitive and to one of the box.
    fn try_edge(&mut self, edge: Vec3) {
        for index in 0..3 {
            let across = self.cuboid.axes().col(index).cross(edge);
            if across.length_squared() > PARALLEL * edge.length_squared() {
                self.try_axis(across.normalize(), TIE);
            }
        }
    }

    /// Tries the directions at the primitive's nearest point, with the box drawn back by a distance. Returns that point.
    fn try_nearest(&mut self, back: f32) -> Option<Vec3> {
        let pose = Pose::from_translation(self.normal * back);
        let found = contact_support_map_support_map(&pose, self.other, self.cuboid, f32::MAX)
            .filter(|found| found.point1.is_finite() && found.normal1.is_normalized())?;
        let Convex(primitive, facets) = self.other;
        match primitive {
            Primitive::Polyhedron(hull) => {
                let is_near =
                    |one: &&Triangle| one.normal.dot(found.point1 - one.corners.get(0)) > -NEAR_POINT;
                let triangles = facets.triangles[hull.triangles.clone()].iter();
                triangles.filter(is_near).for_each(|triangle| self.try_triangle(triangle));
            }
            Primitive::Cylinder(cylinder) => {
                let outward = cylinder.axis.cross(found.point1 - cylinder.center).cross(cylinder.axis);
                outward.try_normalize().into_iter().for_each(|outward| self.try_axis(outward, TIE));
            }
            _ => {}
        }
        self.try_axis(found.normal1, TIE);
        Some(found.point1)
    }

    fn try_triangle(&mut self, triangle: &Triangle) {
        self.try_axis(triangle.normal, 0.0);
        (0..3).for_each(|index| {
            self.try_edge(triangle.corners.get((index + 1) % 3) - triangle.corners.get(index))
        });
    }
}

impl Cuboid {
    /// How this box lies to a primitive, if it is within `reach`. A polyhedron must have all of its triangles, and a
    /// triangle counts from both sides.
    pub fn proximity_to(&self, primitive: &Primitive, reach: f32, facets: &Facets) -> Option<Proximity> {
        let (normal, distance, point) = match primitive {
            Primitive::Round(round) => {
                let axis = Segment { a: round.a, b: round.b, up: (round.b - round.a).normalize_or(Vec3::Y) };
                let found = self.proximity(&axis, reach.max(0.0) + round.radius)?;
                let gap = found.distance - round.radius;
                (-found.normal, gap, found.point + found.normal * gap)
            }
            Primitive::HalfSpace(plane) => {
                let corner = self.local_support_point(-plane.normal);
                let gap = plane.normal.dot(corner) - plane.offset;
                (plane.normal, gap, corner - plane.normal * gap)
            }
            _ => self.separation(&Convex(primitive, facets), reach)?,
        };
        (distance <= reach).then_some(Proximity { normal, distance, point, surface: normal, on_face: false })
    }

    /// The normal, the gap and the primitive's nearest point, unless the gap is plainly more than `reach`.
    fn separation(&self, other: &Convex, reach: f32) -> Option<(Vec3, f32, Vec3)> {
        let mut widest = Widest { cuboid: self, other, normal: Vec3::Y, gap: f32::NEG_INFINITY };
        match other.0 {
            Primitive::Triangle(triangle) => widest.try_triangle(triangle),
            Primitive::Cuboid(cuboid) => {
                (0..3).for_each(|index| widest.try_axis(cuboid.axes().col(index), 0.0));
                (0..3).for_each(|index| widest.try_edge(cuboid.axes().col(index)));
            }
            Primitive::Cylinder(cylinder) => {
                widest.try_axis(cylinder.axis, 0.0);
                widest.try_edge(cylinder.axis);
            }
            _ => {}
        }
        (0..3).for_each(|index| widest.try_axis(self.axes().col(index), TIE));
        if widest.gap > reach {
            return None;
        }
        // The faces and edges of a box or a triangle already give the whole answer to an overlap.
        let is_exact = widest.gap <= 0.0 && matches!(other.0, Primitive::Triangle(_) | Primitive::Cuboid(_));
        let mut point = if is_exact { None } else { widest.try_nearest(0.0) };
        if widest.gap < STAND_OFF || point.is_none() {
            point = widest.try_nearest(STAND_OFF - widest.gap.min(0.0)).or(point);
        }
        let mut point = point.unwrap_or_else(|| self.nearest_to(other.local_support_point(widest.normal)));
        if let Primitive::Cylinder(cylinder) = other.0 {
            // Parry may stop anywhere along a side that nearly lies against the box, even past the box's end.
            for _ in 0..POINT_ROUNDS {
                let near = self.nearest_to(point);
                point = cylinder.proximity(&Segment { a: near, b: near, up: Vec3::Y }).point;
            }
        }
        Some((widest.normal, widest.gap, point))
    }

    fn nearest_to(&self, point: Vec3) -> Vec3 {
        self.center
            + self.axes() * self.axes().mul_transpose_vec3(point - self.center).clamp(-self.half, self.half)
    }
}
