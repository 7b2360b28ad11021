//! Where values cross between an entity's node and its state.

use std::cell::{Cell, RefCell};

use glam::{Affine3A, Mat3, Vec3};
use godot::classes::node::ProcessMode;
use godot::prelude::*;
use kcc_core::Tick;
use kcc_core::data::{Key, Shared, Value, runs};
use kcc_core::entity::Role;

use super::{EntityBinding, Needs};
use crate::engine::convert::Bridged;

/// A basis with no larger a determinant than this is flat.
const FLAT: f32 = 1.0e-12;

/// What the node is known to have.
#[derive(Default)]
pub(super) struct Shown {
    local: Cell<Option<Transform3D>>,
    /// Its global transform when its parent was last read. One call then says that neither has changed.
    global: Cell<Option<Transform3D>>,
    /// The origin shifts that were written to its own position, which are no part of its state.
    shifted: Cell<Vec3>,
    variables: RefCell<Shared<(Key, Value)>>,
    /// Those variables as they were at the last look for writes.
    checked: RefCell<Shared<(Key, Value)>>,
    /// While it is out of the game: whether it was visible, and its process mode.
    hidden: Cell<Option<(bool, ProcessMode)>>,
}

impl Shown {
    pub fn forget(&self) {
        self.local.take();
        self.global.take();
        self.shifted.take();
    }
}

impl EntityBinding {
    /// Whether it has a node whose transform and script are its state's to decide, as a rigid body's are not.
    fn has_own_node(&self) -> bool {
        self.has_node() && self.rigid.is_none()
    }

    /// Takes in a write to the transform, or undoes it if `counts` is false. Returns whether there was one.
    pub(super) fn read_transform(&self, counts: bool) -> bool {
        if !self.has_own_node() {
            return false;
        }
        let local = self.node.get_transform();
        let known = self.shown.local.replace(Some(local));
        if known == Some(local) {
            return false;
        }
        if counts {
            let transform = Affine3A::from_translation(-self.shown.shifted.get()) * Affine3A::core(local);
            let outcome = self.entity.borrow_mut().state.set_transform(transform);
            outcome
                .unwrap_or_else(|error| self.log.error("transform", format!("{error}. The write is lost.")));
        } else if known.is_some() {
            self.warn_of_write("its transform");
        }
        // Every peer goes on from the bits that the state gives.
        self.write_transform();
        self.note_moved();
        known.is_some()
    }

    /// The same, and also notes where the parent is in a tick.
    pub(super) fn read_place(&self, tick: Tick, counts: bool) -> bool {
        if !self.has_node() || self.entity.borrow().spawn().is_some() {
            return self.read_transform(counts);
        }
        if self.shown.global.get() == Some(self.node.get_global_transform()) {
            return false;
        }
        let is_written = self.read_transform(counts);
        if self.has_node() {
            let parent = self.node.get_parent_node_3d().map(|parent| parent.get_global_transform());
            let frame = Affine3A::core(parent.unwrap_or_default())
                * Affine3A::from_translation(self.shown.shifted.get());
            self.entity.borrow_mut().set_frame(tick, frame);
            self.shown.global.set(Some(self.node.get_global_transform()));
            self.note_moved();
        }
        is_written
    }

    /// Gives the node the state's transform.
    pub(super) fn write_transform(&self) {
        let transform = self.entity.borrow().state.transform();
        self.show_transform(transform);
    }

    pub(super) fn show_transform(&self, mut transform: Affine3A) {
        transform.translation += glam::Vec3A::from(self.shown.shifted.get());
        let local = transform.engine();
        if !self.has_own_node() || self.shown.local.replace(Some(local)) == Some(local) {
            return;
        }
        self.shown.global.take();
        self.note_moved();
        let mut node = self.node.clone();
        // The engine takes a basis apart with one sign for all of its scale, and finds no rotation in a flat one. The
        // next write to the node's scale would then turn it.
        let (volume, signs) = (local.basis.determinant(), || Vec3::core(node.get_scale()).signum());
        if volume > FLAT || (volume < -FLAT && signs() == Vec3::NEG_ONE) {
            return node.set_transform(local);
        }
        let (rotation, scale) = if volume < -FLAT {
            let (scale, rotation, _) = transform.to_scale_rotation_translation();
            (rotation, scale)
        } else {
            self.entity.borrow().state.rotation_and_scale()
        };
        let mut flips = signs() * scale.signum();
        flips[scale.abs().min_position()] *= flips.element_product();
        let axes = Mat3::from_quat(rotation) * Mat3::from_diagonal(flips);
        node.set_transform(Transform3D::new(axes.engine(), local.origin));
        node.set_scale((scale * flips).engine());
        self.shown.local.set(Some(node.get_transform()));
    }

