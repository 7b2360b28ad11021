//! What the addon adds to Godot's editor. The engine starts the plugin with the extension: there is nothing to enable.

mod change_type;
mod gizmo;
mod icon;
mod inspector;
mod templates;

use gizmo::KCCGizmo;
use godot::classes::{CharacterBody3D, EditorInterface, EditorPlugin, IEditorPlugin, Timer};
use godot::prelude::*;
use inspector::KCCInspectorPlugin;

use crate::classes::KinematicCharacterController;

/// Warnings are worked out again this long after the last edit, in seconds, so that dragging a slider stays smooth.
const SETTLE_SECONDS: f64 = 0.25;

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorPlugin)]
struct KCCEditorPlugin {
    gizmo: Option<Gd<KCCGizmo>>,
    inspector: Option<Gd<KCCInspectorPlugin>>,
    timer: Option<Gd<Timer>>,
    base: Base<EditorPlugin>,
}

#[godot_api]
impl IEditorPlugin for KCCEditorPlugin {
    fn enter_tree(&mut self) {
        let (gizmo, timer) = (KCCGizmo::create(), self.watch_edits());
        self.base_mut().add_node_3d_gizmo_plugin(&gizmo);
        (self.gizmo, self.timer) = (Some(gizmo), Some(timer));
        let inspector = KCCInspectorPlugin::new_gd();
        self.base_mut().add_inspector_plugin(&inspector);
        self.inspector = Some(inspector);
        if let Some(mut selection) = EditorInterface::singleton().get_selection() {
            selection.connect("selection_changed", &self.base().callable("watch_selection"));
        }
        templates::offer();
    }

    fn exit_tree(&mut self) {
        if let Some(gizmo) = self.gizmo.take() {
            self.base_mut().remove_node_3d_gizmo_plugin(&gizmo);
        }
        if let Some(inspector) = self.inspector.take() {
            self.base_mut().remove_inspector_plugin(&inspector);
        }
        if let Some(mut selection) = EditorInterface::singleton().get_selection() {
            selection.disconnect("selection_changed", &self.base().callable("watch_selection"));
        }
        self.timer.take().into_iter().for_each(Gd::free);
        templates::withdraw();
    }
}

#[godot_api]
impl KCCEditorPlugin {
    /// A warning's cause may be in a parent, a synchronizer or a script, none of which tells the character. But each
    /// changes through the undo history or on the disk.
    fn watch_edits(&mut self) -> Gd<Timer> {
        let mut timer = Timer::new_alloc();
        timer.set_one_shot(true);
        timer.set_wait_time(SETTLE_SECONDS);
        timer.connect("timeout", &self.base().callable("refresh"));
        self.base_mut().add_child(&timer);

        let start = timer.callable("start");
        if let Some(mut history) = self.base_mut().get_undo_redo() {
            history.connect("history_changed", &start);
            history.connect("version_changed", &start);
        }
        if let Some(mut files) = EditorInterface::singleton().get_resource_filesystem() {
            files.connect("filesystem_changed", &start);
        }
        self.base_mut().connect("resource_saved", &start.unbind(1));
        timer
    }

    #[func(gd_self)]
    fn watch_selection(this: Gd<Self>) {
        change_type::watch_selection(&this.callable("keep_settings"));
    }

    #[func]
    fn keep_settings(new: Gd<Node>, old: Gd<CharacterBody3D>) {
        change_type::keep_settings(new, &old);
    }

    #[func]
    fn refresh() {
        icon::add_to_theme();
        templates::offer();
        let Some(scene) = EditorInterface::singleton().get_edited_scene_root() else { return };
        let class = KinematicCharacterController::class_id().to_gstring();
        let characters = scene.find_children_ex("*").type_(&class).done();
        characters.iter_shared().chain([scene]).for_each(|mut node| node.update_configuration_warnings());
    }
}
