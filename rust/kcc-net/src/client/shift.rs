//! Keeping all that a client has buffered in the origin of its own world.

use glam::{DVec3, Vec3};
use kcc_core::Snapshot;

use super::Client;
use super::origin::Origin;
use crate::context::Context;
use crate::game::{CharacterId, Game, WorldId};

/// Ground this close to where the server has it, in metres, is the same ground.
const GROUND_TOLERANCE: f32 = 0.05;
/// The same for a movement base, which may be out of step.
const BASE_TOLERANCE: f32 = 5.0;

impl Client {
    pub fn set_world(&mut self, id: CharacterId, world: WorldId, origin: DVec3) {
        self.locals.entry(id).or_default().world = world;
        if !self.origins.contains_key(&world) {
            self.origins.retain(|&known, _| self.locals.values().any(|local| local.world == known));
            self.origins.insert(world, Origin::new(origin));
        }
    }

    /// Follows a shift of one of this machine's worlds.
    pub fn shift(&mut self, context: &Context, world: WorldId, origin: DVec3) {
        let offset = self.origins.entry(world).or_default().shift(context, origin);
        for (id, local) in self.locals.iter_mut().filter(|each| each.1.world == world) {
            local.buffer.shift(offset, origin);
            local.prediction.iter_mut().for_each(|prediction| prediction.input_history.shift(offset));
            self.neighbors.extrapolated.get_mut(id).into_iter().for_each(|proxy| proxy.shift(offset, origin));
        }
    }

    /// Tests each world's origin against the level under a standing character: by choice this machine's own, round which
    /// the level is sure to be loaded.
    pub(super) fn review_origins(&mut self, context: &Context, game: &mut impl Game) {
        for (&world, origin) in self.origins.iter_mut().filter(|each| each.1.is_open_to_doubt()) {
            let mut locals = self.locals.iter().filter(|each| each.1.world == world && each.1.is_in_view());
            let own = locals.clone().find(|each| each.1.prediction.is_some());
            let Some((&id, local)) = own.or_else(|| locals.next()) else { continue };
            let Some(snapshot) = local.buffer.newest().filter(|newest| newest.state.ground.is_some()) else {
                continue;
            };
            let Some(error) = origin.review(context, |offset| stands(game, id, snapshot, offset)) else {
                continue;
            };
            for local in self.locals.values_mut().filter(|local| local.world == world) {
                local.buffer.shift(error, origin.own());
                local.prediction.iter_mut().for_each(|prediction| prediction.is_unchecked = true);
            }
        }
    }
}

/// Whether this machine has a grounded snapshot's ground, at an offset from where that snapshot is.
fn stands(game: &mut impl Game, id: CharacterId, snapshot: &Snapshot, offset: Vec3) -> bool {
    let Snapshot { tick, state, settings } = snapshot;
    let feet = state.position + offset;
    let base = state
        .anchor
        .as_ref()
        .and_then(|anchor| Some(game.anchor_pose(id, &anchor.body, *tick)?.transform_point3(anchor.offset)));
    if let Some(place) = base {
        return place.distance(feet) <= BASE_TOLERANCE;
    }
    state.ground.is_some_and(|ground| {
        let contact = feet + settings.up_direction * settings.radius
            - ground.normal * (settings.radius + ground.distance);
        let reach = ground.normal * GROUND_TOLERANCE;
        game.hits_level(id, contact + reach, contact - reach)
    })
}
