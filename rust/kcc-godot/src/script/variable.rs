//! One networked variable: finding it, and copying it to and from a state.

use std::cell::{Cell, RefCell};

use godot::prelude::*;
use kcc_core::data::runs::{self, VariableError};
use kcc_core::data::{Composite, Key, Marker, Value};

use super::declared::declaration;
use super::listing::Listing;
use super::reading::{live_object, read};
use super::writing::Collections;
use crate::engine::convert::{value_of, variant_of};
use crate::engine::direct::ToDirect;
use crate::engine::log;

pub type Entries = [(Key, Value)];

enum Place {
    Own(StringName),
    Child {
        path: NodePath,
        property: NodePath,
        /// The node that was last found there, and whether its property can be networked.
        met: Cell<Option<(InstanceId, bool)>>,
    },
}

/// What the variable is known to hold, which spares writing it again.
#[derive(Default)]
enum Held {
    #[default]
    Unknown,
    Plain(Value),
    /// Entries of a state, and what the variable reads as for them. The two differ while they name a node that this
    /// machine lacks, which must not look like a change.
    Entries(Vec<(Key, Value)>, Composite),
}

pub struct Variable {
    pub listing: Listing,
    place: Place,
    /// The owner that its key was last worked out for, and that key.
    key: Cell<Option<(Key, Key)>>,
    /// The value before any character changed it.
    initial: RefCell<Composite>,
    held: RefCell<Held>,
    /// The last text that it held, as the engine has it and as a state does. Converting it is slow.
    text: RefCell<Option<(Variant, Value)>>,
    collections: RefCell<Collections>,
    has_failed: Cell<bool>,
}

impl Variable {
    /// `declared` has the names of the script's variables. An error is a clause that says what is wrong.
    pub fn find(object: &Gd<Object>, listing: Listing, declared: &[GString]) -> Result<Self, String> {
        let place = match listing.child() {
            Some(_) if !object.is_class("Node") => return Err("a processor has no children".to_owned()),
            Some((path, property)) => {
                Place::Child { path: path.into(), property: property.into(), met: None.into() }
            }
            None if declared.iter().any(|name| *name == listing.name.as_str()) => {
                Place::Own((&listing.name).into())
            }
            // The engine's own properties are left out: those that move the character are in the state already.
            None => return Err("the script has no such variable".to_owned()),
        };
        let (key, held, text, collections, has_failed) = Default::default();
        let variable = Self {
            listing,
            place,
            key,
            initial: Composite::NULL.into(),
            held,
            text,
            collections,
            has_failed,
        };
        if matches!(variable.place, Place::Own(_)) {
            variable.begin(&variable.get(object))?;
        }
        Ok(variable)
    }

    /// Its key in a state. `owner` tells one processor's from another's.
    #[inline]
    pub fn key(&self, owner: Key) -> Key {
        match self.key.get() {
            Some((known, key)) if known.0 == owner.0 => key,
            _ => {
                let key = owner.then(&self.listing.name);
                self.key.set(Some((owner, key)));
                key
            }
        }
    }

    pub fn initial(&self) -> Composite {
        self.initial.borrow().clone()
    }

    pub fn invalidate(&self) {
        self.held.take();
    }

    /// Gives the variable the value in its entries or, if there are none, its initial one.
    #[inline]
    pub fn load(&self, object: &Gd<Object>, entries: &Entries, subject: InstanceId) {
        // Another node may have taken a child's place, so that has to be looked up first.
        if matches!(self.place, Place::Own(_)) && self.holds(entries) {
            return;
        }
        self.with_holder(object, |holder| match entries {
            _ if self.holds(entries) => {}
            [(_, value)] if Marker::of(value).is_none() => {
                self.set(holder, &variant_of(value));
                self.held.replace(Held::Plain(value.clone()));
            }
            _ => self.load_composite(holder, entries, subject),
        });
    }

    /// Hands the variable's entries to `store`. A child that is missing leaves the state as it is.
    #[inline]
    pub fn save(
        &self,
        object: &Gd<Object>,
        key: Key,
        store: impl FnOnce(&Entries) -> Result<(), VariableError>,
    ) {
        self.with_holder(object, |holder| {
            let variant = self.get(holder);
            let outcome = match self.plain_value(&variant) {
                Some(value) if self.listing.marks.is_empty() => {
                    let entries = [(key, value)];
                    let outcome = store(&entries);
                    let [(_, value)] = entries;
                    *self.held.borrow_mut() = Held::Plain(value);
                    outcome.map_err(|error| error.to_string())
                }
                _ => self.save_composite(holder, &variant, key, store),
            };
            if let Err(problem) = outcome {
                self.fail(
                    object,
                    format!("the networked property \"{}\" is left out: {problem}", self.listing.name),
                );
            }
        });
    }

