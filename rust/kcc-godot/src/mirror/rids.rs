//! The engine's RIDs of the mirrored bodies, by which queries name them.

use std::collections::HashMap;

use godot::prelude::*;
use kcc_core::BodyId;
use slotmap::SecondaryMap;

#[derive(Default)]
pub struct Rids {
    bodies: HashMap<Rid, BodyId>,
    rids: SecondaryMap<BodyId, Rid>,
}

impl Rids {
    pub fn reserve(&mut self, count: usize) {
        self.bodies.reserve(count);
    }

    pub fn insert(&mut self, rid: Option<Rid>, body: BodyId) {
        if let Some(rid) = rid {
            self.bodies.insert(rid, body);
            self.rids.insert(body, rid);
        }
    }

    pub fn remove(&mut self, body: BodyId) {
        if let Some(rid) = self.rids.remove(body).filter(|&rid| self.body(rid) == Some(body)) {
            self.bodies.remove(&rid);
        }
    }

    pub fn body(&self, rid: Rid) -> Option<BodyId> {
        self.bodies.get(&rid).copied()
    }

    pub fn rid(&self, body: BodyId) -> Option<Rid> {
        self.rids.get(body).copied()
    }
}
