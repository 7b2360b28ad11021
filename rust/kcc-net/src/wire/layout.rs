//! Where each field of the state is among a quantized snapshot's numbers, worked out at compile time from the
//! `wire` column of kcc-core's table of state.

use std::ops::Range;

use Code::*;
use glam::{Quat, Vec3};
use kcc_core::Look;
use kcc_core::data::{Anchor, Event, Ground, Interaction, Key, Shared, Value};

/// How a field's numbers are encoded.
#[derive(Clone, Copy, Debug)]
pub struct Form {
    /// Busy fields change in most ticks of a moving character. They come first, and one bit covers all the rest.
    is_busy: bool,
    /// The order among the busy or the quiet fields. Fields with the same place share a [`Group`].
    place: u8,
    /// The steps to a unit when it is rounded. Powers of two keep zero, one and the axes exact.
    pub steps: f32,
    /// The code that suits the errors in the guesses at it when it is rounded.
    pub code: Code,
    /// What an error message calls the field.
    pub label: &'static str,
    /// Whether it stays exact unless `compress_network_position` is set.
    pub is_position: bool,
}

/// How the errors in the guesses at a group's numbers are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Code {
    /// They may be of any size.
    Exact,
    /// They are of much the same size, which suits this Golomb order.
    Even(u32),
    /// Either all suit the first order, or some are zero and the rest suit the second.
    Uneven([u32; 2]),
}

const fn busy(place: u8, steps: f32, code: Code, label: &'static str) -> Form {
    Form { is_busy: true, place, steps, code, label, is_position: false }
}

const fn quiet(place: u8, steps: f32, code: Code, label: &'static str) -> Form {
    Form { is_busy: false, ..busy(place, steps, code, label) }
}

/// A list has no numbers, and is sent among the attachments.
const LIST: Form = quiet(0, 1.0, Exact, "list");

impl Form {
    const fn as_position(self) -> Self {
        Self { is_position: true, ..self }
    }
}

/// A type that fields of the state have.
trait Numbers {
    /// How many numbers it has, in groups that tend to change together.
    const GROUPS: &[usize];
}

macro_rules! numbers {
    ($($type:ty = $groups:expr;)*) => {$(
        impl Numbers for $type {
            const GROUPS: &[usize] = &$groups;
        }
    )*};
}

numbers! {
    f32 = [1];
    Look = [2];
    Vec3 = [3];
    Quat = [4];
    // The normal, and then the distance and the level.
    Option<Ground> = [3, 2];
    Option<Anchor> = [3];
    Shared<(Key, Value)> = [];
    Shared<Interaction> = [];
    Shared<Event> = [];
}

macro_rules! declare {
    (
        fields { $(
            $(#[doc = $doc:tt])* $name:ident: $type:ty = $default:expr,
            to: $audience:ident, blend: $blend:ident, rank: $rank:literal, compare: $compare:expr,
            wire: $form:expr;
        )* }
        added { $($added:tt)* }
    ) => { pastey::paste! {
        /// A field of the state.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Field { $([<$name:camel>],)* }

        const FIELDS: &[(Field, Form, &[usize])] = &[$((Field::[<$name:camel>], $form, <$type>::GROUPS),)*];
    }};
}

kcc_core::with_state!(declare);

impl Field {
    #[inline]
    pub const fn form(self) -> Form {
        FIELDS[self as usize].1
    }

    /// The index of its first number.
    #[inline]
    pub const fn start(self) -> usize {
        LAYOUT.starts[self as usize]
    }
}

/// Neighbouring numbers that tend to change together. One bit says that none of them has.
#[derive(Clone, Copy, Debug)]
pub struct Group {
    /// The field of its first number.
    pub field: Field,
    start: usize,
    end: usize,
}

impl Group {
    /// The most numbers in a group.
    pub const MAX_LEN: usize = 4;

    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start..self.end
    }
}

/// How many numbers a quantized snapshot has.
pub const NUMBERS: usize = LAYOUT.numbers;
/// Every group, in the order of the packet.
pub const GROUPS: &[Group] = LAYOUT.groups.split_at(LAYOUT.group_count).0;
/// The groups of the busy fields. Each may be predicted from the ones before it.
pub const BUSY: &[Group] = GROUPS.split_at(LAYOUT.busy_count).0;
/// The groups of the quiet fields.
pub const QUIET: &[Group] = GROUPS.split_at(LAYOUT.busy_count).1;

const LAYOUT: &Layout = &Layout::new();

struct Layout {
    starts: [usize; FIELDS.len()],
    /// A self-contained snapshot has a 32-bit mask of its numbers, so there cannot be more groups than that.
    groups: [Group; u32::BITS as usize],
    group_count: usize,
    busy_count: usize,
    numbers: usize,
}

impl Layout {
    const fn new() -> Self {
        let groups = [Group { field: FIELDS[0].0, start: 0, end: 0 }; _];
        let mut layout = Self { starts: [0; _], groups, group_count: 0, busy_count: 0, numbers: 0 };
        layout.add_fields(true);
        layout.busy_count = layout.group_count;
        layout.add_fields(false);
        assert!(layout.numbers < u32::BITS as usize);
        layout
    }

    /// Adds the busy or the quiet fields, in the order of their places.
    const fn add_fields(&mut self, is_busy: bool) {
        let mut place = 0;
        while place < u8::MAX {
            let (first_group, mut row) = (self.group_count, 0);
            while row < FIELDS.len() {
                let (field, form, lengths) = FIELDS[row];
                if form.is_busy == is_busy && form.place == place {
                    self.add_field(field, lengths, self.group_count > first_group);
                }
                row += 1;
            }
            place += 1;
        }
    }

    const fn add_field(&mut self, field: Field, mut lengths: &[usize], shares_last_group: bool) {
        self.starts[field as usize] = self.numbers;
        while let [length, rest @ ..] = lengths {
            if !shares_last_group {
                self.groups[self.group_count] = Group { field, start: self.numbers, end: self.numbers };
                self.group_count += 1;
            }
            let group = &mut self.groups[self.group_count - 1];
            let (own, shared) = (field.form(), group.field.form());
            assert!(
                own.steps == shared.steps && own.is_position == shared.is_position,
                "fields with the same place must be rounded alike"
            );
            group.end += *length;
            assert!(group.end - group.start <= Group::MAX_LEN);
            (self.numbers, lengths) = (group.end, rest);
        }
    }
}
