//! What the tree has announced since the mirror last looked.

use std::cell::{Cell, RefCell};

use godot::classes::{CollisionObject3D, CsgShape3D, GridMap};
use godot::prelude::*;
use indexmap::IndexSet;

/// The most nodes in a tick that are read again because a query has hit them.
const MAX_ASKED: usize = 16;

/// Scripts add and remove nodes while the world is in use, so the changes wait here. Each list holds a node
/// once, and is emptied in every physics frame.
#[derive(Default)]
pub struct Inbox {
    nodes: RefCell<IndexSet<InstanceId>>,
    /// The nodes that queries have hit since the last tick.
    asked: RefCell<IndexSet<InstanceId>>,
    wants_refresh: Cell<bool>,
}

impl Inbox {
    /// The collider that a node is, or is a part of.
    pub fn collider_of(node: &Gd<Node>) -> Option<InstanceId> {
        let is_collider = |node: &Gd<Node>| {
            let node = node.clone().try_cast::<CollisionObject3D>().err();
            node.and_then(|node| node.try_cast::<CsgShape3D>().err()?.try_cast::<GridMap>().err()).is_none()
        };
        [Some(node.clone()), node.get_parent()]
            .into_iter()
            .flatten()
            .find(is_collider)
            .map(|node| node.instance_id())
    }

    /// A collider, or one of its children, has entered or left the tree.
    pub fn note_collider(&self, collider: InstanceId) {
        self.nodes.borrow_mut().insert(collider);
    }

    /// Notes a node and everything under it.
    pub fn note(&self, node: Gd<Node>) {
        let mut pending = vec![node];
        while let Some(node) = pending.pop() {
            self.nodes.borrow_mut().extend(Self::collider_of(&node));
            let count = node.get_child_count_ex().include_internal(true).done();
            pending.extend(
                (0..count).rev().filter_map(|index| node.get_child_ex(index).include_internal(true).done()),
            );
        }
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

    pub fn is_empty(&self) -> bool {
        self.nodes.borrow().is_empty()
    }

    pub(super) fn take_nodes(&self) -> IndexSet<InstanceId> {
        self.nodes.take()
    }

    pub(super) fn take_asked(&self) -> IndexSet<InstanceId> {
        self.asked.take()
    }

    pub(super) fn take_refresh(&self) -> bool {
        self.wants_refresh.take()
    }
}
