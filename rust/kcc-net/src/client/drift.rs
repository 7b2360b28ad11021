//! Errors of prediction that nobody can see, as when the level differs from the server's in the last bit of a float.
//!
//! Replaying one makes the prediction exact again, unless its cause is still there. So a few are replayed at once, and
//! after that one now and then. Every snapshot is still compared, so an error cannot grow unseen.

use kcc_core::data::Value;
use kcc_core::{Character, Snapshot};

use crate::context::Context;

/// How many such replays may come in a row, and the time in which one more is earned, in seconds.
const BURST: i64 = 4;
const SPACING_SECONDS: f32 = 3.0;
/// How far a script's float or vector may be off, as one that follows from the position will be.
const VARIABLE_TOLERANCE: f32 = 1.0e-3;

#[derive(Debug, Default)]
pub struct Drift {
    /// The frame at which every replay so far will have been earned.
    paid_off_at: i64,
}

impl Drift {
    /// Whether a snapshot that was not predicted exactly can go without a replay.
    pub fn tolerates(&mut self, context: &Context, character: &Character, snapshot: &Snapshot) -> bool {
        if !is_close(character, snapshot) {
            return false;
        }
        let spacing = i64::from(context.config.ticks(SPACING_SECONDS));
        let must_wait = self.paid_off_at - context.frame > (BURST - 1) * spacing;
        if !must_wait {
            self.paid_off_at = self.paid_off_at.max(context.frame) + spacing;
        }
        must_wait
    }
}

fn is_close(character: &Character, snapshot: &Snapshot) -> bool {
    character.history().get(snapshot.tick).is_some_and(|record| {
        let (own, mut state) = (&record.data.state, snapshot.state.clone());
        for (key, value) in snapshot.state.script_variables() {
            if let Some(own) = own.variable(*key).filter(|own| is_near(own, value)) {
                state.set_variable(*key, own.clone());
            }
        }
        state.is_close_for_rider(own) && *record.settings == snapshot.settings
    })
}

fn is_near(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Float(a), Value::Float(b)) => (a - b).abs() <= VARIABLE_TOLERANCE.into(),
        (Value::Vec2(a), Value::Vec2(b)) => a.abs_diff_eq(*b, VARIABLE_TOLERANCE),
        (Value::Vec3(a), Value::Vec3(b)) => a.abs_diff_eq(*b, VARIABLE_TOLERANCE),
        (Value::Quat(a), Value::Quat(b)) => a.abs_diff_eq(*b, VARIABLE_TOLERANCE),
        _ => false,
    }
}
