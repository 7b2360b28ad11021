//! `KCCRecording`: a character's play, kept to be run again.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use godot::classes::FileAccess;
use godot::classes::file_access::ModeFlags;
use godot::global::{Error, error_string};
use godot::prelude::*;
use kcc_core::recording::{Recorder, Recording};

use crate::agent::Agent;
use crate::node::KinematicCharacterController;
use crate::report;

enum Tape {
    Running(Rc<RefCell<Recorder>>, Weak<Agent>),
    Stopped(Rc<Recording>),
}

/// A character's ticks, with the colliders round it, which can be saved and run again to the same bits.
///
/// Make one with `KCCRecording.start(character)` or `KCCRecording.open(path)`. It records for as long as you hold on to
/// it, or until `stop`. Later releases of the addon open the files of earlier ones.
#[derive(GodotClass)]
#[class(no_init, base = RefCounted)]
pub struct KCCRecording {
    tape: Tape,
}

#[godot_api]
impl KCCRecording {
    /// Records a character from its next tick on. This machine must simulate it, so it cannot be a proxy. Returns null,
    /// with an error, if it is.
    #[func]
    fn start(character: Option<Gd<KinematicCharacterController>>) -> Option<Gd<KCCRecording>> {
        let agent = agent_of(character, "start")?;
        if agent.character.borrow().role() == kcc_core::Role::Proxy {
            let advice = "Record it on the server or on the client that controls it";
            report::error(agent.node(), format!("a proxy runs no ticks to record. {advice}."));
            return None;
        }
        let recorder = Rc::default();
        agent.add_recorder(&recorder);
        Some(Gd::from_object(Self { tape: Tape::Running(recorder, Rc::downgrade(&agent)) }))
    }

    /// Reads a file that `save` wrote. Returns null, with an error that says why, if the file is missing, damaged, cut
    /// short or from a newer version.
    #[func]
    fn open(path: GString) -> Option<Gd<KCCRecording>> {
        let bytes = FileAccess::get_file_as_bytes(&path);
        let recording = match FileAccess::get_open_error() {
            Error::OK => Recording::from_bytes(bytes.as_slice()).map_err(|error| error.to_string()),
            error => Err(format!("cannot be read: {}", error_string(error.ord().into()))),
        };
        let recording = recording.inspect_err(|error| godot_error!("KCCRecording: {path} {error}.")).ok()?;
        Some(Gd::from_object(Self { tape: Tape::Stopped(Rc::new(recording)) }))
    }

    /// Ends the recording, and keeps its ticks.
    #[func]
    fn stop(&mut self) {
        let Tape::Running(recorder, agent) = &self.tape else { return };
        let agent = agent.upgrade();
        self.tape = Tape::Stopped(Rc::new(recorder.take().finish()));
        agent.into_iter().for_each(|agent| agent.drop_ended_recorders());
    }

    /// Writes the ticks so far to a file, by custom with the extension `.kccrec`. A running recording goes on.
    #[func]
    fn save(&self, path: GString) -> Error {
        let (bytes, is_full) = self.read(|recording| (recording.to_bytes(), recording.is_full()));
        if is_full {
            godot_warn!(
                "KCCRecording: {path} ends after {} ticks, as a recording holds no more.",
                self.get_tick_count()
            );
        }
        let outcome = match FileAccess::open(&path, ModeFlags::WRITE) {
            None => FileAccess::get_open_error(),
            Some(mut file) => match file.store_buffer(&PackedByteArray::from(bytes)) {
                true => Error::OK,
                false => Error::ERR_FILE_CANT_WRITE,
            },
        };
        if outcome != Error::OK {
            godot_error!("KCCRecording: {path} cannot be written: {}.", error_string(outcome.ord().into()));
        }
        outcome
    }

    /// How many ticks have been recorded.
    #[func]
    fn get_tick_count(&self) -> i64 {
        self.read(Recording::tick_count).into()
    }

    /// Runs all the ticks again at once, in the recorded world, with the scripts and processors of a character in the
    /// tree. That character is left as it was, and emits no signal.
    ///
    /// In the result, `matches` says whether every tick gave the same bits, and `message` says it in words. If one did
    /// not, `tick` and `field` name the first difference.
    #[func(gd_self)]
    fn replay(this: Gd<Self>, character: Option<Gd<KinematicCharacterController>>) -> VarDictionary {
        let recording = match &this.bind().tape {
            Tape::Running(recorder, _) => Rc::new(recorder.borrow().recording().clone()),
            Tape::Stopped(recording) => recording.clone(),
        };
        let verdict = agent_of(character, "replay").map_or_else(
            || Err("there is no character to replay with".to_owned()),
            |agent| agent.replay(&recording).inspect_err(|error| report::error(agent.node(), error)),
        );
        let mut result = VarDictionary::new();
        result.set("matches", matches!(verdict, Ok(None)));
        let message = match verdict {
            Ok(None) => format!("All {} ticks match.", recording.tick_count()),
            Ok(Some((tick, found))) => {
                result.set("tick", tick.0);
                result.set("field", found.field.as_str());
                format!(
                    "At tick {}, {} is {}, but was recorded as {}.",
                    tick.0, found.field, found.replayed, found.recorded
                )
            }
            Err(error) => format!("The replay did not finish: {error}."),
        };
        result.set("message", message.as_str());
        result
    }

    fn read<T>(&self, read: impl FnOnce(&Recording) -> T) -> T {
        match &self.tape {
            Tape::Running(recorder, _) => read(recorder.borrow().recording()),
            Tape::Stopped(recording) => read(recording),
        }
    }
}

impl Drop for KCCRecording {
    fn drop(&mut self) {
        self.stop();
    }
}

fn agent_of(character: Option<Gd<KinematicCharacterController>>, method: &str) -> Option<Rc<Agent>> {
    if character.is_none() {
        godot_error!("KCCRecording: the argument of {method} must be a character, but got null.");
    }
    Some(character?.bind().agent())
}
