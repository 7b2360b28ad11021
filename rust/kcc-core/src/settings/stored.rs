//! The types that an added row can have, and the variable that each is kept as.

#![allow(dead_code, reason = "the tables may have no added rows")]

use glam::{Quat, Vec2, Vec3};

use super::choices::{BuiltIns, Choice, Features};
use crate::values::{PeerId, Value};

/// A type that can be kept in a state's variables and read back with the same bits.
pub(crate) trait Stored: Copy {
    fn to_value(self) -> Value;

    /// Returns `None` if the variable is not one of this type.
    fn from_value(value: &Value) -> Option<Self>;
}

macro_rules! stored {
    ($($type:ty: |$own:ident| $variant:ident($to:expr), |$inner:ident| $from:expr;)*) => {$(
        impl Stored for $type {
            fn to_value(self) -> Value {
                let $own = self;
                Value::$variant($to)
            }

            fn from_value(value: &Value) -> Option<Self> {
                let &Value::$variant($inner) = value else { return None };
                $from
            }
        }
    )*};
}

stored! {
    bool: |flag| Bool(flag), |flag| Some(flag);
    f32: |number| Float(number.into()), |number| Some(number as f32);
    u32: |number| Int(number.into()), |number| number.try_into().ok();
    Vec2: |vector| Vec2(vector), |vector| Some(vector);
    Vec3: |vector| Vec3(vector), |vector| Some(vector);
    Quat: |rotation| Quat(rotation), |rotation| Some(rotation);
    PeerId: |peer| Int(peer.0.into()), |id| id.try_into().ok().map(PeerId);
    Features: |flags| Int(flags.bits().into()), |bits| Self::from_bits(bits.try_into().ok()?);
    BuiltIns: |flags| Int(flags.bits().into()), |bits| Self::from_bits(bits.try_into().ok()?);
}

impl<T: Choice> Stored for T {
    fn to_value(self) -> Value {
        Value::Int(T::OPTIONS.iter().take_while(|option| option.0 != self).count() as i64)
    }

    fn from_value(value: &Value) -> Option<Self> {
        let &Value::Int(number) = value else { return None };
        Some(T::OPTIONS.get(usize::try_from(number).ok()?)?.0)
    }
}
