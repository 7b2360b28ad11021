//! A script's variables: the networked ones that are part of the state, and a watch on the rest.

use godot::classes::Os;
use godot::prelude::*;
use godot::register::info::PropertyUsageFlags;
use kcc_core::data::runs::{self, VariableError};
use kcc_core::data::{Composite, Key};
use smallvec::SmallVec;

use super::declared::{body_variables, script_variables};
use super::listing::Listing;
use super::variable::{Entries, Variable};
use super::watch::Watch;
use crate::engine::log;

/// The variables of one node or processor. That object owns this, so each method is handed it.
pub struct Properties {
    networked: SmallVec<[Variable; 2]>,
    /// Present in a debug build.
    watch: Option<Watch>,
}

impl Properties {
    /// Looks the names up, and reports each one that is unknown or cannot be sent.
    pub fn new(object: &Gd<Object>, networked: &PackedStringArray, exempt: &PackedStringArray) -> Self {
        let (declared, automatic) =
            (script_variables(object, PropertyUsageFlags::NONE), body_variables(object));
        let mut covered: Vec<_> =
            exempt.as_slice().iter().chain(&automatic).map(GString::to_string).collect();
        let mut variables = SmallVec::<[Variable; 2]>::new();
        for entry in networked.as_slice() {
            let outcome = Listing::parse(entry).and_then(|listing| {
                covered.push(listing.name.clone());
                if let Some(twin) = variables.iter_mut().find(|twin| twin.listing.name == listing.name) {
                    twin.listing.marks |= listing.marks;
                } else if automatic.iter().all(|name| *name != listing.name.as_str()) {
                    variables.push(Variable::find(object, listing, &declared)?);
                }
                Ok(())
            });
            if let Err(problem) = outcome {
                log::error(object, format!("networked_properties lists \"{entry}\", but {problem}"));
            }
        }
        let watch = Os::singleton().is_debug_build().then(|| Watch::new(object, &declared, covered));
        Self { networked: variables, watch }
    }

    /// The value that a networked property has until a character changes it.
    pub fn initial(&self, name: &str) -> Option<Composite> {
        self.networked.iter().find(|variable| variable.listing.name == name).map(Variable::initial)
    }

    pub fn is_empty(&self) -> bool {
        self.networked.is_empty()
    }

    /// The keys of the variables in a state. `owner` tells one processor's from another's.
    pub fn keys(&self, owner: Key) -> impl Iterator<Item = Key> {
        self.networked.iter().map(move |variable| variable.key(owner))
    }

    pub fn name_of(&self, owner: Key, key: Key) -> Option<String> {
        Some(self.networked[self.keys(owner).position(|own| own == key)?].listing.name.clone())
    }

    /// Forgets what the object holds, as other code may have written to it since.
    pub fn invalidate(&self) {
        self.networked.iter().for_each(Variable::invalidate);
    }

    /// Writes the variables of a character's state to the object. Setters may run, so nothing may be borrowed.
    pub fn load(&self, object: &Gd<Object>, owner: Key, variables: &Entries, subject: InstanceId) {
        for variable in &self.networked {
            variable.load(object, runs::entries_at(variables, variable.key(owner)), subject);
        }
    }

    /// Reads the object's variables, and hands the entries of each to `store`.
    pub fn save(
        &self,
        object: &Gd<Object>,
        owner: Key,
        mut store: impl FnMut(&Entries) -> Result<(), VariableError>,
    ) {
        for variable in &self.networked {
            variable.save(object, variable.key(owner), &mut store);
        }
    }

    /// Runs a hook, and warns once of each variable that it changes although a rollback would not restore it.
    pub fn watching<T>(&self, object: &Gd<Object>, hook: &StringName, run: impl FnOnce() -> T) -> T {
        match &self.watch {
            Some(watch) => watch.around(object, hook, run),
            None => run(),
        }
    }
}
