//! `KCCInput`: what a player or a bot wants in one tick.

use std::cell::{RefCell, RefMut};
use std::rc::Rc;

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

    contents: Rc<Contents>,
}

/// Binding an object takes a lock, and a mutable binding two. These are reached by the runner without any.
#[derive(Default)]
struct Contents {
    draft: RefCell<InputDraft>,
    /// The names used so far. Comparing StringNames is much faster than hashing their text.
    keys: RefCell<Vec<(StringName, Key)>>,
}

/// A [`KCCInput`] as the runner holds it.
pub struct InputHandle {
    object: Variant,
    contents: Rc<Contents>,
}

#[godot_api]
impl KCCInput {
    /// Says whether a button is held. Going down is a press, even if it is up again before the tick.
    #[func]
    fn set_button(&self, name: StringName, down: bool) {
        let outcome = self.draft().set_button(self.key(&name), down);
        if let Err(error) = outcome {
            godot_error!("KCCInput: the button \"{name}\" is left out: {error}");
        }
    }

    /// Whether a button is held, or was tapped since the last tick.
    #[func]
    fn is_down(&self, name: StringName) -> bool {
        let (key, draft) = (self.key(&name), self.draft());
        draft.input.down.contains(key) || draft.input.pressed.contains(key)
    }

    /// Whether a button went down since the last tick. It is true in exactly one tick for each press.
    #[func]
    fn is_just_pressed(&self, name: StringName) -> bool {
        let key = self.key(&name);
        self.draft().input.pressed.contains(key)
    }

    /// Sets a named value: a bool, int, float, Vector2, Vector3, Quaternion, Color or short string.
    #[func]
    fn set_value(&self, name: StringName, value: Variant) {
        let key = self.key(&name);
        let outcome = match value_of(&value).filter(Value::is_finite) {
            Some(value) => self.draft().input.set_value(key, value).map_err(|error| error.to_string()),
            None => Err(format!("it must be a finite {VALUE_TYPES}, but got {value}")),
        };
        if let Err(problem) = outcome {
            godot_error!("KCCInput: the value \"{name}\" is left out: {problem}");
        }
    }

    /// A named value, or null if it was not set. It comes from a client, so check its type and range.
    #[func]
    fn get_value(&self, name: StringName) -> Variant {
        let key = self.key(&name);
        self.draft().input.value(key).map(variant_of).unwrap_or_default()
    }

    #[func]
    fn get_direction(&self) -> Vector3 {
        self.draft().input.direction.engine()
    }

    #[func]
    fn set_direction(&self, direction: Vector3) {
        if let Some(value) = checked("direction", Vec3::core(direction)) {
            self.draft().input.direction = value;
        }
    }

    #[func]
    fn get_look_pitch(&self) -> f32 {
        self.draft().look.pitch
    }

    #[func]
    fn set_look_pitch(&self, pitch: f32) {
        if let Some(value) = checked("look_pitch", pitch) {
            self.draft().look.pitch = value;
        }
    }

    #[func]
    fn get_look_yaw(&self) -> f32 {
        self.draft().look.yaw
    }

    #[func]
    fn set_look_yaw(&self, yaw: f32) {
        if let Some(value) = checked("look_yaw", yaw) {
            self.draft().look.yaw = value;
        }
    }
}

impl KCCInput {
    fn draft(&self) -> RefMut<'_, InputDraft> {
        self.contents.draft.borrow_mut()
    }

    fn key(&self, name: &StringName) -> Key {
        let mut keys = self.contents.keys.borrow_mut();
        if let Some(known) = keys.iter().find(|known| known.0 == *name) {
            return known.1;
        }
        let key = Key::of(&name.to_string());
        keys.truncate(MAX_KEYS - 1);
        keys.push((name.clone(), key));
        key
    }
}

impl Default for InputHandle {
    fn default() -> Self {
        let object = KCCInput::new_gd();
        let contents = object.bind().contents.clone();
        Self { object: object.to_variant(), contents }
    }
}

impl InputHandle {
    /// Fills the object, and returns it for a script.
    pub fn holding(&self, draft: InputDraft) -> &Variant {
        self.contents.draft.replace(draft);
        &self.object
    }

    /// What a script has left in it.
    pub fn draft(&self) -> InputDraft {
        self.contents.draft.borrow().clone()
    }

    /// Whether an event belongs to an input action that has the name of one of this input's buttons.
    pub fn listens_to(&self, event: &Gd<InputEvent>) -> bool {
        let keys = self.contents.keys.borrow();
        keys.iter().any(|(name, _)| InputMap::singleton().has_action(name) && event.is_action(name))
    }
}

fn checked<T: Setting>(name: &'static str, value: T) -> Option<T> {
    let outcome = Rule::Finite.check(name, value);
    outcome.inspect_err(|error| godot_error!("KCCInput: {error}. It keeps its old value.")).ok()
}
