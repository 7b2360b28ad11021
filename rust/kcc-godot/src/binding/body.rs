//! What a `KCCCharacterBody` has that other controllers lack: a `velocity` variable, a child shape, and moves that
//! its script makes.

use std::cell::{Cell, OnceCell};

use glam::Vec3;
use godot::classes::AnimatableBody3D;
use godot::prelude::*;
use kcc_core::settings::BuiltIns;
use kcc_core::{Behavior, Character, Scratch, World};

use super::actions::Wanted;
use super::child_shape::ChildShape;
use super::{Binding, Parts};
use crate::engine::convert::Bridged;
use crate::engine::direct::ToDirect;

/// The method of `KCCCharacterBody`'s script that is told who controls it. It also marks that script.
const SET_LOCAL_CONTROL: &str = "_kcc_set_local_control";
/// CharacterBody3D's defaults for `floor_max_angle` and `floor_snap_length`.
const FLOOR_DEFAULTS: (f32, f32) = (std::f32::consts::FRAC_PI_4, 0.1);

thread_local! {
    /// The simulation's own is in use while `_tick` runs.
    static SCRATCH: Cell<Option<Box<Scratch>>> = const { Cell::new(None) };
}

/// Whether a node's script is a `KCCCharacterBody`. It works in the editor too, where that script does not run.
pub fn is_body(node: &Gd<AnimatableBody3D>) -> bool {
    node.has_method(SET_LOCAL_CONTROL)
}

/// A tick's length as `_physics_process` is given it, in double precision. Rounded, a ported timer that should run out
/// after 15 ticks could take 16.
pub fn engine_delta(seconds: f32) -> f64 {
    let exact = f64::from(seconds.recip().round()).recip();
    if exact as f32 == seconds { exact } else { seconds.into() }
}

#[derive(Default)]
pub(super) struct Body {
    is_on: Cell<bool>,
    velocity_name: OnceCell<StringName>,
    /// What the script's variable was last known to hold.
    velocity: Cell<Vec3>,
    pub shape: ChildShape,
    is_played_here: Cell<Option<bool>>,
}

impl Body {
    pub fn is_on(&self) -> bool {
        self.is_on.get()
    }

    pub fn spawn(&self, node: &Gd<AnimatableBody3D>) {
        if self.is_on() {
            self.velocity.take();
            self.is_played_here.take();
            self.shape.spawn(node);
        }
    }

    /// The script's `velocity`, if it has changed.
    pub fn read_velocity(&self, node: &Gd<AnimatableBody3D>) -> Option<Vec3> {
        let velocity = node.direct().get(self.velocity_name())?;
        let velocity = Vec3::core(velocity.try_to().ok()?);
        (self.velocity.replace(velocity) != velocity).then_some(velocity)
    }

    pub fn write_velocity(&self, node: &Gd<AnimatableBody3D>, velocity: Vec3) {
        if self.is_on() && self.velocity.replace(velocity) != velocity {
            node.direct().set(self.velocity_name(), &velocity.engine().to_variant());
        }
    }

    fn velocity_name(&self) -> &StringName {
        self.velocity_name.get_or_init(|| "velocity".into())
    }

    /// Tells the script when this machine's player gains or loses control.
    pub fn note_control(&self, node: &Gd<AnimatableBody3D>, is_played_here: bool) {
        if self.is_played_here.replace(Some(is_played_here)) != Some(is_played_here) {
            node.clone().call(SET_LOCAL_CONTROL, &[is_played_here.to_variant()]);
        }
    }
}

impl Binding {
    /// Makes the node a body, or an ordinary controller again.
    pub fn set_is_body(&self, is_body: bool) {
        if self.character_body.is_on() == is_body {
            return;
        }
        self.character_body.is_on.set(is_body);
        self.actions.wanted.set(if is_body { Wanted::All } else { Wanted::Asked });
        let mut character = self.character.borrow_mut();
        character.set_moved_by_script(is_body).ok();
        character.settings.built_in_processors.set(BuiltIns::ENVIRONMENT, !is_body);
        if is_body {
            (character.settings.max_ground_angle, character.settings.snap_distance) = FLOOR_DEFAULTS;
        }
    }

    /// Moves by `velocity`, now. Returns whether that ran into anything.
    pub fn move_and_slide(&self) -> bool {
        self.move_now("move_and_slide", Character::move_and_slide)
            && !self.character.borrow().contacts().is_empty()
    }

    pub fn apply_floor_snap(&self) {
        self.move_now("apply_floor_snap", Character::apply_floor_snap);
    }

    /// Returns false if this is not the time for a move.
    fn move_now(&self, method: &str, run: fn(&mut Character, &World, &dyn Behavior, &mut Scratch)) -> bool {
        let Some(space) = self.life.space() else { return false };
        if !self.character.borrow().can_slide() {
            let advice = "Rename _physics_process(delta) to _tick(input, delta), and call it from there";
            self.log.error(method, format!("{method} only works inside this character's _tick. {advice}."));
            return false;
        }
        self.read_node(Parts::TRANSFORM | Parts::LAYERS | Parts::BODY);
        space.follow_teleport(&self.character);
        let (world, mut scratch) = (space.newest(), SCRATCH.take().unwrap_or_default());
        if self.has_move_hooks() {
            self.with_hooks(&world, |character, hooks| run(character, &world, hooks, &mut scratch));
        } else {
            run(&mut self.character.borrow_mut(), &world, &(), &mut scratch);
        }
        SCRATCH.set(Some(scratch));
        if self.life.is_spawned() {
            self.write_parts(Parts::TRANSFORM | Parts::BODY);
        }
        true
    }

    pub(super) fn has_move_hooks(&self) -> bool {
        self.script().collides_with.is_some()
            || self.processors.has_local(&self.options)
            || self.character.borrow().has_processor_interactions()
    }
}
