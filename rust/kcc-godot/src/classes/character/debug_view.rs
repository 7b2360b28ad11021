//! What the debug overlay draws, beyond what any script can read.

use godot::prelude::*;
use kcc_core::collision::Line;
use kcc_core::entity::Role;
use kcc_core::settings::BodyShape;

use crate::binding::{Binding, EntityBinding};
use crate::engine::convert::{Bridged, ends_of};
use crate::runner::Simulation;

/// The most lines of shapes in one view. A dense mesh would otherwise stall the game.
const MAX_LINES: usize = 30_000;
/// The furthest that shapes are looked for, in metres.
const MAX_RANGE: f32 = 1000.0;
/// What was rewound is drawn this far from a shot, in metres.
const REWOUND_RANGE: f32 = 4.0;

/// A character's `capsule` about its feet, the `shapes` within a range, its `contacts` and, once it is known, its
/// `server_position`. Also the `entities` that are near or busy, the `entity_count`, and as `rewound` the edges of what its
/// last query as seen met. Empty outside the tree.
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
    let entities: Array<VarDictionary> =
        simulation.entities.watched().iter().filter_map(|it| describe(it, &simulation)).collect();
    view.set("entities", &entities);
    view.set("entity_count", simulation.entities.count() as i64);
    let mut rewound = Vec::new();
    if let Some((seen, path)) = binding.last_seen.borrow().as_deref() {
        rewound = seen.outline(&world, *path, REWOUND_RANGE);
        rewound.truncate(MAX_LINES);
        rewound.push(*path);
    }
    view.set("rewound", &ends_of(&rewound));
    view
}

/// An entity's `node`, whether it `is_predicted` and, once it is known, its `server_position`.
fn describe(binding: &EntityBinding, simulation: &Simulation) -> Option<VarDictionary> {
    let (entity, mut result) = (binding.entity.borrow(), VarDictionary::new());
    let home = binding
        .home()
        .filter(|_| binding.has_node() && entity.is_present() && entity.role() != Role::Unknown)?;
    result.set("node", &binding.node);
    result.set("is_predicted", entity.role() != Role::Interpolated);
    if let Some(position) = simulation.server_position(home.id) {
        let frame = entity.global_transform(entity.tick()) * entity.state.transform().inverse();
        result.set("server_position", frame.transform_point3(position).engine());
    }
    Some(result)
}
