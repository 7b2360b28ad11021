//! A short hash of a snapshot, with which a client says what it has predicted.

use kcc_core::Snapshot;
use xxhash_rust::xxh3::xxh3_64;

use super::bits::{Reader, Writer};
use super::{Refusal, serial};

/// It covers the tick, so two states that happen to have one digest are told apart a tick later.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Digest(u16);

impl Digest {
    const BITS: u32 = 14;

    pub fn of(snapshot: &Snapshot) -> Self {
        Self((xxh3_64(&serial::encode(snapshot)) >> (u64::BITS - Self::BITS)) as u16)
    }

    pub fn write(self, out: &mut Writer) {
        out.bits(self.0.into(), Self::BITS);
    }

    pub fn read(from: &mut Reader) -> Result<Self, Refusal> {
        Ok(Self(from.bits(Self::BITS)? as u16))
    }
}
