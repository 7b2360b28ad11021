//! What the rest of the crate needs of Godot itself.

pub mod convert;
pub mod direct;
pub mod frames;
pub mod log;
pub mod paths;
pub mod physics_thread;
pub mod project_settings;
pub mod threads;
