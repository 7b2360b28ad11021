//! The cell and its guards.
//!
//! The invariant: a guard's pointer derives from the last reference that was lent back, or else from the cell, and
//! [`Borrows`] lets no other guard or lender use the value in a way that conflicts with it. As in gdext's own cell, an
//! [`InaccessibleGuard`] must not be leaked.

use std::cell::UnsafeCell;
use std::error::Error;
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;

use parking_lot::{Condvar, Mutex, MutexGuard};

use crate::borrows::{Borrows, Thread, Verdict};

type Outcome<T> = Result<T, Box<dyn Error>>;

/// A value with borrows that are checked as the program runs.
pub struct GdCell<T> {
    borrows: Mutex<Borrows<NonNull<T>>>,
    released: Condvar,
    value: UnsafeCell<T>,
}

// SAFETY: these are the bounds of a read-write lock. The pointers in `borrows` point to `value`.
unsafe impl<T: Send> Send for GdCell<T> {}
// SAFETY: as above.
unsafe impl<T: Send + Sync> Sync for GdCell<T> {}

impl<T> GdCell<T> {
    /// A cell with no borrow.
    pub fn new(value: T) -> Self {
        Self { borrows: Mutex::new(Borrows::new()), released: Condvar::new(), value: UnsafeCell::new(value) }
    }

    /// Borrows the value for reading.
    #[inline]
    pub fn borrow(&self) -> Outcome<RefGuard<'_, T>> {
        let thread = Thread::current();
        let mut borrows = self.granted(|borrows| borrows.may_read(thread))?;
        borrows.readers.push(thread);
        Ok(RefGuard { cell: self, value: self.source(&borrows), thread })
    }

    /// Borrows the value for writing.
    pub fn borrow_mut(&self) -> Outcome<MutGuard<'_, T>> {
        let thread = Thread::current();
        let mut borrows = self.granted(|borrows| borrows.may_write(thread))?;
        borrows.writer.get_or_insert((thread, 0)).1 += 1;
        Ok(MutGuard { cell: self, value: self.source(&borrows) })
    }

    /// Lends the exclusive borrow that is in use back to the cell, so that this thread can borrow again.
    pub fn make_inaccessible<'cell: 'value, 'value>(
        &'cell self,
        value: &'value mut T,
    ) -> Outcome<InaccessibleGuard<'value, T>> {
        let (mut borrows, value) = (self.borrows.lock(), NonNull::from(value));
        if value.as_ptr() != self.value.get() || !borrows.is_being_written() {
            return Err("the reference is not this cell's exclusive borrow".into());
        }
        borrows.lent.push(value);
        Ok(InaccessibleGuard { cell: self, depth: borrows.lent.len(), lender: PhantomData })
    }

    /// Whether any borrow is live.
    pub fn is_currently_bound(&self) -> bool {
        self.borrows.lock().is_bound()
    }

    #[inline]
    fn granted(
        &self,
        judge: impl Fn(&Borrows<NonNull<T>>) -> Verdict,
    ) -> Outcome<MutexGuard<'_, Borrows<NonNull<T>>>> {
        let mut borrows = self.borrows.lock();
        loop {
            match judge(&borrows) {
                Verdict::Grant => return Ok(borrows),
                Verdict::Refuse(reason) => return Err(reason.into()),
                Verdict::Wait => {
                    borrows.waiting += 1;
                    self.released.wait(&mut borrows);
                    borrows.waiting -= 1;
                }
            }
        }
    }

    #[inline]
    fn source(&self, borrows: &Borrows<NonNull<T>>) -> NonNull<T> {
        borrows.lent.last().copied().unwrap_or(NonNull::from(&self.value).cast())
    }

    #[inline]
    fn release(&self, forget: impl FnOnce(&mut Borrows<NonNull<T>>)) {
        let mut borrows = self.borrows.lock();
        forget(&mut borrows);
        if borrows.waiting > 0 {
            self.released.notify_all();
        }
    }
}

/// A shared borrow.
pub struct RefGuard<'a, T> {
    cell: &'a GdCell<T>,
    value: NonNull<T>,
    thread: Thread,
}

impl<T> Deref for RefGuard<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        // SAFETY: while this is among the readers, no exclusive borrow is granted or taken back from its loan.
        unsafe { self.value.as_ref() }
    }
}

impl<T> Drop for RefGuard<'_, T> {
    #[inline]
    fn drop(&mut self) {
        self.cell.release(|borrows| {
            if let Some(index) = borrows.readers.iter().rposition(|&reader| reader == self.thread) {
                borrows.readers.swap_remove(index);
            }
        });
    }
}

/// An exclusive borrow.
pub struct MutGuard<'a, T> {
    cell: &'a GdCell<T>,
    value: NonNull<T>,
}

impl<T> Deref for MutGuard<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        // SAFETY: no other borrow is granted unless this one is lent back, and a loan borrows this guard mutably.
        unsafe { self.value.as_ref() }
    }
}

impl<T> DerefMut for MutGuard<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: as in `deref`.
        unsafe { self.value.as_mut() }
    }
}

impl<T> Drop for MutGuard<'_, T> {
    fn drop(&mut self) {
        self.cell.release(|borrows| {
            borrows.writer =
                borrows.writer.filter(|writer| writer.1 > 1).map(|(thread, count)| (thread, count - 1));
        });
    }
}

/// The loan of an exclusive borrow back to its cell.
pub struct InaccessibleGuard<'a, T> {
    cell: &'a GdCell<T>,
    /// How many loans there are with this one.
    depth: usize,
    lender: PhantomData<(&'a mut T, *const ())>,
}

impl<T> Drop for InaccessibleGuard<'_, T> {
    fn drop(&mut self) {
        let mut borrows = self.cell.borrows.lock();
        let is_returned =
            borrows.readers.is_empty() && !borrows.is_being_written() && borrows.lent.len() == self.depth;
        assert!(is_returned, "a borrow has outlived the loan that it was made from");
        borrows.lent.pop();
    }
}

macro_rules! debug {
    ($($guard:ident),*) => {$(
        impl<T> fmt::Debug for $guard<'_, T> {
            fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
                out.write_str(stringify!($guard))
            }
        }
    )*};
}

debug!(RefGuard, MutGuard, InaccessibleGuard);
