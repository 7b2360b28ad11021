//! The warning about a variable that a hook changes although a rollback would not restore it.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use godot::prelude::*;
use godot::register::info::PropertyUsageFlags;

use super::declared::{addon_variables, script_variables, scripted_descendants};
use super::reading::is_packed;
use crate::engine::log;

/// The most items of one variable's collections that are looked at. Beyond them only a change of size is noticed.
const MAX_ITEMS: usize = 128;
/// The engine hashes a packed array much faster, so one of up to this size is looked at whole.
const MAX_PACKED_ITEMS: i64 = 1024;
/// The most variables of a character's children that are watched.
const MAX_CHILD_VARIABLES: usize = 128;
/// After this many warnings about a character's children, they are taken to be only for show.
const MAX_CHILD_WARNINGS: usize = 4;
/// New children are looked for after this many hooks.
const SCAN_SPACING: u32 = 30;

const ADVICE: &str =
    "Add it to networked_properties or, if it does not affect movement, to unnetworked_properties.";

thread_local! {
    /// The character that has been warned of each variable of a child's script. While it lives, a crowd of its like
    /// has nothing to add.
    static WARNED: RefCell<HashMap<(InstanceId, String), InstanceId>> = RefCell::default();
}

#[derive(Clone)]
struct Watched {
    holder: InstanceId,
    variable: StringName,
    /// The path of the child that has it. It is empty for the object's own.
    path: Rc<str>,
}

pub struct Watch {
    /// The variables that have not been warned of.
    watched: RefCell<Rc<[Watched]>>,
    /// The names that either list has.
    covered: Vec<String>,
    /// The children with a script, as of the last look for them.
    children: RefCell<Vec<InstanceId>>,
    hooks_until_scan: Cell<u32>,
    child_warnings: Cell<usize>,
}

impl Watch {
    pub fn new(object: &Gd<Object>, declared: &[GString], covered: Vec<String>) -> Self {
        let own = declared.iter().filter(|name| covered.iter().all(|listed| **name != listed.as_str()));
        let watched =
            own.map(|name| Watched { holder: object.instance_id(), variable: name.into(), path: "".into() });
        let (children, hooks_until_scan, child_warnings) = Default::default();
        Self { watched: RefCell::new(watched.collect()), covered, children, hooks_until_scan, child_warnings }
    }

    pub fn around<T>(&self, object: &Gd<Object>, hook: &StringName, run: impl FnOnce() -> T) -> T {
        let due = self.hooks_until_scan.get();
        self.hooks_until_scan.set(due.checked_sub(1).unwrap_or(SCAN_SPACING));
        if due == 0 && object.is_instance_valid() && self.child_warnings.get() < MAX_CHILD_WARNINGS {
            object.clone().try_cast().into_iter().for_each(|node| self.scan(&node));
        }
        if self.watched.borrow().is_empty() || !object.is_instance_valid() {
            return run();
        }
        let watched = self.watched.borrow().clone();
        let before: Vec<_> = watched.iter().map(|entry| entry.fingerprint(object)).collect();
        let result = run();
        for (entry, before) in watched.iter().zip(before).take_while(|_| object.is_instance_valid()) {
            if entry.fingerprint(object).is_some_and(|after| Some(after) != before) {
                self.keep(|other| other.holder != entry.holder || other.variable != entry.variable);
                self.warn(object, hook, entry);
            }
        }
        result
    }

    fn warn(&self, object: &Gd<Object>, hook: &StringName, entry: &Watched) {
        let Watched { variable, path, .. } = entry;
        if path.is_empty() {
            return log::warning(
                object,
                format!("{hook} changed \"{variable}\", which is not rolled back. {ADVICE}"),
            );
        }
        let count = self.child_warnings.replace(self.child_warnings.get() + 1) + 1;
        if count <= MAX_CHILD_WARNINGS && entry.claim(object.instance_id()) {
            let whole = format!("There, \"{path}\" stands for all of that node.");
            log::warning(
                object,
                format!("{hook} changed \"{path}:{variable}\", which is not rolled back. {ADVICE} {whole}"),
            );
        }
        if count == MAX_CHILD_WARNINGS {
            self.keep(|other| other.path.is_empty());
        }
    }

