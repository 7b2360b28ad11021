//! Starting, continuing and ending collisions and modifiers.

use smallvec::SmallVec;

use super::{Processor, Update};
use crate::data::{Interaction, InteractionKind, Name, Shared};

/// Entering or exiting may add or remove further modifiers. A chain longer than this is taken for an endless loop.
const MODIFIER_ROUNDS: usize = 16;

impl Update<'_> {
    /// Compares this update's hits and modifiers with the interactions that the last one left.
    pub(super) fn interact(&mut self, before: &Shared<Interaction>) {
        let (world, data) = (self.world, self.character.data());
        let carriers =
            data.hits.iter().filter(|&&hit| world.body(hit).is_some_and(|body| body.has_processor));
        let mut touched: SmallVec<[&Name; 4]> = carriers.filter_map(|&hit| world.name(hit)).collect();
        if touched.is_empty() && before.is_empty() && data.state.interactions.is_empty() {
            return;
        }
        touched.sort_unstable();

        for Interaction { kind, target, .. } in before.iter() {
            match kind {
                InteractionKind::Collision if touched.contains(&target) => self.stay(*kind, target),
                InteractionKind::Collision => {
                    let agrees = self.call(*kind, target, |processor, update| processor.exit(update));
                    if agrees || world.find(target).is_none() {
                        self.character.set_interaction(*kind, target.clone(), false);
                    }
                }
                InteractionKind::Modifier
                    if has(&self.character.data().state.interactions, *kind, target) =>
                {
                    self.stay(*kind, target)
                }
                InteractionKind::Modifier | InteractionKind::Ignore => {}
            }
        }
        for target in touched.into_iter().filter(|target| !has(before, InteractionKind::Collision, target)) {
            if self.call(InteractionKind::Collision, target, |processor, update| processor.enter(update)) {
                self.character.set_interaction(InteractionKind::Collision, target.clone(), true);
            }
        }
        self.settle_modifiers(before);
    }

    /// Exits the modifiers that have been removed since `before`, and enters those that have been added.
    pub(super) fn settle_modifiers(&mut self, before: &Shared<Interaction>) {
        let mut known = before.clone();
        for _ in 0..MODIFIER_ROUNDS {
            let now = self.character.data().state.interactions.clone();
            if now == known {
                return;
            }
            for target in modifiers_only_in(&known, &now) {
                self.call(InteractionKind::Modifier, target, |processor, update| processor.exit(update));
            }
            for target in modifiers_only_in(&now, &known) {
                self.call(InteractionKind::Modifier, target, |processor, update| processor.enter(update));
            }
            known = now;
        }
    }

    fn stay(&mut self, kind: InteractionKind, target: &Name) {
        self.call(kind, target, |processor, update| {
            processor.stay(update);
            true
        });
    }

    /// Calls an interaction's processor. One that cannot be found agrees to everything.
    fn call(
        &mut self,
        kind: InteractionKind,
        target: &Name,
        hook: impl Fn(&dyn Processor, &mut Update) -> bool,
    ) -> bool {
        self.carrier = self.world.find(target).filter(|_| kind == InteractionKind::Collision);
        self.behavior.processor(kind, target).is_none_or(|processor| hook(&*processor, self))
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
