//! The Replication panel looks for a node's icon only in the editor's theme, and marks one that is not there with a
//! red cross, as if its property were wrong.

use godot::classes::{EditorInterface, FileAccess, Image, ImageTexture};
use godot::prelude::*;

use crate::classes::KinematicCharacterController;

const THEME_TYPE: &str = "EditorIcons";

/// Puts the character's icon into the editor's theme, unless it is there.
pub fn add_to_theme() {
    let (editor, class) =
        (EditorInterface::singleton(), KinematicCharacterController::class_id().to_string_name());
    let Some(mut theme) = editor.get_editor_theme().filter(|theme| !theme.has_icon(&class, THEME_TYPE))
    else {
        return;
    };
    // It is read as text because it may not have been imported yet.
    let svg = crate::engine::paths::addon_path("icons/character.svg")
        .map(|path| FileAccess::get_file_as_string(&path));
    let Some(svg) = svg.filter(|svg| !svg.is_empty()) else { return };
    let mut image = Image::new_gd();
    image.load_svg_from_string_ex(&svg).scale(editor.get_editor_scale()).done();
    if let Some(icon) = ImageTexture::create_from_image(&image) {
        // Announcing it would make the whole editor lay itself out again.
        theme.set_block_signals(true);
        theme.set_icon(&class, THEME_TYPE, &icon);
        theme.set_block_signals(false);
    }
}
