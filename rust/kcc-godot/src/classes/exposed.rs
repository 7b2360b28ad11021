//! How each type of setting appears to scripts and in the inspector.

use bitflags::Flags;
use glam::{Vec2, Vec3};
use godot::prelude::*;
use godot::register::info::{PropertyHint, PropertyHintInfo};
use kcc_core::PeerId;
use kcc_core::settings::{
    BodyShape, BuiltIns, CcdMode, Choice, Features, Hint, MotionMode, PlatformOnLeave, ProxyMode,
    RenderBehavior,
};

use crate::engine::convert::Bridged;

/// A setting's type as a property.
pub trait Exposed: Sized {
    /// The property's type.
    type Property;

    fn to_property(self) -> Self::Property;

    /// On failure, says what the value has to be.
    fn from_property(value: Self::Property) -> Result<Self, String>;

    fn hint(hint: Hint) -> PropertyHintInfo {
        match hint {
            Hint::Plain => info(PropertyHint::NONE, ""),
            Hint::Unit(unit) => info(PropertyHint::NONE, &format!("suffix:{unit}")),
            // A slider without a unit shows all the values that mean something.
            Hint::Range(low, high, "") => info(PropertyHint::RANGE, &format!("{low},{high},0.001")),
            Hint::Range(low, high, unit) => {
                info(PropertyHint::RANGE, &format!("{low},{high},0.001,or_greater,suffix:{unit}"))
            }
            Hint::Angle(low, high) => {
                info(PropertyHint::RANGE, &format!("{low},{high},0.1,radians_as_degrees"))
            }
        }
    }
}

fn info(hint: PropertyHint, text: &str) -> PropertyHintInfo {
    PropertyHintInfo { hint, hint_string: GString::from(text) }
}

macro_rules! expose_bridged {
    ($($type:ty),*) => {$(
        impl Exposed for $type {
            type Property = <$type as Bridged>::Engine;

            fn to_property(self) -> Self::Property {
                self.engine()
            }

            fn from_property(value: Self::Property) -> Result<Self, String> {
                Ok(Self::core(value))
            }
        }
    )*};
}

macro_rules! expose_choice {
    ($($type:ty),*) => {$(
        impl Exposed for $type {
            type Property = i64;

            fn to_property(self) -> i64 {
                self as i64
            }

            fn from_property(value: i64) -> Result<Self, String> {
                let option = usize::try_from(value).ok().and_then(|index| Self::OPTIONS.get(index));
                option.map(|option| option.0).ok_or_else(|| format!("from 0 to {}", Self::OPTIONS.len() - 1))
            }

            fn hint(_: Hint) -> PropertyHintInfo {
                // The inspector is narrow, and would show only the part of two labels that they share.
                let labels: Vec<_> = Self::OPTIONS.iter().filter_map(|option| option.1.rsplit(" | ").next()).collect();
                info(PropertyHint::ENUM, &labels.join(","))
            }
        }
    )*};
}

macro_rules! expose_flags {
    ($($type:ty),*) => {$(
        impl Exposed for $type {
            type Property = i64;

            fn to_property(self) -> i64 {
                self.bits().into()
            }

            fn from_property(value: i64) -> Result<Self, String> {
                let flags = u8::try_from(value).ok().and_then(Self::from_bits);
                flags.ok_or_else(|| format!("a sum of flags from 0 to {}", Self::all().bits()))
            }

            fn hint(_: Hint) -> PropertyHintInfo {
                let labels: Vec<_> = Self::FLAGS.iter().map(|flag| flag_label(flag.name())).collect();
                info(PropertyHint::FLAGS, &labels.join(","))
            }
        }
    )*};
}

expose_bridged!(bool, f32, Vec2, Vec3);
expose_choice!(BodyShape, CcdMode, RenderBehavior, ProxyMode, MotionMode, PlatformOnLeave);
expose_flags!(Features, BuiltIns);

fn flag_label(name: &str) -> String {
    if name == "CCD" { name.to_owned() } else { GString::from(&name.to_lowercase()).capitalize().to_string() }
}

impl Exposed for u32 {
    type Property = i64;

    fn to_property(self) -> i64 {
        self.into()
    }

    fn from_property(value: i64) -> Result<Self, String> {
        value.try_into().map_err(|_| "a count that is not negative".to_owned())
    }

    fn hint(hint: Hint) -> PropertyHintInfo {
        match hint {
            Hint::Range(low, high, _) => info(PropertyHint::RANGE, &format!("{low},{high},1,or_greater")),
            _ => info(PropertyHint::NONE, ""),
        }
    }
}

impl Exposed for PeerId {
    type Property = i64;

    fn to_property(self) -> i64 {
        self.0.into()
    }

    fn from_property(value: i64) -> Result<Self, String> {
        let id = i32::try_from(value).ok().and_then(|id| u32::try_from(id).ok());
        id.map(Self).ok_or_else(|| "0 or a peer's id".to_owned())
    }
}
