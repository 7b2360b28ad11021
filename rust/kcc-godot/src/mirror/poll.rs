//! Choosing which bodies to look at in a tick, for the changes that the engine does not announce.
//!
//! The budget is fixed, so it goes first to the bodies that are likely to change and to those round the players.

use glam::Vec3;
use indexmap::IndexSet;
use kcc_core::{BodyId, World};
use slotmap::SecondaryMap;

use super::{Focus, Key, Mirror};

/// Bodies whose transform is compared in each tick, in rotation.
const TRANSFORM_CHECKS: usize = 32;
/// Bodies that are read whole in each tick: in rotation, among the volatile ones, and round the characters.
const ROTATION_CHECKS: usize = 4;
const VOLATILE_CHECKS: usize = 8;
const CROWD_CHECKS: usize = 16;
/// Each player has this many more bodies read round it, up to a limit for them all.
const PLAYER_CHECKS: usize = 16;
const MAX_PLAYER_CHECKS: usize = 128;
/// In a game of up to this many characters, each is looked after like a player.
const FEW_CHARACTERS: usize = 8;
/// The most characters in a tick that have their surroundings read at once, after a spawn or a teleport.
const ARRIVALS: usize = 4;
/// A body within this many metres of a character's centre is near it.
const NEAR: f32 = 2.5;

#[derive(Default)]
pub(super) struct PollSchedule {
    /// The bodies whose transform is read in every tick: those that can move, or have lately.
    pub moving: IndexSet<Key>,
    /// The bodies that have changed before, or are of a kind that does.
    pub volatile: IndexSet<Key>,
    /// Where each character was in the last tick.
    pub centers: SecondaryMap<BodyId, Vec3>,
    players: Rotation,
    crowd: Rotation,
    next_transform: usize,
    next_check: usize,
    next_volatile: usize,
}

/// A round of the bodies near one character after another.
#[derive(Default)]
struct Rotation {
    pending: Vec<Key>,
    next_focus: usize,
}

impl Mirror {
    /// Compares transforms: of the bodies that move, of those that a character has leapt away from, and in rotation.
    pub(super) fn poll_transforms(&mut self, foci: &[Focus], world: &mut World) {
        self.follow_moving(world);
        // A floating origin moves a character together with all that is round it.
        let mut departures = Vec::new();
        for focus in foci {
            let last = self.schedule.centers.insert(focus.body, focus.center);
            departures.extend(last.filter(|last| last.distance_squared(focus.center) > NEAR * NEAR));
        }
        for center in departures.into_iter().take(ARRIVALS) {
            for entry in self.index.near(center, NEAR) {
                self.bodies
                    .get_index_of(&entry.key)
                    .into_iter()
                    .for_each(|index| self.follow_at(index, world));
            }
        }
        for _ in 0..TRANSFORM_CHECKS.min(self.bodies.len()) {
            let index = advance(&mut self.schedule.next_transform, self.bodies.len());
            self.follow_at(index, world);
        }
    }

    /// Reads bodies whole: round the characters, among the volatile ones, and in rotation.
    pub(super) fn poll(&mut self, foci: &[Focus], world: &mut World) {
        self.check_arrivals(foci, world);

        let is_few = foci.len() <= FEW_CHARACTERS;
        let players: Vec<_> = foci.iter().filter(|one| is_few || one.is_player).copied().collect();
        let mut rotations =
            (std::mem::take(&mut self.schedule.players), std::mem::take(&mut self.schedule.crowd));
        self.check_near(
            &mut rotations.0,
            &players,
            (players.len() * PLAYER_CHECKS).min(MAX_PLAYER_CHECKS),
            world,
        );
        self.check_near(&mut rotations.1, foci, CROWD_CHECKS, world);
        (self.schedule.players, self.schedule.crowd) = rotations;

        for _ in 0..VOLATILE_CHECKS.min(self.schedule.volatile.len()) {
            let index = advance(&mut self.schedule.next_volatile, self.schedule.volatile.len());
            if let Some(&key) = self.schedule.volatile.get_index(index) {
                self.check_once(key, world);
            }
        }
        for _ in 0..ROTATION_CHECKS.min(self.bodies.len()) {
            let index = advance(&mut self.schedule.next_check, self.bodies.len());
            if let Some((&key, _)) = self.bodies.get_index(index) {
                self.check_once(key, world);
            }
        }
        self.scout_all(foci, &players, world);
    }

    fn follow_at(&mut self, index: usize, world: &mut World) {
        if self.bodies[index].check_transform(&|_| true, &mut self.common, world) {
            self.list(index);
        }
    }

    pub(super) fn follow_moving(&mut self, world: &mut World) {
        self.schedule.moving.retain(|key| {
            let Some(tracked) = self.bodies.get_mut(key) else { return false };
            if tracked.check_transform(&|_| true, &mut self.common, world) {
                let bounds = tracked.bounds();
                self.index.update(*key, tracked.rid, &mut tracked.indexed, bounds);
            }
            tracked.is_listed = tracked.is_moving(self.common.clock);
            tracked.is_listed
        });
    }

    /// What is round a character that has been put somewhere may not have been looked at for a long time.
    fn check_arrivals(&mut self, foci: &[Focus], world: &mut World) {
        let limit = if self.unchecked > 0 { foci.len() } else { ARRIVALS };
        for focus in foci.iter().filter(|focus| focus.has_jumped).take(limit) {
            for entry in self.index.near(focus.center, NEAR) {
                self.check_once(entry.key, world);
            }
        }
    }

    fn check_near(&mut self, rotation: &mut Rotation, foci: &[Focus], mut budget: usize, world: &mut World) {
        let mut searches = budget.min(foci.len());
        while budget > 0 {
            if let Some(key) = rotation.pending.pop() {
                budget -= usize::from(self.check_once(key, world));
            } else if searches > 0 {
                searches -= 1;
                let focus = &foci[advance(&mut rotation.next_focus, foci.len())];
                rotation.pending.extend(self.index.near(focus.center, NEAR).map(|entry| entry.key));
                // Its own collision exceptions may have changed.
                rotation.pending.push(Key::Node(focus.node));
                if self.intricate > 0 {
                    self.scout(focus, world);
                }
            } else {
                return;
            }
        }
    }

    /// Checks a body unless it has been checked in this tick. Returns whether it did.
    pub(super) fn check_once(&mut self, key: Key, world: &mut World) -> bool {
        let clock = self.common.clock;
        let index = self.bodies.get_index_of(&key).filter(|&index| self.bodies[index].checked_at != clock);
        index.inspect(|&index| self.check_at(index, world)).is_some()
    }
}

/// Moves a cursor on round a list of some length.
fn advance(cursor: &mut usize, length: usize) -> usize {
    *cursor = (*cursor + 1) % length.max(1);
    *cursor
}
