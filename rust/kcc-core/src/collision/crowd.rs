//! Characters as obstacles to each other.

use glam::{I64Vec3, Vec3};
use serde::{Deserialize, Serialize};

use super::grid::Grid;
use super::primitives::{HalfSpace, Primitive};
use super::{BodyId, Bounds, Capsule, Filter, SLOP, TOUCH, World};
use crate::values::Key;

/// One character bears another if the line between them has this much of the up direction.
const BEARING: f32 = 0.5;

/// A character as the others meet it during one tick: standing where it began that tick, so that the order in
/// which they move does not matter. Only its movement base takes it further.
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

/// What moves a member in one tick besides itself: its movement base, and other members.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Carry {
    pub stride: Vec3,
    /// Whether it stands on another character.
    pub is_stacked: bool,
    /// How fast it and another member ease each other apart, in metres a second. At zero they block each other.
    #[serde(default)]
    pub soft_push_speed: f32,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Crowd {
    pub members: Vec<CrowdMember>,
    /// For the members that are carried, in the order of their bodies.
    carries: Vec<(BodyId, Carry)>,
    /// All layers that any member is on.
    layers: u32,
    /// Left empty while no member collides with another.
    grid: Grid,
    has_grid: bool,
    has_soft_members: bool,
}

impl Crowd {
    pub fn fill(
        &mut self,
        members: impl IntoIterator<Item = CrowdMember>,
        carries: impl IntoIterator<Item = (BodyId, Carry)>,
    ) {
        self.carries.clear();
        self.carries.extend(carries.into_iter().filter(|carry| carry.1 != Carry::default()));
        self.carries.sort_unstable_by_key(|carry| carry.0);
        self.has_soft_members = self.carries.iter().any(|carry| carry.1.soft_push_speed > 0.0);
        self.members.clear();
        self.members.extend(members);
        let (layers, masks) =
            self.members.iter().fold((0, 0), |all, one| (all.0 | one.layer, all.1 | one.mask));
        self.layers = layers;
        self.has_grid = layers & masks != 0 || !self.carries.is_empty();
        if self.has_grid {
            let path =
                |member: &CrowdMember| member.bounds().swept(carry_in(&self.carries, member.body).stride);
            self.grid.fill(self.members.iter().map(path));
        }
    }

    pub fn shift(&mut self, offset: Vec3) {
        let (members, carries) = (std::mem::take(&mut self.members), std::mem::take(&mut self.carries));
        self.fill(
            members.into_iter().map(|member| CrowdMember { feet: member.feet + offset, ..member }),
            carries,
        );
    }

    /// Whether any member is on one of these layers.
    pub fn is_on(&self, layers: u32) -> bool {
        self.layers & layers != 0
    }

    pub fn visit<'a>(&'a self, bounds: Bounds, mask: u32, mut visit: impl FnMut(&'a CrowdMember)) {
        if !self.is_on(mask) {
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

#[inline]
fn carry_in(carries: &[(BodyId, Carry)], body: BodyId) -> Carry {
    carries.binary_search_by_key(&body, |carry| carry.0).map_or(Carry::default(), |index| carries[index].1)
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

    /// What this member, with its feet at `place`, is to a capsule at `feet` that it also yields to.
    ///
    /// Each may use half of the gap between them, or must give up half of the overlap. Close up, that is a
    /// plane between them, which neither can get round. `aside` parts two that stand on the very same spot.
    /// One that stands on the other gives way alone, so it cannot pin that. `stacked` says which of them stand on any
    /// character: the capsule, and this member.
    pub(super) fn shared_obstacle(
        &self,
        place: Vec3,
        feet: Vec3,
        capsule: &Capsule,
        stacked: [bool; 2],
        aside: impl Fn() -> Vec3,
    ) -> Option<Primitive> {
        let mut round = self.capsule.round(place);
        let axis = capsule.axis(feet);
        let found = round.proximity(&axis);
        let gap = found.distance - capsule.radius;
        if gap > capsule.radius {
            let shift = found.normal * gap * 0.5;
            (round.a, round.b) = (round.a + shift, round.b + shift);
            return Some(Primitive::Round(round));
        }
        if stacked[0] && found.normal.dot(capsule.up) > BEARING {
            return Some(Primitive::Round(round));
        } else if stacked[1] && found.normal.dot(self.capsule.up) < -BEARING {
            return None;
        }
        let normal = if found.distance + round.radius > SLOP { found.normal } else { aside() };
        let offset = normal.dot(axis.a).min(normal.dot(axis.b)) - capsule.radius - gap * 0.5;
        Some(Primitive::HalfSpace(HalfSpace { normal, offset }))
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
    #[inline]
    pub(crate) fn carry_of(&self, character: BodyId) -> Carry {
        carry_in(&self.crowd.carries, character)
    }

    #[inline]
    pub(crate) fn has_soft_pushes(&self) -> bool {
        self.crowd.has_soft_members
    }

    /// How far the characters that a moving one overlapped as the tick began ease it aside in some seconds.
    pub(crate) fn soft_push(&self, own: &CrowdMember, filter: &Filter, seconds: f32) -> Vec3 {
        /// The pushes are added up in whole steps, so that their order, which differs between peers, does not matter.
        const STEPS: f32 = (1 << 20) as f32;
        let (mut sum, mut fastest, up) = (I64Vec3::ZERO, 0.0_f32, own.capsule.up);
        self.crowd.visit(own.bounds(), own.mask, |member| {
            let [mine, theirs] = [own, member].map(|each| self.carry_of(each.body).soft_push_speed);
            let found = member.capsule.round(member.feet - own.feet).proximity(&own.capsule.axis(Vec3::ZERO));
            let depth = own.capsule.radius - found.distance;
            let is_met =
                || self.bodies.get(member.body).is_some_and(|it| !filter.excludes(self, member.body, it));
            if depth > SLOP && !own.is_trigger && !member.is_trigger && is_met() {
                let away = (own.feet - member.feet).reject_from_normalized(up);
                let away = if away.length() > SLOP { away.normalize() } else { aside(self, own, member) };
                sum += (away * (depth * 0.5).min(mine.max(theirs) * seconds) * STEPS).as_i64vec3();
                fastest = fastest.max(mine.max(theirs));
            }
        });
        (sum.as_vec3() / STEPS).clamp_length_max(fastest * seconds)
    }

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
                round = Some(member.capsule.round(member.feet - origin + self.carry_of(other).stride));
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

/// The way for a character to leave another on the very same spot. The two choose opposite ways, on every peer.
pub(super) fn aside(world: &World, own: &CrowdMember, other: &CrowdMember) -> Vec3 {
    let [mine, theirs] = [own.body, other.body].map(|body| heading(world, body, own.capsule.up));
    (mine - theirs).normalize_or(mine)
}

/// A level direction that stands for a character. One with no name is on no other peer, and its id will do.
fn heading(world: &World, body: BodyId, up: Vec3) -> Vec3 {
    /// 2^32 over the golden ratio, which spreads neighbouring numbers evenly round the circle.
    const SPREAD: u32 = 0x9e37_79b9;
    let number =
        world.name(body).map_or(slotmap::Key::data(&body).as_ffi() as u32, |name| Key::of(name.as_str()).0);
    let (sin, cos) =
        libm::sincosf(number.wrapping_mul(SPREAD) as f32 / u32::MAX as f32 * std::f32::consts::TAU);
    let (x, y) = up.any_orthonormal_pair();
    x * cos + y * sin
}