    /// Makes the node match the state, whatever has been written to it.
    pub(super) fn show_state(&self) {
        if self.has_own_node() {
            self.shown.local.set(Some(self.node.get_transform()));
            self.write_transform();
            self.write_variables(true);
            if self.entity.borrow().is_present() {
                self.write_presence();
            }
        }
    }

    /// Takes the script's variables into the state.
    pub(super) fn read_variables(&self) {
        if self.has_own_node() {
            self.script().save(|entries| self.entity.borrow_mut().state.set_entries(entries));
            self.note_variables();
        }
    }

    /// Notes that the node has the state's variables. Returns whether those are new to it.
    fn note_variables(&self) -> bool {
        let (entity, mut shown) = (self.entity.borrow(), self.shown.variables.borrow_mut());
        let is_news = *shown != entity.state.variables;
        if is_news {
            shown.clone_from(&entity.state.variables);
            self.needs.set(Needs::Rereading);
        }
        is_news
    }

    /// Gives the script the state's variables.
    pub(super) fn write_variables(&self, overwrites: bool) {
        if self.has_own_node() && (self.note_variables() || overwrites) {
            let (script, variables) = (self.script(), self.shown.variables.borrow().clone());
            if overwrites {
                script.properties.invalidate();
            }
            script.load(&variables);
        }
    }

    /// Undoes what scripts have written to the variables of an entity that this machine does not simulate.
    pub(super) fn undo_variables(&self) {
        if !self.has_node() {
            return;
        }
        let (shown, script, mut written) = (self.shown.variables.borrow().clone(), self.script(), None);
        script.save(|entries| {
            let known = runs::entries_at(&shown, entries[0].0);
            written = written.or((!known.is_empty() && known != entries).then_some(entries[0].0));
            Ok(())
        });
        // A property may round a blended value, which then reads back differently.
        let is_steady = self.shown.checked.replace(shown.clone()) == shown;
        if let Some(key) = written {
            script.load(&shown);
            if is_steady {
                self.warn_of_write(&format!("\"{}\"", script.variable_name(key).unwrap_or_default()));
            }
        }
    }

    /// A resimulation's write to an entity that sits it out is no mistake.
    pub(super) fn warn_of_write(&self, what: &str) {
        if self.entity.borrow().role() == Role::Interpolated {
            let advice = "Change it on the server alone, or have this client predict it with `prediction`.";
            self.log.warn_once(
                "write",
                format!("a write to {what} is undone, as this client only shows it. {advice}"),
            );
        }
    }

    /// Hides and stops a node that is out of the game, or brings it back.
    pub(super) fn write_presence(&self) {
        let is_present = self.entity.borrow().is_present();
        if !self.has_node() || is_present == self.shown.hidden.get().is_none() {
            return;
        }
        let mut node = self.node.clone();
        let kept = (!is_present).then(|| (node.is_visible(), node.get_process_mode()));
        let (is_visible, mode) = self.shown.hidden.replace(kept).unwrap_or((false, ProcessMode::DISABLED));
        self.needs.set(Needs::Rereading);
        node.set_process_mode(mode);
        if self.has_node() {
            node.set_visible(is_visible);
        }
    }

    /// Follows an origin shift. A spawned entity goes along whether or not the game has moved it.
    pub fn follow_shift(&self, offset: Vec3, origin: glam::DVec3) {
        self.entity.borrow_mut().shift(offset, origin);
        self.shown.global.take();
        self.touch();
        if let Some(rigid) = self.rigid.as_ref().filter(|_| self.has_node()) {
            return self.shift_body(rigid, offset);
        }
        let Some(known) = self.shown.local.get().filter(|_| self.has_node()) else { return };
        let local = self.node.get_transform();
        if self.entity.borrow().spawn().is_some() {
            self.shown.local.set(Some(local));
            return self.write_transform();
        }
        let step = Vec3::core(local.origin - known.origin);
        let basis =
            self.node.get_parent_node_3d().map_or(Basis::IDENTITY, |parent| parent.get_global_basis());
        if Vec3::core(basis * step.engine()).distance(offset) < offset.length() * 0.5 {
            self.shown.shifted.set(self.shown.shifted.get() + step);
            self.shown.local.set(Some(local));
        }
    }
}
