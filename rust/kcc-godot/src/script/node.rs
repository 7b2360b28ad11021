//! The script of a character's or an entity's own node.

use std::sync::Arc;

use godot::prelude::*;
use kcc_core::data::Key;
use kcc_core::data::runs::VariableError;

use super::call;
use super::properties::Properties;
use super::variable::Entries;
use crate::engine::log::Log;

/// The node's variables have no prefix in the state; those of processors have.
const PREFIX: Key = Key::of("");

/// The hooks and the variables that such a script has.
pub struct NodeScript {
    pub gather_input: Option<StringName>,
    pub tick: Option<StringName>,
    pub tick_after_move: Option<StringName>,
    pub collides_with: Option<StringName>,
    pub is_attached: bool,
    pub properties: Properties,
    object: Gd<Object>,
    log: Arc<Log>,
}

impl NodeScript {
    pub fn new(
        object: Gd<Object>,
        log: Arc<Log>,
        networked: &PackedStringArray,
        exempt: &PackedStringArray,
    ) -> Self {
        let method = |name: &str| object.has_method(name).then(|| StringName::from(name));
        Self {
            gather_input: method("_gather_input"),
            tick: method("_tick"),
            tick_after_move: method("_tick_after_move"),
            collides_with: method("_collides_with"),
            is_attached: object.get_script().is_some(),
            properties: Properties::new(&object, networked, exempt),
            object,
            log,
        }
    }

    pub fn call(&self, method: &StringName, arguments: &[&Variant]) -> Variant {
        call(&self.object, &self.log, method, arguments)
    }

    /// Runs a hook, and warns of the variables that it changes although they are not networked.
    pub fn watching<T>(&self, hook: &StringName, run: impl FnOnce() -> T) -> T {
        self.properties.watching(&self.object, hook, run)
    }

    pub fn load(&self, variables: &Entries) {
        self.properties.load(&self.object, PREFIX, variables, self.object.instance_id_unchecked());
    }

    pub fn save(&self, store: impl FnMut(&Entries) -> Result<(), VariableError>) {
        self.properties.save(&self.object, PREFIX, store);
    }

    pub fn variable_name(&self, key: Key) -> Option<String> {
        self.properties.name_of(PREFIX, key)
    }
}
