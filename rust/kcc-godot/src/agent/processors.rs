//! The script processors of one character.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

use godot::prelude::*;
use kcc_core::character::Pass;
use kcc_core::data::{Interaction, InteractionKind, Key, Shared, Value};
use kcc_core::{Character, Name, Processor, Role, Stage, Update, World};

use super::Agent;
use super::hooks::call;
use crate::convert::object_of;
use crate::node::KinematicCharacterController;
use crate::scripting::{Hook, KCCProcessor, Survey, View, carried_processor};

/// How many processors of past interactions are remembered. A rollback may need one whose carrier has been freed.
pub(super) const REMEMBERED: usize = 64;

/// A processor resource as it runs on one character.
pub(super) struct Bound {
    agent: Weak<Agent>,
    resource: Gd<KCCProcessor>,
    survey: Rc<Survey>,
    priority: i32,
    /// The prefix of its variables in the state.
    owner: Key,
    /// The tag of the body that carries it, or 0.
    carrier: Cell<u64>,
    /// The collision to end, once its carrier has been given another processor.
    replaced: RefCell<Option<Name>>,
}

#[derive(Default)]
pub(super) struct Processors {
    local: RefCell<Option<Rc<[Rc<Bound>]>>>,
    /// Those of collisions and modifiers, oldest first.
    met: RefCell<Vec<(InteractionKind, Name, Rc<Bound>)>>,
    /// The interactions that the last tick left.
    running: RefCell<Shared<Interaction>>,
}

impl Processors {
    pub fn reset(&self) {
        self.local.take();
        self.met.take();
        self.running.take();
    }

    /// Takes out the variables of interactions that have ended, so that each starts afresh. A processor that is
    /// putting off its start keeps them for as long as its carrier is touched.
    pub fn end_update(&self, character: &mut Character, world: &World) {
        if character.pass() != Some(Pass::Render) {
            self.running.replace(character.fixed.state.interactions.clone());
        }
        let (met, data) = (self.met.borrow(), character.data_mut());
        for (kind, name, bound) in met.iter().filter(|met| !met.2.survey.properties.is_empty()) {
            let is_touched = || data.hits.iter().any(|&hit| world.name(hit) == Some(name));
            let has_ended = data.state.targets(*kind).all(|target| target != name);
            if has_ended && (bound.replaced.borrow().is_some() || !is_touched()) {
                let is_own = |key| bound.survey.properties.keys(bound.owner).any(|own| own == key);
                data.state.variables.retain(|(key, _)| !is_own(*key));
            }
        }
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
        let is_modifier = kind == InteractionKind::Modifier;
        let body = world.find(name).filter(|_| !is_modifier).and_then(|body| world.body(body));
        let carrier = body.map_or(0, |body| body.tag);
        let resource = if is_modifier {
            self.find_modifier(name)
        } else {
            object_of(carrier).and_then(|collider| carried_processor(&collider))
        };
        let Processors { met, running, .. } = &self.scripts.processors;
        let known = met.borrow().iter().find(|met| met.0 == kind && met.1 == *name).map(|met| met.2.clone());
        let is_running = || running.borrow().iter().any(|entry| entry.kind == kind && entry.target == *name);
        let bound = match (known, resource) {
            (known, None) => known?,
            (Some(known), Some(resource)) if known.resource == resource => {
                known.replaced.take();
                known
            }
            // The old processor exits before the new one enters.
            (Some(known), Some(_)) if !is_modifier && is_running() => {
                known.replaced.replace(Some(name.clone()));
                known
            }
            (_, Some(resource)) => {
                let (bound, mut list) = (self.bind(resource, name.as_str()), met.take());
                list.retain(|met| met.0 != kind || met.1 != *name);
                list.drain(..list.len().saturating_sub(REMEMBERED));
                list.push((kind, name.clone(), bound.clone()));
                met.replace(list);
                bound
            }
        };
        bound.carrier.set(carrier);
        Some(bound)
    }

