//! A binding's part in a drawn frame.

use glam::Affine3A;
use godot::prelude::*;
use kcc_core::cache::prefetch;
use kcc_core::character::{Frame, Mount, Pass};
use kcc_core::collision::BodyKind;
use kcc_core::settings::RenderBehavior;
use kcc_core::{Context, Role, Scratch};

use super::sync::NodeState;
use super::{Binding, Parts, binding_of};
use crate::engine::convert::object_of;

impl Binding {
    /// The render update. `context` is that of the last tick. For a rider, returns the frame to give to
    /// [`Self::follow_mount`].
    pub fn draw(&self, context: &Context, frame: Frame, scratch: &mut Scratch) -> Option<Frame> {
        self.character
            .borrow()
            .history()
            .previous()
            .into_iter()
            .for_each(|record| prefetch(&record.data.state));
        self.read_node(Parts::TRANSFORM);
        let (role, is_current, predicts) = {
            let character = self.character.borrow();
            let has_ticked = character.history().latest_tick() == Some(context.tick);
            let is_current = has_ticked && self.is_in_view(&character) && !self.is_paused();
            (
                character.role(),
                is_current,
                is_current && character.render_behavior() == RenderBehavior::Predict,
            )
        };
        if predicts {
            self.predict_render(context, frame.alpha, scratch);
        }
        if !self.life.is_spawned() {
            return None;
        }
        // A character that missed the last tick has no two ticks to be drawn between.
        let alpha = if is_current && role != Role::Proxy { frame.alpha } else { 1.0 };
        let frame = Frame { alpha, mount: self.mount(context), ..frame };
        let (state, has_interactions) = {
            let mut character = self.character.borrow_mut();
            let state = NodeState::drawn(character.render_update(&frame), &character);
            let state = if role == Role::Proxy { state.reverting_variables(&character) } else { state };
            (state, !character.render.state.interactions.is_empty())
        };
        self.write_node(state);

        if !predicts
            && self.life.is_spawned()
            && (has_interactions || self.processors.has_local(&self.options))
        {
            let world = context.world;
            self.updating(|| {
                self.with_hooks(world, |character, hooks| character.interpolate_processors(world, hooks))
            });
        }
        frame.mount.map(|_| frame)
    }

    /// Draws a rider again if its platform has moved since, as one does that an animation or `_process` moves.
    pub fn follow_mount(&self, context: &Context, frame: Frame) {
        let mount = self.mount(context);
        if mount.map(|mount| mount.drawn) != frame.mount.map(|mount| mount.drawn) {
            self.read_node(Parts::TRANSFORM);
            let pose = self.character.borrow_mut().render_update(&Frame { mount, seconds: 0.0, ..frame });
            let state = NodeState::drawn(pose, &self.character.borrow());
            self.write_node(state);
        }
    }

    fn predict_render(&self, context: &Context, alpha: f32, scratch: &mut Scratch) {
        let input = if self.character.borrow().role().gathers_input() {
            self.poll_input()
        } else {
            let mut input = self.character.borrow().input.clone();
            input.release_presses();
            input
        };
        if !self.life.is_spawned() {
            return;
        }
        self.read_node(Parts::LAYERS | Parts::VARIABLES | Parts::BODY | Parts::LOCKS);
        self.updating(|| {
            self.with_trial(context.tick + 1, Pass::Render, || {
                self.with_hooks(context.world, |character, hooks| {
                    character.predict_render(context, alpha, input, hooks, scratch)
                })
            })
        });
        self.write_parts(Parts::LAYERS | Parts::VARIABLES | Parts::BODY | Parts::LOCKS);
    }

    /// The movement base.
    fn mount(&self, context: &Context) -> Option<Mount> {
        let world = context.world;
        let body = world.find(&self.character.borrow().fixed.state.anchor.as_ref()?.body)?;
        let base = world.body(body)?;
        let mut node = object_of(base.tag)?.try_cast::<Node3D>().ok().filter(|node| node.is_inside_tree())?;
        if base.kind == BodyKind::Character {
            let feet =
                binding_of(&node.upcast())?.with(|other| other.character.borrow().render.state.position);
            return Some(Mount {
                drawn: Affine3A::from_translation(feet),
                simulated: [Affine3A::IDENTITY; 2],
            });
        }
        let drawn = self.life.space()?.drawn_pose(body, &mut node)?;
        Some(Mount {
            drawn,
            simulated: [world.pose_at(body, context.tick - 1)?, world.pose_at(body, context.tick)?],
        })
    }
}
