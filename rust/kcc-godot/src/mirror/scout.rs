//! Following the intricate bodies where characters are: those with a server's shapes, or too many for one check.
//!
//! Terrain addons make such bodies, and change them round the player with no signal. So the shapes within a character's
//! reach are checked, and the engine is asked for any other that has come there.

use godot::prelude::*;
use kcc_core::World;

use super::{Focus, Mirror};

/// The most players in a tick whose surroundings are scouted as a matter of course. Any more take turns.
const MAX_PLAYERS: usize = 64;

impl Mirror {
    /// Scouts round the players, and round any character that might fall.
    pub(super) fn scout_all(&mut self, foci: &[Focus], players: &[Focus], world: &mut World) {
        if self.intricate > 0 {
            let first = self.common.clock as usize * MAX_PLAYERS % players.len().max(1);
            let turn = players.iter().cycle().skip(first).take(MAX_PLAYERS.min(players.len()));
            let at_risk = foci.iter().filter(|focus| focus.is_airborne || focus.has_jumped);
            turn.chain(at_risk).for_each(|focus| self.scout(focus, world));
        }
        while !self.common.losses.is_empty() {
            let losses = std::mem::take(&mut self.common.losses);
            let is_near = |focus: &&Focus| losses.iter().any(|loss| loss.intersects(focus.reach));
            foci.iter().filter(is_near).for_each(|focus| self.scout(focus, world));
        }
    }

    /// Scouts round one character, unless that has been done in this tick.
    pub(super) fn scout(&mut self, focus: &Focus, world: &mut World) {
        if self.scouted_at.insert(focus.body, self.common.clock) != Some(self.common.clock) {
            self.scout_now(focus, world);
        }
    }

    pub(super) fn scout_now(&mut self, focus: &Focus, world: &mut World) {
        let mut known: Array<Rid> = self.rids.rid(focus.body).into_iter().collect();
        for entry in self.index.within(focus.reach) {
            if self.bodies.get(&entry.key).is_some_and(|tracked| tracked.parts.is_intricate()) {
                self.check_once(entry.key, world);
                let Some((index, _, tracked)) = self.bodies.get_full_mut(&entry.key) else { continue };
                tracked.check_within(focus.reach, &mut self.common, world);
                self.list(index);
                if self.bodies[index].parts.may_surprise() {
                    continue;
                }
            }
            known.extend(entry.rid);
        }
        for hit in self.common.lookup.in_box(focus.reach, focus.mask, &mut known) {
            self.admit(hit, world);
        }
    }
}
