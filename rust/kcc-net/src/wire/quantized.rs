//! A character's state as whole numbers, which both ends can compare and subtract without rounding.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use glam::{Quat, Vec3};
use kcc_core::data::{Anchor, Event, Ground, Interaction, Key, Shared, Value};
use kcc_core::settings::{MAX_MAGNITUDE, ProxyMode};
use kcc_core::{Character, Look, Name, Settings, Snapshot, State, Tick};
use serde::{Deserialize, Serialize};

use super::SnapshotError;

/// The most interactions in an image: the top of the range of `networked_interactions`.
pub const MAX_INTERACTIONS: usize = 32;
/// Further out than this, in metres, a rounded position no longer fits its number.
const MAX_ROUNDED_POSITION: f32 = 2.0e6;
/// How far the squared length of a rotation may be from one. Rounding accounts for a hundredth of it.
const ROTATION_SLACK: f32 = 0.01;

/// Which numbers keep all their bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Precision {
    /// All of them, for the peer that predicts the character.
    Exact,
    /// The position, and the offset on a moving body.
    ExactPosition,
    /// None.
    Rounded,
}

impl Precision {
    pub const ALL: [Self; 3] = [Self::Exact, Self::ExactPosition, Self::Rounded];

    /// The precision at which a character goes to peers that do not predict it.
    pub fn for_proxies(character: &Character) -> Self {
        let fits = character.fixed.state.position.abs().max_element() < MAX_ROUNDED_POSITION;
        if character.local.compress_network_position && fits { Self::Rounded } else { Self::ExactPosition }
    }

    pub fn keeps(self, field: Field) -> bool {
        self == Self::Exact
            || (self == Self::ExactPosition && matches!(field, Field::Position | Field::Offset))
    }

    /// An exact number is its bits, arranged so that neighbouring floats are neighbouring integers.
    pub fn number(self, field: Field, value: f32) -> i32 {
        if self.keeps(field) {
            ordered(value.to_bits().cast_signed())
        } else {
            (value * field.steps()).round() as i32
        }
    }

    fn value(self, field: Field, number: i32) -> f32 {
        if self.keeps(field) {
            f32::from_bits(ordered(number).cast_unsigned())
        } else {
            number as f32 / field.steps()
        }
    }
}

/// Turns sign and magnitude into two's complement, and back.
fn ordered(bits: i32) -> i32 {
    bits ^ ((bits >> 31) & i32::MAX)
}

/// A run of numbers that tend to change together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Direction,
    KinematicVelocity,
    DynamicVelocity,
    Position,
    Look,
    Aim,
    Offset,
    GroundNormal,
    /// The ground's distance and level.
    GroundHeights,
    /// The coyote time and jump buffer that are left.
    Timers,
    UpFrame,
}

impl Field {
    /// What changes all the time in a moving character. Each helps to predict the ones after it.
    pub const BUSY: [Self; 5] =
        [Self::Direction, Self::KinematicVelocity, Self::DynamicVelocity, Self::Position, Self::Look];
    /// The rest.
    pub const QUIET: [Self; 6] =
        [Self::Aim, Self::Offset, Self::GroundNormal, Self::GroundHeights, Self::Timers, Self::UpFrame];

    /// Where its numbers are in an image.
    pub fn range(self) -> Range<usize> {
        const STARTS: [usize; 12] = [0, 3, 6, 9, 12, 14, 16, 19, 22, 24, 26, QuantizedSnapshot::NUMBERS];
        STARTS[self as usize]..STARTS[self as usize + 1]
    }

    /// Steps to a unit when it is rounded. Powers of two keep zero, one and the axes exact.
    fn steps(self) -> f32 {
        match self {
            Self::KinematicVelocity | Self::DynamicVelocity => 64.0,
            Self::GroundNormal | Self::GroundHeights | Self::Timers => 256.0,
            Self::Direction | Self::Position | Self::Offset => 1024.0,
            Self::Look | Self::Aim => 4096.0,
            Self::UpFrame => 16384.0,
        }
    }

    fn label(self) -> &'static str {
        match self {
            Self::Direction => "input direction",
            Self::KinematicVelocity => "kinematic velocity",
            Self::DynamicVelocity => "dynamic velocity",
            Self::Position | Self::Offset => "position",
            Self::Look | Self::Aim | Self::UpFrame => "rotation",
            Self::GroundNormal | Self::GroundHeights => "ground",
            Self::Timers => "jump timer",
        }
    }
}

/// The yes-or-no parts of an image.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Flags {
    pub is_grounded: bool,
    pub is_on_edge: bool,
    /// Nothing changed since the last snapshot, and the server falls silent until something does.
    pub is_resting: bool,
}

/// The parts of an image that are not plain numbers. They seldom change.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Attachments {
    pub anchor: Option<Name>,
    pub variables: Shared<(Key, Value)>,
    pub interactions: Shared<Interaction>,
    pub events: Shared<Event>,
    pub settings: Arc<Settings>,
}

/// A [`Snapshot`] as one peer gets it, less the tick.
#[derive(Clone, Debug, PartialEq)]
pub struct QuantizedSnapshot {
    pub precision: Precision,
    pub numbers: [i32; Self::NUMBERS],
    pub flags: Flags,
    pub attachments: Attachments,
}

impl QuantizedSnapshot {
    pub const NUMBERS: usize = 30;

