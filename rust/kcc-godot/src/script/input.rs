//! `KCCInput`: what a player or a bot wants in one tick.

use std::sync::Arc;

use glam::Vec3;
use godot::classes::{InputEvent, InputMap};
use godot::prelude::*;
use kcc_core::character::InputDraft;
use kcc_core::data::{Key, Value};
use kcc_core::settings::{Rule, Setting};
use parking_lot::Mutex;

use crate::engine::convert::{Bridged, VALUE_TYPES, value_of, variant_of};
use crate::engine::log::Log;

/// The most names that an input remembers, so that names made up at run time cannot fill memory.
const MAX_KEYS: usize = 64;

/// What a player or a bot wants in one tick. It is all that a client tells the server.
///
/// Set it in `_gather_input`, and read it in `_tick` and in processors. The character applies the direction, the
/// look and the button named `jump` by itself.
#[derive(GodotClass)]
#[class(base = RefCounted)]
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

    contents: Arc<Contents>,
}

/// What the object shares with the runner, which can so reach it without binding the object.
struct Contents {
    state: Mutex<State>,
    /// The log of the character that it belongs to.
    log: Arc<Log>,
}

#[derive(Default)]
struct State {
    draft: InputDraft,
    /// The names used so far. Comparing StringNames is much faster than hashing their text.
    keys: Vec<(StringName, Key)>,
}

/// A [`KCCInput`] as the runner holds it.
pub struct InputHandle {
    object: Variant,
    contents: Arc<Contents>,
}

#[godot_api]
impl IRefCounted for KCCInput {
    fn init(base: Base<RefCounted>) -> Self {
        Self::new(Arc::new(Log::new(base.to_init_gd().instance_id())))
    }
}

#[godot_api]
impl KCCInput {
    /// Says whether a button is held. Going down is a press, even if it is up again before the tick.
    #[func]
    fn set_button(&self, name: StringName, down: bool) {
        if let Err(error) = self.with_key(&name, |draft, key| draft.set_button(key, down)) {
            self.contents
                .log
                .error("set_button", format!("the input's button \"{name}\" is left out: {error}"));
        }
    }

    /// Whether a button is held, or was tapped since the last tick.
    #[func]
    fn is_down(&self, name: StringName) -> bool {
        self.with_key(&name, |draft, key| draft.input.down.contains(key) || draft.input.pressed.contains(key))
    }

    /// Whether a button went down since the last tick. It is true in exactly one tick for each press.
    #[func]
    fn is_just_pressed(&self, name: StringName) -> bool {
        self.with_key(&name, |draft, key| draft.input.pressed.contains(key))
    }

    /// Sets a named value: a bool, int, float, Vector2, Vector3, Quaternion, Color or short string.
    #[func]
    fn set_value(&self, name: StringName, value: Variant) {
        let outcome = match value_of(&value).filter(Value::is_finite) {
            Some(value) => self
                .with_key(&name, |draft, key| draft.input.set_value(key, value))
                .map_err(|error| error.to_string()),
            None => Err(format!("it must be a finite {VALUE_TYPES}, but got {value}")),
        };
        if let Err(problem) = outcome {
            self.contents
                .log
                .error("set_value", format!("the input's value \"{name}\" is left out: {problem}"));
        }
    }

    /// A named value, or null if it was not set. It comes from a client, so check its type and range.
    #[func]
    fn get_value(&self, name: StringName) -> Variant {
        self.with_key(&name, |draft, key| draft.input.value(key).map(variant_of)).unwrap_or_default()
    }

    #[func]
    fn get_direction(&self) -> Vector3 {
        self.contents.state.lock().draft.input.direction.engine()
    }

    #[func]
    fn set_direction(&self, direction: Vector3) {
        self.write("direction", Vec3::core(direction), |draft| &mut draft.input.direction);
    }

    #[func]
    fn get_look_pitch(&self) -> f32 {
        self.contents.state.lock().draft.look.pitch
    }

    #[func]
    fn set_look_pitch(&self, pitch: f32) {
        self.write("look_pitch", pitch, |draft| &mut draft.look.pitch);
    }

    #[func]
    fn get_look_yaw(&self) -> f32 {
        self.contents.state.lock().draft.look.yaw
    }

    #[func]
    fn set_look_yaw(&self, yaw: f32) {
        self.write("look_yaw", yaw, |draft| &mut draft.look.yaw);
    }
}

impl KCCInput {
    fn new(log: Arc<Log>) -> Self {
        let (direction, look_pitch, look_yaw) = Default::default();
        Self {
            direction,
            look_pitch,
            look_yaw,
            contents: Arc::new(Contents { state: Mutex::default(), log }),
        }
    }

    fn with_key<T>(&self, name: &StringName, action: impl FnOnce(&mut InputDraft, Key) -> T) -> T {
        let State { draft, keys } = &mut *self.contents.state.lock();
        let key = keys.iter().find(|known| known.0 == *name).map(|known| known.1).unwrap_or_else(|| {
            let key = Key::of(&name.to_string());
            keys.truncate(MAX_KEYS - 1);
            keys.push((name.clone(), key));
            key
        });
        action(draft, key)
    }

    fn write<T: Setting>(&self, name: &'static str, value: T, field: impl FnOnce(&mut InputDraft) -> &mut T) {
        match Rule::Finite.check(name, value) {
            Ok(value) => *field(&mut self.contents.state.lock().draft) = value,
            Err(error) => {
                self.contents.log.error(name, format!("the input's {error}. It keeps its old value."))
            }
        }
    }
}

impl InputHandle {
    /// An input whose errors go to a character's log.
    pub fn new(log: Arc<Log>) -> Self {
        let input = KCCInput::new(log);
        Self { contents: input.contents.clone(), object: Gd::from_object(input).to_variant() }
    }

    /// Fills the object, and returns it for a script.
    pub fn holding(&self, draft: InputDraft) -> &Variant {
        self.contents.state.lock().draft = draft;
        &self.object
    }

    /// What a script has left in it.
    pub fn draft(&self) -> InputDraft {
        self.contents.state.lock().draft.clone()
    }

    /// Whether an event belongs to an input action that has the name of one of this input's buttons.
    pub fn listens_to(&self, event: &Gd<InputEvent>) -> bool {
        let keys = &self.contents.state.lock().keys;
        keys.iter().any(|(name, _)| InputMap::singleton().has_action(name) && event.is_action(name))
    }
}
