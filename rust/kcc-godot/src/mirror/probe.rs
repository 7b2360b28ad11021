//! Finding the bodies that have no node, by asking the engine what is round the characters.
//!
//! Both engines miss a one-sided triangle when the centre of the query's shape is behind it. So space is divided into
//! cubes, and a character's cube is probed from each of its corners with a sphere that covers all of it. A character
//! can only run into the front of a triangle, and a plane with a point of a cube in front of it has a corner there too.

use std::borrow::Borrow;
use std::collections::HashMap;

use glam::{IVec3, Vec3};
use godot::classes::{
    Engine, PhysicsRayQueryParameters3D, PhysicsServer3D, PhysicsShapeQueryParameters3D, SphereShape3D,
};
use godot::prelude::*;
use kcc_core::BodyId;
use slotmap::SecondaryMap;

use super::Focus;
use crate::engine::convert::Bridged;
use crate::engine::physics_thread;

/// The side of a cube, in metres. Godot Physics gives up on a query with more than 2,048 shapes round it.
const CELL: f32 = 8.0;
/// How far a probe looks, in metres: across the cube, and 4 m more for the capsule and its next move.
pub const PROBE_RADIUS: f32 = 18.0;
/// Jolt gives a result for each triangle, so a query is repeated until it finds nothing new.
const RESULTS_PER_QUERY: i32 = 32;
/// What a tick may spend on probing known corners again, in bodies that the engine has to pass over.
const BUDGET: i64 = 80;
/// What a query costs by itself, in the same unit.
const QUERY_COST: i64 = 30;
/// A corner is forgotten after between one and two times this many ticks without a character.
const SWEEP_TICKS: u64 = 600;
/// For how many ticks a character that has been put somewhere has all its corners probed. Godot Physics may not show
/// a new body until it has stepped.
const ARRIVAL_TICKS: u8 = 2;

/// A corner's list of known bodies may grow to twice its first length, and this many more.
const EXCLUSION_SLACK: usize = 32;

/// A body that a probe has found, and the tag of the object attached to it.
pub type Found = (Rid, u64);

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
}

impl Occupancy {
    fn holds(&self, point: Vec3) -> bool {
        (point - self.center).abs().max_element() <= CELL * 0.5
    }
}

pub struct Probe {
    space: Rid,
    query: Gd<PhysicsShapeQueryParameters3D>,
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
    pub fn new(space: Rid) -> Self {
        let (mut shape, mut query) = (SphereShape3D::new_gd(), PhysicsShapeQueryParameters3D::new_gd());
        shape.set_radius(PROBE_RADIUS);
        query.set_shape(&shape);
        let (corners, occupied) = Default::default();
        Self {
            space,
            query,
            corners,
            occupied,
            mask: 0,
            generation: 0,
            turn: 0,
            player_turn: 0,
            crowd_turn: 0,
            credit: 0,
            clock: 0,
        }
    }

    /// Has every character's surroundings probed afresh in the next run.
    pub fn restart(&mut self) {
        self.corners.clear();
        self.occupied.clear();
    }

    /// A body that was found is no longer known, and has to be found again if it comes back.
    pub fn reset_exclusions(&mut self) {
        self.generation += 1;
    }

    /// Probes where characters are new, and elsewhere in rotation. `known` lists the bodies that are already known
    /// within [`PROBE_RADIUS`] of a point.
    pub fn run(&mut self, foci: &[Focus], known: &dyn Fn(Vec3) -> Array<Rid>) -> Vec<Found> {
        let mask = foci.iter().fold(self.mask, |mask, focus| mask | focus.mask);
        if std::mem::replace(&mut self.mask, mask) != mask {
            self.query.set_collision_mask(mask);
            self.restart();
        }
        self.clock += 1;
        if self.clock.is_multiple_of(SWEEP_TICKS) {
            self.corners.retain(|_, corner| std::mem::take(&mut corner.is_used));
        }

        let mut found = Vec::new();
        foci.iter().for_each(|focus| self.follow(focus, known, &mut found));
        self.credit = (self.credit + BUDGET).min(BUDGET);
        while self.credit > 0 && !foci.is_empty() {
            // The players have every other turn to themselves.
            self.turn += 1;
            let player = self.turn.is_multiple_of(2).then(|| {
                let players: Vec<_> = foci.iter().filter(|focus| focus.is_player).collect();
                (!players.is_empty()).then(|| corner_in_turn(&players, &mut self.player_turn))
            });
            let corner = player.flatten().unwrap_or_else(|| corner_in_turn(foci, &mut self.crowd_turn));
            self.credit -= QUERY_COST + self.probe(corner, known, &mut found);
        }
        found
    }

