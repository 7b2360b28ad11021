//! Climbing stairs and kerbs.

use glam::Vec3;

use super::{Processor, Stage, Update};
use crate::collision::{SLOP, TOUCH};
use crate::movement::Stride;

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
            && update.walk.footing.is_some()
            && update.character.settings.step_height > 0.0
        {
            climb(update);
        }
    }
}

fn climb(update: &mut Update) {
    let before = update.walk;
    let rest = |update: &Update| before.level(before.wanted - update.walk.feet);
    for _ in 0..(before.span * CLIMBS_PER_STEP) as u32 {
        let reached = update.walk;
        if rest(update).length_squared() <= SLOP * SLOP || !climb_one(update, rest(update)) {
            break;
        }
        // The next stair is measured from this one.
        let level = update.character.data().state.ground.map_or(0.0, |ground| ground.level);
        update.walk.base = before.height(update.walk.feet) + level;
        if rest(update).length_squared() > SLOP * SLOP {
            update.slide(Stride { kinematic: rest(update), dynamic: Vec3::ZERO }, before.time);
            update.find_ground(TOUCH);
        }
        // Among slanted edges, heading for the goal again and again can add up to more than the step.
        let run = |to: Vec3| before.level(to - before.start).length();
        if run(update.walk.feet) > run(before.wanted).max(run(reached.feet)) + TOUCH {
            update.walk = reached;
            update.touch(reached.feet);
            update.find_ground(TOUCH);
            break;
        }
        update.character.data_mut().is_stepping_up = true;
        update.publish();
    }
}

/// Tries to make some of `rest` over the nearest step in its way. Changes nothing if that gets no further.
fn climb_one(update: &mut Update, rest: Vec3) -> bool {
    let limit = update.step_limit();
    let step = (0..update.scratch.contacts.len()).find_map(|index| {
        let contact = update.scratch.contacts[index];
        let is_floor = update.walk.is_walkable(contact.normal) && contact.on_face;
        let is_in_the_way = !is_floor && contact.normal.dot(rest) < -GLANCING * rest.length();
        Some((contact, is_in_the_way.then(|| update.tread(&contact))??))
    });
    let Some((edge, tread)) = step else { return false };
    // Beyond a thin rail lies the floor, which says nothing of the rail's height.
    let top = if tread.height < update.walk.height(edge.point) - TOUCH { limit } else { tread.height };
    let across = rest.clamp_length_max(update.walk.narrowest_tread());
    let inward = -update.walk.level(edge.normal).normalize_or_zero();
    // Rising no higher than the tread gets under lintels. The full height gets past the next stair too.
    step_over(update, top, across, inward) || top < limit && step_over(update, limit, across, inward)
}

/// Goes up to a height, across, and down to ground that is within a step; or stays where it is, unless that gets it
/// further `inward`.
fn step_over(update: &mut Update, height: f32, across: Vec3, inward: Vec3) -> bool {
    let (blocked, up, limit) = (update.walk, update.walk.capsule.up, update.step_limit());
    let rise = (height - blocked.height(blocked.feet)).max(0.0) + TOUCH;
    let rise = rise * update.sweep(up * rise).map_or(1.0, |(share, _)| share);
    (update.walk.feet, update.walk.footing) = (blocked.feet + up * rise, None);
    update.slide(Stride { kinematic: across, dynamic: Vec3::ZERO }, blocked.time);
    update.walk.footing = blocked.footing;

    let drop = -up * (rise + update.character.settings.snap_distance + TOUCH);
    let gain = update.walk.feet - blocked.feet;
    let has_landed = gain.dot(inward) > across.dot(inward) * WORTHWHILE
        && gain.dot(across.normalize()) > SLOP
        && update.sweep(drop).is_some_and(|(share, contact)| {
            update.touch(update.walk.feet + drop * share);
            (contact.on_face && blocked.is_walkable(contact.normal) || blocked.height(contact.point) <= limit)
                && update.find_ground(TOUCH)
        });
    if !has_landed {
        update.touch(blocked.feet);
        update.find_ground(TOUCH);
    }
    has_landed
}
