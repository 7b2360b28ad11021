//! A binding's part in a physics frame.

use godot::classes::PhysicsServer3D;
use godot::obj::{Gd, Singleton};
use kcc_core::character::{Desync, Pass, Pose};
use kcc_core::data::{InteractionKind, Key};
use kcc_core::{Character, Context, Input, Role, Scratch, Tick};
use kcc_net::Stepping;

use super::sync::NodeState;
use super::{Binding, Concealment, Parts};
use crate::engine::direct::ToDirect;
use crate::engine::log::Log;
use crate::script::NodeScript;

impl Binding {
    /// As a physics frame begins: undoes the drawn pose, so that the game's scripts see the simulated one.
    pub fn show_fixed_pose(&self) {
        self.read_node(Parts::TRANSFORM);
        // A proxy stays where it is drawn, so that rays and areas agree with what the player sees.
        if self.character.borrow().role() != Role::Proxy {
            self.write_parts(Parts::TRANSFORM);
        }
    }

    /// Takes in what scripts have done to the node. Returns whether its stepping has changed.
    pub fn prepare_tick(&self, is_offline: bool) -> bool {
        let is_new = self.body.get().is_none();
        // Asking for the locks is slow, so once it has ticked they are read after `_tick`, and otherwise in rotation.
        self.read_node(
            Parts::TRANSFORM
                | Parts::LAYERS
                | Parts::BODY
                | if is_new { Parts::LOCKS } else { Parts::empty() },
        );
        if let Some(space) = (!self.ignores.is_empty()).then(|| self.life.space()).flatten() {
            self.ignores.follow(&space, &self.character);
        }
        self.modifiers.check(|| self.character.borrow().role() == Role::Remote, &self.log);
        let is_paused = self.node.direct().can_process() != Some(true);
        self.is_disabled
            .set(is_paused && PhysicsServer3D::singleton().body_get_space(self.node.get_rid()).is_invalid());
        // Online, a character with no input authority is a bot, and not the host's to steer.
        let is_played_here = || match self.character.borrow().role() {
            Role::Server => is_offline,
            role => role.gathers_input(),
        };
        self.actions.update(&self.scripts, || !is_paused && is_played_here(), &self.log);
        if self.character_body.is_on() {
            self.character_body.note_control(&self.node, is_played_here());
        }
        let stepping = match (is_paused, self.options.borrow().manual_update) {
            (true, _) => Stepping::Paused,
            (_, true) => Stepping::Manual,
            _ => Stepping::Automatic,
        };
        self.stepping.replace(stepping) != stepping
    }

    /// Makes the input of the next tick.
    pub fn gather_input(&self) {
        if self.scripts.is_plain() && !self.actions.is_on() {
            return self.character.borrow_mut().take_commanded_input();
        }
        let draft = self.draft_input(true);
        let mut character = self.character.borrow_mut();
        character.input = character.take_input(draft);
    }

    /// Asks for input between ticks, so that a tap is not missed.
    pub fn poll_input(&self) -> Input {
        let draft = self.draft_input(false);
        self.character.borrow_mut().poll_input(draft)
    }

    /// Runs a tick for as far as it needs scripts. Returns true if the rest is left to the batch, which also begins the
    /// tick of a character that has no script to run at all.
    pub fn start_tick(&self, context: &Context, scratch: &mut Scratch) -> bool {
        let is_checked = context.pass == Pass::Forward && self.options.borrow().sync_test;
        // Other characters' scripts must not come between the parts of a tick that is recorded.
        let moves_now = is_checked
            || self.character_body.is_on()
            || self.processors.has_local(&self.options)
            || self.recorders.is_recording();
        let needs_scripts = moves_now || has_processor_interactions(&self.character.borrow());
        if !needs_scripts && self.scripts.is_plain() {
            return true;
        }
        let script = self.script();
        let has_move_hook = script.collides_with.is_some() || script.tick_after_move.is_some();
        if !needs_scripts && !has_move_hook && script.tick.is_none() && script.properties.is_empty() {
            return true;
        }
        let moves_now = moves_now || has_move_hook;
        self.read_node(Parts::VARIABLES);
        self.record_start(context);
        let is_suspended = self.updating(|| {
            if is_checked {
                self.run_checked(context, scratch);
                self.press_bodies(context.world);
            } else if self.begin(&script, context, moves_now) {
                return true;
            } else {
                self.complete(context, scratch);
            }
            self.recorders.end_tick(&self.character.borrow(), context);
            false
        });
        is_suspended == Some(true)
    }

    /// Runs the rest of a tick that has met a processor in the batch.
    pub fn complete_tick(&self, context: &Context, scratch: &mut Scratch) {
        if self.life.is_spawned() && self.character.borrow().is_in_tick(context) {
            self.updating(|| self.complete(context, scratch));
        }
    }

