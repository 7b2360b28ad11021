//! The packet formats, which `docs/wire-format.md` describes.
//!
//! | Module | Job |
//! |---|---|
//! | [`bits`], [`serial`] | numbers as bits, serde values as bytes |
//! | [`quantized`] | a character's state as integers |
//! | [`layout`], [`quantize`] | where each field's integers are, and how they are made |
//! | [`delta`], [`self_contained`] | a quantized snapshot against a baseline, or against the defaults |
//! | [`guess`], [`errors`] | what a snapshot's numbers are likely to be, and how far they are from that |
//! | [`attachments`], [`events`], [`lists`], [`variables`] | the rest of it, against a baseline's |
//! | [`ramps`] | scripts' floats that keep changing |
//! | [`digest`] | a hash of a predicted snapshot |
//! | [`input`], [`sight`] | an input as integers, and what its player saw |
//! | [`spawn_info`] | what a slot stands for |
//! | [`snapshot_packet`], [`input_packet`] | the server's packet and the client's |

mod attachments;
pub mod bits;
mod buttons;
pub mod delta;
pub mod digest;
mod errors;
pub mod events;
pub mod guess;
pub mod input;
pub mod input_packet;
mod layout;
mod lists;
#[cfg(test)]
mod pinned;
mod quantize;
pub mod quantized;
pub mod ramps;
pub mod self_contained;
mod serial;
pub mod sight;
pub mod snapshot_packet;
pub mod spawn_info;
pub mod variables;

use std::hash::{BuildHasher, RandomState};

use bits::{Reader, Writer};

/// The version of the wire format. Peers must have the same one.
pub const PROTOCOL_VERSION: u16 = 4;
/// The size of the largest packet, in bytes. It is below the MTU of any ordinary path.
pub const MAX_PACKET_BYTES: usize = 1199;
/// The size of the largest self-contained snapshot, in bytes: the most that Godot's synchronizer carries.
pub const MAX_SNAPSHOT_BYTES: usize = 1328;
/// How many baselines of a character a client keeps at 60 ticks a second, which limits how many unacknowledged
/// snapshots a server may send after one.
pub const MAX_BASELINES: u32 = 128;

/// Why a packet or a snapshot was dropped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each variant is described by its message")]
pub enum Refusal {
    #[error("it ends too soon")]
    Truncated,
    #[error("it is too long")]
    Oversized,
    #[error("it makes no sense")]
    Malformed,
    #[error("its sender has no right to send it")]
    Unauthorized,
    #[error("its sender sends too many")]
    Flood,
    #[error("it belongs to an earlier connection, or builds on something forgotten")]
    Outdated,
    #[error("it is of protocol version {0}")]
    Version(u16),
    #[error("its sender runs {0} ticks a second")]
    TickRate(u32),
}

/// Why a character's state cannot be sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SnapshotError {
    /// It does not fit in one packet.
    #[error(
        "its snapshot is over {limit} bytes long: give it fewer or shorter networked properties and events"
    )]
    TooLarge {
        /// The most bytes that there is room for.
        limit: usize,
    },
    /// The named part of it would be refused on arrival.
    #[error("its {0} is not valid")]
    Invalid(&'static str),
}

/// A connection's number for a character. It is never used twice, so a late packet cannot be misread.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Slot(pub u32);

/// A random number that tells a session from the one it replaced. It is not secret, and does not authenticate
/// the sender.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token(pub u16);

impl Token {
    pub fn random() -> Self {
        Self(RandomState::new().hash_one(()) as u16)
    }

    /// A token that is sure to differ from this one.
    pub fn successor(self) -> Self {
        Self(self.0.wrapping_add(1))
    }

    /// The token of a connection between two sessions.
    pub fn with(self, other: Self) -> Self {
        Self(self.0 ^ other.0)
    }

    fn write(self, out: &mut Writer) {
        out.bits(self.0.into(), u16::BITS);
    }

    fn read(from: &mut Reader) -> Result<Self, Refusal> {
        Ok(Self(from.bits(u16::BITS)? as u16))
    }
}

