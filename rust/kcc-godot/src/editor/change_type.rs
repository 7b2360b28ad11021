//! Keeping a CharacterBody3D's settings when Change Type makes it a character.
//!
//! The editor loses them by itself: a `KCCCharacterBody` has them as script variables, whose defaults hide the old
//! node's values.

use godot::classes::{CharacterBody3D, ClassDb, EditorInterface};
use godot::prelude::*;

use crate::classes::KinematicCharacterController;

/// Has `on_replaced` called with the new node and the old if a selected CharacterBody3D is replaced.
pub fn watch_selection(on_replaced: &Callable) {
    let Some(selection) = EditorInterface::singleton().get_selection() else { return };
    for mut node in selection.get_selected_nodes().iter_shared() {
        let call = on_replaced.bind(vslice![node]);
        if node.is_class("CharacterBody3D") && !node.is_connected("replacing_by", &call) {
            node.connect("replacing_by", &call);
        }
    }
}

/// Copies the settings that are not at their defaults.
pub fn keep_settings(new: Gd<Node>, old: &Gd<CharacterBody3D>) {
    let Ok(mut character) = new.try_cast::<KinematicCharacterController>().map(Gd::upcast::<Node>) else {
        return;
    };
    let (classes, class) = (ClassDb::singleton(), CharacterBody3D::class_id().to_string_name());
    for property in classes.class_get_property_list_ex(&class).no_inheritance(true).done().iter_shared() {
        let name = StringName::from(&property.get_or_nil("name").stringify());
        let value = classes.class_get_property(old, &name);
        if !value.is_nil() && value != classes.class_get_property_default_value(&class, &name) {
            character.set(&name, &value);
        }
    }
}
