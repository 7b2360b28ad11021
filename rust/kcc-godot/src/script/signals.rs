//! The signals that a character's script declares, to and from the form in which an event carries one.

use godot::classes::{AnimatableBody3D, Script};
use godot::prelude::*;
use kcc_core::data::{self, Key};

use super::reading::read;
use super::writing::fresh_variant;

/// The name and the number of parameters of the signal with this key. The engine's signals and the addon's are not
/// among those of the script, so no packet can have one emitted.
pub fn declared_signal(script: Option<Gd<Script>>, key: Key) -> Option<(StringName, usize)> {
    script?.get_script_signal_list().iter_shared().find_map(|entry| {
        let name = entry.get_or_nil("name").stringify();
        let count = entry.get_or_nil("args").try_to::<AnyArray>().map_or(0, |parameters| parameters.len());
        (Key::of(&name.to_string()) == key).then(|| (StringName::from(&name), count))
    })
}

/// A signal of the character with a copy of its arguments, or a clause that says what is wrong.
pub fn signal_event(
    character: &Gd<AnimatableBody3D>,
    script: Option<Gd<Script>>,
    signal: &Signal,
    arguments: &AnyArray,
) -> Result<data::Signal, String> {
    let key = Key::of(&signal.name().to_string());
    let is_own = signal.object_id() == Some(character.instance_id());
    let (_, count) = declared_signal(script, key)
        .filter(|declared| is_own && declared.0 == signal.name())
        .ok_or("it must be a signal that this character's script declares")?;
    if arguments.len() != count {
        return Err(format!("it takes {count} arguments, but got {}", arguments.len()));
    }
    let copies = arguments.iter_shared().zip(1..).map(|(argument, place)| {
        read(&argument).map_err(|problem| format!("argument {place} cannot be sent, as {problem}"))
    });
    Ok(data::Signal { key, arguments: copies.collect::<Result<_, _>>()? })
}

/// Emits the signal of an event. Returns false if the script declares none like it.
pub fn emit_signal_event(character: &Gd<AnimatableBody3D>, signal: &data::Signal) -> bool {
    let declared = declared_signal(character.get_script(), signal.key)
        .filter(|declared| declared.1 == signal.arguments.len());
    let Some((name, _)) = declared else { return false };
    let arguments: Vec<_> =
        signal.arguments.iter().map(|argument| fresh_variant(argument, character)).collect();
    character.clone().emit_signal(&name, &arguments);
    true
}
