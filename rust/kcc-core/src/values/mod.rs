//! Ids, names and plain values, which every other module builds on.

mod ids;
mod interaction;
mod look;
mod shared;
mod value;

pub use ids::{Key, Moment, Name, PeerId, Tick};
pub use interaction::{Interaction, InteractionKind};
pub use look::Look;
pub use shared::Shared;
pub use value::Value;

/// The largest magnitude accepted anywhere. Products of a few such numbers still fit in an `f32`.
pub const MAX_MAGNITUDE: f32 = 1.0e9;
