//! Errors and warnings that say whom they are about.

use std::collections::HashMap;
use std::fmt::Display;

use godot::classes::{Engine, Resource};
use godot::prelude::*;
use parking_lot::Mutex;

use super::frames;
use super::threads;

/// The most topics that a log remembers. Any further ones share one entry.
const MAX_TOPICS: usize = 256;
/// The most different messages that are logged on one topic.
const MAX_MESSAGES: usize = 16;

/// The messages about one object. A script that repeats a mistake in every tick is told of it once.
pub struct Log {
    subject: InstanceId,
    topics: Mutex<HashMap<String, Topic>>,
}

#[derive(Default)]
struct Topic {
    messages: Vec<String>,
    /// The physics frames in which it was last logged, and last raised.
    logged_in: u64,
    raised_in: u64,
}

impl Log {
    pub fn new(subject: InstanceId) -> Self {
        Self { subject, topics: Mutex::default() }
    }

    /// Logs an error, unless it repeats one. The topic is the setting, method or argument that is at fault.
    pub fn error(&self, topic: &str, message: impl Display) {
        if let Some(line) = self.admit(topic, message.to_string(), MAX_MESSAGES) {
            godot_error!("{line}");
        }
    }

    /// Logs the first error of a topic and no other.
    pub fn error_once(&self, topic: &str, message: impl Display) {
        if let Some(line) = self.admit(topic, message.to_string(), 1) {
            godot_error!("{line}");
        }
    }

    /// Logs the first warning of a topic and no other.
    pub fn warn_once(&self, topic: &str, message: impl Display) {
        if let Some(line) = self.admit(topic, message.to_string(), 1) {
            godot_warn!("{line}");
        }
    }

    /// The line to log, if the message is news.
    fn admit(&self, topic: &str, message: String, limit: usize) -> Option<String> {
        let (frame, mut topics) = (frames::physics(), self.topics.lock());
        let key = if topics.len() < MAX_TOPICS || topics.contains_key(topic) { topic } else { "" };
        let topic = topics.entry(key.to_owned()).or_default();
        let raised_in = std::mem::replace(&mut topic.raised_in, frame);
        // A fault that comes back within a second is the same fault, whatever value it has by then.
        let second = Engine::singleton().get_physics_ticks_per_second() as u64;
        let goes_on = !topic.messages.is_empty() && topic.logged_in != frame && frame <= raised_in + second;
        if goes_on || topic.messages.len() >= limit || topic.messages.contains(&message) {
            return None;
        }
        topic.logged_in = frame;
        topic.messages.push(message.clone());
        drop(topics);
        let subject = Gd::<Object>::try_from_instance_id(self.subject).ok();
        Some(format!("{}: {message}", subject.as_ref().map_or_else(|| FREED.to_owned(), label)))
    }
}

const FREED: &str = "A freed object";

/// Logs an error about a node or a resource.
pub fn error<T: Inherits<Object>>(subject: &Gd<T>, message: impl Display) {
    godot_error!("{}: {message}", label(subject));
}

/// Logs a warning about a node or a resource.
pub fn warning<T: Inherits<Object>>(subject: &Gd<T>, message: impl Display) {
    godot_warn!("{}: {message}", label(subject));
}

/// What a user knows an object by: a node's path, a resource's file or script, or else its class.
pub fn label<T: Inherits<Object>>(subject: &Gd<T>) -> String {
    if !subject.is_instance_valid() {
        return FREED.to_owned();
    }
    let object = subject.clone().upcast::<Object>();
    let label = match (object.clone().try_cast::<Node>(), object.clone().try_cast::<Resource>()) {
        (Ok(node), _) if node.is_inside_tree() && threads::is_main() => node.get_path().to_string(),
        (Ok(node), _) => node.get_name().to_string(),
        (_, Ok(resource)) if !resource.get_path().is_empty() => resource.get_path().to_string(),
        _ => object.get_script().map(|script| script.get_path().to_string()).unwrap_or_default(),
    };
    if label.is_empty() { object.get_class().to_string() } else { label }
}

/// Makes a call that the engine may log an error for, without that being printed.
pub fn silently<T>(call: impl FnOnce() -> T) -> T {
    let mut engine = Engine::singleton();
    let prints = engine.is_printing_error_messages();
    engine.set_print_error_messages(false);
    let answer = call();
    engine.set_print_error_messages(prints);
    answer
}
