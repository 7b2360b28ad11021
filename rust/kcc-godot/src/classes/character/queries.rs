//! Queries on the mirror. Unlike the engine's, they see the world of the tick that is being simulated.

use glam::Vec3;
use godot::prelude::*;
use kcc_core::collision::{Capsule, Filter, Hit};
use kcc_core::settings::{InvalidValue, Rule};
use kcc_core::tick::Crowd;
use kcc_core::{Character, World};

use super::KinematicCharacterController;
use crate::binding::{Binding, Parts, SharedBinding};
use crate::classes::space_state::KCCSpaceState;
use crate::engine::convert::{Bridged, object_of};
use crate::mirror::{Region, Space};
use crate::runner::Simulation;

#[godot_api(secondary)]
impl KinematicCharacterController {
    /// The first surface between two world positions, as `collider`, `position`, `normal` and `distance`, or an empty
    /// dictionary. A mask of -1 stands for `collision_mask`. The character itself and what it ignores are left out, and
    /// so are all areas: `get_tick_space_state` has a ray that can hit those.
    #[func]
    fn cast_ray(&self, from: Vector3, to: Vector3, #[opt(default = -1)] mask: i64) -> VarDictionary {
        self.query("cast_ray", mask, |query| {
            let [from, to] = query.ray(from, to)?;
            Ok(query.describe(query.run(|world, _, filter| world.cast_ray(from, to, &filter))))
        })
    }

    /// The first solid that the character's capsule would meet when moved from these feet, in the form that `cast_ray`
    /// gives. `distance` is how far it would get. Areas never stop it.
    #[func]
    fn cast_capsule(&self, feet: Vector3, motion: Vector3, #[opt(default = -1)] mask: i64) -> VarDictionary {
        self.query("cast_capsule", mask, |query| {
            let (feet, motion) = (query.point(feet)?, query.point(motion)?);
            query.discover_capsule(feet, motion, 0.0);
            let hit = query
                .run(|world, own, filter| world.cast_capsule(&own.settings.capsule(), feet, motion, &filter));
            Ok(query.describe(hit))
        })
    }

    /// The bodies and areas that the character's capsule would overlap with its feet here, deepest first. Unlike
    /// `cast_ray` and `cast_capsule`, it always includes areas: `get_tick_space_state` offers the choice.
    #[func]
    fn overlap_capsule(&self, feet: Vector3, #[opt(default = -1)] mask: i64) -> Array<Gd<Object>> {
        self.query("overlap_capsule", mask, |query| {
            let feet = query.point(feet)?;
            query.discover_capsule(feet, Vec3::ZERO, 0.0);
            Ok(query.run(|world, own, mut filter| {
                filter.triggers = true;
                let bodies = world.overlap_capsule(&own.settings.capsule(), feet, &filter);
                bodies.into_iter().filter_map(|body| object_of(world.body(body)?.tag)).collect()
            }))
        })
    }

    /// Whether the character would have room where it stands if it were this tall.
    #[func]
    fn height_fits(&self, height: f32) -> bool {
        self.query("height_fits", -1, |query| {
            let height = Rule::Positive.check(query.name, height)?;
            let feet = query.binding.character.borrow().data().state.position;
            query.discover_capsule(feet, Vec3::ZERO, height);
            Ok(query.run(|world, own, filter| {
                let capsule = Capsule::new(own.settings.radius, height, own.settings.up_direction);
                world.fits(&capsule, own.data().state.position, &filter)
            }))
        })
    }

    /// Like `cast_ray`, but with the other characters where this character's player saw them when making the current
    /// input. Call it on the server, from `_tick`, so that what a player aims at is what they hit. The project setting
    /// `kcc/network/max_rewind` caps how far back it goes.
    #[func]
    fn cast_ray_as_seen(&self, from: Vector3, to: Vector3, #[opt(default = -1)] mask: i64) -> VarDictionary {
        self.query("cast_ray_as_seen", mask, |query| {
            let ([from, to], crowd) = (query.ray(from, to)?, query.crowd_as_seen());
            Ok(query.describe(query.run(|world, _, filter| world.cast_ray(from, to, &crowd.view(filter)))))
        })
    }

    /// Rays, casts and overlaps that take the engine's own query parameters. Use it in `_tick` and in processors in place
    /// of `get_world_3d().direct_space_state`, which sees the present even while a past tick is simulated again.
    #[func]
    fn get_tick_space_state(&self) -> Gd<KCCSpaceState> {
        KCCSpaceState::of(self.binding.clone())
    }

