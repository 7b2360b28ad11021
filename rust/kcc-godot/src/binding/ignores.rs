//! The colliders given to `set_ignore_collider`.
//!
//! The state knows them by name, and a name outlives its node. So each ignore follows its node here: it ends when the
//! node is freed, lapses while the node is out of the tree, and takes the node's new name after a rename.

use std::cell::RefCell;

use godot::prelude::*;
use kcc_core::{Character, Command, Name};

use crate::engine::convert::tag_of;
use crate::mirror::Space;

/// The most colliders that one character ignores.
const MAX_IGNORED: usize = 1024;

#[derive(Clone)]
pub(super) struct Ignored {
    node: InstanceId,
    /// The name that the state has for it, if it has one just now.
    name: Option<Name>,
}

#[derive(Default)]
pub struct Ignores {
    pub(super) list: RefCell<Vec<Ignored>>,
}

impl Ignores {
    /// Whether the limit lets a node be ignored, and else the error.
    pub fn check_room(&self, node: InstanceId) -> Result<(), String> {
        let list = self.list.borrow();
        let has_room = list.len() < MAX_IGNORED || list.iter().any(|ignored| ignored.node == node);
        has_room
            .then_some(())
            .ok_or_else(|| format!("a character ignores at most {MAX_IGNORED} colliders at once"))
    }

    /// Notes that a command has started or stopped ignoring a node.
    pub fn note(&self, node: InstanceId, name: Name, is_ignored: bool) {
        let (mut list, name) = (self.list.borrow_mut(), Some(name));
        list.retain(|ignored| ignored.node != node && ignored.name != name);
        list.extend(is_ignored.then_some(Ignored { node, name }));
    }

    pub(super) fn is_empty(&self) -> bool {
        self.list.borrow().is_empty()
    }

    /// Brings the character's ignores up to date with their nodes. What a full command queue refuses is tried again.
    pub(super) fn follow(&self, space: &Space, character: &RefCell<Character>) {
        space.ensure_built();
        let (world, mut character, mut list) =
            (space.world.borrow(), character.borrow_mut(), self.list.borrow_mut());
        let mut renamed = Vec::new();
        for ignored in list.iter_mut() {
            let node = Gd::<Node>::try_from_instance_id(ignored.node).ok();
            let named = ignored.name.as_ref().and_then(|name| world.body(world.find(name)?));
            if named.zip(node.as_ref()).is_some_and(|(body, node)| body.tag == tag_of(node)) {
                continue;
            }
            let name = node.and_then(|node| space.name_of(&node));
            if ignored.name != name {
                ignored.name.take_if(|old| character.forget_ignored(old).is_ok());
                renamed.extend(name.filter(|_| ignored.name.is_none()).map(|name| (ignored, name)));
            }
        }
        // These come last, as one node may have taken the name that another has left.
        for (ignored, name) in renamed {
            ignored.name =
                character.command(Command::SetIgnoreCollider(name.clone(), true)).ok().map(|()| name);
        }
        list.retain(|ignored| ignored.name.is_some() || ignored.node.lookup_validity());
    }
}
