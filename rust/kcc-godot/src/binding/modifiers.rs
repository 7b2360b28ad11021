//! From the name of a modifier in the state to its resource.

use std::cell::RefCell;

use godot::prelude::*;
use kcc_core::Name;

use super::processors::REMEMBERED;
use crate::engine::log::{self, Log};
use crate::script::ProcessorScript;

/// Those given to `add_modifier` on this machine, which need not be files, and those loaded since. A name that led
/// nowhere is kept too, so that no file is read again in each update.
pub(super) type Known = Vec<(Name, Option<Gd<Resource>>)>;

#[derive(Default)]
pub struct Modifiers {
    pub(super) known: RefCell<Known>,
    /// The last one that was added between ticks, until the next tick has checked it.
    unchecked: RefCell<Option<Gd<Resource>>>,
}

impl Modifiers {
    /// Remembers a modifier, and returns its name.
    pub fn adopt(&self, resource: Gd<Resource>, is_between_ticks: bool) -> Name {
        let name = ProcessorScript::modifier_name(&resource);
        if is_between_ticks {
            self.unchecked.replace(Some(resource.clone()));
        }
        self.remember(&name, Some(resource));
        name
    }

    /// The modifier of this name: the one given on this machine, or else the project's.
    pub fn find(&self, name: &Name) -> Option<Gd<Resource>> {
        if let Some(known) = self.known.borrow().iter().find(|known| known.0 == *name) {
            return known.1.clone();
        }
        let loaded = ProcessorScript::load_modifier(name);
        self.remember(name, loaded.clone());
        loaded
    }

    /// Warns of a modifier that the server added between ticks, if a client would predict with a different one.
    pub(super) fn check(&self, is_predicted: impl FnOnce() -> bool, log: &Log) {
        if let Some(resource) = self.unchecked.take().filter(|_| is_predicted())
            && let Some(problem) = ProcessorScript::modifier_mismatch(&resource)
        {
            let label = log::label(&resource);
            let message = format!(
                "clients cannot make the modifier {label} as it is here: {problem}. Save it as a resource file."
            );
            log.warn_once(&message, &message);
        }
    }

    fn remember(&self, name: &Name, resource: Option<Gd<Resource>>) {
        let mut known = self.known.take();
        known.retain(|known| known.0 != *name);
        known.drain(..known.len().saturating_sub(REMEMBERED));
        known.push((name.clone(), resource));
        self.known.replace(known);
    }
}
