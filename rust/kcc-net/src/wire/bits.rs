//! Writing and reading numbers that are not a whole number of bytes long. Low bits come first.

use kcc_core::Name;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Refusal, serial};

/// The most bits moved at once: what is left of a `u64` after a partly filled byte.
const WORD_BITS: u32 = 56;
/// The Golomb order of lengths of text, which suits node paths and event names.
const TEXT_ORDER: u32 = 4;

fn low_bits(value: u64, count: u32) -> u64 {
    value & ((1 << count) - 1)
}

/// Maps 0, -1, 1, -2 to 0, 1, 2, 3, so that a small difference is a small number.
pub fn zigzag(value: i32) -> u32 {
    ((value << 1) ^ (value >> 31)).cast_unsigned()
}

pub fn unzigzag(value: u32) -> i32 {
    (value >> 1).cast_signed() ^ -(value & 1).cast_signed()
}

#[derive(Clone, Debug, Default)]
pub struct Writer {
    bytes: Vec<u8>,
    len: usize,
}

impl Writer {
    /// How many bits have been written.
    pub fn len(&self) -> usize {
        self.len
    }

    /// What has been written, padded with zeros to a whole byte.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Takes back all but the first `len` bits.
    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
        self.bytes.truncate(self.len.div_ceil(8));
        if let (Some(last), used @ 1..) = (self.bytes.last_mut(), self.len % 8) {
            *last &= (1 << used) - 1;
        }
    }

    /// Writes the low `count` bits of a value.
    pub fn bits(&mut self, value: u64, count: u32) {
        let used = self.len % 8;
        let partial = if used > 0 { self.bytes.pop().unwrap_or(0) } else { 0 };
        let word = (low_bits(value, count) << used) | u64::from(partial);
        self.len += count as usize;
        self.bytes.extend_from_slice(&word.to_le_bytes());
        self.bytes.truncate(self.len.div_ceil(8));
    }

    /// Writes one bit and returns it, so that the caller can branch on what it wrote.
    pub fn flag(&mut self, flag: bool) -> bool {
        self.bits(flag.into(), 1);
        flag
    }

    /// Writes an exponential Golomb code: `order + 1` bits for a value below `2^order`, two more per doubling.
    pub fn golomb(&mut self, value: u32, order: u32) {
        let head = u64::from(value >> order) + 1;
        let width = head.ilog2();
        self.bits(1 << width, width + 1);
        self.bits(head, width);
        self.bits(value.into(), order);
    }

    pub fn golomb_len(value: u32, order: u32) -> u32 {
        2 * (u64::from(value >> order) + 1).ilog2() + 1 + order
    }

    pub fn signed(&mut self, value: i32, order: u32) {
        self.golomb(zigzag(value), order);
    }

    /// Writes a value above zero after its width, which suits values that may be of any size.
    pub fn sized(&mut self, value: u32) {
        let width = value.max(1).ilog2();
        self.bits(width.into(), 5);
        self.bits(value.into(), width);
    }

    pub fn name(&mut self, name: &Name) {
        self.blob(name.as_str().as_bytes(), TEXT_ORDER);
    }

    /// Writes a value with serde, for those that are sent too rarely to need a compact encoding.
    pub fn serialized(&mut self, value: &impl Serialize) {
        self.blob(&serial::encode(value), 2);
    }

    /// Copies a range of another writer's bits.
    pub fn append(&mut self, other: &Self, range: std::ops::Range<usize>) {
        for start in range.clone().step_by(WORD_BITS as usize) {
            let count = (range.end - start).min(WORD_BITS as usize);
            self.bits(word_at(&other.bytes, start), count as u32);
        }
    }

    fn blob(&mut self, bytes: &[u8], order: u32) {
        self.golomb(bytes.len() as u32, order);
        for &byte in bytes {
            self.bits(byte.into(), 8);
        }
    }
}

/// At least [`WORD_BITS`] bits from a position on, with zeros past the end.
fn word_at(bytes: &[u8], position: usize) -> u64 {
    let rest = bytes.get(position / 8..).unwrap_or_default();
    let word = rest.first_chunk().copied().unwrap_or_else(|| {
        let mut padded = [0; 8];
        padded[..rest.len()].copy_from_slice(rest);
        padded
    });
    u64::from_le_bytes(word) >> (position % 8)
}

/// The inverse of [`Writer`], method for method.
#[derive(Clone, Debug)]
pub struct Reader<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0 }
    }

    pub fn bits(&mut self, count: u32) -> Result<u64, Refusal> {
        let word = word_at(self.bytes, self.position);
        self.position += count as usize;
        if self.position > self.bytes.len() * 8 { Err(Refusal::Truncated) } else { Ok(low_bits(word, count)) }
    }

    pub fn flag(&mut self) -> Result<bool, Refusal> {
        Ok(self.bits(1)? == 1)
    }

    pub fn golomb(&mut self, order: u32) -> Result<u32, Refusal> {
        let width = word_at(self.bytes, self.position).trailing_zeros().min(u32::BITS + 1);
        self.bits(width + 1)?;
        let head = (1 << width) | self.bits(width)?;
        u32::try_from(((head - 1) << order) | self.bits(order)?).map_err(|_| Refusal::Malformed)
    }

    pub fn signed(&mut self, order: u32) -> Result<i32, Refusal> {
        self.golomb(order).map(unzigzag)
    }

    pub fn sized(&mut self) -> Result<u32, Refusal> {
        let width = self.bits(5)? as u32;
        Ok((1 << width) | self.bits(width)? as u32)
    }

    /// Reads the length of a list, written as a Golomb code of order zero.
    pub fn count(&mut self, most: usize) -> Result<usize, Refusal> {
        Some(self.golomb(0)? as usize).filter(|&count| count <= most).ok_or(Refusal::Malformed)
    }

    pub fn name(&mut self) -> Result<Name, Refusal> {
        str::from_utf8(&self.blob(TEXT_ORDER)?).map(Name::from).map_err(|_| Refusal::Malformed)
    }

    pub fn serialized<T: DeserializeOwned>(&mut self) -> Result<T, Refusal> {
        serial::decode(&self.blob(2)?)
    }

    /// Checks that nothing but padding is left.
    pub fn finish(self) -> Result<(), Refusal> {
        let is_done =
            self.position.div_ceil(8) == self.bytes.len() && word_at(self.bytes, self.position) == 0;
        if is_done { Ok(()) } else { Err(Refusal::Malformed) }
    }

    /// Grows as it reads, so a false length costs no more memory than the packet has bytes.
    fn blob(&mut self, order: u32) -> Result<Vec<u8>, Refusal> {
        (0..self.golomb(order)?).map(|_| Ok(self.bits(8)? as u8)).collect()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::wire::seeded())]

        #[test]
        fn numbers_survive_being_copied_at_any_offset(offset in 0..9_u32, value: i32, order in 0..12_u32) {
            let mut first = Writer::default();
            first.bits(u64::MAX, offset);
            first.signed(value, order);
            first.sized(value.cast_unsigned().max(1));
            let end = first.len();
            first.bits(u64::MAX, 20);
            first.truncate(end);
            let mut copy = Writer::default();
            copy.append(&first, offset as usize..end);

            let mut reader = Reader::new(copy.bytes());
            prop_assert_eq!(reader.signed(order), Ok(value));
            prop_assert_eq!(reader.sized(), Ok(value.cast_unsigned().max(1)));
            prop_assert_eq!(reader.finish(), Ok(()));
        }
    }
}
