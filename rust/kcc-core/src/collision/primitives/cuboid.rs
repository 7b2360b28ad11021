//! Boxes.

use glam::{Mat3, Vec3};

use super::{COINCIDENT, HalfSpace, ON_FACE, Proximity, Segment};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Cuboid {
    pub center: Vec3,
    /// Its columns are the box's unit axes.
    pub axes: Mat3,
    pub half: Vec3,
}

impl Cuboid {
    pub fn proximity(&self, segment: &Segment, reach: f32) -> Option<Proximity> {
        let start = self.axes.mul_transpose_vec3(segment.a - self.center);
        let along = self.axes.mul_transpose_vec3(segment.b - segment.a);
        let share = self.nearest_share(start, along);
        let excess = self.excess(start + along * share);
        if excess.length_squared() > reach * reach {
            return None;
        }
        let distance = excess.length();
        if distance <= COINCIDENT {
            return Some(self.way_out(segment));
        }
        let local = excess / distance;
        let normal = self.axes * local;
        let on_face = local.abs().max_element() > ON_FACE;
        let surface = if on_face {
            normal
        } else {
            let faces = (0..3).filter(|&i| local[i] != 0.0).map(|i| self.axes.col(i) * local[i].signum());
            faces.max_by(|a, b| a.dot(segment.up).total_cmp(&b.dot(segment.up))).unwrap_or(normal)
        };
        let point = segment.a.lerp(segment.b, share) - normal * distance;
        Some(Proximity { normal, distance, point, surface, on_face })
    }

    pub fn planes(&self) -> impl Iterator<Item = HalfSpace> {
        (0..3).flat_map(|i| [self.axes.col(i), -self.axes.col(i)]).map(|normal| self.support(normal))
    }

    /// The plane that touches the box and has it behind.
    fn support(&self, normal: Vec3) -> HalfSpace {
        let offset = normal.dot(self.center) + self.axes.mul_transpose_vec3(normal).abs().dot(self.half);
        HalfSpace { normal, offset }
    }

    /// The vector from the box to a point, both in the box's frame.
    fn excess(&self, point: Vec3) -> Vec3 {
        point - point.max(-self.half).min(self.half)
    }

    /// How far along a segment its point nearest to the box is. The slope of the squared distance rises, and
    /// is straight between the places where the segment crosses a face's plane, so its zero can be read off.
    fn nearest_share(&self, start: Vec3, along: Vec3) -> f32 {
        let slope = |share: f32| self.excess(start + along * share).dot(along);
        let mut low = (0.0, slope(0.0));
        if low.1 >= 0.0 {
            return 0.0;
        }
        let mut high = (1.0, slope(1.0));
        if high.1 < 0.0 {
            return 1.0;
        }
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
    fn way_out(&self, segment: &Segment) -> Proximity {
        let past_edges = (0..3)
            .map(|i| self.axes.col(i).cross(segment.up))
            .filter(|across| across.length_squared() > COINCIDENT)
            .flat_map(|across| [across.normalize(), -across.normalize()])
            .map(|normal| self.support(normal));
        let first = self.support(self.axes.y_axis);
        self.planes()
            .chain(past_edges)
            .map(|plane| Proximity::to_face(segment, plane.normal, plane.offset))
            .fold(Proximity::to_face(segment, first.normal, first.offset), |best, next| {
                if next.distance > best.distance + COINCIDENT { next } else { best }
            })
    }
}
