//! The type of `emit_predicted`'s arguments.

use godot::meta::GodotImmutable;
use godot::meta::conv::ByValue;
use godot::meta::shape::GodotShape;
use godot::prelude::*;

/// An array of any type that can be an optional parameter, which the bindings' own arrays of variants cannot.
#[derive(Clone, Debug)]
pub struct ArgumentList(pub AnyArray);

impl Default for ArgumentList {
    fn default() -> Self {
        Self(VarArray::new().upcast_any_array())
    }
}

impl GodotConvert for ArgumentList {
    type Via = AnyArray;

    fn godot_shape() -> GodotShape {
        VarArray::godot_shape()
    }
}

impl ToGodot for ArgumentList {
    type Pass = ByValue;

    fn to_godot(&self) -> AnyArray {
        self.0.clone()
    }
}

impl FromGodot for ArgumentList {
    fn try_from_godot(array: AnyArray) -> Result<Self, ConvertError> {
        Ok(Self(array))
    }
}

// SAFETY: the value that threads share is always empty and read-only, so nothing can be changed through it.
#[allow(unsafe_code, reason = "gdext's marker for default values is an unsafe trait")]
unsafe impl GodotImmutable for ArgumentList {
    fn into_runtime_immutable(self) -> Self {
        Self(VarArray::new().into_read_only().upcast_any_array())
    }
}
