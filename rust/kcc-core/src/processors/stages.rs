//! The move and the finish of an update, as the list of their stages.

use glam::Vec3;

use super::{Environment, Stage, Update};
use crate::character::Phase;
use crate::data::{EventKind, External};
use crate::settings::BuiltIns;
use crate::values::MAX_MAGNITUDE;

impl Update<'_> {
    /// Takes in what the game's own logic has changed, works out the velocities, and moves.
    pub(crate) fn run_move(&mut self) {
        self.settle_modifiers();
        let character = &mut *self.character;
        character.progress.interactions = character.data().state.interactions.clone();
        character.adopt_changed_settings();
        character.align_to_up();
        self.collect_processors();
        match self.sleep_key() {
            None => self.run_stages(),
            Some(key) if self.sleep_through(&key) => self.note_start(),
            Some(key) => {
                self.run_stages();
                self.fall_asleep(key);
            }
        }
        self.character.progress.phase = Phase::Moved;
    }

    /// Enters and exits what the move has touched and left, and honours the pushes that those give.
    pub(crate) fn finish(&mut self) {
        self.interact();
        self.apply_late_pushes();
        self.forget_ended_processors();

        let (start, threshold) =
            (self.character.progress.move_start, self.character.local.teleport_threshold);
        let data = self.character.data_mut();
        if !data.state.position.abs().cmple(Vec3::splat(MAX_MAGNITUDE)).all() {
            (data.state.position, data.state.dynamic_velocity) = (start, Vec3::ZERO);
        }
        data.has_teleported |= data.state.position != start
            && data.state.position.distance_squared(start) >= threshold * threshold;
    }

    fn run_stages(&mut self) {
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
        self.note_start();
        let data = self.character.data();
        let (start, seconds) = (data.state.position, data.update_delta_time);
        let teleports = self.character.teleport_count();
        self.travel(data.delta_time.max(0.0), data.external.delta, data.platform_delta);

        let end = self.character.data().state.position;
        let stayed = teleports == self.character.teleport_count();
        let data = self.character.data_mut();
        data.real_velocity = if stayed { (end - start) / seconds } else { Vec3::ZERO };
        if data.is_grounded() && !data.was_grounded {
            data.record(EventKind::Landed);
        }
        self.run(Stage::EndMove);
    }

    /// Notes where the travel begins, and the displacement that it includes.
    fn note_start(&mut self) {
        let data = self.character.data();
        let (start, delta) = (data.state.position, data.external.delta);
        (self.character.progress.move_start, self.character.progress.applied_delta) = (start, delta);
    }

    /// Honours the pushes that came after their stage, as from a jump pad that was only entered by the move.
    fn apply_late_pushes(&mut self) {
        let ((external, jump), (applied, applied_jump)) =
            (self.character.requested_pushes(), self.character.progress.applied);
        if (external, jump) == (applied, applied_jump) {
            return;
        }
        let late = External {
            velocity: external.velocity - applied.velocity,
            acceleration: external.acceleration - applied.acceleration,
            impulse: external.impulse - applied.impulse,
            force: external.force - applied.force,
            delta: external.delta - self.character.progress.applied_delta,
        };
        if self.character.data().built_ins.contains(BuiltIns::ENVIRONMENT) {
            Environment::push(self.character, &late, jump - applied_jump);
        }
        if late.delta != Vec3::ZERO {
            if self.processors.is_empty() {
                self.collect_processors();
            }
            self.travel(0.0, late.delta, Vec3::ZERO);
        }
    }
}
