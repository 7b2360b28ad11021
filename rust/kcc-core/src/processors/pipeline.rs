//! The processors of one update, in the order in which they run.

use std::rc::Rc;

use super::interactions::running_processor;
use super::{Behavior, Environment, GroundSnap, Platforms, Processor, Stage, StepUp, Update};
use crate::collision::{BodyId, World};
use crate::history::LocalState;
use crate::settings::BuiltIns;
use crate::values::{Interaction, InteractionKind};

/// One of the game's own processors.
#[derive(Clone)]
pub(crate) struct Entry {
    pub processor: Rc<dyn Processor>,
    priority: i32,
    /// The body that carries it.
    carrier: Option<BodyId>,
}

/// The game's processors that apply with these interactions, highest priority first. Among equals the local ones come
/// first, then collisions and modifiers by name, which is the same on every peer.
pub(crate) fn collect(
    behavior: &dyn Behavior,
    interactions: &[Interaction],
    local_state: &LocalState,
    world: &World,
) -> Vec<Entry> {
    let mut entries = Vec::new();
    let mut add = |processor: Rc<dyn Processor>, carrier| {
        entries.push(Entry { priority: processor.priority(), processor, carrier });
    };
    behavior.local_processors(&mut |processor| add(processor, None));
    for Interaction { kind, target, .. } in interactions.iter().filter(|entry| entry.has_processor()) {
        let carrier = (*kind == InteractionKind::Collision).then(|| world.find(target));
        if let Some(running) = running_processor(behavior, local_state, *kind, target) {
            add(running.processor, carrier.flatten());
        }
    }
    entries.sort_by_key(|entry| std::cmp::Reverse(entry.priority));
    entries
}

impl Update<'_> {
    /// Finds the game's processors that take part in this update's move.
    pub(super) fn collect_processors(&mut self) {
        let character = &*self.character;
        self.processors =
            collect(self.behavior, &character.progress.interactions, &character.local_state, self.world);
    }

    /// Runs one stage of every processor, until one suppresses the rest.
    #[inline(always)]
    pub(super) fn run(&mut self, stage: Stage) {
        self.character.suppresses_lower = false;
        if self.processors.is_empty() {
            // Inlined with a known stage, this is only the work that the built-in processors have in it.
            self.run_built_in(&Platforms, BuiltIns::PLATFORMS, stage);
            self.run_built_in(&Environment, BuiltIns::ENVIRONMENT, stage);
            self.run_built_in(&StepUp, BuiltIns::STEP_UP, stage);
            self.run_built_in(&GroundSnap, BuiltIns::GROUND_SNAP, stage);
        } else {
            self.run_merged(stage);
        }
    }

    #[inline(always)]
    fn run_built_in(&mut self, built_in: &(impl Processor + ?Sized), flag: BuiltIns, stage: Stage) {
        if self.character.data().built_ins.contains(flag) {
            built_in.run(stage, self);
        } else if flag == BuiltIns::ENVIRONMENT
            && stage == Stage::DynamicVelocity
            && self.character.takes_pushes_alone()
        {
            let (external, jump) = self.character.requested_pushes();
            Environment::push(self.character, &external, jump);
        }
    }

    /// Runs the game's processors among the built-in ones, by priority.
    fn run_merged(&mut self, stage: Stage) {
        let built_ins: [(&dyn Processor, _); 4] = [
            (&Platforms, BuiltIns::PLATFORMS),
            (&Environment, BuiltIns::ENVIRONMENT),
            (&StepUp, BuiltIns::STEP_UP),
            (&GroundSnap, BuiltIns::GROUND_SNAP),
        ];
        let mut next = 0;
        for (built_in, flag) in built_ins {
            self.run_above(built_in.priority().into(), stage, &mut next);
            if !self.character.suppresses_lower {
                self.run_built_in(built_in, flag, stage);
            }
        }
        self.run_above(i64::MIN, stage, &mut next);
    }

    fn run_above(&mut self, priority: i64, stage: Stage, next: &mut usize) {
        while let Some(entry) =
            self.processors.get(*next).filter(|entry| i64::from(entry.priority) > priority)
            // A processor suppresses only those of a lower priority, not its equals.
            && (!self.character.suppresses_lower || *next > 0 && self.processors[*next - 1].priority == entry.priority)
        {
            let processor = entry.processor.clone();
            self.carrier = entry.carrier;
            processor.run(stage, self);
            *next += 1;
        }
    }
}
