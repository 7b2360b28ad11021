//! A quantized input. A client predicts with the quantized values, so it computes from the same bits as the
//! server.

use std::f32::consts::TAU;

use glam::{DVec3, Vec3};
use kcc_core::data::{Buttons, Key, Shared, Value};
use kcc_core::settings::Rule;
use kcc_core::{Input, Look};

use super::Refusal;
use super::bits::{Reader, Writer, unzigzag, zigzag};
use super::buttons::{read_buttons, read_held_buttons, write_buttons, write_held_buttons};
use super::lists::{read_list, write_list};

/// The longest text in an input's value, in bytes. A full set of them still fits in a packet.
pub const MAX_TEXT_BYTES: usize = 64;

/// The Golomb orders of the errors in an aim that is guessed from one input, and from two.
const AIM_ORDERS: [u32; 2] = [8, 6];
/// The Golomb order of the errors in a direction. While the same keys are held, it is off by one step at most.
const DIRECTION_ORDER: u32 = 0;

/// An angle in `2^BITS` steps to the circle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Angle<const BITS: u32>(i32);

impl<const BITS: u32> Angle<BITS> {
    const STEP: f32 = TAU / (1 << BITS) as f32;
    const QUARTER: i32 = 1 << (BITS - 2);

    fn wrapping(steps: i32) -> Self {
        Self(steps << (i32::BITS - BITS) >> (i32::BITS - BITS))
    }

    fn of(radians: f32) -> Self {
        Self::wrapping((radians / Self::STEP).round() as i32)
    }

    fn radians(self) -> f32 {
        self.0 as f32 * Self::STEP
    }

    /// The result is the same on every machine, and exact at multiples of a right angle.
    fn sin_cos(self) -> (f32, f32) {
        let (sin, cos) = libm::sincosf(self.0.rem_euclid(Self::QUARTER) as f32 * Self::STEP);
        match self.0.div_euclid(Self::QUARTER).rem_euclid(4) {
            0 => (sin, cos),
            1 => (cos, -sin),
            2 => (-sin, -cos),
            _ => (-cos, sin),
        }
    }

    /// This angle, turned as far as from one angle to another.
    fn turned<const OTHER: u32>(self, from: Angle<OTHER>, to: Angle<OTHER>) -> Self {
        let (turn, finer) = (Angle::<OTHER>::wrapping(to.0 - from.0).0, OTHER - BITS);
        Self::wrapping(self.0 + ((turn + (1 << finer >> 1)) >> finer))
    }

    /// Writes whether it is off a guess, and if so by how much.
    fn write(self, out: &mut Writer, guess: Option<Self>, order: u32) {
        if out.flag(self != guess.unwrap_or_default()) {
            self.write_error(out, guess, order);
        }
    }

    /// Writes its difference from a guess that it is off, or with none all its bits.
    fn write_error(self, out: &mut Writer, guess: Option<Self>, order: u32) {
        match guess {
            Some(guess) => out.golomb(zigzag(Self::wrapping(self.0 - guess.0).0) - 1, order),
            None => out.bits(self.0 as u64, BITS),
        }
    }

    fn read(from: &mut Reader, guess: Option<Self>, order: u32) -> Result<Self, Refusal> {
        if from.flag()? { Self::read_error(from, guess, order) } else { Ok(guess.unwrap_or_default()) }
    }

    fn read_error(from: &mut Reader, guess: Option<Self>, order: u32) -> Result<Self, Refusal> {
        Ok(Self::wrapping(match guess {
            Some(guess) => guess.0.wrapping_add(unzigzag(from.golomb(order)?.wrapping_add(1))),
            None => from.bits(BITS)? as i32,
        }))
    }
}

/// The part of an input that holds until it is changed. It cannot represent a direction longer than one, or a
/// NaN.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct HeldInput {
    /// The aim, in steps of 0.0055 degrees.
    pitch: Angle<16>,
    yaw: Angle<16>,
    /// The direction, in steps of 0.088 degrees.
    heading: Angle<12>,
    rise: Angle<12>,
    /// How far the direction's length is below one, in 255ths.
    slack: u8,
    down: Buttons,
    values: Shared<(Key, Value)>,
}

impl HeldInput {
    /// Quantizes an input. Values that cannot be sent are left out.
    pub fn of(input: &Input) -> Self {
        let direction = if input.direction.is_finite() { input.direction } else { Vec3::ZERO };
        let length = (direction.length().min(1.0) * f32::from(u8::MAX)).round() as u8;
        let Vec3 { x, y, z } = if length > 0 { direction } else { Vec3::ZERO };
        let values = input.values.iter().filter(|entry| is_sendable(&entry.1));
        Self {
            pitch: Angle::of(input.aim.pitch),
            yaw: Angle::of(input.aim.yaw),
            heading: Angle::of(libm::atan2f(z, x)),
            rise: Angle::of(libm::atan2f(y, libm::hypotf(x, z))),
            slack: u8::MAX - length,
            down: input.down.clone(),
            values: values.take(Input::MAX_VALUES).cloned().collect(),
        }
    }

