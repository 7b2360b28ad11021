//! Cylinders.

use glam::Vec3;

use super::round::enter_circle;
use super::{COINCIDENT, HalfSpace, ON_FACE, Proximity, Ray, RayHit, Segment};

/// Halvings of the segment in the search for its nearest point: they leave a micrometre of each metre.
const BISECTIONS: u32 = 20;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Cylinder {
    pub center: Vec3,
    /// Of unit length.
    pub axis: Vec3,
    pub half_height: f32,
    pub radius: f32,
}

impl Cylinder {
    pub fn proximity(&self, segment: &Segment) -> Proximity {
        let (start, along) = (segment.a - self.center, segment.b - segment.a);
        // The squared distance is convex along the segment, so its slope changes sign once.
        let slope = |share: f32| self.excess(start + along * share).dot(along);
        let (mut low, mut high) = (0.0, 1.0);
        if slope(0.0) >= 0.0 {
            high = 0.0;
        } else if slope(1.0) < 0.0 {
            low = 1.0;
        }
        for _ in 0..if low < high { BISECTIONS } else { 0 } {
            let middle = (low + high) * 0.5;
            if slope(middle) < 0.0 { low = middle } else { high = middle }
        }
        let near = start + along * high;
        let excess = self.excess(near);
        let distance = excess.length();
        if distance <= COINCIDENT {
            return self.way_out(segment);
        }
        let normal = excess / distance;
        let cap = self.axis * self.axis.dot(normal).signum();
        let side = normal.reject_from_normalized(self.axis).normalize_or_zero();
        let at_cap = cap.dot(normal) > COINCIDENT;
        let on_face = cap.dot(normal) > ON_FACE;
        let surface =
            if on_face || at_cap && cap.dot(segment.up) > side.dot(segment.up) { cap } else { side };
        Proximity { normal, distance, point: self.center + near - excess, surface, on_face }
    }

    pub fn cast(&self, ray: &Ray) -> Option<RayHit> {
        let is_within = |distance: f32| {
            let point = ray.from + ray.direction * distance - self.center;
            point.reject_from_normalized(self.axis).length() <= self.radius
        };
        let between_caps = ray.clip(self.caps())?;
        if is_within(between_caps.distance) {
            return Some(between_caps);
        }
        enter_circle(ray, self.center, self.axis, self.radius).filter(|hit| {
            (ray.from + ray.direction * hit.distance - self.center).dot(self.axis).abs() <= self.half_height
        })
    }

    fn caps(&self) -> [HalfSpace; 2] {
        [self.axis, -self.axis]
            .map(|normal| HalfSpace { normal, offset: normal.dot(self.center) + self.half_height })
    }

    /// The vector from the cylinder to a point, which is given relative to the centre.
    fn excess(&self, point: Vec3) -> Vec3 {
        let height = point.dot(self.axis);
        let (outward, spread) = (point - self.axis * height).normalize_and_length();
        self.axis * (height - height.clamp(-self.half_height, self.half_height))
            + outward * (spread - self.radius).max(0.0)
    }

    /// The shortest way out through a cap or the side.
    fn way_out(&self, segment: &Segment) -> Proximity {
        let spine = self.axis * self.half_height;
        let (near, core) = segment.nearest_points(self.center - spine, self.center + spine);
        let outward = (near - core).reject_from_normalized(self.axis).try_normalize();
        let normal = outward.unwrap_or(self.axis.any_orthonormal_vector());
        let side = Proximity::to_face(segment, normal, normal.dot(self.center) + self.radius);
        self.caps().into_iter().map(|cap| Proximity::to_face(segment, cap.normal, cap.offset)).fold(
            Proximity { on_face: false, ..side },
            |best, cap| if cap.distance > best.distance { cap } else { best },
        )
    }
}
