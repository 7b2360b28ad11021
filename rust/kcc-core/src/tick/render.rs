//! The updates between ticks that run the game's code.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use crate::character::Character;
use crate::collision::World;
use crate::data::{Buttons, Context, Input, Pass};
use crate::history::Preview;
use crate::movement::Scratch;
use crate::processors::{self, Behavior};

/// A render prediction shorter than this share of a tick is too short to divide by, and waits for the next frame.
const SHORTEST_PREVIEW: f32 = 1.0e-3;

impl Character {
    /// Predict Render: simulates the render data onward to `alpha`. Nothing else changes, and no press is used up.
    /// Follow it with [`Self::render_update`].
    pub fn predict_render(
        &mut self,
        context: &Context,
        alpha: f32,
        mut input: Input,
        behavior: &dyn Behavior,
        scratch: &mut Scratch,
    ) {
        let mut preview = self.smoothing.preview.take().unwrap_or_else(|| {
            self.smoothing.restart_render(&mut self.render, &self.fixed);
            Box::new(Preview { local_state: self.local_state.clone(), ..Preview::default() })
        });
        if alpha - preview.alpha >= SHORTEST_PREVIEW {
            self.remove_smoothing();
            let pressed = std::mem::take(&mut input.pressed);
            let fresh = pressed.keys().iter().filter(|&&key| !preview.pressed.contains(key));
            fresh.for_each(|&key| input.pressed.add_all(&[key]));
            input.teleport = None;
            preview.pressed = Buttons::clone(&pressed);

            let seconds = (alpha - preview.alpha) * context.tick_seconds;
            self.in_render_pass(|this| {
                let settings = preview.settings.get_or_insert(this.settings);
                (this.settings, this.input) = (*settings, input);
                this.local_state = std::mem::take(&mut preview.local_state);
                this.unrecorded_update(
                    &Context { pass: Pass::Render, ..*context },
                    seconds,
                    behavior,
                    scratch,
                );
                (*settings, preview.local_state) = (this.settings, std::mem::take(&mut this.local_state));
            });
            (preview.alpha, preview.step_rise) = (alpha, preview.step_rise + self.render.step_rise);
            preview.has_teleported |= self.render.has_teleported;
        }
        self.smoothing.preview = Some(preview);
    }

    /// Shows the game's processors the interpolated render data.
    pub fn interpolate_processors(&mut self, world: &World, behavior: &dyn Behavior) {
        self.in_render_pass(|this| {
            for entry in
                processors::collect(behavior, &this.render.state.interactions, &this.local_state, world)
            {
                entry.processor.interpolate(this);
            }
        });
    }

    /// Runs the game's code on the render data, and puts back whatever else it has changed, even if it panics.
    fn in_render_pass(&mut self, run: impl FnOnce(&mut Self)) {
        let kept = (self.settings, self.input.clone(), self.local_state.clone());
        self.pass = Some(Pass::Render);
        let outcome = catch_unwind(AssertUnwindSafe(|| self.or_abandon(run)));
        (self.settings, self.input, self.local_state) = kept;
        self.pass = None;
        outcome.unwrap_or_else(|panic| resume_unwind(panic));
    }
}
