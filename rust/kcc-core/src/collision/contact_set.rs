//! The capsule's contacts at one place, and which of them are in its way.

use std::ops::Deref;

use super::cover::{CoverTree, covers};
use super::{Contact, Neighborhood, Place, Source};

/// Above this many contacts, as in a finely meshed gutter, it pays to sort them by keys and to build a tree of them.
const FEW: usize = 32;

/// Contacts, nearest first.
#[derive(Debug, Default)]
pub(crate) struct ContactSet {
    list: Vec<Contact>,
    /// It is stale while there are few.
    tree: CoverTree,
    keys: Vec<u64>,
    unsorted: Vec<Contact>,
}

impl ContactSet {
    pub fn with_capacity(capacity: usize) -> Self {
        Self { list: Vec::with_capacity(capacity), ..Self::default() }
    }

    /// Replaces them by those within a range of a place.
    #[inline]
    pub fn measure(&mut self, near: &Neighborhood, place: Place, range: f32) {
        near.find_contacts(place, range, &mut self.list);
        if self.list.len() <= FEW {
            self.list.sort_unstable_by(Contact::order);
        } else {
            self.sort_many();
            self.tree.rebuild(&self.list);
        }
    }

    /// Changes or removes some. No two may be left with the same candidate.
    #[inline]
    pub fn edit(&mut self, edit: impl FnOnce(&mut Vec<Contact>)) {
        edit(&mut self.list);
        if self.list.len() > FEW {
            self.tree.rebuild(&self.list);
        }
    }

    /// Whether a contact is in the way, rather than a trigger or an edge that a nearer surface covers. This is
    /// what makes seams vanish, between triangles and between bodies alike.
    #[inline]
    pub fn is_obstacle(&self, contact: &Contact) -> bool {
        contact.source != Source::Trigger && (contact.on_face || !self.is_covered(contact))
    }

    fn is_covered(&self, edge: &Contact) -> bool {
        if self.list.len() <= FEW {
            self.list.iter().any(|other| covers(other, edge))
        } else {
            self.tree.any_covers(&self.list, edge)
        }
    }

    /// Gives [`Contact::order`], and moves each contact only once.
    #[cold]
    fn sort_many(&mut self) {
        std::mem::swap(&mut self.list, &mut self.unsorted);
        self.keys.clear();
        self.keys.extend(
            (0..).zip(&self.unsorted).map(|(index, contact)| u64::from(rank(contact.gap)) << 32 | index),
        );
        self.keys.sort_unstable();
        self.list.clear();
        self.list.extend(self.keys.iter().map(|&key| self.unsorted[key as u32 as usize]));
        for tied in self.list.chunk_by_mut(|a, b| a.gap.to_bits() == b.gap.to_bits()) {
            tied.sort_unstable_by(Contact::order);
        }
    }
}

impl Deref for ContactSet {
    type Target = [Contact];

    #[inline]
    fn deref(&self) -> &[Contact] {
        &self.list
    }
}

/// An integer that orders numbers as [`f32::total_cmp`] does.
fn rank(number: f32) -> u32 {
    if number.is_sign_negative() { !number.to_bits() } else { number.to_bits() | 1 << 31 }
}

#[cfg(test)]
mod tests {
    use glam::{Affine3A, Quat, Vec3};
    use rand::{Rng, SeedableRng};

    use super::*;
    use crate::collision::{Body, Capsule, Filter, Shape, World};

    /// A finely meshed sheet that curves by this much along each of two axes: a bowl, a gutter, a floor or a dome.
    fn sheet(curves: [f32; 2]) -> Shape {
        let corner = |x: i32, z: i32| {
            let [x, z] = [x, z].map(|line| line as f32 * 0.02);
            Vec3::new(x, curves[0] * x * x + curves[1] * z * z, z)
        };
        let cell = |x, z| {
            let (right, front) = (corner(x + 1, z), corner(x, z + 1));
            [[corner(x, z), front, right], [right, front, corner(x + 1, z + 1)]]
        };
        let cells = (-15..15).flat_map(|z| (-15..15).flat_map(move |x| cell(x, z)));
        Shape::mesh(cells.collect(), false).unwrap()
    }

    #[test]
    fn many_contacts_have_the_order_and_the_obstacles_that_comparing_all_pairs_gives() {
        let random = &mut rand_pcg::Pcg32::seed_from_u64(1);
        let (capsule, mut set, mut edges) = (Capsule::new(0.35, 1.8, Vec3::Y), ContactSet::default(), [0; 2]);
        for curves in [[1.3, 1.3], [1.3, 0.0], [0.0, 0.0], [-1.0, 0.5], [-0.2, -0.2]].repeat(12) {
            let mut small = || Vec3::from_array(std::array::from_fn(|_| random.random_range(-0.03..0.03)));
            let (mut world, mut near) = (World::default(), Neighborhood::default());
            let pose = Affine3A::from_quat(Quat::from_scaled_axis(small()));
            world.insert(Body::default(), pose, vec![sheet(curves).into()]);
            near.gather(&world, capsule.bounds(Vec3::ZERO).grown(1.0), &Filter::new(1));
            set.measure(&near, Place { capsule: &capsule, feet: small(), time: 1.0 }, 0.1);
            assert!(set.len() > FEW && set.is_sorted_by(|a, b| a.order(b).is_le()));
            for nudge in [Vec3::ZERO, small()] {
                set.edit(|list| list.iter_mut().for_each(|contact| contact.gap += contact.normal.dot(nudge)));
                for edge in set.iter().filter(|contact| !contact.on_face) {
                    let is_covered = set.iter().any(|other| covers(other, edge));
                    assert_eq!(set.is_obstacle(edge), !is_covered);
                    edges[usize::from(is_covered)] += 1;
                }
            }
        }
        assert!(edges.iter().all(|&count| count > 1000), "{edges:?}");
    }
}
