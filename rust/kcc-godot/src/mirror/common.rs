//! What all the bodies of a mirror share.

use std::collections::HashMap;
use std::rc::Rc;

use godot::classes::PhysicsServer3D;
use godot::prelude::*;
use kcc_core::BodyId;
use kcc_core::collision::Bounds;

use super::lookup::Lookup;
use super::shapes::ShapeCache;
use super::{Inbox, IsCharacter};

/// The most places that are listed as having lost a shape. Any more are joined to the last.
const MAX_LOSSES: usize = 64;

pub struct Common {
    pub server: Gd<PhysicsServer3D>,
    pub space: Rid,
    /// The node that names are paths from.
    pub root: InstanceId,
    pub is_character: IsCharacter,
    pub inbox: Rc<Inbox>,
    pub lookup: Lookup,
    pub shapes: ShapeCache,
    pub ids: HashMap<InstanceId, BodyId>,
    /// Counts the mirror's updates.
    pub clock: u64,
    /// The clock when a character last came to a space that had none.
    pub woke_at: u64,
    /// Where terrain has gone away since the last tick. Something else may have taken its place.
    pub losses: Vec<Bounds>,
    /// Where static bodies were before they jumped. Their neighbours may have gone with them.
    pub jumps: Vec<Bounds>,
}

impl Common {
    pub fn new(space: Rid, root: InstanceId, is_character: IsCharacter, inbox: Rc<Inbox>) -> Self {
        let (shapes, ids, losses, jumps) = Default::default();
        let (server, lookup) = (PhysicsServer3D::singleton(), Lookup::new(space));
        Self {
            server,
            space,
            root,
            is_character,
            inbox,
            lookup,
            shapes,
            ids,
            clock: 1,
            woke_at: 0,
            losses,
            jumps,
        }
    }

    pub fn note_loss(&mut self, bounds: Bounds) {
        match self.losses.get_mut(MAX_LOSSES - 1) {
            Some(last) => *last = last.union(bounds),
            None => self.losses.push(bounds),
        }
    }
}
