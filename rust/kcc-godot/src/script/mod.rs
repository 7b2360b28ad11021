//! Calling a script, and reading its variables.

pub mod actions;
mod declared;
mod input;
mod listing;
mod node;
mod processor;
mod properties;
mod reading;
mod signals;
mod variable;
mod watch;
mod writing;

pub use declared::{body_variables, can_be_sent, declaration, networkable_variables};
use godot::prelude::*;
pub use input::{InputHandle, KCCInput};
pub use listing::Listing;
pub use node::NodeScript;
pub use processor::{
    CARRIER_METADATA, Hook, ProcessorInfo, ProcessorResource, ProcessorScript, carried_processor, carrier_of,
    collider_of,
};
pub use reading::NETWORKED_TYPES;
pub use signals::{emit_cancelled, emit_event, signal_event};
pub use writing::fresh_variant;

use crate::engine::direct::ToDirect;
use crate::engine::log::Log;

/// Calls a script's method. The engine has already reported a script's own errors; this reports a wrong signature.
#[inline]
fn call(object: &Gd<Object>, log: &Log, method: &StringName, arguments: &[&Variant]) -> Variant {
    object.direct().call(method, arguments).unwrap_or_else(|error| {
        log.error_once(&method.to_string(), format!("{method} cannot be called: {error}"));
        Variant::nil()
    })
}
