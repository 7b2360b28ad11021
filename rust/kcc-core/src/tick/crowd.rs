//! Which characters are in the way, and where: in a tick, or as one player saw them.

use glam::{Affine3A, Quat, Vec3};

use crate::character::{Character, Role};
use crate::collision::{BodyId, Carry, CrowdMember, Filter, World};
use crate::data::{Anchor, Pass};
use crate::settings::{BodyShape, Settings};
use crate::values::{Moment, Tick};

/// The most characters, each on the head of the next, that are carried as one.
const MAX_STACK: usize = 16;
/// Within this many metres of its viewer, a moving character may have been seen this far beside its true path.
const CLOSE_UP: f32 = 3.0;
const MAX_ASIDE: f32 = 0.5;

/// The characters of one world as obstacles. The game adds those whose place this machine knows.
#[derive(Debug, Default)]
pub struct Crowd {
    members: Vec<CrowdMember>,
    riders: Vec<Rider>,
    /// The characters that have just teleported, and so leave behind whoever stands on them.
    teleported: Vec<BodyId>,
    /// The members with a soft push speed, and that speed.
    soft: Vec<(BodyId, f32)>,
    /// Whether these characters are in the world already, so that the next to be added is of another tick.
    has_entered: bool,
}

/// A member that has a movement base.
#[derive(Debug)]
struct Rider {
    index: usize,
    anchor: Anchor,
    /// Whether its position is from an earlier time than the world's, as that of an interpolated proxy is.
    is_behind: bool,
    is_airborne: bool,
}

impl Crowd {
    /// Adds a character where it begins the tick, or at the position of its extrapolated proxy. Returns it as the
    /// others will meet it, unless it has no collider.
    pub fn add(
        &mut self,
        character: &Character,
        body: BodyId,
        extrapolated: Option<Vec3>,
    ) -> Option<CrowdMember> {
        self.start_afresh();
        let (index, state) = (self.members.len(), &character.fixed.state);
        let member = self.place(&character.settings, body, extrapolated.unwrap_or(state.position))?;
        if let Some(anchor) = state.anchor.clone() {
            let is_behind = extrapolated.is_none() && character.role() == Role::Proxy;
            // A proxy may not be told of its ground.
            let is_airborne = state.ground.is_none() && character.role() != Role::Proxy;
            self.riders.push(Rider { index, anchor, is_behind, is_airborne });
        }
        if !state.variables.is_empty() && character.soft_push_speed() > 0.0 {
            self.soft.push((body, character.soft_push_speed()));
        }
        if character.fixed.has_teleported {
            self.teleported.push(body);
        }
        Some(member)
    }

    /// Lag compensation: adds a character where the viewer's player saw it while making the viewer's input. A player
    /// on this machine sees the render data.
    ///
    /// A rider was seen at its past place on its base, wherever the player's machine had that base. That is known if
    /// the viewer rides too, or if `is_predicted` says that the player has the base at the pose of its own tick.
    ///
    /// Returns where the character's origin was seen.
    pub fn add_as_seen(
        &mut self,
        (character, body): (&Character, BodyId),
        viewer: &Character,
        world: &World,
        is_predicted: impl Fn(BodyId) -> bool,
    ) -> Affine3A {
        let view_time = viewer.moment_seen(false);
        let (feet, rotation, settings, anchor) =
            view_time.and_then(|moment| seen_at(character, moment)).unwrap_or_else(|| {
                let drawn = &character.render.state;
                (drawn.position, drawn.rotation(), character.settings, drawn.anchor.clone())
            });
        let on_base = anchor.and_then(|anchor| {
            let base = world.find(&anchor.body).filter(|&base| !world.is_character(base))?;
            let pose = if viewer.rides() {
                // The player saw the base where the viewer's own place on it is.
                world.pose_at(base, world.tick() - viewer.is_before_carry().into())
            } else {
                let drawn_at = viewer.moment_seen(true).filter(|_| view_time.is_some() && is_predicted(base));
                world.pose_at_moment(base, drawn_at?)
            };
            Some(pose?.transform_point3(anchor.offset))
        });
        let feet = on_base.unwrap_or(feet);
        let claimed = viewer.seen_offsets.iter().find(|each| Some(&each.0) == world.name(body));
        let feet = claimed.map_or(feet, |each| believable(feet, each.1, character, viewer));
        self.place(&settings, body, feet);
        Affine3A::from_rotation_translation(rotation, feet + rotation * character.fixed.state.origin_offset())
    }

    /// Puts the world at a tick, with these characters in it. The next to be added starts a new crowd.
    pub fn begin_tick(&mut self, world: &mut World, tick: Tick, pass: Pass) {
        self.start_afresh();
        if pass == Pass::Forward {
            world.advance(tick);
        } else {
            world.seek(tick);
        }
        self.enter(world);
    }

    /// Takes in the moves that entities have [made](World::place) since the tick began, and carries their riders.
    pub fn follow_entities(&mut self, world: &mut World) {
        world.seek(world.tick());
        self.enter(world);
    }

