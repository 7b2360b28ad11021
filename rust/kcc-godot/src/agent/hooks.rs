//! The node's own script: `_gather_input`, `_tick`, `_collides_with` and its networked properties.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use godot::classes::InputEvent;
use godot::prelude::*;
use kcc_core::character::{InputDraft, Pose};
use kcc_core::data::{InteractionKind, Key};
use kcc_core::{Behavior, BodyId, Character, Name, Processor, Update, World};

use super::Agent;
use super::modifiers::Modifiers;
use super::processors::Processors;
use crate::convert::object_of;
use crate::report;
use crate::scripting::{InputHandle, Properties};

/// The node's variables have no prefix in the state; those of processors have.
const NODE: Key = Key::of("");

/// What has been found out about the node's script.
pub(super) struct Survey {
    object: Gd<Object>,
    gather_input: Option<StringName>,
    tick: Option<StringName>,
    collides_with: Option<StringName>,
    has_script: bool,
    properties: Properties,
}

#[derive(Default)]
pub struct Scripts {
    pub(super) processors: Processors,
    pub(super) modifiers: Modifiers,
    survey: RefCell<Option<Rc<Survey>>>,
    /// Whether the survey found nothing that an update would have to call.
    is_plain: Cell<Option<bool>>,
    gathered: OnceCell<InputHandle>,
    applied: OnceCell<InputHandle>,
}

impl Scripts {
    /// The script or the node's options have changed.
    pub fn invalidate(&self) {
        self.survey.take();
        self.is_plain.take();
    }

    pub(super) fn spawn(&self) {
        self.processors.reset();
        self.invalidate();
    }

    /// The running update's input, as a hook reads it.
    pub fn applied_input(&self, character: &Character) -> &Variant {
        let draft = InputDraft::finished(character.input.clone(), character.data().state.look);
        self.applied.get_or_init(InputHandle::default).holding(draft)
    }

    /// Whether `_gather_input` has used a button named after one of the event's actions.
    pub fn listens_to(&self, event: &Gd<InputEvent>) -> bool {
        self.gathered.get().is_some_and(|input| input.listens_to(event))
    }
}

impl Agent {
    /// Looks at the script when it is first needed, which is after `_ready`.
    fn survey(&self) -> Rc<Survey> {
        if let Some(survey) = &*self.scripts.survey.borrow() {
            return survey.clone();
        }
        let (object, options) = (self.node.clone().upcast::<Object>(), self.options.borrow().clone());
        let method = |name: &str| object.has_method(name).then(|| StringName::from(name));
        let survey = Rc::new(Survey {
            gather_input: method("_gather_input"),
            tick: method("_tick"),
            collides_with: method("_collides_with"),
            has_script: object.get_script().is_some(),
            properties: Properties::new(
                &object,
                &options.networked_properties,
                &options.unnetworked_properties,
            ),
            object,
        });
        self.scripts.survey.replace(Some(survey.clone()));
        survey
    }

    /// Whether an update needs no script, for as long as it meets no processor.
    pub(super) fn is_plain(self: &Rc<Self>) -> bool {
        self.scripts.is_plain.get().unwrap_or_else(|| {
            let survey = self.survey();
            let is_plain = survey.tick.is_none()
                && survey.collides_with.is_none()
                && survey.properties.is_empty()
                && self.local_processors().is_empty()
                && self.recorders.is_empty()
                && !self.options.borrow().sync_test;
            self.scripts.is_plain.set(Some(is_plain));
            is_plain
        })
    }

    /// Whether the node may have a script, which a write to its transform could notify.
    pub(super) fn may_have_script(&self) -> bool {
        self.scripts.survey.borrow().as_ref().is_none_or(|survey| survey.has_script)
    }

