//! Hiding a character on a client until a snapshot has said where it is.

use std::cell::Cell;

use godot::classes::AnimatableBody3D;
use godot::prelude::*;
use kcc_core::Character;

/// Whether the addon has switched the node's `visible` off.
#[derive(Default)]
pub struct Concealment(Cell<bool>);

impl Concealment {
    /// Whether this machine has yet to learn where a character is.
    pub fn is_needed(character: &Character) -> bool {
        !character.role().has_state_authority() && character.history().latest_tick().is_none()
    }

    /// Hides the node. One that the game has hidden itself is left to the game.
    pub fn begin(&self, node: &Gd<AnimatableBody3D>) {
        if node.is_visible() {
            self.0.set(true);
            node.clone().hide();
        }
    }

    pub(super) fn is_on(&self) -> bool {
        self.0.get()
    }

    pub(super) fn end(&self, node: &Gd<AnimatableBody3D>) {
        if self.0.take() && node.is_instance_valid() {
            node.clone().show();
        }
    }
}