    pub(super) fn members(&self) -> &[CrowdMember] {
        &self.members
    }

    fn enter(&mut self, world: &mut World) {
        let carries = self.carries(world);
        world.set_carried_crowd(self.members.iter().copied(), carries);
        self.has_entered = true;
    }

    fn start_afresh(&mut self) {
        if std::mem::take(&mut self.has_entered) {
            self.members.clear();
            self.riders.clear();
            self.teleported.clear();
            self.soft.clear();
        }
    }

    /// A view of the world for any query, in which these characters take the place of the world's own.
    pub fn view<'a>(&'a self, filter: Filter<'a>) -> Filter<'a> {
        Filter { crowd: Some(&self.members), ..filter }
    }

    fn place(&mut self, settings: &Settings, body: BodyId, feet: Vec3) -> Option<CrowdMember> {
        let member = (settings.shape == BodyShape::Capsule).then(|| settings.crowd_member(body, feet));
        self.members.extend(member);
        member
    }

    /// How far each rider's base carries it in the world's tick, and how fast the soft members part.
    fn carries(&mut self, world: &World) -> Vec<(BodyId, Carry)> {
        for rider in self.riders.iter().filter(|rider| rider.is_behind) {
            let base = world.find(&rider.anchor.body).filter(|&base| !world.is_character(base));
            if let Some(pose) = base.and_then(|base| world.pose_at(base, world.tick() - 1)) {
                self.members[rider.index].feet = pose.transform_point3(rider.anchor.offset);
            }
        }
        let carry =
            |rider: &Rider| Some((self.members[rider.index].body, self.carry(rider, world, MAX_STACK)?));
        let mut carries: Vec<_> = self.riders.iter().filter_map(carry).collect();
        carries.sort_unstable_by_key(|carry| carry.0);
        let riders = carries.len();
        for &(body, soft_push_speed) in &self.soft {
            match carries[..riders].binary_search_by_key(&body, |carry| carry.0) {
                Ok(index) => carries[index].1.soft_push_speed = soft_push_speed,
                Err(_) => carries.push((body, Carry { soft_push_speed, ..Carry::default() })),
            }
        }
        carries
    }

    /// A character's own move is not known yet, so whoever stands on it makes up for the move of the last tick.
    fn carry(&self, rider: &Rider, world: &World, depth: usize) -> Option<Carry> {
        let (base, feet) = (world.find(&rider.anchor.body)?, self.members[rider.index].feet);
        if !world.is_character(base) {
            return Some(Carry { stride: world.stride_from(base, feet), ..Carry::default() });
        }
        let index =
            self.members.iter().position(|member| member.body == base && !self.teleported.contains(&base))?;
        let below = self.riders.iter().find(|rider| rider.index == index && depth > 0);
        let carried = below.and_then(|below| self.carry(below, world, depth - 1)).unwrap_or_default().stride;
        let own = self.members[index].feet + rider.anchor.offset - feet;
        // The rounding of the offset would keep a stack from ever being still.
        let rounding = 2.0 * f32::EPSILON * (feet.abs().max_element() + rider.anchor.offset.length());
        let stride = if own.abs().max_element() > rounding { own + carried } else { carried };
        Some(Carry { stride, is_stacked: !rider.is_airborne, ..Carry::default() })
    }
}

/// Where a player may have seen a character that was at `feet` at the view time, if it claims an offset from there.
/// That is on the character's way to the present, or close up a little beside it, as an extrapolation may be.
fn believable(feet: Vec3, offset: Vec3, character: &Character, viewer: &Character) -> Vec3 {
    let way = character.fixed.state.position - feet;
    let along = way * (offset.dot(way) / way.length_squared().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
    let is_close = (feet + along).distance(viewer.fixed.state.position) <= CLOSE_UP && way != Vec3::ZERO;
    feet + along + if is_close { (offset - along).clamp_length_max(MAX_ASIDE) } else { Vec3::ZERO }
}

/// A character's position, rotation, settings and place on its base, as a proxy of it was shown at a moment.
fn seen_at(character: &Character, moment: Moment) -> Option<(Vec3, Quat, Settings, Option<Anchor>)> {
    let (feet, settings) = character.pose_at(moment)?;
    let data = |tick| character.history().get(tick).map(|record| &record.data);
    let earlier = &data(moment.tick)?.state;
    let later = data(moment.tick + 1).filter(|data| !data.has_teleported).map_or(earlier, |data| &data.state);
    let mut anchor = earlier.anchor.clone();
    if let Some((anchor, later)) =
        anchor.as_mut().zip(later.anchor.as_ref()).filter(|(anchor, later)| anchor.body == later.body)
    {
        anchor.offset = anchor.offset.lerp(later.offset, moment.share);
    }
    Some((feet, earlier.rotation().slerp(later.rotation(), moment.share), settings, anchor))
}
