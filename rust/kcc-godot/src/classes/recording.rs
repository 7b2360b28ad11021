//! `KCCRecording`: a character's play, kept to be run again.

use std::cmp::Ordering;
use std::sync::Arc;

use godot::classes::FileAccess;
use godot::classes::file_access::ModeFlags;
use godot::global::{Error, error_string};
use godot::prelude::*;
use kcc_core::Role;
use kcc_core::recording::{Recorder, Recording};
use parking_lot::Mutex;

use super::KinematicCharacterController;
use crate::binding::{Binding, Bound, SharedBinding, Verdict};
use crate::runner::Simulation;

enum Ticks {
    Running(Arc<Mutex<Recorder>>),
    Stopped(Arc<Recording>),
}

/// A character's ticks, with the colliders round it, which can be saved and run again to the same bits.
///
/// Make one with `KCCRecording.start(character)` or `KCCRecording.open(path)`. It records for as long as you hold on to
/// it, or until `stop`. Later releases of the addon open the files of earlier ones.
#[derive(GodotClass)]
#[class(no_init, base = RefCounted)]
pub struct KCCRecording {
    ticks: Ticks,
}

#[godot_api]
impl KCCRecording {
    /// Records a character from its next tick on. This machine must simulate it, so it cannot be a proxy. Returns null,
    /// with an error, if it is.
    #[func]
    fn start(character: Option<Gd<KinematicCharacterController>>) -> Option<Gd<KCCRecording>> {
        binding_of(character, "start")?.with(|binding| {
            if binding.character.borrow().role() == Role::Proxy {
                let advice = "Record it on the server or on the client that controls it";
                binding.log.error("recording", format!("a proxy runs no ticks to record. {advice}."));
                return None;
            }
            // The recording takes the level as it is at the start of each tick.
            binding.life.space().iter().for_each(|space| space.finish_building());
            let recorder = Arc::default();
            binding.recorders.add(&recorder);
            Some(Gd::from_object(Self { ticks: Ticks::Running(recorder) }))
        })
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
        Some(Gd::from_object(Self { ticks: Ticks::Stopped(Arc::new(recording)) }))
    }

    /// Ends the recording, and keeps its ticks.
    #[func]
    fn stop(&mut self) {
        if let Ticks::Running(recorder) = &self.ticks {
            let recording = std::mem::take(&mut *recorder.lock()).finish();
            self.ticks = Ticks::Stopped(Arc::new(recording));
        }
    }

    /// Writes the ticks so far to a file, usually with the extension `.kccrec`. A running recording goes on.
    #[func]
    fn save(&self, path: GString) -> Error {
        let recording = self.so_far();
        if recording.is_full() {
            godot_warn!(
                "KCCRecording: {path} ends after {} ticks, as a recording holds no more.",
                recording.tick_count()
            );
        }
        let outcome = match FileAccess::open(&path, ModeFlags::WRITE) {
            None => FileAccess::get_open_error(),
            Some(mut file) => match file.store_buffer(&PackedByteArray::from(recording.to_bytes())) {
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
        match &self.ticks {
            Ticks::Running(recorder) => recorder.lock().recording().tick_count().into(),
            Ticks::Stopped(recording) => recording.tick_count().into(),
        }
    }

    /// Runs all the ticks again at once, in the recorded world, with the scripts and processors of a character in the
    /// tree. That character is left as it was, and emits no signal.
    ///
    /// In the result, `matches` says whether every tick gave the same bits, and `message` says it in words. If one did
    /// not, `tick` and `field` name the first difference. `other_release` says whether the recording is from a release
    /// of the addon in which some moves came out differently.
    #[func(gd_self)]
    fn replay(this: Gd<Self>, character: Option<Gd<KinematicCharacterController>>) -> VarDictionary {
        let recording = this.bind().so_far();
        let verdict = binding_of(character, "replay").and_then(|shared| {
            shared.on_main_thread("replay", |binding| {
                Some(replay(&recording, binding).inspect_err(|error| binding.log.error("replay", error)))
            })
        });
        let verdict = verdict.unwrap_or_else(|| Err("there is no character to replay with".to_owned()));
        let mut result = VarDictionary::new();
        result.set("matches", matches!(verdict, Ok(None)));
        let other_release = match recording.movement_age() {
            Ordering::Less => Some("an earlier"),
            Ordering::Equal => None,
            Ordering::Greater => Some("a later"),
        };
        result.set("other_release", other_release.is_some());
        let message = match verdict {
            Ok(None) => format!("All {} ticks match.", recording.tick_count()),
            Ok(Some((tick, found))) => {
                result.set("tick", tick.0);
                result.set("field", found.field.as_str());
                let cause = other_release.map_or_else(String::new, |release| {
                    format!(
                        " The recording is from {release} release of the addon, in which some moves came out \
                         differently, so the cause need not be in your scripts."
                    )
                });
                format!(
                    "At tick {}, {} is {}, but was recorded as {}.{cause}",
                    tick.0, found.field, found.replayed, found.recorded
                )
            }
            Err(error) => format!("The replay did not finish: {error}."),
        };
        result.set("message", message.as_str());
        result
    }

    /// The ticks so far. Those of a running recording are copied, so that the game need not wait while they are used.
    fn so_far(&self) -> Arc<Recording> {
        match &self.ticks {
            Ticks::Running(recorder) => Arc::new(recorder.lock().recording().clone()),
            Ticks::Stopped(recording) => recording.clone(),
        }
    }
}

fn replay(recording: &Recording, binding: &Binding) -> Result<Verdict, String> {
    let found = Simulation::of(binding).zip(binding.life.space());
    let (simulation, space) = found.ok_or("replay needs a character that is in the tree")?;
    if simulation.is_busy() {
        return Err("replay cannot be called from a hook or a processor".to_owned());
    }
    simulation.run_apart(|scratch| binding.replay(recording, &space, scratch))
}

fn binding_of(character: Option<Gd<KinematicCharacterController>>, method: &str) -> Option<SharedBinding> {
    if character.is_none() {
        godot_error!("KCCRecording: the argument of {method} must be a character, but got null.");
    }
    Some(character?.bind().binding())
}
