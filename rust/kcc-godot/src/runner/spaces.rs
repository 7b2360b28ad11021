//! The physics spaces that one simulation has characters or colliders in.

use std::cell::RefCell;
use std::rc::Rc;

use godot::classes::World3D;
use godot::prelude::*;
use smallvec::SmallVec;

use crate::mirror::Space;

#[derive(Default)]
pub(super) struct Spaces(RefCell<Vec<Rc<Space>>>);

impl Spaces {
    /// The spaces, with no borrow held, as scripts may make new ones.
    pub fn all(&self) -> SmallVec<[Rc<Space>; 2]> {
        self.0.borrow().iter().cloned().collect()
    }

    pub fn get(&self, world: &Gd<World3D>) -> Option<Rc<Space>> {
        self.0.borrow().iter().find(|space| space.is_for(world)).cloned()
    }

    pub fn get_or_insert(&self, world: &Gd<World3D>, make: impl FnOnce() -> Space) -> Rc<Space> {
        self.get(world).unwrap_or_else(|| {
            let space = Rc::new(make());
            self.0.borrow_mut().push(space.clone());
            space
        })
    }

    /// Drops the spaces whose worlds are gone, and lets the others go on reading their levels.
    pub fn maintain(&self) {
        let unused: Vec<_> = self.0.borrow_mut().extract_if(.., |space| !space.is_in_use()).collect();
        drop(unused);
        self.all().iter().for_each(|space| space.build_ahead());
    }
}
