//! A getter and a checked setter for each row of [`with_added_settings!`](crate::with_added_settings).

#![allow(unused_imports, reason = "a row may name any of these types and rules")]

#[cfg(test)]
mod tests;

use glam::{Vec2, Vec3};

use super::Character;
use crate::data::reserved::reserved;
use crate::settings::*;
use crate::values::PeerId;

macro_rules! accessors {
    (
        networked { $($group:literal {
            $($(#[doc = $doc:tt])* $name:ident: $type:ident = $default:expr, $rule:expr, $hint:expr;)*
        })* }
        local { $($local_group:literal { $(
            $(#[doc = $local_doc:tt])*
            $local:ident: $local_type:ident = $local_default:expr, $local_rule:expr, $local_hint:expr;
        )* })* }
    ) => { pastey::paste! {
        impl Character {
            $($(
                $(#[doc = $doc])*
                pub fn $name(&self) -> $type {
                    reserved!($name: $type = $default).get(&self.data().state)
                }

                #[doc = concat!("Sets [`Self::", stringify!($name), "`], unless the value is meaningless.")]
                pub fn [<set_ $name>](&mut self, value: $type) -> Result<(), InvalidValue> {
                    let value = $rule.check(stringify!($name), value)?;
                    let place = reserved!($name: $type = $default);
                    place.set(&mut self.data_mut().state, value);
                    // A render pass that runs before the next tick must see it too.
                    if self.pass.is_none() {
                        place.set(&mut self.render.state, value);
                    }
                    Ok(())
                }
            )*)*
            $($(
                $(#[doc = $local_doc])*
                pub fn $local(&self) -> $local_type {
                    self.added_local.$local
                }

                #[doc = concat!("Sets [`Self::", stringify!($local), "`], unless the value is meaningless.")]
                pub fn [<set_ $local>](&mut self, value: $local_type) -> Result<(), InvalidValue> {
                    self.added_local.[<set_ $local>](value)
                }
            )*)*
        }
    }};
}

with_declared_settings!(accessors);

impl Character {
    /// All the added settings, networked and local.
    #[doc(hidden)]
    pub fn added_settings(&self) -> (AddedSettings, AddedLocalSettings) {
        (self.data().state.added_settings(), self.added_local)
    }

    /// Replaces all the added settings between updates, without checking them.
    #[doc(hidden)]
    pub fn set_added_settings(&mut self, (networked, local): (AddedSettings, AddedLocalSettings)) {
        self.fixed.state.set_added_settings(networked);
        self.render.state.set_added_settings(networked);
        self.added_local = local;
    }
}
