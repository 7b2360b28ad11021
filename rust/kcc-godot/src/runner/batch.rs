//! Running many moves that need no script, on as many cores as there are.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};

use kcc_core::cache::each_prefetched;
use kcc_core::{BodyId, Character, Context, Scratch};

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

/// One character's tick.
pub struct Job<'a> {
    pub character: &'a mut Character,
    pub body: Option<BodyId>,
    pub outcome: Outcome,
}

/// What a job has left for the main thread.
#[derive(Clone, Copy, PartialEq)]
pub enum Outcome {
    Finished,
    /// It has finished, and pressed against rigid bodies.
    HasPresses,
    /// It has met a processor.
    Suspended,
    /// It was abandoned.
    Panicked,
}

impl Job<'_> {
    fn run(&mut self, context: &Context, scratch: &mut Scratch) {
        let (character, context) = (&mut *self.character, &Context { body: self.body, ..*context });
        self.outcome = match catch_unwind(AssertUnwindSafe(|| character.advance_tick(context, scratch))) {
            Ok(()) if character.is_in_tick(context) => Outcome::Suspended,
            Ok(()) if character.has_presses() => Outcome::HasPresses,
            Ok(()) => Outcome::Finished,
            Err(_) => {
                character.abandon_update();
                Outcome::Panicked
            }
        };
    }
}

/// Runs the jobs. They read only the world and write only their own character, so the order changes nothing.
///
/// While other threads work, this one may hand `meanwhile` the jobs that are done, with their indices. That is for
/// work that only this thread can do, and that would otherwise follow with the others idle.
#[cfg_attr(not(feature = "threads"), allow(unused_variables, reason = "only other threads make use of it"))]
pub fn run(jobs: &mut [Job], context: &Context, meanwhile: impl FnMut(usize, &Job)) {
    #[cfg(feature = "threads")]
    if threads::share_out(jobs, context, meanwhile) {
        return;
    }
    run_here(jobs, context);
}

fn run_here(jobs: &mut [Job], context: &Context) {
    SCRATCH.with_borrow_mut(|scratch| {
        each_prefetched(jobs, |job| &*job.character, |job| job.run(context, scratch))
    });
}

#[cfg(feature = "threads")]
mod threads {
    use std::num::NonZeroUsize;
    use std::sync::{LazyLock, Mutex, mpsc};

    use kcc_core::Context;
    use rayon::{ThreadPool, ThreadPoolBuilder};

    use super::{Job, run_here};

    /// Waking a thread is worth it for at least this many characters.
    const JOBS_PER_THREAD: usize = 96;
    /// Threads take this many characters at a time.
    const CHUNK: usize = 16;

    /// With the main thread it makes one thread for each core, or as many as `RAYON_NUM_THREADS` says. A spare thread
    /// would wake with the others, and spin on a core that has work.
    static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
        let asked =
            std::env::var("RAYON_NUM_THREADS").ok().and_then(|text| text.parse::<NonZeroUsize>().ok());
        let helpers = asked.or_else(|| std::thread::available_parallelism().ok())?.get() - 1;
        let builder =
            ThreadPoolBuilder::new().num_threads(helpers).thread_name(|index| format!("kcc-{index}"));
        (helpers > 0).then(|| builder.build().ok())?
    });

    /// The jobs that are left of each thread's share, with the index of the first. A thread has much the same share in
    /// every tick, so its cache still holds those characters and the level round them.
    struct Shares<'a, 'b>(Vec<Mutex<(usize, &'a mut [Job<'b>])>>);

    impl<'a, 'b> Shares<'a, 'b> {
        fn new(jobs: &'a mut [Job<'b>], threads: usize) -> Self {
            let size = jobs.len().div_ceil(threads);
            Self((0..).step_by(size).zip(jobs.chunks_mut(size)).map(Mutex::new).collect())
        }

        /// The next chunk of a thread's own share or, once that is done, the last of another's.
        fn take(&self, thread: usize) -> Option<(usize, &'a mut [Job<'b>])> {
            (thread..self.0.len()).chain(0..thread).find_map(|owner| {
                let (first, left) = &mut *self.0.get(owner)?.lock().ok()?;
                let count = Some(CHUNK.min(left.len())).filter(|&count| count > 0)?;
                if owner == thread {
                    Some((std::mem::replace(first, *first + count), left.split_off_mut(..count)?))
                } else {
                    let start = left.len() - count;
                    Some((*first + start, left.split_off_mut(start..)?))
                }
            })
        }
    }

    /// Runs the jobs on several threads, or returns false if that would not pay.
    pub fn share_out(jobs: &mut [Job], context: &Context, mut meanwhile: impl FnMut(usize, &Job)) -> bool {
        let wanted = (jobs.len() / JOBS_PER_THREAD).saturating_sub(1);
        let Some(pool) = (wanted > 0).then(|| POOL.as_ref()).flatten() else { return false };
        let threads = 1 + wanted.min(pool.current_num_threads());
        let shares = Shares::new(jobs, threads);
        let run_next = |thread| {
            shares.take(thread).map(|(first, chunk)| {
                run_here(chunk, context);
                (first, &*chunk)
            })
        };
        let (sender, done) = mpsc::channel();
        pool.in_place_scope(|scope| {
            for thread in 1..threads {
                let (sender, run_next) = (&sender, &run_next);
                scope.spawn(move |_| {
                    std::iter::from_fn(|| run_next(thread)).for_each(|chunk| _ = sender.send(chunk))
                });
            }
            while let Some((first, chunk)) = done.try_recv().ok().or_else(|| run_next(0)) {
                (first..).zip(chunk).for_each(|(index, job)| meanwhile(index, job));
            }
        });
        true
    }
}
