//! From the core's names and ids to nodes, and back.

use glam::Vec3;
use godot::prelude::*;
use kcc_core::collision::Capsule;
use kcc_core::settings::BodyShape;
use kcc_core::{BodyId, Character, Name};

use super::Agent;

impl Agent {
    /// The name by which this character's peers know a node.
    pub fn name_of(&self, node: &Gd<Node>) -> Option<Name> {
        let realm = self.realm().or_else(|| crate::runner::Runtime::realm_of(node))?;
        realm.name_of(node)
    }

    pub fn node_named(&self, name: &Name) -> Option<Gd<Node>> {
        self.realm()?.root()?.get_node_or_null(name.as_str())
    }

    /// The tags of some bodies, each once, leaving out those that are gone or have none.
    pub fn tags_of(&self, bodies: &[BodyId]) -> Vec<u64> {
        let mut tags = Vec::new();
        if let Some(space) = self.space() {
            let world = space.world.borrow();
            for tag in bodies.iter().filter_map(|&body| Some(world.body(body)?.tag)) {
                tags.extend((tag != 0 && !tags.contains(&tag)).then_some(tag));
            }
        }
        tags
    }

    /// The other characters on some layers, as this one's player saw them. A local player sees the render data.
    pub fn others_as_seen(&self, own: &Character, mask: u32) -> Vec<(BodyId, Capsule, Vec3)> {
        let Some(seat) = self.seat() else { return Vec::new() };
        let roster = seat.realm.roster();
        let others =
            roster.iter().filter(|other| other.is_in(&seat.space) && other.body.get() != self.body.get());
        let seen = others.filter_map(|other| {
            let character = other.character.borrow();
            let past = own
                .input
                .seen
                .filter(|_| !own.role().gathers_input())
                .and_then(|moment| character.pose_at(moment));
            let (feet, settings) = past.unwrap_or((character.render.state.position, character.settings));
            let is_solid = settings.shape == BodyShape::Capsule && settings.collision_layer & mask != 0;
            (is_solid && other.is_in_view(&character)).then_some((
                other.body.get()?,
                settings.capsule(),
                feet,
            ))
        });
        seen.collect()
    }
}
