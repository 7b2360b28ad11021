//! Which values mean something.

use std::f32::consts::FRAC_PI_2;
use std::fmt::{self, Debug, Display};

use glam::{Vec2, Vec3};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::values::{MAX_MAGNITUDE, PeerId};

/// The smallest size or mass accepted, in metres or kilograms. The solver's tolerances are a tenth of it.
const MIN_POSITIVE: f32 = 1.0e-3;

/// A value that was refused. The old one stays.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{name} must be {rule}, but got {value}")]
pub struct InvalidValue {
    /// The setting or argument.
    pub name: &'static str,
    /// What it has to be.
    pub rule: Rule,
    /// What it was, as text.
    pub value: String,
}

/// The values that a setting or an argument accepts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rule {
    /// Whatever the type can hold.
    Any,
    /// Any finite number.
    Finite,
    /// A finite number above zero.
    Positive,
    /// A finite number, zero included.
    NotNegative,
    /// Zero or more, where infinity means "at once".
    Rate,
    /// An angle from level to upright.
    Slope,
    /// A vector with a direction. It is stored with length one.
    Direction,
    /// A number in a closed range.
    Between(f32, f32),
}

impl Rule {
    /// Returns the value as it is to be stored, or an error that names it.
    pub fn check<T: Setting>(self, name: &'static str, value: T) -> Result<T, InvalidValue> {
        value.under(self).ok_or_else(|| InvalidValue { name, rule: self, value: format!("{value:?}") })
    }

    fn admits(self, number: f32) -> bool {
        let range = match self {
            Self::Any => return true,
            Self::Finite | Self::Direction => -MAX_MAGNITUDE..=MAX_MAGNITUDE,
            Self::Positive => MIN_POSITIVE..=MAX_MAGNITUDE,
            Self::NotNegative => 0.0..=MAX_MAGNITUDE,
            Self::Rate => 0.0..=f32::INFINITY,
            Self::Slope => 0.0..=FRAC_PI_2,
            Self::Between(low, high) => low..=high,
        };
        range.contains(&number)
    }
}

impl Display for Rule {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Any => write!(out, "a value of its type"),
            Self::Finite => write!(out, "finite (at most {MAX_MAGNITUDE:e} in size)"),
            Self::Positive => write!(out, "positive and finite ({MIN_POSITIVE} to {MAX_MAGNITUDE:e})"),
            Self::NotNegative => write!(out, "finite and not negative (0 to {MAX_MAGNITUDE:e})"),
            Self::Rate => write!(out, "zero, positive or INF"),
            Self::Slope => write!(out, "an angle from 0 to PI/2 radians (90 degrees)"),
            Self::Direction => write!(out, "a finite vector that is not zero"),
            Self::Between(low, high) => write!(out, "from {low} to {high}"),
        }
    }
}

/// A type that settings are made of.
pub trait Setting: Copy + Debug + PartialEq + Serialize + DeserializeOwned {
    /// The value as it is to be stored, if the rule admits it.
    fn under(self, _rule: Rule) -> Option<Self> {
        Some(self)
    }
}

impl Setting for bool {}
impl Setting for PeerId {}

impl Setting for f32 {
    fn under(self, rule: Rule) -> Option<Self> {
        rule.admits(self).then_some(self)
    }
}

impl Setting for u32 {
    fn under(self, rule: Rule) -> Option<Self> {
        rule.admits(self as f32).then_some(self)
    }
}

impl Setting for Vec2 {
    fn under(self, rule: Rule) -> Option<Self> {
        (rule.admits(self.x) && rule.admits(self.y)).then_some(self)
    }
}

impl Setting for Vec3 {
    fn under(self, rule: Rule) -> Option<Self> {
        if !self.to_array().into_iter().all(|part| rule.admits(part)) {
            return None;
        }
        // A unit vector is left alone, so that storing a value twice gives the same bits.
        let needs_scaling = rule == Rule::Direction && (self.length_squared() - 1.0).abs() > 1.0e-6;
        if needs_scaling { self.try_normalize() } else { Some(self) }
    }
}
