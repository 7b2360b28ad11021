//! `KCCInput`: what a player or a bot wants in one tick.

use std::sync::Arc;

use glam::Vec3;
use godot::classes::{InputEvent, InputMap};
use godot::prelude::*;
use kcc_core::cache::{prefetch, prefetch_bytes};
use kcc_core::character::InputDraft;
use kcc_core::data::{Input, Key, Value};
use kcc_core::settings::{Rule, Setting};
use parking_lot::Mutex;
use smallvec::SmallVec;

use super::actions::release_of;
use crate::engine::convert::{Bridged, VALUE_TYPES, value_of, variant_of};
use crate::engine::log::Log;

/// The most names that an input remembers, so that names made up at run time cannot fill memory.
const MAX_KEYS: usize = 256;

/// What a player or a bot wants in one tick. It is all that a client tells the server.
///
/// Set it in `_gather_input`, and read it in `_tick` and in processors. The character applies the direction, the
/// look and the button named `jump` by itself.
///
/// It also answers `Input`'s calls for the actions of the project's input map, which need no `_gather_input`.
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
    keys: SmallVec<[(StringName, Key); 6]>,
    /// The names that were asked for as actions, in the order in which they first were.
    actions: Vec<(StringName, Key)>,
}

/// A [`KCCInput`] as the runner holds it.
pub struct InputHandle {
    object: Variant,
    /// Where the engine's half of the object is, and where its Rust half.
    addresses: [usize; 2],
    contents: Arc<Contents>,
}

#[godot_api]
impl IRefCounted for KCCInput {
    fn init(base: Base<RefCounted>) -> Self {
        Self::new(Arc::new(Log::new(base.to_init_gd().instance_id())))
    }
}

#[godot_api]
#[allow(unused_variables, reason = "scripts that were written for Input pass exact_match")]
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

    /// Whether an input action is held, as `Input.is_action_pressed` says. `exact_match` is accepted and has no effect.
    #[func]
    fn is_action_pressed(&self, action: StringName, #[opt(default = false)] exact_match: bool) -> bool {
        self.with_action(&action, |input, key| input.down.contains(key))
    }

    /// Whether an input action went down since the last tick. It is true in exactly one tick for each press.
    #[func]
    fn is_action_just_pressed(&self, action: StringName, #[opt(default = false)] exact_match: bool) -> bool {
        self.with_action(&action, |input, key| input.pressed.contains(key))
    }

    /// Whether an input action went up since the last tick. It is true in exactly one tick for each release.
    #[func]
    fn is_action_just_released(&self, action: StringName, #[opt(default = false)] exact_match: bool) -> bool {
        self.with_action(&action, |input, key| input.pressed.contains(release_of(key)))
    }

    /// How far an input action is pushed beyond its dead zone, from 0 to 1, in steps of 1/255.
    #[func]
    fn get_action_strength(&self, action: StringName, #[opt(default = false)] exact_match: bool) -> f32 {
        self.strength(&action)
    }

    /// How far an input action is pushed, with no dead zone, from 0 to 1, in steps of 1/255.
    #[func]
    fn get_action_raw_strength(&self, action: StringName, #[opt(default = false)] exact_match: bool) -> f32 {
        self.raw_strength(&action)
    }

    /// The strength of one input action minus that of another, as `Input.get_axis` gives.
    #[func]
    fn get_axis(&self, negative_action: StringName, positive_action: StringName) -> f32 {
        self.strength(&positive_action) - self.strength(&negative_action)
    }

    /// Four input actions as a vector of length 1 at most, as `Input.get_vector` gives. With a negative `deadzone`, the
    /// mean of the actions' own is used.
    #[func]
    fn get_vector(
        &self,
        negative_x: StringName,
        positive_x: StringName,
        negative_y: StringName,
        positive_y: StringName,
        #[opt(default = -1.0)] deadzone: f32,
    ) -> Vector2 {
        let actions = [&negative_x, &positive_x, &negative_y, &positive_y];
        let [left, right, up, down] = actions.map(|action| self.raw_strength(action));
        let vector = Vector2::new(right - left, down - up);
        let length = vector.length();
        if length == 0.0 || length >= 1.0 && deadzone < 1.0 {
            return vector / length.max(1.0);
        }
        let mut map = InputMap::singleton();
        let own =
            |action: &StringName| if map.has_action(action) { map.action_get_deadzone(action) } else { 0.0 };
        let deadzone = if deadzone < 0.0 { actions.map(own).iter().sum::<f32>() / 4.0 } else { deadzone };
        if length <= deadzone {
            Vector2::ZERO
        } else {
            vector * ((length - deadzone) / (1.0 - deadzone)).min(1.0) / length
        }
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
        let State { draft, keys, .. } = &mut *self.contents.state.lock();
        let key = keys.iter().find(|known| known.0 == *name).map(|known| known.1).unwrap_or_else(|| {
            let key = Key::of(&name.to_string());
            keys.truncate(MAX_KEYS - 1);
            keys.push((name.clone(), key));
            key
        });
        action(draft, key)
    }

    fn with_action<T>(&self, name: &StringName, read: impl FnOnce(&Input, Key) -> T) -> T {
        let State { draft, actions, .. } = &mut *self.contents.state.lock();
        let key = actions.iter().find(|known| known.0 == *name).map(|known| known.1).unwrap_or_else(|| {
            let key = Key::of(&name.to_string());
            actions.extend((actions.len() < MAX_KEYS).then(|| (name.clone(), key)));
            key
        });
        read(&draft.input, key)
    }

    fn strength(&self, action: &StringName) -> f32 {
        f32::from(self.with_action(action, |input, key| input.down.strength(key).value)) / f32::from(u8::MAX)
    }

    fn raw_strength(&self, action: &StringName) -> f32 {
        f32::from(self.with_action(action, |input, key| input.down.strength(key).raw)) / f32::from(u8::MAX)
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
        let (contents, object) = (input.contents.clone(), Gd::from_object(input));
        let addresses = [object.obj_sys().addr(), std::ptr::from_ref(&*object.bind()).addr()];
        Self { contents, addresses, object: object.to_variant() }
    }

    /// Starts to bring it into the cache.
    #[inline]
    pub fn prefetch(&self) {
        /// About the sizes of a RefCounted, and of the cell's record of borrows that lies round the Rust half.
        const SIZES: [usize; 2] = [384, 64];
        prefetch(&*self.contents);
        prefetch_bytes(self.addresses[0], SIZES[0]);
        prefetch_bytes(self.addresses[1] - SIZES[1], 2 * SIZES[1]);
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

    /// The actions that scripts have asked it about, but for the first so many.
    pub fn actions_after(&self, count: usize) -> Vec<(StringName, Key)> {
        self.contents.state.lock().actions.get(count..).unwrap_or_default().to_vec()
    }

    /// Whether a script has used a button of this key.
    pub fn has_used(&self, key: Key) -> bool {
        self.contents.state.lock().keys.iter().any(|known| known.1 == key)
    }

    /// Whether an event belongs to an input action that has the name of one of this input's buttons.
    pub fn listens_to(&self, event: &Gd<InputEvent>) -> bool {
        let keys = &self.contents.state.lock().keys;
        keys.iter().any(|(name, _)| InputMap::singleton().has_action(name) && event.is_action(name))
    }
}
