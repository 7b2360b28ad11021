//! The objects through which a character talks to its scripts, each made when it is first needed.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use godot::classes::{AnimatableBody3D, InputEvent};
use godot::prelude::*;
use kcc_core::Character;
use kcc_core::cache::prefetch;
use kcc_core::character::InputDraft;
use kcc_core::data::Key;

use super::{Options, View};
use crate::engine::log::Log;
use crate::script::{InputHandle, NodeScript};

/// The hooks that are called for one character after another.
#[derive(Clone, Copy, PartialEq)]
pub enum Hook {
    GatherInput,
    Tick,
}

pub struct Scripts {
    log: Arc<Log>,
    node_script: RefCell<Option<Rc<NodeScript>>>,
    is_plain: Cell<bool>,
    gathered: OnceCell<InputHandle>,
    applied: OnceCell<InputHandle>,
    /// The node's `fixed_data` and `render_data`. They refer to the binding, so they are let go on despawning.
    data: RefCell<[Option<Variant>; 2]>,
}

impl Scripts {
    pub(super) fn new(log: Arc<Log>) -> Self {
        let (node_script, is_plain, gathered, applied, data) = Default::default();
        Self { log, node_script, is_plain, gathered, applied, data }
    }

    /// The script or the node's options have changed.
    pub fn invalidate(&self) {
        self.node_script.take();
        self.is_plain.set(false);
    }

    pub(super) fn release_data(&self) {
        self.data.take();
    }

    /// The node's own script, which is first looked at after `_ready`.
    pub(super) fn node_script(
        &self,
        node: &Gd<AnimatableBody3D>,
        options: &RefCell<Options>,
    ) -> Rc<NodeScript> {
        if let Some(script) = &*self.node_script.borrow() {
            return script.clone();
        }
        let Options { networked_properties, unnetworked_properties, .. } = options.borrow().clone();
        let (object, log) = (node.clone().upcast(), self.log.clone());
        let script = Rc::new(NodeScript::new(object, log, &networked_properties, &unnetworked_properties));
        self.node_script.replace(Some(script.clone()));
        self.is_plain.set(!script.is_attached && script.properties.is_empty());
        script
    }

    /// Whether the node is known to have no script and no networked property. A crowd's passes ask this first, as the
    /// script's description is elsewhere in memory.
    pub fn is_plain(&self) -> bool {
        self.is_plain.get()
    }

    /// Starts to bring what a hook needs into the cache.
    #[inline]
    pub(super) fn prefetch(&self, hook: Hook) {
        self.node_script.borrow().as_deref().into_iter().for_each(prefetch);
        let input = if hook == Hook::Tick { &self.applied } else { &self.gathered };
        input.get().into_iter().for_each(InputHandle::prefetch);
    }

    /// The input that `_gather_input` fills in.
    pub(super) fn gathered_input(&self) -> &InputHandle {
        self.gathered.get_or_init(|| InputHandle::new(self.log.clone()))
    }

    /// The running update's input, as a hook reads it.
    pub fn applied_input(&self, character: &Character) -> &Variant {
        let draft = InputDraft::finished(character.input.clone(), character.data().state.look);
        self.applied.get_or_init(|| InputHandle::new(self.log.clone())).holding(draft)
    }

    pub(super) fn has_applied_input(&self) -> bool {
        self.applied.get().is_some()
    }

    /// The actions that hooks have asked about, but for the first so many.
    pub(super) fn asked_actions_after(&self, count: usize) -> Vec<(StringName, Key)> {
        self.applied.get().map(|input| input.actions_after(count)).unwrap_or_default()
    }

    pub(super) fn gathers_button(&self, key: Key) -> bool {
        self.gathered.get().is_some_and(|input| input.has_used(key))
    }

    /// Whether `_gather_input` has used a button named after one of the event's actions.
    pub fn listens_to(&self, event: &Gd<InputEvent>) -> bool {
        self.gathered.get().is_some_and(|input| input.listens_to(event))
    }

    /// The `KCCData` that a processor is handed.
    pub(super) fn data(&self, node: &Gd<AnimatableBody3D>, view: View) -> Variant {
        let known = self.data.borrow()[view as usize].clone();
        known.unwrap_or_else(|| {
            let data = node.get(if view == View::Fixed { "fixed_data" } else { "render_data" });
            self.data.borrow_mut()[view as usize].insert(data).clone()
        })
    }
}
