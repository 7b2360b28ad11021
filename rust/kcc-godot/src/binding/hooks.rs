//! Calling the node's hooks, and showing them and its processors to the core.

use std::rc::Rc;

use godot::prelude::*;
use kcc_core::character::InputDraft;
use kcc_core::data::InteractionKind;
use kcc_core::{Behavior, BodyId, Character, Name, Processor, Update, World};

use super::body::engine_delta;
use super::{Binding, Parts};
use crate::engine::convert::object_of;
use crate::script::NodeScript;

impl Binding {
    pub(super) fn script(&self) -> Rc<NodeScript> {
        self.scripts.node_script(&self.node, &self.options)
    }

    /// The input that the commands, `_gather_input` and the project's actions make up.
    pub(super) fn draft_input(&self, is_tick: bool) -> InputDraft {
        let mut draft = self.gather();
        self.actions.add_to(&mut draft.input, is_tick, &self.scripts, &self.log);
        draft
    }

    fn gather(&self) -> InputDraft {
        let (script, draft) = (self.script(), self.character.borrow().draft_input());
        let Some(method) = &script.gather_input else { return draft };
        let (look, direction, input) = (draft.look, draft.input.direction, self.scripts.gathered_input());
        script.call(method, &[input.holding(draft)]);

        // The hook may have given commands instead of filling in the input.
        let (mut draft, commanded) = (input.draft(), self.character.borrow().draft_input());
        if draft.look == look {
            draft.look = commanded.look;
        }
        if draft.input.direction == direction {
            draft.input.direction = commanded.input.direction;
        }
        draft
    }

    /// The game's own logic, once an update has begun: gives the node that update's state, and calls `_tick`.
    pub(super) fn run_logic(&self, script: &NodeScript) {
        // Another character's hook may have moved this node since the frame began.
        self.read_node(Parts::TRANSFORM | Parts::BODY);
        self.write_parts(Parts::LAYERS | Parts::VARIABLES | Parts::LOCKS);
        if script.tick.is_some() {
            self.call_tick_hook(script, script.tick.as_ref());
            self.read_node(Parts::LOCKS);
        }
    }

    /// Calls a hook that takes the input and the time.
    fn call_tick_hook(&self, script: &NodeScript, method: Option<&StringName>) {
        let Some(method) = method.filter(|_| self.life.is_spawned()) else { return };
        let (input, seconds) = {
            let character = self.character.borrow();
            let seconds = character.data().update_delta_time;
            let seconds = if self.character_body.is_on() { engine_delta(seconds) } else { seconds.into() };
            (self.scripts.applied_input(&character), seconds.to_variant())
        };
        self.run_hook(script, method, || script.call(method, &[input, &seconds]));
    }

    /// Runs a hook of the simulation. It may read and write the node's transform and layers, which are those of the
    /// running update even in a resimulation, and it is watched for changes to the node's other variables.
    pub(super) fn run_hook<T>(&self, script: &NodeScript, name: &StringName, hook: impl FnOnce() -> T) -> T {
        self.write_parts(Parts::TRANSFORM | Parts::BODY);
        let result = script.watching(name, hook);
        self.read_node(Parts::TRANSFORM | Parts::LAYERS | Parts::BODY);
        result
    }

    /// Runs a part of the core that may call scripts.
    pub(super) fn with_hooks<T>(&self, world: &World, run: impl FnOnce(&mut Character, &Hooks) -> T) -> T {
        let hooks = Hooks { binding: self, world, script: self.script() };
        // Looking at a processor's script may run it, which must happen while the character is in its cell.
        self.processors.local(&self.options);
        self.character.take_out(|character| run(character, &hooks))
    }
}

/// A binding's scripts, as the core sees them during one update.
pub(super) struct Hooks<'a> {
    binding: &'a Binding,
    world: &'a World,
    script: Rc<NodeScript>,
}

impl Behavior for Hooks<'_> {
    fn tick(&self, update: &mut Update) {
        if self.binding.life.is_spawned() {
            self.binding.character.lend(update.character, || self.binding.run_logic(&self.script));
        }
    }

    fn makes_moves(&self) -> bool {
        true
    }

    fn after_move(&self, update: &mut Update) {
        if let Some(method) = &self.script.tick_after_move {
            self.binding
                .character
                .lend(update.character, || self.binding.call_tick_hook(&self.script, Some(method)));
        }
    }

    fn save(&self, character: &mut Character) {
        if self.binding.life.is_spawned() && !self.script.properties.is_empty() {
            self.binding.character.lend(character, || self.binding.read_node(Parts::VARIABLES));
        }
        if self.binding.trial.borrow().is_some() {
            self.binding.character.lend(character, || self.binding.end_trial());
        }
    }

    fn local_processors(&self, visit: &mut dyn FnMut(Rc<dyn Processor>)) {
        self.binding
            .processors
            .local(&self.binding.options)
            .iter()
            .for_each(|processor| visit(processor.clone()));
    }

    fn processor(&self, kind: InteractionKind, name: &Name) -> Option<Rc<dyn Processor>> {
        let Binding { processors, modifiers, log, .. } = self.binding;
        if kind != InteractionKind::Modifier {
            return Some(processors.of_collision(name, self.world)?);
        }
        let resource = modifiers.find(name);
        if resource.is_none() {
            let problem =
                format!("the server added the modifier {name}, but this project has no such KCCProcessor");
            log.warn_once(name.as_str(), problem);
        }
        Some(processors.of_interaction(kind, name, resource)?)
    }

    fn former_processor(&self, name: &Name, id: u64) -> Option<Rc<dyn Processor>> {
        Some(self.binding.processors.former(name, id, self.world)?)
    }

    fn filters_collisions(&self) -> bool {
        self.script.collides_with.is_some()
    }

    fn collides_with(&self, character: &mut Character, body: BodyId) -> bool {
        let collider = self.world.body(body).and_then(|body| object_of(body.tag));
        let Some((method, collider)) = self.script.collides_with.as_ref().zip(collider) else { return true };
        let answer =
            self.binding.character.lend(character, || self.script.call(method, &[&collider.to_variant()]));
        answer.try_to().unwrap_or(true)
    }
}
