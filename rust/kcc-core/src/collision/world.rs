//! The bodies that characters collide with, now and in the recent past.

mod copy;
mod driven;
mod edits;
mod names;
mod rigid;
mod shift;

use std::sync::atomic::{AtomicU64, Ordering};

pub(crate) use copy::Placement;
pub(crate) use driven::Posed;
use glam::{Affine3A, Mat3A, Vec3};
pub use shift::Shifted;
use slotmap::{SecondaryMap, SlotMap};
use smallvec::SmallVec;

use super::crowd::{Carry, Crowd};
use super::form::Form;
use super::grid::Grid;
use super::index::Index;
use super::pose::{self, Motion, Trail};
use super::{Body, BodyId, BodyKind, Bounds, CrowdMember, Part, Travel};
use crate::values::{Name, Tick, TickRate};

/// Stands for the still bodies of one world as they are now. No other world or moment has the same.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Revision(u64);

impl Revision {
    fn fresh() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// What every query reads of a body.
#[derive(Clone, Debug)]
pub(super) struct Placed {
    pub body: Body,
    /// The rigid pose at the end of the tick that the world is at.
    pub pose: Affine3A,
    /// The move in that tick.
    pub motion: Option<Motion>,
    pub forms: SmallVec<[Form; 1]>,
    name: Option<Name>,
    /// The name of the collider that it is, or is a member of.
    pub collider: Option<Name>,
    pub is_hitbox: bool,
}

/// What only a change to a body reads.
#[derive(Clone, Debug)]
struct Source {
    parts: Vec<Part>,
    /// The scale that is baked into the forms, or `None` while the transform is unusable.
    stretch: Option<Mat3A>,
    trail: Trail,
    /// The pose that the next tick will have.
    next: Option<(Affine3A, Travel)>,
    /// The forms' places among the still ones. Empty while the body is a mover.
    slots: SmallVec<[u32; 1]>,
    is_mover: bool,
    /// A rigid body's mass, or zero.
    mass: f32,
}

/// A set of bodies. Poses are remembered for two seconds, so that a past tick can be simulated again; shapes,
/// layers and existence are always those of the present.
#[derive(Clone, Debug, Default)]
pub struct World {
    pub(super) bodies: SlotMap<BodyId, Placed>,
    sources: SecondaryMap<BodyId, Source>,
    names: names::Names,
    /// Each form of each body that has not moved lately.
    pub(super) still: Index<(BodyId, u32)>,
    /// The bodies that have moved lately or are conveyors, numbered as in the grid.
    movers: Vec<BodyId>,
    /// How many of them are in the grid. The rest have become movers since it was filled.
    gridded: usize,
    mover_grid: Grid,
    pub(super) crowd: Crowd,
    tick: Tick,
    tick_rate: TickRate,
    revision: Revision,
    origin: glam::DVec3,
    /// Whether any body has ever been given a mass.
    has_masses: bool,
}

impl World {
    /// Adds a body. While its transform is not finite or squashes it flat, it collides with nothing.
    pub fn insert(&mut self, body: Body, transform: Affine3A, parts: Vec<Part>) -> BodyId {
        let split = pose::split(transform);
        let pose = split.map_or(Affine3A::IDENTITY, |split| split.0);
        let id = self.bodies.insert(Placed {
            body,
            pose,
            motion: None,
            forms: SmallVec::new(),
            name: None,
            collider: None,
            is_hitbox: false,
        });
        let (stretch, trail) = (split.map(|split| split.1), Trail::new(pose));
        self.sources.insert(
            id,
            Source { parts, stretch, trail, next: None, slots: SmallVec::new(), is_mover: false, mass: 0.0 },
        );
        self.bake(id);
        id
    }

    /// Removes a body, if it is there.
    pub fn remove(&mut self, id: BodyId) {
        self.set_name(id, None);
        if let Some(source) = self.sources.remove(id) {
            source.slots.into_iter().for_each(|slot| self.still.remove(slot));
            self.bodies.remove(id);
            self.revision = Revision::fresh();
        }
    }

    /// A body's properties.
    pub fn body(&self, id: BodyId) -> Option<&Body> {
        self.bodies.get(id).map(|placed| &placed.body)
    }

    pub(crate) fn is_rigid(&self, id: BodyId) -> bool {
        self.body(id).is_some_and(|body| body.kind == BodyKind::Rigid)
    }

    /// Replaces a body's properties.
    pub fn set_body(&mut self, id: BodyId, body: Body) {
        if let Some(placed) = self.bodies.get_mut(id).filter(|placed| placed.body != body) {
            placed.body = body;
            self.file(id);
        }
    }

    /// Replaces a body's shapes.
    pub fn set_parts(&mut self, id: BodyId, parts: Vec<Part>) {
        if let Some(source) = self.sources.get_mut(id) {
            source.parts = parts;
            self.bake(id);
        }
    }

    /// Moves a body, in the tick that the next [`Self::advance`] begins.
    pub fn set_transform(&mut self, id: BodyId, transform: Affine3A, travel: Travel) {
        let Some(source) = self.sources.get_mut(id) else { return };
        let split = pose::split(transform);
        let travel = if source.stretch.is_some() { travel } else { Travel::Jump };
        source.next = split.filter(|split| split.0 != source.trail.latest()).map(|split| (split.0, travel));
        let stretch = split.map(|split| split.1);
        if std::mem::replace(&mut source.stretch, stretch) != stretch {
            self.bake(id);
        } else if !source.is_mover && source.next.is_some() {
            self.file(id);
        }
    }

