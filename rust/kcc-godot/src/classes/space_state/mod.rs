//! `KCCSpaceState`: the engine's kinds of query, answered by the mirror.

pub(super) mod parameters;
mod selection;

use glam::Vec3;
use godot::classes::{PhysicsRayQueryParameters3D, PhysicsShapeQueryParameters3D};
use godot::prelude::*;
use kcc_core::BodyId;
use kcc_core::collision::{Hit, Overlap, RaySides};
use parameters::{MAX_MOTION, MAX_RAY};
use selection::Selection;

use super::query::{Query, SharedAsker};
use crate::engine::convert::{Bridged, object_of};

/// The most results of one overlap.
const MAX_RESULTS: i64 = 4096;
/// How far before and after the touch the two answers of `cast_motion` are, in metres.
const CLEARANCE: f32 = 1.0e-3;

/// Rays, casts and overlaps in the world of the tick that is being simulated.
///
/// Get one from the `get_tick_space_state` of a character or an entity, and use it as you would a
/// PhysicsDirectSpaceState3D. Every query leaves out that node, its own child colliders, what it ignores and its
/// collision exceptions. Hitboxes count as areas, and are where the last tick left them.
///
/// A shape is a SphereShape3D, BoxShape3D or CapsuleShape3D from 0.01 to 200 m across, under a transform with no scale.
/// An exclude list has at most 1,024 entries. Bad parameters give an error and an empty answer.
#[derive(GodotClass)]
#[class(no_init, base = RefCounted)]
pub struct KCCSpaceState {
    asker: SharedAsker,
}

#[godot_api]
impl KCCSpaceState {
    /// The first surface along a ray of up to 100 km, as `collider`, `collider_id`, `rid`, `position`, `normal` and
    /// `distance`, or an empty dictionary.
    #[func]
    fn intersect_ray(&self, parameters: Option<Gd<PhysicsRayQueryParameters3D>>) -> VarDictionary {
        let mask = parameters.as_ref().map(|ray| ray.get_collision_mask());
        self.ask("intersect_ray", parameters.zip(mask), |query, ray| {
            let from = parameters::position("`from`", ray.get_from())?;
            let to = parameters::position("`to`", ray.get_to())?;
            parameters::line("the ray", to - from, MAX_RAY)?;
            query.discover([from, to], 0.0);
            let (areas, bodies) = (ray.is_collide_with_areas_enabled(), ray.is_collide_with_bodies_enabled());
            let selection = Selection::new(query, areas, bodies, &ray.get_exclude())?;
            let sides = RaySides {
                inside: ray.is_hit_from_inside_enabled(),
                back_faces: ray.is_hit_back_faces_enabled(),
            };
            let hit = selection.run(query, |world, filter| world.trace_ray(from, to, sides, filter));
            Ok(describe_hit(query, hit))
        })
    }

    /// The first thing that the shape runs into along its `motion` of up to 10 km, in the form that `intersect_ray`
    /// gives. `distance` is how far the shape gets. It may slide along what it touches, and leave what it starts in.
    #[func]
    fn cast_shape(&self, parameters: Option<Gd<PhysicsShapeQueryParameters3D>>) -> VarDictionary {
        self.ask_shape("cast_shape", parameters, |query, shape| Ok(describe_hit(query, cast(query, shape)?)))
    }

    /// The shares of its `motion` at which the shape is 1 mm short of what `cast_shape` finds, and 1 mm past the touch.
    /// Both are 1.0 if nothing is in the way.
    #[func]
    fn cast_motion(&self, parameters: Option<Gd<PhysicsShapeQueryParameters3D>>) -> PackedFloat32Array {
        self.ask_shape("cast_motion", parameters, |query, shape| {
            let shares = cast(query, shape)?.map_or([1.0; 2], |hit| {
                let length = shape.get_motion().length();
                [-CLEARANCE, CLEARANCE].map(|offset| ((hit.distance + offset) / length).clamp(0.0, 1.0))
            });
            Ok(shares.into())
        })
    }

