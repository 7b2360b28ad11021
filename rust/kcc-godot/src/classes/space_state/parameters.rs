//! Reading and checking the engine's query parameters. An error is the rest of a sentence that names the method.

use glam::{Mat3, Vec3};
use godot::classes::{BoxShape3D, CapsuleShape3D, PhysicsShapeQueryParameters3D, SphereShape3D};
use godot::prelude::*;
use kcc_core::collision::Volume;

use crate::engine::convert::Bridged;

/// The longest ray, in metres.
pub const MAX_RAY: f32 = 100_000.0;
/// The longest cast of a shape, in metres.
pub const MAX_MOTION: f32 = 10_000.0;
/// The furthest from the origin that a query may be along any axis, in metres.
const MAX_COORDINATE: f32 = 1.0e9;
/// How far a basis may be from a pure turn. It allows for the drift of one that has been turned many times.
const UNSCALED: f32 = 1.0e-3;

pub fn position(what: &str, vector: Vector3) -> Result<Vec3, String> {
    let point = Vec3::core(vector);
    let is_sane = point.abs().cmple(Vec3::splat(MAX_COORDINATE)).all();
    is_sane.then_some(point).ok_or_else(|| {
        format!("{what} to be finite and within {MAX_COORDINATE} m of the origin, but got {vector}")
    })
}

pub fn line(what: &str, vector: Vec3, limit: f32) -> Result<Vec3, String> {
    let is_sane = vector.length() <= limit * (1.0 + 4.0 * f32::EPSILON);
    is_sane
        .then_some(vector)
        .ok_or_else(|| format!("{what} to be finite and at most {limit} m long, but got {}", vector.engine()))
}

/// The shape with its margin, and its centre.
pub fn volume(parameters: &PhysicsShapeQueryParameters3D) -> Result<(Volume, Vec3), String> {
    const WANTED: &str = "`shape` to be a SphereShape3D, BoxShape3D or CapsuleShape3D";
    let shape =
        parameters.get_shape().ok_or_else(|| format!("{WANTED}, but it is null. `shape_rid` is not read"))?;
    let transform = parameters.get_transform();
    let (center, axes) = (position("the transform's origin", transform.origin)?, axes(transform.basis)?);
    let volume = if let Ok(sphere) = shape.clone().try_cast::<SphereShape3D>() {
        Volume::sphere(size("the sphere's diameter", sphere.get_radius() * 2.0)? * 0.5)
    } else if let Ok(capsule) = shape.clone().try_cast::<CapsuleShape3D>() {
        let radius = size("the capsule's diameter", capsule.get_radius() * 2.0)? * 0.5;
        Volume::capsule(radius, size("the capsule's height", capsule.get_height())?, axes.y_axis)
    } else if let Ok(cuboid) = shape.clone().try_cast::<BoxShape3D>() {
        let [x, y, z] = cuboid.get_size().to_array().map(|side| size("each side of the box", side));
        Volume::cuboid(Vec3::new(x?, y?, z?), axes)
    } else {
        return Err(format!("{WANTED}, but got a {}", shape.get_class()));
    };
    let (margin, most) = (parameters.get_margin(), Volume::MAX_SIZE * 0.5);
    if !(0.0..=most).contains(&margin) {
        return Err(format!("`margin` to be from 0 to {most} m, but got {margin}"));
    }
    Ok((volume.grown(margin), center))
}

pub fn size(what: &str, size: f32) -> Result<f32, String> {
    let (least, most) = (Volume::MIN_SIZE, Volume::MAX_SIZE);
    let is_sane = (least..=most).contains(&size);
    is_sane.then_some(size).ok_or_else(|| format!("{what} to be from {least} to {most} m, but got {size}"))
}

/// The axes of a turn, made exactly square. A mirror leaves each of the three shapes as it is, and is dropped.
fn axes(basis: Basis) -> Result<Mat3, String> {
    let axes = Mat3::core(basis);
    if !(axes.transpose() * axes).abs_diff_eq(Mat3::IDENTITY, 2.0 * UNSCALED) {
        return Err(format!(
            "a finite transform with no scale or shear, but got {basis}. Resize the shape instead"
        ));
    }
    let y = axes.y_axis.normalize();
    let x = axes.x_axis.reject_from_normalized(y).normalize();
    Ok(Mat3::from_cols(x, y, x.cross(y)))
}
