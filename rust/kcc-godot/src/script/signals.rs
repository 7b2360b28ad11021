//! The signals that a node's script declares, to and from the form in which an event carries one.

use godot::classes::Script;
use godot::prelude::*;
use kcc_core::Name;
use kcc_core::data::{self, Key};

use super::reading::read;
use super::writing::fresh_variant;
use crate::engine::log::Log;

/// The name and the number of parameters of the signal with this key. The engine's signals and the addon's are not
/// among those of the script, so no packet can have one emitted.
fn declared_signal(script: Option<Gd<Script>>, key: Key) -> Option<(StringName, usize)> {
    script?.get_script_signal_list().iter_shared().find_map(|entry| {
        let name = entry.get_or_nil("name").stringify();
        let count = entry.get_or_nil("args").try_to::<AnyArray>().map_or(0, |parameters| parameters.len());
        (Key::of(&name.to_string()) == key).then(|| (StringName::from(&name), count))
    })
}

/// A signal of the subject with a copy of its arguments, or a clause that says what is wrong.
pub fn signal_event(
    subject: InstanceId,
    script: Option<Gd<Script>>,
    signal: &Signal,
    arguments: &AnyArray,
) -> Result<data::Signal, String> {
    let key = Key::of(&signal.name().to_string());
    let is_own = signal.object_id() == Some(subject);
    let (_, count) = declared_signal(script, key)
        .filter(|declared| is_own && declared.0 == signal.name())
        .ok_or("it must be a signal that this node's script declares")?;
    if arguments.len() != count {
        return Err(format!("it takes {count} arguments, but got {}", arguments.len()));
    }
    let copies = arguments.iter_shared().zip(1..).map(|(argument, place)| {
        read(&argument).map_err(|problem| format!("argument {place} cannot be sent, as {problem}"))
    });
    Ok(data::Signal { key, arguments: copies.collect::<Result<_, _>>()? })
}

/// Emits the signal that an event carries or, for a plain event, `event_emitted`.
pub fn emit_event(node: &Gd<Node>, event: &Name, log: &Log) {
    let emit = |name: &StringName, arguments: &[Variant]| _ = node.clone().emit_signal(name, arguments);
    if !data::Signal::is_packed(event) {
        return emit(&"event_emitted".into(), &[StringName::from(event.as_str()).to_variant()]);
    }
    let declared = data::Signal::unpack(event).and_then(|signal| {
        let (name, count) = declared_signal(node.get_script(), signal.key)?;
        (count == signal.arguments.len()).then_some((name, signal.arguments))
    });
    let Some((name, arguments)) = declared else {
        let problem = "the server emitted a signal that this node's script does not declare";
        return log.warn_once("unknown signal", format!("{problem}. Give it the same script on every peer."));
    };
    emit(
        &name,
        &arguments.iter().map(|argument| fresh_variant(argument, node.instance_id())).collect::<Vec<_>>(),
    );
}

/// Emits `event_cancelled` with the name that the script knows an event by.
pub fn emit_cancelled(node: &Gd<Node>, event: &Name) {
    let name = match data::Signal::unpack(event) {
        Some(signal) => declared_signal(node.get_script(), signal.key).map(|declared| declared.0),
        None => Some(event.as_str().into()),
    };
    if let Some(name) = name {
        node.clone().emit_signal("event_cancelled", &[name.to_variant()]);
    }
}
