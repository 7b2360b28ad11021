//! Turning one of the engine's shapes into one of the core's.

use glam::{Vec2, Vec3};
use godot::classes::physics_server_3d::ShapeType;
use godot::classes::{ConcavePolygonShape3D, ConvexPolygonShape3D, PhysicsServer3D, Shape3D};
use godot::prelude::*;
use kcc_core::Shape;
use kcc_core::collision::Bounds;

use crate::engine::convert::Bridged;

/// Further than anything that the core computes with, in metres.
pub const ENDLESS: f32 = 1.0e9;
/// How far above and below its heights a height map counts as near, since an edit may put the ground there.
const HEADROOM: f32 = 1.0e4;
/// The most triangles of a mesh that are compared for the largest.
const SAMPLED_TRIANGLES: usize = 64;

/// What reading a shape gave.
#[derive(Default)]
pub struct Reading {
    /// `None` if it is unsupported, degenerate or not finite.
    pub shape: Option<Shape>,
    pub bounds: Bounds,
    /// Where a query is sure to find it: one of its triangles, anticlockwise, or three times a point inside it.
    pub landmark: [Vec3; 3],
    /// What it is, if characters cannot collide with it.
    pub unsupported: Option<String>,
}

pub fn of_resource(resource: &Gd<Shape3D>) -> Reading {
    // These two are asked themselves: the servers rework a hull's points, and one logs an error for an empty mesh.
    if let Ok(convex) = resource.clone().try_cast::<ConvexPolygonShape3D>() {
        return hull(&convex.get_points());
    }
    if let Ok(concave) = resource.clone().try_cast::<ConcavePolygonShape3D>() {
        return mesh(&concave.get_faces(), concave.is_backface_collision_enabled());
    }
    let (server, rid) = (PhysicsServer3D::singleton(), resource.get_rid());
    of_data(server.shape_get_type(rid), || server.shape_get_data(rid)).unwrap_or_default()
}

/// Returns `None` if the data is not what a shape of that kind has.
pub fn of_data(kind: ShapeType, data: impl Fn() -> Variant) -> Option<Reading> {
    let fields = || data().try_to::<VarDictionary>().ok();
    let size = || {
        let fields = fields()?;
        Some(Vec2::new(fields.get("radius")?.try_to().ok()?, fields.get("height")?.try_to().ok()?))
    };
    let upright = |size: Vec2| Vec3::new(size.x, size.x.max(size.y * 0.5), size.x);
    let unsupported = |what| Some(Reading { unsupported: Some(what), ..Reading::default() });
    let mut inside = Vec3::ZERO;
    let (shape, half) = match kind {
        ShapeType::WORLD_BOUNDARY => {
            let plane = data().try_to::<Plane>().ok()?;
            // Some versions of Jolt turn the sign of the distance round.
            inside = Vec3::core(plane.normal) * -(plane.d.abs() + 1.0);
            (Shape::half_space(Vec3::core(plane.normal), plane.d), Vec3::splat(ENDLESS))
        }
        ShapeType::SPHERE => {
            data().try_to().ok().map(|radius| (Shape::sphere(radius), Vec3::splat(radius)))?
        }
        ShapeType::BOX => {
            data().try_to().ok().map(Vec3::core).map(|half| (Shape::cuboid(half * 2.0), half))?
        }
        ShapeType::CAPSULE => size().map(|size| (Shape::capsule(size.x, size.y), upright(size)))?,
        ShapeType::CYLINDER => size().map(|size| (Shape::cylinder(size.x, size.y), upright(size)))?,
        ShapeType::CONVEX_POLYGON => return Some(hull(&data().try_to().ok()?)),
        ShapeType::CONCAVE_POLYGON => {
            let fields = fields()?;
            let two_sided = fields.get_or_nil("backface_collision").booleanize();
            return Some(mesh(&fields.get("faces")?.try_to().ok()?, two_sided));
        }
        ShapeType::HEIGHTMAP => {
            let fields = fields()?;
            let [width, depth] =
                ["width", "depth"].map(|name| fields.get_or_nil(name).try_to::<u32>().unwrap_or(0) as usize);
            return height_map(
                width,
                depth,
                fields.get("heights")?.try_to::<PackedFloat32Array>().ok()?.as_slice(),
            );
        }
        ShapeType::SEPARATION_RAY => return unsupported("a separation ray".to_owned()),
        other => return unsupported(format!("a shape of the type {}", other.as_str())),
    };
    let bounds = Bounds::around(Vec3::ZERO, half);
    Some(Reading { shape: shape.ok(), bounds, landmark: [inside; 3], unsupported: None })
}

/// Whether no part of a vector is NaN or out of all range.
pub fn is_in_range(vector: Vec3) -> bool {
    vector.abs().cmple(Vec3::splat(ENDLESS)).all()
}

fn hull(points: &PackedVector3Array) -> Reading {
    let points: Vec<_> = points.as_slice().iter().copied().map(Vec3::core).collect();
    let (bounds, middle) =
        (Bounds::of(points.iter().copied()), points.iter().sum::<Vec3>() / points.len() as f32);
    Reading { shape: Shape::hull(points).ok(), bounds, landmark: [middle; 3], unsupported: None }
}

/// Godot's front faces run clockwise, and the core's anticlockwise.
fn mesh(faces: &PackedVector3Array, two_sided: bool) -> Reading {
    let triangles: Vec<_> =
        faces.as_slice().chunks_exact(3).map(|face| [face[0], face[2], face[1]].map(Vec3::core)).collect();
    let area = |[a, b, c]: &[Vec3; 3]| (b - a).cross(c - a).length_squared();
    let sound = triangles.iter().filter(|corners| area(corners).is_normal()).take(SAMPLED_TRIANGLES);
    let landmark = sound.max_by(|a, b| area(a).total_cmp(&area(b))).copied().unwrap_or_default();
    let bounds = Bounds::of(triangles.as_flattened().iter().copied().filter(|&corner| is_in_range(corner)));
    Reading { shape: Shape::mesh(triangles, two_sided).ok(), bounds, landmark, unsupported: None }
}

fn height_map(width: usize, depth: usize, heights: &[f32]) -> Option<Reading> {
    let shape = Shape::height_map(width, depth, heights.to_vec()).ok()?;
    let half = Vec3::new(width as f32 - 1.0, 0.0, depth as f32 - 1.0) * 0.5;
    let corner = |x: usize, z: usize| Vec3::new(x as f32, heights[z * width + x], z as f32) - half;
    let cells = (0..depth - 1).flat_map(|z| (0..width - 1).map(move |x| (x, z)));
    let mut triangles = cells.flat_map(|(x, z)| {
        let (right, front) = (corner(x + 1, z), corner(x, z + 1));
        [[corner(x, z), front, right], [right, front, corner(x + 1, z + 1)]]
    });
    let landmark = triangles.find(|corners| corners.iter().copied().all(is_in_range))?;
    let bounds = Bounds::around(Vec3::Y * landmark[0].y, half.with_y(HEADROOM));
    Some(Reading { shape: Some(shape), bounds, landmark, unsupported: None })
}
