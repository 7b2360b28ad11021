//! Gravity, jumps, friction and walking.

use glam::Vec3;

use super::{Processor, Stage, Update};
use crate::character::Character;
use crate::data::{Data, EventKind, External};
use crate::movement::{RISING, along_ground};

/// Friction stops dynamic velocity that is slower than this, in metres a second, instead of shrinking it for ever.
const STOP_SPEED: f32 = 0.02;

/// Works out the dynamic and the kinematic velocity.
#[derive(Clone, Copy, Debug)]
pub struct Environment;

impl Processor for Environment {
    fn priority(&self) -> i32 {
        300
    }

    #[inline(always)]
    fn run(&self, stage: Stage, update: &mut Update) {
        let up = update.character.settings.up_direction;
        let data = update.character.data_mut();
        match stage {
            Stage::DynamicVelocity => accelerate(update.character),
            Stage::KinematicDirection => {
                data.kinematic_direction = data.state.input_direction.reject_from_normalized(up)
            }
            Stage::KinematicTangent => {
                let along = along_ground(data.kinematic_direction, walking_normal(data, up), up);
                data.kinematic_tangent = along.normalize_or_zero();
            }
            Stage::KinematicVelocity => walk(data, up),
            Stage::EndMove => count_down(update.character),
            _ => {}
        }
    }
}

impl Environment {
    /// Adds pushes and a jump to the dynamic velocity.
    pub(super) fn push(character: &mut Character, external: &External, jump: Vec3) {
        let mass = character.settings.mass;
        let data = character.data_mut();
        if let Some(direction) = jump.try_normalize() {
            // A jump in mid-fall is as high as one from the ground.
            let own = data.state.dynamic_velocity - data.state.inherited_velocity();
            data.state.dynamic_velocity -= direction * own.dot(direction).min(0.0);
            (data.state.coyote_left, data.state.jump_buffer_left, data.has_jumped) = (0.0, 0.0, true);
            data.record(EventKind::Jumped);
        }
        let acceleration = external.acceleration + external.force / mass;
        data.state.dynamic_velocity +=
            external.velocity + (external.impulse + jump) / mass + acceleration * data.update_delta_time;
    }
}

/// The normal of the plane to walk in: the ground's, or level in the air.
fn walking_normal(data: &Data, up: Vec3) -> Vec3 {
    let is_rising = data.state.dynamic_velocity.dot(up) > RISING;
    data.state
        .ground
        .map(|ground| ground.normal)
        .filter(|normal| !is_rising && normal.dot(up) > 0.0)
        .unwrap_or(up)
}

fn accelerate(character: &mut Character) {
    let (up, mass) = (character.settings.up_direction, character.settings.mass);
    let data = character.data_mut();
    let inherited = data.state.inherited_velocity();
    let (seconds, velocity) = (data.update_delta_time, &mut data.state.dynamic_velocity);
    let is_resting = data.state.ground.is_some() && velocity.dot(up) <= RISING;
    if data.friction > 0.0 && inherited != Vec3::ZERO {
        // The air moves with the base.
        *velocity = inherited + (*velocity - inherited) / (1.0 + data.friction * seconds);
    } else if data.friction > 0.0 {
        *velocity /= 1.0 + data.friction * seconds;
        if is_resting && velocity.length_squared() < STOP_SPEED * STOP_SPEED {
            *velocity = Vec3::ZERO;
        }
    }
    let mut gravity = data.gravity;
    if is_resting && gravity.dot(up) < 0.0 {
        // The ground bears the weight, so a steady pull upwards has to outdo it to lift the character.
        let pull = (data.external.acceleration + data.external.force / mass).dot(up).max(0.0);
        gravity = up * gravity.dot(up).max(-pull);
    }
    *velocity += gravity * seconds;
    let (external, jump) = (data.external, data.jump_impulse);
    Environment::push(character, &external, jump);
}

fn walk(data: &mut Data, up: Vec3) {
    let wanted = data.kinematic_tangent * (data.kinematic_speed * data.kinematic_direction.length());
    let current = along_ground(data.state.kinematic_velocity, walking_normal(data, up), up);
    data.state.kinematic_velocity = current.move_towards(wanted, data.acceleration * data.update_delta_time);
}

/// Runs the clocks of coyote time and the jump buffer.
fn count_down(character: &mut Character) {
    let (coyote_time, up) = (character.settings.coyote_time, character.settings.up_direction);
    let data = character.data_mut();
    let walked_off = data.was_grounded
        && !data.has_teleported
        && !data.has_jumped
        && (data.state.dynamic_velocity - data.state.inherited_velocity()).dot(up) <= RISING;
    let state = &mut data.state;
    state.coyote_left = match state.ground {
        Some(_) => 0.0,
        None if walked_off => coyote_time,
        None => (state.coyote_left - data.update_delta_time).max(0.0),
    };
    state.jump_buffer_left = (state.jump_buffer_left - data.update_delta_time).max(0.0);
}
