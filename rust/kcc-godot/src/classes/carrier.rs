//! `KCCProcessorCarrier`: gives a collider a processor.

use godot::classes::{Engine, INode};
use godot::prelude::*;

use super::processor::KCCProcessor;
use crate::engine::log;
use crate::script::{CARRIER_METADATA, carrier_of};

const NEEDS_COLLIDER: &str =
    "Make this a child of an area, a body, a CSG shape, a GridMap or a terrain's node.";

/// Gives its parent a processor, which runs on every character that touches it.
///
/// The parent may be an area, a body, a CSG shape, a GridMap, or a Node3D that bodies on the physics server are attached
/// to, as a terrain addon's is. It carries one processor. For the interaction to be sent to other peers, the parent needs the same path on all of them.
#[derive(GodotClass)]
#[class(init, tool, base = Node)]
pub struct KCCProcessorCarrier {
    /// The processor.
    #[export]
    #[var(set)]
    processor: Option<Gd<KCCProcessor>>,
    base: Base<Node>,
}

#[godot_api]
impl INode for KCCProcessorCarrier {
    fn on_notification(&mut self, what: godot::classes::notify::NodeNotification) {
        use godot::classes::notify::NodeNotification;
        match what {
            NodeNotification::ENTER_TREE => self.attach(),
            NodeNotification::EXIT_TREE => self.detach(),
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let problems = [
            (!self.base().get_parent().as_ref().is_some_and(is_collider), NEEDS_COLLIDER),
            (self.processor.is_none(), "Set Processor to the KCCProcessor that characters should run here."),
        ];
        problems.into_iter().filter(|problem| problem.0).map(|problem| GString::from(problem.1)).collect()
    }
}

#[godot_api]
impl KCCProcessorCarrier {
    #[func]
    fn set_processor(&mut self, processor: Option<Gd<KCCProcessor>>) {
        self.processor = processor;
        if self.base().is_inside_tree() {
            self.base_mut().update_configuration_warnings();
        }
    }
}

impl KCCProcessorCarrier {
    /// Registers with its parent, unless another carrier already has.
    fn attach(&self) {
        let parent = self.base().get_parent().filter(|_| !Engine::singleton().is_editor_hint());
        let Some(mut parent) = parent else { return };
        if !is_collider(&parent) {
            log::error(&self.to_gd(), NEEDS_COLLIDER);
        } else if carrier_of(&parent).is_some() {
            log::error(&self.to_gd(), "A collider carries one processor, so this second one is left out.");
        } else {
            parent.set_meta(CARRIER_METADATA, &self.base().instance_id().to_variant());
        }
    }

    fn detach(&self) {
        let is_attached =
            |parent: &Gd<Node>| carrier_of(parent).is_some_and(|known| known == self.to_gd().upcast());
        if let Some(mut parent) = self.base().get_parent().filter(is_attached) {
            parent.remove_meta(CARRIER_METADATA);
        }
    }
}

/// Nothing says whether bodies will be attached to a node, so any that has a place in the world may be one.
fn is_collider(node: &Gd<Node>) -> bool {
    node.is_class("Node3D") && !node.is_class("CollisionShape3D") && !node.is_class("CollisionPolygon3D")
}
