//! The physics spaces that one simulation has characters in.

use std::cell::RefCell;
use std::rc::Rc;

use godot::classes::World3D;
use godot::prelude::*;
use smallvec::SmallVec;

use crate::mirror::Space;

#[derive(Default)]
pub(super) struct Spaces(RefCell<Vec<Rc<Space>>>);

impl Spaces {
    pub fn is_empty(&self) -> bool {
        self.0.borrow().is_empty()
    }

    /// The spaces, with no borrow held, as scripts may make new ones.
    pub fn all(&self) -> SmallVec<[Rc<Space>; 2]> {
        self.0.borrow().iter().cloned().collect()
    }

    pub fn get_or_insert(&self, world: &Gd<World3D>, make: impl FnOnce() -> Space) -> Rc<Space> {
        let known = self.0.borrow().iter().find(|space| space.is_for(world)).cloned();
        known.unwrap_or_else(|| {
            let space = Rc::new(make());
            self.0.borrow_mut().push(space.clone());
            space
        })
    }

    pub fn drop_unused(&self) {
        let unused: Vec<_> = self.0.borrow_mut().extract_if(.., |space| !space.is_in_use()).collect();
        drop(unused);
    }
}
