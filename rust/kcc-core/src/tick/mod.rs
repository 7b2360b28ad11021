//! The order of a tick.
//!
//! Every update, fixed or render, has three parts:
//!
//! 1. **Begin** resets the data, and applies the input and the waiting commands. The game's own logic follows.
//! 2. **Move** runs the stages.
//! 3. **Finish** enters and exits processors, applies late pushes, and records the result.
//!
//! [`Character::fixed_update`] runs them one after another. An engine calls them apart, to run a script with no borrow
//! held and to move many characters on other threads. [`Crowd`] sets the world up for a tick.

mod crowd;
mod render;
mod script_move;
mod sync_test;
mod view;

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

pub use crowd::Crowd;
pub use view::View;

use crate::cache::prefetch;
use crate::character::{Character, Phase};
use crate::data::{Context, Data, Pass};
use crate::movement::Scratch;
use crate::processors::{Behavior, Update};

impl Character {
    /// Runs one tick with [`Self::input`], and copies the result to the history and the render data.
    ///
    /// If the behavior panics, the character goes back to its last tick before the panic goes on.
    pub fn fixed_update(&mut self, context: &Context, behavior: &dyn Behavior, scratch: &mut Scratch) {
        self.or_abandon(|this| {
            this.begin_tick(context, behavior);
            behavior.tick(&mut Update::new(this, context, behavior, scratch));
            this.complete_tick(context, behavior, scratch);
        });
    }

    /// Begins a tick. Commands take effect at once from now on, so the game's own logic can follow.
    #[doc(hidden)]
    pub fn begin_tick(&mut self, context: &Context, behavior: &dyn Behavior) {
        self.history.prefetch_next();
        self.sleep.as_deref().into_iter().for_each(prefetch);
        self.forget_presses();
        self.begin_update(context, context.tick_seconds, |this| behavior.load(this));
    }

    /// Sets a begun tick aside while other characters' logic runs. Their commands wait for the next tick, as they
    /// would if this one were over.
    #[doc(hidden)]
    pub fn suspend_tick(&mut self) {
        self.pass = None;
    }

    /// The data of the last tick that is complete. While a tick is suspended, the fixed data has no results yet.
    #[doc(hidden)]
    pub fn last_results(&self) -> &Data {
        let is_suspended = self.pass.is_none() && self.progress.phase == Phase::Begun;
        self.history.latest().filter(|_| is_suspended).map_or(&self.fixed, |record| &record.data)
    }

    /// Whether the context's tick has begun and is yet to finish.
    #[doc(hidden)]
    pub fn is_in_tick(&self, context: &Context) -> bool {
        self.progress.phase != Phase::Finished && self.fixed.tick == context.tick
    }

    /// Runs as much of a tick as needs none of the game's processors, beginning it if it has not begun. If it meets
    /// one, the tick is left suspended for [`Self::complete_tick`].
    #[doc(hidden)]
    pub fn advance_tick(&mut self, context: &Context, scratch: &mut Scratch) {
        if !self.is_in_tick(context) {
            self.begin_tick(context, &());
        }
        self.pass = Some(context.pass);
        if !self.has_processor_interactions() {
            let mut update = Update::new(self, context, &(), scratch);
            update.run_move();
            if !update.character.has_interactions_to_finish(context.world) {
                update.finish();
                return self.end_tick(context, &());
            }
        }
        self.suspend_tick();
    }

    /// Runs the parts that are left of a begun tick.
    #[doc(hidden)]
    pub fn complete_tick(&mut self, context: &Context, behavior: &dyn Behavior, scratch: &mut Scratch) {
        self.pass = Some(context.pass);
        self.move_and_finish(context, behavior, scratch);
        self.end_tick(context, behavior);
    }

    /// A whole update that leaves no record: a render prediction, or a trial run of a tick.
    fn unrecorded_update(
        &mut self,
        context: &Context,
        seconds: f32,
        behavior: &dyn Behavior,
        scratch: &mut Scratch,
    ) {
        self.begin_update(context, seconds, |this| behavior.load(this));
        behavior.tick(&mut Update::new(self, context, behavior, scratch));
        self.move_and_finish(context, behavior, scratch);
        self.end_update(behavior);
    }

    fn move_and_finish(&mut self, context: &Context, behavior: &dyn Behavior, scratch: &mut Scratch) {
        let mut update = Update::new(self, context, behavior, scratch);
        if update.character.progress.phase != Phase::Moved {
            update.run_move();
        }
        update.finish();
    }

    fn end_update(&mut self, behavior: &dyn Behavior) {
        behavior.save(self);
        (self.pass, self.progress.phase) = (None, Phase::Finished);
    }

    fn end_tick(&mut self, context: &Context, behavior: &dyn Behavior) {
        self.end_update(behavior);
        self.record();
        if context.pass == Pass::Forward {
            let from = (self.progress.tick_start, self.base_stride());
            self.smoothing.end_tick(from, &self.fixed, &self.render, &self.settings);
        }
        self.smoothing.restart_render(&mut self.render, &self.fixed);
    }

    /// Runs an update, and abandons it if it panics.
    fn or_abandon<T>(&mut self, update: impl FnOnce(&mut Self) -> T) -> T {
        catch_unwind(AssertUnwindSafe(|| update(self))).unwrap_or_else(|panic| {
            self.abandon_update();
            resume_unwind(panic)
        })
    }
}
