//! A character in the 3D view: its capsule, an arrow for its front, and handles for its radius and height.

use glam::Vec3;
use godot::classes::{
    Camera3D, EditorInterface, EditorNode3DGizmo, EditorNode3DGizmoPlugin, Geometry3D,
    IEditorNode3DGizmoPlugin,
};
use godot::prelude::*;
use kcc_core::collision::Capsule;

use crate::binding::{Bound, is_body};
use crate::classes::KinematicCharacterController;
use crate::engine::convert::ends_of;

/// The properties, in the order of their handles.
const HANDLES: [&str; 2] = ["radius", "height"];
const RADIUS: i32 = 0;
/// Dragged sizes are rounded to this many steps a metre, and are at least one step.
const STEPS_PER_METRE: f32 = 100.0;
/// The length of the lines between which a drag is measured, in metres.
const REACH: f32 = 4096.0;
const HANDLE_MATERIAL: &str = "handles";
const LINE_MATERIAL: &str = "lines";
const LINE_COLOR: Color = Color::from_rgb(0.3, 0.9, 1.0);

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorNode3DGizmoPlugin)]
pub struct KCCGizmo {
    base: Base<EditorNode3DGizmoPlugin>,
}

impl KCCGizmo {
    pub fn create() -> Gd<Self> {
        let mut gizmo = Self::new_gd();
        gizmo.create_handle_material(HANDLE_MATERIAL);
        gizmo.create_material(LINE_MATERIAL, LINE_COLOR);
        gizmo
    }
}

#[godot_api]
impl IEditorNode3DGizmoPlugin for KCCGizmo {
    fn get_gizmo_name(&self) -> GString {
        KinematicCharacterController::class_id().to_gstring()
    }

    fn has_gizmo(&self, node: Option<Gd<Node3D>>) -> bool {
        node.is_some_and(|node| node.try_cast::<KinematicCharacterController>().is_ok())
    }

    fn redraw(&mut self, gizmo: Option<Gd<EditorNode3DGizmo>>) {
        let Some((node, mut gizmo)) = character_of(&gizmo).zip(gizmo) else { return };
        gizmo.clear();
        // Its child shape has a gizmo of its own.
        if is_body(&node.clone().upcast()) {
            return;
        }
        let capsule = Capsule { up: Vec3::Y, ..capsule_of(&node) };
        let mut lines = capsule.outline();
        let [tail, tip, left, right] = [(0.0, -1.0), (0.0, -2.0), (-0.3, -1.6), (0.3, -1.6)]
            .map(|(x, z)| Vec3::new(x * capsule.radius, capsule.height * 0.5, z * capsule.radius));
        lines.extend([[tail, tip], [left, tip], [right, tip]]);
        let lines = ends_of(&lines);
        // These let a click on the capsule select the node.
        gizmo.add_collision_segments(&lines);
        if let Some(material) = self.base_mut().get_material_ex(LINE_MATERIAL).gizmo(&gizmo).done() {
            gizmo.add_lines(&lines, &material);
        }
        let handles = [Vector3::new(capsule.radius, capsule.height * 0.5, 0.0), Vector3::UP * capsule.height];
        if let Some(material) = self.base_mut().get_material(HANDLE_MATERIAL) {
            gizmo.add_handles(&handles.into(), &material, &PackedInt32Array::new());
        }
    }

    fn get_handle_name(&self, _: Option<Gd<EditorNode3DGizmo>>, handle: i32, _: bool) -> GString {
        GString::from(property_of(handle)).capitalize()
    }

    fn get_handle_value(&self, gizmo: Option<Gd<EditorNode3DGizmo>>, handle: i32, _: bool) -> Variant {
        let value = character_of(&gizmo).and_then(|node| node.get(property_of(handle)).try_to::<f32>().ok());
        // The view shows this. By way of text, 0.69 does not become 0.68999999761581.
        value.and_then(|value| value.to_string().parse::<f64>().ok()).unwrap_or_default().to_variant()
    }

    fn set_handle(
        &mut self,
        gizmo: Option<Gd<EditorNode3DGizmo>>,
        handle: i32,
        _: bool,
        camera: Option<Gd<Camera3D>>,
        cursor: Vector2,
    ) {
        let Some((mut node, camera)) = character_of(&gizmo).zip(camera) else { return };
        let (to_local, eye) =
            (node.get_global_transform().affine_inverse(), camera.project_ray_origin(cursor));
        let ray = [eye, eye + camera.project_ray_normal(cursor) * REACH].map(|end| to_local * end);
        let (start, axis) = match handle {
            RADIUS => (Vector3::UP * capsule_of(&node).height * 0.5, Vector3::RIGHT),
            _ => (Vector3::ZERO, Vector3::UP),
        };
        let nearest = Geometry3D::singleton().get_closest_points_between_segments(
            start,
            start + axis * REACH,
            ray[0],
            ray[1],
        );
        let steps = (nearest.get(0).unwrap_or(start) - start).dot(axis) * STEPS_PER_METRE;
        node.set(property_of(handle), &(steps.round().max(1.0) / STEPS_PER_METRE).to_variant());
    }

    fn commit_handle(
        &mut self,
        gizmo: Option<Gd<EditorNode3DGizmo>>,
        handle: i32,
        _: bool,
        old: Variant,
        cancel: bool,
    ) {
        let (Some(mut node), property) = (character_of(&gizmo), property_of(handle)) else { return };
        match EditorInterface::singleton().get_editor_undo_redo().filter(|_| !cancel) {
            None => node.set(property, &old),
            Some(mut history) => {
                history.create_action(&format!("Change Character {}", GString::from(property).capitalize()));
                history.add_do_property(&node, property, &node.get(property));
                history.add_undo_property(&node, property, &old);
                history.commit_action();
            }
        }
    }
}

fn property_of(handle: i32) -> &'static str {
    HANDLES[usize::from(handle != RADIUS)]
}

fn character_of(gizmo: &Option<Gd<EditorNode3DGizmo>>) -> Option<Gd<KinematicCharacterController>> {
    gizmo.as_ref()?.get_node_3d()?.try_cast().ok()
}

fn capsule_of(node: &Gd<KinematicCharacterController>) -> Capsule {
    node.bind().binding().with(|binding| binding.character.borrow().settings.capsule())
}
