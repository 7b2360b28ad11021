//! Turning what the player does between ticks into one [`Input`] a tick.

use glam::Vec3;

use super::Character;
use crate::data::{Buttons, Input, InputFull, Key, Look};

/// What has been asked for since the last tick.
#[derive(Clone, Debug, Default)]
pub(super) struct Intent {
    pub direction: Vec3,
    /// Kept as a turn and not a look, so that it still holds after a correction.
    pub turn: Look,
    pub pressed: Buttons,
    pub teleport: Option<Vec3>,
    /// The buttons that were down when the input was last polled.
    down: Buttons,
}

/// An input that the game is filling in.
#[derive(Clone, Debug, Default)]
pub struct InputDraft {
    /// The input so far. Its aim is worked out from [`Self::look`] afterwards.
    pub input: Input,
    /// Where the character is to look.
    pub look: Look,
    /// The buttons that were down at the last poll.
    held: Buttons,
}

impl InputDraft {
    /// A finished input, for a hook to read.
    pub fn finished(input: Input, look: Look) -> Self {
        Self { held: input.down.clone(), input, look }
    }

    /// Sets a button. Going down counts as a press, even if the button is up again before the tick.
    pub fn set_button(&mut self, button: Key, down: bool) -> Result<(), InputFull> {
        self.input.down.set(button, down)?;
        if down && !self.held.contains(button) {
            self.input.pressed.set(button, true)?;
        }
        Ok(())
    }
}

impl Character {
    /// Starts an input from the commands given since the last tick.
    pub fn draft_input(&self) -> InputDraft {
        let Intent { direction, pressed, teleport, down, .. } = &self.intent;
        let input = Input {
            direction: *direction,
            pressed: pressed.clone(),
            teleport: *teleport,
            ..Input::default()
        };
        InputDraft { input, look: self.intended_look(), held: down.clone() }
    }

    /// Finishes an input between ticks. Its presses and its turn stay, to be part of the next tick's input.
    pub fn poll_input(&mut self, draft: InputDraft) -> Input {
        let InputDraft { mut input, look, .. } = draft;
        if look != self.intended_look() {
            self.intent.turn = self.fixed.state.look.turn_to(Look::default().turned(look));
        }
        self.intent.down.clone_from(&input.down);
        self.intent.pressed.add_all(input.pressed.keys());
        input.pressed.clone_from(&self.intent.pressed);
        input.teleport = self.intent.teleport;
        input.direction = input.direction.clamp_length_max(1.0);
        input.aim = self.fixed.state.aim.wrapping_add(self.intent.turn);
        input
    }

    /// Finishes the input of the next tick, using up the presses and the turn.
    pub fn take_input(&mut self, draft: InputDraft) -> Input {
        let input = self.poll_input(draft);
        self.intent.turn = Look::default();
        self.intent.pressed = Buttons::default();
        self.intent.teleport = None;
        input
    }

    /// Sets [`Self::input`] to what [`Self::take_input`] makes of an unchanged draft, without making the draft.
    #[doc(hidden)]
    #[inline]
    pub fn take_commanded_input(&mut self) {
        let kept = Intent { direction: self.intent.direction, ..Intent::default() };
        let Intent { direction, turn, pressed, teleport, .. } = std::mem::replace(&mut self.intent, kept);
        let (direction, aim) = (direction.clamp_length_max(1.0), self.fixed.state.aim.wrapping_add(turn));
        self.input = Input { direction, aim, pressed, teleport, ..Input::default() };
    }

    /// Where the character will look once the next tick has applied the commands given so far.
    pub fn intended_look(&self) -> Look {
        self.fixed.state.look.turned(self.intent.turn)
    }

    /// Turns the body to a yaw in the next tick, and draws it so from now on. It is for a game that has already
    /// turned its own copy of the body.
    pub fn show_yaw(&mut self, yaw: f32) {
        let look = Look::default().turned(Look::new(self.intended_look().pitch, yaw));
        if self.role().gathers_input() {
            self.intend_look(look, true);
        } else if self.role().has_state_authority() {
            // With a full queue the turn is not made, and the body is drawn as it was.
            self.enqueue(super::Command::SetLookRotation(look)).ok();
        }
    }

    pub(super) fn intend_look(&mut self, look: Look, shows_at_once: bool) {
        if shows_at_once {
            self.smoothing.show_turn(self.intended_look().turn_to(look));
        }
        self.intent.turn = self.fixed.state.look.turn_to(look);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_commanded_input_is_that_of_an_unchanged_draft() {
        let mut direct = Character::default();
        direct.intent.direction = Vec3::new(3.0, 0.0, 1.0);
        (direct.intent.turn, direct.intent.teleport) = (Look::new(0.2, -1.0), Some(Vec3::ONE));
        direct.intent.pressed.set(Key::JUMP, true).unwrap();
        let mut drafted = direct.clone();
        for _ in 0..2 {
            direct.take_commanded_input();
            assert_eq!(direct.input, drafted.take_input(drafted.draft_input()));
        }
    }
}
