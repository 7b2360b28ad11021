//! An entity's queries, which see the world of the tick that is being simulated.

use godot::prelude::*;

use super::KCCEntity;
use crate::classes::query::{Query, SharedAsker};
use crate::classes::space_state::KCCSpaceState;

#[godot_api(secondary)]
impl KCCEntity {
    /// The first surface or hitbox between two world positions, as a character's `cast_ray_as_seen` describes it, or an
    /// empty dictionary. Areas are left out, and so are the entity and its spawner, with all that is theirs.
    #[func]
    fn cast_ray(&self, from: Vector3, to: Vector3, #[opt(default = 0xffff_ffff)] mask: i64) -> VarDictionary {
        Query::answer(&self.asker(), "cast_ray", mask, |query| {
            query.cast(&query.view_with_hitboxes(), [from, to], None)
        })
    }

    /// The same for a sphere whose centre goes from one position to the other.
    #[func]
    fn cast_sphere(
        &self,
        from: Vector3,
        to: Vector3,
        radius: f32,
        #[opt(default = 0xffff_ffff)] mask: i64,
    ) -> VarDictionary {
        Query::answer(&self.asker(), "cast_sphere", mask, |query| {
            query.cast(&query.view_with_hitboxes(), [from, to], Some(radius))
        })
    }

    /// The bodies, characters and hitboxes in a sphere, deepest first, as a character's `overlap_sphere_as_seen` describes
    /// them. Unlike the casts it finds the spawner too, so that a blast can reach whoever set it off.
    #[func]
    fn overlap_sphere(
        &self,
        center: Vector3,
        radius: f32,
        #[opt(default = 0xffff_ffff)] mask: i64,
    ) -> Array<VarDictionary> {
        Query::answer(&self.asker(), "overlap_sphere", mask, |query| {
            query.overlap(&query.view_with_hitboxes(), center, radius)
        })
    }

    /// Rays, casts and overlaps that take the engine's own query parameters, and leave out the entity's own colliders.
    #[func]
    fn get_tick_space_state(&self) -> Gd<KCCSpaceState> {
        KCCSpaceState::of(self.asker())
    }
}

impl KCCEntity {
    fn asker(&self) -> SharedAsker {
        SharedAsker::Entity(self.binding.clone())
    }
}
