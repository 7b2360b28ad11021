//! A deterministic kinematic character controller that knows nothing of engines, sockets or clocks.
//!
//! The two main types are [`Character`], which holds one character's settings, data and history, and
//! [`World`], which holds what it collides with. [`Character::fixed_update`] advances a character by one
//! tick, as a pure function of its [`State`], its [`Settings`], an [`Input`] and the world at that tick.
//!
//! | Module | Job |
//! |---|---|
//! | [`settings`] | every setting, declared once |
//! | [`data`] | what a tick reads and leaves behind |
//! | [`character`] | commands, the tick, history, and the pose to draw |
//! | [`processors`] | the stages of a tick, and the built-in behaviour that runs in them |
//! | `movement` | turning a wanted move into a possible one |
//! | [`collision`] | shapes, the world, contacts and queries |
//! | [`recording`] | keeping a character's ticks in a file, and running them again |

#[doc(hidden)]
pub mod cache;
pub mod character;
pub mod collision;
pub mod data;
mod movement;
pub mod processors;
pub mod recording;
pub mod settings;

pub use character::{Character, Command, Role};
pub use collision::{BodyId, Shape, World};
pub use data::{Data, Input, Look, Name, PeerId, Snapshot, State, Tick};
pub use glam;
pub use movement::Push;
pub use processors::{Behavior, Context, Processor, Scratch, Stage, Update};
pub use settings::{LocalSettings, Settings};
