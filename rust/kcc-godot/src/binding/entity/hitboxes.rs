//! The hitboxes of one simulation, and where each has been.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use glam::{Affine3A, Vec3};
use godot::classes::{Area3D, BoneAttachment3D};
use godot::prelude::*;
use indexmap::IndexMap;
use kcc_core::data::{Moment, TickRate};
use kcc_core::entity::Hitbox;
use kcc_core::tick::View;
use kcc_core::{Tick, World};

use super::{Entities, EntityBinding};
use crate::binding::binding_of;
use crate::mirror::{Space, transform_under};

/// The most hitboxes in one game.
const MAX_HITBOXES: usize = 16_384;

/// What a hitbox moves with.
#[derive(Clone)]
pub enum Owner {
    Character(InstanceId),
    Entity(InstanceId, Weak<EntityBinding>),
    /// The world, as it is under any other node.
    None,
}

struct Entry {
    node: Gd<Area3D>,
    space: Rc<Space>,
    owner: Owner,
    /// The bone attachments between it and its owner, which the engine would only move later in the frame.
    attachments: Vec<Gd<BoneAttachment3D>>,
    layer: u32,
    past: Option<Hitbox>,
}

#[derive(Default)]
pub struct Hitboxes {
    all: RefCell<IndexMap<InstanceId, Entry>>,
    /// The hitboxes of a space as the last tick left them, which all queries of one phase of a tick share.
    view: RefCell<Option<(u64, Rc<View>)>>,
}

impl Owner {
    pub fn node(&self) -> Option<InstanceId> {
        match self {
            &Self::Character(node) | &Self::Entity(node, _) => Some(node),
            Self::None => None,
        }
    }
}

impl Hitboxes {
    pub fn is_empty(&self) -> bool {
        self.all.borrow().is_empty()
    }

    pub fn add(&self, node: Gd<Area3D>, space: Rc<Space>, entities: &Entities) -> Result<(), String> {
        if self.all.borrow().len() >= MAX_HITBOXES {
            return Err(format!("a game has at most {MAX_HITBOXES} hitboxes. This one is a plain area"));
        }
        let (mut owner, mut attachments) = (Owner::None, Vec::new());
        for parent in std::iter::successors(node.get_parent(), |parent| parent.get_parent()) {
            let id = parent.instance_id();
            let entity = entities.of_node(id).map(|entity| Owner::Entity(id, Rc::downgrade(&entity)));
            if let Some(found) = entity.or_else(|| binding_of(&parent).map(|_| Owner::Character(id))) {
                owner = found;
                break;
            }
            attachments.extend(parent.try_cast().ok());
        }
        space.inbox.drivers.borrow_mut().add_hitbox(node.instance_id(), owner.node());
        let entry = Entry { node: node.clone(), space, owner, attachments, layer: 0, past: None };
        self.all.borrow_mut().insert(node.instance_id(), entry);
        self.forget_view();
        Ok(())
    }

    pub fn remove(&self, node: InstanceId) {
        if let Some(entry) = self.all.borrow_mut().swap_remove(&node) {
            entry.space.inbox.drivers.borrow_mut().remove(node);
        }
    }

    /// Notes where each is at the end of a forward tick. One under an entity that the tick has not looked at rests too.
    pub fn record(&self, tick: Tick, rate: TickRate) {
        let rests = |entry: &Entry| {
            let is_unread = |entity: Rc<EntityBinding>| entity.read_at.get() != tick;
            entry.past.is_some()
                && matches!(&entry.owner, Owner::Entity(_, it) if it.upgrade().is_none_or(is_unread))
        };
        let awake = |entry: &Entry| if rests(entry) { Vec::new() } else { entry.attachments.clone() };
        let attachments: Vec<_> = self.all.borrow().values().flat_map(awake).collect();
        attachments.into_iter().filter(Gd::is_instance_valid).for_each(|mut each| each.on_skeleton_update());

        for entry in self.all.borrow_mut().values_mut().filter(|entry| !rests(entry)) {
            let transform = transform_under(&entry.node.clone().upcast(), entry.owner.node());
            entry.past.get_or_insert_with(|| Hitbox::new(transform)).record(tick, transform, rate);
            let layer = entry.node.get_collision_layer();
            if std::mem::replace(&mut entry.layer, layer) != layer {
                entry.space.inbox.note(entry.node.clone().upcast());
            }
        }
        self.forget_view();
    }

    /// Adds those of a space to a view. `owner_at` gives the transform of an owner that is to be met, and the moment of
    /// its hitbox.
    pub fn add_to(
        &self,
        view: &mut View,
        (space, world): (&Space, &World),
        owner_at: impl Fn(&Owner, InstanceId) -> Option<(Affine3A, Option<Moment>)>,
    ) {
        for (&node, entry) in self.all.borrow().iter().filter(|each| std::ptr::eq(&*each.1.space, space)) {
            let found = entry.past.as_ref().zip(space.body_of(node)).zip(owner_at(&entry.owner, node));
            if let Some(((past, body), (owner, moment))) = found {
                view.add(world, body, owner * past.at(moment));
            }
        }
    }

    /// The view that [`Self::forget_view`] ends, made if there is none.
    pub fn shared_view(&self, space: &Space, make: impl FnOnce() -> View) -> Rc<View> {
        let known = self.view.borrow().clone().filter(|known| known.0 == space.id);
        let entry = known.unwrap_or_else(|| (space.id, Rc::new(make())));
        self.view.borrow_mut().insert(entry).1.clone()
    }

    pub fn forget_view(&self) {
        self.view.take();
    }

    pub fn follow_shift(&self, space: &Space, offset: Vec3) {
        for entry in self.all.borrow_mut().values_mut().filter(|entry| std::ptr::eq(&*entry.space, space)) {
            entry
                .past
                .iter_mut()
                .filter(|_| entry.owner.node().is_none())
                .for_each(|past| past.shift(offset));
        }
        self.forget_view();
    }
}
