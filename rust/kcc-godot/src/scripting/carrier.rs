//! `KCCProcessorCarrier`: gives a collider a processor.

use std::mem::ManuallyDrop;

use godot::classes::{Engine, INode};
use godot::prelude::*;

use super::KCCProcessor;
use crate::report;

/// The metadata under which a collider holds its carrier's id, where the mirror finds it without a search.
const METADATA: &str = "_kcc_carrier";

const NEEDS_COLLIDER: &str = "Make this a child of an area, a body, a CSG shape or a GridMap.";

/// Gives its parent a processor, which runs on every character that touches it.
///
/// The parent may be an area, a body, a CSG shape or a GridMap, and carries one processor. For the interaction to be
/// sent to other peers, the parent needs the same path on all of them.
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
    /// Makes itself known to its parent, unless another carrier has.
    fn attach(&self) {
        let parent = self.base().get_parent().filter(|_| !Engine::singleton().is_editor_hint());
        let Some(mut parent) = parent else { return };
        if !is_collider(&parent) {
            report::error(&self.to_gd(), NEEDS_COLLIDER);
        } else if carrier_of(&parent).is_some() {
            report::error(&self.to_gd(), "A collider carries one processor, so this second one is left out.");
        } else {
            parent.set_meta(METADATA, &self.base().instance_id().to_variant());
        }
    }

    fn detach(&self) {
        let is_attached = |parent: &Gd<Node>| carrier_of(parent).is_some_and(|known| known == self.to_gd());
        if let Some(mut parent) = self.base().get_parent().filter(is_attached) {
            parent.remove_meta(METADATA);
        }
    }
}

fn is_collider(node: &Gd<Node>) -> bool {
    ["CollisionObject3D", "CSGShape3D", "GridMap"].iter().any(|class| node.is_class(*class))
}

/// A copy of a collider has the metadata of the original, so the carrier's parent is checked too.
fn carrier_of(collider: &Gd<Node>) -> Option<Gd<KCCProcessorCarrier>> {
    thread_local! {
        /// Made once, as the mirror asks often. The engine is gone by the time that it would be dropped.
        static NAME: ManuallyDrop<StringName> = ManuallyDrop::new(METADATA.into());
    }
    let id =
        NAME.with(|name| collider.has_meta(&**name).then(|| collider.get_meta(&**name)))?.try_to().ok()?;
    let carrier = Gd::<KCCProcessorCarrier>::try_from_instance_id(id).ok()?;
    (carrier.get_parent()? == *collider).then_some(carrier)
}

/// The processor that a collider carries.
pub fn carried_processor<T: Inherits<Object>>(collider: &Gd<T>) -> Option<Gd<KCCProcessor>> {
    carrier_of(&collider.clone().upcast::<Object>().try_cast().ok()?)?.bind().processor.clone()
}
