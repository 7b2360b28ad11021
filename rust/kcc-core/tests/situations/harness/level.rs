//! Pieces of level.

use kcc_core::collision::{Body, BodyKind, Travel};
use kcc_core::glam::{Affine3A, Mat3, Vec3, vec3};
use kcc_core::{BodyId, Shape, World};

/// The ways in which a level's author may have made the same block.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Build {
    Boxes,
    Mesh,
    Hulls,
}

impl Build {
    pub const ALL: [Self; 3] = [Self::Boxes, Self::Mesh, Self::Hulls];

    pub fn shape(self, size: Vec3) -> Shape {
        match self {
            Self::Boxes => Shape::cuboid(size),
            Self::Mesh => Shape::mesh(box_faces(size), false),
            Self::Hulls => Shape::hull(box_faces(size).concat()),
        }
        .unwrap()
    }
}

/// A world, and what its blocks are made of.
pub struct Level {
    pub world: World,
    pub build: Build,
}

impl Level {
    pub fn solid(&mut self, shape: Shape, pose: Affine3A) -> BodyId {
        self.body(BodyKind::Static, shape, pose)
    }

    pub fn body(&mut self, kind: BodyKind, shape: Shape, pose: Affine3A) -> BodyId {
        self.world.insert(Body::new(kind), pose, vec![shape.into()])
    }

    pub fn mover(&mut self, size: Vec3, pose: Affine3A) -> BodyId {
        self.body(BodyKind::Kinematic, self.build.shape(size), pose)
    }

    /// A mover that has a name, and so can be a movement base.
    pub fn deck(&mut self, size: Vec3, pose: Affine3A) -> BodyId {
        let body = self.mover(size, pose);
        self.world.set_name(body, Some("Deck".into()));
        body
    }

    /// Sweeps a body to a pose in the next tick.
    pub fn drive(&mut self, body: BodyId, pose: Affine3A) {
        self.world.set_transform(body, pose, Travel::Swept);
    }

    /// A block between two opposite corners.
    pub fn block(&mut self, low: [f32; 3], high: [f32; 3]) -> BodyId {
        let (low, high) = (Vec3::from(low), Vec3::from(high));
        self.solid(self.build.shape(high - low), at((low + high) * 0.5))
    }

    /// A floor at height zero.
    pub fn ground(&mut self) -> BodyId {
        self.block([-100.0, -1.0, -100.0], [100.0, 0.0, 100.0])
    }

    /// A wide block half a metre thick, with one face centred on a point.
    pub fn slab(&mut self, point: Vec3, normal: Vec3) -> BodyId {
        let across = Vec3::Y.cross(normal).normalize_or(Vec3::X);
        let axes = Mat3::from_cols(across, normal.cross(across), normal);
        let pose = Affine3A::from_mat3_translation(axes, point - normal * 0.25);
        self.solid(self.build.shape(vec3(40.0, 40.0, 0.5)), pose)
    }

    pub fn mesh(&mut self, faces: Vec<[Vec3; 3]>) -> BodyId {
        self.solid(Shape::mesh(faces, false).unwrap(), Affine3A::IDENTITY)
    }

    /// A wide flight that rises along +X from the origin to a long landing.
    pub fn stairs(&mut self, count: u32, rise: f32, tread: f32) {
        for stair in 0..count {
            let (x, y) = (stair as f32 * tread, (stair + 1) as f32 * rise);
            let depth = if stair + 1 == count { 30.0 } else { tread };
            self.block([x, 0.0, -30.0], [x + depth, y, 30.0]);
        }
    }
}

pub fn at(point: impl Into<Vec3>) -> Affine3A {
    Affine3A::from_translation(point.into())
}

/// Triangles that tile a sheet with cells of `u` by `v`. It faces `v.cross(u)`.
pub fn sheet(corner: Vec3, u: Vec3, v: Vec3, cells: [u32; 2]) -> Vec<[Vec3; 3]> {
    let point = |i: u32, j: u32| corner + u * i as f32 + v * j as f32;
    let cell = |i, j| {
        [
            [point(i, j), point(i, j + 1), point(i + 1, j)],
            [point(i + 1, j), point(i, j + 1), point(i + 1, j + 1)],
        ]
    };
    (0..cells[0]).flat_map(|i| (0..cells[1]).flat_map(move |j| cell(i, j))).collect()
}

/// The outside of a box about the origin.
pub fn box_faces(size: Vec3) -> Vec<[Vec3; 3]> {
    let sides = (0..3).flat_map(|axis| {
        let [w, u, v] = [0, 1, 2].map(|turn| Vec3::AXES[(axis + turn) % 3] * size);
        [sheet(size * -0.5, u, v, [1, 1]), sheet(size * -0.5 + w, v, u, [1, 1])]
    });
    sides.flatten().collect()
}
