//! Prediction, reconciliation and interpolation for [`kcc_core`], with no engine, socket or wall clock.
//!
//! The two main types are [`Session`], which is one machine's part in a match, and [`Game`], through which it
//! reaches the characters, the world and the wire. Bytes come in as arguments and time is a count of frames,
//! so a whole match and its [`BadLink`]s run inside a seeded test.
//!
//! | Module | Job |
//! |---|---|
//! | `session` | the public calls, and the order of a frame |
//! | `server` | takes inputs, and tells each client what it may know |
//! | `client` | keeps time, predicts its own characters, and interpolates the rest |
//! | `wire` | the bytes between them |
//! | `context` | what both sides keep: options, roster, figures and notices |

mod bad_link;
mod client;
mod config;
mod context;
mod game;
mod notice;
mod server;
mod session;
mod stats;
mod wire;

pub use bad_link::{BadLink, LinkConditions};
pub use config::Config;
pub use game::{Carrier, CharacterId, Game, Member, Stepping};
pub use notice::Notice;
pub use session::Session;
pub use stats::Stats;
pub use wire::standalone::{decode_snapshot, encode_snapshot};
pub use wire::{MAX_PACKET_BYTES, MAX_SNAPSHOT_BYTES, PROTOCOL_VERSION, Refusal, SnapshotError};
