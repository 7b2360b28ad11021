//! From the name of a modifier in the state to its resource.

use std::cell::RefCell;

use godot::prelude::*;
use kcc_core::{Name, Role};

use super::Agent;
use super::hooks::Scripts;
use super::processors::REMEMBERED;
use crate::report;
use crate::scripting::KCCProcessor;

#[derive(Default)]
pub(super) struct Modifiers {
    /// Those given to `add_modifier` on this machine, which need not be files, and those loaded since. A name that
    /// led nowhere is kept too, so that no file is read again in each update.
    known: RefCell<Vec<(Name, Option<Gd<KCCProcessor>>)>>,
    /// The last one given since the last update ended.
    given: RefCell<Option<Gd<KCCProcessor>>>,
}

impl Modifiers {
    pub fn end_update(&self) {
        self.given.take();
    }

    fn remember(&self, name: &Name, resource: Option<Gd<KCCProcessor>>) {
        let mut known = self.known.take();
        known.retain(|known| known.0 != *name);
        known.drain(..known.len().saturating_sub(REMEMBERED));
        known.push((name.clone(), resource));
        self.known.replace(known);
    }
}

impl Scripts {
    /// Remembers a modifier, and returns its name.
    pub fn adopt_modifier(&self, resource: Gd<KCCProcessor>) -> Name {
        let name = KCCProcessor::modifier_name(&resource);
        self.modifiers.given.replace(Some(resource.clone()));
        self.modifiers.remember(&name, Some(resource));
        name
    }

    /// The modifier of this name: the one given on this machine, or else the project's.
    pub fn modifier(&self, name: &Name) -> Option<Gd<KCCProcessor>> {
        if let Some(known) = self.modifiers.known.borrow().iter().find(|known| known.0 == *name) {
            return known.1.clone();
        }
        let loaded = KCCProcessor::load_modifier(name);
        self.modifiers.remember(name, loaded.clone());
        loaded
    }
}

impl Agent {
    pub(super) fn find_modifier(&self, name: &Name) -> Option<Gd<KCCProcessor>> {
        let resource = self.scripts.modifier(name);
        if resource.is_none() {
            self.warn_once(format!(
                "the server added the modifier {name}, but this project has no such KCCProcessor"
            ));
        }
        resource
    }

    /// Warns of a modifier that the server added between ticks, if the client would predict with a different one.
    pub(super) fn check_given_modifier(&self) {
        let is_predicted = self.character.borrow().role() == Role::Remote;
        if let Some(resource) = self.scripts.modifiers.given.take().filter(|_| is_predicted)
            && let Some(problem) = KCCProcessor::lost_in_transit(&resource)
        {
            let label = report::label(&resource);
            self.warn_once(format!(
                "clients cannot make the modifier {label} as it is here: {problem}. Save it as a resource file."
            ));
        }
    }
}
