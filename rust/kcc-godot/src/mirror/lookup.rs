//! Asking the engine's physics what is somewhere.

use glam::{Affine3A, Vec3};
use godot::classes::{
    BoxShape3D, PhysicsDirectSpaceState3D, PhysicsRayQueryParameters3D, PhysicsServer3D,
    PhysicsShapeQueryParameters3D, Shape3D, SphereShape3D,
};
use godot::prelude::*;
use indexmap::IndexSet;
use kcc_core::collision::Bounds;

use crate::engine::convert::Bridged;
use crate::engine::physics_thread;

/// Jolt gives a result for each triangle, so a query is repeated without the bodies that it has found.
const RESULTS_PER_QUERY: i32 = 32;
/// The same for a query that has to tell a body's shapes apart.
const SHAPES_PER_QUERY: i32 = 256;
/// The radius of the sphere that feels for a shape, in metres. It covers Jolt's rounding of heights.
const FEELER: f32 = 0.2;

/// A shape that a query has found.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Found {
    pub body: Rid,
    /// The tag of the object that is attached to the body.
    pub tag: u64,
    /// Its number in the body.
    pub shape: usize,
}

impl Found {
    fn of(hit: &VarDictionary) -> Self {
        let number = |key| hit.get_or_nil(key).try_to::<i64>().unwrap_or(0);
        let body = hit.get_or_nil("rid").try_to().unwrap_or(Rid::Invalid);
        Self { body, tag: number("collider_id") as u64, shape: number("shape") as usize }
    }
}

pub struct Lookup {
    space: Rid,
    query: Gd<PhysicsShapeQueryParameters3D>,
    sphere: Gd<SphereShape3D>,
    feeler: Gd<SphereShape3D>,
    cuboid: Gd<BoxShape3D>,
}

impl Lookup {
    pub fn new(space: Rid) -> Self {
        let (query, sphere, mut feeler) =
            (PhysicsShapeQueryParameters3D::new_gd(), SphereShape3D::new_gd(), SphereShape3D::new_gd());
        feeler.set_radius(FEELER);
        Self { space, query, sphere, feeler, cuboid: BoxShape3D::new_gd() }
    }

    /// Whether the engine can be asked just now. If not, every query finds nothing.
    pub fn is_open(&self) -> bool {
        physics_thread::is_at_rest()
    }

    /// Makes the engine's queries see all that has been done on the server. It needs a body that is not a rigid one.
    ///
    /// Godot Physics puts off filing new and moved shapes until its step or the next impulse.
    pub fn catch_up(&self, body: Option<Rid>) {
        let mut server = PhysicsServer3D::singleton();
        if let Some(body) = body.filter(|&body| server.body_get_space(body) == self.space) {
            server.body_apply_central_impulse(body, Vector3::ZERO);
        }
        self.flush();
    }

    /// With physics on its own thread, runs the commands that are queued for it. Any getter does that, but the direct
    /// states of bodies and spaces do not.
    pub fn flush(&self) {
        if physics_thread::is_on() && self.is_open() {
            PhysicsServer3D::singleton().space_is_active(self.space);
        }
    }

    /// The first shape along a ray, from either side, that is not in one of the `known` bodies.
    pub fn along(&self, [from, to]: [Vec3; 2], mask: u32, known: &Array<Rid>) -> Option<Found> {
        let mut ray =
            PhysicsRayQueryParameters3D::create(from.engine(), to.engine()).filter(|_| from != to)?;
        ray.set_collision_mask(mask);
        ray.set_exclude(known);
        let hit = self.state()?.intersect_ray(&ray);
        (!hit.is_empty()).then(|| Found::of(&hit))
    }

    /// The bodies in a sphere that are not `known`, which they are added to.
    pub fn in_sphere(
        &mut self,
        center: Vec3,
        radius: f32,
        mask: u32,
        known: &mut Array<Rid>,
    ) -> IndexSet<Found> {
        if self.sphere.get_radius() != radius {
            self.sphere.set_radius(radius);
        }
        self.aim(self.sphere.clone().upcast(), center, mask);
        self.gather(RESULTS_PER_QUERY, known)
    }

    /// The shapes in a box whose bodies are not `known`, which those are added to. Both engines miss a one-sided triangle
    /// that the centre of the box is behind.
    pub fn in_box(&mut self, bounds: Bounds, mask: u32, known: &mut Array<Rid>) -> IndexSet<Found> {
        // Whole quarters of a metre, so that the engine seldom has to build the shape again.
        let size = ((bounds.half() * 8.0).ceil() * 0.25).engine();
        if self.cuboid.get_size() != size {
            self.cuboid.set_size(size);
        }
        self.aim(self.cuboid.clone().upcast(), bounds.center(), mask);
        self.gather(SHAPES_PER_QUERY, known)
    }

    /// Whether queries find one of a body's shapes at its landmark. That is the only way to learn that it is disabled.
    pub fn finds(
        &mut self,
        body: Rid,
        shape: usize,
        landmark: [Vec3; 3],
        place: Affine3A,
        layer: u32,
    ) -> bool {
        let [a, b, c] = landmark.map(|corner| place.transform_point3(corner));
        let front = (b - a).cross(c - a).normalize_or_zero() * (FEELER * 0.5);
        // A mirrored transform turns the front round.
        [front, -front].into_iter().take(if front == Vec3::ZERO { 1 } else { 2 }).any(|side| {
            self.aim(self.feeler.clone().upcast(), (a + b + c) / 3.0 + side, layer);
            let Some(mut state) = self.state() else { return true };
            self.query.set_exclude(&Array::new());
            let hits = state.intersect_shape_ex(&self.query).max_results(SHAPES_PER_QUERY).done();
            // An answer that was cut short proves nothing, and solid is the safer guess.
            hits.len() == SHAPES_PER_QUERY as usize
                || hits
                    .iter_shared()
                    .map(|hit| Found::of(&hit))
                    .any(|hit| (hit.body, hit.shape) == (body, shape))
        })
    }

    fn state(&self) -> Option<Gd<PhysicsDirectSpaceState3D>> {
        self.flush();
        self.is_open().then(|| PhysicsServer3D::singleton().space_get_direct_state(self.space))?
    }

    fn aim(&mut self, shape: Gd<Shape3D>, center: Vec3, mask: u32) {
        self.query.set_shape_rid(shape.get_rid());
        self.query.set_collision_mask(mask);
        self.query.set_transform(Transform3D::IDENTITY.translated(center.engine()));
    }

    fn gather(&mut self, at_once: i32, known: &mut Array<Rid>) -> IndexSet<Found> {
        let (mut found, mut bodies) = (IndexSet::new(), IndexSet::new());
        let Some(mut state) = self.state() else { return found };
        loop {
            self.query.set_exclude(known);
            let hits = state.intersect_shape_ex(&self.query).max_results(at_once).done();
            for hit in hits.iter_shared().map(|hit| Found::of(&hit)) {
                if found.insert(hit) && bodies.insert(hit.body) {
                    known.push(hit.body);
                }
            }
            if hits.len() < at_once as usize {
                return found;
            }
        }
    }
}
