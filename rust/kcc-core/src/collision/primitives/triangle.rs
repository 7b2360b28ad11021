//! Triangles.

use glam::Vec3;

use super::{COINCIDENT, ON_FACE, Proximity, Ray, RayHit, Segment};

/// A one-sided triangle still blocks what comes at its edge from this far behind its plane, as the sine of an
/// angle. It keeps rounding from deciding whether a capsule that is level with the edge is stopped.
const EDGE_ON: f32 = 1.0e-3;

/// A triangle whose corners run anticlockwise when seen from the front.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Triangle {
    pub corners: [Vec3; 3],
    pub normal: Vec3,
    pub two_sided: bool,
}

impl Triangle {
    /// Returns `None` if it has no area or is not finite.
    pub fn new(corners: [Vec3; 3], two_sided: bool) -> Option<Self> {
        let [a, b, c] = corners;
        Some(Self { corners, normal: (b - a).cross(c - a).try_normalize()?, two_sided })
    }

    #[inline]
    pub fn proximity(&self, segment: &Segment, reach: f32) -> Option<Proximity> {
        let offset = self.normal.dot(self.corners[0]);
        let heights = [self.normal.dot(segment.a) - offset, self.normal.dot(segment.b) - offset];
        let (low, high) = (heights[0].min(heights[1]), heights[0].max(heights[1]));
        if low > reach || high < if self.two_sided { -reach } else { -EDGE_ON * reach.min(1.0) } {
            return None;
        }
        // How far each end of the segment is outside each edge, times the edge's length.
        let mut outside = [[0.0; 2]; 3];
        let clearance = low.max(-high).max(0.0);
        let room = reach * reach - clearance * clearance;
        for (edge, (from, to)) in self.edges().into_iter().enumerate() {
            let outward = (to - from).cross(self.normal);
            outside[edge] = [outward.dot(segment.a - from), outward.dot(segment.b - from)];
            let least = outside[edge][0].min(outside[edge][1]);
            if least > 0.0 && least * least > room * outward.length_squared() {
                return None;
            }
        }

        // The segment's point nearest to the plane: an end, or where it passes through.
        let share = if low < 0.0 && high > 0.0 {
            heights[0] / (heights[0] - heights[1])
        } else {
            f32::from(heights[1].abs() < heights[0].abs())
        };
        let side = if low + high < 0.0 { -1.0 } else { 1.0 };
        let over_face = || {
            let is_solid = self.two_sided || side > 0.0;
            is_solid.then(|| Proximity::to_face(segment, self.normal * side, offset * side))
        };
        if outside.iter().all(|[a, b]| a + (b - a) * share <= 0.0) {
            return over_face();
        }

        let (mut apart, mut point, mut least) = (Vec3::ZERO, Vec3::ZERO, f32::INFINITY);
        for ((from, to), [a, b]) in self.edges().into_iter().zip(outside) {
            if a > 0.0 || b > 0.0 {
                let (near, on_edge) = segment.nearest_points(from, to);
                if near.distance_squared(on_edge) < least {
                    (apart, point, least) = (near - on_edge, on_edge, near.distance_squared(on_edge));
                }
            }
        }
        let distance = least.sqrt();
        if distance <= COINCIDENT {
            return over_face();
        }
        let facing = apart.dot(self.normal) / distance;
        if distance > reach || facing < -EDGE_ON && !self.two_sided {
            return None;
        }
        let surface = if facing < 0.0 && self.two_sided { -self.normal } else { self.normal };
        let on_face = facing.abs() > ON_FACE;
        Some(Proximity {
            normal: if on_face { surface } else { apart / distance },
            distance,
            point,
            surface,
            on_face,
        })
    }

    pub fn cast(&self, ray: &Ray) -> Option<RayHit> {
        let rate = self.normal.dot(ray.direction);
        let distance = self.normal.dot(self.corners[0] - ray.from) / rate;
        if !(0.0..=ray.length).contains(&distance) || rate > 0.0 && !self.two_sided {
            return None;
        }
        // Two triangles get the same product for their shared edge but for its sign, so no ray slips between.
        let turn =
            |(from, to): (Vec3, Vec3)| (from - ray.from).cross(to - ray.from).dot(ray.direction) * rate;
        let is_inside = self.edges().into_iter().all(|edge| turn(edge) >= 0.0);
        is_inside.then(|| RayHit { distance, normal: self.normal * -rate.signum() })
    }

    fn edges(&self) -> [(Vec3, Vec3); 3] {
        let [a, b, c] = self.corners;
        [(a, b), (b, c), (c, a)]
    }
}
