//! The script processors of one character. The core decides when each enters and exits; this only finds and calls them.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

use godot::prelude::*;
use kcc_core::data::{Composite, InteractionKind, Key};
use kcc_core::{Character, Name, Processor, Role, Stage, State, Update, World};

use super::{Binding, Options};
use crate::engine::convert::{object_of, tag_of};
use crate::engine::log;
use crate::script::{Hook, ProcessorScript, carried_processor, collider_of};

/// How many processors of past interactions are remembered. A rollback may need one whose carrier has been freed.
pub(super) const REMEMBERED: usize = 64;

/// A processor resource as it runs on one character.
pub(super) struct Instance {
    binding: Weak<Binding>,
    script: ProcessorScript,
    /// The prefix of its variables in the state.
    prefix: Key,
    /// The tag of the body that carries it, or 0.
    carrier: Cell<u64>,
}

pub struct Processors {
    binding: Weak<Binding>,
    local: RefCell<Option<Rc<[Rc<Instance>]>>>,
    /// Those of collisions and modifiers, oldest first.
    cache: RefCell<Vec<(InteractionKind, Name, Rc<Instance>)>>,
}

impl Processors {
    pub(super) fn new(binding: Weak<Binding>) -> Self {
        Self { binding, local: RefCell::default(), cache: RefCell::default() }
    }

    pub(super) fn reset(&self) {
        self.local.take();
        self.cache.take();
    }

    /// The processors that `processors` held when the character's life began.
    pub(super) fn local(&self, options: &RefCell<Options>) -> Rc<[Rc<Instance>]> {
        if let Some(local) = &*self.local.borrow() {
            return local.clone();
        }
        let resources = options.borrow().processors.clone();
        let slots = resources.iter_shared().enumerate();
        let local: Rc<[_]> = slots
            .filter_map(|(slot, item)| self.instantiate(item.try_to().ok()?, &slot.to_string()))
            .collect();
        self.local.replace(Some(local.clone()));
        local
    }

    pub(super) fn has_local(&self, options: &RefCell<Options>) -> bool {
        let known = self.local.borrow().as_ref().map(|local| !local.is_empty());
        known.unwrap_or_else(|| !self.local(options).is_empty())
    }

    /// Whether one of the local processors has a hook for the dynamic velocity.
    pub(super) fn decide_dynamic_velocity(&self, options: &RefCell<Options>) -> bool {
        let has_hook = |item: Variant| {
            let script = item.try_to().ok().and_then(ProcessorScript::of);
            script.is_some_and(|script| script.method(Hook::Stage(Stage::DynamicVelocity)).is_some())
        };
        let resources = options.borrow().processors.clone();
        resources.iter_shared().any(has_hook)
    }

    /// The processor that the body of this name carries or, if it is gone, carried last.
    pub(super) fn of_collision(&self, name: &Name, world: &World) -> Option<Rc<Instance>> {
        let carrier = tag_named(name, world);
        let resource = object_of(carrier).and_then(|collider| carried_processor(&collider.try_cast().ok()?));
        self.of_interaction(InteractionKind::Collision, name, resource)
            .inspect(|found| found.carrier.set(carrier))
    }

    /// The instance of a resource for an interaction. With no resource, it is the last one that the interaction had.
    pub(super) fn of_interaction(
        &self,
        kind: InteractionKind,
        name: &Name,
        resource: Option<Gd<Resource>>,
    ) -> Option<Rc<Instance>> {
        let last = self.cached(kind, name, |_| true);
        let is_new = |resource: &Gd<Resource>| last.as_ref().is_none_or(|last| last.id() != tag_of(resource));
        let Some(resource) = resource.filter(is_new) else { return last };
        let (instance, mut cache) = (self.instantiate(resource, name.as_str())?, self.cache.take());
        cache.drain(..cache.len().saturating_sub(REMEMBERED));
        cache.push((kind, name.clone(), instance.clone()));
        self.cache.replace(cache);
        Some(instance)
    }

    /// The processor with this id, which the body of this name used to carry.
    pub(super) fn former(&self, name: &Name, id: u64, world: &World) -> Option<Rc<Instance>> {
        let found = self.cached(InteractionKind::Collision, name, |instance| instance.id() == id);
        found.inspect(|found| found.carrier.set(tag_named(name, world)))
    }

    /// A state's value of a processor's networked property, if it has one.
    pub fn variable(&self, resource: &Gd<Resource>, name: &str, state: &State) -> Option<Composite> {
        self.find_map(|instance| {
            (instance.id() == tag_of(resource)).then(|| state.composite(instance.prefix.then(name)))?
        })
    }

    /// The name of a processor's networked property, with the processor's.
    pub(super) fn variable_name(&self, key: Key) -> Option<String> {
        self.find_map(|Instance { script, prefix, .. }| {
            Some(format!(
                "{} of {}",
                script.info.properties.name_of(*prefix, key)?,
                log::label(&script.object)
            ))
        })
    }

