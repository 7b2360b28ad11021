//! Which bodies a query sees.

use glam::Vec3;

use super::world::Placed;
use super::{BodyId, BodyKind, Bounds, CrowdMember, Posed, World};
use crate::values::{Interaction, InteractionKind};

/// Which bodies a query sees.
#[derive(Clone, Copy, Debug)]
pub struct Filter<'a> {
    /// The layers to look on.
    pub mask: u32,
    /// Whether triggers count.
    pub triggers: bool,
    /// The body that asks. It, the bodies that it owns and its exceptions are left out.
    pub asker: Option<BodyId>,
    /// The asker's interactions, whose ignored bodies are left out.
    pub interactions: &'a [Interaction],
    /// Whether convex hulls are only their surface triangles.
    pub hollow_hulls: bool,
    /// Whether solid bodies and characters count.
    #[doc(hidden)]
    pub solids: bool,
    /// Further bodies to leave out, in ascending order.
    #[doc(hidden)]
    pub excluded: &'a [BodyId],
    /// Whether a hull comes with all of its triangles, as a box needs, or only with those nearby.
    pub(crate) whole_hulls: bool,
    /// The character that is moving, at the origin of the query.
    pub(crate) character: Option<CrowdMember>,
    /// Whether bodies move through the tick, or stand where they end it.
    pub(crate) sees_motion: bool,
    /// Whether bodies that do not move through the tick stand where they begin it instead. That is where they are to a
    /// rider which has yet to be carried.
    pub(crate) is_before_carry: bool,
    /// How far the moving character's base has yet to carry it.
    pub(crate) carry: Vec3,
    /// The characters to meet instead of those that the world has.
    pub(crate) crowd: Option<&'a [CrowdMember]>,
    /// The hitboxes to meet, and the movers to meet elsewhere than the world has them, in the order of their bodies.
    pub(crate) posed: &'a [Posed],
}

impl Filter<'_> {
    /// Sees every solid body on these layers.
    pub fn new(mask: u32) -> Self {
        Self {
            mask,
            triggers: false,
            asker: None,
            interactions: &[],
            hollow_hulls: false,
            solids: true,
            excluded: &[],
            whole_hulls: false,
            character: None,
            sees_motion: false,
            is_before_carry: false,
            carry: Vec3::ZERO,
            crowd: None,
            posed: &[],
        }
    }

    #[inline]
    pub(super) fn admits(&self, world: &World, id: BodyId, placed: &Placed) -> bool {
        let body = &placed.body;
        let on_layer = body.layer & self.mask != 0;
        let is_seen = match body.kind {
            BodyKind::Trigger if placed.is_hitbox => on_layer,
            BodyKind::Trigger => {
                self.triggers && (on_layer || self.character.is_some_and(|own| own.layer & body.mask != 0))
            }
            _ => on_layer && self.solids,
        };
        is_seen && !self.excludes(world, id, placed)
    }

    #[inline(always)]
    pub(super) fn excludes(&self, world: &World, id: BodyId, placed: &Placed) -> bool {
        let is_ignored = |entry: &Interaction| {
            entry.kind == InteractionKind::Ignore && Some(&entry.target) == placed.collider.as_ref()
        };
        self.interactions.iter().any(is_ignored)
            || self.excluded.binary_search(&id).is_ok()
            || self.asker.is_some_and(|asker| {
                asker == id
                    || placed.body.owner == Some(asker)
                    || placed.body.exceptions.contains(&asker)
                    || world.body(asker).is_some_and(|asker| asker.exceptions.contains(&id))
            })
    }

    /// The furthest that a solid body can travel through a box in this tick, or `None` if no mover or conveyor
    /// comes near it.
    pub(crate) fn mover_reach(&self, world: &World, bounds: Bounds) -> Option<f32> {
        let mut furthest = None;
        world.visit_movers(bounds, |id, placed| {
            if placed.body.kind != BodyKind::Trigger && self.admits(world, id, placed) {
                let reach =
                    placed.motion.filter(|_| self.sees_motion).map_or(0.0, |motion| motion.reach(bounds));
                furthest = Some(reach.max(furthest.unwrap_or(0.0)));
            }
        });
        furthest
    }
}
