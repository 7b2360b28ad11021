//! The record of a cell's live borrows, and the rules for another.

use std::num::NonZeroUsize;

use parking_lot::RawThreadId;
use parking_lot::lock_api::GetThreadId;
use smallvec::SmallVec;

/// One of the threads that are running.
#[derive(Clone, Copy, PartialEq)]
pub struct Thread(NonZeroUsize);

impl Thread {
    #[inline]
    pub fn current() -> Self {
        Self(RawThreadId.nonzero_thread_id())
    }
}

/// What is to become of a request to borrow.
pub enum Verdict {
    Grant,
    Wait,
    Refuse(&'static str),
}

/// `P` points to the value.
pub struct Borrows<P> {
    /// An entry for each shared borrow.
    pub readers: SmallVec<[Thread; 2]>,
    /// The thread that has the exclusive borrows, and how many. All but the last are lent back.
    pub writer: Option<(Thread, usize)>,
    /// The references that have been lent back. A new borrow must derive from the last.
    pub lent: SmallVec<[P; 2]>,
    /// How many threads are waiting.
    pub waiting: usize,
}

impl<P> Borrows<P> {
    pub fn new() -> Self {
        Self { readers: SmallVec::new(), writer: None, lent: SmallVec::new(), waiting: 0 }
    }

    pub fn is_bound(&self) -> bool {
        self.writer.is_some() || !self.readers.is_empty()
    }

    /// Whether an exclusive borrow is in use, and not lent back.
    pub fn is_being_written(&self) -> bool {
        self.writer.is_some_and(|(_, count)| count > self.lent.len())
    }

    #[inline]
    pub fn may_read(&self, thread: Thread) -> Verdict {
        match self.writer {
            Some((writer, _)) if writer != thread => Verdict::Wait,
            Some(_) if self.is_being_written() => Verdict::Refuse("this thread has it borrowed exclusively"),
            _ => Verdict::Grant,
        }
    }

    pub fn may_write(&self, thread: Thread) -> Verdict {
        if self.readers.contains(&thread) {
            Verdict::Refuse("this thread has a shared borrow of it")
        } else if self.readers.is_empty() {
            self.may_read(thread)
        } else {
            Verdict::Wait
        }
    }
}