    /// This character's value of a processor's networked property, if it has one of its own.
    pub fn processor_property(&self, resource: &Gd<KCCProcessor>, name: &str) -> Option<Value> {
        let (character, local) = (self.character.borrow(), self.scripts.processors.local.borrow());
        let data = if self.current_view() == View::Fixed { &character.fixed } else { &character.render };
        let met = self.scripts.processors.met.borrow();
        let bounds = local.iter().flat_map(|local| local.iter()).chain(met.iter().map(|met| &met.2));
        bounds
            .filter(|bound| bound.resource == *resource)
            .find_map(|bound| data.state.variable(bound.owner.then(name)).cloned())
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
            carrier: Cell::default(),
            replaced: RefCell::default(),
        })
    }
}

impl Bound {
    /// Calls a hook, if the script has it, with this character's values in the networked properties.
    fn call(&self, hook: Hook, character: &mut Character) -> Option<Variant> {
        let (_, method) = self.survey.hooks.iter().find(|known| known.0 == hook)?;
        let agent = self.agent.upgrade().filter(|agent| agent.is_seated())?;
        let (properties, object) = (&self.survey.properties, self.resource.clone().upcast::<Object>());
        let variables = character.data().state.variables.clone();
        let script = || {
            let node = agent.node.clone().cast::<KinematicCharacterController>();
            let arguments = [node.to_variant(), node.bind().view(agent.current_view()).to_variant()];
            self.resource.clone().bind_mut().carrier = self.carrier.get();
            properties.distrust();
            properties.load(&object, self.owner, &variables);
            let answer = properties.watching(&object, method, || call(&object, method, &arguments));
            properties.save(&object, self.owner, |key, value| {
                agent.character.borrow_mut().data_mut().state.set_variable(key, value)
            });
            self.resource.clone().bind_mut().carrier = 0;
            answer
        };
        Some(match hook {
            // It only draws, so the node keeps its drawn pose and may change what it likes.
            Hook::Interpolate => agent.lend(character, script),
            _ => agent.run_hook(character, method, script),
        })
    }

    fn has_carrier(&self) -> bool {
        KCCProcessor::collider_of(self.carrier.get()).is_some()
    }

    /// Variables are filed under the carrier's path, so with a made-up name no two peers would agree on them.
    fn check_carrier_name(&self, update: &Update) {
        let is_predicted = matches!(update.character.role(), Role::Owner | Role::Remote);
        let name = update.carrier.and_then(|body| update.world.name(body)).filter(|name| !name.is_stable());
        if let Some((name, agent)) = name.zip(self.agent.upgrade())
            && is_predicted
            && !self.survey.properties.is_empty()
        {
            agent.warn_once(format!(
                "{name} carries a processor with networked_properties, but its path differs between peers. \
                 Give it and its parents names."
            ));
        }
    }

    /// Asks first, if there is a carrier to wait for, and then calls the hook.
    fn call_if(&self, question: Hook, hook: Hook, character: &mut Character) -> bool {
        let agrees = !self.has_carrier()
            || self.call(question, character).is_none_or(|answer| answer.try_to().unwrap_or(true));
        if agrees {
            self.call(hook, character);
        }
        agrees
    }
}

impl Processor for Bound {
    fn priority(&self) -> i32 {
        self.priority
    }

    fn run(&self, stage: Stage, update: &mut Update) {
        self.call(Hook::Stage(stage), update.character);
    }

    fn enter(&self, update: &mut Update) -> bool {
        // An earlier hook may have freed the carrier, as when two characters reach a pick-up in one tick.
        let is_gone = update.carrier.is_some() && !self.has_carrier() || self.replaced.borrow().is_some();
        self.check_carrier_name(update);
        !is_gone && self.call_if(Hook::CanEnter, Hook::Enter, update.character)
    }

    fn stay(&self, update: &mut Update) {
        let Some(name) = self.replaced.borrow().clone() else {
            return drop(self.call(Hook::Stay, update.character));
        };
        self.call(Hook::Exit, update.character);
        update.character.set_interaction(InteractionKind::Collision, name, false);
    }

    fn exit(&self, update: &mut Update) -> bool {
        self.call_if(Hook::CanExit, Hook::Exit, update.character)
    }

    fn interpolate(&self, character: &mut Character) {
        self.call(Hook::Interpolate, character);
    }
}
