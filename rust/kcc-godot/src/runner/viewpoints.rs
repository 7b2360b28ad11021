//! The viewpoint nodes of one simulation.

use std::cell::RefCell;

use glam::Vec3;
use godot::prelude::*;
use kcc_core::PeerId;
use kcc_net::Viewpoint;

use crate::engine::convert::Bridged;

#[derive(Default)]
pub struct Viewpoints {
    nodes: RefCell<Vec<Gd<Node3D>>>,
    /// What they said when they were last read.
    read: RefCell<Vec<(PeerId, Viewpoint)>>,
}

impl Viewpoints {
    pub fn add(&self, node: Gd<Node3D>) {
        self.nodes.borrow_mut().push(node);
    }

    pub fn remove(&self, node: InstanceId) {
        self.nodes.borrow_mut().retain(|each| each.instance_id_unchecked() != node);
    }

    pub(super) fn is_empty(&self) -> bool {
        self.nodes.borrow().is_empty()
    }

    /// Reads the nodes. Call it once a physics frame.
    pub(super) fn refresh(&self) {
        let nodes = self.nodes.borrow().clone();
        let read = nodes.iter().filter(|node| node.is_instance_valid()).filter_map(|node| {
            let (peer, transform) = (node.get("peer_id").try_to().ok()?, node.get_global_transform());
            Some((
                PeerId(peer),
                Viewpoint::new(Vec3::core(transform.origin), Vec3::core(-transform.basis.col_c())),
            ))
        });
        self.read.replace(read.collect());
    }

    pub(super) fn add_those_of(&self, peer: PeerId, viewpoints: &mut Vec<Viewpoint>) {
        let read = self.read.borrow();
        viewpoints
            .extend(read.iter().filter(|each| each.0 == peer || each.0 == PeerId::NONE).map(|each| each.1));
    }
}
