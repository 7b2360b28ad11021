//! Rays against a neighbourhood.

use super::neighborhood::Candidate;
use super::pose::invert_rigid;
use super::primitives::{Primitive, Ray, RayHit};
use super::tree::Tree;
use super::{Bounds, Neighborhood, SEAM};

/// A tree pays for its building only if there are more candidates than this.
const FEW_CANDIDATES: usize = 64;
/// Nor does it pay for this many rays, which is all that most moves cast.
const FEW_RAYS: u32 = 16;

/// Spares a ray the far candidates. A blocked move looks for a stair at each of its contacts, which on a fine mesh would
/// cost the square of their number. It must be reset when the candidates change.
#[derive(Debug, Default)]
pub(super) struct RayIndex {
    rays: u32,
    tree: Option<Tree>,
}

impl RayIndex {
    fn note_ray(&mut self, candidates: &[Candidate]) {
        self.rays += 1;
        if self.rays > FEW_RAYS && candidates.len() > FEW_CANDIDATES && self.tree.is_none() {
            self.tree = Some(Tree::new((0..).zip(candidates.iter().map(Candidate::ray_bounds)).collect()));
        }
    }
}

impl Candidate {
    /// A box that a ray must touch to hit it. Only triangles come in such numbers that a tight one is worth having.
    fn ray_bounds(&self) -> Bounds {
        match &self.primitive {
            Primitive::Triangle(triangle) if !self.is_moving() => {
                Bounds::of(triangle.points()).padded().grown(SEAM)
            }
            _ => Bounds::EVERYWHERE,
        }
    }
}

impl Neighborhood {
    /// A ray's hit on each candidate at a share of the tick.
    pub fn cast(&self, ray: Ray, time: f32) -> impl Iterator<Item = (RayHit, &Candidate)> {
        (0..self.candidates.len() as u32).filter_map(move |index| self.cast_at(index, ray, time))
    }

    /// The same in no particular order, for one of many short rays.
    pub fn visit_hits(&mut self, ray: Ray, time: f32, mut visit: impl FnMut(RayHit, &Candidate)) {
        self.ray_index.note_ray(&self.candidates);
        let mut try_one = |index| {
            if let Some((hit, candidate)) = self.cast_at(index, ray, time) {
                visit(hit, candidate);
            }
        };
        match &self.ray_index.tree {
            Some(tree) => {
                tree.visit(Bounds::of([ray.from, ray.from + ray.direction * ray.length]), drop, try_one)
            }
            None => (0..self.candidates.len() as u32).for_each(&mut try_one),
        }
    }

    #[inline]
    fn cast_at(&self, index: u32, ray: Ray, time: f32) -> Option<(RayHit, &Candidate)> {
        let candidate = &self.candidates[index as usize];
        let Some(rewound) = self.motion(index).map(|motion| motion.rewound(time)) else {
            return Some((candidate.primitive.cast(&ray, &self.facets)?, candidate));
        };
        let inverse = invert_rigid(&rewound);
        let ray = Ray {
            from: inverse.transform_point3(ray.from),
            direction: inverse.transform_vector3(ray.direction),
            ..ray
        };
        let hit = candidate.primitive.cast(&ray, &self.facets)?;
        Some((RayHit { normal: rewound.transform_vector3(hit.normal), ..hit }, candidate))
    }
}

#[cfg(test)]
mod tests {
    use glam::{Affine3A, Vec3};
    use rand::{Rng, SeedableRng};

    use super::*;
    use crate::collision::{Body, Filter, Shape, World};

    #[test]
    fn many_rays_hit_what_each_would_alone() {
        let mut random = rand_pcg::Pcg32::seed_from_u64(1);
        let mut vector = || Vec3::from_array(std::array::from_fn(|_| random.random_range(-1.0..1.0)));
        let (mut world, mut near, mut count) = (World::default(), Neighborhood::default(), 0);
        let soup = (0..400).map(|_| [vector(); 3].map(|middle| middle + vector() * 0.3)).collect();
        let shapes = [Shape::mesh(soup, true), Shape::cuboid(Vec3::splat(0.5))];
        world.insert(Body::default(), Affine3A::IDENTITY, shapes.map(|shape| shape.unwrap().into()).into());
        for half in [0.7, 2.0] {
            near.gather(&world, Bounds::around(Vec3::ZERO, Vec3::splat(half)), &Filter::new(1));
            for _ in 0..500 {
                let ray = Ray { from: vector(), direction: vector().normalize(), length: 0.5 };
                let mut expected: Vec<_> = near.cast(ray, 1.0).map(|(hit, _)| hit.distance).collect();
                let mut found = Vec::new();
                near.visit_hits(ray, 1.0, |hit, _| found.push(hit.distance));
                expected.sort_by(f32::total_cmp);
                found.sort_by(f32::total_cmp);
                assert_eq!(found, expected);
                count += found.len();
            }
            assert!(near.ray_index.tree.is_some());
        }
        assert!(count > 200, "{count}");
    }
}
