//! Making a node, and how it looks in the editor.

use godot::classes::{AnimatableBody3D, CollisionShape3D, IAnimatableBody3D};
use godot::prelude::*;
use godot::register::info::{PropertyInfo, PropertyUsageFlags};

use super::{KinematicCharacterController, life_cycle};
use crate::agent::Agent;
use crate::runner::synchronizers;

/// Inherited properties that mean nothing for a character, or that it must decide itself.
const HIDDEN: [&str; 4] = [
    "sync_to_physics",
    "constant_linear_velocity",
    "constant_angular_velocity",
    "physics_interpolation_mode",
];

#[godot_api]
impl IAnimatableBody3D for KinematicCharacterController {
    fn init(base: Base<AnimatableBody3D>) -> Self {
        let mut node = base.to_init_gd();
        // With it on, the engine undoes each write to the transform until the next physics step.
        node.set_sync_to_physics(false);
        life_cycle::connect(&mut node.clone().upcast());
        Self::new(base, Agent::new(node))
    }

    fn on_validate_property(&self, property: &mut PropertyInfo) {
        let name = property.property_name.to_string();
        if let Some(hint) = Self::hint_of(&name) {
            property.hint_info = hint;
        } else if HIDDEN.contains(&name.as_str()) {
            property.usage = PropertyUsageFlags::NONE;
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let node = self.agent.node();
        let mut warnings = Vec::new();
        let basis = if node.is_inside_tree() { node.get_global_basis() } else { node.get_basis() };
        if (basis.get_scale() - Vector3::ONE).length() > 1.0e-3 {
            warnings.push("Scale is lost when the game runs. Reset it on this node and its parents, set Radius and Height, and scale the mesh instead.".to_owned());
        }
        if node.get_collision_mask() == 0 {
            warnings.push("The collision mask is empty, so the character falls through everything. Tick the layers that the level is on.".to_owned());
        }
        if node.get_children().iter_shared().any(|child| child.try_cast::<CollisionShape3D>().is_ok()) {
            warnings.push("The character makes its own capsule, and does not move by a child CollisionShape3D. Remove that and set Radius and Height.".to_owned());
        }
        for (synchronizer, property) in synchronizers::transform_senders(&node.clone().upcast()) {
            warnings.push(format!("{synchronizer} sends this node's {property}, which fights its prediction. Remove that property: the character sends its own state."));
        }
        for name in self.agent.options.borrow().networked_properties.as_slice() {
            if node.get(&StringName::from(name)).is_nil() {
                warnings.push(format!("Networked Properties lists \"{name}\", but the script has no such variable of a type that can be sent. Correct the name or remove it."));
            }
        }
        warnings.iter().map(GString::from).collect()
    }
}