    /// Starts to watch the children that are new, and forgets those that are gone.
    fn scan(&self, character: &Gd<Node>) {
        let children = scripted_descendants(character);
        let known = self.children.replace(children.iter().map(|(_, child)| child.instance_id()).collect());
        if known == *self.children.borrow() {
            return;
        }
        self.keep(|entry| entry.path.is_empty() || self.children.borrow().contains(&entry.holder));
        let mut watched = self.watched.borrow().to_vec();
        let limit = watched.iter().filter(|entry| entry.path.is_empty()).count() + MAX_CHILD_VARIABLES;
        for (path, child) in children.into_iter().filter(|(_, child)| !known.contains(&child.instance_id())) {
            if watched.len() >= limit {
                break;
            }
            let (holder, child, path) = (child.instance_id(), child.upcast(), Rc::<str>::from(path));
            let left_out = addon_variables(&child);
            let mut names = script_variables(&child, PropertyUsageFlags::NONE);
            names.retain(|name| {
                !left_out.contains(name) && !self.covers(character, holder, &name.to_string())
            });
            watched.extend(names.iter().map(|name| Watched {
                holder,
                variable: name.into(),
                path: path.clone(),
            }));
        }
        watched.truncate(limit);
        self.watched.replace(watched.into());
    }

    /// Whether a list names a child's variable, a part of it, or the child or one of its parents as a whole.
    fn covers(&self, character: &Gd<Node>, child: InstanceId, variable: &str) -> bool {
        self.covered.iter().any(|listed| {
            let mut parts = listed.split(':');
            let Some(node) = parts.next().and_then(|path| character.get_node_or_null(path)) else {
                return false;
            };
            let is_above =
                || Gd::<Node>::try_from_instance_id(child).is_ok_and(|child| node.is_ancestor_of(&child));
            match parts.next() {
                Some(name) => node.instance_id() == child && name == variable,
                None => node.instance_id() == child || is_above(),
            }
        })
    }

    fn keep(&self, is_kept: impl Fn(&Watched) -> bool) {
        self.watched.replace_with(|watched| watched.iter().filter(|entry| is_kept(entry)).cloned().collect());
    }
}

impl Watched {
    fn object(&self) -> Option<Gd<Object>> {
        Gd::try_from_instance_id(self.holder).ok()
    }

    /// `own` is the object whose watch this is. Looking one up takes longer than reading its variable.
    fn fingerprint(&self, own: &Gd<Object>) -> Option<u32> {
        let value =
            if self.path.is_empty() { own.get(&self.variable) } else { self.object()?.get(&self.variable) };
        Some(fingerprint(&value, &mut { MAX_ITEMS }))
    }

    /// Whether this character is the one to warn of the variable.
    fn claim(&self, character: InstanceId) -> bool {
        let Some(script) = self.object().and_then(|object| object.get_script()) else { return true };
        WARNED.with_borrow_mut(|warned| {
            warned.retain(|_, character| character.lookup_validity());
            let key = (script.instance_id(), self.variable.to_string());
            !warned.contains_key(&key) && warned.insert(key, character).is_none()
        })
    }
}

/// A hash of a value. `room` is how many more items of collections may go into it.
fn fingerprint(value: &Variant, room: &mut usize) -> u32 {
    let mut mix = |size: usize, items: &mut dyn Iterator<Item = Variant>| {
        let mut hash = size as u32;
        while let Some(item) = items.next().filter(|_| *room > 0) {
            *room -= 1;
            hash = hash.wrapping_mul(31).wrapping_add(fingerprint(&item, room));
        }
        hash
    };
    match value.get_type() {
        VariantType::ARRAY => {
            let array = value.to::<AnyArray>();
            mix(array.len(), &mut array.iter_shared())
        }
        VariantType::DICTIONARY => {
            let dictionary = value.to::<AnyDictionary>();
            mix(dictionary.len(), &mut dictionary.iter_shared().flat_map(|(key, value)| [key, value]))
        }
        kind if is_packed(kind) => {
            let size: i64 = value.call("size", &[]).to();
            if size > MAX_PACKED_ITEMS { size as u32 } else { value.hash_u32() }
        }
        _ => value.hash_u32(),
    }
}
