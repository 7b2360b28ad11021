//! Networked and local settings, made from the table in [`with_settings!`](crate::with_settings).

mod choices;
mod rules;
mod stored;
#[macro_use]
mod table;
#[cfg(test)]
mod test_rows;

pub use choices::{
    BaseLink, BodyShape, BuiltIns, CcdMode, Choice, Features, MotionMode, PlatformOnLeave, ProxyMode,
    RenderBehavior,
};
use glam::{Vec2, Vec3};
pub use rules::{InvalidValue, Rule, Setting};
use serde::{Deserialize, Serialize};
pub(crate) use stored::Stored;
#[cfg(test)]
pub(crate) use test_rows::with_declared_settings;

use crate::collision::{BodyId, Capsule, CrowdMember};
pub use crate::values::MAX_MAGNITUDE;
use crate::values::PeerId;
/// The table of added settings as this crate declares them. Unit tests append rows of their own.
#[cfg(not(test))]
pub(crate) use with_added_settings as with_declared_settings;

/// How an editor should offer a setting. Ranges are suggestions: only a [`Rule`] refuses a value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hint {
    /// The type says it all.
    Plain,
    /// A vector with a unit.
    Unit(&'static str),
    /// The ends of a slider, and the unit.
    Range(f32, f32, &'static str),
    /// The ends of a slider in degrees, for a value stored in radians.
    Angle(f32, f32),
}

/// Visits each setting beside the same setting of another set, in the order of the table.
pub trait Visitor {
    /// Called once for each setting.
    fn setting<T: Setting>(&mut self, name: &'static str, value: &mut T, other: &T);
}

macro_rules! settings_struct {
    ($(#[$meta:meta])* $settings:ident {
        $($(#[doc = $doc:tt])* $name:ident: $type:ident = $default:expr, $rule:expr, $hint:expr;)*
    }) => { pastey::paste! {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
        pub struct $settings { $($(#[doc = $doc])* pub $name: $type,)* }

        impl Default for $settings {
            fn default() -> Self {
                Self { $($name: $default,)* }
            }
        }

        #[allow(unused_variables, reason = "a table of added settings may have no rows")]
        impl $settings {
            $(
                #[doc = concat!("Sets [`Self::", stringify!($name), "`], unless the value is meaningless.")]
                pub fn [<set_ $name>](&mut self, value: $type) -> Result<(), InvalidValue> {
                    self.$name = $rule.check(stringify!($name), value)?;
                    Ok(())
                }
            )*

            /// Finds the first meaningless value, in settings that were decoded or written directly.
            pub fn validate(&self) -> Result<(), InvalidValue> {
                $($rule.check(stringify!($name), self.$name)?;)*
                Ok(())
            }

            /// Names the first setting in which the two differ.
            pub fn first_difference(&self, other: &Self) -> Option<&'static str> {
                $(if self.$name != other.$name { return Some(stringify!($name)); })*
                None
            }

            /// Shows the visitor each setting beside its counterpart in `other`.
            pub fn visit(&mut self, other: &Self, visitor: &mut impl Visitor) {
                $(visitor.setting(stringify!($name), &mut self.$name, &other.$name);)*
            }
        }
    }};
}

macro_rules! declare {
    (
        inherited { $($inherited:tt)* }
        networked { $($group:literal { $($networked:tt)* })* }
        local { $($local_group:literal { $($local:tt)* })* }
    ) => {
        settings_struct! {
            /// The settings that the server sends to every client. They are part of the simulated state.
            Settings { $($inherited)* $($($networked)*)* }
        }
        settings_struct! {
            /// The settings that stay on this machine.
            LocalSettings { $($($local)*)* }
        }
    };
}

macro_rules! declare_added {
    (
        networked { $($group:literal { $($networked:tt)* })* }
        local { $($local_group:literal { $($local:tt)* })* }
    ) => {
        settings_struct! {
            /// A copy of the networked settings that are not in [`Settings`]. A character keeps them in its state.
            #[doc(hidden)]
            #[non_exhaustive]
            AddedSettings { $($($networked)*)* }
        }
        settings_struct! {
            /// The local settings that are not in [`LocalSettings`], which cannot gain a field.
            #[non_exhaustive]
            AddedLocalSettings { $($($local)*)* }
        }
    };
}

with_settings!(declare);
with_declared_settings!(declare_added);

impl Settings {
    /// The collider's size and axis. Radius and height are reconciled here and not when they are set, so the
    /// order of setting them does not matter.
    pub fn capsule(&self) -> Capsule {
        Capsule::new(self.radius, self.height, self.up_direction)
    }

    /// A character with these settings as an obstacle to others.
    pub(crate) fn crowd_member(&self, body: BodyId, feet: Vec3) -> CrowdMember {
        let Self { collision_layer: layer, collision_mask: mask, is_trigger, .. } = *self;
        CrowdMember { body, feet, capsule: self.capsule(), layer, mask, is_trigger }
    }
}

impl LocalSettings {
    /// The settings that change where a character ends up, each with a number that stands for its value.
    /// Peers that differ in one of them cannot predict each other.
    pub fn fingerprints(&self) -> [(&'static str, u32); 5] {
        [
            ("max_penetration_steps", self.max_penetration_steps),
            ("ccd_radius_multiplier", self.ccd_radius_multiplier.to_bits()),
            ("networked_interactions", self.networked_interactions),
            ("force_single_overlap_query", self.force_single_overlap_query.into()),
            ("suppress_convex_mesh_colliders", self.suppress_convex_mesh_colliders.into()),
        ]
    }
}
