//! `KCCHitbox`: a shape that shots meet where the shooter saw it.

use std::rc::{Rc, Weak};

use godot::classes::notify::Node3DNotification;
use godot::classes::{Area3D, IArea3D};
use godot::prelude::*;

use crate::binding::Entities;
use crate::engine::log;
use crate::engine::threads::GAME;
use crate::runner::entities::add_hitbox;

/// A part of a character, an entity or any other node that can be shot, and that blocks nobody.
///
/// Give it collision shapes as you would any area. It may be under a BoneAttachment3D. The server remembers where it has
/// been, and `cast_ray_as_seen` meets it where the shooter saw it. Nothing of it is sent.
#[derive(GodotClass)]
#[class(base = Area3D)]
pub struct KCCHitbox {
    entities: Weak<Entities>,
    base: Base<Area3D>,
}

#[godot_api]
impl IArea3D for KCCHitbox {
    fn init(base: Base<Area3D>) -> Self {
        // The engine would otherwise look for its overlaps in every step.
        let mut node = base.to_init_gd();
        node.set_monitoring(false);
        node.set_monitorable(false);
        Self { entities: Weak::new(), base }
    }

    fn on_notification(&mut self, what: Node3DNotification) {
        if what == Node3DNotification::ENTER_TREE {
            let (_guard, node) = (GAME.enter(), self.to_gd());
            let added = add_hitbox(node.clone().upcast()).inspect_err(|problem| log::error(&node, problem));
            self.entities = added.ok().flatten().as_ref().map(Rc::downgrade).unwrap_or_default();
        } else if what == Node3DNotification::EXIT_TREE {
            let _guard = GAME.enter();
            if let Some(entities) = std::mem::take(&mut self.entities).upgrade() {
                entities.hitboxes.remove(self.base().instance_id());
            }
        }
    }
}
