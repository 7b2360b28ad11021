//! Queries on the mirror. Unlike the engine's, they see the world of the tick that is being simulated.

use glam::Vec3;
use godot::prelude::*;
use kcc_core::collision::{BodyKind, Capsule, Filter, Hit};
use kcc_core::settings::{InvalidValue, Rule};
use kcc_core::{Character, World};

use super::KinematicCharacterController;
use crate::convert::{Bridged, object_of};
use crate::report;

/// A ray goes on from this far inside a character that it is to pass through, in metres.
const RAY_RESTART: f32 = 0.01;

#[godot_api(secondary)]
impl KinematicCharacterController {
    /// The first surface between two world positions, as `collider`, `position`, `normal` and `distance`, or an empty
    /// dictionary. A mask of -1 stands for `collision_mask`. The character itself and what it ignores are left out.
    #[func]
    fn cast_ray(&self, from: Vector3, to: Vector3, #[opt(default = -1)] mask: i64) -> VarDictionary {
        if let (Some(space), Ok(from), Ok(to)) =
            (self.agent.space(), point("cast_ray", from), point("cast_ray", to))
        {
            let node = self.agent.node();
            space.discover_along(
                [from, to],
                mask.try_into().unwrap_or(node.get_collision_mask()),
                node.get_rid(),
            );
        }
        self.query(mask, |world, _, filter| {
            Ok(self.describe(world, world.cast_ray(point("cast_ray", from)?, point("cast_ray", to)?, filter)))
        })
    }

    /// The first solid that the character's capsule would meet when moved from these feet, in the form that `cast_ray`
    /// gives. `distance` is how far it would get.
    #[func]
    fn cast_capsule(&self, feet: Vector3, motion: Vector3, #[opt(default = -1)] mask: i64) -> VarDictionary {
        self.query(mask, |world, character, filter| {
            let (feet, motion) = (point("cast_capsule", feet)?, point("cast_capsule", motion)?);
            Ok(self.describe(world, world.cast_capsule(&character.settings.capsule(), feet, motion, filter)))
        })
    }

    /// The bodies and areas that the character's capsule would overlap with its feet here, deepest first.
    #[func]
    fn overlap_capsule(&self, feet: Vector3, #[opt(default = -1)] mask: i64) -> Array<Gd<Object>> {
        self.query(mask, |world, character, filter| {
            let mut filter = *filter;
            filter.triggers = true;
            let bodies = world.overlap_capsule(
                &character.settings.capsule(),
                point("overlap_capsule", feet)?,
                &filter,
            );
            Ok(bodies.into_iter().filter_map(|body| object_of(world.body(body)?.tag)).collect())
        })
    }

    /// Whether the character would have room where it stands if it were this tall.
    #[func]
    fn height_fits(&self, height: f32) -> bool {
        self.query(-1, |world, character, filter| {
            let (settings, height) = (&character.settings, Rule::Positive.check("height_fits", height)?);
            let capsule = Capsule::new(settings.radius, height, settings.up_direction);
            Ok(world.fits(&capsule, character.data().state.position, filter))
        })
    }

    /// Like `cast_ray`, but with the other characters where this character's player saw them when making the current
    /// input. Call it on the server, from `_tick`, so that what a player aims at is what they hit. The project setting
    /// `kcc/network/max_rewind` caps how far back it goes.
    #[func]
    fn cast_ray_as_seen(&self, from: Vector3, to: Vector3, #[opt(default = -1)] mask: i64) -> VarDictionary {
        self.query(mask, |world, character, filter| {
            let (from, to) = (point("cast_ray_as_seen", from)?, point("cast_ray_as_seen", to)?);
            let (direction, length) = (to - from).normalize_and_length();
            let mut nearest = cast_past_characters(world, from, to, filter);
            for (body, capsule, feet) in self.agent.others_as_seen(character, filter.mask) {
                let reach = nearest.map_or(length, |hit| hit.distance);
                if let Some((distance, normal)) = capsule.cast_ray(feet, from, direction, reach) {
                    nearest = Some(Hit { body, point: from + direction * distance, normal, distance });
                }
            }
            Ok(self.describe(world, nearest))
        })
    }

    /// Reads the whole level again before the next tick. Call it after changing a shape straight on PhysicsServer3D,
    /// which the engine does not announce. It takes about as long as the first reading did.
    #[func]
    fn refresh_collision(&self) {
        if let Some(space) = self.agent.space() {
            space.inbox.refresh_all();
        }
    }
}

impl KinematicCharacterController {
    fn describe(&self, world: &World, hit: Option<Hit>) -> VarDictionary {
        let mut result = VarDictionary::new();
        if let Some(hit) = hit {
            let tag = world.body(hit.body).map_or(0, |body| body.tag);
            self.agent.space().into_iter().for_each(|space| space.inbox.note_asked(tag));
            result.set("collider", &object_of(tag).to_variant());
            result.set("position", hit.point.engine());
            result.set("normal", hit.normal.engine());
            result.set("distance", hit.distance);
        }
        result
    }

    /// Runs a query, or reports why it cannot be run and gives the empty answer.
    fn query<T: Default>(
        &self,
        mask: i64,
        ask: impl FnOnce(&World, &Character, &Filter) -> Result<T, InvalidValue>,
    ) -> T {
        let Some(space) = self.agent.space() else {
            report::error(self.agent.node(), "a query needs the character to be in the tree");
            return T::default();
        };
        space.ensure_built();
        self.agent.pull_layers();
        let (world, character) = (space.world.borrow(), self.agent.character.borrow());
        let mut filter = character.filter(self.agent.body.get());
        filter.mask = mask.try_into().unwrap_or(filter.mask);
        ask(&world, &character, &filter).unwrap_or_else(|error| {
            report::error(self.agent.node(), format!("the argument of {error}"));
            T::default()
        })
    }
}

fn point(query: &'static str, vector: Vector3) -> Result<Vec3, InvalidValue> {
    Rule::Finite.check(query, Vec3::core(vector))
}

/// A ray against the level alone. A solid that a ray starts in is not hit, so it resumes inside each character.
fn cast_past_characters(world: &World, from: Vec3, to: Vec3, filter: &Filter) -> Option<Hit> {
    let (direction, length) = (to - from).normalize_and_length();
    let mut covered = 0.0;
    while covered < length {
        let hit = world.cast_ray(from + direction * covered, to, filter)?;
        covered += hit.distance;
        if world.body(hit.body)?.kind != BodyKind::Character {
            return Some(Hit { distance: covered, ..hit });
        }
        covered += RAY_RESTART.max(covered * 1.0e-6);
    }
    None
}
