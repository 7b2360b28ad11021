//! The parts of a CSG tree or a GridMap, which are read all at once.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use glam::Affine3A;
use godot::classes::Shape3D;
use godot::prelude::*;
use kcc_core::collision::{Bounds, Part};

use super::grid_map::{self, Cells};
use super::{Due, Subject};
use crate::engine::convert::Bridged;
use crate::mirror::shapes::Held;
use crate::mirror::source::{Source, bake};

#[derive(Default)]
pub struct Baked {
    pub bounds: Bounds,
    shapes: HashMap<Rid, Held>,
    cells: Cells,
    fingerprint: Option<u64>,
    /// How many ticks apart its fingerprint is taken, and the clock of the next.
    interval: u64,
    next_check: u64,
}

impl Baked {
    pub(super) fn is_large(&self) -> bool {
        self.interval > 1
    }

    pub(super) fn check(&mut self, subject: &mut Subject, due: Due) {
        if due == Due::Poll && subject.common.clock < self.next_check {
            return;
        }
        let mut hasher = DefaultHasher::new();
        match subject.source {
            // The base is made anew by each rebuild, which has no signal.
            Source::Csg(csg) => {
                (csg.get_base(), csg.is_root_shape() && csg.is_using_collision()).hash(&mut hasher)
            }
            Source::Grid(map) => self.interval = grid_map::hash(map, &mut hasher),
            _ => {}
        }
        self.next_check = subject.common.clock + self.interval;
        let old = self.fingerprint.replace(hasher.finish());
        if due != Due::Poll || old != self.fingerprint {
            subject.outcome.is_volatile |= old.is_some();
            self.read(subject);
        }
    }

    pub(super) fn check_within(&mut self, subject: &mut Subject, bounds: Bounds) {
        if matches!(subject.source, Source::Grid(map) if !self.cells.are_same_within(map, bounds)) {
            self.next_check = 0;
            self.check(subject, Due::Poll);
        }
    }

    fn read(&mut self, subject: &mut Subject) {
        let (source, mut shapes, mut parts) = (subject.source, HashMap::new(), Vec::new());
        self.bounds = Bounds::EMPTY;
        let mut add = |shape: &Gd<Shape3D>, transform: Transform3D| {
            let hold = || subject.common.shapes.of_resource(shape, subject.key);
            let reading = &shapes.entry(shape.get_rid()).or_insert_with(hold).reading;
            self.bounds = self.bounds.union(subject.place(reading, transform));
            parts.extend(
                reading.shape.clone().map(|shape| Part { shape, transform: Affine3A::core(transform) }),
            );
        };
        match source {
            Source::Csg(csg) => {
                bake(csg).into_iter().for_each(|shape| add(&shape.upcast(), Transform3D::IDENTITY))
            }
            Source::Grid(map) => self.cells = grid_map::visit_shapes(map, &mut add),
            _ => {}
        }
        self.shapes = shapes;
        subject.world.set_parts(subject.id, parts);
    }
}
