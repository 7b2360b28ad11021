//! A recording's bytes: a header, and the entries as MessagePack in a zlib stream, which carries the checksum.

use std::cmp::Ordering;

use miniz_oxide::deflate::compress_to_vec_zlib;
use miniz_oxide::inflate::decompress_to_vec_zlib_with_limit;

use super::{Entry, MOVEMENT_REVISION, Subject};
use crate::character::Character;

const MAGIC: &[u8; 8] = b"KCCREC\r\n";
/// Goes up only for a change that an older release would misread. A new field is not one.
const VERSION: u32 = 1;
/// The most that the entries may unpack to, in bytes, so that a bad file cannot use up the memory.
const MAX_UNPACKED: usize = 1 << 30;
/// Higher levels take several times as long and save a few percent.
const COMPRESSION_LEVEL: u8 = 4;

/// Why some bytes cannot be replayed. Each message reads on from the file's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RecordingError {
    /// They do not begin as a recording does.
    #[error("is not a recording of a character")]
    Unrecognized,
    /// A later release wrote them.
    #[error(
        "is a recording of version {0}, and this release reads up to version {VERSION}. Update the addon"
    )]
    Newer(u32),
    /// Their end is missing.
    #[error("is cut short: it has {0} bytes, and should have {1}")]
    Truncated(u64, u64),
    /// The checksum is wrong, or the contents mean nothing.
    #[error("is damaged")]
    Damaged,
}

/// The ticks of one character, with the world round it.
#[derive(Clone, Debug, Default)]
pub struct Recording {
    entries: Vec<u8>,
    ticks: u32,
    is_full: bool,
}

impl Recording {
    /// How many ticks it holds.
    pub fn tick_count(&self) -> u32 {
        self.ticks
    }

    /// Whether it has reached the size that can be read back, and so takes no more ticks.
    pub fn is_full(&self) -> bool {
        self.is_full
    }

    /// Whether the release that made it is earlier or later than this one, if characters moved differently in that.
    #[doc(hidden)]
    pub fn movement_age(&self) -> Ordering {
        let first = next_entry(&mut self.entries()).ok().flatten();
        first.map_or(Ordering::Equal, |entry| entry.movement_revision.unwrap_or(0).cmp(&MOVEMENT_REVISION))
    }

    /// The contents of its file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let packed = compress_to_vec_zlib(&self.entries, COMPRESSION_LEVEL);
        [MAGIC.as_slice(), &VERSION.to_le_bytes(), &(packed.len() as u32).to_le_bytes(), &packed].concat()
    }

    /// Reads a file of this or any earlier version.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, RecordingError> {
        const HEADER: usize = MAGIC.len() + 8;
        if bytes.is_empty() || !bytes.iter().zip(MAGIC).all(|(a, b)| a == b) {
            return Err(RecordingError::Unrecognized);
        }
        let short_of = |wanted| RecordingError::Truncated(bytes.len() as u64, wanted);
        let (header, packed) = bytes.split_at_checked(HEADER).ok_or(short_of(HEADER as u64))?;
        let word = |index: usize| u32::from_le_bytes(header[MAGIC.len()..].as_chunks().0[index]);
        match (word(0), word(1) as usize) {
            (version, _) if version > VERSION => return Err(RecordingError::Newer(version)),
            (_, length) if packed.len() < length => return Err(short_of(HEADER as u64 + length as u64)),
            (version, length) if version == 0 || packed.len() > length => {
                return Err(RecordingError::Damaged);
            }
            _ => {}
        }
        let entries =
            decompress_to_vec_zlib_with_limit(packed, MAX_UNPACKED).map_err(|_| RecordingError::Damaged)?;
        let (mut rest, mut ticks) = (entries.as_slice(), 0);
        // Every tick is read now, so that a replay which stops early cannot hide one that makes no sense.
        let mut subject = Subject::of(&Character::default());
        while let Some(entry) = next_entry(&mut rest)? {
            let next = subject.changed(&entry.before).and_then(|subject| subject.changed(&entry.after));
            subject = next.ok_or(RecordingError::Damaged)?;
            ticks += 1;
        }
        Ok(Self { entries, ticks, is_full: false })
    }

    pub(super) fn push(&mut self, entry: &Entry) {
        // Writing these types to memory cannot fail.
        let bytes = rmp_serde::to_vec_named(entry).unwrap_or_default();
        self.is_full |= self.entries.len() + bytes.len() > MAX_UNPACKED;
        if !self.is_full {
            self.entries.extend(bytes);
            self.ticks += 1;
        }
    }

    pub(super) fn entries(&self) -> &[u8] {
        &self.entries
    }
}

/// Takes the first entry off some entries.
pub(super) fn next_entry(entries: &mut &[u8]) -> Result<Option<Entry>, RecordingError> {
    (!entries.is_empty())
        .then(|| rmp_serde::from_read(entries))
        .transpose()
        .map_err(|_| RecordingError::Damaged)
}
