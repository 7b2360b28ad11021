//! The script processors of one character.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use godot::prelude::*;
use kcc_core::data::{InteractionKind, Key};
use kcc_core::{Character, Name, Processor, Stage, State, Update, World};

use super::Agent;
use super::hooks::{Scripts, call};
use crate::convert::object_of;
use crate::node::KinematicCharacterController;
use crate::scripting::{Hook, KCCProcessor, Survey, carried_processor};

/// How many processors of past interactions are remembered. A rollback may need one whose carrier has been freed.
const REMEMBERED: usize = 64;

/// A processor resource as it runs on one character.
pub(super) struct Bound {
    agent: Weak<Agent>,
    resource: Gd<KCCProcessor>,
    survey: Rc<Survey>,
    priority: i32,
    /// The prefix of its variables in the state.
    owner: Key,
}

#[derive(Default)]
pub(super) struct Processors {
    local: RefCell<Option<Rc<[Rc<Bound>]>>>,
    /// Those of collisions and modifiers, oldest first.
    met: RefCell<Vec<(InteractionKind, Name, Rc<Bound>)>>,
    /// The resources that were given to `add_modifier` on this machine, which need not be files.
    modifiers: RefCell<Vec<(Name, Gd<KCCProcessor>)>>,
}

impl Processors {
    pub fn reset(&self) {
        self.local.take();
        self.met.take();
    }

    /// Takes out of a state the variables of interactions that have ended, so that each starts afresh.
    pub fn drop_ended_variables(&self, state: &mut State) {
        for (kind, name, bound) in self.met.borrow().iter().filter(|met| !met.2.survey.properties.is_empty())
        {
            if state.targets(*kind).all(|target| target != name) {
                state
                    .variables
                    .retain(|(key, _)| bound.survey.properties.keys(bound.owner).all(|own| own != *key));
            }
        }
    }
}

impl Scripts {
    /// Remembers a modifier, and returns its name.
    pub fn adopt_modifier(&self, resource: Gd<KCCProcessor>) -> Name {
        let name = KCCProcessor::modifier_name(&resource);
        let mut modifiers = self.processors.modifiers.take();
        modifiers.retain(|known| known.0 != name);
        modifiers.drain(..modifiers.len().saturating_sub(REMEMBERED));
        modifiers.push((name.clone(), resource));
        self.processors.modifiers.replace(modifiers);
        name
    }

    /// The modifier of this name: the one given on this machine, or else the project's.
    pub fn modifier(&self, name: &Name) -> Option<Gd<KCCProcessor>> {
        let known = self
            .processors
            .modifiers
            .borrow()
            .iter()
            .find(|known| known.0 == *name)
            .map(|known| known.1.clone());
        known.or_else(|| {
            KCCProcessor::load_modifier(name).inspect(|resource| drop(self.adopt_modifier(resource.clone())))
        })
    }
}

impl Agent {
    /// The processors that `processors` held when the character's life began.
    pub(super) fn local_processors(self: &Rc<Self>) -> Rc<[Rc<Bound>]> {
        if let Some(local) = &*self.scripts.processors.local.borrow() {
            return local.clone();
        }
        let resources = self.options.borrow().processors.clone();
        let slots = resources.iter_shared().enumerate();
        let local: Rc<[_]> =
            slots.filter_map(|(slot, resource)| Some(self.bind(resource?, &slot.to_string()))).collect();
        self.scripts.processors.local.replace(Some(local.clone()));
        local
    }

