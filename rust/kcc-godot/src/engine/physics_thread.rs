//! Living with `physics/3d/run_on_separate_thread`.

use std::sync::LazyLock;
use std::time::Duration;

use godot::classes::ProjectSettings;
use godot::obj::Singleton;

use super::frames;

/// The engine reads the setting once, as it starts.
static IS_ON: LazyLock<bool> = LazyLock::new(|| {
    ProjectSettings::singleton().get_setting_with_override("physics/3d/run_on_separate_thread").booleanize()
});

/// Whether physics has its own thread, and so cannot be queried outside the physics frame.
pub fn is_on() -> bool {
    *IS_ON
}

/// Whether the direct states of bodies and spaces can be had just now.
pub fn is_at_rest() -> bool {
    !is_on() || frames::is_in_physics()
}

/// Lets the physics thread come to rest as a physics frame begins.
///
/// That thread wakes the main one a moment before it leaves its command queue. A call to the physics server in that
/// moment can deadlock the engine (godotengine/godot#120941), and there is no way to ask whether it has passed.
pub fn let_it_settle() {
    if is_on() {
        std::thread::sleep(Duration::from_micros(20));
    }
}
