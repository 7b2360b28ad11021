//! A script's variables: the networked ones that are part of the state, and a watch on the rest.

use std::cell::{Cell, RefCell};

use godot::classes::Os;
use godot::prelude::*;
use godot::register::info::PropertyUsageFlags;
use kcc_core::State;
use kcc_core::data::{Key, Value};

use crate::engine::convert::{VALUE_TYPES, value_of, variant_of};
use crate::engine::log;

/// Arrays and dictionaries with more items than this are not watched, as each look would walk through them.
const MAX_WATCHED_ITEMS: i64 = 64;

struct Networked {
    name: StringName,
    text: String,
    /// The value before any character changed it.
    initial: Value,
    /// What the object is known to hold, which spares writing it again.
    held: RefCell<Option<Value>>,
    has_failed: Cell<bool>,
}

impl Networked {
    fn find(object: &Gd<Object>, name: &GString, variables: &[GString]) -> Result<Self, String> {
        // The engine's own properties are left out: those that move the character are in the state already.
        if !variables.contains(name) {
            return Err("the script has no such variable".to_owned());
        }
        let value = object.get(&StringName::from(name));
        let initial = value_of(&value).ok_or_else(|| {
            let found = godot::global::type_string(value.get_type().ord().into());
            format!("its type is {found}, and it must be {VALUE_TYPES}")
        })?;
        let (held, has_failed) = Default::default();
        Ok(Self { name: name.into(), text: name.to_string(), initial, held, has_failed })
    }
}

/// The variables of one node or processor. That object owns this, so each method is handed it.
pub struct Properties {
    networked: Vec<Networked>,
    /// In a debug build, the variables that a tick should not change and that have not been warned of.
    watched: RefCell<Vec<StringName>>,
}

impl Properties {
    /// Looks the names up, and reports each one that is unknown or cannot be sent.
    pub fn new(object: &Gd<Object>, networked: &PackedStringArray, exempt: &PackedStringArray) -> Self {
        let variables = script_variables(object, PropertyUsageFlags::NONE);
        let resolve = |name: &GString| {
            Networked::find(object, name, &variables)
                .inspect_err(|problem| {
                    log::error(object, format!("networked_properties lists \"{name}\", but {problem}"))
                })
                .ok()
        };
        let is_debug = Os::singleton().is_debug_build();
        let is_watched = |name: &&GString| is_debug && !networked.contains(*name) && !exempt.contains(*name);
        Self {
            networked: networked.as_slice().iter().filter_map(resolve).collect(),
            watched: RefCell::new(variables.iter().filter(is_watched).map(StringName::from).collect()),
        }
    }

    /// The value that a networked property has until a character changes it.
    pub fn initial(&self, name: &str) -> Option<&Value> {
        self.networked.iter().find(|variable| variable.text == name).map(|variable| &variable.initial)
    }

    pub fn is_empty(&self) -> bool {
        self.networked.is_empty()
    }

    /// The keys of the variables in a state. `owner` tells one processor's from another's.
    pub fn keys(&self, owner: Key) -> impl Iterator<Item = Key> {
        self.networked.iter().map(move |variable| owner.then(&variable.text))
    }

    pub fn name_of(&self, owner: Key, key: Key) -> Option<String> {
        Some(self.networked[self.keys(owner).position(|own| own == key)?].text.clone())
    }

    /// Forgets what the object holds, as other code may have written to it since.
    pub fn invalidate(&self) {
        self.networked.iter().for_each(|variable| drop(variable.held.take()));
    }

    /// Writes a state's variables to the object. Setters may run, so nothing may be borrowed.
    pub fn load(&self, object: &Gd<Object>, owner: Key, variables: &[(Key, Value)]) {
        for variable in &self.networked {
            let key = owner.then(&variable.text);
            let value =
                variables.iter().find(|entry| entry.0 == key).map_or(&variable.initial, |entry| &entry.1);
            if variable.held.borrow().as_ref() != Some(value) && object.is_instance_valid() {
                object.clone().set(&variable.name, &variant_of(value));
                variable.held.replace(Some(value.clone()));
            }
        }
    }

    /// Reads the object's values and hands each to `store`, which says whether it had room.
    pub fn save(&self, object: &Gd<Object>, owner: Key, mut store: impl FnMut(Key, Value) -> bool) {
        for variable in self.networked.iter().take_while(|_| object.is_instance_valid()) {
            let value = value_of(&object.get(&variable.name));
            variable.held.replace(value.clone());
            let problem = match value.map(|value| store(owner.then(&variable.text), value)) {
                Some(true) => continue,
                Some(false) => format!("a character has room for {} of them", State::MAX_VARIABLES),
                None => format!("it must be {VALUE_TYPES}"),
            };
            if !variable.has_failed.replace(true) {
                log::error(
                    object,
                    format!("the networked property \"{}\" is left out: {problem}", variable.name),
                );
            }
        }
    }

    /// Runs a hook, and warns once of each variable that it changes although a rollback would not restore it.
    pub fn watching<T>(&self, object: &Gd<Object>, hook: &StringName, run: impl FnOnce() -> T) -> T {
        if self.watched.borrow().is_empty() {
            return run();
        }
        let names = self.watched.borrow().clone();
        let before: Vec<u32> = names.iter().map(|name| fingerprint(object, name)).collect();
        let result = run();
        for (name, before) in names.iter().zip(before).take_while(|_| object.is_instance_valid()) {
            if fingerprint(object, name) != before {
                self.watched.borrow_mut().retain(|watched| watched != name);
                let advice = "Add it to networked_properties or, if it does not affect movement, to unnetworked_properties.";
                log::warning(
                    object,
                    format!("{hook} changed \"{name}\", which is not rolled back. {advice}"),
                );
            }
        }
        result
    }
}

/// The names of the variables that an object's script declares, of those that have some further usage.
pub(super) fn script_variables(object: &Gd<Object>, usage: PropertyUsageFlags) -> Vec<GString> {
    if object.get_script().is_none() {
        return Vec::new();
    }
    let wanted = (usage | PropertyUsageFlags::SCRIPT_VARIABLE).ord();
    let is_variable = |entry: &VarDictionary| {
        entry.get_or_nil("usage").try_to::<i64>().is_ok_and(|bits| bits as u64 & wanted == wanted)
    };
    let properties = object.get_property_list();
    properties.iter_shared().filter(is_variable).map(|entry| entry.get_or_nil("name").stringify()).collect()
}

fn fingerprint(object: &Gd<Object>, name: &StringName) -> u32 {
    let value = object.get(name);
    let is_collection = value.get_type().ord() >= VariantType::DICTIONARY.ord();
    let size = is_collection.then(|| value.call("size", &[]).to::<i64>());
    size.filter(|&size| size > MAX_WATCHED_ITEMS).map_or_else(|| value.hash_u32(), |size| size as u32)
}
