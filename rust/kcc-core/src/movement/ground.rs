//! What counts as standing on the ground.

use glam::Vec3;

use super::solver::{Plane, solve};
use super::{Movable, Mover, RISING, Walk};
use crate::collision::{Contact, SEAM, SLOP, Source, TOUCH};
use crate::data::Ground;

/// How far past an edge its top is first looked for, in metres. It clears rounding at 10 km.
const INSET: f32 = 0.01;

/// A ledge shallower than this share of the radius is no stair, or a skirting board would be a ladder.
const MIN_TREAD: f32 = 1.0 / 3.0;

/// The top of a step.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tread {
    pub height: f32,
    pub normal: Vec3,
}

/// Turns a vector to run along the ground, keeping its heading and its length.
pub(crate) fn along_ground(vector: Vec3, normal: Vec3, up: Vec3) -> Vec3 {
    let rise = normal.dot(vector);
    if rise == 0.0 {
        return vector;
    }
    let along = vector - up * (rise / normal.dot(up));
    along * (vector.length_squared() / along.length_squared().max(f32::MIN_POSITIVE)).sqrt().min(1.0e3)
}

impl Walk {
    pub fn narrowest_tread(&self) -> f32 {
        self.capsule.radius * MIN_TREAD
    }

    /// How far from an edge a tread is looked for. The further places get past a bevel or over a pipe.
    fn insets(&self) -> [f32; 3] {
        [INSET, self.capsule.radius * 0.5, self.capsule.radius]
    }
}

impl<C: Movable> Mover<'_, C> {
    /// Decides from the contacts within `tolerance` what the character stands on, and writes it to the data.
    pub(crate) fn find_ground(&mut self, tolerance: f32) -> bool {
        let found = self.floor(tolerance).or_else(|| self.perch()).or_else(|| self.wedge());
        let data = self.character.data();
        let found = found.filter(|(_, contact)| {
            let own_speed =
                data.state.dynamic_velocity + (data.platform_delta - contact.stride) / data.update_delta_time;
            self.walk.footing.is_some()
                || self.walk.height(own_speed) <= RISING && self.walk.height(data.external.delta) <= 0.0
        });
        *self.support = found.map(|found| found.1);
        self.character.data_mut().state.ground = found.map(|found| found.0);
        found.is_some()
    }

    /// A contact that is level enough by itself.
    fn floor(&self, tolerance: f32) -> Option<(Ground, Contact)> {
        let (walk, contacts) = (&self.walk, &self.scratch.contacts);
        let flattest = |contact: &Contact| {
            if walk.height(contact.surface) > walk.height(contact.normal) {
                contact.surface
            } else {
                contact.normal
            }
        };
        let is_better = |next: &Contact, best: &Contact| {
            let is_flatter = || walk.height(flattest(next)) > walk.height(flattest(best));
            next.gap < best.gap - SLOP || next.gap < best.gap + SLOP && is_flatter()
        };
        let floors =
            contacts.iter().filter(|contact| contact.gap <= tolerance && walk.is_walkable(contact.normal));
        let contact = floors.fold(None, |best, next| {
            let wins = best.is_none_or(|best| is_better(next, best)) && contacts.is_obstacle(next);
            if wins { Some(next) } else { best }
        })?;
        let ground = Ground {
            normal: flattest(contact),
            distance: if contact.gap > SLOP { contact.gap } else { 0.0 },
            level: walk.capsule.radius * (1.0 - walk.height(contact.normal)),
            on_edge: !contact.on_face && contact.surface != contact.normal,
        };
        Some((ground, *contact))
    }

    /// A steep contact on the edge of a step that the character is walking up or down. The round foot meets
    /// every stair like this; at a cliff it lets go instead.
    fn perch(&mut self) -> Option<(Ground, Contact)> {
        let walk = *self.walk;
        walk.footing?;
        (0..self.scratch.contacts.len()).find_map(|index| {
            let contact = self.scratch.contacts[index];
            if contact.gap > TOUCH || !walk.is_steep(contact.normal) {
                return None;
            }
            let tread = self.tread(&contact)?;
            let is_climbing = walk.level(walk.wanted - walk.start).dot(contact.normal) < 0.0;
            let bears = is_climbing || self.is_above_tread(&contact);
            let level = tread.height - walk.height(walk.feet);
            bears.then_some((Ground { normal: tread.normal, distance: 0.0, level, on_edge: true }, contact))
        })
    }

    /// Whether there is walkable ground a step below an edge, on the capsule's side of it.
    fn is_above_tread(&mut self, edge: &Contact) -> bool {
        let (walk, settings) = (*self.walk, self.character.settings());
        let depth = settings.step_height.max(settings.snap_distance) + TOUCH;
        let outward = walk.level(edge.normal).normalize_or_zero();
        walk.insets().into_iter().any(|inset| {
            let hit = self.probe(edge.point + outward * inset, -walk.capsule.up, depth);
            hit.is_some_and(|hit| walk.is_walkable(hit.normal))
        })
    }

    /// Steep contacts that together hold the character, as in a crease. Without this it could never jump out.
    fn wedge(&mut self) -> Option<(Ground, Contact)> {
        let (walk, contacts, planes) = (&self.walk, &self.scratch.contacts, &mut self.scratch.planes);
        let touching =
            contacts.iter().filter(|contact| contact.gap <= TOUCH && contact.source <= Source::Mover);
        let contact = *touching.clone().find(|contact| walk.is_steep(contact.normal))?;
        planes.clear();
        planes.extend(touching.map(|contact| Plane::new(contact.normal, 0.0)));
        let slide = solve(planes, -walk.capsule.up, f32::INFINITY);
        let normal = (walk.capsule.up + slide).try_normalize().filter(|&normal| walk.is_walkable(normal))?;
        Some((Ground { normal, distance: 0.0, level: 0.0, on_edge: false }, contact))
    }

    /// The height of the highest stair that can be climbed from here.
    pub(crate) fn step_limit(&self) -> f32 {
        self.walk.base + self.character.settings().step_height + TOUCH
    }

    /// The walkable surface just beyond a contact, if neither is more than a step above the base.
    pub(crate) fn tread(&mut self, contact: &Contact) -> Option<Tread> {
        let (walk, up) = (*self.walk, self.walk.capsule.up);
        let limit = self.step_limit();
        if contact.source > Source::Mover || walk.height(contact.point) > limit {
            return None;
        }
        let forward = -walk.level(contact.normal).try_normalize()?;
        let above = contact.point + up * (limit + SEAM - walk.height(contact.point));
        let depth =
            limit - walk.base.min(walk.height(walk.feet)) + self.character.settings().snap_distance + TOUCH;
        for inset in walk.insets() {
            let room = inset.max(walk.narrowest_tread());
            if self.probe(above - forward * INSET, forward, room + INSET).is_some() {
                return None;
            }
            if let Some(hit) =
                self.probe(above + forward * inset, -up, depth).filter(|hit| walk.is_walkable(hit.normal))
            {
                return Some(Tread { height: limit + SEAM - hit.distance, normal: hit.normal });
            }
        }
        None
    }
}