    /// Does the engine calls of [`Self::finish_tick`] ahead of it, while the batch has the character borrowed, unless a
    /// script could notice that. Returns the pose that the node had.
    pub fn show_tick_early(&self, character: &Character, server: &mut Gd<PhysicsServer3D>) -> Option<Pose> {
        let is_unheard = self.scripts.is_plain()
            || self.node.direct().is_local_transform_notification_enabled() == Some(false);
        let before = self.transform.pose().filter(|_| is_unheard && !character.fixed.has_teleported)?;
        self.write_node(NodeState {
            body: Some((server, false)),
            ..NodeState::of(character, Parts::TRANSFORM)
        });
        Some(before)
    }

    /// Takes that back. The physics body may stay, as its move only shows after the engine's step.
    pub fn show_pose_again(&self, pose: Pose) {
        self.write_node(NodeState { pose: Some(pose), ..NodeState::default() });
    }

    /// After a physics frame's ticks: makes the node match the character.
    pub fn finish_tick(&self, server: &mut Gd<PhysicsServer3D>) {
        let mut character = self.character.borrow_mut();
        // A proxy that rides a platform is only in its place where it is drawn.
        let stays = character.role() == Role::Proxy && character.fixed.state.anchor.is_some();
        let parts = Parts::LAYERS
            | Parts::SHAPE
            | Parts::BODY
            | Parts::LOCKS
            | if stays { Parts::empty() } else { Parts::TRANSFORM };
        self.spare_footing(self.footing_of(&character));
        let body = Some((server, character.fixed.has_teleported));
        let state = NodeState { body, ..NodeState::of(&character, parts) }.reverting_variables(&character);
        let is_revealed = self.concealment.is_on() && !Concealment::is_needed(&character);
        let left_out = character.take_left_out();
        self.transform.approach.set(self.approach_of(&character));
        drop(character);
        self.write_node(state);
        if is_revealed {
            self.concealment.end(&self.node);
        }
        if let Some(target) = left_out.first() {
            let advice = "It works on this machine alone. Raise networked_interactions on every peer.";
            let message =
                format!("the interaction with {target} is left out of the networked ones. {advice}");
            self.log.warn_once("interaction limit", message);
        }
    }

    /// The name of a networked property of the node or of one of its processors.
    pub(super) fn variable_name(&self, key: Key) -> Option<String> {
        self.script().variable_name(key).or_else(|| self.processors.variable_name(key))
    }

    /// Begins a tick and runs `_tick`. Returns true if it has then suspended the tick, as the move needs no script.
    fn begin(&self, script: &NodeScript, context: &Context, moves_now: bool) -> bool {
        self.character.borrow_mut().begin_tick(context, &());
        self.run_logic(script);
        if moves_now || !self.life.is_spawned() || self.character.borrow().has_processor_interactions() {
            return false;
        }
        self.read_node(Parts::VARIABLES);
        self.character.borrow_mut().suspend_tick();
        true
    }

    fn complete(&self, context: &Context, scratch: &mut Scratch) {
        let space = self.life.space().inspect(|space| space.follow_teleport(&self.character));
        let world = space.as_ref().map(|space| space.newest());
        let context = &Context { world: world.as_deref().unwrap_or(context.world), ..*context };
        // Lending the character to the hooks is slow, and a body that has made its move seldom has any left.
        if self.character.borrow().has_slid()
            && !self.has_move_hooks()
            && self.script().tick_after_move.is_none()
        {
            self.read_node(Parts::VARIABLES);
            self.character.borrow_mut().advance_tick(context, scratch);
        }
        if self.character.borrow().is_in_tick(context) {
            self.with_hooks(context.world, |character, hooks| {
                character.complete_tick(context, hooks, scratch)
            });
        }
        // Another character's `_tick` may be about to add to the velocity.
        self.write_parts(Parts::BODY);
        self.press_bodies(context.world);
    }

    /// Runs a tick twice for `sync_test`.
    fn run_checked(&self, context: &Context, scratch: &mut Scratch) {
        let outcome = self.with_trial(context.tick, context.pass, || {
            self.with_hooks(context.world, |character, hooks| {
                character.checked_fixed_update(context, hooks, scratch)
            })
        });
        let field = match outcome {
            Err(Desync::Field(name)) if self.life.is_spawned() => name.to_owned(),
            Err(Desync::Variable(key)) if self.life.is_spawned() => {
                self.variable_name(key).unwrap_or_default()
            }
            _ => return,
        };
        report_desync(&self.log, &field, context.tick);
    }
}

/// Logs what `sync_test` has found.
pub(super) fn report_desync(log: &Log, field: &str, tick: Tick) {
    let advice = "Something that a hook reads is not rolled back: list it in networked_properties.";
    log.error_once(
        "sync_test",
        format!("sync test: {field} differs when tick {} is run again. {advice}", tick.0),
    );
}

fn has_processor_interactions(character: &Character) -> bool {
    character.fixed.state.interactions.iter().any(|entry| entry.kind != InteractionKind::Ignore)
}