    fn find_map<T>(&self, find: impl Fn(&Instance) -> Option<T>) -> Option<T> {
        let (local, cache) = (self.local.borrow(), self.cache.borrow());
        let all = local.iter().flat_map(|local| local.iter()).chain(cache.iter().map(|entry| &entry.2));
        all.into_iter().find_map(|instance| find(instance))
    }

    fn cached(
        &self,
        kind: InteractionKind,
        name: &Name,
        fits: impl Fn(&Instance) -> bool,
    ) -> Option<Rc<Instance>> {
        let cache = self.cache.borrow();
        cache
            .iter()
            .rfind(|entry| entry.0 == kind && entry.1 == *name && fits(&entry.2))
            .map(|entry| entry.2.clone())
    }

    fn instantiate(&self, resource: Gd<Resource>, label: &str) -> Option<Rc<Instance>> {
        let (script, prefix) = (ProcessorScript::of(resource)?, Key::of(label).then(":"));
        Some(Rc::new(Instance { binding: self.binding.clone(), script, prefix, carrier: Cell::default() }))
    }
}

fn tag_named(name: &Name, world: &World) -> u64 {
    world.find(name).and_then(|body| world.body(body)).map_or(0, |body| body.tag)
}

impl Instance {
    /// Calls a hook, if the script has it, with this character's values in the networked properties.
    fn call(&self, hook: Hook, character: &mut Character) -> Option<Variant> {
        let method = self.script.method(hook)?;
        let binding = self.binding.upgrade().filter(|binding| binding.life.is_spawned())?;
        let ProcessorScript { object, info, .. } = &self.script;
        let variables = character.data().state.variables.clone();
        let run = || {
            let arguments =
                [binding.node.to_variant(), binding.scripts.data(&binding.node, binding.current_view())];
            info.carrier.set(self.carrier.get());
            info.properties.invalidate();
            info.properties.load(object, self.prefix, &variables, binding.node.instance_id_unchecked());
            let answer = self.script.call(method, &arguments.each_ref());
            info.properties.save(object, self.prefix, |entries| {
                binding.character.borrow_mut().data_mut().state.set_entries(entries)
            });
            info.carrier.set(0);
            answer
        };
        Some(binding.character.lend(character, || match hook {
            // It only draws, so the node keeps its drawn pose and may change what it likes.
            Hook::Interpolate => run(),
            _ => binding.run_hook(&binding.script(), method, run),
        }))
    }

    fn has_carrier(&self) -> bool {
        collider_of(self.carrier.get()).is_some()
    }

    /// Variables are keyed by the carrier's path, so with a made-up name no two peers would agree on them.
    fn check_carrier_name(&self, update: &Update) {
        let is_predicted = matches!(update.character.role(), Role::Owner | Role::Remote);
        let name =
            update.carrier.and_then(|body| update.world.collider_name(body)).filter(|name| !name.is_stable());
        if let Some((name, binding)) = name.zip(self.binding.upgrade())
            && is_predicted
            && !self.script.info.properties.is_empty()
        {
            let problem = "carries a processor with networked_properties, but its path differs between peers";
            binding.log.warn_once(name.as_str(), format!("{name} {problem}. Give it and its parents names."));
        }
    }

    /// Calls a hook if its question agrees. The question is asked only while there is a carrier to wait for.
    fn call_if(&self, question: Hook, hook: Hook, character: &mut Character) -> bool {
        let agrees = !self.has_carrier()
            || self.call(question, character).is_none_or(|answer| answer.try_to().unwrap_or(true));
        if agrees {
            self.call(hook, character);
        }
        agrees
    }
}

impl Processor for Instance {
    fn priority(&self) -> i32 {
        self.script.priority
    }

    fn run(&self, stage: Stage, update: &mut Update) {
        self.call(Hook::Stage(stage), update.character);
    }

    fn enter(&self, update: &mut Update) -> bool {
        // An earlier hook may have freed the carrier, as when two characters reach a pick-up in one tick.
        let is_gone = update.carrier.is_some() && !self.has_carrier();
        self.check_carrier_name(update);
        !is_gone && self.call_if(Hook::CanEnter, Hook::Enter, update.character)
    }

    fn stay(&self, update: &mut Update) {
        self.call(Hook::Stay, update.character);
    }

    fn exit(&self, update: &mut Update) -> bool {
        self.call_if(Hook::CanExit, Hook::Exit, update.character)
    }

    fn end(&self, update: &mut Update) {
        self.call(Hook::Exit, update.character);
    }

    fn id(&self) -> u64 {
        tag_of(&self.script.object)
    }

    fn variables(&self) -> Vec<Key> {
        self.script.info.properties.keys(self.prefix).collect()
    }

    fn interpolate(&self, character: &mut Character) {
        self.call(Hook::Interpolate, character);
    }
}
