//! Starting, continuing and ending collisions and modifiers.

use smallvec::SmallVec;

use super::{Processor, Update};
use crate::data::{Interaction, InteractionKind, Name, Shared};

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
        let now = data.state.interactions.clone();
        let has = |list: &[Interaction], kind, target: &Name| {
            list.iter().any(|entry| entry.kind == kind && entry.target == *target)
        };

        for Interaction { kind, target, .. } in before.iter() {
            match kind {
                InteractionKind::Collision if touched.contains(&target) => self.stay(*kind, target),
                InteractionKind::Collision => {
                    let agrees = self.call(*kind, target, |processor, update| processor.exit(update));
                    if agrees || world.find(target).is_none() {
                        self.character.set_interaction(*kind, target.clone(), false);
                    }
                }
                InteractionKind::Modifier if has(&now, *kind, target) => self.stay(*kind, target),
                InteractionKind::Modifier => {
                    self.call(*kind, target, |processor, update| processor.exit(update));
                }
                InteractionKind::Ignore => {}
            }
        }
        for modifier in now.iter().filter(|entry| entry.kind == InteractionKind::Modifier) {
            if !has(before, modifier.kind, &modifier.target) {
                self.call(modifier.kind, &modifier.target, |processor, update| processor.enter(update));
            }
        }
        for target in touched.into_iter().filter(|target| !has(before, InteractionKind::Collision, target)) {
            if self.call(InteractionKind::Collision, target, |processor, update| processor.enter(update)) {
                self.character.set_interaction(InteractionKind::Collision, target.clone(), true);
            }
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
