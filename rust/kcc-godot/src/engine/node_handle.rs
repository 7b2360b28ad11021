//! A handle to a character's node, for the calls that are made for every character in every frame.

use std::cell::Cell;
use std::ops::Deref;

use godot::classes::AnimatableBody3D;
use godot::prelude::*;
use self_cell::{MutBorrow, self_cell};

type Target<'a> = &'a mut AnimatableBody3D;

self_cell!(
    struct Dereferenced {
        owner: MutBorrow<Gd<AnimatableBody3D>>,
        #[covariant]
        dependent: Target,
    }
);

/// gdext checks that an object is alive when its handle is dereferenced, and again in each method, which takes longer
/// than most of these methods do. This keeps the dereferenced handle, and so leaves only the second check.
pub struct NodeHandle {
    node: Gd<AnimatableBody3D>,
    /// It is taken for each call, so a script that the call notifies does without.
    kept: Cell<Option<Dereferenced>>,
}

impl NodeHandle {
    pub fn new(node: Gd<AnimatableBody3D>) -> Self {
        Self { node, kept: Cell::default() }
    }

    /// Makes the calls cheap from now on. When that is done for a whole crowd at once, what is kept lies close together
    /// in memory.
    pub fn keep(&self) {
        self.kept
            .set(Some(Dereferenced::new(MutBorrow::new(self.node.clone()), |node| &mut **node.borrow_mut())));
    }

    /// Calls the node's methods.
    #[inline]
    pub fn with<T>(&self, calls: impl FnOnce(&mut AnimatableBody3D) -> T) -> T {
        let Some(mut kept) = self.kept.take() else { return calls(&mut self.node.clone()) };
        let result = kept.with_dependent_mut(|_, node| calls(node));
        self.kept.set(Some(kept));
        result
    }
}

impl Deref for NodeHandle {
    type Target = Gd<AnimatableBody3D>;

    fn deref(&self) -> &Self::Target {
        &self.node
    }
}
