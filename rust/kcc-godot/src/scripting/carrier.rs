//! `KCCProcessorCarrier`: gives a collider a processor.

use godot::classes::{Engine, INode};
use godot::prelude::*;

use super::KCCProcessor;

/// The metadata under which a collider holds its processor, where the mirror finds it without a search.
const METADATA: &str = "_kcc_processor";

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
            NodeNotification::ENTER_TREE => self.hand_over(self.processor.clone()),
            NodeNotification::EXIT_TREE => self.hand_over(None),
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let is_collider = |parent: Gd<Node>| {
            ["CollisionObject3D", "CSGShape3D", "GridMap"].iter().any(|class| parent.is_class(*class))
        };
        let problems = [
            (
                !self.base().get_parent().is_some_and(is_collider),
                "Make this a child of an area, a body, a CSG shape or a GridMap.",
            ),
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
            self.hand_over(self.processor.clone());
            self.base_mut().update_configuration_warnings();
        }
    }

    fn hand_over(&self, processor: Option<Gd<KCCProcessor>>) {
        if let Some(mut parent) = self.base().get_parent().filter(|_| !Engine::singleton().is_editor_hint()) {
            parent.set_meta(METADATA, &processor.to_variant());
        }
    }
}

/// The processor that a collider carries.
pub fn carried_processor(collider: &Object) -> Option<Gd<KCCProcessor>> {
    let name = StringName::from(METADATA);
    collider.has_meta(&name).then(|| collider.get_meta(&name).try_to().ok())?
}
