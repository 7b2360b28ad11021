//! The configuration warnings about `networked_properties`.

use godot::prelude::*;

use crate::script::{Listing, NETWORKED_TYPES, body_variables, can_be_sent, declaration};

pub fn of(node: &Gd<Node>, entries: &PackedStringArray) -> Vec<String> {
    let problem = |entry: &GString| {
        let problem = Listing::parse(entry).and_then(|listing| check(node, &listing)).err()?;
        Some(format!("Networked Properties lists \"{entry}\", but {problem}."))
    };
    entries.as_slice().iter().filter_map(problem).collect()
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
