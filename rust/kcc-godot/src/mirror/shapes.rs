//! Reading the engine's shapes, once each.

use std::collections::HashMap;
use std::rc::{Rc, Weak};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use glam::{Vec2, Vec3};
use godot::classes::physics_server_3d::ShapeType;
use godot::classes::{ConcavePolygonShape3D, ConvexPolygonShape3D, PhysicsServer3D, Shape3D};
use godot::prelude::*;
use kcc_core::Shape;

use crate::engine::convert::Bridged;

/// A shape as a body refers to it.
#[derive(Clone)]
pub enum ShapeRef {
    Resource(Gd<Shape3D>),
    Server(Rid),
}

impl ShapeRef {
    pub fn rid(&self) -> Rid {
        match self {
            Self::Resource(resource) => resource.get_rid(),
            Self::Server(rid) => *rid,
        }
    }
}

/// What reading a shape gave.
#[derive(Default)]
pub struct Reading {
    /// `None` if it is unsupported, degenerate or not finite.
    pub shape: Option<Shape>,
    /// How far it reaches from its origin.
    pub radius: f32,
    /// What it is, if characters cannot collide with it.
    pub unsupported: Option<String>,
}

/// One reading, shared by all the bodies that use the shape.
pub struct Cached {
    pub reading: Reading,
    is_stale: Arc<AtomicBool>,
    /// The resource that reports its changes to us. It is not kept alive.
    listener: Option<(InstanceId, Callable)>,
}

impl Cached {
    pub fn is_stale(&self) -> bool {
        self.is_stale.load(Ordering::Relaxed)
    }

    pub fn invalidate(&self) {
        self.is_stale.store(true, Ordering::Relaxed);
    }

    pub fn reports_changes(&self) -> bool {
        self.listener.is_some()
    }
}

impl Drop for Cached {
    fn drop(&mut self) {
        if let Some((id, listener)) = &self.listener
            && let Ok(mut resource) = Gd::<Shape3D>::try_from_instance_id(*id)
        {
            resource.disconnect("changed", listener);
        }
    }
}

#[derive(Default)]
pub struct ShapeCache {
    entries: HashMap<Rid, Weak<Cached>>,
    has_changed: Arc<AtomicBool>,
}

impl ShapeCache {
    pub fn get(&mut self, shape: &ShapeRef) -> Rc<Cached> {
        let rid = shape.rid();
        if let Some(cached) =
            self.entries.get(&rid).and_then(Weak::upgrade).filter(|cached| !cached.is_stale())
        {
            return cached;
        }
        let is_stale = Arc::new(AtomicBool::new(false));
        let listener = match shape.clone() {
            ShapeRef::Resource(mut resource) => {
                let flags = [is_stale.clone(), self.has_changed.clone()];
                let listener = Callable::from_sync_fn("shape_changed", move |_| {
                    flags.iter().for_each(|flag| flag.store(true, Ordering::Relaxed))
                });
                resource.connect("changed", &listener);
                Some((resource.instance_id(), listener))
            }
            ShapeRef::Server(_) => None,
        };
        if self.entries.len() == self.entries.capacity() {
            self.entries.retain(|_, entry| entry.strong_count() > 0);
            self.entries.reserve(self.entries.len());
        }
        let cached = Rc::new(Cached { reading: read(shape), is_stale, listener });
        self.entries.insert(rid, Rc::downgrade(&cached));
        cached
    }

    pub fn invalidate_all(&mut self) {
        self.entries.values().filter_map(Weak::upgrade).for_each(|cached| cached.invalidate());
        self.has_changed.store(true, Ordering::Relaxed);
    }

    /// Whether any shape has gone stale since the last call.
    pub fn take_changed(&mut self) -> bool {
        self.has_changed.swap(false, Ordering::Relaxed)
    }
}

fn read(shape: &ShapeRef) -> Reading {
    // These two are asked themselves: the servers rework a hull's points, and one logs an error for an empty mesh.
    if let ShapeRef::Resource(resource) = shape {
        if let Ok(convex) = resource.clone().try_cast::<ConvexPolygonShape3D>() {
            return hull(&convex.get_points());
        }
        if let Ok(concave) = resource.clone().try_cast::<ConcavePolygonShape3D>() {
            return mesh(&concave.get_faces(), concave.is_backface_collision_enabled());
        }
    }
    let server = PhysicsServer3D::singleton();
    from_server(server.shape_get_type(shape.rid()), || server.shape_get_data(shape.rid())).unwrap_or_default()
}

fn from_server(kind: ShapeType, data: impl Fn() -> Variant) -> Option<Reading> {
    let fields = || data().try_to::<VarDictionary>().ok();
    let size = || {
        let fields = fields()?;
        Some(Vec2::new(fields.get("radius")?.try_to().ok()?, fields.get("height")?.try_to().ok()?))
    };
    let (shape, radius) = match kind {
        ShapeType::WORLD_BOUNDARY => {
            let plane = data().try_to::<Plane>().ok()?;
            (Shape::half_space(Vec3::core(plane.normal), plane.d), f32::INFINITY)
        }
        ShapeType::SPHERE => data().try_to().ok().map(|radius| (Shape::sphere(radius), radius))?,
        ShapeType::BOX => {
            data().try_to().ok().map(Vec3::core).map(|half| (Shape::cuboid(half * 2.0), half.length()))?
        }
        ShapeType::CAPSULE => size().map(|size| (Shape::capsule(size.x, size.y), size.length()))?,
        ShapeType::CYLINDER => size().map(|size| (Shape::cylinder(size.x, size.y), size.length()))?,
        ShapeType::CONVEX_POLYGON => return Some(hull(&data().try_to().ok()?)),
        ShapeType::CONCAVE_POLYGON => {
            let fields = fields()?;
            return Some(mesh(
                &fields.get("faces")?.try_to().ok()?,
                fields.get_or_nil("backface_collision").booleanize(),
            ));
        }
        ShapeType::HEIGHTMAP => {
            let fields = fields()?;
            let [width, depth] =
                ["width", "depth"].map(|name| fields.get_or_nil(name).try_to::<u32>().unwrap_or(0) as usize);
            let heights = fields.get("heights")?.try_to::<PackedFloat32Array>().ok()?.to_vec();
            let radius =
                heights.iter().fold(0.0, |most, height| height.abs().max(most)) + (width + depth) as f32;
            (Shape::height_map(width, depth, heights), radius)
        }
        ShapeType::SEPARATION_RAY => {
            return Some(Reading { unsupported: Some("a separation ray".to_owned()), ..Reading::default() });
        }
        other => {
            return Some(Reading {
                unsupported: Some(format!("a shape of the type {}", other.as_str())),
                ..Reading::default()
            });
        }
    };
    Some(Reading { shape: shape.ok(), radius, unsupported: None })
}

fn hull(points: &PackedVector3Array) -> Reading {
    let shape = Shape::hull(points.as_slice().iter().copied().map(Vec3::core).collect()).ok();
    Reading { shape, radius: radius_of(points), unsupported: None }
}

/// Godot's front faces run clockwise, and the core's anticlockwise.
pub fn mesh(faces: &PackedVector3Array, two_sided: bool) -> Reading {
    let triangles =
        faces.as_slice().chunks_exact(3).map(|face| [face[0], face[2], face[1]].map(Vec3::core)).collect();
    Reading { shape: Shape::mesh(triangles, two_sided).ok(), radius: radius_of(faces), unsupported: None }
}

fn radius_of(points: &PackedVector3Array) -> f32 {
    points.as_slice().iter().map(|point| point.length_squared()).fold(0.0, f32::max).sqrt()
}
