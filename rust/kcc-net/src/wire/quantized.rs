//! A character's state as integers, which both ends can compare and subtract without rounding.

use std::sync::{Arc, LazyLock};

use glam::Vec3;
use kcc_core::data::{Audience, Event, Interaction, Key, Shared, Value};
use kcc_core::settings::{MAX_MAGNITUDE, ProxyMode};
use kcc_core::{Character, Name, Settings, Snapshot, State, Tick};
use serde::{Deserialize, Serialize};

use super::layout::{self, Code, Field, Group};
use super::ramps::{self, Ramp};
use super::{SnapshotError, quantize};

/// The most interactions in a snapshot: the top of the range of `networked_interactions`.
pub const MAX_INTERACTIONS: usize = 32;
/// Further out than this, in metres, a rounded position no longer fits its number.
const MAX_ROUNDED_POSITION: f32 = 2.0e6;

/// Which numbers keep all their bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Precision {
    /// All of them, for the peer that predicts the character.
    Exact,
    /// The position, and the offset on a movement base.
    ExactPosition,
    /// None.
    Rounded,
    /// None, and the rotation is coarser. It is for a rigid body, which tumbles.
    Tumbling,
}

impl Precision {
    pub const ALL: [Self; 4] = [Self::Exact, Self::ExactPosition, Self::Rounded, Self::Tumbling];

    /// The precision at which a character goes to peers that do not predict it.
    pub fn for_proxies(character: &Character) -> Self {
        if character.local.compress_network_position {
            Self::coarsest(&character.fixed.state)
        } else {
            Self::ExactPosition
        }
    }

    /// The least precision that can hold a state.
    pub fn coarsest(state: &State) -> Self {
        if state.position.abs().max_element() < MAX_ROUNDED_POSITION {
            Self::Rounded
        } else {
            Self::ExactPosition
        }
    }

    pub fn for_rigid_body(state: &State) -> Self {
        if Self::coarsest(state) == Self::Rounded { Self::Tumbling } else { Self::ExactPosition }
    }

    /// A rounded field's steps to a unit, and its code.
    fn rounding(self, field: Field) -> (f32, Code) {
        match (self, field) {
            (Self::Tumbling, Field::UpFrame) => (1024.0, Code::Uneven([2, 7])),
            (Self::Tumbling, Field::DynamicVelocity) => (16.0, Code::Uneven([0, 4])),
            (Self::Tumbling, Field::Position) => (1024.0, Code::Uneven([3, 6])),
            _ => (field.form().steps, field.form().code),
        }
    }

    pub fn keeps(self, field: Field) -> bool {
        self == Self::Exact || (self == Self::ExactPosition && field.form().is_position)
    }

    pub fn code(self, field: Field) -> Code {
        if self.keeps(field) { Code::Exact } else { self.rounding(field).1 }
    }

    /// An exact number is its bits, arranged so that neighbouring floats are neighbouring integers.
    pub fn number(self, field: Field, value: f32) -> i32 {
        if self.keeps(field) {
            ordered(value.to_bits().cast_signed())
        } else {
            (value * self.rounding(field).0).round() as i32
        }
    }

    fn value(self, field: Field, number: i32) -> f32 {
        if self.keeps(field) {
            f32::from_bits(ordered(number).cast_unsigned())
        } else {
            number as f32 / self.rounding(field).0
        }
    }
}

/// Turns sign and magnitude into two's complement, and back.
fn ordered(bits: i32) -> i32 {
    bits ^ ((bits >> 31) & i32::MAX)
}

/// The boolean parts of a quantized snapshot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Flags {
    pub is_grounded: bool,
    pub is_on_edge: bool,
    /// Nothing has changed since the last snapshot, and the server sends no more until something does.
    pub is_resting: bool,
}

