//! A player with a dash and a stamina bar, in the hands of a person with a keyboard and a mouse.

use std::cell::Cell;
use std::f32::consts::TAU;
use std::ops::Range;
use std::rc::Rc;

use kcc_core::character::InputDraft;
use kcc_core::data::{Key, Value};
use kcc_core::glam::{Quat, Vec2, Vec3};
use kcc_core::{Command, Look, Update};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg32;

const STAMINA: Key = Key::of("stamina");
const COOLDOWN: Key = Key::of("cooldown");
const DASH: Key = Key::of("dash");
const TICK: f32 = 1.0 / 60.0;
/// Each way to the right and backwards, as often as it is held.
const KEYS: [(i8, i8); 11] =
    [(0, -1), (0, -1), (0, -1), (-1, 0), (-1, 0), (1, 0), (1, 0), (-1, -1), (1, -1), (0, 1), (0, 0)];

pub struct Human {
    random: Pcg32,
    /// Where the player is. Beyond `roam` metres from the centre, it flicks back there.
    place: Rc<Cell<Vec3>>,
    roam: f32,
    keys: Vec3,
    /// The yaw and the pitch, in radians a second.
    mouse: Vec2,
    /// The seconds until the keys, the mouse, the jump and the dash next change.
    waits: [f32; 4],
}

impl Human {
    pub fn new(seed: u64, place: Rc<Cell<Vec3>>, roam: f32) -> Self {
        let random = Pcg32::seed_from_u64(seed);
        Self { random, place, roam, keys: Vec3::ZERO, mouse: Vec2::ZERO, waits: [0.0; _] }
    }

    pub fn play(&mut self, draft: &mut InputDraft) {
        if self.is_due(0, 0.1..1.0) {
            let (x, z) = KEYS[self.random.random_range(0..KEYS.len())];
            self.keys = Vec3::new(x as f32, 0.0, z as f32).normalize_or_zero();
        }
        if self.is_due(1, 0.2..0.8) {
            self.move_mouse(draft.look);
        }
        if self.mouse != Vec2::ZERO {
            let turn = self.mouse * TICK + Vec2::new(self.normal(), self.normal()) * 0.002;
            draft.look = draft.look.turned(Look::new(turn.y, turn.x));
        }
        draft.input.direction = Quat::from_rotation_y(draft.look.yaw) * self.keys;
        for (hand, button, wait) in [(2, Key::JUMP, 0.7..5.0), (3, DASH, 1.0..7.0)] {
            self.is_due(hand, wait);
            draft.set_button(button, self.waits[hand] < 0.1).unwrap();
        }
    }

    fn move_mouse(&mut self, look: Look) {
        let (pitch, place) = (self.normal() * 0.2 - look.pitch, self.place.get());
        self.mouse = match self.random.random_range(0..100) {
            0..25 => {
                let home = look.turn_to(Look::new(0.0, libm::atan2f(place.x, place.z))).yaw;
                let is_far = place.with_y(0.0).length() > self.roam;
                self.waits[1] = self.random.random_range(0.08..0.2);
                Vec2::new(if is_far { home } else { self.random.random_range(-2.0..2.0) }, pitch)
                    / self.waits[1]
            }
            25..80 => Vec2::new(self.normal() * 0.7, pitch * 0.5),
            _ => Vec2::ZERO,
        };
    }

    fn is_due(&mut self, hand: usize, wait: Range<f32>) -> bool {
        self.waits[hand] -= TICK;
        let is_due = self.waits[hand] <= 0.0;
        if is_due {
            self.waits[hand] = self.random.random_range(wait);
        }
        is_due
    }

    fn normal(&mut self) -> f32 {
        let radius = (-2.0 * libm::logf(self.random.random_range(f32::EPSILON..1.0))).sqrt();
        radius * libm::cosf(self.random.random_range(0.0..TAU))
    }
}

/// The player's script.
pub fn dash(update: &mut Update) {
    let character = &mut *update.character;
    let float = |key, default| match character.fixed.state.variable(key) {
        Some(&Value::Float(value)) => value,
        _ => default,
    };
    let mut cooldown = (float(COOLDOWN, 0.0) - f64::from(TICK)).max(0.0);
    let mut stamina = (float(STAMINA, 100.0) + 12.0 * f64::from(TICK)).min(100.0);
    if character.input.pressed.contains(DASH) && cooldown == 0.0 && stamina >= 40.0 {
        (cooldown, stamina) = (1.0, stamina - 40.0);
        character.command(Command::AddExternalImpulse(character.input.direction * 15.0)).unwrap();
        character.command(Command::EmitEvent("dashed".into())).unwrap();
    }
    character.data_mut().state.set_variable(COOLDOWN, Value::Float(cooldown));
    character.data_mut().state.set_variable(STAMINA, Value::Float(stamina));
}
