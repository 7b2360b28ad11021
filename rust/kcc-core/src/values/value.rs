//! The values that scripts keep in the state and put in the input.

use glam::{Quat, Vec2, Vec3, Vec4};
use serde::{Deserialize, Serialize};

use super::{MAX_MAGNITUDE, Name};

/// Plain data: nothing here can refer to an object.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[allow(missing_docs, reason = "each variant is named for its type")]
pub enum Value {
    Bool(bool),
    Int(i64),
    Float(f64),
    Vec2(Vec2),
    Vec3(Vec3),
    Quat(Quat),
    Color(Vec4),
    Text(Name),
}

impl Value {
    /// The value part of the way to another. Those with nothing in between change on arrival.
    pub fn lerp(&self, other: &Self, share: f32) -> Self {
        match (self, other) {
            _ if share >= 1.0 => other.clone(),
            _ if !self.is_finite() || !other.is_finite() => self.clone(),
            (Self::Float(from), Self::Float(to)) => Self::Float(from + (to - from) * f64::from(share)),
            (Self::Vec2(from), Self::Vec2(to)) => Self::Vec2(from.lerp(*to, share)),
            (Self::Vec3(from), Self::Vec3(to)) => Self::Vec3(from.lerp(*to, share)),
            (Self::Quat(from), Self::Quat(to)) => Self::Quat(from.slerp(*to, share)),
            (Self::Color(from), Self::Color(to)) => Self::Color(from.lerp(*to, share)),
            _ => self.clone(),
        }
    }

    /// Whether every number in it is finite and of a size that is safe to compute with.
    pub fn is_finite(&self) -> bool {
        self.parts().is_none_or(|parts| parts.iter().all(|part| part.abs() <= f64::from(MAX_MAGNITUDE)))
    }

    fn parts(&self) -> Option<[f64; 4]> {
        let vector = match *self {
            Self::Bool(_) | Self::Int(_) | Self::Text(_) => return None,
            Self::Float(number) => return Some([number; 4]),
            Self::Vec2(vector) => vector.extend(0.0).extend(0.0),
            Self::Vec3(vector) => vector.extend(0.0),
            Self::Quat(rotation) => rotation.into(),
            Self::Color(color) => color,
        };
        Some(vector.as_dvec4().to_array())
    }
}

/// Compares bits, so that a NaN in a script's variable does not look like a wrong prediction for ever.
impl PartialEq for Value {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        let same = |a: &[f32], b: &[f32]| a.iter().zip(b).all(|(a, b)| a.to_bits() == b.to_bits());
        match (self, other) {
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Int(a), Self::Int(b)) => a == b,
            (Self::Float(a), Self::Float(b)) => a.to_bits() == b.to_bits(),
            (Self::Vec2(a), Self::Vec2(b)) => same(a.as_ref(), b.as_ref()),
            (Self::Vec3(a), Self::Vec3(b)) => same(a.as_ref(), b.as_ref()),
            (Self::Quat(a), Self::Quat(b)) => same(a.as_ref(), b.as_ref()),
            (Self::Color(a), Self::Color(b)) => same(a.as_ref(), b.as_ref()),
            (Self::Text(a), Self::Text(b)) => a == b,
            _ => false,
        }
    }
}
