//! A character's configuration warnings. Each says what is wrong and what to do.

use godot::classes::{CollisionPolygon3D, CollisionShape3D};
use godot::prelude::*;
use kcc_core::settings::BodyShape;

use crate::binding::child_shape::Child;
use crate::binding::{Binding, is_body};
use crate::classes::property_warnings;
use crate::transport::synchronizers;

/// A scale this close to 1 is the rounding of a rotation.
const UNSCALED: f32 = 1.0e-3;

const SCALED: &str = "Scale is lost when the game runs. Reset it on this node and its parents, set Radius and Height, \
    and scale the mesh instead.";
const EMPTY_MASK: &str = "The collision mask is empty, so the character falls through everything. Tick the layers that the level is on.";
const CHILD_SHAPE: &str = "The character makes its own capsule, and does not move by a child collision shape. Remove \
    that and set Radius and Height.";

const NO_SHAPE: &str = "The character has no enabled CollisionShape3D, so it moves as a capsule 1.8 m tall with its feet at \
    the origin. Add one with a CapsuleShape3D.";
const FITTED_SHAPE: &str = "The character always moves as an upright capsule, so it uses one that is fitted to its \
    shape. Give the CollisionShape3D an upright CapsuleShape3D to decide its size yourself.";
const SEVERAL_SHAPES: &str =
    "The character moves by its first enabled CollisionShape3D alone. Disable or remove the others.";
const NOT_PORTED: &str = "The script has no _tick, so the character never moves. Rename _physics_process(delta) to \
    _tick(input, delta).";

pub fn of(binding: &Binding) -> PackedStringArray {
    let node = &binding.node;
    let basis = if node.is_inside_tree() { node.get_global_basis() } else { node.get_basis() };
    let collides = binding.character.borrow().settings.shape != BodyShape::None;
    let is_shape = |child: Gd<Node>| {
        child.clone().try_cast::<CollisionShape3D>().is_ok() || child.try_cast::<CollisionPolygon3D>().is_ok()
    };
    let is_body = is_body(node);
    let shapes: Vec<_> = Child::all(node).filter(Child::is_enabled).collect();
    let plain = [
        (basis.get_scale().distance_to(Vector3::ONE) > UNSCALED, SCALED),
        (collides && node.get_collision_mask() == 0, EMPTY_MASK),
        (!is_body && node.get_children().iter_shared().any(is_shape), CHILD_SHAPE),
        (is_body && shapes.is_empty(), NO_SHAPE),
        (is_body && shapes.first().is_some_and(|shape| shape.as_capsule().is_none()), FITTED_SHAPE),
        (is_body && shapes.len() > 1, SEVERAL_SHAPES),
        (is_body && !node.has_method("_tick") && node.has_method("_physics_process"), NOT_PORTED),
    ];
    let mut warnings: Vec<_> =
        plain.into_iter().filter(|each| each.0).map(|each| each.1.to_owned()).collect();
    for (synchronizer, property) in synchronizers::transform_senders(&node.clone().upcast()) {
        warnings.push(format!(
            "{synchronizer} sends this node's {property}, which fights its prediction. Remove that property: the \
            character sends its own state."
        ));
    }
    let entries = binding.options.borrow().networked_properties.clone();
    warnings.extend(property_warnings::of(&node.clone().upcast(), &entries));
    warnings.iter().map(GString::from).collect()
}