    pub fn input(&self) -> Input {
        let ((z, x), (y, level)) = (self.heading.sin_cos(), self.rise.sin_cos());
        let length = f32::from(u8::MAX - self.slack) / f32::from(u8::MAX);
        Input {
            // Adding zero turns a negative zero into a plain one.
            direction: Vec3::new(x * level, y, z * level) * length + Vec3::ZERO,
            aim: Look::new(self.pitch.radians(), self.yaw.radians()),
            down: self.down.clone(),
            values: self.values.to_vec(),
            ..Input::default()
        }
    }

    /// The pitch and the yaw to expect after these inputs, and the Golomb order of the errors.
    fn guess_aim(written: &[Self]) -> ([Option<Angle<16>>; 2], u32) {
        match written {
            [] => ([None; 2], 0),
            [last] => ([last.pitch, last.yaw].map(Some), AIM_ORDERS[0]),
            [.., a, b] => {
                ([b.pitch.turned(a.pitch, b.pitch), b.yaw.turned(a.yaw, b.yaw)].map(Some), AIM_ORDERS[1])
            }
        }
    }

    /// The heading of an input with the same keys as this one, and another yaw.
    fn heading_at(&self, yaw: Angle<16>) -> Angle<12> {
        self.heading.turned(yaw, self.yaw)
    }

    /// Writes this input whole, or as its difference from those of the neighbouring ticks that have been written.
    pub fn write(&self, out: &mut Writer, written: &[Self]) {
        let neighbor = written.last();
        if neighbor.is_some_and(|other| !out.flag(self != other)) {
            return;
        }
        let ([pitch, yaw], order) = Self::guess_aim(written);
        // A mouse seldom moves along one axis alone.
        let are_both_off = self.pitch != pitch.unwrap_or_default() && self.yaw != yaw.unwrap_or_default();
        let write = if out.flag(are_both_off) { Angle::write_error } else { Angle::write };
        write(self.pitch, out, pitch, order);
        write(self.yaw, out, yaw, order);
        let heading = neighbor.map(|other| {
            let turned = other.heading_at(self.yaw);
            if turned != other.heading && out.flag(self.heading != other.heading) {
                turned
            } else {
                other.heading
            }
        });
        self.heading.write(out, heading, DIRECTION_ORDER);
        let blank = Self::default();
        let old = neighbor.unwrap_or(&blank);
        if out.flag(
            (self.rise, self.slack, &self.down, &self.values)
                != (old.rise, old.slack, &old.down, &old.values),
        ) {
            self.rise.write(out, Some(old.rise), DIRECTION_ORDER);
            if out.flag(self.slack != old.slack) {
                out.bits(self.slack.into(), u8::BITS);
            }
            if out.flag(self.down != old.down) {
                write_held_buttons(out, &self.down, &old.down);
            }
            write_list(out, &self.values, &old.values, write_variable);
        }
    }

    pub fn read(from: &mut Reader, written: &[Self]) -> Result<Self, Refusal> {
        let neighbor = written.last();
        let mut new = neighbor.cloned().unwrap_or_default();
        if neighbor.is_some() && !from.flag()? {
            return Ok(new);
        }
        let ([pitch, yaw], order) = Self::guess_aim(written);
        let read = if from.flag()? { Angle::read_error } else { Angle::read };
        (new.pitch, new.yaw) = (read(from, pitch, order)?, read(from, yaw, order)?);
        let heading = match neighbor.map(|other| (other.heading, other.heading_at(new.yaw))) {
            Some((kept, turned)) if turned != kept && from.flag()? => Some(turned),
            both => both.map(|both| both.0),
        };
        new.heading = Angle::read(from, heading, DIRECTION_ORDER)?;
        if from.flag()? {
            new.rise = Angle::read(from, Some(new.rise), DIRECTION_ORDER)?;
            if from.flag()? {
                new.slack = from.bits(u8::BITS)? as u8;
            }
            if from.flag()? {
                new.down = read_held_buttons(from, &new.down)?;
            }
            read_list(from, &mut new.values, Input::MAX_VALUES, read_variable)?;
        }
        let is_valid =
            new.values.is_sorted_by(|a, b| a.0 < b.0) && new.values.iter().all(|entry| is_sendable(&entry.1));
        if is_valid { Ok(new) } else { Err(Refusal::Malformed) }
    }
}

