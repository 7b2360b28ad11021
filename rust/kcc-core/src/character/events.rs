//! Emitting a script's signals as events, and telling the game of events and of those that did not happen.

use super::{Character, Command, Role};
use crate::data::{CROWDED_TICKS, Event, EventKind, Snapshot};
use crate::values::{Name, Signal};

/// Why a signal was not emitted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SignalError {
    /// Its arguments take too many bytes.
    #[error("with its arguments it takes {0} bytes, and the limit is {limit}", limit = Signal::MAX_BYTES)]
    TooLarge(usize),
    /// It would push an event out of the state before that has been sent.
    #[error(
        "there is room for {} events, and {} bytes of signals, in {CROWDED_TICKS} ticks or a tenth of a second, whichever is longer",
        Event::MAX,
        Event::MAX_SIGNAL_BYTES
    )]
    Crowded,
    /// This machine has no authority to emit it.
    #[error("it does nothing on a client outside a tick: call it on the server, or from a tick hook")]
    NotAuthority,
}

impl Character {
    /// Records a signal as an event: now or, outside an update, in the coming tick. Only the server and an entity's
    /// tick may do the second.
    #[doc(hidden)]
    pub fn emit_signal(&mut self, signal: &Signal, is_from_entity: bool) -> Result<(), SignalError> {
        let (name, is_updating) = (signal.pack(), self.pass.is_some());
        if name.as_str().len() > Signal::MAX_BYTES {
            return Err(SignalError::TooLarge(name.as_str().len()));
        }
        if !is_updating && !is_from_entity && !self.role().has_state_authority() {
            return Err(SignalError::NotAuthority);
        }
        let waiting = self.queue.commands().iter().filter_map(|command| match command {
            Command::EmitEvent(name) if !is_updating => Some(name),
            _ => None,
        });
        let coming: Vec<_> = waiting.chain([&name]).cloned().map(EventKind::Custom).collect();
        let now = self.data().tick + u32::from(!is_updating);
        if !self.data().state.has_room_for(&coming, now, self.tick_rate) {
            return Err(SignalError::Crowded);
        }
        if is_updating {
            self.apply(Command::EmitEvent(name));
            return Ok(());
        }
        self.command_from_entity(Command::EmitEvent(name)).map_err(|_| SignalError::Crowded)
    }

    /// Reports the events that the game has not heard of yet. Call it after a frame's ticks and corrections.
    pub fn announce_events(&mut self, announce: impl FnMut(&EventKind)) {
        if self.role() != Role::Owner {
            self.announcer.forget_server();
        }
        self.announcer.announce(&self.fixed.state.events, self.fixed.tick, &self.input.pressed, announce);
    }

    /// Notes which events the server has had, whether or not its snapshot was predicted well.
    #[doc(hidden)]
    pub fn confirm_events(&mut self, snapshot: &Snapshot) {
        self.announcer.confirm(&snapshot.state.events, snapshot.tick);
    }

    /// Reports the game's own events that were announced, and that the server is now known not to have had. Call it
    /// after [`Self::announce_events`].
    #[doc(hidden)]
    pub fn cancel_events(&mut self, cancel: impl FnMut(&Name)) {
        self.announcer.cancel(cancel);
    }
}