    /// With physics on its own thread, a getter first runs the commands that are queued. The direct states of bodies
    /// and spaces do not, and would show bodies that are already freed and miss new ones.
    pub fn catch_up(&self) {
        PhysicsServer3D::singleton().space_is_active(self.space);
    }

    /// The first body along a ray, if the engine can be asked just now.
    pub fn cast(&self, [from, to]: [Vec3; 2], mask: u32, asker: Rid) -> Option<Found> {
        if physics_thread::is_on() && !Engine::singleton().is_in_physics_frame() || from == to {
            return None;
        }
        self.catch_up();
        let mut ray = PhysicsRayQueryParameters3D::create(from.engine(), to.engine())?;
        ray.set_collision_mask(mask);
        ray.set_exclude(&array![asker]);
        let hit = PhysicsServer3D::singleton().space_get_direct_state(self.space)?.intersect_ray(&ray);
        (!hit.is_empty()).then(|| found_in(&hit))
    }

    fn follow(&mut self, focus: &Focus, known: &dyn Fn(Vec3) -> Array<Rid>, found: &mut Vec<Found>) {
        let arriving = match self.occupied.get(focus.body) {
            Some(stay) if !focus.has_jumped && stay.arriving == 0 && stay.holds(focus.center) => return,
            Some(stay) if !focus.has_jumped => stay.arriving,
            _ => ARRIVAL_TICKS,
        };
        let cell = cell_of(focus.center);
        self.occupied.insert(
            focus.body,
            Occupancy { center: cell.as_vec3() * CELL, arriving: arriving.saturating_sub(1) },
        );
        for place in corners_of(cell) {
            match self.corners.get_mut(&place) {
                Some(corner) if arriving == 0 => corner.is_used = true,
                _ => drop(self.probe(place, known, found)),
            }
        }
    }

    /// Probes from a corner, at most once a tick. Returns how many bodies the engine had to pass over.
    fn probe(&mut self, place: IVec3, known: &dyn Fn(Vec3) -> Array<Rid>, found: &mut Vec<Found>) -> i64 {
        let center = (place.as_vec3() - 0.5) * CELL;
        let fresh = || Corner {
            seen: known(center),
            limit: usize::MAX,
            generation: self.generation,
            probed_at: 0,
            is_used: true,
        };
        let corner = self.corners.entry(place).or_insert_with(fresh);
        if corner.probed_at == self.clock {
            return 0;
        }
        if corner.generation != self.generation || corner.seen.len() > corner.limit {
            *corner = fresh();
        }
        (corner.probed_at, corner.is_used) = (self.clock, true);
        let Some(mut state) = PhysicsServer3D::singleton().space_get_direct_state(self.space) else {
            return 0;
        };
        self.query.set_transform(Transform3D::IDENTITY.translated(center.engine()));
        loop {
            self.query.set_exclude(&corner.seen);
            let hits = state.intersect_shape_ex(&self.query).max_results(RESULTS_PER_QUERY).done();
            let first = found.len();
            for hit in hits.iter_shared() {
                let find = found_in(&hit);
                if !found[first..].contains(&find) {
                    corner.seen.push(find.0);
                    found.push(find);
                }
            }
            if hits.len() < RESULTS_PER_QUERY as usize {
                corner.limit = corner.limit.min(2 * corner.seen.len() + EXCLUSION_SLACK);
                return corner.seen.len() as i64;
            }
        }
    }
}

fn found_in(hit: &VarDictionary) -> Found {
    let tag = hit.get_or_nil("collider_id").try_to::<i64>().unwrap_or(0);
    (hit.get_or_nil("rid").try_to().unwrap_or(Rid::Invalid), tag as u64)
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
