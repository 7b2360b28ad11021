//! What the debug overlay draws, beyond what any script can read.

use godot::prelude::*;
use kcc_core::collision::Line;
use kcc_core::settings::BodyShape;

use crate::binding::Binding;
use crate::engine::convert::{Bridged, ends_of};
use crate::runner::Simulation;

/// The most lines of shapes in one view. A dense mesh would otherwise stall the game.
const MAX_LINES: usize = 30_000;
/// The furthest that shapes are looked for, in metres.
const MAX_RANGE: f32 = 1000.0;

/// A character's `capsule` about its feet, the `shapes` within a range, its `contacts` and, once it is known, its
/// `server_position`. Empty outside the tree.
pub fn of(binding: &Binding, shape_range: f32) -> VarDictionary {
    let mut view = VarDictionary::new();
    let Some((handle, simulation)) = binding.life.handle().zip(Simulation::of(binding)) else { return view };
    let (world, character) = (handle.space.world.borrow(), binding.character.borrow());
    let (settings, feet) = (&character.settings, character.fixed.state.position);
    let (capsule, filter) = (settings.capsule(), character.filter(binding.body.get()));

    let (mut outline, mut contacts, mut shapes) = (Vec::new(), VarArray::new(), Vec::new());
    if settings.shape == BodyShape::Capsule {
        outline = capsule.outline();
        for hit in world.contacts(&capsule, feet, settings.extent, &filter) {
            let mut contact = VarDictionary::new();
            contact.set("position", hit.point.engine());
            contact.set("normal", hit.normal.engine());
            contacts.push(&contact.to_variant());
        }
    }
    if shape_range > 0.0 {
        shapes = world.outline(feet + capsule.up * capsule.height * 0.5, shape_range.min(MAX_RANGE), &filter);
        if shapes.len() > MAX_LINES {
            let distance =
                |line: &Line| line[0].distance_squared(feet).min(line[1].distance_squared(feet)).to_bits();
            shapes.select_nth_unstable_by_key(MAX_LINES, distance);
            shapes.truncate(MAX_LINES);
        }
    }
    view.set("capsule", &ends_of(&outline));
    view.set("shapes", &ends_of(&shapes));
    view.set("contacts", &contacts);
    let on_server = if character.role().has_state_authority() {
        Some(feet)
    } else {
        simulation.server_position(handle.id)
    };
    if let Some(position) = on_server {
        view.set("server_position", position.engine());
    }
    view
}
