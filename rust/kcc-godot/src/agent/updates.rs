//! An agent's part in a tick and in a drawn frame.

use std::cell::RefCell;
use std::rc::Rc;

use glam::Affine3A;
use godot::classes::PhysicsServer3D;
use godot::prelude::*;
use kcc_core::cache::prefetch;
use kcc_core::character::{Desync, Frame, Mount, Pass};
use kcc_core::settings::RenderBehavior;
use kcc_core::{Character, Context, Role, Scratch, World};

use super::Agent;
use super::collider::push_bodies;
use super::hooks::Hooks;
use crate::convert::{Bridged, object_of};
use crate::report;
use crate::runner::Space;

thread_local! {
    /// Stands in a character's cell while the character itself is out on an update.
    static STAND_IN: RefCell<Option<Character>> = const { RefCell::new(None) };
}

impl Agent {
    /// As a physics frame begins: undoes the drawn pose, so that the game's scripts see the simulated one.
    pub fn show_fixed_pose(&self) {
        self.adopt_transform();
        let character = self.character.borrow();
        // A proxy stays where it is drawn, so that rays and areas agree with what the player sees.
        if character.role() != Role::Proxy {
            let pose = character.fixed_pose();
            drop(character);
            self.write_pose(pose);
        }
    }

    /// Takes in what scripts have done to the node. Returns whether it has been paused or resumed.
    pub fn prepare_tick(&self) -> bool {
        self.adopt_transform();
        self.pull_layers();
        let is_paused = !self.node.can_process();
        self.is_paused.replace(is_paused) != is_paused
    }

    /// Makes the input of the next tick.
    pub fn gather_input(&self) {
        let draft = self.draft_input();
        let mut character = self.character.borrow_mut();
        character.input = character.take_input(draft);
    }

    /// Asks for input between ticks, so that a tap is not missed.
    pub fn poll_input(&self) -> kcc_core::Input {
        let draft = self.draft_input();
        self.character.borrow_mut().poll_input(draft)
    }

    /// Whether this tick is sure to run no script, and so may run on any thread.
    pub fn runs_no_script(self: &Rc<Self>, space: &Space, seconds: f32) -> bool {
        if !self.is_plain() {
            return false;
        }
        let character = self.character.borrow();
        let is_settled = character.fixed.state.interactions.is_empty() && !character.has_queued_commands();
        is_settled && character.input.teleport.is_none() && !space.has_processor_near(&character, seconds)
    }

    /// Runs a tick with all its scripts.
    pub fn run_tick(self: &Rc<Self>, context: &Context, scratch: &mut Scratch) {
        self.capture_properties();
        let checks = self.options.borrow().sync_test && context.pass == Pass::Forward;
        let outcome = self.update(context.world, |character, hooks| {
            self.recorders.around(character, context, |character| {
                if checks {
                    return character.checked_fixed_update(context, hooks, scratch);
                }
                character.fixed_update(context, hooks, scratch);
                Ok(())
            })
        });
        if !self.is_seated() {
            return;
        }
        if let Err(desync) = outcome {
            self.report_desync(desync);
        }
        let left_out = self.character.borrow_mut().take_left_out();
        if let Some(target) = left_out.first().filter(|_| self.is_first_time("networked_interactions")) {
            let advice = "It works on this machine alone. Raise networked_interactions on every peer.";
            report::warning(
                &self.node,
                format!("the interaction with {target} is left out of the networked ones. {advice}"),
            );
        }
        push_bodies(&self.character.borrow(), context.world);
    }

    /// Does the engine calls of [`Self::finish_tick`] ahead of it. No script runs, so characters may be borrowed.
    pub fn show_tick_early(&self, character: &Character, server: &mut PhysicsServer3D) {
        if !self.may_have_script() {
            self.write_pose(character.fixed_pose());
            self.move_body(server, character.fixed.has_teleported);
        }
    }

    /// After a physics frame's ticks: makes the node match the character.
    pub fn finish_tick(&self, server: &mut PhysicsServer3D) {
        let character = self.character.borrow();
        let (pose, role, has_teleported) =
            (character.fixed_pose(), character.role(), character.fixed.has_teleported);
        // A proxy that rides a platform is only in its place where it is drawn.
        let stays = role == Role::Proxy && character.fixed.state.anchor.is_some();
        drop(character);
        if !stays {
            self.write_pose(pose);
        }
        self.move_body(server, has_teleported);
        self.push_layers();
        self.sync_collider();
        if !role.has_state_authority() {
            self.revert_properties();
        }
    }