    #[inline]
    fn plain_value(&self, variant: &Variant) -> Option<Value> {
        let mut text = self.text.borrow_mut();
        if let Some((_, value)) = text.as_ref().filter(|text| text.0 == *variant) {
            return Some(value.clone());
        }
        let value = value_of(variant)?;
        *text = matches!(value, Value::Text(_)).then(|| (variant.clone(), value.clone()));
        Some(value)
    }

    #[inline]
    fn holds(&self, entries: &Entries) -> bool {
        match (&*self.held.borrow(), entries) {
            (Held::Plain(held), [(_, value)]) => held == value,
            (Held::Entries(held, _), _) => held == entries,
            _ => false,
        }
    }

    fn load_composite(&self, holder: &Gd<Object>, entries: &Entries, subject: InstanceId) {
        let wanted = Composite::unflatten(runs::values_in(entries)).unwrap_or_else(|| self.initial());
        let current = self.get(holder);
        let mut seen = read(&current).ok();
        if seen.as_ref() != Some(&wanted) {
            let variant = self.collections.borrow_mut().restore(&wanted, &current, subject);
            // A collection that was restored in place is set too, so that its setter hears of the change.
            self.set(holder, &variant);
            seen = read(&variant).ok();
        }
        self.held.replace(seen.map_or(Held::Unknown, |seen| Held::Entries(entries.to_vec(), seen)));
    }

    fn save_composite(
        &self,
        holder: &Gd<Object>,
        variant: &Variant,
        key: Key,
        store: impl FnOnce(&Entries) -> Result<(), VariableError>,
    ) -> Result<(), String> {
        if variant.get_type() == VariantType::OBJECT && live_object(variant).is_none() {
            self.set(holder, &Variant::nil());
        }
        let (held, composite) = (self.held.take(), read(variant)?);
        let entries = match held {
            Held::Entries(entries, seen) if seen == composite && !entries.is_empty() => Ok(entries),
            _ => runs::entries_of(key, composite.flatten(), self.listing.marks),
        };
        let stored = entries.and_then(|entries| store(&entries).map(|()| entries));
        self.held.replace(Held::Entries(stored.map_err(|error| error.to_string())?, composite));
        Ok(())
    }

    /// Takes what the variable holds when it is first met as its initial value.
    fn begin(&self, variant: &Variant) -> Result<(), String> {
        self.initial.replace(read(variant)?);
        self.collections.replace(Collections::within(variant));
        self.invalidate();
        Ok(())
    }

    /// Works on the object that has the variable, if there is one now.
    #[inline]
    fn with_holder(&self, object: &Gd<Object>, work: impl FnOnce(&Gd<Object>)) {
        // An earlier variable's setter may have freed the object.
        if !object.direct().is_alive() {
            return;
        }
        let Place::Child { path, met, .. } = &self.place else { return work(object) };
        let Some(child) = object.clone().cast::<Node>().get_node_or_null(path) else { return };
        let (id, child) = (child.instance_id(), child.upcast());
        if met.get().is_none_or(|met| met.0 != id) {
            let outcome = self.meet(&child).inspect_err(|problem| {
                self.fail(
                    object,
                    format!("networked_properties lists \"{}\", but {problem}", self.listing.name),
                );
            });
            met.set(Some((id, outcome.is_ok())));
        }
        if met.get() == Some((id, true)) {
            work(&child);
        }
    }

    fn meet(&self, child: &Gd<Object>) -> Result<(), String> {
        let variant = self.get(child);
        let has_sub_property = self.listing.name.matches(':').count() > 1;
        if variant.is_nil()
            && (has_sub_property || declaration(child, self.listing.variable(), true).is_none())
        {
            return Err("that node has no such property".to_owned());
        }
        self.begin(&variant)
    }

    #[inline]
    fn get(&self, holder: &Gd<Object>) -> Variant {
        match &self.place {
            Place::Own(name) => holder.direct().get(name).unwrap_or_default(),
            Place::Child { property, .. } => holder.get_indexed(property),
        }
    }

    fn set(&self, holder: &Gd<Object>, variant: &Variant) {
        match &self.place {
            Place::Own(name) => _ = holder.direct().set(name, variant),
            Place::Child { property, .. } => holder.clone().set_indexed(property, variant),
        }
    }

    fn fail(&self, object: &Gd<Object>, message: String) {
        if !self.has_failed.replace(true) {
            log::error(object, message);
        }
    }
}
