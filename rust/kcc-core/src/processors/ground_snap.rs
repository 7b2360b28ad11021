//! Staying on the ground at crests and on the way down.

use super::update::CharacterMover;
use super::{Processor, Stage, Update};
use crate::collision::{SEAM, SLOP, Source, TOUCH};
use crate::movement::Movable;

/// A walker that something steep holds this little above the floor is still on it, in metres.
const HOVER: f32 = 0.02;
/// A drop that slides a contact sideways by less than this leaves it accurate to 0.04 mm, in metres.
const SMALL_SLIDE: f32 = 0.005;

/// Pulls a character that set out along the ground back down to it.
#[derive(Clone, Copy, Debug)]
pub struct GroundSnap;

impl Processor for GroundSnap {
    fn priority(&self) -> i32 {
        100
    }

    #[inline(always)]
    fn run(&self, stage: Stage, update: &mut Update) {
        let is_down = || update.character.data().state.ground.is_some_and(|ground| ground.distance == 0.0);
        if stage == Stage::AfterMoveStep && update.walk.follows_ground() && !is_down() {
            snap(&mut update.mover());
        }
    }
}

fn snap(mover: &mut CharacterMover) {
    let (walk, up) = (*mover.walk, mover.walk.capsule.up);
    // Height gained in this very step can always be given back, or every crest would be a ramp.
    let reach = mover.character.settings().snap_distance * walk.span
        + walk.height(walk.feet - walk.start).max(0.0)
        + TOUCH;
    if let Some(drop) = short_drop(mover).filter(|&drop| drop <= reach) {
        mover.nudge(-up * drop);
    } else if let Some(drop) = long_drop(mover, reach + SEAM) {
        mover.touch(walk.feet - up * drop);
    } else {
        return;
    }
    if mover.find_ground(HOVER) {
        mover.character.data_mut().is_snapping_to_ground |= walk.height(walk.feet - mover.walk.feet) > SLOP;
        mover.publish();
    } else {
        mover.touch(walk.feet);
        mover.find_ground(TOUCH);
    }
}

/// The drop to whatever is within reach below. From one stair's edge to another's, the reach grows with the
/// distance run, as a fast walker passes several stairs in one step.
fn long_drop(mover: &mut CharacterMover, reach: f32) -> Option<f32> {
    let walk = &mover.walk;
    let is_on_edge = walk.footing.is_some_and(|ground| ground.on_edge);
    let depth = reach + if is_on_edge { walk.level(walk.feet - walk.start).length() } else { 0.0 };
    let (share, contact) = mover.sweep(mover.walk.capsule.up * -depth)?;
    Some(depth * share).filter(|&drop| drop <= reach || !contact.on_face)
}

/// The drop to the floor, if the contacts at hand tell it well enough. On rolling ground they nearly always do.
fn short_drop(mover: &CharacterMover) -> Option<f32> {
    let walk = &mover.walk;
    let below = mover
        .scratch
        .contacts
        .iter()
        .filter(|contact| contact.source != Source::Trigger && walk.height(contact.normal) > SEAM);
    let drops = below.map(|contact| (contact.gap.max(0.0) / walk.height(contact.normal), contact.normal));
    let (drop, normal) = drops.reduce(|best, next| if next.0 < best.0 { next } else { best })?;
    let is_known = drop <= mover.contact_range() && drop * walk.level(normal).length() <= SMALL_SLIDE;
    (is_known && walk.is_walkable(normal)).then_some(drop)
}
