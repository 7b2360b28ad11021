//! Finding the bodies that have no node, by asking the engine what is round the characters.
//!
//! Both engines miss a one-sided triangle when the centre of the query's shape is behind it. So space is divided into
//! cubes, and a character's cube is probed from each of its corners with a sphere that covers all of it. A character
//! can only run into the front of a triangle, and a plane with a point of a cube in front of it has a corner there too.

use std::borrow::Borrow;
use std::collections::HashMap;

use glam::{IVec3, Vec3};
use godot::prelude::*;
use indexmap::IndexSet;
use kcc_core::BodyId;
use slotmap::SecondaryMap;

use super::Focus;
use super::lookup::{Found, Lookup};
use super::spatial_index::{SpatialIndex, rids_of};

/// The side of a cube, in metres. Godot Physics gives up on a query with more than 2,048 shapes round it.
const CELL: f32 = 8.0;
/// How far a probe looks, in metres: across the cube, and 4 m more for the capsule and its next move.
const PROBE_RADIUS: f32 = 18.0;
/// What a tick may spend on probing known corners again, in bodies that the engine has to pass over.
const BUDGET: i64 = 80;
/// What a query costs by itself, in the same unit.
const QUERY_COST: i64 = 30;
/// A corner is forgotten after between one and two times this many ticks without a character.
const SWEEP_TICKS: u64 = 600;
/// For how many ticks a character that has been put somewhere has all its corners probed. The engine does not show
/// that a node has moved until the end of the frame.
const ARRIVAL_TICKS: u8 = 2;

/// What a character may spend in a tick on the corners of a cube that it has come to, in the unit of [`BUDGET`]. In a
/// dense level the other corners wait for the next ticks.
const ARRIVAL_BUDGET: i64 = 800;

/// A corner's list of known bodies may grow to twice its first length, and this many more.
const EXCLUSION_SLACK: usize = 32;

/// What a run of the probe works with, and what it has found.
pub(super) struct Search<'a> {
    pub lookup: &'a mut Lookup,
    /// The bodies that are known already.
    pub index: &'a mut SpatialIndex,
    pub found: IndexSet<Found>,
}

struct Corner {
    /// The bodies that are known to be here, which the query leaves out.
    seen: Array<Rid>,
    /// How long that list may grow before it is begun afresh, which is how freed bodies leave it.
    limit: usize,
    /// The probe's `generation` when that list was begun.
    generation: u64,
    probed_at: u64,
    is_used: bool,
}

#[derive(Clone, Copy)]
struct Occupancy {
    /// The middle of the cube that a character is in.
    center: Vec3,
    /// How many more ticks of its arrival are to come.
    arriving: u8,
    /// A bit for each corner that has yet to be probed for it.
    due: u8,
}

impl Occupancy {
    fn holds(&self, point: Vec3) -> bool {
        (point - self.center).abs().max_element() <= CELL * 0.5
    }
}

#[derive(Default)]
pub(super) struct Probe {
    corners: HashMap<IVec3, Corner>,
    occupied: SecondaryMap<BodyId, Occupancy>,
    mask: u32,
    /// Counts the times that the corners' lists have gone out of date.
    generation: u64,
    turn: usize,
    player_turn: usize,
    crowd_turn: usize,
    credit: i64,
    clock: u64,
}

impl Probe {
    /// Has every character's surroundings probed afresh in the next run.
    pub fn restart(&mut self) {
        self.corners.clear();
        self.occupied.clear();
    }

    /// A body that was found is no longer known, and has to be found again if it comes back.
    pub fn reset_exclusions(&mut self) {
        self.generation += 1;
    }

