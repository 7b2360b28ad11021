//! Finding game state that a rollback would not restore.

use crate::character::{Character, Desync};
use crate::data::{Context, Pass};
use crate::movement::Scratch;
use crate::processors::Behavior;

impl Character {
    /// Runs the tick twice from the same state, as a resimulation would, and names the first field that comes
    /// out different. Something that the game keeps outside the state is then affecting it.
    pub fn checked_fixed_update(
        &mut self,
        context: &Context,
        behavior: &dyn Behavior,
        scratch: &mut Scratch,
    ) -> Result<(), Desync> {
        let (before, local_state) =
            ((self.fixed.clone(), self.settings, self.queue.clone()), self.local_state.clone());
        let trial = Context { pass: Pass::Resimulation, ..*context };
        self.or_abandon(|this| this.unrecorded_update(&trial, context.tick_seconds, behavior, scratch));
        let (state, settings) = (self.fixed.state.clone(), self.settings);
        (self.fixed, self.settings, self.queue) = before;
        self.restore_local_state(local_state);
        self.fixed_update(context, behavior, scratch);
        let mut variables = state.script_variables();
        if let Some((key, _)) = variables.find(|(key, value)| self.fixed.state.variable(*key) != Some(value))
        {
            return Err(Desync::Variable(state.variable_of(*key)));
        }
        let field =
            settings.first_difference(&self.settings).or_else(|| state.first_difference(&self.fixed.state));
        field.map_or(Ok(()), |field| Err(Desync::Field(field)))
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicBool, Ordering};

    use glam::Vec3;

    use super::*;
    use crate::collision::World;
    use crate::processors::Update;
    use crate::values::Tick;

    #[test]
    fn an_added_row_is_named_like_a_field() {
        struct Leaky(AtomicBool);
        impl Behavior for Leaky {
            fn tick(&self, update: &mut Update) {
                update.character.data_mut().state.set_test_flag(self.0.swap(false, Ordering::Relaxed));
            }
        }
        let (mut character, world) = (Character::default(), World::default());
        character.spawn(Vec3::ZERO, Tick(0), 60);
        let (context, leaky) = (Context::new(&world, 1.0 / 60.0), Leaky(AtomicBool::new(true)));
        let outcome = character.checked_fixed_update(&context, &leaky, &mut Scratch::default());
        assert_eq!(outcome, Err(Desync::Field("test_flag")));
    }
}
