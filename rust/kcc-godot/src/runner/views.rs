//! The world as a query is to meet it: with its hitboxes, and as a player saw it.

use std::collections::HashMap;
use std::rc::Rc;

use glam::Affine3A;
use godot::prelude::*;
use kcc_core::data::Moment;
use kcc_core::tick::{Crowd, View};
use kcc_core::{BodyId, Character, World};

use super::Simulation;
use crate::binding::{EntityBinding, Owner};
use crate::engine::convert::object_of;
use crate::mirror::Space;

impl Simulation {
    /// The hitboxes where the last tick left them.
    pub fn view_with_hitboxes(&self, space: &Space, world: &World) -> Rc<View> {
        self.entities.hitboxes.shared_view(space, || {
            let mut view = View::default();
            if self.entities.hitboxes.is_empty() {
                return view;
            }
            let tick = self.entities.running().map_or(self.tick(), |running| running.tick - 1);
            let (moment, mut characters) = (Moment { tick, share: 0.0 }, HashMap::new());
            for binding in self.roster.all().iter().filter(|binding| binding.life.is_in(space)) {
                let character = binding.character.borrow();
                let transform = binding.present_body(&character).map(|_| character.transform_at(tick));
                characters
                    .extend(transform.map(|transform| (binding.node.instance_id_unchecked(), transform)));
            }
            self.entities.hitboxes.add_to(&mut view, (space, world), |owner, _| {
                let transform = match owner {
                    Owner::Character(node) => *characters.get(node)?,
                    Owner::Entity(_, entity) => entity.upgrade()?.entity.borrow().transform_at(moment)?,
                    Owner::None => Affine3A::IDENTITY,
                };
                Some((transform, Some(moment)))
            });
            view
        })
    }

    /// Lag compensation: the characters, the movers and the hitboxes where a viewer's player saw them.
    pub fn view_as_seen(&self, space: &Space, world: &World, viewer: &Character) -> View {
        let node_of = |body| object_of(world.body(body)?.tag)?.try_cast::<Node>().ok();
        let entity_of = |body| self.entities.above(node_of(body)?);
        let is_on_platform = |tag| self.platforms.move_with(tag);
        let is_predicted = |body: BodyId| match entity_of(body) {
            Some(entity) => entity.entity.borrow().is_predicted_for(viewer),
            None => world.body(body).is_some_and(|body| is_on_platform(body.tag)),
        };
        let (mut crowd, mut characters) = (Crowd::default(), HashMap::new());
        for other in self.roster.all().iter().filter(|other| other.life.is_in(space)) {
            let character = other.character.borrow();
            if let Some(body) = other.present_body(&character) {
                let transform = crowd.add_as_seen((&character, body), viewer, world, is_predicted);
                characters.insert(other.node.instance_id_unchecked(), transform);
            }
        }

        // A rider saw its base where its own place on it is, and whatever else moves may be a part of that base.
        let ridden = viewer.base_in(world).filter(|_| viewer.rides()).and_then(entity_of);
        let moment_of_entity = |entity: &Rc<EntityBinding>| {
            let is_ridden = ridden.as_ref().is_some_and(|ridden| Rc::ptr_eq(ridden, entity));
            entity.entity.borrow().moment_seen_by(viewer).filter(|_| !is_ridden)
        };
        let moment_of_node = |tag| viewer.moment_seen(is_on_platform(tag)).filter(|_| !viewer.rides());
        let mut view = View::default();
        view.crowd = Some(crowd);
        view.rewind_movers(world, |body| match entity_of(body) {
            Some(entity) => moment_of_entity(&entity),
            None => moment_of_node(world.body(body)?.tag),
        });
        self.entities.hitboxes.add_to(&mut view, (space, world), |owner, hitbox| match owner {
            Owner::Character(node) => {
                Some((*characters.get(node)?, viewer.moment_seen(viewer.role().gathers_input())))
            }
            Owner::Entity(_, entity) => {
                let binding = entity.upgrade()?;
                let (moment, entity) = (moment_of_entity(&binding), binding.entity.borrow());
                let now = || entity.is_present().then(|| entity.global_transform(world.tick()));
                Some((moment.map_or_else(now, |moment| entity.transform_at(moment))?, moment))
            }
            Owner::None => Some((Affine3A::IDENTITY, moment_of_node(hitbox.to_i64() as u64))),
        });
        view
    }
}
