//! The bodies of the methods that characters and entities both have.

use std::cell::RefCell;

use godot::classes::{RandomNumberGenerator, Script};
use godot::prelude::*;
use kcc_core::character::SignalError;
use kcc_core::{PeerId, data};

use super::argument_list::ArgumentList;
use super::exposed::Exposed;
use crate::binding::Visibility;
use crate::engine::log::Log;
use crate::script::signal_event;

/// Hands a signal of a node with this script to `emit`, or logs why it cannot be emitted.
pub fn emit_predicted(
    (node, script, log): (InstanceId, Option<Gd<Script>>, &Log),
    signal: &Signal,
    arguments: &ArgumentList,
    emit: impl FnOnce(&data::Signal) -> Result<(), SignalError>,
) {
    let topic = || format!("emit_predicted cannot emit \"{}\"", signal.name());
    match signal_event(node, script, signal, &arguments.0).map(|event| emit(&event)) {
        Ok(Ok(())) => {}
        Ok(Err(error @ SignalError::NotAuthority)) => {
            log.warn_once(&format!("{} here", topic()), format!("{}: {error}", topic()))
        }
        Ok(Err(error)) => log.error(&topic(), format!("{}: {error}", topic())),
        Err(problem) => log.error(&topic(), format!("{}: {problem}", topic())),
    }
}

pub fn set_visibility_for(visibility: &RefCell<Visibility>, log: &Log, peer: i64, is_visible: bool) {
    let peer =
        PeerId::from_property(peer).map_err(|rule| format!("the peer of set_visibility_for must be {rule}"));
    let outcome = peer.and_then(|peer| visibility.borrow_mut().set(peer, is_visible));
    outcome.unwrap_or_else(|problem| log.error("set_visibility_for", problem));
}

pub fn random_from(seed: u64) -> Gd<RandomNumberGenerator> {
    let mut generator = RandomNumberGenerator::new_gd();
    generator.set_seed(seed);
    generator
}
