//! The type of a character's `processors`.

use godot::meta::conv::ByValue;
use godot::meta::shape::GodotShape;
use godot::prelude::*;
use godot::register::property::SimpleVar;

use super::processor::KCCProcessor;

type Typed = Array<Option<Gd<KCCProcessor>>>;

/// Shows itself as an array of processors, but also takes an untyped array, as the engine's own properties do.
#[derive(Clone, Debug)]
pub struct ProcessorList(pub AnyArray);

impl Default for ProcessorList {
    fn default() -> Self {
        Self(Typed::new().upcast_any_array())
    }
}

impl ProcessorList {
    /// The processors, or else the first item that is none.
    pub fn typed(self) -> Result<Typed, Variant> {
        let convert = |item: Variant| item.try_to::<Option<Gd<KCCProcessor>>>().or(Err(item));
        self.0.try_cast_array().or_else(|array| array.iter_shared().map(convert).collect())
    }
}

impl GodotConvert for ProcessorList {
    type Via = AnyArray;

    fn godot_shape() -> GodotShape {
        Typed::godot_shape()
    }
}

impl ToGodot for ProcessorList {
    type Pass = ByValue;

    fn to_godot(&self) -> AnyArray {
        self.0.clone()
    }
}

impl FromGodot for ProcessorList {
    fn try_from_godot(array: AnyArray) -> Result<Self, ConvertError> {
        Ok(Self(array))
    }
}

impl SimpleVar for ProcessorList {}

impl Export for ProcessorList {}
