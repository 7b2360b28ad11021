//! States between two ticks.

use glam::Vec3;

use super::{Anchor, State};

/// A state part of the way between two others. What has nothing in between is the later one's.
pub(crate) fn interpolate(from: &State, to: &State, share: f32) -> State {
    let mut state = to.clone();
    blend(&mut state, from, to, share);
    state.look = from.look.lerp(to.look, share);
    if share < 1.0 {
        state.ground = from.ground;
        state.input_direction = from.input_direction;
        state.anchor = match (&from.anchor, &to.anchor) {
            (Some(from), Some(to)) if from.body == to.body => {
                Some(Anchor { body: to.body.clone(), offset: from.offset.lerp(to.offset, share) })
            }
            _ => None,
        };
    }
    state
}

/// Blends the continuous parts of two states, other than the look, into `state`.
pub(crate) fn blend(state: &mut State, from: &State, to: &State, share: f32) {
    let lerp = |from: Vec3, to: Vec3| if share < 1.0 { from + (to - from) * share } else { to };
    state.position = lerp(from.position, to.position);
    state.kinematic_velocity = lerp(from.kinematic_velocity, to.kinematic_velocity);
    state.dynamic_velocity = lerp(from.dynamic_velocity, to.dynamic_velocity);
    if from.up_frame != to.up_frame {
        state.up_frame = from.up_frame.slerp(to.up_frame, share);
    }
    if from.variables != to.variables {
        for (key, value) in to.variables.iter() {
            state.set_variable(*key, from.variable(*key).map_or(value.clone(), |old| old.lerp(value, share)));
        }
    }
}
