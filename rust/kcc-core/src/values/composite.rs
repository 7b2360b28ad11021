//! Values that are made of others, such as arrays and transforms, and their form as a row of plain values.

use glam::{Mat3, Quat, Vec3};

use super::Value;

/// What a [`Composite`]'s parts make up. The order is part of the wire format and of recordings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// No parts.
    Null,
    /// The items.
    Array,
    /// Keys and values in turn.
    Dictionary,
    /// The engine's name for the type of the items, and then the items.
    TypedArray,
    /// The types of the keys and of the values, and then keys and values in turn.
    TypedDictionary,
    /// The engine's name for the type of the array, and then the items.
    PackedArray,
    /// The text of an interned string.
    Symbol,
    /// The name by which peers know a node.
    Node,
    /// Two, three or four integers.
    IntVector,
    /// Four numbers, as one colour.
    Vector4,
    /// Three columns.
    Basis,
    /// Three columns and an origin.
    Transform,
}

impl Form {
    const ALL: [Self; 12] = [
        Self::Null,
        Self::Array,
        Self::Dictionary,
        Self::TypedArray,
        Self::TypedDictionary,
        Self::PackedArray,
        Self::Symbol,
        Self::Node,
        Self::IntVector,
        Self::Vector4,
        Self::Basis,
        Self::Transform,
    ];
}

/// A plain value that says what the next ones are. [`Value`] cannot gain a variant, so it is text that starts with a
/// NUL, which no script's string can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Marker {
    /// What follows.
    pub code: u8,
    /// How many of them.
    pub count: u16,
}

impl Marker {
    /// The largest count. Larger numbers are not all characters.
    pub const MAX_COUNT: u16 = 0x7fff;

    /// The marker that a value is, if it is one.
    #[inline]
    pub fn of(value: &Value) -> Option<Self> {
        let Value::Text(text) = value else { return None };
        let mut numbers = text.as_str().strip_prefix('\0')?.chars().map(u32::from);
        let (code, count) = (numbers.next()?.try_into().ok()?, numbers.next()?.try_into().ok()?);
        (numbers.next().is_none() && count <= Self::MAX_COUNT).then_some(Self { code, count })
    }

    /// This as a plain value.
    pub fn value(self) -> Value {
        let count = char::from_u32(self.count.min(Self::MAX_COUNT).into()).unwrap_or_default();
        Value::Text(String::from_iter(['\0', self.code.into(), count]).as_str().into())
    }
}

/// Anything that a script can keep in the state or give to a signal.
#[derive(Clone, Debug, PartialEq)]
pub enum Composite {
    /// One plain value.
    Plain(Value),
    /// Several parts.
    Group(Form, Vec<Self>),
}

impl Composite {
    /// The most plain values that one flattens to.
    pub const MAX_VALUES: usize = 768;
    /// How deep collections may be nested.
    pub const MAX_DEPTH: usize = 8;
    /// Nothing.
    pub const NULL: Self = Self::Group(Form::Null, Vec::new());

    /// This as plain values: each group is a marker with its length, and then its parts.
    pub fn flatten(&self) -> Vec<Value> {
        fn add(composite: &Composite, values: &mut Vec<Value>) {
            match composite {
                Composite::Plain(value) => values.push(value.clone()),
                Composite::Group(form, parts) => {
                    let count = parts.len().try_into().unwrap_or(u16::MAX);
                    values.push(Marker { code: *form as u8, count }.value());
                    parts.iter().for_each(|part| add(part, values));
                }
            }
        }
        let mut values = Vec::new();
        add(self, &mut values);
        values
    }

    /// The inverse of [`Self::flatten`]. The values may come from a packet, so they may make no sense.
    pub fn unflatten<'a>(values: impl IntoIterator<Item = &'a Value>) -> Option<Self> {
        fn take<'a>(values: &mut impl Iterator<Item = &'a Value>, levels: usize) -> Option<Composite> {
            let value = values.next()?;
            let Some(Marker { code, count }) = Marker::of(value) else {
                return Some(Composite::Plain(value.clone()));
            };
            let (form, levels) = (*Form::ALL.get(usize::from(code))?, levels.checked_sub(1)?);
            Some(Composite::Group(form, (0..count).map(|_| take(values, levels)).collect::<Option<_>>()?))
        }
        let mut values = values.into_iter();
        // The innermost item may be a group too, and a signal's arguments are one more around the outermost.
        take(&mut values, Self::MAX_DEPTH + 2).filter(|_| values.next().is_none())
    }

    /// This part of the way to another. A collection keeps its length and its keys until it arrives.
    pub fn lerp(&self, other: &Self, share: f32) -> Self {
        let (form, from, to) = match (self, other) {
            _ if share >= 1.0 => return other.clone(),
            (Self::Plain(from), Self::Plain(to)) if from != to => return Self::Plain(from.lerp(to, share)),
            (Self::Group(form, from), Self::Group(other, to)) if form == other && from != to => {
                (*form, from, to)
            }
            _ => return self.clone(),
        };
        let mut parts = from.clone();
        if matches!(form, Form::Dictionary | Form::TypedDictionary) {
            let entries = to.as_chunks().0;
            for (place, [key, value]) in parts.as_chunks_mut().0.iter_mut().enumerate() {
                // Most keys are where they were.
                if let Some([_, later]) =
                    entries.get(place).into_iter().chain(entries).find(|[later, _]| later == key)
                {
                    *value = value.lerp(later, share);
                }
            }
        } else if from.len() == to.len() {
            parts.iter_mut().zip(to).for_each(|(part, later)| *part = part.lerp(later, share));
            if matches!(form, Form::Basis | Form::Transform)
                && let Some(columns) = turn(from, to, share)
            {
                parts.splice(..3, columns.map(|column| Self::Plain(Value::Vec3(column))));
            }
        }
        Self::Group(form, parts)
    }
}

/// The columns of a basis that turns by the shortest arc, as a straight line would shrink it. A flat or skewed one has
/// no rotation to follow.
fn turn(from: &[Composite], to: &[Composite], share: f32) -> Option<[Vec3; 3]> {
    /// How far the columns of a rotation may be from square, as a cosine.
    const SKEW: f32 = 1.0e-3;
    let split = |parts: &[Composite]| {
        let column = |index| match parts.get(index) {
            Some(&Composite::Plain(Value::Vec3(column))) => Some(column),
            _ => None,
        };
        let (x, y, z): (Vec3, Vec3, Vec3) = (column(0)?, column(1)?, column(2)?);
        let scale = Vec3::new(x.length(), y.length(), z.length()) * x.cross(y).dot(z).signum();
        let (x, y, z) = (x / scale.x, y / scale.y, z / scale.z);
        [x.dot(y), y.dot(z), z.dot(x)]
            .iter()
            .all(|cosine| cosine.abs() < SKEW)
            .then(|| (Quat::from_mat3(&Mat3::from_cols(x, y, z)).normalize(), scale))
    };
    let (from, to) = (split(from)?, split(to)?);
    let (rotation, scale) = (Mat3::from_quat(from.0.slerp(to.0, share)), from.1.lerp(to.1, share));
    Some([rotation.x_axis * scale.x, rotation.y_axis * scale.y, rotation.z_axis * scale.z])
}
