//! Between Godot's value types and the core's.

use glam::{Affine3A, Mat3, Quat, Vec2, Vec3, Vec4};
use godot::prelude::*;
use kcc_core::character::Pose;
use kcc_core::collision::Line;
use kcc_core::data::Value;
use kcc_core::{Look, Name};

/// A core type that has an exact counterpart in Godot.
pub trait Bridged: Sized {
    /// The counterpart.
    type Engine;

    fn engine(self) -> Self::Engine;
    fn core(value: Self::Engine) -> Self;
}

macro_rules! bridge {
    ($($core:ty, $engine:ty, |$a:ident| $there:expr, |$b:ident| $back:expr;)*) => {$(
        impl Bridged for $core {
            type Engine = $engine;

            fn engine(self) -> $engine {
                let $a = self;
                $there
            }

            fn core($b: $engine) -> Self {
                $back
            }
        }
    )*};
}

bridge! {
    bool, bool, |flag| flag, |flag| flag;
    f32, f32, |number| number, |number| number;
    Vec2, Vector2, |v| Vector2::new(v.x, v.y), |v| Vec2::new(v.x, v.y);
    Vec3, Vector3, |v| Vector3::new(v.x, v.y, v.z), |v| Vec3::new(v.x, v.y, v.z);
    Quat, Quaternion, |q| Quaternion::new(q.x, q.y, q.z, q.w), |q| Quat::from_xyzw(q.x, q.y, q.z, q.w);
    Mat3, Basis,
        |m| Basis::from_cols(m.x_axis.engine(), m.y_axis.engine(), m.z_axis.engine()),
        |b| Mat3::from_cols(Vec3::core(b.col_a()), Vec3::core(b.col_b()), Vec3::core(b.col_c()));
    Affine3A, Transform3D,
        |t| Transform3D::new(Mat3::from(t.matrix3).engine(), Vec3::from(t.translation).engine()),
        |t| Affine3A::from_mat3_translation(Mat3::core(t.basis), Vec3::core(t.origin));
}

/// A pose as a node's transform.
pub fn transform_of(pose: Pose) -> Transform3D {
    Transform3D::new(Mat3::from_quat(pose.rotation).engine(), pose.position.engine())
}

/// The look of a basis, whose -Z is forward, within the frame of an up direction.
pub fn look_of(basis: Basis, up_frame: Quat) -> Look {
    let forward = (up_frame.inverse() * -Vec3::core(basis.col_c())).normalize_or(Vec3::NEG_Z);
    Look::new(libm::asinf(forward.y.clamp(-1.0, 1.0)), libm::atan2f(-forward.x, -forward.z))
}

/// The types that [`value_of`] accepts, for messages.
pub const VALUE_TYPES: &str =
    "bool, int, float, Vector2, Vector3, Quaternion, Color, or a String or StringName of up to 255 bytes";

/// The plain value in a variant, if it is of a type that can be sent.
pub fn value_of(variant: &Variant) -> Option<Value> {
    Some(match variant.get_type() {
        VariantType::BOOL => Value::Bool(variant.to()),
        VariantType::INT => Value::Int(variant.to()),
        VariantType::FLOAT => Value::Float(variant.to()),
        VariantType::VECTOR2 => Value::Vec2(Vec2::core(variant.to())),
        VariantType::VECTOR3 => Value::Vec3(Vec3::core(variant.to())),
        VariantType::QUATERNION => Value::Quat(Quat::core(variant.to())),
        VariantType::COLOR => {
            let Color { r, g, b, a } = variant.to();
            Value::Color(Vec4::new(r, g, b, a))
        }
        VariantType::STRING | VariantType::STRING_NAME => {
            let text = Some(variant.stringify().to_string()).filter(|text| text.len() <= Name::MAX_LEN)?;
            Value::Text(text.as_str().into())
        }
        _ => return None,
    })
}

/// A plain value as a variant.
pub fn variant_of(value: &Value) -> Variant {
    match value {
        Value::Bool(flag) => flag.to_variant(),
        Value::Int(number) => number.to_variant(),
        Value::Float(number) => number.to_variant(),
        Value::Vec2(vector) => vector.engine().to_variant(),
        Value::Vec3(vector) => vector.engine().to_variant(),
        Value::Quat(rotation) => rotation.engine().to_variant(),
        Value::Color(color) => Color::from_rgba(color.x, color.y, color.z, color.w).to_variant(),
        Value::Text(text) => text.as_str().to_variant(),
    }
}

/// The live object that a body's tag stands for. A body made straight on the physics server may have none.
pub fn object_of(tag: u64) -> Option<Gd<Object>> {
    Gd::try_from_instance_id(InstanceId::try_from_i64(tag as i64)?).ok()
}

/// The tag that stands for an object in the core's world.
pub fn tag_of<T: GodotClass>(object: &Gd<T>) -> u64 {
    object.instance_id_unchecked().to_i64() as u64
}

/// Lines as the engine takes them: their ends, in pairs.
pub fn ends_of(lines: &[Line]) -> PackedVector3Array {
    lines.as_flattened().iter().map(|end| end.engine()).collect()
}
