//! Emitting the script's own signals as events.

use godot::prelude::*;
use kcc_core::character::SignalError;

use super::KinematicCharacterController;
use crate::classes::argument_list::ArgumentList;
use crate::script::signal_event;

#[godot_api(secondary)]
impl KinematicCharacterController {
    /// Emits one of this script's own signals once on every peer, however often the tick is simulated: at once for the
    /// predicting player, and in step with the drawn pose for the others. Call it in a tick, or at any time on the
    /// server. An argument may be of any type that `networked_properties` takes.
    #[func(gd_self)]
    fn emit_predicted(
        this: Gd<Self>,
        signal: Signal,
        #[opt(default = ArgumentList::default())] arguments: ArgumentList,
    ) {
        Self::unbound(&this).with(|binding| {
            let event = signal_event(&binding.node, binding.attached_script(), &signal, &arguments.0);
            let outcome = event.map(|event| binding.emit_signal(&event));
            let topic = || format!("emit_predicted cannot emit \"{}\"", signal.name());
            match outcome {
                Ok(Ok(())) => {}
                Ok(Err(error @ SignalError::NotAuthority)) => {
                    binding.log.warn_once(&format!("{} here", topic()), format!("{}: {error}", topic()))
                }
                Ok(Err(error)) => binding.log.error(&topic(), format!("{}: {error}", topic())),
                Err(problem) => binding.log.error(&topic(), format!("{}: {problem}", topic())),
            }
        });
    }
}
