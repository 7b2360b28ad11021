//! Noticing an origin shift, by the same rule on every machine: most of the level has moved by one offset.
//!
//! The level is the solid bodies that have been still or, if there are none, those that move. A few of them are sampled
//! several times a frame. Only if those have moved is there a pass over them all.

use glam::Vec3;
use indexmap::IndexSet;
use kcc_core::World;
use kcc_core::collision::Shifted;
use smallvec::SmallVec;

use super::tracked::{MOVER_JUMP, STATIC_JUMP, Tracked};
use super::{Key, Mirror, SpatialIndex};

/// How many bodies a sample has.
const SAMPLE: usize = 8;
/// Two moves are the same if they differ by this share of their length, up to this many metres. A node under a parent
/// that has travelled far is rounded coarsely.
const SAME_SHARE: f32 = 0.1;
const SAME_DISTANCE: f32 = 0.05;
/// A level that makes a short move within this many ticks of another, both with no character, is a fast platform.
const SLIDING_TICKS: u64 = 6;

/// A move of a character's node.
#[derive(Clone, Copy)]
pub struct NodeStep {
    pub from: Vec3,
    pub by: Vec3,
    /// Whether the game moved the node itself, and not one of its ancestors.
    pub is_written: bool,
}

impl NodeStep {
    pub fn is(&self, offset: Vec3) -> bool {
        is_same(self.from, self.by, offset)
    }
}

/// What most of a sample has done.
pub struct LevelMove {
    offset: Vec3,
    /// The level has no still bodies, so the offset includes a move of their own.
    is_rough: bool,
}

impl LevelMove {
    /// Whether a character has gone along. A short move of its parent may be that of a platform, which carries it anyway.
    pub fn is_matched_by(&self, step: &NodeStep) -> bool {
        if self.is_rough {
            step.by.length() > MOVER_JUMP && step.by.distance(self.offset) <= MOVER_JUMP
        } else {
            step.is(self.offset) && (step.is_written || self.offset.length() > STATIC_JUMP)
        }
    }
}

/// A shift that the whole level has borne out.
pub struct Shift {
    pub offset: Vec3,
    /// False if it may only be one body that the game has taken away from under the characters.
    pub is_beyond_doubt: bool,
}

#[derive(Default)]
pub(super) struct Level {
    /// The solid bodies that are not meant to move.
    pub fixtures: IndexSet<Key>,
    /// The mirror's clock at the last shift that no character's node went along with.
    unmatched_at: Option<u64>,
}

impl Mirror {
    /// Looks for a move of the level. It changes nothing, and costs the same at any size of level.
    pub(super) fn sample_level(&self) -> Option<LevelMove> {
        self.common.lookup.flush();
        let still: SmallVec<[_; SAMPLE]> =
            self.sampled_fixtures().filter(|body| self.is_still(body)).collect();
        if !still.is_empty() {
            let offset = common_move(&still, |body, by, offset| is_same(body.position(), by, offset))?;
            return Some(LevelMove { offset, is_rough: false });
        }
        let movers = spread(self.schedule.moving.len())
            .filter_map(|index| self.bodies.get(&self.schedule.moving[index]));
        let movers: SmallVec<[_; SAMPLE]> = movers.map(Box::as_ref).filter(|body| body.is_solid()).collect();
        let offset = common_move(&movers, |_, by, offset| by.distance(offset) <= MOVER_JUMP)?;
        (offset.length() > MOVER_JUMP).then_some(LevelMove { offset, is_rough: true })
    }

    /// Decides whether a move of the sample is a shift, given the moves of the characters' nodes.
    pub(super) fn confirm_shift(
        &mut self,
        sample: &LevelMove,
        mut steps: impl Iterator<Item = NodeStep>,
    ) -> Option<Shift> {
        let (step, clock) = (steps.find(|step| sample.is_matched_by(step)), self.common.clock);
        if sample.is_rough {
            let offset = step?.by;
            let movers = self.schedule.moving.iter().filter_map(|key| self.bodies.get(key));
            let moves: Vec<_> =
                movers.filter(|body| body.is_solid()).filter_map(|body| body.unseen_move()).collect();
            let along = moves.iter().filter(|by| by.distance(offset) <= MOVER_JUMP).count();
            return (along * 2 > moves.len()).then_some(Shift { offset, is_beyond_doubt: true });
        }
        let is_sliding = self.level.unmatched_at.is_some_and(|then| clock <= then + SLIDING_TICKS);
        if step.is_none() && sample.offset.length() <= if is_sliding { MOVER_JUMP } else { STATIC_JUMP } {
            return None;
        }
        let fixtures =
            self.level.fixtures.iter().map(|key| &self.bodies[key]).filter(|body| self.is_still(body));
        let moves: Vec<_> =
            fixtures.filter_map(|body| Some((body.position(), body.unseen_move()?))).collect();
        let along = moves.iter().filter(|&&(from, by)| is_same(from, by, sample.offset));
        // The body nearest the origin is rounded least.
        let &(_, offset) =
            along.clone().min_by_key(|(from, by)| from.length().max((from + by).length()).to_bits())?;
        let along = along.count();
        (along * 2 > moves.len()).then(|| {
            self.level.unmatched_at = step.is_none().then_some(clock);
            Shift { offset, is_beyond_doubt: step.is_some() || along > 1 }
        })
    }

