//! The names of bodies.
//!
//! Several bodies may make up one collider, as the chunks of a terrain do. Each is then named by the collider's name,
//! [`World::MEMBER_MARK`], and what tells it from the others. Riding refers to the body, and interactions to the collider.

use std::collections::{BTreeSet, HashMap};

use super::World;
use crate::collision::BodyId;
use crate::values::Name;

#[derive(Clone, Debug, Default)]
pub(super) struct Names {
    sole: HashMap<Name, BodyId>,
    /// The members of colliders, each under its own name and under the collider's.
    shared: BTreeSet<(Name, BodyId)>,
}

impl World {
    /// What stands between the two parts of a member's name.
    #[doc(hidden)]
    pub const MEMBER_MARK: &str = ":#";

    /// The name by which interactions and anchors refer to a body.
    pub fn name(&self, id: BodyId) -> Option<&Name> {
        self.bodies.get(id)?.name.as_ref()
    }

    /// The name of the collider that a body is, or is a member of.
    #[doc(hidden)]
    pub fn collider_name(&self, id: BodyId) -> Option<&Name> {
        self.bodies.get(id)?.collider.as_ref()
    }

    /// Makes room for more names. A table that grows has to file all that it holds again, which stalls a large level.
    #[doc(hidden)]
    pub fn reserve_names(&mut self, count: usize) {
        self.names.sole.reserve(count);
    }

    /// Names a body, or takes its name away.
    pub fn set_name(&mut self, id: BodyId, name: Option<Name>) {
        let Some(placed) = self.bodies.get_mut(id) else { return };
        let Names { sole, shared } = &mut self.names;
        match placed.name.take().zip(placed.collider.take()) {
            Some((old, collider)) if old != collider => {
                shared.remove(&(old, id));
                shared.remove(&(collider, id));
            }
            Some((old, _)) if sole.get(&old) == Some(&id) => _ = sole.remove(&old),
            _ => {}
        }
        let Some(name) = name else { return };
        let collider = name.as_str().split_once(Self::MEMBER_MARK).map(|parts| Name::from(parts.0));
        match &collider {
            Some(collider) => shared.extend([(name.clone(), id), (collider.clone(), id)]),
            None => _ = sole.insert(name.clone(), id),
        }
        (placed.collider, placed.name) = (collider.or_else(|| Some(name.clone())), Some(name));
    }

    /// The body of that name.
    pub fn find(&self, name: &Name) -> Option<BodyId> {
        self.names.sole.get(name).copied().or_else(|| {
            let lowest = BodyId::from(slotmap::KeyData::from_ffi(0));
            let first = self.names.shared.range((name.clone(), lowest)..).next();
            first.filter(|entry| entry.0 == *name).map(|entry| entry.1)
        })
    }
}

#[cfg(test)]
mod tests {
    use glam::Affine3A;

    use super::*;
    use crate::collision::Body;

    #[test]
    fn a_collider_is_found_for_as_long_as_it_has_a_member() {
        let mut world = World::default();
        let [first, second, _] = ["Land:#1", "Land:#2", "Landing:#1"].map(|name| {
            let body = world.insert(Body::default(), Affine3A::IDENTITY, Vec::new());
            world.set_name(body, Some(name.into()));
            body
        });
        let find = |world: &World, name: &str| world.find(&name.into());
        assert_eq!([find(&world, "Land:#1"), find(&world, "Land:#2")], [Some(first), Some(second)]);
        assert_eq!(world.collider_name(second), Some(&"Land".into()));
        world.remove(first);
        assert_eq!([find(&world, "Land"), find(&world, "Land:#1")], [Some(second), None]);
        world.remove(second);
        assert_eq!(find(&world, "Land"), None);
    }
}
