//! Characters as obstacles to each other.

use glam::Vec3;

use super::grid::Grid;
use super::primitives::{HalfSpace, Primitive};
use super::{BodyId, Bounds, Capsule, SLOP, TOUCH, World};
use crate::values::Key;

/// A character as the others meet it during one tick: standing where it began that tick, so that the order in
/// which they move does not matter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CrowdMember {
    /// Its identity, a body of the kind [`Character`](super::BodyKind::Character).
    pub body: BodyId,
    /// Its position.
    pub feet: Vec3,
    /// Its shape.
    pub capsule: Capsule,
    /// The layers that it is on.
    pub layer: u32,
    /// The layers that it collides with.
    pub mask: u32,
    /// Whether others pass through it.
    pub is_trigger: bool,
}

#[derive(Debug, Default)]
pub(super) struct Crowd {
    pub members: Vec<CrowdMember>,
    /// All layers that any member is on.
    layers: u32,
    /// Left empty while no member collides with another.
    grid: Grid,
    has_grid: bool,
}

impl Crowd {
    pub fn fill(&mut self, members: impl IntoIterator<Item = CrowdMember>) {
        self.members.clear();
        self.members.extend(members);
        let (layers, masks) =
            self.members.iter().fold((0, 0), |all, one| (all.0 | one.layer, all.1 | one.mask));
        self.layers = layers;
        self.has_grid = layers & masks != 0;
        if self.has_grid {
            self.grid.fill(self.members.iter().map(CrowdMember::bounds));
        }
    }

    pub fn visit(&self, bounds: Bounds, mask: u32, mut visit: impl FnMut(&CrowdMember)) {
        if self.layers & mask == 0 {
            return;
        }
        if !self.has_grid {
            return members_within(&self.members, bounds, mask).for_each(visit);
        }
        self.grid.visit(bounds, |index| {
            if self.members[index].layer & mask != 0 {
                visit(&self.members[index]);
            }
        });
    }
}

/// The members on some layers that reach into a box.
pub(super) fn members_within(
    members: &[CrowdMember],
    bounds: Bounds,
    mask: u32,
) -> impl Iterator<Item = &CrowdMember> {
    members.iter().filter(move |member| member.layer & mask != 0 && member.bounds().intersects(bounds))
}

impl CrowdMember {
    fn bounds(&self) -> Bounds {
        self.capsule.bounds(self.feet)
    }

    /// Where other characters matter to a move within a box. They may take half of the gap, so from twice as far.
    pub(super) fn concern(&self, bounds: Bounds) -> Bounds {
        let start = self.bounds();
        bounds.union(Bounds { min: bounds.min * 2.0 - start.min, max: bounds.max * 2.0 - start.max })
    }

    /// What this member is to a capsule that it also yields to, relative to that capsule's feet.
    ///
    /// Each may use half of the gap between them, or must give up half of the overlap. Close up, that is a
    /// plane between them, which neither can get round. `aside` parts two that stand on the very same spot.
    pub(super) fn shared_obstacle(
        &self,
        feet: Vec3,
        capsule: &Capsule,
        aside: impl Fn() -> Vec3,
    ) -> Primitive {
        let mut round = self.capsule.round(self.feet - feet);
        let axis = capsule.axis(Vec3::ZERO);
        let found = round.proximity(&axis);
        let gap = found.distance - capsule.radius;
        if gap > capsule.radius {
            let shift = found.normal * gap * 0.5;
            (round.a, round.b) = (round.a + shift, round.b + shift);
            return Primitive::Round(round);
        }
        let normal = if found.distance + round.radius > SLOP { found.normal } else { aside() };
        let offset = normal.dot(axis.a).min(normal.dot(axis.b)) - capsule.radius - gap * 0.5;
        Primitive::HalfSpace(HalfSpace { normal, offset })
    }
}

/// How a capsule's next move lies to the place where another character really stands.
pub(crate) enum Approach {
    Touching,
    /// The move would touch it after a share of its length.
    Meets {
        share: f32,
        normal: Vec3,
    },
    Misses,
}

impl World {
    /// How a move from `feet`, which is relative to `origin`, lies to a character's own capsule. The obstacle that
    /// stands for that character is half of the gap nearer.
    pub(crate) fn approach(
        &self,
        other: BodyId,
        capsule: &Capsule,
        origin: Vec3,
        feet: Vec3,
        delta: Vec3,
    ) -> Approach {
        /// A head-on move takes one advance, and a graze halves its distance with each.
        const MAX_ADVANCES: u32 = 24;
        let mut round = None;
        let path = capsule.bounds(feet).swept(delta).grown(TOUCH).shifted(origin).padded();
        self.crowd.visit(path, u32::MAX, |member| {
            if member.body == other {
                round = Some(member.capsule.round(member.feet - origin));
            }
        });
        let Some(round) = round else { return Approach::Misses };
        let mut share = 0.0;
        for _ in 0..MAX_ADVANCES {
            let found = round.proximity(&capsule.axis(feet + delta * share));
            let (gap, closing) = (found.distance - capsule.radius, -found.normal.dot(delta));
            if gap <= TOUCH {
                let meets = Approach::Meets { share, normal: found.normal };
                return if share == 0.0 { Approach::Touching } else { meets };
            } else if gap >= closing * (1.0 - share) {
                break;
            }
            share += gap / closing;
        }
        Approach::Misses
    }
}

/// A level direction that stands for a character, so that two on one spot choose opposite ways on every peer.
/// One with no name is on no other peer, and its id will do.
pub(super) fn heading(world: &World, body: BodyId, up: Vec3) -> Vec3 {
    /// 2^32 over the golden ratio, which spreads neighbouring numbers evenly round the circle.
    const SPREAD: u32 = 0x9e37_79b9;
    let number =
        world.name(body).map_or(slotmap::Key::data(&body).as_ffi() as u32, |name| Key::of(name.as_str()).0);
    let (sin, cos) =
        libm::sincosf(number.wrapping_mul(SPREAD) as f32 / u32::MAX as f32 * std::f32::consts::TAU);
    let (x, y) = up.any_orthonormal_pair();
    x * cos + y * sin
}
