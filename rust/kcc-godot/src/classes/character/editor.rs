//! Making a node, and what it tells the editor and the debug overlay.

use godot::classes::{AnimatableBody3D, IAnimatableBody3D};
use godot::prelude::*;
use godot::register::info::{PropertyInfo, PropertyUsageFlags};

use super::{KinematicCharacterController, debug_view, life_cycle, warnings};
use crate::binding::{Options, SharedBinding};
use crate::classes::processor_list::ProcessorList;

/// The inherited properties that mean nothing for a character, or that it must decide itself, by how their names begin.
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
        Self::new(base, SharedBinding::new(node, Options::new(ProcessorList::default().0)))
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
        self.binding.with(|binding| warnings::of(binding))
    }
}

// These are for the addon's own scripts and tests. The underscore keeps them out of the class reference.
#[godot_api(secondary)]
impl KinematicCharacterController {
    #[func(rename = _get_debug_view)]
    fn debug_view(&self, shape_range: f32) -> VarDictionary {
        self.binding.with(|binding| debug_view::of(binding, shape_range))
    }

    #[func(rename = _get_kcc_warnings)]
    fn warnings(&self) -> PackedStringArray {
        self.binding.with(|binding| warnings::of(binding))
    }
}
