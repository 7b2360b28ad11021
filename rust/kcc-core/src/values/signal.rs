//! A script's signal with its arguments, packed into the name of a custom event.

use std::mem::discriminant;

use glam::{Quat, Vec2, Vec3, Vec4};

use super::{Composite, Form, Key, Marker, Name, Value};

/// A name holds any bytes below 128, so each carries this many bits.
const BITS: u32 = 7;

/// A signal that is emitted as an event.
#[derive(Clone, Debug, PartialEq)]
pub struct Signal {
    /// The hash of its name. The receiver looks for it among its own script's signals.
    pub key: Key,
    /// What it is emitted with.
    pub arguments: Vec<Composite>,
}

impl Signal {
    /// The longest that a packed signal may be, in bytes.
    pub const MAX_BYTES: usize = 400;

    /// Whether an event's name is a packed signal. It starts with a NUL, which no script's string can hold.
    pub fn is_packed(name: &Name) -> bool {
        name.as_str().starts_with('\0')
    }

    /// The name of the event that stands for this.
    pub fn pack(&self) -> Name {
        let mut bytes = self.key.0.to_le_bytes().to_vec();
        self.values().iter().for_each(|value| write(value, &mut bytes));
        let (mut text, mut waiting, mut count) = (String::from('\0'), 0_u32, 0);
        for byte in bytes {
            (waiting, count) = (waiting | u32::from(byte) << count, count + u8::BITS);
            while count >= BITS {
                text.push(char::from(waiting as u8 & 0x7f));
                (waiting, count) = (waiting >> BITS, count - BITS);
            }
        }
        text.extend((count > 0).then_some(char::from(waiting as u8)));
        text.as_str().into()
    }

    /// The inverse of [`Self::pack`]. The name may come from a packet, so it may make no sense.
    pub fn unpack(name: &Name) -> Option<Self> {
        let (mut bytes, mut waiting, mut count) = (Vec::new(), 0_u32, 0);
        for byte in name.as_str().strip_prefix('\0')?.bytes() {
            (waiting, count) = (waiting | u32::from(byte & 0x7f) << count, count + BITS);
            if count >= u8::BITS {
                bytes.push(waiting as u8);
                (waiting, count) = (waiting >> u8::BITS, count - u8::BITS);
            }
        }
        let (mut rest, mut values) = (bytes.as_slice(), Vec::new());
        let key = Key(u32::from_le_bytes(take(&mut rest)?));
        while !rest.is_empty() {
            values.push(read(&mut rest)?);
        }
        match Composite::unflatten(&values)? {
            Composite::Group(Form::Array, arguments) => Some(Self { key, arguments }),
            _ => None,
        }
    }

    /// Whether two signals' arguments differ in nothing but real numbers, such as a position.
    pub(crate) fn resembles(&self, other: &Self) -> bool {
        let (own, other) = (self.values(), other.values());
        own.len() == other.len()
            && own.iter().zip(&other).all(|(a, b)| match a {
                Value::Bool(_) | Value::Int(_) | Value::Text(_) => a == b,
                _ => discriminant(a) == discriminant(b),
            })
    }

    fn values(&self) -> Vec<Value> {
        Composite::Group(Form::Array, self.arguments.clone()).flatten()
    }
}

/// Marker codes are added to this tag.
const MARKER: u8 = 9;

fn write(value: &Value, out: &mut Vec<u8>) {
    let mut floats = |tag, parts: &[f32]| {
        out.push(tag);
        out.extend(parts.iter().flat_map(|part| part.to_le_bytes()));
    };
    match (value, Marker::of(value)) {
        (_, Some(marker)) => write_number(MARKER.saturating_add(marker.code), marker.count.into(), out),
        (&Value::Bool(flag), _) => out.push(flag.into()),
        (&Value::Int(number), _) => write_number(2, ((number << 1) ^ (number >> 63)).cast_unsigned(), out),
        (Value::Float(number), _) => out.extend([3].into_iter().chain(number.to_le_bytes())),
        (Value::Vec2(vector), _) => floats(4, &vector.to_array()),
        (Value::Vec3(vector), _) => floats(5, &vector.to_array()),
        (Value::Quat(rotation), _) => floats(6, &rotation.to_array()),
        (Value::Color(color), _) => floats(7, &color.to_array()),
        (Value::Text(text), _) => {
            write_number(8, text.as_str().len() as u64, out);
            out.extend(text.as_str().bytes());
        }
    }
}

fn read(from: &mut &[u8]) -> Option<Value> {
    let [tag] = take(from)?;
    Some(match tag {
        0 | 1 => Value::Bool(tag == 1),
        2 => {
            read_number(from).map(|bits| Value::Int((bits >> 1).cast_signed() ^ -(bits & 1).cast_signed()))?
        }
        3 => Value::Float(f64::from_le_bytes(take(from)?)),
        4 => Value::Vec2(Vec2::from_array(read_floats(from)?)),
        5 => Value::Vec3(Vec3::from_array(read_floats(from)?)),
        6 => Value::Quat(Quat::from_array(read_floats(from)?)),
        7 => Value::Color(Vec4::from_array(read_floats(from)?)),
        8 => {
            let length = usize::try_from(read_number(from)?).ok()?;
            Value::Text(str::from_utf8(from.split_off(..length)?).ok()?.into())
        }
        _ => Marker { code: tag - MARKER, count: read_number(from)?.try_into().ok()? }.value(),
    })
}

/// Writes a tag, and then a number in groups of seven bits, low ones first.
fn write_number(tag: u8, mut number: u64, out: &mut Vec<u8>) {
    out.push(tag);
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

fn read_number(from: &mut &[u8]) -> Option<u64> {
    let mut number = 0;
    for shift in (0..u64::BITS).step_by(7) {
        let [byte] = take(from)?;
        number |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(number);
        }
    }
    None
}

fn read_floats<const N: usize>(from: &mut &[u8]) -> Option<[f32; N]> {
    let bytes = from.split_off(..4 * N)?.as_chunks().0;
    Some(std::array::from_fn(|index| f32::from_le_bytes(bytes[index])))
}

fn take<const N: usize>(from: &mut &[u8]) -> Option<[u8; N]> {
    from.split_off(..N)?.try_into().ok()
}
