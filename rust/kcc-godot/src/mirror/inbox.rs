//! What the tree has announced since the mirror last looked.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;

use godot::classes::{AnimatableBody3D, CollisionObject3D, CsgShape3D, GridMap, StaticBody3D};
use godot::prelude::*;
use indexmap::IndexSet;

use super::driven::Drivers;
use crate::engine::frames;

/// The most nodes in a tick that are read again because a query has hit them.
const MAX_ASKED: usize = 16;

/// Scripts add and remove nodes while the world is in use, so the changes wait here. Each list holds a node once.
#[derive(Default)]
pub struct Inbox {
    /// The colliders that have to be read before the next tick or query.
    pub(super) urgent: RefCell<IndexSet<InstanceId>>,
    /// The static bodies that have entered the tree. They can wait, as the engine's queries find them.
    pub(super) backlog: RefCell<IndexSet<InstanceId>>,
    /// Those that have entered it in one physics frame, with its number.
    newest: RefCell<(u64, Vec<InstanceId>)>,
    /// The nodes that queries have hit since the last tick.
    asked: RefCell<IndexSet<InstanceId>>,
    wants_refresh: Cell<bool>,
    pub drivers: RefCell<Drivers>,
    /// Each character that stands on a rigid body, with that body. Their collision exception is for the engine alone.
    pub(super) footings: RefCell<HashMap<InstanceId, InstanceId>>,
}

impl Inbox {
    /// The collider that a node is, or is a part of.
    pub fn collider_of(node: &Gd<Node>) -> Option<Gd<Node3D>> {
        let collider = |node: Gd<Node>| {
            let node = node.try_cast::<Node3D>().ok()?;
            let other = node.clone().try_cast::<CollisionObject3D>().err();
            let other =
                other.and_then(|node| node.try_cast::<CsgShape3D>().err()?.try_cast::<GridMap>().err());
            other.is_none().then_some(node)
        };
        collider(node.clone()).or_else(|| collider(node.get_parent()?))
    }

    /// Visits a node and all that is under it, as far as they have entered the tree.
    pub fn visit_tree(top: Gd<Node>, mut visit: impl FnMut(&Gd<Node>)) {
        let mut pending = vec![top];
        while let Some(node) = pending.pop() {
            if node.is_inside_tree() {
                visit(&node);
                let count = node.get_child_count_ex().include_internal(true).done();
                let child = |index| node.get_child_ex(index).include_internal(true).done();
                pending.extend((0..count).rev().filter_map(child));
            }
        }
    }

    /// A node that is this collider, or a child of it, has entered the tree.
    pub fn note_entered(&self, node: &Gd<Node>, collider: &Gd<Node3D>) {
        let id = collider.instance_id();
        let is_static = || {
            node.clone()
                .try_cast::<StaticBody3D>()
                .is_ok_and(|body| body.try_cast::<AnimatableBody3D>().is_err())
        };
        if node.instance_id() != id || !is_static() {
            return self.note_changed(id);
        }
        self.backlog.borrow_mut().insert(id);
        let ((frame, newest), now) = (&mut *self.newest.borrow_mut(), frames::physics());
        if std::mem::replace(frame, now) != now {
            newest.clear();
        }
        newest.push(id);
    }

    /// A node that is this collider, or a child of it, has left the tree.
    pub fn note_left(&self, node: &Gd<Node>, collider: &Gd<Node3D>) {
        let id = collider.instance_id();
        if node.instance_id() != id || !self.backlog.borrow_mut().swap_remove(&id) {
            self.note_changed(id);
        }
    }

    /// A character has stepped on to a rigid body, or off one.
    pub fn note_footing(&self, character: InstanceId, body: Option<InstanceId>) {
        let mut footings = self.footings.borrow_mut();
        footings.remove(&character);
        footings.extend(body.map(|body| (character, body)));
    }

    /// Has a node and everything under it read again.
    pub fn note(&self, top: Gd<Node>) {
        Self::visit_tree(top, |node| {
            Self::collider_of(node).iter().for_each(|each| self.note_changed(each.instance_id()))
        });
    }

    /// A query has hit something, which may be too far from every character to have been read lately.
    pub fn note_asked(&self, tag: u64) {
        let mut asked = self.asked.borrow_mut();
        if asked.len() < MAX_ASKED {
            asked.extend(InstanceId::try_from_i64(tag as i64));
        }
    }

    pub fn refresh_all(&self) {
        self.wants_refresh.set(true);
    }

    /// How many colliders have not been read yet.
    pub fn waiting(&self) -> usize {
        self.urgent.borrow().len() + self.backlog.borrow().len()
    }

    pub(super) fn has_backlog(&self) -> bool {
        !self.backlog.borrow().is_empty()
    }

    /// Tells the engine's physics where the newest bodies are. It would not learn until the end of the frame that one was
    /// moved after it was added. This runs the scripts that ask to hear of moves.
    pub(super) fn place_newest(&self) {
        let (frame, newest) = self.newest.take();
        if frame == frames::physics() {
            let nodes = newest.into_iter().filter_map(|id| Gd::<Node3D>::try_from_instance_id(id).ok());
            nodes.filter(|node| node.is_inside_tree()).for_each(|mut node| node.force_update_transform());
        }
    }

    pub(super) fn take_asked(&self) -> IndexSet<InstanceId> {
        self.asked.take()
    }

    pub(super) fn take_refresh(&self) -> bool {
        self.wants_refresh.take()
    }

    fn note_changed(&self, collider: InstanceId) {
        if !self.backlog.borrow().contains(&collider) {
            self.urgent.borrow_mut().insert(collider);
        }
    }
}
