//! What a snapshot's numbers are likely to be, given a baseline and the numbers that come before them in a packet.
//!
//! Both ends must get the same bits, so this uses only libm and the operations that IEEE 754 defines exactly.

use glam::Vec3;
use kcc_core::data::TickRate;

use super::layout::{Field, Group};
use super::quantized::{Precision, QuantizedSnapshot};

/// Over a longer time than this, in seconds, velocity says little about the distance covered.
const MAX_RECKONING_SECONDS: f32 = 0.6;

/// A snapshot that both ends have, and how many ticks before the new one it was taken.
#[derive(Clone, Copy, Debug)]
pub struct Baseline<'a> {
    pub quantized: &'a QuantizedSnapshot,
    pub age: u32,
    pub rate: TickRate,
}

impl Baseline<'_> {
    pub fn blank(precision: Precision) -> Self {
        Self { quantized: QuantizedSnapshot::blank(precision), age: 0, rate: TickRate::default() }
    }

    /// Two guesses at a group: one that holds for anything, and one for a character under the usual rules.
    pub fn guesses(&self, group: Group, new: &QuantizedSnapshot) -> [[i32; Group::MAX_LEN]; 2] {
        let (old, field) = (self.quantized, group.field);
        let kept = old.group(group);
        let numbers = |guess: Vec3| {
            let [x, y, z] = guess.to_array().map(|value| old.precision.number(field, value));
            if guess == old.vector(field) || !guess.is_finite() { kept } else { [x, y, z, 0] }
        };
        match field {
            _ if self.age == 0 => [kept; 2],
            Field::InputDirection => [kept, numbers(self.turned_direction(new))],
            Field::Ground if group.range().len() == 3 => {
                let level = numbers(old.attachments.settings.up_direction);
                [if old.flags.is_grounded { kept } else { level }, level]
            }
            Field::KinematicVelocity => [self.steered_velocity(new), self.walking_velocity(new)].map(numbers),
            Field::DynamicVelocity => [kept, numbers(self.dynamic_velocity(new))],
            Field::Position if !old.flags.is_resting && self.seconds() <= MAX_RECKONING_SECONDS => {
                let mean = (old.velocity() + new.velocity()) * 0.5;
                let reckoned = numbers(old.vector(field) + mean * self.seconds());
                [if old.precision.keeps(field) { kept } else { reckoned }, reckoned]
            }
            _ => [kept; 2],
        }
    }

    fn seconds(&self) -> f32 {
        self.age as f32 / self.rate.per_second() as f32
    }

    /// The same keys are held while the look turns.
    fn turned_direction(&self, new: &QuantizedSnapshot) -> Vec3 {
        let old = self.quantized;
        let (direction, up) = (old.vector(Field::InputDirection), old.attachments.settings.up_direction);
        let [[_, from], [_, to]] = [old, new].map(|each| each.get(Field::Look));
        let (sin, cos) = libm::sincosf(to - from);
        direction * cos + up.cross(direction) * sin + up * (up.dot(direction) * (1.0 - cos))
    }

    fn steered_velocity(&self, new: &QuantizedSnapshot) -> Vec3 {
        let old = self.quantized;
        let steering = new.vector(Field::InputDirection) - old.vector(Field::InputDirection);
        old.vector(Field::KinematicVelocity) + steering * old.attachments.settings.kinematic_speed
    }

    /// Full speed along the ground.
    fn walking_velocity(&self, new: &QuantizedSnapshot) -> Vec3 {
        let (direction, settings) = (new.vector(Field::InputDirection), &self.quantized.attachments.settings);
        let (normal, up) = (new.vector(Field::Ground), settings.up_direction);
        let rise = if normal.dot(up) > 0.0 { -normal.dot(direction) / normal.dot(up) } else { 0.0 };
        let along = direction + up * rise;
        along * (settings.kinematic_speed * direction.length() / along.length().max(f32::MIN_POSITIVE))
    }

    /// Friction on the ground, and gravity in the air.
    fn dynamic_velocity(&self, new: &QuantizedSnapshot) -> Vec3 {
        let (old, settings) = (self.quantized, &self.quantized.attachments.settings);
        let velocity = old.vector(Field::DynamicVelocity);
        if new.flags.is_grounded {
            let in_a_tick = 1.0 + settings.ground_friction / self.rate.per_second() as f32;
            velocity.reject_from_normalized(settings.up_direction) / libm::powf(in_a_tick, self.age as f32)
        } else {
            velocity + settings.gravity * self.seconds()
        }
    }
}
