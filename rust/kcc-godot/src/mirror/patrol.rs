//! Choosing which bodies to look at in a tick, for the changes that the engine does not announce.
//!
//! The budget is fixed, so it goes first to the bodies that are likely to change and to those round the players.

use indexmap::IndexSet;
use kcc_core::World;

use super::{Key, Mirror, Visitor};

/// Bodies whose transform is compared in each tick, in rotation.
const GLANCES: usize = 32;
/// Bodies that are read whole in each tick: in rotation, among the lively ones, and round the characters.
const ROTATION_CHECKS: usize = 4;
const LIVELY_CHECKS: usize = 8;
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
pub(super) struct Patrol {
    /// The bodies whose transform is read in every tick: those that can move, or have lately.
    pub restless: Vec<Key>,
    /// The bodies that have changed before, or are of a kind that does.
    pub lively: IndexSet<Key>,
    players: Beat,
    crowd: Beat,
    next_glance: usize,
    next_check: usize,
    next_lively: usize,
}

/// A round of the bodies near one character after another.
#[derive(Default)]
struct Beat {
    pending: Vec<Key>,
    next_visitor: usize,
}

impl Mirror {
    pub(super) fn patrol(&mut self, visitors: &[Visitor], world: &mut World) {
        self.follow_restless(world);
        self.receive_arrivals(visitors, world);

        let is_few = visitors.len() <= FEW_CHARACTERS;
        let players: Vec<_> = visitors.iter().filter(|one| is_few || one.is_player).copied().collect();
        let mut beats = (std::mem::take(&mut self.patrol.players), std::mem::take(&mut self.patrol.crowd));
        self.walk(&mut beats.0, &players, (players.len() * PLAYER_CHECKS).min(MAX_PLAYER_CHECKS), world);
        self.walk(&mut beats.1, visitors, CROWD_CHECKS, world);
        (self.patrol.players, self.patrol.crowd) = beats;

        for _ in 0..LIVELY_CHECKS.min(self.patrol.lively.len()) {
            let index = advance(&mut self.patrol.next_lively, self.patrol.lively.len());
            if let Some(&key) = self.patrol.lively.get_index(index) {
                self.check_once(key, world);
            }
        }
        for _ in 0..ROTATION_CHECKS.min(self.bodies.len()) {
            let index = advance(&mut self.patrol.next_check, self.bodies.len());
            if let Some((&key, _)) = self.bodies.get_index(index) {
                self.check_once(key, world);
            }
        }
        for _ in 0..GLANCES.min(self.bodies.len()) {
            let index = advance(&mut self.patrol.next_glance, self.bodies.len());
            if self.bodies[index].glance(&self.surroundings, world) {
                self.list(index);
            }
        }
    }

    fn follow_restless(&mut self, world: &mut World) {
        self.patrol.restless.retain(|key| {
            let Some(tracked) = self.bodies.get_mut(key) else { return false };
            if tracked.glance(&self.surroundings, world) {
                let sphere = tracked.sphere();
                self.whereabouts.update(*key, &mut tracked.filed, sphere);
            }
            tracked.is_listed = tracked.is_restless(self.surroundings.clock);
            tracked.is_listed
        });
    }

    /// What is round a character that has been put somewhere may not have been looked at for a long time.
    fn receive_arrivals(&mut self, visitors: &[Visitor], world: &mut World) {
        for visitor in visitors.iter().filter(|visitor| visitor.has_jumped).take(ARRIVALS) {
            let near: Vec<_> = self.whereabouts.near(visitor.center, NEAR).collect();
            for key in near {
                self.check_once(key, world);
            }
        }
    }

    fn walk(&mut self, beat: &mut Beat, visitors: &[Visitor], mut budget: usize, world: &mut World) {
        let mut searches = budget.min(visitors.len());
        while budget > 0 {
            if let Some(key) = beat.pending.pop() {
                budget -= usize::from(self.check_once(key, world));
            } else if searches > 0 {
                searches -= 1;
                let visitor = &visitors[advance(&mut beat.next_visitor, visitors.len())];
                beat.pending.extend(self.whereabouts.near(visitor.center, NEAR));
                // Its own collision exceptions may have changed.
                beat.pending.push(Key::Node(visitor.node));
            } else {
                return;
            }
        }
    }

    /// Checks a body unless it has been checked in this tick. Returns whether it did.
    pub(super) fn check_once(&mut self, key: Key, world: &mut World) -> bool {
        let clock = self.surroundings.clock;
        let index = self.bodies.get_index_of(&key).filter(|&index| self.bodies[index].checked_at != clock);
        index.inspect(|&index| self.check_at(index, world)).is_some()
    }
}

/// Moves a cursor on round a list of some length.
fn advance(cursor: &mut usize, length: usize) -> usize {
    *cursor = (*cursor + 1) % length.max(1);
    *cursor
}
