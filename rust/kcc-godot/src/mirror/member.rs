//! Naming a body that an addon has made on the server and attached to a node, which may have thousands.
//!
//! Peers make such bodies in any order and come across them at any time. All that they share is where a body is in its
//! node's frame, so that is its name. One that moves in that frame gets a name that is never sent.

use glam::Affine3A;
use godot::prelude::*;
use kcc_core::{Name, World};

use super::common::Common;
use crate::engine::convert::Bridged;
use crate::engine::paths::name_under;

/// Names give places and axes in these steps: centimetres, and hundredths.
const STEP: f32 = 0.01;
/// For how many ticks a body has to rest in its node's frame to be named by its place again.
const REST_TICKS: u64 = 60;

#[derive(Default)]
pub struct Member {
    /// Its transform in the node's frame, and the clock from which it counts as resting there.
    place: Option<(Affine3A, u64)>,
    /// What its name was made from: the node's path, and whether it rested.
    named_by: Option<(NodePath, bool)>,
}

impl Member {
    /// Its transform in the node's frame, if it rests there.
    pub fn resting_place(&self, clock: u64) -> Option<Affine3A> {
        self.place.filter(|place| place.1 <= clock).map(|place| place.0)
    }

    /// The body's name, if that has changed. The node is in the tree.
    pub fn rename(
        &mut self,
        node: &Gd<Node>,
        rid: Rid,
        transform: Affine3A,
        common: &Common,
    ) -> Option<Name> {
        let frame = node.clone().try_cast::<Node3D>().map(|node| node.get_global_transform());
        let now = frame.map_or(transform, |frame| Affine3A::core(frame).inverse() * transform);
        let rounding = transform.translation.abs().max_element() * 8.0 * f32::EPSILON;
        let (place, rests_from) = self.place.get_or_insert((now, 0));
        if !place.abs_diff_eq(now, STEP * 0.1 + rounding) {
            (*place, *rests_from) = (now, common.clock + REST_TICKS);
        }
        let named_by = (node.get_path(), *rests_from <= common.clock);
        if self.named_by.as_ref() == Some(&named_by) {
            return None;
        }
        let label =
            if self.named_by.insert(named_by).1 { label_of(*place) } else { format!("@{}", rid.to_u64()) };
        let path = name_under(&Gd::try_from_instance_id(common.root).ok()?, node)?;
        Some(format!("{path}{}{label}", World::MEMBER_MARK).as_str().into())
    }
}

fn label_of(place: Affine3A) -> String {
    let steps = |place: Affine3A| place.to_cols_array().map(|number| (number / STEP).round() as i64);
    let numbers = steps(place);
    let first = if numbers[..9] == steps(Affine3A::IDENTITY)[..9] { 9 } else { 0 };
    numbers[first..].iter().map(i64::to_string).collect::<Vec<_>>().join(",")
}
