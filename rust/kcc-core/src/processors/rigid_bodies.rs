//! A move's dealings with rigid bodies, apart from pushing them: being hit by one, and standing on one.

use glam::Vec3;

use super::Update;
use crate::collision::Source;
use crate::data::{Pass, Push};
use crate::settings::{BodyShape, BuiltIns};

/// A body this near, in metres, would meet the capsule in the engine's next step, and be stopped dead by it.
const IMPACT_GAP: f32 = 0.025;
/// A body that comes on more slowly than this, in metres a second, is only settling.
const IMPACT_SPEED: f32 = 0.2;
/// A body that is held off keeps this speed, so that it goes on to touch the capsule and the engine reports the hit.
const CLOSING_SPEED: f32 = 0.1;

impl Update<'_> {
    /// Before the travel: shares the speed of each body that is running into the character, by their masses.
    pub(super) fn take_impacts(&mut self) {
        let (character, data) = (&*self.character, self.character.data());
        let is_pushed = data.built_ins.contains(BuiltIns::ENVIRONMENT) || character.takes_pushes_alone();
        if !is_pushed || !self.feels_bodies() {
            return;
        }
        let (carried, seconds, is_grounded) =
            (data.platform_delta, data.update_delta_time, data.is_grounded());
        // On its feet it holds a body off as strongly as it would push it.
        let brace = if is_grounded { character.settings.push_strength * seconds } else { 0.0 };
        let mut mover = self.mover();
        mover.begin_walk();
        if mover.mover_reach(mover.walk.capsule.bounds(carried).grown(IMPACT_GAP)).is_none() {
            return;
        }
        mover.walk.time = 1.0;
        mover.touch(carried);
        let walk = self.walk;
        let is_near = |gap: f32, normal: Vec3| gap <= IMPACT_GAP && !walk.is_walkable(normal);
        for contact in self.scratch.contacts.iter().filter(|it| it.source == Source::Mover) {
            let Some(mass) =
                self.world.mass_of(contact.body).filter(|_| is_near(contact.gap, contact.normal))
            else {
                continue;
            };
            // The floor takes what comes from above.
            let way = walk.unlocked(if is_grounded { walk.level(contact.normal) } else { contact.normal });
            let Some(way) = way.try_normalize().filter(|way| way.dot(contact.normal) > 0.5) else { continue };
            let (own_mass, state) = (self.character.settings.mass, &mut self.character.data_mut().state);
            let own_speed = state.dynamic_velocity.dot(way) + state.kinematic_velocity.dot(way).max(0.0);
            let speed = (contact.stride - carried).dot(way) / seconds;
            if speed < IMPACT_SPEED || speed <= own_speed {
                continue;
            }
            let gain = ((speed - own_speed) * mass - brace).max(0.0) / (mass + own_mass);
            state.dynamic_velocity += way * gain;
            if self.character.notes_presses() {
                let (point, shared) = (
                    self.scratch.near.origin + contact.point,
                    own_speed + gain.max(CLOSING_SPEED) + carried.dot(way) / seconds,
                );
                let impact = Push { body: contact.body, point, direction: -way, speed: -shared };
                self.character.presses.get_or_insert_default().impacts.push(impact);
            }
        }
    }

    /// After the travel: notes the rigid body that bears the character.
    pub(super) fn note_footing(&mut self) {
        let Some(contact) = self.support.filter(|contact| contact.source == Source::Mover) else { return };
        if self.character.notes_presses() && self.feels_bodies() && self.world.is_rigid(contact.body) {
            let point = self.scratch.near.origin + contact.point;
            self.character.presses.get_or_insert_default().footing = Some((contact.body, point));
        }
    }

    fn feels_bodies(&self) -> bool {
        let settings = &self.character.settings;
        settings.push_strength > 0.0
            && settings.shape != BodyShape::None
            && self.character.pass() != Some(Pass::Render)
    }
}
