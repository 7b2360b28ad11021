//! Triangles.

use glam::Vec3;
use wide::f32x4;

use super::{COINCIDENT, ON_FACE, Proximity, Ray, RayHit, SKEW, Segment, Vec3x3};

/// A one-sided triangle still blocks what comes at its edge from this far behind its plane, as the sine of an
/// angle. It keeps rounding from deciding whether a capsule that is level with the edge is stopped.
const EDGE_ON: f32 = 1.0e-3;

/// A triangle whose corners run anticlockwise when seen from the front.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Triangle {
    pub corners: Vec3x3,
    pub normal: Vec3,
    pub two_sided: bool,
}

impl Triangle {
    /// Returns `None` if it has no area or is not finite.
    #[inline]
    pub fn new(corners: Vec3x3, two_sided: bool) -> Option<Self> {
        let across = (corners.next() - corners).cross(corners.next().next() - corners);
        let scale = across.dot(across).to_array()[0].sqrt().recip();
        (scale > 0.0 && scale < f32::INFINITY).then(|| Self {
            corners,
            normal: across.get(0) * scale,
            two_sided,
        })
    }

    pub fn points(&self) -> [Vec3; 3] {
        [0, 1, 2].map(|corner| self.corners.get(corner))
    }

    /// How far a point is in front of its plane.
    #[inline]
    pub fn height_of(&self, point: Vec3) -> f32 {
        self.normal.dot(point - self.corners.get(0))
    }

    /// Whether either end of a segment is less than a height in front of its plane.
    #[inline]
    pub fn has_below(&self, segment: &Segment, height: f32) -> bool {
        let offsets = segment.ends() - Vec3x3::splat(self.corners.get(0));
        Vec3x3::splat(self.normal).dot(offsets).simd_lt(f32x4::splat(height)).any()
    }

    #[inline(always)]
    pub fn proximity(&self, segment: &Segment, reach: f32) -> Option<Proximity> {
        let normal = Vec3x3::splat(self.normal);
        let offset = normal.dot(self.corners).to_array()[0];
        let heights = (normal.dot(segment.ends()) - offset).to_array();
        let (low, high) =
            if heights[0] < heights[1] { (heights[0], heights[1]) } else { (heights[1], heights[0]) };
        if low > reach || high < if self.two_sided { -reach } else { -EDGE_ON * reach.min(1.0) } {
            return None;
        }
        // How far the point at a share of the segment is outside each edge, times the edge's length.
        let outward = self.edges().cross(normal);
        let start = outward.dot(Vec3x3::splat(segment.a) - self.corners);
        let rate = outward.dot(Vec3x3::splat(segment.b - segment.a));
        let outside = |share: f32| start + rate * share;

        // Only the part of the segment that is within reach of the plane can be within reach of the triangle.
        let cut = if high > reach { (high - reach) / (high - low) } else { 0.0 };
        let (first, last) = if heights[0] < heights[1] { (0.0, 1.0 - cut) } else { (cut, 1.0) };
        let least = outside(first).fast_min(outside(last));
        let clearance = if low > 0.0 { low } else { high.min(0.0) };
        let room = outward.dot(outward) * (reach * reach - clearance * clearance);
        if (least * least.abs()).simd_gt(room).any() {
            return None;
        }

        // The segment's point nearest to the plane: an end, or where it passes through.
        let share = if low < 0.0 && high > 0.0 {
            heights[0] / (heights[0] - heights[1])
        } else {
            f32::from(heights[1].abs() < heights[0].abs())
        };
        let is_over_face = outside(share).simd_le(f32x4::ZERO).all();
        if !is_over_face && let Some((apart, point)) = self.nearest_edge(segment) {
            return self.at_edge(apart, point, reach);
        }
        let side = if low + high < 0.0 { -1.0 } else { 1.0 };
        (self.two_sided || side > 0.0).then(|| Proximity::to_face(segment, self.normal * side, offset * side))
    }

    pub fn cast(&self, ray: &Ray) -> Option<RayHit> {
        let rate = self.normal.dot(ray.direction);
        let distance = self.normal.dot(self.corners.get(0) - ray.from) / rate;
        if !(0.0..=ray.length).contains(&distance) || rate > 0.0 && !self.two_sided {
            return None;
        }
        // Two triangles get the same product for their shared edge but for its sign, so no ray slips between.
        let corners = self.corners - Vec3x3::splat(ray.from);
        let turns = corners.cross(corners.next()).dot(Vec3x3::splat(ray.direction)) * rate;
        turns.simd_ge(f32x4::ZERO).all().then(|| RayHit { distance, normal: self.normal * -rate.signum() })
    }

    #[inline]
    fn edges(&self) -> Vec3x3 {
        self.corners.next() - self.corners
    }

    /// The vector from the edges to the segment, and the point that it starts at, unless the two meet. It is
    /// [`Segment::nearest_points`] for all three edges at once.
    #[inline(always)]
    fn nearest_edge(&self, segment: &Segment) -> Option<(Vec3, Vec3)> {
        let (u, v, w) =
            (Vec3x3::splat(segment.b - segment.a), self.edges(), Vec3x3::splat(segment.a) - self.corners);
        let (uu, uv, vv) = (u.dot(u), u.dot(v), v.dot(v));
        let share = |along: f32x4, length: f32x4| {
            (along / length).fast_max(f32x4::ZERO).fast_min(f32x4::ONE) & length.simd_gt(f32x4::ZERO)
        };
        let across = u.cross(v);
        let s =
            share(v.cross(w).dot(across), across.dot(across)) & across.dot(across).simd_gt(uu * vv * SKEW);
        let t = share(w.dot(v) + s * uv, vv);
        let apart = w + u * share(t * uv - w.dot(u), uu) - v * t;
        let squares = apart.dot(apart).to_array();
        let edge = (1..3).fold(0, |best, edge| if squares[edge] < squares[best] { edge } else { best });
        (squares[edge] > COINCIDENT * COINCIDENT).then(|| (apart.get(edge), (self.corners + v * t).get(edge)))
    }

    #[inline(always)]
    fn at_edge(&self, apart: Vec3, point: Vec3, reach: f32) -> Option<Proximity> {
        let (normal, distance) = apart.normalize_and_length();
        let facing = normal.dot(self.normal);
        if distance > reach || facing < -EDGE_ON && !self.two_sided {
            return None;
        }
        let surface = if facing < 0.0 && self.two_sided { -self.normal } else { self.normal };
        let on_face = facing.abs() > ON_FACE;
        Some(Proximity { normal: if on_face { surface } else { normal }, distance, point, surface, on_face })
    }
}
