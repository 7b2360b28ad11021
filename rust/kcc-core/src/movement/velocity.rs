//! Taking out of the velocities what a step's contacts have blocked.

use glam::Vec3;

use super::solver::{Plane, solve};
use super::{Movable, Mover};
use crate::collision::{Approach, Contact, SLOP, Source, TOUCH};
use crate::data::Push;

/// A slope has to throw a grounded character up this fast for it to take off, in metres a second. The dying
/// end of a push would otherwise make it hop.
const TAKE_OFF_SPEED: f32 = 1.0;

/// What a corner leaves of a velocity is rounding if it is slower than this, in metres a second.
const STOPPED: f32 = 1.0e-3;

/// A surface whose normal has more of the down direction than this is pushed upwards.
const OVERHEAD: f32 = 0.2;

impl<C: Movable> Mover<'_, C> {
    pub(super) fn clip_velocities(&mut self) {
        let walk = &*self.walk;
        let is_grounded = self.support.is_some();
        let missed = walk.wanted - walk.feet;
        let is_blocked = if is_grounded { walk.level(missed) } else { missed }.length_squared() > SLOP * SLOP;
        let state = &self.character.data().state;
        let (mut kinematic, mut dynamic) = (state.kinematic_velocity, state.dynamic_velocity);
        if is_grounded {
            dynamic = walk.level(dynamic);
        }
        if is_blocked {
            let walk = *walk;
            self.note_pushes();
            // The edges of the stairs that it is on are steep, and no reason to slow down.
            let on_stairs = self.character.data().state.ground.is_some_and(|ground| ground.on_edge);
            let is_stair = |contact: &Contact| on_stairs && !contact.on_face && walk.is_steep(contact.normal);
            let is_wall = |contact: &Contact| !walk.is_walkable(contact.normal) && !is_stair(contact);
            let (world, origin) = (self.world, self.scratch.near.origin);
            let data = self.character.data();
            let (seconds, carried) = (data.update_delta_time, data.platform_delta);
            let inherited = data.state.inherited_velocity();
            let inherited = if is_grounded { walk.level(inherited) } else { inherited };
            // An obstacle that draws back may be followed at its own speed. One that comes on hands over no more than
            // the character's base has, so the roof of a lift ends a jump as it does at rest.
            let stop = |contact: &Contact, normal: Vec3| {
                let speed = normal.dot(contact.stride - carried) / seconds;
                Plane::new(normal, speed.min(normal.dot(inherited).max(0.0)))
            };
            let stop_walking = |contact: &Contact, normal: Vec3| {
                let speed = normal.dot(contact.stride - carried) / seconds - normal.dot(inherited);
                Plane::new(normal, speed.min(0.0))
            };
            let own = dynamic - inherited;
            // A fall needs no help to close a gap, as gravity renews it.
            let push = if walk.height(own) < 0.0 { walk.level(own) } else { own };
            dynamic = self.clipped(dynamic, |contact| match contact.source {
                _ if is_grounded && !is_wall(contact) => None,
                // Another character stops a move half way to it, so a push keeps the speed that covers the rest.
                Source::Character if contact.normal.dot(push) * seconds < -TOUCH => {
                    match world.approach(contact.body, &walk.capsule, origin, walk.feet, own * seconds) {
                        Approach::Touching => Some(stop(contact, contact.normal)),
                        Approach::Meets { share, normal } => {
                            Some(Plane::new(normal, normal.dot(own) * share + normal.dot(inherited)))
                        }
                        Approach::Misses => None,
                    }
                }
                _ => Some(stop(contact, contact.normal)),
            });
            if is_grounded && walk.height(dynamic) < TAKE_OFF_SPEED {
                dynamic = walk.level(dynamic);
            }
            // Other characters give way from tick to tick, and losing speed at each touch would make a queue shake.
            kinematic = self.clipped(kinematic, |contact| match contact.normal {
                _ if contact.source == Source::Character || !is_wall(contact) => None,
                normal if walk.is_steep(normal) => {
                    walk.level(normal).try_normalize().map(|level| stop_walking(contact, level))
                }
                normal => Some(stop_walking(contact, normal)),
            });
        }
        let state = &mut self.character.data_mut().state;
        (state.kinematic_velocity, state.dynamic_velocity) = (kinematic, dynamic);
    }

    /// The nearest velocity that keeps to the limits which the touching obstacles set.
    fn clipped(&mut self, velocity: Vec3, limit: impl Fn(&Contact) -> Option<Plane>) -> Vec3 {
        if velocity == Vec3::ZERO {
            return velocity;
        }
        let (contacts, planes) = (&self.scratch.contacts, &mut self.scratch.planes);
        let touching =
            contacts.iter().filter(|contact| contact.gap <= TOUCH && contacts.is_obstacle(contact));
        planes.clear();
        planes.extend(touching.filter_map(limit));
        let left = solve(planes, velocity, f32::INFINITY);
        if left != velocity && left.length_squared() < STOPPED * STOPPED { Vec3::ZERO } else { left }
    }

    fn note_pushes(&mut self) {
        let data = self.character.data();
        let velocity = data.kinematic_direction * data.kinematic_speed + data.state.dynamic_velocity;
        let Some(pushes) = self.character.pushes() else { return };
        for contact in self.scratch.contacts.iter().filter(|contact| contact.source == Source::Mover) {
            let is_rigid = self.world.is_rigid(contact.body);
            let is_underfoot = self.support.is_some_and(|support| support.body == contact.body);
            let is_overhead = self.walk.height(contact.normal) < -OVERHEAD;
            let direction = -if is_overhead {
                contact.normal
            } else {
                self.walk.level(contact.normal).normalize_or_zero()
            };
            let speed = velocity.dot(direction);
            let is_new = pushes.iter().all(|push| push.body != contact.body);
            if is_rigid && is_new && !is_underfoot && speed > 0.0 {
                pushes.push(Push {
                    body: contact.body,
                    point: self.scratch.near.origin + contact.point,
                    direction,
                    speed,
                });
            }
        }
    }
}