    /// The render update. `context` is that of the last tick. For a rider, returns the frame to give to
    /// [`Self::follow_mount`].
    pub fn draw(self: &Rc<Self>, context: &Context, frame: Frame, scratch: &mut Scratch) -> Option<Frame> {
        self.character
            .borrow()
            .history()
            .previous()
            .into_iter()
            .for_each(|record| prefetch(&record.data.state));
        self.adopt_transform();
        let (role, is_current, predicts) = {
            let character = self.character.borrow();
            let is_current =
                character.history().latest_tick() == Some(context.tick) && self.is_in_view(&character);
            (
                character.role(),
                is_current && !self.is_paused.get(),
                character.render_behavior() == RenderBehavior::Predict,
            )
        };
        if predicts && is_current {
            self.predict_render(context, frame.alpha, scratch);
        }
        if !self.is_seated() {
            return None;
        }
        // One that missed the last tick has nothing to be between.
        let alpha = if is_current && role != Role::Proxy { frame.alpha } else { 1.0 };
        let frame = Frame { alpha, mount: self.mount(context), ..frame };
        let pose = self.character.borrow_mut().render_update(&frame);
        self.write_pose(pose);

        if role == Role::Proxy {
            self.revert_properties();
        }
        if !(predicts && is_current) && self.is_seated() && self.has_processors() {
            self.update(context.world, |character, hooks| {
                character.interpolate_processors(context.world, hooks)
            });
        }
        frame.mount.map(|_| frame)
    }

    /// Draws a rider again if its platform has moved since, as one does that an animation or `_process` moves.
    pub fn follow_mount(&self, context: &Context, frame: Frame) {
        let mount = self.mount(context);
        if mount.map(|mount| mount.drawn) != frame.mount.map(|mount| mount.drawn) {
            self.adopt_transform();
            let pose = self.character.borrow_mut().render_update(&Frame { mount, seconds: 0.0, ..frame });
            self.write_pose(pose);
        }
    }

    fn predict_render(self: &Rc<Self>, context: &Context, alpha: f32, scratch: &mut Scratch) {
        let input = if self.character.borrow().role().gathers_input() {
            self.poll_input()
        } else {
            let mut input = self.character.borrow().input.clone();
            input.release_presses();
            input
        };
        if !self.is_seated() {
            return;
        }
        self.pull_layers();
        self.capture_properties();
        self.update(context.world, |character, hooks| {
            character.predict_render(context, alpha, input, hooks, scratch)
        });
        if self.is_seated() {
            self.load_properties();
            self.push_layers();
        }
    }

    /// Takes the character out of its cell for an update that calls scripts. It is [lent](Self::lend) to each.
    fn update<T>(self: &Rc<Self>, world: &World, run: impl FnOnce(&mut Character, &Hooks) -> T) -> T {
        let hooks = Hooks::new(self, world);
        self.local_processors();
        let mut character = self.character.replace(STAND_IN.take().unwrap_or_default());
        self.life.is_updating.set(true);
        let result = run(&mut character, &hooks);
        self.life.is_updating.set(false);
        STAND_IN.set(Some(self.character.replace(character)));
        self.finish_departure();
        result
    }

    fn has_processors(self: &Rc<Self>) -> bool {
        !self.is_plain() && !self.local_processors().is_empty()
            || !self.character.borrow().render.state.interactions.is_empty()
    }

    /// The body that the character rides.
    fn mount(&self, context: &Context) -> Option<Mount> {
        let world = context.world;
        let body = world.find(&self.character.borrow().fixed.state.anchor.as_ref()?.body)?;
        let mut node = object_of(world.body(body)?.tag)?
            .try_cast::<Node3D>()
            .ok()
            .filter(|node| node.is_inside_tree())?;
        let drawn = World::unscaled(Affine3A::core(node.get_global_transform_interpolated()))?;
        Some(Mount {
            drawn,
            simulated: [world.pose_at(body, context.tick - 1)?, world.pose_at(body, context.tick)?],
        })
    }

    fn report_desync(self: &Rc<Self>, desync: Desync) {
        let field = match desync {
            Desync::Field(name) => name.to_owned(),
            Desync::Variable(key) => {
                self.property_name(key).or_else(|| self.processor_property_name(key)).unwrap_or_default()
            }
        };
        if self.is_first_time("sync_test") {
            let tick = self.character.borrow().fixed.tick.0;
            let advice = "Something that a hook reads is not rolled back: list it in networked_properties.";
            report::error(
                &self.node,
                format!("sync test: {field} differs when tick {tick} is run again. {advice}"),
            );
        }
    }
}