    pub(super) fn interaction_processor(
        self: &Rc<Self>,
        kind: InteractionKind,
        name: &Name,
        world: &World,
    ) -> Option<Rc<Bound>> {
        let resource = match kind {
            InteractionKind::Modifier => self.scripts.modifier(name),
            _ => world.find(name).and_then(|body| carried_processor(&*object_of(world.body(body)?.tag)?)),
        };
        let met = &self.scripts.processors.met;
        let known = met.borrow().iter().rfind(|met| met.0 == kind && met.1 == *name).map(|met| met.2.clone());
        match (known, resource) {
            (Some(known), resource)
                if resource.as_ref().is_none_or(|resource| *resource == known.resource) =>
            {
                Some(known)
            }
            (_, Some(resource)) => {
                let (bound, mut list) = (self.bind(resource, name.as_str()), met.take());
                list.drain(..list.len().saturating_sub(REMEMBERED));
                list.push((kind, name.clone(), bound.clone()));
                met.replace(list);
                Some(bound)
            }
            (_, None) => {
                if kind == InteractionKind::Modifier {
                    self.warn_once(format!(
                        "the server added the modifier {name}, but this project has no such KCCProcessor"
                    ));
                }
                None
            }
        }
    }

    /// The name of a processor's networked property, with the processor's.
    pub(super) fn processor_property_name(self: &Rc<Self>, key: Key) -> Option<String> {
        let (local, met) = (self.local_processors(), self.scripts.processors.met.borrow());
        local.iter().chain(met.iter().map(|met| &met.2)).find_map(|bound| {
            let name = bound.survey.properties.name_of(bound.owner, key)?;
            Some(format!("{name} of {}", crate::report::label(&bound.resource)))
        })
    }

    fn bind(self: &Rc<Self>, resource: Gd<KCCProcessor>, label: &str) -> Rc<Bound> {
        let (survey, priority) = (KCCProcessor::survey(&resource), resource.bind().priority);
        Rc::new(Bound {
            agent: Rc::downgrade(self),
            resource,
            survey,
            priority,
            owner: Key::of(label).then(":"),
        })
    }
}

impl Bound {
    /// Calls a hook, if the script has it, with this character's values in the networked properties.
    fn call(&self, hook: Hook, character: &mut Character, carrier: u64) -> Option<Variant> {
        let (_, method) = self.survey.hooks.iter().find(|known| known.0 == hook)?;
        let agent = self.agent.upgrade().filter(|agent| agent.is_seated())?;
        let (properties, object) = (&self.survey.properties, self.resource.clone().upcast::<Object>());
        let variables = character.data().state.variables.clone();
        self.resource.clone().bind_mut().carrier = carrier;
        Some(agent.lend(character, || {
            let node = agent.node.clone().cast::<KinematicCharacterController>();
            let data = node.bind().view(agent.current_view());
            properties.distrust();
            properties.load(&object, self.owner, &variables);
            let answer = properties
                .watching(&object, method, || call(&object, method, &[node.to_variant(), data.to_variant()]));
            properties.save(&object, self.owner, |key, value| {
                agent.character.borrow_mut().data_mut().state.set_variable(key, value)
            });
            answer
        }))
    }

    fn call_in(&self, hook: Hook, update: &mut Update) -> Option<Variant> {
        let carrier = update.carrier.and_then(|body| update.world.body(body)).map_or(0, |body| body.tag);
        self.call(hook, update.character, carrier)
    }

    /// Asks first, if there is a carrier to wait for, and then calls the hook.
    fn call_if(&self, question: Hook, hook: Hook, update: &mut Update) -> bool {
        let agrees = update.carrier.is_none()
            || self.call_in(question, update).is_none_or(|answer| answer.try_to().unwrap_or(true));
        if agrees {
            self.call_in(hook, update);
        }
        agrees
    }
}

impl Processor for Bound {
    fn priority(&self) -> i32 {
        self.priority
    }

    fn run(&self, stage: Stage, update: &mut Update) {
        self.call_in(Hook::Stage(stage), update);
    }

    fn enter(&self, update: &mut Update) -> bool {
        self.call_if(Hook::CanEnter, Hook::Enter, update)
    }

    fn stay(&self, update: &mut Update) {
        self.call_in(Hook::Stay, update);
    }

    fn exit(&self, update: &mut Update) -> bool {
        self.call_if(Hook::CanExit, Hook::Exit, update)
    }

    fn interpolate(&self, character: &mut Character) {
        self.call(Hook::Interpolate, character, 0);
    }
}
