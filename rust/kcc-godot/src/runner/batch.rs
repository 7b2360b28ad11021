//! Running many ticks that need no script, on as many cores as there are.

use std::cell::RefCell;

use kcc_core::{BodyId, Character, Context, Scratch};

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

/// One character's tick.
pub type Job<'a> = (&'a mut Character, Option<BodyId>);

/// Runs the jobs. They read only the world and write only their own character, so the order changes nothing.
pub fn run(jobs: &mut [Job], context: &Context) {
    #[cfg(feature = "threads")]
    if threads::share_out(jobs, context) {
        return;
    }
    run_here(jobs, context);
}

fn run_here(jobs: &mut [Job], context: &Context) {
    SCRATCH.with_borrow_mut(|scratch| {
        for (character, body) in jobs {
            character.fixed_update(&Context { body: *body, ..*context }, &(), scratch);
        }
    });
}

#[cfg(feature = "threads")]
mod threads {
    use std::sync::{LazyLock, Mutex};

    use kcc_core::Context;
    use rayon::{ThreadPool, ThreadPoolBuilder};

    use super::{Job, run_here};

    /// Waking a thread is worth it for at least this many characters.
    const JOBS_PER_THREAD: usize = 96;
    /// Threads take this many characters at a time.
    const CHUNK: usize = 16;

    /// One thread a core, or as many as `RAYON_NUM_THREADS` says.
    static POOL: LazyLock<Option<ThreadPool>> =
        LazyLock::new(|| ThreadPoolBuilder::new().thread_name(|index| format!("kcc-{index}")).build().ok());

    /// Runs the jobs on several threads, or returns false if that would not pay.
    pub fn share_out(jobs: &mut [Job], context: &Context) -> bool {
        let wanted = (jobs.len() / JOBS_PER_THREAD).saturating_sub(1);
        let Some(pool) = (wanted > 0).then(|| POOL.as_ref()).flatten() else { return false };
        let chunks = Mutex::new(jobs.chunks_mut(CHUNK));
        let work = || {
            while let Some(chunk) = chunks.lock().ok().and_then(|mut chunks| chunks.next()) {
                run_here(chunk, context);
            }
        };
        pool.in_place_scope(|scope| {
            // The main thread works too, so one of the pool's rests.
            for _ in 0..wanted.min(pool.current_num_threads() - 1) {
                scope.spawn(|_| work());
            }
            work();
        });
        true
    }
}
