//! What a character does to rigid bodies: it pushes them, weighs on them, and slows those that hit it.
//!
//! A move only notes whom it has met. The game's physics then gets the impulses, once for each new tick.

use glam::{Mat3, Vec3};
use smallvec::SmallVec;

use super::Character;
use crate::collision::BodyId;
use crate::data::{Pass, Push};
use crate::values::Tick;

/// A push is level enough to be made with the hands while its direction has less of the up direction than this.
const LEVEL: f32 = 0.2;
/// The hands reach this share of the capsule's radius to each side.
const HAND_REACH: f32 = 0.5;
/// A body that turns away faster than this, in radians a second, is tipping.
const TIPPING: f32 = 0.05;
/// The most by which weight alone speeds up what is underfoot in one tick, in metres a second.
const MAX_SINKING: f32 = 4.0;

/// A rigid body as the game's physics has it.
#[derive(Clone, Copy, Debug)]
pub struct Inertia {
    /// One over the mass.
    pub inverse_mass: f32,
    /// The inverse of the inertia tensor, along the world's axes.
    pub inverse_inertia: Mat3,
    /// The centre of mass, in the world.
    pub center: Vec3,
    /// The velocity of that centre.
    pub velocity: Vec3,
    /// The angular velocity.
    pub spin: Vec3,
    /// The gravity of its world, in metres a second squared. A character often falls faster, and yet is to weigh as much
    /// as a body of its mass.
    pub gravity: f32,
    /// The share of its speed with which it rebounds.
    pub bounce: f32,
    /// Whether the physics has stopped simulating it.
    pub is_asleep: bool,
    /// Whether this is a client that predicts it by [steering](crate::entity::Entity::steer), which is never exact.
    pub is_steered: bool,
}

/// The game's physics.
pub trait RigidBodies {
    /// A body with all the impulses that it has had so far, unless it is not to be pushed.
    fn read(&mut self, body: BodyId) -> Option<Inertia>;
    /// Gives a body an impulse at a point in the world.
    fn apply(&mut self, body: BodyId, impulse: Vec3, point: Vec3);
}

/// What a tick has met besides its pushes, and what is kept from one tick's impulses for the next.
#[derive(Clone, Debug, Default)]
pub(crate) struct Presses {
    /// The bodies that have hit the character, each with the speed that the two now share.
    pub impacts: SmallVec<[Push; 1]>,
    /// The body underfoot, and where it is touched.
    pub footing: Option<(BodyId, Vec3)>,
    /// The last such body, its tick, and how fast the character's mass was then sinking.
    sinking: Option<(BodyId, Tick, f32)>,
    pressed_at: Option<Tick>,
    in_any_pass: bool,
}

impl Inertia {
    fn speed_at(&self, point: Vec3, direction: Vec3) -> f32 {
        (self.velocity + self.spin.cross(point - self.center)).dot(direction)
    }

    /// How much faster a point goes for each newton second at it.
    fn compliance(&self, point: Vec3, direction: Vec3) -> f32 {
        let arm = (point - self.center).cross(direction);
        self.inverse_mass + arm.dot(self.inverse_inertia * arm)
    }
}

#[doc(hidden)]
impl Character {
    /// Whether the last tick has anything for [`Self::press`] to do.
    pub fn has_presses(&self) -> bool {
        let is_idle = |presses: &Presses| presses.impacts.is_empty() && presses.footing.is_none();
        !(self.pushes.is_empty() && self.presses.as_deref().is_none_or(is_idle))
    }

    /// Gives the rigid bodies what the last tick has done to them.
    pub fn press(&mut self, bodies: &mut impl RigidBodies) {
        if !self.has_presses() {
            return;
        }
        let mut presses = self.presses.take().unwrap_or_default();
        let most = self.settings.push_strength * self.fixed.update_delta_time;
        let impacts = presses.impacts.iter().map(|impact| (impact, f32::INFINITY));
        for (push, most) in impacts.chain(self.pushes.iter().map(|push| (push, most))) {
            let Some(body) = bodies.read(push.body) else { continue };
            let point = self.grip(push, &body);
            let rebound = if most.is_finite() { 1.0 } else { 1.0 + body.bounce };
            let lacking = (push.speed - body.speed_at(point, push.direction)) * rebound;
            let impulse = (lacking / body.compliance(point, push.direction)).min(most);
            if lacking > 0.0 && impulse > 0.0 && impulse.is_finite() {
                bodies.apply(push.body, push.direction * impulse, point);
            }
            presses.pressed_at = body.is_steered.then_some(self.fixed.tick).or(presses.pressed_at);
        }
        self.weigh(&mut presses, bodies);
        self.presses = Some(presses);
    }

