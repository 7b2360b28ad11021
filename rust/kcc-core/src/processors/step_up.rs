//! Climbing stairs and kerbs.

use glam::Vec3;

use super::update::CharacterMover;
use super::{Processor, Stage, Update};
use crate::collision::{SLOP, TOUCH};
use crate::movement::{Movable, Stride};

/// The most climbs in one CCD step. Each goes no further than the narrowest tread, and a stair may take two.
const CLIMBS_PER_STEP: f32 = 6.0;
/// A contact that opposes a move by less than this, as a cosine, is a seam or a wall alongside, and no step.
const GLANCING: f32 = 0.1;
/// A climb must win back this share of what the step blocked. Slighter ones slide back, which would shake.
const WORTHWHILE: f32 = 0.15;

/// When a low obstacle blocks a step, makes the rest of that step over it: up, across and down.
#[derive(Clone, Copy, Debug)]
pub struct StepUp;

impl Processor for StepUp {
    fn priority(&self) -> i32 {
        200
    }

    #[inline(always)]
    fn run(&self, stage: Stage, update: &mut Update) {
        if stage == Stage::AfterMoveStep
            && update.walk.follows_ground()
            && update.character.settings.step_height > 0.0
            && update.walk.level(update.walk.wanted - update.walk.feet).length_squared() > SLOP * SLOP
        {
            climb(&mut update.mover());
        }
    }
}

fn climb(mover: &mut CharacterMover) {
    let before = *mover.walk;
    let rest = |mover: &CharacterMover| before.level(before.wanted - mover.walk.feet);
    for _ in 0..(before.span * CLIMBS_PER_STEP) as u32 {
        let reached = *mover.walk;
        if rest(mover).length_squared() <= SLOP * SLOP || !climb_one(mover, rest(mover)) {
            break;
        }
        // The next stair is measured from this one.
        let level = mover.character.data().state.ground.map_or(0.0, |ground| ground.level);
        mover.walk.base = before.height(mover.walk.feet) + level;
        if rest(mover).length_squared() > SLOP * SLOP {
            mover.slide(Stride { kinematic: rest(mover), dynamic: Vec3::ZERO }, before.time);
            mover.find_ground(TOUCH);
        }
        // Among slanted edges, heading for the goal again and again can add up to more than the step.
        let run = |to: Vec3| before.level(to - before.start).length();
        if run(mover.walk.feet) > run(before.wanted).max(run(reached.feet)) + TOUCH {
            *mover.walk = reached;
            mover.touch(reached.feet);
            mover.find_ground(TOUCH);
            break;
        }
        mover.character.data_mut().is_stepping_up = true;
        mover.publish();
    }
}

/// Tries to make some of `rest` over the nearest step in its way. Changes nothing if that gets no further.
fn climb_one(mover: &mut CharacterMover, rest: Vec3) -> bool {
    let limit = mover.step_limit();
    let step = (0..mover.scratch.contacts.len()).find_map(|index| {
        let contact = mover.scratch.contacts[index];
        let is_floor = mover.walk.is_walkable(contact.normal) && contact.on_face;
        let is_in_the_way = !is_floor && contact.normal.dot(rest) < -GLANCING * rest.length();
        Some((contact, is_in_the_way.then(|| mover.tread(&contact))??))
    });
    let Some((edge, tread)) = step else { return false };
    // Beyond a thin rail lies the floor, which says nothing of the rail's height.
    let top = if tread.height < mover.walk.height(edge.point) - TOUCH { limit } else { tread.height };
    let across = rest.clamp_length_max(mover.walk.narrowest_tread());
    let inward = -mover.walk.level(edge.normal).normalize_or_zero();
    // Rising no higher than the tread gets under lintels. The full height gets past the next stair too.
    step_over(mover, top, across, inward) || top < limit && step_over(mover, limit, across, inward)
}

/// Goes up to a height, across, and down to ground that is within a step; or stays where it is, unless that gets it
/// further `inward`.
fn step_over(mover: &mut CharacterMover, height: f32, across: Vec3, inward: Vec3) -> bool {
    let (blocked, up, limit) = (*mover.walk, mover.walk.capsule.up, mover.step_limit());
    let rise = (height - blocked.height(blocked.feet)).max(0.0) + TOUCH;
    let rise = rise * mover.sweep(up * rise).map_or(1.0, |(share, _)| share);
    (mover.walk.feet, mover.walk.footing) = (blocked.feet + up * rise, None);
    mover.slide(Stride { kinematic: across, dynamic: Vec3::ZERO }, blocked.time);
    mover.walk.footing = blocked.footing;

    let drop = -up * (rise + mover.character.settings().snap_distance + TOUCH);
    let gain = mover.walk.feet - blocked.feet;
    let has_landed = gain.dot(inward) > across.dot(inward) * WORTHWHILE
        && gain.dot(across.normalize()) > SLOP
        && mover.sweep(drop).is_some_and(|(share, contact)| {
            mover.touch(mover.walk.feet + drop * share);
            (contact.on_face && blocked.is_walkable(contact.normal) || blocked.height(contact.point) <= limit)
                && mover.find_ground(TOUCH)
        });
    if !has_landed {
        mover.touch(blocked.feet);
        mover.find_ground(TOUCH);
    }
    has_landed
}