    /// Probes where characters are new, and elsewhere in rotation. Returns the characters whose cubes are not done.
    pub fn run<'a>(&mut self, foci: &'a [Focus], search: &mut Search) -> Vec<&'a Focus> {
        let mask = foci.iter().fold(self.mask, |mask, focus| mask | focus.mask);
        if std::mem::replace(&mut self.mask, mask) != mask {
            self.restart();
        }
        self.clock += 1;
        if self.clock.is_multiple_of(SWEEP_TICKS) {
            self.corners.retain(|_, corner| std::mem::take(&mut corner.is_used));
        }

        let waiting = foci.iter().filter(|focus| !self.follow(focus, search)).collect();
        self.credit = (self.credit + BUDGET).min(BUDGET);
        while self.credit > 0 && !foci.is_empty() {
            // The players have every other turn to themselves.
            self.turn += 1;
            let player = self.turn.is_multiple_of(2).then(|| {
                let players: Vec<_> = foci.iter().filter(|focus| focus.is_player).collect();
                (!players.is_empty()).then(|| corner_in_turn(&players, &mut self.player_turn))
            });
            let corner = player.flatten().unwrap_or_else(|| corner_in_turn(foci, &mut self.crowd_turn));
            self.credit -= QUERY_COST + self.probe(corner, search);
        }
        waiting
    }

    /// Returns whether all the corners of the character's cube have been probed.
    fn follow(&mut self, focus: &Focus, search: &mut Search) -> bool {
        let old = self.occupied.get(focus.body).copied().filter(|_| !focus.has_jumped);
        let stays = old.filter(|old| old.holds(focus.center));
        if stays.is_some_and(|old| (old.arriving, old.due) == (0, 0)) {
            return true;
        }
        let (cell, arriving) = (cell_of(focus.center), old.map_or(ARRIVAL_TICKS, |old| old.arriving));
        // One that has walked in from a finished cube has been near the known corners all along.
        let trusts_known = arriving == 0 && old.is_some_and(|old| old.due == 0);
        let mut due = stays.filter(|_| arriving == 0).map_or(u8::MAX, |old| old.due);
        let mut spent = 0;
        for (bit, place) in corners_of(cell).into_iter().enumerate() {
            match self.corners.get_mut(&place) {
                Some(corner) if trusts_known || due & 1 << bit == 0 => corner.is_used = true,
                _ if spent >= ARRIVAL_BUDGET => continue,
                _ => spent += self.probe(place, search),
            }
            due &= !(1 << bit);
        }
        let center = cell.as_vec3() * CELL;
        self.occupied.insert(focus.body, Occupancy { center, arriving: arriving.saturating_sub(1), due });
        due == 0
    }

    /// Probes from a corner, at most once a tick. Returns how many bodies the engine had to pass over.
    fn probe(&mut self, place: IVec3, search: &mut Search) -> i64 {
        let center = (place.as_vec3() - 0.5) * CELL;
        let mut fresh = || Corner {
            seen: rids_of(search.index.near(center, PROBE_RADIUS)),
            limit: usize::MAX,
            generation: self.generation,
            probed_at: 0,
            is_used: true,
        };
        let corner = self.corners.entry(place).or_insert_with(&mut fresh);
        if corner.probed_at == self.clock {
            return 0;
        }
        if corner.generation != self.generation || corner.seen.len() > corner.limit {
            *corner = fresh();
        }
        (corner.probed_at, corner.is_used) = (self.clock, true);
        search.found.extend(search.lookup.in_sphere(center, PROBE_RADIUS, self.mask, &mut corner.seen));
        corner.limit = corner.limit.min(2 * corner.seen.len() + EXCLUSION_SLACK);
        corner.seen.len() as i64
    }
}

/// The next corner in a round of all the corners of some characters.
fn corner_in_turn(foci: &[impl Borrow<Focus>], turn: &mut usize) -> IVec3 {
    *turn += 1;
    let (round, index) = (*turn / foci.len(), *turn % foci.len());
    corners_of(cell_of(foci[index].borrow().center))[(round + index) % 8]
}

/// The origin is in the middle of a cube, so that those who walk a floor at zero stay in one layer of them.
fn cell_of(point: Vec3) -> IVec3 {
    (point / CELL + Vec3::splat(0.5).copysign(point)).as_ivec3()
}

/// Opposite corners follow each other, as between them they see nearly every triangle.
fn corners_of(cell: IVec3) -> [IVec3; 8] {
    [7, 0, 6, 1, 2, 5, 3, 4].map(|bits| cell.saturating_add(IVec3::new(bits & 1, bits >> 1 & 1, bits >> 2)))
}