/// The parts of a quantized snapshot that are not plain numbers. They seldom change.
#[derive(Clone, Debug, PartialEq)]
pub struct Attachments {
    pub anchor: Option<Name>,
    pub variables: Shared<(Key, Value)>,
    pub ramps: Shared<Ramp>,
    pub interactions: Shared<Interaction>,
    pub events: Shared<Event>,
    /// The names of events that the character has had, by which later ones need not spell theirs.
    pub names: Shared<Name>,
    pub settings: Arc<Settings>,
}

/// A [`Snapshot`] as one peer is sent it, without the tick.
#[derive(Clone, Debug, PartialEq)]
pub struct QuantizedSnapshot {
    pub precision: Precision,
    pub numbers: [i32; Self::NUMBERS],
    pub flags: Flags,
    pub attachments: Attachments,
}

impl QuantizedSnapshot {
    pub const NUMBERS: usize = layout::NUMBERS;

    /// The quantized defaults, which are the baseline when there is no other.
    pub fn blank(precision: Precision) -> &'static Self {
        static BLANKS: LazyLock<[QuantizedSnapshot; 4]> = LazyLock::new(|| {
            Precision::ALL.map(|each| QuantizedSnapshot::new(&State::default(), &Arc::default(), each))
        });
        &BLANKS[precision as usize]
    }

    pub fn new(state: &State, settings: &Arc<Settings>, precision: Precision) -> Self {
        let peer = match (precision, settings.proxy_interpolation_mode) {
            (Precision::Exact, _) => Audience::Owner,
            (_, ProxyMode::Full) => Audience::FullProxies,
            (_, ProxyMode::Transform) => Audience::AllProxies,
        };
        let (anchor, variables, ramps, interactions, events, names) = Default::default();
        let attachments =
            Attachments { anchor, variables, ramps, interactions, events, names, settings: settings.clone() };
        let mut quantized = Self { precision, numbers: [0; _], flags: Flags::default(), attachments };
        quantize::quantize(state, peer, &mut quantized);
        quantized
    }

    pub fn snapshot(&self, tick: Tick) -> Snapshot {
        let mut state = quantize::dequantize(self);
        ramps::apply(&self.attachments.ramps, &mut state.variables, tick);
        Snapshot { tick, state, settings: *self.attachments.settings }
    }

    /// Checks all that a simulation relies on.
    pub fn validate(&self) -> Result<(), SnapshotError> {
        for group in layout::GROUPS {
            let is_sane = |&number| self.precision.value(group.field, number).abs() <= MAX_MAGNITUDE;
            if !self.numbers[group.range()].iter().all(is_sane) {
                return Err(SnapshotError::Invalid(group.field.form().label));
            }
        }
        quantize::check(self).map_err(SnapshotError::Invalid)?;
        if !ramps::are_valid(&self.attachments.ramps, &self.attachments.variables) {
            return Err(SnapshotError::Invalid("list of variables"));
        }
        self.attachments.settings.validate().map_err(|invalid| SnapshotError::Invalid(invalid.name))
    }

    pub fn vector(&self, field: Field) -> Vec3 {
        Vec3::from_array(self.get(field))
    }

    pub fn velocity(&self) -> Vec3 {
        self.vector(Field::KinematicVelocity) + self.vector(Field::DynamicVelocity)
    }

    /// A group's numbers, padded with zeros.
    #[inline]
    pub fn group(&self, group: Group) -> [i32; Group::MAX_LEN] {
        std::array::from_fn(|index| self.numbers[group.range()].get(index).copied().unwrap_or(0))
    }

    /// The first `N` values of a field.
    #[inline]
    pub fn get<const N: usize>(&self, field: Field) -> [f32; N] {
        let numbers = &self.numbers[field.start()..][..N];
        std::array::from_fn(|index| self.precision.value(field, numbers[index]))
    }

    #[inline]
    pub fn set<const N: usize>(&mut self, field: Field, values: [f32; N]) {
        let numbers = values.map(|value| self.precision.number(field, value));
        self.numbers[field.start()..][..N].copy_from_slice(&numbers);
    }
}
