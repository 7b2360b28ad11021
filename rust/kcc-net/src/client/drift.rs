//! Errors of prediction that nobody can see, as when the level differs from the server's in the last bit of a float.
//!
//! Replaying one makes the prediction exact again, unless its cause is still there. So a few are replayed at once, and
//! after that one now and then. Every snapshot is still compared, so an error cannot grow unseen.
//!
//! A rigid body is never predicted exactly, and so neither is whoever presses on it. Such a character has more leeway.

use kcc_core::data::Value;
use kcc_core::{Character, Snapshot, State};

use crate::context::Context;

/// How many such replays may come in a row, and the time in which one more is earned, in seconds.
const BURST: i64 = 4;
const SPACING_SECONDS: f32 = 3.0;
/// How far a script's float or vector may be off, as one that follows from the position will be.
const VARIABLE_TOLERANCE: f32 = 1.0e-3;
/// How far off a character that presses on a rigid body may be: in metres, and in metres a second.
const PRESSING_TOLERANCE: (f32, f32) = (0.01, 1.0);
/// That holds for this long after its last press, in seconds.
const PRESSING_SECONDS: f32 = 0.25;

#[derive(Debug, Default)]
pub struct Drift {
    /// The frame at which every replay so far will have been earned.
    paid_off_at: i64,
}

impl Drift {
    /// Whether a snapshot that was not predicted exactly can go without a replay.
    pub fn tolerates(&mut self, context: &Context, character: &Character, snapshot: &Snapshot) -> bool {
        let leeway_until = character.pressed_at().map(|then| then + context.config.ticks(PRESSING_SECONDS));
        if leeway_until.is_some_and(|until| snapshot.tick <= until) {
            return is_close(character, snapshot, forgive_pressing);
        }
        if !is_close(character, snapshot, |_, _| {}) {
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

/// Makes the server's state like the predicted one, in all that a rigid body's small errors account for.
fn forgive_pressing(state: &mut State, own: &State) {
    let (distance, speed) = PRESSING_TOLERANCE;
    let velocity = |state: &State| state.kinematic_velocity + state.dynamic_velocity;
    if state.position.distance(own.position) <= distance
        && velocity(state).distance(velocity(own)) <= speed
        && state.ground.is_some() == own.ground.is_some()
    {
        (state.position, state.ground) = (own.position, own.ground);
        (state.kinematic_velocity, state.dynamic_velocity) = (own.kinematic_velocity, own.dynamic_velocity);
        state.anchor.clone_from(&own.anchor);
        state.set_wall_normal(own.wall_normal());
    }
}

fn is_close(character: &Character, snapshot: &Snapshot, forgive: fn(&mut State, &State)) -> bool {
    character.history().get(snapshot.tick).is_some_and(|record| {
        let (own, mut state) = (&record.data.state, snapshot.state.clone());
        for (key, value) in snapshot.state.script_variables() {
            if let Some(own) = own.variable(*key).filter(|own| is_near(own, value)) {
                state.set_variable(*key, own.clone());
            }
        }
        forgive(&mut state, own);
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
