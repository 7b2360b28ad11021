//! The processors of one update, in the order in which they run.

use std::rc::Rc;

use super::{Behavior, Environment, GroundSnap, Platforms, Processor, Stage, StepUp, Update};
use crate::data::InteractionKind;
use crate::settings::BuiltIns;
use crate::{BodyId, State, World};

/// One of the game's own processors.
#[derive(Clone)]
pub(crate) struct Entry {
    processor: Rc<dyn Processor>,
    priority: i32,
    /// The body that carries it.
    carrier: Option<BodyId>,
}

/// The game's processors that apply in a state, highest priority first. Among equals the local ones come first,
/// then collisions and modifiers by name, which is the same on every peer.
pub(super) fn collect(behavior: &dyn Behavior, state: &State, world: &World) -> Vec<Entry> {
    let mut entries = Vec::new();
    let mut add = |processor: Rc<dyn Processor>, carrier| {
        entries.push(Entry { priority: processor.priority(), processor, carrier });
    };
    behavior.local_processors(&mut |processor| add(processor, None));
    for interaction in state.interactions.iter().filter(|entry| entry.kind != InteractionKind::Ignore) {
        let carrier =
            (interaction.kind == InteractionKind::Collision).then(|| world.find(&interaction.target));
        if let Some(processor) = behavior.processor(interaction.kind, &interaction.target) {
            add(processor, carrier.flatten());
        }
    }
    entries.sort_by_key(|entry| std::cmp::Reverse(entry.priority));
    entries
}

/// The same processors, in the same order, without what only a running update needs.
pub(crate) fn active(
    behavior: &dyn Behavior,
    state: &State,
    world: &World,
) -> impl Iterator<Item = Rc<dyn Processor>> + use<> {
    collect(behavior, state, world).into_iter().map(|entry| entry.processor)
}

impl Update<'_> {
    /// Runs one stage of every processor, until one suppresses the rest.
    #[inline]
    pub(crate) fn run(&mut self, stage: Stage) {
        let mut next = 0;
        self.character.suppresses_lower = false;
        self.run_down_to(&Platforms, BuiltIns::PLATFORMS, stage, &mut next);
        self.run_down_to(&Environment, BuiltIns::ENVIRONMENT, stage, &mut next);
        self.run_down_to(&StepUp, BuiltIns::STEP_UP, stage, &mut next);
        self.run_down_to(&GroundSnap, BuiltIns::GROUND_SNAP, stage, &mut next);
        if next < self.processors.len() {
            self.run_above(i64::MIN, stage, &mut next);
        }
    }

    /// Runs the game's processors that outrank a built-in one, and then that one.
    #[inline]
    fn run_down_to(&mut self, built_in: &impl Processor, flag: BuiltIns, stage: Stage, next: &mut usize) {
        if *next < self.processors.len() {
            self.run_above(built_in.priority().into(), stage, next);
        }
        if !self.character.suppresses_lower && self.character.data().built_ins.contains(flag) {
            built_in.run(stage, self);
        }
    }

    fn run_above(&mut self, priority: i64, stage: Stage, next: &mut usize) {
        while let Some(entry) =
            self.processors.get(*next).filter(|entry| i64::from(entry.priority) > priority)
            && !self.character.suppresses_lower
        {
            let processor = entry.processor.clone();
            self.carrier = entry.carrier;
            processor.run(stage, self);
            *next += 1;
        }
    }
}
