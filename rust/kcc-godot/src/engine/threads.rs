//! Calls from threads other than the main one.
//!
//! The addon's state is not made to be shared between threads, so one thread at a time may touch it. The main thread
//! holds [`GAME`] while it ticks or draws, and each method that a script can call takes it too.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use parking_lot::{ReentrantMutex, ReentrantMutexGuard};

/// Guards every character that has been in the tree, and all that those share.
pub static GAME: Lock = Lock::new();

/// The error for a call that [`Lock::enter`] has refused.
pub const BUSY: &str = "a call from another thread was refused, as the main thread is busy with the characters and \
    may be waiting for that thread. Make the call on the main thread.";

/// How long another thread waits for the lock. A hook that waits for that thread would never release it.
const PATIENCE: Duration = Duration::from_millis(250);
/// The same once a wait has failed, so that a game which does this in every tick keeps running.
const SHORT_PATIENCE: Duration = Duration::from_micros(200);

pub fn is_main() -> bool {
    thread_local!(static IS_MAIN: bool = godot::init::is_main_thread());
    IS_MAIN.with(|is_main| *is_main)
}

/// A lock that its holder may take again, as a hook does when it calls a method of its character.
pub struct Lock {
    mutex: ReentrantMutex<()>,
    has_timed_out: AtomicBool,
}

impl Lock {
    pub const fn new() -> Self {
        Self { mutex: ReentrantMutex::new(()), has_timed_out: AtomicBool::new(false) }
    }

    /// Takes the lock. That always succeeds on the main thread, as other threads run no hook while they hold it.
    #[inline]
    pub fn enter(&self) -> Option<ReentrantMutexGuard<'_, ()>> {
        if is_main() { Some(self.mutex.lock()) } else { self.enter_from_other_thread() }
    }

    #[cold]
    fn enter_from_other_thread(&self) -> Option<ReentrantMutexGuard<'_, ()>> {
        let patience = if self.has_timed_out.load(Ordering::Relaxed) { SHORT_PATIENCE } else { PATIENCE };
        let guard = self.mutex.try_lock_for(patience);
        self.has_timed_out.store(guard.is_none(), Ordering::Relaxed);
        guard
    }
}