    /// The input that the commands and `_gather_input` make up.
    pub(super) fn draft_input(&self) -> InputDraft {
        let (survey, draft) = (self.survey(), self.character.borrow().draft_input());
        let Some(method) = &survey.gather_input else { return draft };
        let (look, direction) = (draft.look, draft.input.direction);
        let input = self.scripts.gathered.get_or_init(InputHandle::default);
        call(&survey.object, method, std::slice::from_ref(input.holding(draft)));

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

    /// Reads the networked properties as scripts have left them. On the server, that is the state from now on.
    pub(super) fn capture_properties(&self) {
        let survey = self.survey();
        let is_authority = self.character.borrow().role().has_state_authority();
        survey.properties.save(&survey.object, NODE, |key, value| {
            !is_authority || self.character.borrow_mut().fixed.state.set_variable(key, value)
        });
    }

    /// Gives the networked properties their values in the fixed data, or in the running update's.
    pub(super) fn load_properties(&self) {
        let survey = self.survey();
        if !survey.properties.is_empty() {
            let variables = self.character.borrow().data().state.variables.clone();
            survey.properties.load(&survey.object, NODE, &variables);
        }
    }

    /// The same, after scripts may have written to them.
    pub(super) fn revert_properties(&self) {
        // Until the first snapshot there is nothing to revert to.
        if !self.character.borrow().fixed.state.variables.is_empty() {
            self.survey().properties.distrust();
            self.load_properties();
        }
    }

    /// The name of a networked property of the node.
    pub(super) fn property_name(&self, key: Key) -> Option<String> {
        self.survey().properties.name_of(NODE, key)
    }

    /// Runs a hook of the simulation. It may read and write the node's transform and layers, which are those of the
    /// running update even in a resimulation, and it is watched for changes to the node's other variables.
    pub(super) fn run_hook<T>(
        &self,
        character: &mut Character,
        hook: &StringName,
        script: impl FnOnce() -> T,
    ) -> T {
        let (survey, state) = (self.survey(), &character.data().state);
        let pose = Pose { position: state.position, rotation: state.rotation() };
        self.lend(character, || {
            self.write_pose(pose);
            let result = survey.properties.watching(&survey.object, hook, script);
            self.adopt_transform();
            self.pull_layers();
            result
        })
    }

    /// Runs a script with the character in the place where the node's methods look for it.
    pub(super) fn lend<T>(&self, character: &mut Character, script: impl FnOnce() -> T) -> T {
        std::mem::swap(character, &mut self.character.borrow_mut());
        let result = script();
        std::mem::swap(character, &mut self.character.borrow_mut());
        result
    }
}

/// Calls a script's method. The engine has already reported a script's own errors; this reports a wrong signature.
pub(super) fn call(object: &Gd<Object>, method: &StringName, arguments: &[Variant]) -> Variant {
    if !object.is_instance_valid() {
        return Variant::nil();
    }
    object.clone().try_call(method, arguments).unwrap_or_else(|error| {
        report::error(object, format!("{method} cannot be called: {error}"));
        Variant::nil()
    })
}

/// An agent's scripts, as the core sees them during one update.
pub(super) struct Hooks<'a> {
    agent: &'a Rc<Agent>,
    world: &'a World,
    survey: Rc<Survey>,
}

impl<'a> Hooks<'a> {
    pub fn new(agent: &'a Rc<Agent>, world: &'a World) -> Self {
        Self { agent, world, survey: agent.survey() }
    }
}

impl Behavior for Hooks<'_> {
    fn load(&self, character: &mut Character) {
        if self.agent.is_seated() {
            self.agent.lend(character, || {
                // Another character's hook may have moved this node since the frame began.
                self.agent.adopt_transform();
                self.agent.check_given_modifier();
                self.agent.load_properties();
                self.agent.push_layers();
            });
        }
    }

    fn tick(&self, update: &mut Update) {
        let (agent, Survey { object, tick, .. }) = (self.agent, &*self.survey);
        let Some(method) = tick.as_ref().filter(|_| agent.is_seated()) else { return };
        let (input, data) = (agent.scripts.applied_input(update.character), update.character.data());
        let arguments = [input.clone(), f64::from(data.update_delta_time).to_variant()];
        agent.run_hook(update.character, method, || call(object, method, &arguments));
    }

    fn save(&self, character: &mut Character) {
        let (agent, survey) = (self.agent, &self.survey);
        agent.scripts.processors.end_update(character, self.world);
        agent.scripts.modifiers.end_update();
        agent.lend(character, || {
            survey.properties.save(&survey.object, NODE, |key, value| {
                agent.character.borrow_mut().data_mut().state.set_variable(key, value)
            });
        });
    }

    fn local_processors(&self, visit: &mut dyn FnMut(Rc<dyn Processor>)) {
        self.agent.local_processors().iter().for_each(|processor| visit(processor.clone()));
    }

    fn processor(&self, kind: InteractionKind, name: &Name) -> Option<Rc<dyn Processor>> {
        Some(self.agent.interaction_processor(kind, name, self.world)?)
    }

    fn filters_collisions(&self) -> bool {
        self.survey.collides_with.is_some()
    }

    fn collides_with(&self, character: &mut Character, body: BodyId) -> bool {
        let collider = self.world.body(body).and_then(|body| object_of(body.tag));
        let Some((method, collider)) = self.survey.collides_with.as_ref().zip(collider) else { return true };
        let answer =
            self.agent.lend(character, || call(&self.survey.object, method, &[collider.to_variant()]));
        answer.try_to().unwrap_or(true)
    }
}
