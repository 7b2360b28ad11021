//! Putting the project's input actions into a character's input.

use std::cell::{Cell, RefCell};

use godot::classes::InputMap;
use godot::obj::Singleton;
use kcc_core::Input;
use kcc_core::data::{Buttons, InputFull, Key};

use super::scripts::Scripts;
use crate::engine::frames;
use crate::engine::log::Log;
use crate::script::actions::{self, release_of};

/// For how many physics frames a press waits for a tick. A client now and then runs none in a frame.
const EDGE_FRAMES: u64 = 2;

/// Which actions a character is given.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Wanted {
    /// Those that its scripts have asked `KCCInput` about.
    #[default]
    Asked,
    All,
    None,
}

#[derive(Default)]
pub struct Actions {
    pub wanted: Cell<Wanted>,
    /// Whether this machine's keyboard drives the character, and it wants any action.
    is_on: Cell<bool>,
    asked: RefCell<Vec<Key>>,
    /// The presses and releases that no tick has taken yet, each with its physics frame.
    edges: RefCell<Vec<(Key, u64)>>,
    frame: Cell<u64>,
}

impl Actions {
    /// Notes this physics frame's presses and releases.
    #[inline]
    pub(super) fn update(&self, scripts: &Scripts, is_played_here: impl FnOnce() -> bool, log: &Log) {
        let may_want = match self.wanted.get() {
            Wanted::Asked => scripts.has_applied_input(),
            wanted => wanted == Wanted::All,
        };
        self.is_on.set(may_want && is_played_here() && self.learn(scripts, log));
        if !self.is_on.get() {
            return;
        }
        let (frame, mut edges) = (frames::physics(), self.edges.borrow_mut());
        if self.frame.replace(frame) != frame {
            edges.retain(|edge| edge.1 + EDGE_FRAMES > frame);
            for action in actions::active().iter().filter(|action| self.includes(action.key, scripts)) {
                let keys = [action.key, release_of(action.key)].into_iter().zip(action.edges);
                edges.extend(keys.filter(|(_, has_happened)| *has_happened).map(|(key, _)| (key, frame)));
            }
        }
    }

    /// Whether the Input Map drives the character in this frame.
    pub(super) fn is_on(&self) -> bool {
        self.is_on.get()
    }

    /// Adds the held actions to an input and, if it is a tick's, the presses and releases.
    #[inline]
    pub(super) fn add_to(&self, input: &mut Input, is_tick: bool, scripts: &Scripts, log: &Log) {
        if !self.is_on.get() {
            return;
        }
        let mut outcome: Result<(), InputFull> = Ok(());
        for action in actions::active().iter().filter(|action| self.includes(action.key, scripts)) {
            outcome = outcome.and(input.down.set(action.key, action.is_down));
            input.down.set_strength(action.key, action.strength);
        }
        if is_tick {
            self.edges
                .borrow_mut()
                .drain(..)
                .for_each(|(key, _)| outcome = outcome.and(input.pressed.set(key, true)));
        }
        if outcome.is_err() {
            log.error_once(
                "actions",
                format!("more than {} actions at once: the rest are left out", Buttons::MAX),
            );
        }
    }

    /// A button that `_gather_input` sets is left to that.
    fn includes(&self, key: Key, scripts: &Scripts) -> bool {
        (self.wanted.get() == Wanted::All || self.asked.borrow().contains(&key))
            && !scripts.gathers_button(key)
    }

    /// Takes in the actions that scripts have begun to ask about. Returns whether any action is wanted.
    fn learn(&self, scripts: &Scripts, log: &Log) -> bool {
        let known = self.asked.borrow().len();
        for (name, key) in scripts.asked_actions_after(known) {
            self.asked.borrow_mut().push(key);
            if InputMap::singleton().has_action(&name) {
                actions::include(&name, key);
            } else if !scripts.gathers_button(key) {
                log.error(
                    "action",
                    format!("the input map has no action \"{name}\", so it is never pressed"),
                );
            }
        }
        self.wanted.get() == Wanted::All || !self.asked.borrow().is_empty()
    }
}
