//! Following many static bodies that are moved at once, where that is no [origin shift](super::shift).
//!
//! Polling would take seconds to see them all. So one that has jumped has its neighbours compared, and theirs in turn.
//! If a sample shows that much of the level has gone with it, every body is compared.

use kcc_core::World;
use kcc_core::collision::{Bounds, Index};

use super::tracked::Matters;
use super::{Focus, Mirror};

/// Bodies with a gap of up to this many metres between them are neighbours.
const GAP: f32 = 4.0;
/// How many bodies are sampled, and how many of them must have jumped for all to be compared.
const SAMPLE: usize = 32;
const QUORUM: usize = 3;
/// In a level of up to this many bodies, all are compared after any jump.
const SMALL_LEVEL: usize = 256;
/// A body within this many metres of a character's reach keeps its past poses, for the ticks that are simulated again.
const REMEMBERED: f32 = 8.0;

impl Mirror {
    /// Looks for the bodies that have gone with those that have jumped.
    pub(super) fn follow_jumps(&mut self, foci: &[Focus], world: &mut World) {
        if self.common.jumps.is_empty() {
            return;
        }
        let mut places = Index::default();
        foci.iter().for_each(|focus| _ = places.insert((), Some(focus.reach.grown(REMEMBERED))));
        places.settle();
        let matters = |bounds: Bounds| {
            let mut is_near = false;
            places.visit(bounds, |()| is_near = true);
            is_near
        };

        // The index is left as it is until the end, as neighbours are those that were so before the move.
        let (count, mut moved) = (self.bodies.len(), Vec::new());
        let mut jumped = 0;
        for index in (0..SAMPLE.min(count)).map(|turn| spread(turn, count)) {
            self.compare(index, &matters, &mut moved, world);
            jumped += usize::from(self.bodies[index].jumped_at == self.common.clock);
        }
        if jumped >= QUORUM || count <= SMALL_LEVEL {
            (0..count).for_each(|index| self.compare(index, &matters, &mut moved, world));
            self.common.jumps = Vec::new();
        }
        while let Some(bounds) = self.common.jumps.pop() {
            for entry in self.index.within(bounds.grown(GAP)) {
                if let Some(index) = self.bodies.get_index_of(&entry.key) {
                    self.compare(index, &matters, &mut moved, world);
                }
            }
        }
        if !moved.is_empty() {
            self.probe.reset_exclusions();
        }
        moved.into_iter().for_each(|index| self.list(index));
    }

    fn compare(&mut self, index: usize, matters: Matters, moved: &mut Vec<usize>, world: &mut World) {
        let tracked = &mut self.bodies[index];
        if tracked.followed_at != self.common.clock
            && tracked.check_transform(matters, &mut self.common, world)
        {
            moved.push(index);
        }
    }
}

/// Places in a list, spread by the golden ratio so that they do not fall into step with a pattern in it.
fn spread(turn: usize, count: usize) -> usize {
    ((turn as f64 * 0.618_033_988_75).fract() * count as f64) as usize
}
