//! The world as lines and contact points, for a person to look at. No tick uses any of this.

use std::f32::consts::{PI, TAU};

use glam::Vec3;

use super::primitives::{Cuboid, Cylinder, HalfSpace, Primitive, Round};
use super::{Bounds, Capsule, Filter, Hit, Neighborhood, Posed, Source, World};

/// Lines to a circle.
const CIRCLE_LINES: u32 = 32;
/// An endless plane is drawn as a grid with this many lines on each side of its middle.
const GRID_LINES: i32 = 4;

/// The two ends of a line.
pub type Line = [Vec3; 2];

impl Capsule {
    /// Its edges as an editor would draw them, with its feet at the origin.
    pub fn outline(&self) -> Vec<Line> {
        let mut pen = Pen::default();
        pen.round(&self.round(Vec3::ZERO), self.up);
        pen.0
    }
}

impl World {
    /// The edges of the shapes within `range` of a point along each axis. Of a mesh, only the near triangles.
    pub fn outline(&self, center: Vec3, range: f32, filter: &Filter) -> Vec<Line> {
        let mut near = Neighborhood::default();
        near.reset(center);
        near.gather(
            self,
            Bounds::around(Vec3::ZERO, Vec3::splat(range)),
            &Filter { hollow_hulls: true, ..*filter },
        );
        near.outline(range)
    }

    /// The same for one body at a pose of its own.
    pub(crate) fn outline_posed(&self, posed: &Posed, center: Vec3, range: f32) -> Vec<Line> {
        let mut near = Neighborhood::default();
        near.reset(center);
        near.bounds = Bounds::around(Vec3::ZERO, Vec3::splat(range));
        near.add_posed(self, posed, &Filter { hollow_hulls: true, ..Filter::new(0) });
        near.outline(range)
    }

    /// The solids within `range` of a capsule, nearest first. Each hit's distance is the gap.
    pub fn contacts(&self, capsule: &Capsule, feet: Vec3, range: f32, filter: &Filter) -> Vec<Hit> {
        let (mut near, mut contacts) = (Neighborhood::default(), Vec::new());
        near.reset(feet);
        near.gather(self, capsule.bounds(Vec3::ZERO).grown(range), filter);
        near.contacts(capsule, Vec3::ZERO, 1.0, range, &mut contacts);
        let solids = contacts.into_iter().filter(|contact| contact.source != Source::Trigger);
        solids
            .map(|at| Hit { body: at.body, point: feet + at.point, normal: at.normal, distance: at.gap })
            .collect()
    }
}

impl Neighborhood {
    fn outline(&self, range: f32) -> Vec<Line> {
        let mut pen = Pen::default();
        for candidate in &self.candidates {
            match &candidate.primitive {
                Primitive::Triangle(triangle) => {
                    pen.polygon(&[0, 1, 2].map(|corner| triangle.corners.get(corner)))
                }
                Primitive::Cuboid(cuboid) => pen.cuboid(cuboid),
                Primitive::Round(round) => pen.round(round, (round.b - round.a).normalize_or(Vec3::Y)),
                Primitive::Cylinder(Cylinder { center, axis, half_height, radius }) => {
                    pen.tube(center - axis * half_height, center + axis * half_height, *axis, *radius);
                }
                Primitive::HalfSpace(plane) if plane.offset.abs() <= range => pen.grid(plane, range),
                Primitive::HalfSpace(_) | Primitive::Polyhedron(_) => {}
            }
        }
        pen.0.into_iter().map(|line| line.map(|end| end + self.origin)).collect()
    }
}

#[derive(Default)]
struct Pen(Vec<Line>);

impl Pen {
    fn polygon(&mut self, corners: &[Vec3]) {
        self.0.extend(corners.iter().zip(corners.iter().cycle().skip(1)).map(|(&from, &to)| [from, to]));
    }

    /// An arc that starts at `center + x` and turns towards `center + y`.
    fn arc(&mut self, center: Vec3, x: Vec3, y: Vec3, angle: f32) {
        let point = |index: u32| {
            let (sin, cos) = libm::sincosf(TAU * index as f32 / CIRCLE_LINES as f32);
            center + x * cos + y * sin
        };
        let count = (CIRCLE_LINES as f32 * angle / TAU).round() as u32;
        self.0.extend((0..count).map(|index| [point(index), point(index + 1)]));
    }

    fn tube(&mut self, a: Vec3, b: Vec3, axis: Vec3, radius: f32) {
        let (x, y) = axis.any_orthonormal_pair();
        for end in [a, b] {
            self.arc(end, x * radius, y * radius, TAU);
        }
        self.0.extend([x, y, -x, -y].map(|side| [a + side * radius, b + side * radius]));
    }

    fn round(&mut self, &Round { a, b, radius }: &Round, axis: Vec3) {
        self.tube(a, b, axis, radius);
        for side in <[Vec3; 2]>::from(axis.any_orthonormal_pair()) {
            self.arc(a, side * radius, axis * -radius, PI);
            self.arc(b, side * radius, axis * radius, PI);
        }
    }

    fn cuboid(&mut self, cuboid: &Cuboid) {
        let (center, axes, half) = (cuboid.center, cuboid.axes(), cuboid.half);
        let face = |y: f32| {
            [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)]
                .map(|(x, z)| center + axes * (half * Vec3::new(x, y, z)))
        };
        let (bottom, top) = (face(-1.0), face(1.0));
        self.polygon(&bottom);
        self.polygon(&top);
        self.0.extend(bottom.into_iter().zip(top).map(Line::from));
    }

    fn grid(&mut self, plane: &HalfSpace, range: f32) {
        let (x, y) = plane.normal.any_orthonormal_pair();
        for (along, across) in [(x, y), (y, x)] {
            self.0.extend((-GRID_LINES..=GRID_LINES).map(|index| {
                let middle = plane.normal * plane.offset + across * range * index as f32 / GRID_LINES as f32;
                [middle - along * range, middle + along * range]
            }));
        }
    }
}
