//! The configuration warnings about `networked_properties`.

use godot::classes::Script;
use godot::prelude::*;

use crate::script::{Listing, NETWORKED_TYPES, body_variables, can_be_sent, declaration};

const REPLACED: &str = "The script assigns networked_properties, which drops the variables that are checked here. Add to \
    the list instead: networked_properties += PackedStringArray([...]).";

pub fn of(node: &Gd<Node>, entries: &PackedStringArray) -> Vec<String> {
    let problem = |entry: &GString| {
        let problem = Listing::parse(entry).and_then(|listing| check(node, &listing)).err()?;
        Some(format!("Networked Properties lists \"{entry}\", but {problem}."))
    };
    let replaced = (!entries.is_empty() && is_assigned_by_script(node)).then(|| REPLACED.to_owned());
    entries.as_slice().iter().filter_map(problem).chain(replaced).collect()
}

/// A scene sets the list before the script's `_init` runs. A tool script's own entries are in the list already.
fn is_assigned_by_script(node: &Gd<Node>) -> bool {
    let assigns = |script: Gd<Script>| {
        let source = script.get_source_code().to_string();
        source.lines().any(|line| line.trim_start().starts_with("networked_properties = "))
    };
    let own = node.get_script().filter(|script| !script.is_tool());
    std::iter::successors(own, |script| script.get_base_script()).any(assigns)
}

fn check(node: &Gd<Node>, listing: &Listing) -> Result<(), String> {
    let entry = match listing.child() {
        None if body_variables(&node.clone().upcast()).contains(&(&listing.name).into()) => {
            return Ok(());
        }
        None => declaration(&node.clone().upcast(), &listing.name, false)
            .ok_or("the script has no such variable. Correct the name or remove it")?,
        Some((path, property)) => {
            let child = node.get_node_or_null(path).ok_or_else(|| {
                format!("there is no node at {path}. Correct the path, unless a script adds that node later")
            })?;
            let unknown = "that node has no such property. Correct the name or remove it";
            let entry = declaration(&child.clone().upcast(), listing.variable(), true).ok_or(unknown)?;
            if property != listing.variable() {
                // The editor has no value for a variable that is not exported, so its parts cannot be looked up.
                let is_wrong =
                    !child.get(listing.variable()).is_nil() && child.get_indexed(property).is_nil();
                return if is_wrong { Err(unknown.to_owned()) } else { Ok(()) };
            }
            entry
        }
    };
    if can_be_sent(&entry) {
        Ok(())
    } else {
        Err(format!("its type cannot be sent. Make it a {NETWORKED_TYPES}"))
    }
}
