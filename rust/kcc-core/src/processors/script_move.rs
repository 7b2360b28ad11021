//! Moves that the game's own logic makes in the middle of a tick: none, one or several.
//!
//! The first runs the stages up to the kinematic velocity, and the platform's carry. Each travels. `EndMove` runs once,
//! after the logic. Environment takes no part, as the script has its own gravity and walking.

use glam::Vec3;

use super::platforms::settle_base;
use super::sliding::Rules;
use super::travel::Drive;
use super::{Stage, Update};
use crate::character::Phase;
use crate::collision::{SEAM, SLOP, TOUCH};
use crate::data::{Ground, Pass, Surface};
use crate::movement::{Stride, along_ground, bounded};
use crate::settings::{BodyShape, BuiltIns};

/// A surface has stopped a move if it has cost it more than this, in metres. It is above the solver's rounding.
const STOPPED_BY: f32 = 2.0e-5;

impl Update<'_> {
    /// Moves by the dynamic velocity, and takes out of that what the move has run into.
    pub(crate) fn slide(&mut self) {
        if self.character.data().state.is_attached() {
            return;
        }
        let drive = if self.resume_script_moves() {
            let (seconds, own) = (self.character.data().update_delta_time, self.take_late_pushes());
            Drive { seconds, own, movers_have_moved: true, ..Drive::default() }
        } else {
            self.decide_velocities()
        };
        let (rules, state) = (Rules::of(self.character), &mut self.character.data_mut().state);
        // A processor's kinematic velocity moves the character too, for this move alone.
        let velocity = bounded(state.dynamic_velocity + std::mem::take(&mut state.kinematic_velocity));
        let was_on_floor = state.ground.is_some();
        let walked = state.ground.and_then(|ground| rules.stride_on(ground.normal, velocity, drive.seconds));
        state.ground = state.ground.filter(|_| walked.is_some());
        let stride = walked.unwrap_or_else(|| rules.stride_in_air(velocity, drive.seconds));

        self.measure(was_on_floor, |this| {
            let start = this.character.data().state.position;
            this.travel(Drive { stride: Some(stride), ..drive });
            // A processor that has put the character somewhere else has ended the move.
            let is_whole = this.scratch.near.origin == start;
            let wanted = this.walk.unlocked(stride.total() + drive.own + drive.carried);
            let missed = if is_whole { wanted - this.walk.feet } else { Vec3::ZERO };
            this.note_contacts((!was_on_floor).then_some(velocity), |normal, surface| match surface {
                Surface::Floor => velocity.dot(normal) < -SLOP,
                _ => missed.dot(normal) < -STOPPED_BY,
            });
            if walked.is_some() || rules.is_floating {
                this.correct_slide(&rules, stride.total(), drive.own + drive.carried);
            }
        });
        self.settle_velocity(&rules, was_on_floor);
        self.character.progress.phase = Phase::Slid;
    }

    /// Pulls a character that is in the air down to a floor within `snap_distance`, even while it is on its way up.
    pub(crate) fn snap_to_floor(&mut self) {
        let (settings, state) = (&self.character.settings, &self.character.data().state);
        if state.ground.is_some() || state.is_attached() || settings.shape == BodyShape::None {
            return;
        }
        let (drop, velocity) =
            (settings.up_direction * -(settings.snap_distance + TOUCH), state.dynamic_velocity);
        let mut mover = self.mover();
        mover.begin_walk();
        mover.walk.time = 1.0;
        mover.walk.footing =
            Some(Ground { normal: mover.walk.capsule.up, distance: 0.0, level: 0.0, on_edge: false });
        let Some((share, _)) = mover.sweep(drop).filter(|_| mover.walk.follows_ground()) else { return };
        mover.touch(drop * share);
        if mover.find_ground(TOUCH) {
            mover.publish();
            mover.note_hits(false);
            self.character.data_mut().is_snapping_to_ground = true;
            self.note_contacts(Some(velocity), |_, surface| surface != Surface::Floor);
            self.settle_script_base(|_| Vec3::ZERO);
        }
    }

    /// What is left of the move once the game's own logic has returned.
    pub(super) fn end_script_moves(&mut self) {
        if self.character.progress.phase == Phase::Begun && !self.behavior.makes_moves() {
            self.slide();
        }
        if !self.resume_script_moves() {
            self.stay_put();
        }
        self.run(Stage::EndMove);
    }

    /// Gets ready for the stages. Returns whether the script has already made a move in this update.
    fn resume_script_moves(&mut self) -> bool {
        let has_moved = self.character.progress.phase == Phase::Slid;
        if has_moved {
            self.character.progress.phase = Phase::Moving;
            self.collect_processors();
        } else {
            self.prepare_move();
            self.character.data_mut().built_ins.remove(BuiltIns::ENVIRONMENT);
        }
        has_moved
    }

    fn settle_script_base(&mut self, taken: impl Fn(Vec3) -> Vec3) {
        if self.character.pass() != Some(Pass::Render)
            && self.character.data().built_ins.contains(BuiltIns::PLATFORMS)
        {
            settle_base(self, taken);
        }
    }

    /// A character that makes no move is still in the zones round it.
    pub(super) fn stay_put(&mut self) {
        self.note_start();
        // No travel has taken the displacement in, so it is left for the late pushes.
        self.character.progress.applied_delta = Vec3::ZERO;
        self.character.data_mut().real_velocity = Vec3::ZERO;
        if self.character.settings.shape != BodyShape::None {
            let mut mover = self.mover();
            mover.begin_walk();
            mover.walk.time = 1.0;
            mover.touch(Vec3::ZERO);
            mover.note_hits(false);
        }
    }

    /// The solver slides along every wall, and loses the speed that the wall has blocked. Here a move that was nearly
    /// head-on goes back to where it met the wall, and a floating one slides on at its full speed.
    fn correct_slide(&mut self, rules: &Rules, motion: Vec3, shift: Vec3) {
        let wall = self.character.contacts().iter().find(|contact| contact.surface.is_wall());
        let Some(normal) = wall.map(|wall| wall.normal).filter(|normal| normal.dot(motion) < 0.0) else {
            return;
        };
        let (feet, ground) = (self.walk.feet, self.character.data().state.ground);
        let flat = |vector| if rules.is_floating { vector } else { rules.level(vector) };
        let (moved, motion, normal) = (flat(feet - shift), flat(motion), flat(normal));
        let reached = moved.dot(normal) / motion.dot(normal);
        if !(-SEAM..=1.0).contains(&reached) {
            return;
        }
        if rules.stops_at(normal, motion) {
            let (back, up) = (motion * reached.max(0.0) - moved, self.walk.capsule.up);
            let mut mover = self.mover();
            mover.touch(feet + ground.map_or(back, |ground| along_ground(back, ground.normal, up)));
            if mover.find_ground(TOUCH) != ground.is_some() || mover.depth() > SEAM {
                mover.touch(feet);
                mover.find_ground(TOUCH);
            }
            mover.publish();
        } else if rules.is_floating {
            let rest = motion * (1.0 - reached);
            let (direction, slid) = rest.reject_from_normalized(normal).normalize_and_length();
            let stride = Stride { kinematic: Vec3::ZERO, dynamic: direction * (rest.length() - slid) };
            if slid > 0.0 {
                self.travel(Drive { stride: Some(stride), movers_have_moved: true, ..Drive::default() });
            }
        }
    }

    fn settle_velocity(&mut self, rules: &Rules, was_on_floor: bool) {
        let (contacts, data) = (self.character.contacts(), self.character.data());
        let velocity =
            rules.remaining(data.state.dynamic_velocity, contacts, was_on_floor, data.is_grounded());
        let is_on_wall = contacts.iter().any(|contact| contact.surface.is_wall());
        self.character.data_mut().state.dynamic_velocity = velocity;
        self.settle_script_base(
            |carried| if is_on_wall { Vec3::ZERO } else { rules.taken_from_platform(carried) },
        );
        let state = &mut self.character.data_mut().state;
        state.dynamic_velocity = self.walk.unlocked(state.dynamic_velocity);
    }
}
