//! Godot's physics interpolation, for the nodes under a character that do not move with it.
//!
//! A character is drawn by the addon, so the engine's interpolation is off for it and its children inherit that. A
//! top-level child, such as a camera that a script moves in `_physics_process`, still needs it.

use std::cell::RefCell;

use godot::classes::AnimatableBody3D;
use godot::classes::node::PhysicsInterpolationMode;
use godot::prelude::*;

/// The nodes for which the interpolation has been switched on again.
#[derive(Default)]
pub struct DetachedChildren(RefCell<Vec<InstanceId>>);

impl DetachedChildren {
    /// Looks for them anew. The engine does not announce a change of `top_level`.
    pub fn update(&self, character: &Gd<AnimatableBody3D>) {
        let mut found = Vec::new();
        if character.get_parent().is_some_and(|parent| parent.is_physics_interpolated_and_enabled()) {
            self.collect(character, &mut found);
        }
        self.replace(found);
    }

    /// Leaves the nodes as they were before.
    pub(super) fn clear(&self) {
        self.replace(Vec::new());
    }

    fn replace(&self, found: Vec<InstanceId>) {
        let before = self.0.replace(found.clone());
        for &id in before.iter().filter(|id| !found.contains(id)) {
            switch(id, PhysicsInterpolationMode::ON, PhysicsInterpolationMode::INHERIT);
        }
        for id in found {
            switch(id, PhysicsInterpolationMode::INHERIT, PhysicsInterpolationMode::ON);
        }
    }

    fn collect(&self, parent: &Node, found: &mut Vec<InstanceId>) {
        for child in (0..parent.get_child_count()).filter_map(|index| parent.get_child(index)) {
            let inherits = child.get_physics_interpolation_mode() == PhysicsInterpolationMode::INHERIT;
            if !inherits && !self.0.borrow().contains(&child.instance_id()) {
                continue;
            }
            // A top-level node has no 3D parent, and neither has one under a plain Node.
            match child.clone().try_cast::<Node3D>() {
                Ok(spatial) if spatial.get_parent_node_3d().is_none() => found.push(child.instance_id()),
                _ => self.collect(&child, found),
            }
        }
    }
}

fn switch(id: InstanceId, from: PhysicsInterpolationMode, to: PhysicsInterpolationMode) {
    if let Ok(mut node) = Gd::<Node>::try_from_instance_id(id)
        && node.get_physics_interpolation_mode() == from
    {
        node.set_physics_interpolation_mode(to);
    }
}
