//! `KCCInput`: what a player or a bot wants in one tick.

use glam::Vec3;
use godot::classes::{InputEvent, InputMap};
use godot::prelude::*;
use kcc_core::character::InputDraft;
use kcc_core::data::{Key, Value};
use kcc_core::settings::{Rule, Setting};

use crate::convert::{Bridged, VALUE_TYPES, value_of, variant_of};

/// The most names that an input remembers, so that names made up at run time cannot fill memory.
const MAX_KEYS: usize = 64;

/// What a player or a bot wants in one tick. It is all that a client tells the server.
///
/// Fill it in in `_gather_input`, and read it in `_tick` and in processors. The character applies the direction, the
/// look and the button named `jump` by itself.
#[derive(GodotClass)]
#[class(init, base = RefCounted)]
pub struct KCCInput {
    /// Where to walk, in world space. A length of 1 is full speed, and more counts as 1.
    #[var(get, set)]
    direction: PhantomVar<Vector3>,
    /// How far up to look, in radians. It starts as the present pitch.
    #[var(get, set)]
    look_pitch: PhantomVar<f32>,
    /// How far left to look, in radians. It starts as the present yaw.
    #[var(get, set)]
    look_yaw: PhantomVar<f32>,

    pub draft: InputDraft,
    /// The names used so far. Comparing StringNames is much faster than hashing their text.
    keys: Vec<(StringName, Key)>,
}

#[godot_api]
impl KCCInput {
    /// Says whether a button is held. Going down is a press, even if it is up again before the tick.
    #[func]
    fn set_button(&mut self, name: StringName, down: bool) {
        let key = self.key(&name);
        if let Err(error) = self.draft.set_button(key, down) {
            godot_error!("KCCInput: the button \"{name}\" is left out: {error}");
        }
    }

    /// Whether a button is held, or was tapped since the last tick.
    #[func]
    fn is_down(&mut self, name: StringName) -> bool {
        let key = self.key(&name);
        self.draft.input.down.contains(key) || self.draft.input.pressed.contains(key)
    }

    /// Whether a button went down since the last tick. It is true in exactly one tick for each press.
    #[func]
    fn is_just_pressed(&mut self, name: StringName) -> bool {
        let key = self.key(&name);
        self.draft.input.pressed.contains(key)
    }

    /// Sets a named value: a bool, int, float, Vector2, Vector3, Quaternion, Color or short string.
    #[func]
    fn set_value(&mut self, name: StringName, value: Variant) {
        let key = self.key(&name);
        let outcome = match value_of(&value).filter(Value::is_finite) {
            Some(value) => self.draft.input.set_value(key, value).map_err(|error| error.to_string()),
            None => Err(format!("it must be a finite {VALUE_TYPES}, but got {value}")),
        };
        if let Err(problem) = outcome {
            godot_error!("KCCInput: the value \"{name}\" is left out: {problem}");
        }
    }

    /// A named value, or null if it was not set. It comes from a client, so check its type and range.
    #[func]
    fn get_value(&mut self, name: StringName) -> Variant {
        let key = self.key(&name);
        self.draft.input.value(key).map(variant_of).unwrap_or_default()
    }

    #[func]
    fn get_direction(&self) -> Vector3 {
        self.draft.input.direction.engine()
    }

    #[func]
    fn set_direction(&mut self, direction: Vector3) {
        store("direction", &mut self.draft.input.direction, Vec3::core(direction));
    }

    #[func]
    fn get_look_pitch(&self) -> f32 {
        self.draft.look.pitch
    }

    #[func]
    fn set_look_pitch(&mut self, pitch: f32) {
        store("look_pitch", &mut self.draft.look.pitch, pitch);
    }

    #[func]
    fn get_look_yaw(&self) -> f32 {
        self.draft.look.yaw
    }

    #[func]
    fn set_look_yaw(&mut self, yaw: f32) {
        store("look_yaw", &mut self.draft.look.yaw, yaw);
    }
}

impl KCCInput {
    /// Whether an event belongs to an input action that has the name of one of this input's buttons.
    pub fn listens_to(&self, event: &Gd<InputEvent>) -> bool {
        self.keys.iter().any(|(name, _)| InputMap::singleton().has_action(name) && event.is_action(name))
    }

    fn key(&mut self, name: &StringName) -> Key {
        if let Some(known) = self.keys.iter().find(|known| known.0 == *name) {
            return known.1;
        }
        let key = Key::of(&name.to_string());
        self.keys.truncate(MAX_KEYS - 1);
        self.keys.push((name.clone(), key));
        key
    }
}

fn store<T: Setting>(name: &'static str, field: &mut T, value: T) {
    match Rule::Finite.check(name, value) {
        Ok(value) => *field = value,
        Err(error) => godot_error!("KCCInput: {error}. It keeps its old value."),
    }
}
