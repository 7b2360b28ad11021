//! Offering the addon's script templates in the Attach Script dialog.
//!
//! Godot looks for a project's templates in one folder. While the project has no such folder, the addon's stands in
//! for it. That is done in memory, with the setting's default moved along, so nothing is ever saved to the project.

use godot::classes::{DirAccess, ProjectSettings};
use godot::prelude::*;

use crate::engine::paths::addon_path;

const SETTING: &str = "editor/script/templates_search_path";
/// The setting's default in the engine.
const PROJECT_FOLDER: &str = "res://script_templates";
const ADDON_FOLDER: &str = "script_templates";

/// Points the editor at the addon's templates, or back at the project's once it has some.
pub fn offer() {
    match addon_path(ADDON_FOLDER) {
        Some(folder) if !DirAccess::dir_exists_absolute(PROJECT_FOLDER) => redirect(PROJECT_FOLDER, &folder),
        _ => withdraw(),
    }
}

pub fn withdraw() {
    addon_path(ADDON_FOLDER).into_iter().for_each(|folder| redirect(&folder, PROJECT_FOLDER));
}

/// Leaves alone a project that has chosen a folder of its own.
fn redirect(from: &str, to: &str) {
    let mut settings = ProjectSettings::singleton();
    if settings.get_setting(SETTING) == from.to_variant() {
        settings.set_setting(SETTING, &to.to_variant());
        settings.set_initial_value(SETTING, &to.to_variant());
    }
}
