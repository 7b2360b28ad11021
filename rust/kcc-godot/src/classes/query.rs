//! One call of a query method, by a character or an entity.

use std::rc::Rc;

use glam::Vec3;
use godot::prelude::*;
use kcc_core::collision::{Filter, Hit, Volume};
use kcc_core::settings::Rule;
use kcc_core::tick::View;
use kcc_core::{BodyId, World};

use super::space_state::parameters::{self, MAX_MOTION};
use crate::binding::{Binding, EntityBinding, Parts, Shared, SharedBinding};
use crate::engine::convert::{Bridged, object_of};
use crate::engine::log::Log;
use crate::engine::threads;
use crate::mirror::{Region, Space};
use crate::runner::Simulation;

/// Who asks, as a script-facing object holds it.
#[derive(Clone)]
pub enum SharedAsker {
    Character(SharedBinding),
    Entity(Shared<EntityBinding>),
}

#[derive(Clone, Copy)]
enum Asker<'a> {
    Character(&'a Binding),
    Entity(&'a EntityBinding),
}

pub struct Query<'a> {
    pub name: &'static str,
    pub log: &'a Log,
    pub space: &'a Space,
    pub simulation: &'a Simulation,
    asker: Asker<'a>,
    mask: u32,
}

impl Query<'_> {
    /// Runs a query, or reports why it cannot be run and gives the empty answer. A mask that is no set of layers stands
    /// for a character's own, or for all.
    pub fn answer<T: Default>(
        asker: &SharedAsker,
        name: &'static str,
        mask: i64,
        ask: impl FnOnce(&Query) -> Result<T, String>,
    ) -> T {
        match asker {
            SharedAsker::Character(binding) => {
                Self::answer_character(binding, name, mask, |query, _| ask(query))
            }
            SharedAsker::Entity(binding) => binding.with(|binding| {
                let home = Simulation::of_entity(binding).zip(binding.home().map(|home| home.space));
                let mask = || mask.try_into().unwrap_or(u32::MAX);
                Self::answer_for((Asker::Entity(binding), "entity"), &binding.log, home, name, mask, ask)
            }),
        }
    }

    pub fn answer_character<T: Default>(
        binding: &SharedBinding,
        name: &'static str,
        mask: i64,
        ask: impl FnOnce(&Query, &Binding) -> Result<T, String>,
    ) -> T {
        binding.with(|binding| {
            let mask = || {
                binding.read_node(Parts::LAYERS);
                mask.try_into().unwrap_or(binding.character.borrow().settings.collision_mask)
            };
            let home = Simulation::of(binding).zip(binding.life.space());
            Self::answer_for(
                (Asker::Character(binding), "character"),
                &binding.log,
                home,
                name,
                mask,
                |query| ask(query, binding),
            )
        })
    }

    pub fn point(&self, vector: Vector3) -> Result<Vec3, String> {
        Rule::Finite.check(self.name, Vec3::core(vector)).map_err(|error| format!("the argument of {error}"))
    }

    /// Has the mirror read what a ball of this radius could meet on its way between two points.
    pub fn discover(&self, path: [Vec3; 2], radius: f32) {
        let own =
            || if let Asker::Character(binding) = self.asker { Some(binding.node.get_rid()) } else { None };
        self.space.discover(Region { path, radius }, self.mask, own);
    }

    /// Asks the world, with the one filter that all queries share. `excluded` has further bodies to leave out.
    pub fn run<T>(&self, mut excluded: Vec<BodyId>, ask: impl FnOnce(&World, Filter) -> T) -> T {
        let character = match self.asker {
            Asker::Character(binding) => Some((binding.character.borrow(), binding.body.get())),
            Asker::Entity(binding) => {
                excluded.extend(self.bodies_of(binding.node.instance_id_unchecked()));
                None
            }
        };
        excluded.sort_unstable();
        let mut filter =
            character.as_ref().map_or(Filter::new(0), |(character, body)| character.filter(*body));
        (filter.mask, filter.excluded) = (self.mask, &excluded);
        ask(&self.space.newest(), filter)
    }

    /// The hitboxes where the last tick left them.
    pub fn view_with_hitboxes(&self) -> Rc<View> {
        self.simulation.view_with_hitboxes(self.space, &self.space.newest())
    }

    /// Casts a ray or a sphere in a view. An entity's passes through its spawner.
    pub fn cast(
        &self,
        view: &View,
        [from, to]: [Vector3; 2],
        radius: Option<f32>,
    ) -> Result<VarDictionary, String> {
        let (from, to) = (self.point(from)?, self.point(to)?);
        let sphere = radius.map(|radius| self.sphere(radius)).transpose()?;
        if sphere.is_some() {
            parameters::line("its path", to - from, MAX_MOTION).map_err(|wanted| self.needs(&wanted))?;
        }
        self.discover([from, to], radius.unwrap_or(0.0));
        let spawner = if let Asker::Entity(binding) = self.asker { binding.spawner_id() } else { None };
        let hit =
            self.run(spawner.map(|node| self.bodies_of(node)).unwrap_or_default(), |world, mut filter| {
                filter.asker = filter.asker.or_else(|| self.space.body_of(spawner?));
                view.cast(world, filter, |filter| match &sphere {
                    Some(sphere) => world.cast_volume(sphere, from, to - from, filter),
                    None => world.cast_ray(from, to, filter),
                })
            });
        Ok(hit.map(|hit| self.describe_in(view, hit)).unwrap_or_default())
    }

    /// What a sphere overlaps in a view. Each `distance` is from its centre to the nearest point.
    pub fn overlap(&self, view: &View, center: Vector3, radius: f32) -> Result<Array<VarDictionary>, String> {
        let (center, sphere) = (self.point(center)?, self.sphere(radius)?);
        self.discover([center; 2], radius);
        let found =
            self.run(Vec::new(), |world, filter| world.overlap_volume(&sphere, center, &view.filter(filter)));
        let hits = found.into_iter().map(|one| Hit {
            body: one.body,
            point: one.point,
            normal: one.normal,
            distance: (radius - one.depth).max(0.0),
        });
        Ok(hits.map(|hit| self.describe_in(view, hit)).collect())
    }

    /// A hit's `collider`, `position`, `normal` and `distance`. The mirror reads that collider again before the next tick.
    pub fn describe(&self, hit: Hit) -> VarDictionary {
        let (tag, mut result) = (self.tag_of(hit.body), VarDictionary::new());
        self.space.inbox.note_asked(tag);
        result.set("collider", &object_of(tag).to_variant());
        result.set("position", hit.point.engine());
        result.set("normal", hit.normal.engine());
        result.set("distance", hit.distance);
        result
    }

    /// An error, given what the method needs.
    pub fn needs(&self, wanted: &str) -> String {
        format!("{} needs {wanted}", self.name)
    }

    fn answer_for<T: Default>(
        (asker, kind): (Asker, &str),
        log: &Log,
        home: Option<(Rc<Simulation>, Rc<Space>)>,
        name: &'static str,
        mask: impl FnOnce() -> u32,
        ask: impl FnOnce(&Query) -> Result<T, String>,
    ) -> T {
        let outcome = home.ok_or_else(|| format!("{name} needs the {kind} to be in the tree")).and_then(
            |(simulation, space)| {
                space.ensure_built();
                ask(&Query { name, log, space: &space, simulation: &simulation, asker, mask: mask() })
            },
        );
        outcome.inspect_err(|problem| log.error(name, problem)).unwrap_or_default()
    }

    /// Adds `target` and `local_position`: whose the collider is, and where on it the hit was.
    fn describe_in(&self, view: &View, hit: Hit) -> VarDictionary {
        let (mut result, entities) = (self.describe(hit), &self.simulation.entities);
        let node = object_of(self.tag_of(hit.body)).and_then(|object| object.try_cast::<Node3D>().ok());
        let world = self.space.newest();
        let character = world
            .body(hit.body)
            .and_then(|body| body.owner)
            .or(world.is_character(hit.body).then_some(hit.body));
        let entity =
            node.clone().filter(|_| threads::is_main()).and_then(|node| entities.above(node.upcast()));
        let target = character
            .and_then(|body| object_of(self.tag_of(body)))
            .or(entity.map(|it| it.node.clone().upcast()));
        result.set("target", &target.to_variant());
        if let Some(point) = view.to_local(&world, hit.body, hit.point) {
            result.set("local_position", point.engine());
        }
        result
    }

    fn sphere(&self, radius: f32) -> Result<Volume, String> {
        parameters::size("its diameter", radius * 2.0)
            .map(|_| Volume::sphere(radius))
            .map_err(|wanted| self.needs(&wanted))
    }

    fn tag_of(&self, body: BodyId) -> u64 {
        self.space.newest().body(body).map_or(0, |body| body.tag)
    }

    /// The colliders and the hitboxes of an entity.
    fn bodies_of(&self, entity: InstanceId) -> Vec<BodyId> {
        self.space
            .inbox
            .drivers
            .borrow()
            .parts_of(entity)
            .filter_map(|node| self.space.body_of(node))
            .collect()
    }
}
