//! The characters of one simulation.

use std::cell::RefCell;
use std::rc::Rc;

use indexmap::IndexSet;
use kcc_core::Name;
use kcc_net::CharacterId;
use slotmap::{DefaultKey, Key, KeyData, SecondaryMap, SlotMap};

use crate::binding::Binding;
use crate::engine::paths;

#[derive(Default)]
pub struct Roster {
    /// A slot stays empty until the session is told, in case its character is only changing its parent.
    slots: RefCell<SlotMap<DefaultKey, Option<Rc<Binding>>>>,
    list: RefCell<Option<Rc<[Rc<Binding>]>>>,
    /// Each slot's place in that list.
    places: RefCell<SecondaryMap<DefaultKey, usize>>,
    /// The slots that the session has yet to be told of.
    changed: RefCell<IndexSet<CharacterId>>,
}

impl Roster {
    pub(super) fn is_empty(&self) -> bool {
        self.slots.borrow().is_empty()
    }

    /// Adds a character, under its old id if it is coming back to it.
    pub(super) fn insert(&self, binding: &Rc<Binding>, old: Option<CharacterId>) -> CharacterId {
        let mut slots = self.slots.borrow_mut();
        let key =
            old.map(key_of).filter(|&key| slots.contains_key(key)).unwrap_or_else(|| slots.insert(None));
        slots[key] = Some(binding.clone());
        self.list.take();
        self.changed.borrow_mut().insert(id_of(key));
        id_of(key)
    }

    pub(super) fn remove(&self, id: CharacterId) {
        let binding = self.slots.borrow_mut().get_mut(key_of(id)).and_then(Option::take);
        self.list.take();
        self.changed.borrow_mut().insert(id);
        drop(binding);
    }

    pub(super) fn with<T>(&self, id: CharacterId, action: impl FnOnce(&Rc<Binding>) -> T) -> Option<T> {
        self.slots.borrow().get(key_of(id))?.as_ref().map(action)
    }

    /// The list stays as it is while scripts add and remove characters, so check each one before using it.
    pub fn all(&self) -> Rc<[Rc<Binding>]> {
        let list = || {
            let slots = self.slots.borrow();
            let filled = slots.iter().filter(|slot| slot.1.is_some());
            self.places.replace(filled.map(|slot| slot.0).zip(0..).collect());
            slots.values().flatten().cloned().collect()
        };
        self.list.borrow_mut().get_or_insert_with(list).clone()
    }

    /// Works on a character, and is also given those after it in the list.
    pub(super) fn with_coming(&self, id: CharacterId, action: impl FnOnce(&Binding, &[Rc<Binding>])) {
        let (list, place) = (self.all(), self.places.borrow().get(key_of(id)).copied());
        if let Some((binding, coming)) = place.and_then(|place| list[place..].split_first()) {
            action(binding, coming);
        }
    }

    /// The character that peers know by this name.
    pub(super) fn named(&self, name: &Name) -> Option<Rc<Binding>> {
        let has_name =
            |binding: &&Rc<Binding>| paths::name_of(&binding.node.clone().upcast()).as_ref() == Some(name);
        self.all().iter().find(has_name).cloned()
    }

    /// Has the session told of a character's name, carrier and stepping before it next runs.
    pub(super) fn mark_changed(&self, binding: &Binding) {
        self.changed.borrow_mut().extend(binding.life.id());
    }

    pub(super) fn has_changes(&self) -> bool {
        !self.changed.borrow().is_empty()
    }

    /// Visits each id that has changed, with its character unless that is gone.
    pub(super) fn take_changes(&self, mut visit: impl FnMut(CharacterId, Option<&Binding>)) {
        for id in self.changed.take() {
            let binding = self.with(id, Rc::clone);
            if binding.is_none() {
                self.slots.borrow_mut().remove(key_of(id));
            }
            visit(id, binding.as_deref());
        }
    }
}

fn key_of(id: CharacterId) -> DefaultKey {
    KeyData::from_ffi(id.0).into()
}

fn id_of(key: DefaultKey) -> CharacterId {
    CharacterId(key.data().as_ffi())
}