    /// Reads the whole level again before the next tick. Call it for queries to see at once a change that is far from
    /// every character, and that the engine does not announce. It takes about as long as the first reading did.
    #[func]
    fn refresh_collision(&self) {
        self.binding.with(|binding| binding.life.space().iter().for_each(|space| space.inbox.refresh_all()));
    }
}

impl KinematicCharacterController {
    fn query<T: Default>(
        &self,
        name: &'static str,
        mask: i64,
        ask: impl FnOnce(&Query) -> Result<T, InvalidValue>,
    ) -> T {
        Query::answer(&self.binding, name, mask, |query| {
            ask(query).map_err(|error| format!("the argument of {error}"))
        })
    }
}

/// One call of a query method.
pub struct Query<'a> {
    pub name: &'static str,
    pub binding: &'a Binding,
    pub space: &'a Space,
    mask: u32,
}

impl Query<'_> {
    /// Runs a query, or reports why it cannot be run and gives the empty answer.
    pub fn answer<T: Default>(
        binding: &SharedBinding,
        name: &'static str,
        mask: i64,
        ask: impl FnOnce(&Query) -> Result<T, String>,
    ) -> T {
        binding.with(|binding| {
            let outcome =
                binding.life.space().ok_or_else(|| format!("{name} needs the character to be in the tree"));
            let outcome = outcome.and_then(|space| {
                space.ensure_built();
                binding.read_node(Parts::LAYERS);
                let mask = mask.try_into().unwrap_or(binding.character.borrow().settings.collision_mask);
                ask(&Query { name, binding, space: &space, mask })
            });
            outcome.inspect_err(|problem| binding.log.error(name, problem)).unwrap_or_default()
        })
    }

    fn point(&self, vector: Vector3) -> Result<Vec3, InvalidValue> {
        Rule::Finite.check(self.name, Vec3::core(vector))
    }

    /// Checks the ends of a ray, and has the mirror read what is on it, which may be far from every character.
    fn ray(&self, from: Vector3, to: Vector3) -> Result<[Vec3; 2], InvalidValue> {
        let ray = [self.point(from)?, self.point(to)?];
        self.discover(ray, 0.0);
        Ok(ray)
    }

    /// Has the mirror read what a ball of this radius could meet on its way between two points.
    pub fn discover(&self, path: [Vec3; 2], radius: f32) {
        self.space.discover(Region { path, radius }, self.mask, &self.binding.node);
    }

    /// The same for the character's capsule, made at least so tall.
    fn discover_capsule(&self, feet: Vec3, motion: Vec3, height: f32) {
        let capsule = self.binding.character.borrow().settings.capsule();
        let radius = capsule.height.max(height) * 0.5;
        let center = feet + capsule.up * radius;
        self.discover([center, center + motion], radius.max(capsule.radius));
    }

    /// Asks the world, with the one filter that all queries share.
    pub fn run<T>(&self, ask: impl FnOnce(&World, &Character, Filter) -> T) -> T {
        let character = self.binding.character.borrow();
        let mut filter = character.filter(self.binding.body.get());
        filter.mask = self.mask;
        ask(&self.space.newest(), &character, filter)
    }

    fn crowd_as_seen(&self) -> Crowd {
        let (mut crowd, viewer) = (Crowd::default(), self.binding.character.borrow());
        let Some(simulation) = Simulation::of(self.binding) else { return crowd };
        let world = self.space.world.borrow();
        let is_predicted =
            |base| world.body(base).is_some_and(|body| simulation.platforms.move_with(body.tag));
        for other in simulation.roster.all().iter().filter(|other| other.life.is_in(self.space)) {
            let character = other.character.borrow();
            if let Some(body) = other.present_body(&character) {
                crowd.add_as_seen((&character, body), &viewer, &world, is_predicted);
            }
        }
        crowd
    }

    fn describe(&self, hit: Option<Hit>) -> VarDictionary {
        let mut result = VarDictionary::new();
        if let Some(hit) = hit {
            let tag = self.space.newest().body(hit.body).map_or(0, |body| body.tag);
            self.space.inbox.note_asked(tag);
            result.set("collider", &object_of(tag).to_variant());
            result.set("position", hit.point.engine());
            result.set("normal", hit.normal.engine());
            result.set("distance", hit.distance);
        }
        result
    }
}
