//! `KCCBodySync`: keeps a RigidBody3D in step for every player.

use godot::classes::notify::Node3DNotification;
use godot::classes::{Engine, INode3D, RigidBody3D};
use godot::prelude::*;
use kcc_core::entity::Role;

use super::shared_methods::set_visibility_for;
use crate::binding::{EntityBinding, Shared};
use crate::engine::log;
use crate::runner::entities;

const NO_BODY: &str = "KCCBodySync does nothing here. Make it a child of a RigidBody3D.";
const SECOND: &str = "This RigidBody3D already has a KCCBodySync. Remove one.";

/// Keeps its parent RigidBody3D in step for every player. It has nothing to set.
///
/// The server's physics decides where the body is. A client predicts it while its own player is near enough to touch it or
/// has just kicked it, and otherwise shows it as it does the other players. The body needs the same path on every peer.
#[derive(GodotClass)]
#[class(tool, init, base = Node3D)]
pub struct KCCBodySync {
    /// The binding, and the body that it is for.
    bound: Option<(Shared<EntityBinding>, InstanceId)>,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for KCCBodySync {
    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            _ if Engine::singleton().is_editor_hint() => {}
            Node3DNotification::ENTER_TREE => self.enter(),
            Node3DNotification::EXIT_TREE => {
                // Giving the body its settings back notifies this node.
                let (bound, _guard) = (self.bound.clone(), self.base_mut());
                bound.iter().for_each(|bound| bound.0.with(|binding| binding.exit(false)));
            }
            // The engine moves the body, and this is how a resting one is heard of at once and for nothing.
            Node3DNotification::TRANSFORM_CHANGED => self.with(EntityBinding::touch),
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.body().err().into_iter().map(GString::from).collect()
    }
}

#[godot_api]
impl KCCBodySync {
    /// Whether this is a client that simulates the body ahead of the server just now.
    #[func]
    fn is_predicted(&self) -> bool {
        self.with(|binding| binding.entity.borrow().is_steered())
    }

    /// Whether this machine knows where the server has the body. On a client it is false before the first snapshot, and
    /// while the body is hidden from that client or out of range. The client's own physics then moves it.
    #[func]
    fn is_in_view(&self) -> bool {
        self.with(|binding| binding.entity.borrow().role() != Role::Unknown)
    }

    /// On the server: stops telling a peer where the body is, or starts again.
    #[func]
    fn set_visibility_for(&self, peer: i64, visible: bool) {
        if self.bound.is_none() {
            log::error(
                &self.to_gd(),
                "set_visibility_for needs the KCCBodySync to be in the tree, under its body",
            );
        }
        self.with(|binding| {
            set_visibility_for(&binding.visibility, &binding.log, peer, visible);
            binding.touch();
        });
    }
}

impl KCCBodySync {
    /// The body that it is to keep in step, or why there is none.
    fn body(&self) -> Result<Gd<RigidBody3D>, &'static str> {
        let body =
            self.base().get_parent().and_then(|it| it.try_cast::<RigidBody3D>().ok()).ok_or(NO_BODY)?;
        let first = body.get_children().iter_shared().find(|child| child.is_class("KCCBodySync"));
        let is_first = first.is_none_or(|first| first.instance_id() == self.base().instance_id());
        is_first.then_some(body).ok_or(SECOND)
    }

    fn enter(&mut self) {
        let body = match self.body() {
            Ok(body) => body,
            Err(problem) => {
                self.bound = None;
                return godot_warn!("{}: {problem}", log::label(&self.to_gd()));
            }
        };
        self.base_mut().set_notify_transform(true);
        let id = body.instance_id();
        let kept = self.bound.take().filter(|bound| bound.1 == id);
        let bound = kept.unwrap_or_else(|| (Shared::new(id, |log| EntityBinding::of_body(body, log)), id));
        self.bound.insert(bound).0.join_game(entities::enter_tree);
    }

    fn with<T: Default>(&self, action: impl FnOnce(&EntityBinding) -> T) -> T {
        self.bound.as_ref().map(|bound| bound.0.with(|binding| action(binding))).unwrap_or_default()
    }
}
