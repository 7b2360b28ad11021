//! Reading the project's input actions, once a frame for all characters.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use godot::classes::{Input, InputMap};
use godot::prelude::*;
use kcc_core::data::{Key, Strength};

use crate::engine::frames;

/// Godot's own actions for editing text and for its dialogs. Every key that is typed would send several of them, so
/// each is left out until a script asks for it.
const EDITING_ACTIONS: [&str; 14] = [
    "ui_text_",
    "ui_graph_",
    "ui_filedialog_",
    "ui_colorpicker_",
    "ui_accessibility_",
    "ui_unicode_",
    "ui_swap_",
    "ui_close_",
    "ui_focus_mode",
    "ui_cut",
    "ui_copy",
    "ui_paste",
    "ui_undo",
    "ui_redo",
];

thread_local! {
    static READER: RefCell<Reader> = RefCell::default();
}

/// An action that is not at rest.
pub struct Action {
    pub key: Key,
    pub is_down: bool,
    pub strength: Strength,
    /// Whether it has gone down, and whether up, since the last physics frame. Both are false in a process frame.
    pub edges: [bool; 2],
}

/// Whether a frame is a physics frame, and its number.
type FrameKey = (bool, u64);

#[derive(Default)]
struct Reader {
    /// The key of each action that is read, and `None` for those that are left out.
    keys: HashMap<StringName, Option<Key>>,
    /// The last reading, with its frame.
    last: Option<(FrameKey, Rc<[Action]>)>,
}

/// The key under which an action's release travels among an input's presses.
pub fn release_of(action: Key) -> Key {
    action.then(":released")
}

/// The actions that are not at rest in this frame.
pub fn active() -> Rc<[Action]> {
    let is_physics = frames::is_in_physics();
    let frame = (is_physics, if is_physics { frames::physics() } else { frames::process() });
    READER.with_borrow_mut(|Reader { keys, last }| {
        if let Some((_, actions)) = last.as_ref().filter(|last| last.0 == frame) {
            return actions.clone();
        }
        let (input, names) = (Input::singleton(), InputMap::singleton().get_actions());
        let actions = names.iter_shared().filter_map(|name| {
            let key = (*keys.entry(name.clone()).or_insert_with_key(|name| default_key(&name.to_string())))?;
            read(&input, &name, key, is_physics)
        });
        last.insert((frame, actions.collect())).1.clone()
    })
}

/// Has an action read from now on, even if it is one for editing text.
pub fn include(name: &StringName, key: Key) {
    READER.with_borrow_mut(|reader| reader.keys.insert(name.clone(), Some(key)));
}

/// Lets go of the engine's names, while the engine is still there.
pub fn clear() {
    READER.take();
}

fn default_key(name: &str) -> Option<Key> {
    EDITING_ACTIONS.iter().all(|start| !name.starts_with(start)).then(|| Key::of(name))
}

fn read(input: &Input, name: &StringName, key: Key, with_edges: bool) -> Option<Action> {
    let steps = |strength: f32| (strength.clamp(0.0, 1.0) * f32::from(u8::MAX)).round() as u8;
    let (is_down, raw) = (input.is_action_pressed(name), steps(input.get_action_raw_strength(name)));
    let edges =
        [with_edges && input.is_action_just_pressed(name), with_edges && input.is_action_just_released(name)];
    (is_down || raw > 0 || edges != [false; 2]).then(|| Action {
        key,
        is_down,
        strength: Strength { value: steps(input.get_action_strength(name)), raw },
        edges,
    })
}
