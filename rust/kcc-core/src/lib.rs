//! A deterministic kinematic character controller that knows nothing of engines, sockets or clocks.
//!
//! The two main types are [`Character`], which holds one character's settings, data and history, and
//! [`World`], which holds what it collides with. [`Character::fixed_update`] advances a character by one
//! tick, as a pure function of its [`State`], its [`Settings`], an [`Input`] and the world at that tick.
//!
//! Each module imports only those listed before it.
//!
//! | Module | Job |
//! |---|---|
//! | `cache` | prefetching memory |
//! | `values` | ids, names and plain values |
//! | [`collision`] | shapes, the world, contacts and queries |
//! | [`settings`] | every setting, declared once |
//! | [`data`] | what a tick reads and leaves behind |
//! | `history` | past ticks, error smoothing, and announcing events once |
//! | `movement` | turning a wanted move into a possible one |
//! | [`character`] | one character: commands, rollback, and the pose to draw |
//! | `entity` | a door, a pick-up or a rocket: its state, its past and its spawn |
//! | [`processors`] | the stages of a tick, and the built-in behaviour that runs in them |
//! | `tick` | the order of a tick, and the crowd that it is run among |
//! | [`recording`] | keeping a character's ticks in a file, and running them again |
//!
//! Items that are hidden from this documentation serve the other crates of the addon, and may change.

#[doc(hidden)]
pub mod cache;
pub mod character;
pub mod collision;
pub mod data;
#[doc(hidden)]
pub mod entity;
mod history;
mod movement;
pub mod processors;
pub mod recording;
pub mod settings;
#[doc(hidden)]
pub mod tick;
mod values;

pub use character::{Character, Command, Role};
pub use collision::{BodyId, Shape, World};
pub use data::{Data, Input, Look, Name, PeerId, Push, Snapshot, State, Tick};
pub use glam;
pub use processors::{Behavior, Context, Processor, Scratch, Stage, Update};
pub use settings::{LocalSettings, Settings};
