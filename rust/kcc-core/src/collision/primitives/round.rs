//! Spheres and capsules.

use glam::Vec3;

use super::{COINCIDENT, Proximity, Ray, RayHit, Segment};

/// The points within `radius` of the segment from `a` to `b`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Round {
    pub a: Vec3,
    pub b: Vec3,
    pub radius: f32,
}

impl Round {
    pub fn proximity(&self, segment: &Segment) -> Proximity {
        let (near, core) = segment.nearest_points(self.a, self.b);
        let apart = near.distance(core);
        let normal = if apart > COINCIDENT {
            (near - core) / apart
        } else {
            segment.up.cross(self.b - self.a).try_normalize().unwrap_or(segment.up.any_orthonormal_vector())
        };
        let point = core + normal * self.radius;
        Proximity { normal, distance: apart - self.radius, point, surface: normal, on_face: false }
    }

    /// The first of the ray's hits on the side and on the two end spheres.
    pub fn cast(&self, ray: &Ray) -> Option<RayHit> {
        let start = self.proximity(&Segment { a: ray.from, b: ray.from, up: Vec3::Y });
        if start.distance < 0.0 {
            return Some(RayHit { distance: 0.0, normal: Vec3::ZERO });
        }
        let (axis, length) = (self.b - self.a).normalize_and_length();
        let side =
            (length > 0.0).then(|| enter_circle(ray, self.a, axis, self.radius)).flatten().filter(|hit| {
                (0.0..=length).contains(&(ray.from + ray.direction * hit.distance - self.a).dot(axis))
            });
        let ends = [self.a, self.b].map(|center| enter_circle(ray, center, Vec3::ZERO, self.radius));
        ends.into_iter().chain([side]).flatten().min_by(|a, b| a.distance.total_cmp(&b.distance))
    }
}

/// Where a ray from outside enters an endless cylinder about a unit axis, or a sphere if the axis is zero.
pub(super) fn enter_circle(ray: &Ray, center: Vec3, axis: Vec3, radius: f32) -> Option<RayHit> {
    let across = |vector: Vec3| vector - axis * axis.dot(vector);
    let from = across(ray.from - center);
    let (direction, pace) = across(ray.direction).normalize_and_length();
    let ahead = -from.dot(direction);
    let half_chord_squared = radius * radius - (from + direction * ahead).length_squared();
    if pace <= COINCIDENT || half_chord_squared < 0.0 {
        return None;
    }
    let travel = ahead - half_chord_squared.sqrt();
    let hit = RayHit { distance: travel / pace, normal: (from + direction * travel).normalize_or_zero() };
    (0.0..=ray.length).contains(&hit.distance).then_some(hit)
}
