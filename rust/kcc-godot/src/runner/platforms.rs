//! The platforms of one simulation, which are moved by its session's clock.

use std::cell::RefCell;

use glam::Affine3A;
use godot::prelude::*;
use kcc_core::Tick;

use super::spaces::Spaces;
use crate::engine::convert::{Bridged, object_of};

/// A node whose pose is a function of time.
#[derive(Clone)]
pub struct Platform {
    pub node: Gd<Node3D>,
    /// Puts the node where it is at a time, in seconds.
    pub show: fn(&Gd<Node3D>, f64),
    /// Keeps the node where an origin shift by this offset has put it.
    pub follow_shift: fn(&Gd<Node3D>, Vector3),
}

#[derive(Default)]
pub struct Platforms(RefCell<Vec<Platform>>);

impl Platforms {
    pub fn add(&self, platform: Platform) {
        let mut platforms = self.0.borrow_mut();
        if platforms.iter().all(|known| known.node.instance_id_unchecked() != platform.node.instance_id()) {
            platforms.push(platform);
        }
    }

    /// Whether the node with this tag is one of the platforms, or is under one.
    pub fn move_with(&self, tag: u64) -> bool {
        let node = object_of(tag).and_then(|object| object.try_cast::<Node>().ok());
        let platforms = self.0.borrow();
        std::iter::successors(node, |node| node.get_parent()).any(|node| {
            platforms.iter().any(|platform| platform.node.instance_id_unchecked() == node.instance_id())
        })
    }

    /// Puts the platforms where they are at a time, and returns them.
    pub(super) fn show(&self, seconds: f64) -> Vec<Platform> {
        self.0
            .borrow_mut()
            .retain(|platform| platform.node.is_instance_valid() && platform.node.is_inside_tree());
        let platforms = self.0.borrow().clone();
        for Platform { node, show, .. } in &platforms {
            if node.is_instance_valid() && node.can_process() {
                show(node, seconds);
            }
        }
        platforms
    }

    pub(super) fn follow_shift(&self, offset: Vector3) {
        let platforms = self.0.borrow().clone();
        for Platform { node, follow_shift, .. } in &platforms {
            if node.is_instance_valid() && node.is_inside_tree() {
                follow_shift(node, offset);
            }
        }
    }

    /// After a jump of the tick, gives the spaces a new past.
    pub(super) fn backfill(&self, past: &[(Tick, f64)], spaces: &Spaces) {
        let Some(&(first, _)) = past.first().filter(|_| !self.0.borrow().is_empty()) else { return };
        spaces.all().iter().for_each(|space| space.restart_at(first));
        self.set_past(past, spaces);
    }

    /// Tells the spaces where the platforms were at past ticks, each of which comes with its time.
    pub(super) fn set_past(&self, past: &[(Tick, f64)], spaces: &Spaces) {
        for &(tick, seconds) in past {
            for Platform { node, .. } in
                self.show(seconds).iter().filter(|each| each.node.is_instance_valid())
            {
                let transform = Affine3A::core(node.get_global_transform());
                spaces
                    .all()
                    .iter()
                    .for_each(|space| space.set_past_transform(node.instance_id(), tick, transform));
            }
        }
    }
}