    /// What the shape overlaps by more than 2 mm, deepest first and each collider once, as `collider`, `collider_id`,
    /// `rid`, `point`, `normal` and `depth`. `max_results` is from 1 to 4,096. `motion` is not read.
    #[func]
    fn intersect_shape(
        &self,
        parameters: Option<Gd<PhysicsShapeQueryParameters3D>>,
        #[opt(default = 32)] max_results: i64,
    ) -> Array<VarDictionary> {
        self.ask_shape("intersect_shape", parameters, |query, shape| {
            if !(1..=MAX_RESULTS).contains(&max_results) {
                return Err(format!("`max_results` to be from 1 to {MAX_RESULTS}, but got {max_results}"));
            }
            let found = overlaps(query, shape)?;
            Ok(found.iter().take(max_results as usize).map(|one| describe_overlap(query, one)).collect())
        })
    }

    /// The first of the results of `intersect_shape`, or an empty dictionary.
    #[func]
    fn get_rest_info(&self, parameters: Option<Gd<PhysicsShapeQueryParameters3D>>) -> VarDictionary {
        self.ask_shape("get_rest_info", parameters, |query, shape| {
            Ok(overlaps(query, shape)?.first().map(|one| describe_overlap(query, one)).unwrap_or_default())
        })
    }
}

impl KCCSpaceState {
    pub fn of(asker: SharedAsker) -> Gd<Self> {
        Gd::from_object(Self { asker })
    }

    /// Runs a query on some parameters and their mask.
    fn ask<P, T: Default>(
        &self,
        name: &'static str,
        parameters: Option<(P, u32)>,
        ask: impl FnOnce(&Query, &P) -> Result<T, String>,
    ) -> T {
        let mask = parameters.as_ref().map_or(0, |given| given.1);
        Query::answer(&self.asker, name, mask.into(), |query| {
            let given = parameters.ok_or_else(|| "parameters, but got null".to_owned());
            given.and_then(|given| ask(query, &given.0)).map_err(|wanted| query.needs(&wanted))
        })
    }

    fn ask_shape<T: Default>(
        &self,
        name: &'static str,
        parameters: Option<Gd<PhysicsShapeQueryParameters3D>>,
        ask: impl FnOnce(&Query, &PhysicsShapeQueryParameters3D) -> Result<T, String>,
    ) -> T {
        let mask = parameters.as_ref().map(|shape| shape.get_collision_mask());
        self.ask(name, parameters.zip(mask), |query, shape| ask(query, shape))
    }
}

fn selection_of(query: &Query, shape: &PhysicsShapeQueryParameters3D) -> Result<Selection, String> {
    let (areas, bodies) = (shape.is_collide_with_areas_enabled(), shape.is_collide_with_bodies_enabled());
    Selection::new(query, areas, bodies, &shape.get_exclude())
}

fn cast(query: &Query, shape: &PhysicsShapeQueryParameters3D) -> Result<Option<Hit>, String> {
    let (volume, center) = parameters::volume(shape)?;
    let motion = parameters::line("`motion`", Vec3::core(shape.get_motion()), MAX_MOTION)?;
    query.discover([center, center + motion], volume.radius());
    Ok(selection_of(query, shape)?
        .run(query, |world, filter| world.cast_volume(&volume, center, motion, filter)))
}

fn overlaps(query: &Query, shape: &PhysicsShapeQueryParameters3D) -> Result<Vec<Overlap>, String> {
    let (volume, center) = parameters::volume(shape)?;
    query.discover([center; 2], volume.radius());
    Ok(selection_of(query, shape)?.run(query, |world, filter| world.overlap_volume(&volume, center, filter)))
}

fn describe_hit(query: &Query, hit: Option<Hit>) -> VarDictionary {
    let Some(hit) = hit else { return VarDictionary::new() };
    let mut result = describe_body(query, hit.body);
    result.set("position", hit.point.engine());
    result.set("normal", hit.normal.engine());
    result.set("distance", hit.distance);
    result
}

fn describe_overlap(query: &Query, overlap: &Overlap) -> VarDictionary {
    let mut result = describe_body(query, overlap.body);
    result.set("point", overlap.point.engine());
    result.set("normal", overlap.normal.engine());
    result.set("depth", overlap.depth);
    result
}

/// Names a body as the engine does, and has the mirror read it again before the next tick.
fn describe_body(query: &Query, body: BodyId) -> VarDictionary {
    let tag = query.space.newest().body(body).map_or(0, |body| body.tag);
    query.space.inbox.note_asked(tag);
    let mut result = VarDictionary::new();
    result.set("collider", &object_of(tag).to_variant());
    result.set("collider_id", tag as i64);
    result.set("rid", query.space.rid_of(body).unwrap_or(Rid::Invalid));
    result
}