    /// The image of the defaults, which is the baseline when there is no other.
    pub fn blank(precision: Precision) -> &'static Self {
        static BLANKS: LazyLock<[QuantizedSnapshot; 3]> = LazyLock::new(|| {
            Precision::ALL.map(|each| QuantizedSnapshot::new(&State::default(), &Arc::default(), each))
        });
        &BLANKS[precision as usize]
    }

    pub fn new(state: &State, settings: &Arc<Settings>, precision: Precision) -> Self {
        let anchor = state.anchor.as_ref().filter(|anchor| anchor.body.is_stable());
        let attachments = Attachments {
            anchor: anchor.map(|anchor| anchor.body.clone()),
            events: state.events.clone(),
            settings: settings.clone(),
            ..Attachments::default()
        };
        let mut quantized =
            Self { precision, numbers: [0; Self::NUMBERS], flags: Flags::default(), attachments };
        quantized.set(Field::Position, state.position.to_array());
        quantized.set(Field::Look, [state.look.pitch, state.look.yaw]);
        quantized.set(Field::UpFrame, state.up_frame.to_array());
        if let Some(anchor) = anchor {
            quantized.set(Field::Offset, anchor.offset.to_array());
        }
        if precision == Precision::Exact {
            quantized.set(Field::Aim, [state.aim.pitch, state.aim.yaw]);
        }
        if precision == Precision::Exact || settings.proxy_interpolation_mode == ProxyMode::Full {
            quantized.add_all_but_transform(state);
        }
        quantized
    }

    fn add_all_but_transform(&mut self, state: &State) {
        self.set(Field::Direction, state.input_direction.to_array());
        self.set(Field::KinematicVelocity, state.kinematic_velocity.to_array());
        self.set(Field::DynamicVelocity, state.dynamic_velocity.to_array());
        self.set(Field::Timers, [state.coyote_left, state.jump_buffer_left]);
        if let Some(ground) = state.ground {
            self.set(Field::GroundNormal, ground.normal.to_array());
            self.set(Field::GroundHeights, [ground.distance, ground.level]);
            self.flags = Flags { is_grounded: true, is_on_edge: ground.on_edge, is_resting: false };
        }
        self.attachments.variables = state.variables.clone();
        self.attachments.interactions = state.interactions.clone();
        self.attachments.interactions.retain(|entry| entry.networked);
    }

    pub fn snapshot(&self, tick: Tick) -> Snapshot {
        let Attachments { anchor, variables, interactions, events, settings } = &self.attachments;
        let is_exact = self.precision == Precision::Exact;
        let look = |[pitch, yaw]: [f32; 2]| Look::new(pitch, yaw);
        let up_frame = Quat::from_array(self.get(Field::UpFrame));
        let normal = self.vector(Field::GroundNormal);
        let [distance, level] = self.get(Field::GroundHeights);
        let [coyote_left, jump_buffer_left] = self.get(Field::Timers);
        let state = State {
            position: self.vector(Field::Position),
            look: look(self.get(Field::Look)),
            aim: look(self.get(Field::Aim)),
            up_frame: if is_exact { up_frame } else { up_frame.normalize() },
            input_direction: self.vector(Field::Direction),
            kinematic_velocity: self.vector(Field::KinematicVelocity),
            dynamic_velocity: self.vector(Field::DynamicVelocity),
            ground: self.flags.is_grounded.then(|| Ground {
                normal: if is_exact { normal } else { normal.normalize_or(settings.up_direction) },
                distance,
                level,
                on_edge: self.flags.is_on_edge,
            }),
            coyote_left,
            jump_buffer_left,
            anchor: anchor.clone().map(|body| Anchor { body, offset: self.vector(Field::Offset) }),
            variables: variables.clone(),
            interactions: interactions.clone(),
            events: events.clone(),
        };
        Snapshot { tick, state, settings: **settings }
    }

    /// Checks all that a simulation relies on. A script's variable may be any value of its type, NaN included.
    pub fn validate(&self) -> Result<(), SnapshotError> {
        let require = |holds: bool, part| if holds { Ok(()) } else { Err(SnapshotError::Invalid(part)) };
        for field in Field::BUSY.into_iter().chain(Field::QUIET) {
            let is_sane = |&number| self.precision.value(field, number).abs() <= MAX_MAGNITUDE;
            require(self.numbers[field.range()].iter().all(is_sane), field.label())?;
        }
        let up_frame = Quat::from_array(self.get(Field::UpFrame));
        require((up_frame.length_squared() - 1.0).abs() < ROTATION_SLACK, Field::UpFrame.label())?;

        let Attachments { variables, interactions, events, settings, .. } = &self.attachments;
        require(variables.len() <= State::MAX_VARIABLES, "number of variables")?;
        require(variables.is_sorted_by(|a, b| a.0 < b.0), "order of variables")?;
        require(interactions.len() <= MAX_INTERACTIONS, "number of interactions")?;
        require(
            interactions.is_sorted_by(|a, b| (a.kind, &a.target) < (b.kind, &b.target)),
            "order of interactions",
        )?;
        require(interactions.iter().all(|entry| entry.networked), "list of interactions")?;
        require(events.len() <= Event::MAX, "number of events")?;
        settings.validate().map_err(|invalid| SnapshotError::Invalid(invalid.name))
    }

    pub fn vector(&self, field: Field) -> Vec3 {
        Vec3::from_array(self.get(field))
    }

    fn get<const N: usize>(&self, field: Field) -> [f32; N] {
        let numbers = &self.numbers[field.range()];
        std::array::from_fn(|index| self.precision.value(field, numbers[index]))
    }

    fn set<const N: usize>(&mut self, field: Field, values: [f32; N]) {
        self.numbers[field.range()].copy_from_slice(&values.map(|value| self.precision.number(field, value)));
    }
}
