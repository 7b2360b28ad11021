//! Changes that cost the same however large the body or the world is.

use glam::{Affine3A, Vec3A};

use super::{Form, Revision, Trail, World, pose};
use crate::collision::{BodyId, Part};

impl World {
    /// Puts a body somewhere at once and forgets its past, as if it had always been there.
    #[doc(hidden)]
    pub fn relocate(&mut self, id: BodyId, transform: Affine3A) {
        let Some(source) = self.sources.get_mut(id) else { return };
        let (pose, stretch) = pose::split(transform).unzip();
        let pose = pose.unwrap_or(Affine3A::IDENTITY);
        (source.trail, source.next) = (Trail::new(pose), None);
        (self.bodies[id].pose, self.bodies[id].motion) = (pose, None);
        if std::mem::replace(&mut source.stretch, stretch) == stretch { self.file(id) } else { self.bake(id) }
    }

    /// Replaces one of a body's parts, or adds one if the index is past the last. With `None` the part is removed, and
    /// the last one takes its place.
    #[doc(hidden)]
    pub fn set_part(&mut self, id: BodyId, index: usize, part: Option<Part>) {
        let Some(source) = self.sources.get_mut(id) else { return };
        let placed = &mut self.bodies[id];
        let stretch = source.stretch.map(|matrix3| Affine3A { matrix3, translation: Vec3A::ZERO });
        let form = part.as_ref().and_then(|part| Form::new(&part.shape, stretch? * part.transform));
        // A part that is squashed flat has no form, and then the two lists do not line up.
        let lines_up = placed.forms.len() == source.parts.len() && form.is_some() == part.is_some();
        let (old_count, index) = (source.parts.len(), index.min(source.parts.len()));
        if part.is_none() && index == old_count {
            return;
        }
        source.parts.extend(part);
        if index < old_count {
            source.parts.swap_remove(index);
        }
        if !lines_up {
            return self.bake(id);
        }
        placed.forms.extend(form);
        if index < old_count {
            placed.forms.swap_remove(index);
        }
        if source.is_mover || placed.is_hitbox {
            return;
        }
        self.revision = Revision::fresh();
        source.slots.drain(placed.forms.len().min(old_count)..).for_each(|slot| self.still.remove(slot));
        if let Some(form) = placed.forms.get(index) {
            source.slots.push(self.still.insert((id, index as u32), form.bounds(&placed.pose)));
            if index < old_count {
                self.still.remove(source.slots.swap_remove(index));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;
    use rand::{Rng, SeedableRng};

    use super::*;
    use crate::collision::{Body, Filter, Shape};
    use crate::values::Tick;

    fn cube_at(x: u32, scale: f32) -> Part {
        let transform =
            Affine3A::from_translation(Vec3::X * x as f32) * Affine3A::from_scale(Vec3::splat(scale));
        Part { shape: Shape::cuboid(Vec3::splat(0.5)).unwrap(), transform }
    }

    fn is_solid(world: &World, at: Vec3) -> bool {
        world.cast_ray(at + Vec3::Y, at - Vec3::Y, &Filter::new(1)).is_some()
    }

    #[test]
    fn parts_that_are_changed_one_by_one_are_solid_where_they_are() {
        let random = &mut rand_pcg::Pcg32::seed_from_u64(2);
        let (mut world, mut cubes) = (World::default(), Vec::new());
        let body = world.insert(Body::default(), Affine3A::IDENTITY, Vec::new());
        for tick in 0..2000 {
            let index = random.random_range(0..=cubes.len());
            let cube =
                random.random_bool(0.7).then(|| (random.random_range(0..40), f32::from(tick % 97 != 0)));
            world.set_part(body, index, cube.map(|(x, scale)| cube_at(x, scale)));
            let is_old = index < cubes.len();
            cubes.extend(cube);
            if is_old {
                cubes.swap_remove(index);
            }
            if random.random() {
                world.advance(Tick(tick));
            }
            for x in 0..40 {
                assert_eq!(is_solid(&world, Vec3::X * x as f32), cubes.contains(&(x, 1.0)), "{x} in {tick}");
            }
        }
    }

    #[test]
    fn a_relocated_body_has_always_been_there() {
        let mut world = World::default();
        let body = world.insert(Body::default(), Affine3A::IDENTITY, vec![cube_at(0, 1.0)]);
        world.advance(Tick(5));
        world.relocate(body, Affine3A::from_translation(Vec3::Z * 9.0));
        world.seek(Tick(2));
        assert!(is_solid(&world, Vec3::Z * 9.0) && !is_solid(&world, Vec3::ZERO) && !world.has_movers());
    }
}
