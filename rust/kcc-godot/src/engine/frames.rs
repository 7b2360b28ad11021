//! Which frame the engine is in. Each character asks several times in a frame.

use std::sync::LazyLock;

use godot::classes::Engine;
use godot::obj::Singleton;

use super::direct::{Direct, ToDirect};

static ENGINE: LazyLock<Direct<Engine>> = LazyLock::new(|| Engine::singleton().direct());

pub fn is_in_physics() -> bool {
    ENGINE.is_in_physics_frame().unwrap_or_default()
}

pub fn physics() -> u64 {
    ENGINE.get_physics_frames().unwrap_or_default()
}

pub fn process() -> u64 {
    ENGINE.get_process_frames().unwrap_or_default()
}
