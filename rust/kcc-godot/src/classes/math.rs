//! `KCCMath`: turns and angles that are the same on every machine.

use glam::{Mat3, Vec3};
use godot::prelude::*;

use crate::engine::convert::Bridged;

/// Turns and angles that give the same bits on every machine.
///
/// The engine's `sin`, `Vector3.rotated` and the like call the system's maths library, whose last bit differs between
/// systems. Use these functions in a tick whose result must be the same everywhere.
#[derive(GodotClass)]
#[class(no_init, base = Object)]
pub struct KCCMath;

#[godot_api]
impl KCCMath {
    /// A turn of `angle` radians about `axis`, as `Basis(axis, angle)`. The axis may have any length but zero.
    #[func]
    pub fn turn(axis: Vector3, angle: f32) -> Basis {
        match Vec3::core(axis).try_normalize().filter(|_| angle.is_finite()) {
            Some(unit) => Mat3::from_axis_angle(unit, angle).engine(),
            None => {
                godot_error!(
                    "KCCMath.turn needs an axis with a length and a finite angle, not {axis} and {angle}"
                );
                Basis::IDENTITY
            }
        }
    }

    /// The angle between two vectors in radians, as `from.angle_to(to)`.
    #[func]
    pub fn angle(from: Vector3, to: Vector3) -> f32 {
        let (from, to) = (Vec3::core(from), Vec3::core(to));
        libm::atan2f(from.cross(to).length(), from.dot(to))
    }

    /// The same angle, but negative if it is clockwise when seen from `axis`, as `from.signed_angle_to(to, axis)`.
    #[func]
    fn signed_angle(from: Vector3, to: Vector3, axis: Vector3) -> f32 {
        let angle = Self::angle(from, to);
        if from.cross(to).dot(axis) < 0.0 { -angle } else { angle }
    }
}
