//! Ids, names and plain values, which every other module builds on.

mod composite;
mod draws;
mod ids;
mod interaction;
mod look;
mod shared;
mod signal;
mod tick_rate;
mod value;

pub use composite::{Composite, Form, Marker};
pub(crate) use draws::Draws;
pub use ids::{Key, Moment, Name, PeerId, Tick};
pub use interaction::{Interaction, InteractionKind};
pub use look::Look;
pub use shared::Shared;
pub use signal::Signal;
pub use tick_rate::TickRate;
pub use value::Value;

/// The largest magnitude accepted anywhere. Products of a few such numbers still fit in an `f32`.
pub const MAX_MAGNITUDE: f32 = 1.0e9;
