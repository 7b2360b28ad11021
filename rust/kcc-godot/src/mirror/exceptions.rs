//! A body's collision exceptions. The server does not give them out, so its node is asked.

use godot::classes::{PhysicsBody3D, PhysicsServer3D};
use godot::prelude::*;

use crate::engine::log;

#[derive(Default)]
pub struct Exceptions(Vec<(InstanceId, Rid)>);

impl Exceptions {
    pub fn nodes(&self) -> impl Iterator<Item = InstanceId> {
        self.0.iter().map(|exception| exception.0)
    }

    pub fn read(&mut self, node: &Gd<PhysicsBody3D>) {
        // The engine keeps an exception after its body is freed, and then logs an error at each reading. Those that we
        // know of are removed, and the rest are read in silence.
        for (_, rid) in self.0.drain(..).filter(|(other, _)| !other.lookup_validity()) {
            PhysicsServer3D::singleton().body_remove_collision_exception(node.get_rid(), rid);
        }
        let exceptions = log::silently(|| node.get_collision_exceptions().upcast_any_array());
        let bodies = exceptions.iter_shared().filter_map(|other| other.try_to::<Gd<PhysicsBody3D>>().ok());
        self.0.extend(bodies.map(|other| (other.instance_id(), other.get_rid())));
    }
}
