//! Which variables the scripts of a character and of its children declare.

use std::collections::VecDeque;

use godot::classes::{ClassDb, ProjectSettings, Script};
use godot::prelude::*;
use godot::register::info::PropertyUsageFlags;

use super::reading::is_networked_type;
use crate::engine::paths;

/// The base class whose variables the addon keeps in step by itself.
const BODY_CLASS: &str = "KCCCharacterBody";
/// The most nodes below a character that are looked at for scripts. The nearest come first.
const MAX_DESCENDANTS: usize = 256;

/// The names of the variables that an object's script declares, of those that have some further usage.
pub(super) fn script_variables(object: &Gd<Object>, usage: PropertyUsageFlags) -> Vec<GString> {
    if object.get_script().is_none() {
        return Vec::new();
    }
    variables_in(&object.get_property_list(), usage).iter().map(name_of).collect()
}

/// The variables that an object has from `KCCCharacterBody`.
pub fn body_variables(object: &Gd<Object>) -> Vec<GString> {
    variables_of_base(object, |script| script.get_global_name() == BODY_CLASS)
}

/// The variables that an object has from any of the addon's own scripts.
pub(super) fn addon_variables(object: &Gd<Object>) -> Vec<GString> {
    let folder = paths::addon_path("");
    variables_of_base(object, |script| {
        folder.as_ref().is_some_and(|folder| script.get_path().begins_with(folder))
    })
}

/// The nodes with a script below a character, with their paths. Another character, or an entity, looks after its own.
pub(super) fn scripted_descendants(character: &Gd<Node>) -> Vec<(String, Gd<Node>)> {
    let (mut waiting, mut found, mut room) =
        (VecDeque::from([character.clone()]), Vec::new(), MAX_DESCENDANTS);
    while let Some(parent) = waiting.pop_front() {
        for child in parent.get_children().iter_shared().take(room) {
            room -= 1;
            if child.is_class("KinematicCharacterController") || child.is_class("KCCEntity") {
                continue;
            }
            if child.get_script().is_some() {
                found.push((character.get_path_to(&child).to_string(), child.clone()));
            }
            waiting.push_back(child);
        }
    }
    found
}

/// The entries that an object's `networked_properties` could have for its script's variables and its children's.
pub fn networkable_variables(object: &Gd<Object>) -> Vec<String> {
    let offer = |object: &Gd<Object>, left_out: Vec<GString>| -> Vec<_> {
        let declared = object.get_script().map(|script| declarations(&script)).unwrap_or_default();
        declared
            .iter()
            .filter(|entry| can_be_sent(entry))
            .map(name_of)
            .filter(|name| !left_out.contains(name))
            .collect()
    };
    let mut names: Vec<_> = offer(object, body_variables(object)).iter().map(GString::to_string).collect();
    let children = object.clone().try_cast().map(|node| scripted_descendants(&node)).unwrap_or_default();
    for (path, child) in children.into_iter().filter(|(path, _)| !path.contains('@')) {
        let child = child.upcast();
        names.extend(offer(&child, addon_variables(&child)).iter().map(|name| format!("{path}:{name}")));
    }
    names
}

/// The entry of a variable or, if `may_be_native`, of any property. In the editor a script does not run, and only it
/// knows its unexported variables.
pub fn declaration(object: &Gd<Object>, name: &str, may_be_native: bool) -> Option<VarDictionary> {
    let mut entries = object.get_script().map(|script| declarations(&script)).unwrap_or_default();
    let all = object.get_property_list();
    entries.extend(if may_be_native {
        all.iter_shared().collect()
    } else {
        variables_in(&all, PropertyUsageFlags::NONE)
    });
    entries.into_iter().find(|entry| name_of(entry) == name)
}

/// Whether a property's declared type can be networked. An untyped one may turn out to hold anything.
pub fn can_be_sent(entry: &VarDictionary) -> bool {
    let text = |key: &str| entry.get_or_nil(key).stringify().to_string();
    match VariantType::from_ord(entry.get_or_nil("type").try_to().unwrap_or_default()) {
        VariantType::OBJECT => may_be_node(&text("class_name")),
        VariantType::ARRAY | VariantType::DICTIONARY => {
            text("hint_string").split(';').all(|item| may_be_node(item.rsplit(':').next().unwrap_or(item)))
        }
        kind => is_networked_type(kind),
    }
}

/// False only for a class that is known, and is no node.
fn may_be_node(class: &str) -> bool {
    let classes = ClassDb::singleton();
    if classes.class_exists(class) {
        return class == "Object" || classes.is_parent_class(class, "Node");
    }
    let scripts = ProjectSettings::singleton().get_global_class_list();
    let entry = scripts.iter_shared().find(|entry| entry.get_or_nil("class").stringify() == class);
    entry.is_none_or(|entry| may_be_node(&entry.get_or_nil("base").stringify().to_string()))
}

fn variables_of_base(object: &Gd<Object>, is_wanted: impl Fn(&Gd<Script>) -> bool) -> Vec<GString> {
    let base = std::iter::successors(object.get_script(), |script| script.get_base_script()).find(is_wanted);
    base.map(|base| declarations(&base).iter().map(name_of).collect()).unwrap_or_default()
}

fn declarations(script: &Gd<Script>) -> Vec<VarDictionary> {
    variables_in(&script.clone().get_script_property_list(), PropertyUsageFlags::NONE)
}

fn variables_in(properties: &Array<VarDictionary>, usage: PropertyUsageFlags) -> Vec<VarDictionary> {
    let wanted = (usage | PropertyUsageFlags::SCRIPT_VARIABLE).ord();
    let is_variable = |entry: &VarDictionary| {
        entry.get_or_nil("usage").try_to::<i64>().is_ok_and(|bits| bits as u64 & wanted == wanted)
    };
    properties.iter_shared().filter(is_variable).collect()
}

fn name_of(entry: &VarDictionary) -> GString {
    entry.get_or_nil("name").stringify()
}
