//! Boxes.

use glam::{Affine3A, Mat3, Vec3};
use wide::f32x4;

use super::{COINCIDENT, HalfSpace, ON_FACE, Proximity, Ray, RayHit, Segment, SimdVec3, Vec3x3};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Cuboid {
    pub center: Vec3,
    /// The box's unit axes.
    axes: Vec3x3,
    pub half: Vec3,
}

impl Cuboid {
    /// The matrix's columns are the box's unit axes.
    pub fn new(center: Vec3, axes: Mat3, half: Vec3) -> Self {
        Self { center, axes: Vec3x3::new([axes.x_axis, axes.y_axis, axes.z_axis]), half }
    }

    #[inline]
    pub fn axes(&self) -> Mat3 {
        Mat3::from_cols(self.axes.get(0), self.axes.get(1), self.axes.get(2))
    }

    #[inline]
    pub fn transformed(&self, pose: &Affine3A) -> Self {
        Self { center: pose.transform_point3(self.center), axes: self.axes.turned(pose), half: self.half }
    }

    #[inline(always)]
    pub fn proximity(&self, segment: &Segment, reach: f32) -> Option<Proximity> {
        let (start, along) = (self.local(segment.a - self.center), self.local(segment.b - segment.a));
        let share = self.nearest_share(start, along);
        let excess = self.excess(start + along * share);
        let square = excess.dot(excess);
        if square > reach * reach {
            return None;
        }
        let distance = square.sqrt();
        if distance <= COINCIDENT {
            return Some(self.way_out(segment));
        }
        let local = Vec3::from(excess / distance);
        let normal = self.axes() * local;
        let on_face = local.abs().max_element() > ON_FACE;
        let surface =
            if on_face { normal } else { self.most_level_face(local, segment.up).unwrap_or(normal) };
        let point = segment.a.lerp(segment.b, share) - normal * distance;
        Some(Proximity { normal, distance, point, surface, on_face })
    }

    pub fn cast(&self, ray: &Ray) -> Option<RayHit> {
        ray.clip(self.planes())
    }

    /// The planes of the faces: each is the [support](Self::support) of its normal.
    #[inline(always)]
    fn planes(&self) -> [HalfSpace; 6] {
        let reach = |axis: usize| self.axes.dot(Vec3x3::splat(self.axes.get(axis))).abs() * self.half[axis];
        let (middles, reaches) = (self.axes.dot(Vec3x3::splat(self.center)), reach(0) + reach(1) + reach(2));
        let [fronts, backs] = [reaches + middles, reaches - middles].map(f32x4::to_array);
        let front = |axis: usize| HalfSpace { normal: self.axes.get(axis), offset: fronts[axis] };
        let back = |axis: usize| HalfSpace { normal: -self.axes.get(axis), offset: backs[axis] };
        [front(0), back(0), front(1), back(1), front(2), back(2)]
    }

    /// The plane that touches the box and has it behind.
    fn support(&self, normal: Vec3) -> HalfSpace {
        let offset = normal.dot(self.center) + Vec3::from(self.local(normal)).abs().dot(self.half);
        HalfSpace { normal, offset }
    }

    /// A vector in the box's frame.
    #[inline]
    fn local(&self, vector: Vec3) -> SimdVec3 {
        self.axes.dot(Vec3x3::splat(vector)).into()
    }

    /// The vector from the box to a point, both in the box's frame.
    #[inline]
    fn excess(&self, point: SimdVec3) -> SimdVec3 {
        point - point.max((-self.half).into()).min(self.half.into())
    }

    /// The normal of the most level of the faces that meet where a direction in the box's frame points.
    #[inline]
    fn most_level_face(&self, direction: Vec3, up: Vec3) -> Option<Vec3> {
        let mut best: Option<(f32, Vec3)> = None;
        for axis in 0..3 {
            let normal = self.axes.get(axis) * direction[axis].signum();
            if direction[axis] != 0.0 && best.is_none_or(|best| normal.dot(up).total_cmp(&best.0).is_ge()) {
                best = Some((normal.dot(up), normal));
            }
        }
        best.map(|best| best.1)
    }

    /// How far along a segment its point nearest to the box is. The slope of the squared distance rises, and
    /// is straight between the places where the segment crosses a face's plane, so its zero can be read off.
    #[inline(always)]
    fn nearest_share(&self, start: SimdVec3, along: SimdVec3) -> f32 {
        let slope = |share: f32| self.excess(start + along * share).dot(along);
        let mut low = (0.0, slope(0.0));
        if low.1 >= 0.0 {
            return 0.0;
        }
        let mut high = (1.0, slope(1.0));
        if high.1 < 0.0 {
            return 1.0;
        }
        let (start, along) = (Vec3::from(start), Vec3::from(along));
        for crossings in [(self.half - start) / along, (-self.half - start) / along] {
            for share in crossings.to_array() {
                if share > low.0 && share < high.0 {
                    let sample = (share, slope(share));
                    if sample.1 < 0.0 { low = sample } else { high = sample }
                }
            }
        }
        low.0 + (high.0 - low.0) * low.1 / (low.1 - high.1)
    }

    /// The shortest way out, through a face or past an edge.
    #[cold]
    fn way_out(&self, segment: &Segment) -> Proximity {
        let past_edges = (0..3)
            .map(|i| self.axes.get(i).cross(segment.up))
            .filter(|across| across.length_squared() > COINCIDENT)
            .flat_map(|across| [across.normalize(), -across.normalize()])
            .map(|normal| self.support(normal));
        let first = self.support(self.axes.get(1));
        self.planes()
            .into_iter()
            .chain(past_edges)
            .map(|plane| Proximity::to_face(segment, plane.normal, plane.offset))
            .fold(Proximity::to_face(segment, first.normal, first.offset), |best, next| {
                if next.distance > best.distance + COINCIDENT { next } else { best }
            })
    }
}
