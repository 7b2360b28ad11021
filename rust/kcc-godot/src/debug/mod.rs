//! Seeing what happens: what the overlay in `addons/kcc/debug` draws, and recordings.

mod recording;
mod view;

pub use view::{ends_of, view};
