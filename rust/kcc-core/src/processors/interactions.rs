//! The life of a collision's or a modifier's processor: it enters, stays and exits, and its variables go with it.

use std::rc::Rc;

use smallvec::SmallVec;

use super::{Behavior, Processor, Update};
use crate::history::{ActiveProcessor, LocalState};
use crate::values::{Interaction, InteractionKind, Name, Shared};

/// Entering or exiting may add or remove further modifiers. A chain longer than this is taken for an endless loop.
const MODIFIER_ROUNDS: usize = 16;

/// The processor of an interaction that has begun.
pub(super) struct Running {
    pub processor: Rc<dyn Processor>,
    /// Whether its body has been given another since. It then has to exit before that one enters.
    is_replaced: bool,
}

pub(super) fn running_processor(
    behavior: &dyn Behavior,
    local_state: &LocalState,
    kind: InteractionKind,
    target: &Name,
) -> Option<Running> {
    let present = behavior.processor(kind, target)?;
    let entered =
        local_state.processors.iter().find(|active| active.kind == kind && active.target == *target);
    let former = entered
        .filter(|entered| kind == InteractionKind::Collision && entered.id != present.id())
        .and_then(|entered| behavior.former_processor(target, entered.id));
    Some(Running { is_replaced: former.is_some(), processor: former.unwrap_or(present) })
}

impl Update<'_> {
    /// Compares this update's hits and modifiers with the interactions that its move began with.
    pub(super) fn interact(&mut self) {
        if !self.character.has_interactions_to_finish(self.world) {
            return;
        }
        let (world, before) = (self.world, self.character.progress.interactions.clone());
        let mut touched: SmallVec<[&Name; 4]> = self.character.touched_carriers(world).collect();
        touched.sort_unstable();

        for Interaction { kind, target, .. } in before.iter() {
            match kind {
                InteractionKind::Collision => self.continue_collision(target, touched.contains(&target)),
                InteractionKind::Modifier
                    if has(&self.character.data().state.interactions, *kind, target) =>
                {
                    self.call(*kind, target, |processor, update| processor.stay(update));
                }
                InteractionKind::Modifier | InteractionKind::Ignore => {}
            }
        }
        for target in touched.into_iter().filter(|target| !has(&before, InteractionKind::Collision, target)) {
            let agrees =
                self.call(InteractionKind::Collision, target, |processor, update| processor.enter(update));
            if agrees.unwrap_or(true) {
                self.character.set_interaction(InteractionKind::Collision, target.clone(), true);
            }
        }
        self.settle_modifiers();
    }

    /// Exits the modifiers that have been removed since the last part of the update, and enters those that have been
    /// added.
    pub(super) fn settle_modifiers(&mut self) {
        let mut known = self.character.progress.interactions.clone();
        for _ in 0..MODIFIER_ROUNDS {
            if self.character.data().state.interactions == known {
                return;
            }
            let now = self.character.data().state.interactions.clone();
            for target in modifiers_only_in(&known, &now) {
                self.call(InteractionKind::Modifier, target, |processor, update| processor.exit(update));
            }
            for target in modifiers_only_in(&now, &known) {
                self.call(InteractionKind::Modifier, target, |processor, update| processor.enter(update));
            }
            known = now;
        }
    }

    /// Takes out the variables of the processors that have ended, so that each starts afresh. One that is putting off
    /// its start keeps them for as long as its body is touched.
    pub(super) fn forget_ended_processors(&mut self) {
        for active in Shared::clone(&self.character.local_state.processors).iter() {
            let data = self.character.data();
            let is_touched =
                || data.hits.iter().any(|&hit| self.world.collider_name(hit) == Some(&active.target));
            if !has(&data.state.interactions, active.kind, &active.target) && !is_touched() {
                self.forget_processor(active.kind, &active.target);
            }
        }
    }

    fn continue_collision(&mut self, target: &Name, is_touched: bool) {
        const KIND: InteractionKind = InteractionKind::Collision;
        let running = running_processor(self.behavior, &self.character.local_state, KIND, target);
        let has_ended = match running {
            None => !is_touched,
            Some(Running { processor, is_replaced }) => {
                self.activate(KIND, target, &*processor);
                if is_replaced {
                    processor.end(self);
                    self.forget_processor(KIND, target);
                    true
                } else if is_touched {
                    processor.stay(self);
                    false
                } else {
                    processor.exit(self) || self.world.find(target).is_none()
                }
            }
        };
        if has_ended {
            self.character.set_interaction(KIND, target.clone(), false);
        }
    }

    /// Calls the processor that an interaction's target has now, if it has one.
    fn call<T>(
        &mut self,
        kind: InteractionKind,
        target: &Name,
        hook: impl Fn(&dyn Processor, &mut Update) -> T,
    ) -> Option<T> {
        let processor = self.behavior.processor(kind, target)?;
        self.activate(kind, target, &*processor);
        Some(hook(&*processor, self))
    }

    /// Notes that a processor is about to be called for an interaction.
    fn activate(&mut self, kind: InteractionKind, target: &Name, processor: &dyn Processor) {
        self.carrier = self.world.find(target).filter(|_| kind == InteractionKind::Collision);
        let (id, list) = (processor.id(), &self.character.local_state.processors);
        if !list.iter().any(|active| active.kind == kind && active.target == *target && active.id == id) {
            // A modifier is known by its name, so another instance of it takes its variables over.
            if kind == InteractionKind::Collision {
                self.forget_processor(kind, target);
            }
            let list = self.character.local_state.processors.edit();
            list.retain(|active| active.kind != kind || active.target != *target);
            list.push(ActiveProcessor { kind, target: target.clone(), id, variables: processor.variables() });
        }
    }

    fn forget_processor(&mut self, kind: InteractionKind, target: &Name) {
        let list = &mut self.character.local_state.processors;
        if let Some(index) = list.iter().position(|active| active.kind == kind && active.target == *target) {
            let ended = list.edit().remove(index);
            self.character.data_mut().state.remove_variables(&ended.variables);
        }
    }
}

fn has(list: &[Interaction], kind: InteractionKind, target: &Name) -> bool {
    list.iter().any(|entry| entry.kind == kind && entry.target == *target)
}

fn modifiers_only_in<'a>(
    list: &'a [Interaction],
    other: &'a [Interaction],
) -> impl Iterator<Item = &'a Name> {
    let modifiers = list.iter().filter(|entry| entry.kind == InteractionKind::Modifier);
    modifiers.filter(|entry| !has(other, entry.kind, &entry.target)).map(|entry| &entry.target)
}
