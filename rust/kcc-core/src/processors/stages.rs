//! The move and the finish of an update, as the list of their stages.

use glam::Vec3;

use super::travel::Drive;
use super::{Environment, Stage, Update};
use crate::character::Phase;
use crate::data::{EventKind, External, Pass};
use crate::settings::{BodyShape, BuiltIns};
use crate::values::MAX_MAGNITUDE;

impl Update<'_> {
    /// Takes in what the game's own logic has changed, works out the velocities, and moves. Where that logic makes the
    /// moves, this only ends them.
    pub(crate) fn run_move(&mut self) {
        if self.stays_seated() {
            self.sit();
        } else if self.character.moved_by_script() || self.character.progress.phase == Phase::Slid {
            self.end_script_moves();
        } else {
            self.prepare_move();
            match self.sleep_key() {
                None => self.run_stages(),
                Some(key) if self.sleep_through(&key) => self.note_start(),
                Some(key) => {
                    self.run_stages();
                    self.fall_asleep(key);
                }
            }
        }
        self.character.progress.phase = Phase::Moved;
    }

    /// Enters and exits what the move has touched and left, and honours the pushes that those give.
    pub(crate) fn finish(&mut self) {
        self.behavior.after_move(self);
        self.interact();
        let mut delta = self.take_late_pushes();
        if self.world.has_soft_pushes() {
            delta += self.soft_push();
        }
        let (is_fixed, is_attached) =
            (self.character.pass() != Some(Pass::Render), self.character.data().state.is_attached());
        if delta != Vec3::ZERO && !is_attached {
            if self.processors.is_empty() {
                self.collect_processors();
            }
            self.travel(Drive { own: delta, ..Drive::default() });
        }
        self.forget_ended_processors();
        if is_fixed && is_attached {
            self.character.follow_seat(self.world);
        } else if is_fixed && self.character.progress.base.is_in_use {
            self.character.finish_base(self.world);
        }

        let (start, state) = (self.character.progress.move_start, &mut self.character.data_mut().state);
        if state.position.abs().cmple(Vec3::splat(MAX_MAGNITUDE)).all() {
            self.character.end_travel();
        } else {
            (state.position, state.dynamic_velocity) = (start, Vec3::ZERO);
        }
    }

    /// Takes in what the game's own logic has changed.
    pub(super) fn prepare_move(&mut self) {
        self.character.progress.phase = Phase::Moving;
        self.settle_modifiers();
        let character = &mut *self.character;
        character.progress.interactions = character.data().state.interactions.clone();
        character.adopt_changed_settings();
        character.align_to_up();
        self.collect_processors();
    }

    /// Runs the stages that come before the travel, and returns what they have decided on.
    #[inline]
    pub(super) fn decide_velocities(&mut self) -> Drive {
        self.run(Stage::BeginMove);
        self.run(Stage::Gravity);
        self.run(Stage::DynamicVelocity);
        self.character.progress.applied = self.character.requested_pushes();
        self.run(Stage::KinematicDirection);
        self.run(Stage::KinematicTangent);
        self.run(Stage::KinematicSpeed);
        self.run(Stage::KinematicVelocity);
        if !self.processors.is_empty() {
            self.character.align_to_up();
        }
        if self.world.may_have_impacts() {
            self.take_impacts();
        }
        self.note_start();
        let data = self.character.data();
        let (own, carried) = (data.external.delta, data.platform_delta);
        Drive { seconds: data.delta_time.max(0.0), own, carried, ..Drive::default() }
    }

    /// Runs a move, and notes how far it has really got and whether it has landed.
    pub(super) fn measure(&mut self, was_grounded: bool, run: impl FnOnce(&mut Self)) {
        let (start, teleports) = (self.character.data().state.position, self.character.teleport_count());
        run(self);
        let stayed = teleports == self.character.teleport_count();
        let data = self.character.data_mut();
        data.real_velocity =
            if stayed { (data.state.position - start) / data.update_delta_time } else { Vec3::ZERO };
        if data.is_grounded() && !was_grounded {
            data.record(EventKind::Landed);
        }
    }

    /// Notes where the travel begins, and the displacement that it includes.
    pub(super) fn note_start(&mut self) {
        let data = self.character.data();
        let (start, delta) = (data.state.position, data.external.delta);
        (self.character.progress.move_start, self.character.progress.applied_delta) = (start, delta);
    }

    /// Honours the pushes that came after their stage, as from a jump pad that was only entered by the move. Returns
    /// the displacement that they ask for.
    pub(super) fn take_late_pushes(&mut self) -> Vec3 {
        let (data, (applied, applied_jump)) = (self.character.data(), &self.character.progress.applied);
        if data.external == *applied && data.jump_impulse == *applied_jump {
            return Vec3::ZERO;
        }
        let (external, jump) = self.character.requested_pushes();
        let (applied, applied_jump) =
            std::mem::replace(&mut self.character.progress.applied, (external, jump));
        let late = External {
            velocity: external.velocity - applied.velocity,
            acceleration: external.acceleration - applied.acceleration,
            impulse: external.impulse - applied.impulse,
            force: external.force - applied.force,
            delta: external.delta
                - std::mem::replace(&mut self.character.progress.applied_delta, external.delta),
        };
        if self.character.data().built_ins.contains(BuiltIns::ENVIRONMENT)
            || self.character.takes_pushes_alone()
        {
            Environment::push(self.character, &late, jump - applied_jump);
        }
        late.delta
    }

    /// How far the characters that this one overlaps ease it aside. All of them count from where they began the tick.
    fn soft_push(&self) -> Vec3 {
        let (character, seconds) = (&*self.character, self.character.data().update_delta_time);
        let start = if character.data().has_teleported {
            character.data().state.position
        } else {
            character.progress.tick_start
        };
        let own = character.settings.crowd_member(self.body.unwrap_or_default(), start);
        let has_capsule = character.settings.shape == BodyShape::Capsule;
        if has_capsule {
            self.world.soft_push(&own, &character.filter(self.body), seconds)
        } else {
            Vec3::ZERO
        }
    }

    #[inline]
    fn stays_seated(&mut self) -> bool {
        if self.character.data().state.is_attached() {
            self.character.leave_lost_seat(self.world);
        }
        self.character.data().state.is_attached()
    }

    /// An attached character goes where its seat does, and is in the zones round it.
    fn sit(&mut self) {
        if self.character.progress.phase == Phase::Begun {
            self.prepare_move();
        }
        if self.character.pass() != Some(Pass::Render) {
            self.character.follow_seat(self.world);
        }
        self.stay_put();
        self.character.progress.move_start = self.character.progress.tick_start;
        self.note_contacts(None, |_, _| false);
    }

    fn run_stages(&mut self) {
        let drive = self.decide_velocities();
        let data = self.character.data();
        let (was_grounded, velocity) =
            (data.was_grounded, data.state.kinematic_velocity + data.state.dynamic_velocity);
        self.measure(was_grounded, |this| this.travel(drive));
        self.note_contacts((!was_grounded).then_some(velocity), |_, _| true);
        self.run(Stage::EndMove);
    }
}
