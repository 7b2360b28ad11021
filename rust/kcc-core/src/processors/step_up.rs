//! Climbing stairs and kerbs.

use glam::Vec3;

use super::{Processor, Stage, Update};
use crate::collision::{SLOP, TOUCH};
use crate::movement::Stride;

/// Stairs that one CCD step may climb. Treads narrower than the radius put several within its reach.
const STAIRS_PER_STEP: f32 = 3.0;

/// When a low obstacle blocks a step, makes the rest of that step over it: up, across and down.
#[derive(Clone, Copy, Debug)]
pub struct StepUp;

impl Processor for StepUp {
    fn priority(&self) -> i32 {
        200
    }

    #[inline]
    fn run(&self, stage: Stage, update: &mut Update) {
        if stage == Stage::AfterMoveStep && update.character.settings.step_height > 0.0 {
            climb(update);
        }
    }
}

fn climb(update: &mut Update) {
    let before = update.walk;
    for _ in 0..(before.span * STAIRS_PER_STEP) as u32 {
        let rest = before.level(before.wanted - update.walk.feet);
        if rest.length_squared() <= SLOP * SLOP || !climb_one(update, rest) {
            break;
        }
        update.character.data_mut().is_stepping_up = true;
        update.publish();
        // The next stair is measured from this one.
        (update.walk.footing, update.walk.start) = (update.character.data().state.ground, update.walk.feet);
    }
    (update.walk.footing, update.walk.start) = (before.footing, before.start);
}

/// Tries to make `rest` over the nearest step in its way. Changes nothing if that gets no further.
fn climb_one(update: &mut Update, rest: Vec3) -> bool {
    let (blocked, up) = (update.walk, update.walk.capsule.up);
    let Some(base) = update.step_base() else { return false };
    let limit = base + update.character.settings.step_height + TOUCH;
    let top = (0..update.scratch.contacts.len()).find_map(|index| {
        let contact = update.scratch.contacts[index];
        if contact.gap > TOUCH || blocked.is_walkable(contact.normal) || contact.normal.dot(rest) >= 0.0 {
            return None;
        }
        // Beyond a thin rail lies the floor, which says nothing of the rail's height.
        let tread = update.tread(&contact, base)?;
        Some(if tread.height < blocked.height(contact.point) - TOUCH { limit } else { tread.height })
    });
    let Some(top) = top else { return false };

    let rise = (top - blocked.height(blocked.feet)).max(0.0) + TOUCH;
    let rise = rise * update.sweep(up * rise).map_or(1.0, |(share, _)| share);
    (update.walk.feet, update.walk.footing) = (blocked.feet + up * rise, None);
    let across = if blocked.span > 1.0 { rest } else { rest.clamp_length_max(update.longest_step()) };
    update.slide(Stride { kinematic: across, dynamic: Vec3::ZERO }, blocked.time);
    update.walk.footing = blocked.footing;

    let drop = -up * (rise + update.character.settings.snap_distance + TOUCH);
    let has_landed = update.sweep(drop).is_some_and(|(share, contact)| {
        update.touch(update.walk.feet + drop * share);
        (contact.on_face && blocked.is_walkable(contact.normal) || blocked.height(contact.point) <= limit)
            && (update.walk.feet - blocked.feet).dot(rest.normalize()) > SLOP
            && update.find_ground(TOUCH)
    });
    if !has_landed {
        update.touch(blocked.feet);
        update.find_ground(TOUCH);
    }
    has_landed
}
