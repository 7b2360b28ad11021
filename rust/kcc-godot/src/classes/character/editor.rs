//! Making a node, and what it tells the editor and the debug overlay.

use godot::classes::{AnimatableBody3D, IAnimatableBody3D};
use godot::prelude::*;
use godot::register::info::{PropertyInfo, PropertyUsageFlags};

use super::{KinematicCharacterController, debug_view, life_cycle, warnings};
use crate::binding::{Binding, Options, SharedBinding, is_body};
use crate::classes::processor_list::ProcessorList;

/// The inherited properties that mean nothing for a character, or that it must decide itself, by how their names begin.
const HIDDEN: [&str; 5] = [
    "sync_to_physics",
    "constant_linear_velocity",
    "constant_angular_velocity",
    "physics_interpolation_mode",
    "axis_lock_angular",
];

/// The settings that a `KCCCharacterBody` has no use for, or has under CharacterBody3D's names.
const HIDDEN_IN_BODY: [&str; 17] = [
    "radius",
    "height",
    "kinematic_speed",
    "jump_speed",
    "gravity",
    "ground_acceleration",
    "air_acceleration",
    "ground_friction",
    "air_friction",
    "max_ground_angle",
    "snap_distance",
    "coyote_time",
    "jump_buffer_time",
    "pushes_without_environment",
    "networked_contacts",
    "is_trigger",
    "shape",
];

#[godot_api]
impl IAnimatableBody3D for KinematicCharacterController {
    fn init(base: Base<AnimatableBody3D>) -> Self {
        let mut node = base.to_init_gd();
        // With it on, the engine undoes each write to the transform until the next physics step.
        node.set_sync_to_physics(false);
        life_cycle::connect(&mut node.clone().upcast());
        let options = Options::new(ProcessorList::default().0);
        Self::new(base, SharedBinding::new(node.instance_id(), |log| Binding::new(node, log, options)))
    }

    fn on_validate_property(&self, property: &mut PropertyInfo) {
        let name = property.property_name.to_string();
        if HIDDEN_IN_BODY.contains(&name.as_str()) && is_body(&self.base()) {
            property.usage = PropertyUsageFlags::NONE;
        } else if let Some(hint) = Self::hint_of(&name) {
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
