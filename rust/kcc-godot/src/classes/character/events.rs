//! Emitting the script's own signals as events.

use godot::prelude::*;

use super::KinematicCharacterController;
use crate::classes::argument_list::ArgumentList;
use crate::classes::shared_methods::emit_predicted;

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
            let subject = (this.instance_id(), binding.attached_script(), &*binding.log);
            emit_predicted(subject, &signal, &arguments, |event| binding.emit_signal(event));
        });
    }
}
