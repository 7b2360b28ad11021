//! The rules that gdext relies on.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Barrier;
use std::thread;

use godot_cell::blocking::GdCell;

#[test]
fn one_thread_has_many_readers_or_one_writer() {
    let cell = GdCell::new(1);
    let readers = [(); 5].map(|()| cell.borrow().unwrap());
    assert!(cell.borrow_mut().is_err() && cell.is_currently_bound());
    drop(readers);
    let mut writer = cell.borrow_mut().unwrap();
    *writer += 1;
    assert!(cell.borrow().is_err() && cell.borrow_mut().is_err() && cell.is_currently_bound());
    drop(writer);
    assert_eq!(*cell.borrow().unwrap(), 2);
    assert!(!cell.is_currently_bound());
}

#[test]
fn a_borrow_that_is_lent_back_can_be_borrowed_again_to_any_depth() {
    fn descend(cell: &GdCell<u32>, depth: u32) {
        let mut writer = cell.borrow_mut().unwrap();
        *writer += 1;
        if depth > 0 {
            let (seen, _loan) = (*writer, cell.make_inaccessible(&mut writer).unwrap());
            assert_eq!(*cell.borrow().unwrap(), seen);
            descend(cell, depth - 1);
        }
        assert!(cell.borrow().is_err());
        *writer += 10;
    }
    let cell = GdCell::new(0);
    descend(&cell, 4);
    assert_eq!(*cell.borrow().unwrap(), 55);
    assert!(!cell.is_currently_bound());
}

#[test]
fn only_the_cells_own_borrow_can_be_lent() {
    let cell = GdCell::new(0);
    let _writer = cell.borrow_mut().unwrap();
    assert!(cell.make_inaccessible(&mut 0).is_err());
}

#[test]
fn a_loan_cannot_end_before_the_borrows_made_from_it() {
    let cell = GdCell::new(0);
    let mut writer = cell.borrow_mut().unwrap();
    let loan = cell.make_inaccessible(&mut writer).unwrap();
    let _reader = cell.borrow().unwrap();
    assert!(catch_unwind(AssertUnwindSafe(|| drop(loan))).is_err());
}

#[test]
fn a_panic_releases_its_borrows() {
    let cell = GdCell::new(0);
    let outcome = catch_unwind(AssertUnwindSafe(|| {
        let mut writer = cell.borrow_mut().unwrap();
        let _loan = cell.make_inaccessible(&mut writer).unwrap();
        let _reader = cell.borrow().unwrap();
        panic!("in a method");
    }));
    assert!(outcome.is_err() && !cell.is_currently_bound());
}

#[test]
fn threads_read_at_the_same_time() {
    let (cell, both) = (GdCell::new(7), Barrier::new(2));
    let read = || {
        let reader = cell.borrow().unwrap();
        both.wait();
        assert_eq!(*reader, 7);
    };
    thread::scope(|scope| {
        scope.spawn(read);
        read();
    });
}

#[test]
fn threads_wait_for_a_writer_even_while_it_lends() {
    let cell = GdCell::new([0; 2]);
    let work = || {
        for _ in 0..200 {
            let mut writer = cell.borrow_mut().unwrap();
            writer[0] += 1;
            let loan = cell.make_inaccessible(&mut writer).unwrap();
            thread::yield_now();
            cell.borrow_mut().unwrap()[1] += 1;
            drop(loan);
            drop(writer);
            let [first, second] = *cell.borrow().unwrap();
            assert_eq!(first, second);
        }
    };
    thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(work))));
    assert_eq!(*cell.borrow().unwrap(), [800; 2]);
}