    /// The last tick whose [`Self::press`] has reached a steered body.
    pub fn pressed_at(&self) -> Option<Tick> {
        self.presses.as_ref()?.pressed_at
    }

    /// Has resimulated ticks press too, as the newest tick of an extrapolated proxy is to.
    pub fn set_pressing_in_any_pass(&mut self, is_on: bool) {
        if is_on || self.presses.is_some() {
            self.presses.get_or_insert_default().in_any_pass = is_on;
        }
    }

    pub(crate) fn notes_presses(&self) -> bool {
        self.pass == Some(Pass::Forward) || self.presses.as_ref().is_some_and(|presses| presses.in_any_pass)
    }

    pub(crate) fn forget_presses(&mut self) {
        self.pushes.clear();
        if let Some(presses) = &mut self.presses {
            presses.impacts.clear();
            presses.footing = None;
        }
    }

    /// Where a push acts. A capsule touches a wall along a line, and one point of that would topple a crate or swing it
    /// aside. So the push goes as near to the centre of mass as hands could get.
    fn grip(&self, push: &Push, body: &Inertia) -> Vec3 {
        let (capsule, to_center) = (self.settings.capsule(), body.center - push.point);
        let reach = capsule.radius * HAND_REACH;
        if push.direction.dot(capsule.up).abs() > LEVEL {
            return push.point + to_center.reject_from_normalized(push.direction).clamp_length_max(reach);
        }
        let side = push.direction.cross(capsule.up).normalize();
        let height = (push.point - self.fixed.state.position).dot(capsule.up);
        let (lowest, highest) = (capsule.radius - height, capsule.height - capsule.radius - height);
        // What has begun to tip away is pushed where it is touched, which is low down, and so settles back.
        let is_tipping = body.spin.dot(side) < -TIPPING;
        let rise =
            to_center.dot(capsule.up).clamp(lowest.min(0.0), if is_tipping { 0.0 } else { highest.max(0.0) });
        push.point + side * to_center.dot(side).clamp(-reach, reach) + capsule.up * rise
    }

    /// The character's mass falls on the body in each tick, and keeps the speed that is left. So a body that holds soon
    /// bears the whole weight, and one that gives way is not flung down.
    fn weigh(&self, presses: &mut Presses, bodies: &mut impl RigidBodies) {
        let Some((id, point)) = presses.footing else { return };
        let Some(body) = bodies.read(id) else { return };
        let (data, down) = (&self.fixed, -self.settings.up_direction);
        presses.pressed_at = body.is_steered.then_some(data.tick).or(presses.pressed_at);
        let speed = body.speed_at(point, down);
        let kept = presses.sinking.filter(|last| (last.0, last.1 + 1) == (id, data.tick)).map(|last| last.2);
        if body.is_asleep && kept.is_some() && data.real_velocity.length() < 0.1 {
            presses.sinking = kept.map(|kept| (id, data.tick, kept));
            return;
        }
        let landing = || {
            let before = self.history.get(data.tick - 1).filter(|_| !data.was_grounded);
            before.map_or(speed, |record| record.data.state.dynamic_velocity.dot(down))
        };
        let sinking = kept.map_or_else(landing, |kept| kept.min(speed + MAX_SINKING))
            + data.gravity.dot(down).min(body.gravity).max(0.0) * data.update_delta_time;
        let inverse_mass = self.settings.mass.recip();
        let impulse = ((sinking - speed) / (inverse_mass + body.compliance(point, down))).max(0.0);
        if impulse > 0.0 && impulse.is_finite() {
            bodies.apply(id, down * impulse, point);
        }
        presses.sinking =
            Some((id, data.tick, sinking - impulse * inverse_mass)).filter(|it| it.2.is_finite());
    }
}