    /// Says where a body was at the end of a past tick, for one whose pose is a function of the tick.
    pub fn set_past_transform(&mut self, id: BodyId, tick: Tick, transform: Affine3A) {
        if let (Some(source), Some((pose, _))) = (self.sources.get_mut(id), pose::split(transform)) {
            source.trail.record(tick, pose, Travel::Swept);
            self.file(id);
        }
    }

    /// A body's pose, without its scale, at the end of a tick.
    pub fn pose_at(&self, id: BodyId, tick: Tick) -> Option<Affine3A> {
        Some(self.sources.get(id)?.trail.at(tick).0)
    }

    /// The rigid part of a transform, as the world would use it for a body's pose.
    pub fn unscaled(transform: Affine3A) -> Option<Affine3A> {
        pose::split(transform).map(|split| split.0)
    }

    /// The tick that the world is at.
    pub fn tick(&self) -> Tick {
        self.tick
    }

    /// Says how many ticks make a second, if that is not 60.
    #[doc(hidden)]
    pub fn set_tick_rate(&mut self, rate: TickRate) {
        self.tick_rate = rate;
    }

    /// Begins a new tick, in which the bodies make the moves that they were given since the last.
    pub fn advance(&mut self, tick: Tick) {
        let mut movers = std::mem::take(&mut self.movers);
        movers.retain(|&id| {
            let Some(source) = self.sources.get_mut(id) else { return false };
            source.trail.prune(tick, self.tick_rate);
            if let Some((pose, travel)) = source.next.take() {
                source.trail.record(tick, pose, travel);
            }
            source.is_mover = !source.trail.is_empty() || self.bodies[id].body.is_conveyor();
            if !source.is_mover {
                (self.bodies[id].pose, self.bodies[id].motion) = (source.trail.latest(), None);
                self.file(id);
            }
            self.sources[id].is_mover
        });
        self.movers = movers;
        self.still.settle();
        self.seek(tick);
    }

    /// Puts every body where it was in a tick, to simulate that tick again.
    pub fn seek(&mut self, tick: Tick) {
        self.tick = tick;
        self.movers.retain(|&id| self.bodies.contains_key(id));
        self.gridded = self.movers.len();
        self.mover_grid.fill(self.movers.iter().map(|&id| {
            let (end, start) = self.sources[id].trail.at(tick);
            let placed = &mut self.bodies[id];
            placed.pose = end;
            placed.motion = start.filter(|start| *start != end).map(|start| Motion::between(&start, &end));
            let boxes = placed.forms.iter().map(|form| form.bounds(&end).unwrap_or(Bounds::EVERYWHERE));
            let bounds = boxes.reduce(Bounds::union).unwrap_or(Bounds::of([end.translation.into()]));
            bounds.grown(placed.motion.map_or(0.0, |motion| motion.reach(bounds)))
        }));
    }

    /// Says where the characters stand at the start of the tick.
    pub fn set_crowd(&mut self, members: impl IntoIterator<Item = CrowdMember>) {
        self.crowd.fill(members, []);
    }

    /// The same, with how far the movement bases of some of them carry them in the tick.
    pub(crate) fn set_carried_crowd(
        &mut self,
        members: impl IntoIterator<Item = CrowdMember>,
        carries: impl IntoIterator<Item = (BodyId, Carry)>,
    ) {
        self.crowd.fill(members, carries);
    }

    pub(crate) fn revision(&self) -> Revision {
        self.revision
    }

    /// Whether a character's move within a box could meet nothing but still bodies.
    pub(crate) fn is_calm(&self, bounds: Bounds, own: &CrowdMember) -> bool {
        let mut is_calm = true;
        self.visit_movers(bounds, |_, _| is_calm = false);
        self.crowd.visit(own.concern(bounds), own.mask, |member| is_calm &= member.body == own.body);
        is_calm
    }

    pub(crate) fn has_movers(&self) -> bool {
        !self.movers.is_empty()
    }

    /// How far a body turns in this tick, as a scaled axis.
    pub(crate) fn turn(&self, body: BodyId) -> Vec3 {
        self.bodies.get(body).and_then(|placed| placed.motion).map_or(Vec3::ZERO, |motion| motion.turn)
    }

    /// Visits the movers and conveyors that may pass through a box in this tick.
    pub(super) fn visit_movers(&self, bounds: Bounds, mut visit: impl FnMut(BodyId, &Placed)) {
        let mut found = |id: BodyId| self.bodies.get(id).into_iter().for_each(|placed| visit(id, placed));
        self.mover_grid.visit(bounds, |index| found(self.movers[index]));
        self.movers[self.gridded..].iter().copied().for_each(found);
    }

    fn bake(&mut self, id: BodyId) {
        let source = &self.sources[id];
        let stretch = source.stretch.map(|matrix3| Affine3A { matrix3, translation: glam::Vec3A::ZERO });
        let forms = source.parts.iter().filter_map(|part| Form::new(&part.shape, stretch? * part.transform));
        self.bodies[id].forms = forms.collect();
        self.file(id);
    }

    /// Lists a body among the movers or its forms among the still ones, whichever it now belongs to.
    fn file(&mut self, id: BodyId) {
        let (source, placed) = (&mut self.sources[id], &self.bodies[id]);
        source.slots.drain(..).for_each(|slot| self.still.remove(slot));
        if source.is_mover || placed.is_hitbox {
            return;
        }
        self.revision = Revision::fresh();
        source.is_mover = source.next.is_some() || !source.trail.is_empty() || placed.body.is_conveyor();
        if source.is_mover {
            self.movers.push(id);
        } else {
            let forms = (0..).zip(&placed.forms);
            source
                .slots
                .extend(forms.map(|(index, form)| self.still.insert((id, index), form.bounds(&placed.pose))));
        }
    }
}
