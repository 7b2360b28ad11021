//! Prediction, reconciliation and interpolation for [`kcc_core`], with no engine, socket or wall clock.
//!
//! The two main types are [`Session`], which is one machine's part in a match, and [`Game`], through which it
//! reaches the characters, the world and the network. Bytes come in as arguments and time is a count of frames,
//! so a whole match and its [`BadLink`]s run inside a seeded test.
//!
//! Each module imports only those that come before it in this table.
//!
//! | Module | Job |
//! |---|---|
//! | `bad_link` | a simulated link with delay, jitter and loss |
//! | `config` | the options of a session |
//! | `game` | the trait through which a session reaches the game |
//! | `stats` | figures for monitors |
//! | `timeline` | the game's time at each tick, under a time scale |
//! | `wire` | the packet formats |
//! | `notice` | warnings and errors for the game to log |
//! | `schedule` | the entities, and which of them a tick looks at |
//! | `context` | what a server and a client both keep: options, registered characters, figures and notices |
//! | `server` | buffers inputs, and sends each client snapshots of the characters and entities that are relevant to it |
//! | `client` | synchronizes its clocks, predicts its own characters and the entities near them, and interpolates the rest |
//! | `platform_clock` | the time of platforms that move with the tick |
//! | `session` | the public calls, and the order of a frame |

mod bad_link;
mod client;
mod config;
mod context;
mod game;
mod notice;
mod platform_clock;
mod schedule;
mod server;
mod session;
mod stats;
mod timeline;
mod wire;

pub use bad_link::{BadLink, LinkConditions};
pub use config::Config;
#[doc(hidden)]
pub use game::WorldId;
pub use game::{Carrier, CharacterId, EntityId, Game, Member, Stepping, Viewpoint};
pub use notice::Notice;
pub use session::Session;
pub use stats::Stats;
pub use wire::self_contained::{decode_snapshot, encode_snapshot};
#[doc(hidden)]
pub use wire::variables::largest_variable;
pub use wire::{MAX_PACKET_BYTES, MAX_SNAPSHOT_BYTES, PROTOCOL_VERSION, Refusal, SnapshotError};
