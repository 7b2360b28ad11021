//! Asking for a scripted character's memory ahead of its turn. It lies in a dozen places, and a crowd does not fit in a
//! core's cache. The passes that run no script gain nothing by this.

use std::rc::Rc;

use kcc_core::cache::{prefetch, prefetch_bytes};

use super::Binding;
use super::scripts::Hook;

/// About the size of the engine's object for a node.
const NODE_BYTES: usize = 1024;

impl Binding {
    /// As its turn at a hook begins: fetches the binding after next, and what the next one points to.
    #[inline]
    pub fn prefetch_coming(&self, coming: &[Rc<Self>], hook: Hook) {
        let Some(next) = coming.first().filter(|_| !self.scripts.is_plain()) else { return };
        coming.get(1).into_iter().for_each(|second| prefetch::<Self>(second));
        prefetch_bytes(next.node.obj_sys().addr(), NODE_BYTES);
        next.scripts.prefetch(hook);
    }
}