    /// Shifts the world, and each body that has gone along.
    pub(super) fn shift(&mut self, shift: &Shift, world: &mut World) {
        let mut outcomes = slotmap::SecondaryMap::new();
        self.index = SpatialIndex::default();
        for (&key, body) in &mut self.bodies {
            let outcome = outcome_for(body, shift, world);
            body.shift(shift.offset, outcome, self.common.clock);
            outcomes.insert(body.id, outcome);
            let bounds = body.bounds();
            body.indexed = None;
            self.index.update(key, body.rid, &mut body.indexed, bounds);
        }
        world.shift(shift.offset, |id| outcomes.get(id).copied().unwrap_or(Shifted::Along));
        self.schedule.centers.values_mut().for_each(|center| *center += shift.offset);
        self.probe.restart();
    }

    /// Takes in the moves of the sample that were no shift, so that they cannot add up to one.
    pub(super) fn follow_sample(&mut self, world: &mut World) {
        for index in spread(self.level.fixtures.len()) {
            if let Some(index) = self.bodies.get_index_of(&self.level.fixtures[index])
                && self.bodies[index].check_transform(&|_| true, &mut self.common, world)
            {
                self.list(index);
            }
        }
    }

    fn sampled_fixtures(&self) -> impl Iterator<Item = &Tracked> {
        spread(self.level.fixtures.len()).map(|index| &*self.bodies[&self.level.fixtures[index]])
    }

    fn is_still(&self, body: &Tracked) -> bool {
        !body.is_moving(self.common.clock)
    }
}

/// Up to [`SAMPLE`] places, evenly spread over a list.
fn spread(length: usize) -> impl Iterator<Item = usize> {
    let count = length.min(SAMPLE);
    (0..count).map(move |index| (2 * index + 1) * length / (2 * count))
}

/// The move that at least half of some bodies have made. It stops reading them once there can be none.
fn common_move(bodies: &[&Tracked], is_alike: impl Fn(&Tracked, Vec3, Vec3) -> bool) -> Option<Vec3> {
    let (mut moves, mut count, mut unmoved) = (SmallVec::<[_; SAMPLE]>::new(), bodies.len(), 0);
    for &body in bodies {
        match body.unseen_move() {
            None => count -= 1,
            Some(Vec3::ZERO) => unmoved += 1,
            Some(by) => moves.push((body, by)),
        }
        if unmoved * 2 > count {
            return None;
        }
    }
    let votes = |offset| moves.iter().filter(|&&(body, by)| is_alike(body, by, offset)).count();
    moves.iter().map(|entry| entry.1).find(|&offset| votes(offset) * 2 >= count)
}

/// Whether a body has gone along. One that moves may have made a tick's move as well, or be drawn behind by one.
fn outcome_for(body: &Tracked, shift: &Shift, world: &World) -> Shifted {
    let Some(by) = body.unseen_move().filter(|_| body.driver.is_none()) else { return Shifted::Along };
    let poses = world.pose_at(body.id, world.tick() - 1).zip(world.pose_at(body.id, world.tick()));
    let stride = poses.map_or(Vec3::ZERO, |(start, end)| (end.translation - start.translation).into());
    let unexplained =
        |by: Vec3| by.distance(by.project_onto(stride).clamp_length_max(stride.length())).min(by.length());
    let slack = if body.can_move() { 0.0 } else { SAME_DISTANCE.min(SAME_SHARE * shift.offset.length()) };
    if stride == Vec3::ZERO && by.distance(shift.offset) <= slack + rounding(body.position(), by) {
        Shifted::To(body.true_position())
    } else if unexplained(by - shift.offset) <= unexplained(by) + SAME_DISTANCE.min(stride.length())
        || shift.is_beyond_doubt && body.shows_writes_late()
    {
        Shifted::Along
    } else {
        Shifted::Not
    }
}

/// Whether a move from a place is by an offset.
fn is_same(from: Vec3, by: Vec3, offset: Vec3) -> bool {
    by != Vec3::ZERO
        && by.distance(offset) <= SAME_DISTANCE.min(SAME_SHARE * offset.length()) + rounding(from, by)
}

/// How far rounding can change a move from a place, in metres.
fn rounding(from: Vec3, by: Vec3) -> f32 {
    4.0 * f32::EPSILON * (from.length() + by.length())
}
