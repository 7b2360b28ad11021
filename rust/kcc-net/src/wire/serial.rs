//! Serde values as bytes. No other module names the library that does it.

use bincode::config;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Refusal;

/// The most that decoding may claim, in bytes. Numbers count at their size in memory, which is up to eight
/// times their size in a snapshot.
const DECODE_LIMIT: usize = 16 * 1024;

pub fn encode(value: &impl Serialize) -> Vec<u8> {
    // Only a sequence of unknown length can fail, and no type here has one. If it did, the receiver would
    // refuse the empty result.
    bincode::serde::encode_to_vec(value, config::standard()).unwrap_or_default()
}

/// Decodes a value that takes up all of the bytes.
pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Refusal> {
    match bincode::serde::decode_from_slice(bytes, config::standard().with_limit::<DECODE_LIMIT>()) {
        Ok((value, length)) if length == bytes.len() => Ok(value),
        Err(bincode::error::DecodeError::UnexpectedEnd { .. }) => Err(Refusal::Truncated),
        _ => Err(Refusal::Malformed),
    }
}
