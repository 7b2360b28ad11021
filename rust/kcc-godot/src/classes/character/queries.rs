//! Queries on the mirror. Unlike the engine's, they see the world of the tick that is being simulated.

use glam::Vec3;
use godot::prelude::*;
use kcc_core::collision::Capsule;
use kcc_core::settings::Rule;
use kcc_core::tick::View;

use super::KinematicCharacterController;
use crate::classes::query::{Query, SharedAsker};
use crate::classes::space_state::KCCSpaceState;
use crate::engine::convert::{Bridged, object_of};

#[godot_api(secondary)]
impl KinematicCharacterController {
    /// The first surface between two world positions, as `collider`, `position`, `normal` and `distance`, or an empty
    /// dictionary. A mask of -1 stands for `collision_mask`. The character itself and what it ignores are left out, and
    /// so are all areas: `get_tick_space_state` has a ray that can hit those.
    #[func]
    fn cast_ray(&self, from: Vector3, to: Vector3, #[opt(default = -1)] mask: i64) -> VarDictionary {
        Query::answer_character(&self.binding, "cast_ray", mask, |query, _| {
            let (from, to) = (query.point(from)?, query.point(to)?);
            query.discover([from, to], 0.0);
            let hit = query.run(Vec::new(), |world, filter| world.cast_ray(from, to, &filter));
            Ok(hit.map(|hit| query.describe(hit)).unwrap_or_default())
        })
    }

    /// The first solid that the character's capsule would meet when moved from these feet, in the form that `cast_ray`
    /// gives. `distance` is how far it would get. Areas never stop it.
    #[func]
    fn cast_capsule(&self, feet: Vector3, motion: Vector3, #[opt(default = -1)] mask: i64) -> VarDictionary {
        Query::answer_character(&self.binding, "cast_capsule", mask, |query, binding| {
            let (feet, motion) = (query.point(feet)?, query.point(motion)?);
            let capsule = binding.character.borrow().settings.capsule();
            discover_capsule(query, &capsule, feet, motion);
            let hit =
                query.run(Vec::new(), |world, filter| world.cast_capsule(&capsule, feet, motion, &filter));
            Ok(hit.map(|hit| query.describe(hit)).unwrap_or_default())
        })
    }

    /// The bodies and areas that the character's capsule would overlap with its feet here, deepest first. Unlike
    /// `cast_ray` and `cast_capsule`, it always includes areas: `get_tick_space_state` offers the choice.
    #[func]
    fn overlap_capsule(&self, feet: Vector3, #[opt(default = -1)] mask: i64) -> Array<Gd<Object>> {
        Query::answer_character(&self.binding, "overlap_capsule", mask, |query, binding| {
            let (feet, capsule) = (query.point(feet)?, binding.character.borrow().settings.capsule());
            discover_capsule(query, &capsule, feet, Vec3::ZERO);
            Ok(query.run(Vec::new(), |world, mut filter| {
                filter.triggers = true;
                let bodies = world.overlap_capsule(&capsule, feet, &filter);
                bodies.into_iter().filter_map(|body| object_of(world.body(body)?.tag)).collect()
            }))
        })
    }

    /// Whether the character would have room where it stands if it were this tall.
    #[func]
    fn height_fits(&self, height: f32) -> bool {
        Query::answer_character(&self.binding, "height_fits", -1, |query, binding| {
            let height = Rule::Positive
                .check(query.name, height)
                .map_err(|error| format!("the argument of {error}"))?;
            let character = binding.character.borrow();
            let capsule = Capsule::new(character.settings.radius, height, character.settings.up_direction);
            let feet = character.data().state.position;
            drop(character);
            discover_capsule(query, &capsule, feet, Vec3::ZERO);
            Ok(query.run(Vec::new(), |world, filter| world.fits(&capsule, feet, &filter)))
        })
    }

    /// Like `cast_ray`, but with the other characters, the hitboxes, the entities and all else that moves where this
    /// character's player saw them when making the current input. Call it on the server, from `_tick`, so that what a
    /// player aims at is what they hit. The project setting `kcc/network/max_rewind` caps how far back it goes.
    ///
    /// The result also has `target`, the character or the entity that the collider is or belongs to, and but for a capsule
    /// `local_position`, the point in the collider's frame. A ray through a capsule hits a hitbox inside it if it can.
    #[func]
    fn cast_ray_as_seen(&self, from: Vector3, to: Vector3, #[opt(default = -1)] mask: i64) -> VarDictionary {
        self.query_as_seen("cast_ray_as_seen", mask, [from, to], |query, view| {
            query.cast(view, [from, to], None)
        })
    }

    /// The same for a sphere whose centre goes from one position to the other.
    #[func]
    fn cast_sphere_as_seen(
        &self,
        from: Vector3,
        to: Vector3,
        radius: f32,
        #[opt(default = -1)] mask: i64,
    ) -> VarDictionary {
        self.query_as_seen("cast_sphere_as_seen", mask, [from, to], |query, view| {
            query.cast(view, [from, to], Some(radius))
        })
    }

    /// The bodies, characters and hitboxes that this character's player saw in a sphere, deepest first, each in the form
    /// that `cast_ray_as_seen` gives. `distance` is from the centre.
    #[func]
    fn overlap_sphere_as_seen(
        &self,
        center: Vector3,
        radius: f32,
        #[opt(default = -1)] mask: i64,
    ) -> Array<VarDictionary> {
        self.query_as_seen("overlap_sphere_as_seen", mask, [center; 2], |query, view| {
            query.overlap(view, center, radius)
        })
    }

    /// Rays, casts and overlaps that take the engine's own query parameters. Use it in `_tick` and in processors in place
    /// of `get_world_3d().direct_space_state`, which sees the present even while a past tick is simulated again.
    #[func]
    fn get_tick_space_state(&self) -> Gd<KCCSpaceState> {
        KCCSpaceState::of(SharedAsker::Character(self.binding.clone()))
    }

    /// Reads the whole level again before the next tick. Call it for queries to see at once a change that is far from
    /// every character, and that the engine does not announce. It takes about as long as the first reading did.
    #[func]
    fn refresh_collision(&self) {
        self.binding.with(|binding| binding.life.space().iter().for_each(|space| space.inbox.refresh_all()));
    }
}

impl KinematicCharacterController {
    fn query_as_seen<T: Default>(
        &self,
        name: &'static str,
        mask: i64,
        path: [Vector3; 2],
        ask: impl FnOnce(&Query, &View) -> Result<T, String>,
    ) -> T {
        Query::answer_character(&self.binding, name, mask, |query, binding| {
            let view = query.simulation.view_as_seen(
                query.space,
                &query.space.newest(),
                &binding.character.borrow(),
            );
            let answer = ask(query, &view)?;
            binding.last_seen.replace(Some(Box::new((view, path.map(Vec3::core)))));
            Ok(answer)
        })
    }
}

/// Has the mirror read what a capsule could meet on its way.
fn discover_capsule(query: &Query, capsule: &Capsule, feet: Vec3, motion: Vec3) {
    let center = feet + capsule.up * capsule.height * 0.5;
    query.discover([center, center + motion], capsule.radius.max(capsule.height * 0.5));
}