/// What a packet is, by its first two bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Input,
    Snapshot,
    Reset,
    Greeting,
}

impl Kind {
    /// Reads the kind of a packet, and leaves the reader at its body.
    pub fn open(packet: &[u8]) -> Result<(Self, Reader<'_>), Refusal> {
        if packet.len() > MAX_PACKET_BYTES {
            return Err(Refusal::Oversized);
        }
        let mut reader = Reader::new(packet);
        Ok(([Self::Input, Self::Snapshot, Self::Reset, Self::Greeting][reader.bits(2)? as usize], reader))
    }

    /// Starts a packet afresh.
    fn begin(self, out: &mut Writer) {
        out.truncate(0);
        out.bits(self as u64, 2);
    }
}

/// The handshake packet. A client sends it to connect, and a server answers an incompatible one with its own.
/// Its format is the same in every version, so that any two versions can report their mismatch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Greeting {
    pub version: u16,
    pub tick_rate: u32,
    pub token: Token,
    pub stamp: Stamp,
}

impl Greeting {
    /// With the kind's two bits, the packet starts with the letters KCC.
    const MAGIC: u64 = u32::from_le_bytes(*b"KCC\0") as u64 >> 2;
    const MAGIC_BITS: u32 = 22;

    pub fn new(tick_rate: u32, token: Token, stamp: Stamp) -> Self {
        Self { version: PROTOCOL_VERSION, tick_rate, token, stamp }
    }

    pub fn write(self, out: &mut Writer) {
        Kind::Greeting.begin(out);
        out.bits(Self::MAGIC, Self::MAGIC_BITS);
        out.bits(self.version.into(), u16::BITS);
        out.bits(self.tick_rate.into(), u32::BITS);
        self.token.write(out);
        self.stamp.write(out);
    }

    pub fn read(mut from: Reader) -> Result<Self, Refusal> {
        if from.bits(Self::MAGIC_BITS)? != Self::MAGIC {
            return Err(Refusal::Malformed);
        }
        let (version, tick_rate) = (from.bits(u16::BITS)? as u16, from.bits(u32::BITS)? as u32);
        let (token, stamp) = (Token::read(&mut from)?, Stamp::read(&mut from)?);
        from.finish().map(|()| Self { version, tick_rate, token, stamp })
    }
}

/// A server's answer to an input packet whose token belongs to no connection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reset(pub Token);

impl Reset {
    pub fn write(self, out: &mut Writer) {
        Kind::Reset.begin(out);
        self.0.write(out);
    }

    pub fn read(mut from: Reader) -> Result<Self, Refusal> {
        let token = Token::read(&mut from)?;
        from.finish().map(|()| Self(token))
    }
}

/// The low bits of a count, which are enough for a receiver that knows roughly where the count stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LowBits<const BITS: u32>(u16);

impl<const BITS: u32> LowBits<BITS> {
    const PERIOD: i64 = 1 << BITS;

    pub fn of(count: i64) -> Self {
        Self(count.rem_euclid(Self::PERIOD) as u16)
    }

    /// The greatest count with these bits that is not above `limit`.
    pub fn at_most(self, limit: i64) -> i64 {
        limit - (limit - i64::from(self.0)).rem_euclid(Self::PERIOD)
    }

    /// The count with these bits that is nearest to `guess`.
    pub fn near(self, guess: i64) -> i64 {
        self.at_most(guess + Self::PERIOD / 2)
    }

    pub fn is_after(self, other: Self) -> bool {
        self.near(other.0.into()) > other.0.into()
    }

    fn write(self, out: &mut Writer) {
        out.bits(self.0.into(), BITS);
    }

    fn read(from: &mut Reader) -> Result<Self, Refusal> {
        Ok(Self(from.bits(BITS)? as u16))
    }
}

/// A timestamp: the low bits of the client's frame in which a packet was sent.
pub type Stamp = LowBits<11>;

#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, cases: 2000, ..Default::default() }
}
