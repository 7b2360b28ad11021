//! A stand-in for gdext's crate of this name, which the workspace patches in.
//!
//! gdext borrows an object's cell in every call from a script. With threads on, its own cell hashes the thread's id
//! twice and makes a system call for each borrow, which takes far longer than the addon's methods do. This one keeps
//! the same rules behind one small lock. With gdext's, the scripted crowd of `bench crowd` takes 1.6 times as long.
//!
//! - Any threads may share the value, or one may have it to itself. A thread waits for another's borrow to end.
//! - A borrow that the thread's own borrows forbid is an error, as waiting would never end.
//! - An exclusive borrow can be lent back, so that the engine can call the object again from inside a method.
//!
//! | Module | Job |
//! |---|---|
//! | `borrows` | the record of live borrows, and the rules for another |
//! | `cell` | the cell and its guards |
//! | [`blocking`] | the names that gdext imports |

#![allow(unsafe_code, reason = "a cell hands out references by rules that the compiler cannot check")]

mod borrows;
mod cell;

/// The names by which gdext knows the cell and its guards when it has threads.
pub mod blocking {
    pub use crate::cell::{GdCell, InaccessibleGuard, MutGuard, RefGuard};
}