fn write_variable(out: &mut Writer, (key, value): &(Key, Value), old: Option<&(Key, Value)>) {
    if old.is_none_or(|old| out.flag(old.0 != *key)) {
        out.bits(key.0.into(), u32::BITS);
    }
    out.serialized(value);
}

fn read_variable(from: &mut Reader, old: Option<&(Key, Value)>) -> Result<(Key, Value), Refusal> {
    let key = match old {
        Some(old) if !from.flag()? => old.0,
        _ => Key(from.bits(u32::BITS)? as u32),
    };
    Ok((key, from.serialized()?))
}

fn is_sendable(value: &Value) -> bool {
    value.is_finite() && !matches!(value, Value::Text(text) if text.as_str().len() > MAX_TEXT_BYTES)
}

/// The part of an input that happens once.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Action {
    pub pressed: Buttons,
    pub teleport: Option<Vec3>,
    /// The origin of the world that the teleport's target is in.
    pub origin: DVec3,
}

impl Action {
    /// What happens once in an input, if anything does.
    pub fn of(input: &Input) -> Option<Self> {
        let teleport = input.teleport.filter(|&target| is_valid_target(target));
        Some(Self { pressed: input.pressed.clone(), teleport, origin: DVec3::ZERO })
            .filter(|action| *action != Self::default())
    }

    pub fn add_to(&self, input: &mut Input) {
        input.pressed.clone_from(&self.pressed);
        input.teleport = self.teleport;
    }

    /// The same action, for a world with another origin.
    pub fn in_origin(self, origin: DVec3) -> Self {
        let offset = (origin - self.origin).as_vec3();
        let moved = |target| if offset == Vec3::ZERO { target } else { target + offset };
        Self { teleport: self.teleport.map(moved).filter(|&target| is_valid_target(target)), origin, ..self }
    }

    pub fn write(&self, out: &mut Writer) {
        write_buttons(out, &self.pressed);
        out.flag(self.teleport.is_some());
        if let Some(target) = self.teleport {
            out.serialized(&target);
            if out.flag(self.origin != DVec3::ZERO) {
                out.serialized(&self.origin);
            }
        }
    }

    pub fn read(from: &mut Reader) -> Result<Self, Refusal> {
        let pressed = read_buttons(from)?;
        let teleport = from.flag()?.then(|| from.serialized()).transpose()?;
        let origin = if teleport.is_some() && from.flag()? { from.serialized()? } else { DVec3::ZERO };
        if teleport.is_none_or(is_valid_target) && origin.is_finite() {
            Ok(Self { pressed, teleport, origin })
        } else {
            Err(Refusal::Malformed)
        }
    }
}

fn is_valid_target(target: Vec3) -> bool {
    Rule::Finite.check("teleport", target).is_ok()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn rounded(input: Input) -> Input {
        HeldInput::of(&input).input()
    }

    #[test]
    fn zero_and_the_axes_are_exact() {
        for direction in [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Y, Vec3::NEG_Z] {
            assert_eq!(rounded(Input { direction, ..Input::default() }).direction, direction);
        }
    }

    #[test]
    fn every_rounded_aim_keeps_its_bits_when_it_is_rounded_again() {
        for steps in i16::MIN..=i16::MAX {
            let angle = Angle::<16>(steps.into());
            assert_eq!(Angle::of(angle.radians()), angle);
        }
        assert!(Angle::<16>::STEP.to_degrees() < 0.01);
    }

    proptest! {
        #![proptest_config(crate::wire::seeded())]

        #[test]
        fn a_unit_direction_keeps_its_length_and_nearly_its_way(parts in [-1.0..1.0_f32, -1.0..1.0, -1.0..1.0]) {
            let direction = Vec3::from(parts).normalize_or(Vec3::X);
            let sent = rounded(Input { direction, ..Input::default() }).direction;
            prop_assert!((sent.length() - 1.0).abs() < 1.0e-6 && sent.distance(direction) < 1.2e-3);
        }

        #[test]
        fn no_bytes_are_an_over_long_direction_or_a_nan(bytes in proptest::collection::vec(any::<u8>(), 64)) {
            if let Ok(input) = HeldInput::read(&mut Reader::new(&bytes), &[]).map(|held| held.input()) {
                prop_assert!(input.direction.length() <= 1.0 + 1.0e-6);
                prop_assert!(input.aim.pitch.is_finite() && input.aim.yaw.is_finite());
                prop_assert!(input.values.iter().all(|entry| entry.1.is_finite()));
            }
        }
    }
}
