//! Finding the bodies that have no node, by asking the engine what is round the characters.

use glam::{IVec3, Vec3};
use godot::classes::{BoxShape3D, PhysicsServer3D, PhysicsShapeQueryParameters3D};
use godot::prelude::*;
use indexmap::IndexMap;
use kcc_core::collision::CrowdMember;

use crate::convert::Bridged;

/// The side of the cells that space is divided into, in metres.
const CELL: f32 = 24.0;
/// How far a probe looks beyond its cell, in metres, so that a body is known before a character reaches it.
const MARGIN: f32 = 10.0;
/// Jolt gives a result for each triangle, so a query is repeated until it finds nothing new.
const RESULTS_PER_QUERY: i32 = 64;
/// What a tick may spend on probing known cells again, in bodies that the engine has to pass over.
const BUDGET: i64 = 100;
/// What a query costs by itself, in the same unit.
const QUERY_COST: i64 = 50;
/// Every so many ticks, the cells that no character is in are forgotten.
const SWEEP_TICKS: u32 = 600;

#[derive(Default)]
struct Cell {
    /// The bodies that have been found here, which the next query leaves out.
    seen: Array<Rid>,
    is_occupied: bool,
}

pub struct Probe {
    space: Rid,
    query: Gd<PhysicsShapeQueryParameters3D>,
    cells: IndexMap<IVec3, Cell>,
    /// Each character's cell in the last tick, which spares most of them a lookup.
    last_cells: Vec<IVec3>,
    mask: u32,
    next_cell: usize,
    credit: i64,
    ticks: u32,
}

impl Probe {
    pub fn new(space: Rid) -> Self {
        let (mut shape, mut query) = (BoxShape3D::new_gd(), PhysicsShapeQueryParameters3D::new_gd());
        shape.set_size(Vector3::splat(CELL + 2.0 * MARGIN));
        query.set_shape(&shape);
        Self {
            space,
            query,
            cells: IndexMap::new(),
            last_cells: Vec::new(),
            mask: 0,
            next_cell: 0,
            credit: 0,
            ticks: 0,
        }
    }

    /// Forgets what has been found, so that every character's cell is probed in the next run.
    pub fn restart(&mut self) {
        self.cells.clear();
        self.last_cells.clear();
    }

    /// Probes each cell that a character has just entered, and the others in rotation. Returns the bodies that are new
    /// to their cell, with their tags.
    pub fn run(&mut self, crowd: &[CrowdMember]) -> Vec<(Rid, u64)> {
        let mask = crowd.iter().fold(self.mask, |mask, member| mask | member.mask);
        if std::mem::replace(&mut self.mask, mask) != mask {
            self.query.set_collision_mask(mask);
            self.restart();
        }
        self.ticks += 1;
        if self.ticks.is_multiple_of(SWEEP_TICKS) {
            self.cells.retain(|_, cell| std::mem::take(&mut cell.is_occupied));
            self.last_cells.clear();
        }

        let mut found = Vec::new();
        self.last_cells.resize(crowd.len(), IVec3::MIN);
        for (index, member) in crowd.iter().enumerate() {
            let place = (member.feet / CELL + Vec3::splat(0.5).copysign(member.feet)).as_ivec3();
            if std::mem::replace(&mut self.last_cells[index], place) != place {
                let (known, entry) = (self.cells.len(), self.cells.entry(place));
                let slot = entry.index();
                entry.or_default().is_occupied = true;
                if slot == known {
                    self.probe(slot, &mut found);
                }
            }
        }
        self.credit = (self.credit + BUDGET).min(BUDGET);
        for _ in 0..self.cells.len() {
            if self.credit > 0 {
                self.next_cell = (self.next_cell + 1) % self.cells.len();
                self.probe(self.next_cell, &mut found);
                self.credit -= QUERY_COST + self.cells[self.next_cell].seen.len() as i64;
            }
        }
        found
    }

    fn probe(&mut self, slot: usize, found: &mut Vec<(Rid, u64)>) {
        let state = PhysicsServer3D::singleton().space_get_direct_state(self.space);
        let (Some(mut state), Some((place, cell))) = (state, self.cells.get_index_mut(slot)) else { return };
        self.query.set_transform(Transform3D::IDENTITY.translated((place.as_vec3() * CELL).engine()));
        loop {
            self.query.set_exclude(&cell.seen);
            let hits = state.intersect_shape_ex(&self.query).max_results(RESULTS_PER_QUERY).done();
            let first = found.len();
            for hit in hits.iter_shared() {
                let rid = hit.get_or_nil("rid").try_to().unwrap_or(Rid::Invalid);
                if found[first..].iter().all(|known| known.0 != rid) {
                    cell.seen.push(rid);
                    found.push((rid, hit.get_or_nil("collider_id").try_to::<i64>().unwrap_or(0) as u64));
                }
            }
            if hits.len() < RESULTS_PER_QUERY as usize {
                return;
            }
        }
    }
}
