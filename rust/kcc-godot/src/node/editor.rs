//! Making a node, and what it tells the editor and the debug overlay.

use godot::classes::{AnimatableBody3D, IAnimatableBody3D};
use godot::prelude::*;
use godot::register::info::{PropertyInfo, PropertyUsageFlags};

use super::{KinematicCharacterController, life_cycle};
use crate::agent::Agent;
use crate::{debug, editor};

/// How the names begin of the inherited properties that mean nothing for a character, or that it must decide itself.
const HIDDEN: [&str; 5] = [
    "sync_to_physics",
    "constant_linear_velocity",
    "constant_angular_velocity",
    "physics_interpolation_mode",
    "axis_lock_",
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
        } else if HIDDEN.iter().any(|start| name.starts_with(start)) {
            property.usage = PropertyUsageFlags::NONE;
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        editor::warnings(&self.agent)
    }
}

// These are for the addon's own scripts and tests. The underscore keeps them out of the class reference.
#[godot_api(secondary)]
impl KinematicCharacterController {
    #[func(rename = _get_debug_view)]
    fn debug_view(&self, shape_range: f32) -> VarDictionary {
        debug::view(&self.agent, shape_range)
    }

    #[func(rename = _get_kcc_warnings)]
    fn warnings(&self) -> PackedStringArray {
        editor::warnings(&self.agent)
    }
}
