//! Where a binding keeps its character.

use std::cell::{Cell, RefCell};
use std::ops::Deref;

use kcc_core::Character;

thread_local! {
    /// Fills a cell while its character is out.
    static SPARE: Cell<Option<Box<Character>>> = const { Cell::new(None) };
}

/// The node's methods find the character here. The core needs it to itself for as long as it runs, even while it calls
/// a script, so the character is taken out for the core and lent back for each such call.
#[derive(Default)]
pub struct CharacterCell(RefCell<Character>);

impl Deref for CharacterCell {
    type Target = RefCell<Character>;

    fn deref(&self) -> &RefCell<Character> {
        &self.0
    }
}

impl CharacterCell {
    /// Runs a part of the core that may call scripts.
    pub(super) fn take_out<T>(&self, run: impl FnOnce(&mut Character) -> T) -> T {
        let mut spare = SPARE.take().unwrap_or_default();
        let result = run(Exchange::new(&self.0, &mut spare).outside);
        SPARE.set(Some(spare));
        result
    }

    /// Runs a script from inside [`Self::take_out`].
    pub(super) fn lend<T>(&self, character: &mut Character, script: impl FnOnce() -> T) -> T {
        let _exchange = Exchange::new(&self.0, character);
        script()
    }
}

/// Two characters that have changed places, and change back when this is dropped. So a panic loses neither.
struct Exchange<'a> {
    cell: &'a RefCell<Character>,
    outside: &'a mut Character,
}

impl<'a> Exchange<'a> {
    fn new(cell: &'a RefCell<Character>, outside: &'a mut Character) -> Self {
        std::mem::swap(outside, &mut cell.borrow_mut());
        Self { cell, outside }
    }
}

impl Drop for Exchange<'_> {
    fn drop(&mut self) {
        std::mem::swap(self.outside, &mut self.cell.borrow_mut());
    }
}
