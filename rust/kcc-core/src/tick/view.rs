//! The world as one query meets it: with hitboxes and, for lag compensation, with all that moves where a player saw it.

use glam::{Affine3A, Vec3};

use super::Crowd;
use crate::collision::{BodyId, Bounds, Filter, Hit, Line, Posed, World, invert_rigid};
use crate::values::Moment;

/// What takes the place of the world's own characters and movers in a query.
#[derive(Debug, Default)]
pub struct View {
    /// With `None`, the characters are those of the world's tick.
    pub crowd: Option<Crowd>,
    /// In ascending order of their bodies.
    posed: Vec<Posed>,
}

impl View {
    /// Puts each mover where it was at a moment. `None` leaves it where it is.
    pub fn rewind_movers(&mut self, world: &World, moment_of: impl Fn(BodyId) -> Option<Moment>) {
        for body in world.movers() {
            if let Some(pose) = moment_of(body).and_then(|moment| world.pose_at_moment(body, moment)) {
                self.add(world, body, pose);
            }
        }
    }

    /// Adds a hitbox, or a mover, at a transform in the world.
    pub fn add(&mut self, world: &World, body: BodyId, transform: Affine3A) {
        if let Some(posed) = World::unscaled(transform).and_then(|pose| world.posed(body, pose)) {
            self.posed.insert(self.posed.partition_point(|other| other.body < body), posed);
        }
    }

    /// A point in the frame of a body, as a query meets that. A character has no frame.
    pub fn to_local(&self, world: &World, body: BodyId, point: Vec3) -> Option<Vec3> {
        let posed = self.posed.iter().find(|posed| posed.body == body).map(|posed| posed.pose);
        let pose =
            posed.or_else(|| world.pose_at(body, world.tick()).filter(|_| !world.is_character(body)))?;
        Some(world.stretch_of(body)?.inverse() * invert_rigid(&pose).transform_point3(point))
    }

    /// A filter for any query, through which it sees this view.
    pub fn filter<'a>(&'a self, filter: Filter<'a>) -> Filter<'a> {
        Filter { posed: &self.posed, ..self.crowd.as_ref().map_or(filter, |crowd| crowd.view(filter)) }
    }

    /// Makes a cast. Hitboxes are usually inside their character's capsule, so one that hits a capsule goes on to
    /// that character's hitboxes, and counts for the capsule only if it misses them all.
    pub fn cast(&self, world: &World, filter: Filter, cast: impl Fn(&Filter) -> Option<Hit>) -> Option<Hit> {
        let hit = cast(&self.filter(filter))?;
        let is_its = |posed: &&Posed| {
            world.is_hitbox(posed.body) && world.body(posed.body).is_some_and(|it| it.owner == Some(hit.body))
        };
        let posed: Vec<_> = self.posed.iter().filter(is_its).copied().collect();
        if posed.is_empty() {
            return Some(hit);
        }
        let hitbox = cast(&Filter { posed: &posed, solids: false, triggers: false, ..self.filter(filter) });
        // Something else may be in the way between the capsule and the hitbox.
        let mut excluded = [filter.excluded, &[hit.body]].concat();
        excluded.sort_unstable();
        let beyond = cast(&Filter { excluded: &excluded, ..self.filter(filter) });
        hitbox.filter(|hitbox| beyond.is_none_or(|beyond| beyond.distance >= hitbox.distance)).or(Some(hit))
    }

    /// The edges of the characters, the hitboxes and the movers of this view that are within a range of a line.
    pub fn outline(&self, world: &World, [from, to]: Line, range: f32) -> Vec<Line> {
        let nearest = |point: Vec3| {
            let share = (point - from).dot(to - from) / from.distance_squared(to).max(f32::MIN_POSITIVE);
            from.lerp(to, share.clamp(0.0, 1.0))
        };
        let mut lines = Vec::new();
        for member in self.crowd.iter().flat_map(Crowd::members) {
            if nearest(member.feet).distance(member.feet) <= range {
                lines.extend(
                    member.capsule.outline().into_iter().map(|line| line.map(|end| end + member.feet)),
                );
            }
        }
        for posed in &self.posed {
            let center = nearest(posed.bounds.center());
            if Bounds::of([center]).grown(range).intersects(posed.bounds) {
                lines.extend(world.outline_posed(posed, center, range));
            }
        }
        lines
    }
}
