//! How a script's velocity becomes a stride, and what surfaces leave of it. The rules are those of Godot's
//! CharacterBody3D, so that a script which was written for that moves as it did.

use glam::Vec3;

use crate::character::Character;
use crate::collision::TOUCH;
use crate::data::{MoveContact, Surface};
use crate::movement::{RISING, Stride};
use crate::settings::{MotionMode, PlatformOnLeave};

/// A velocity whose level part is below this share of it points straight down.
const STRAIGHT_DOWN: f32 = 0.01;

/// The settings of one move.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rules {
    pub is_floating: bool,
    up: Vec3,
    snap_distance: f32,
    stops_on_slope: bool,
    has_constant_speed: bool,
    blocks_on_wall: bool,
    slides_on_ceiling: bool,
    min_slide_angle: f32,
    on_leave: PlatformOnLeave,
}

impl Rules {
    pub fn of(character: &Character) -> Self {
        Self {
            is_floating: character.motion_mode() == MotionMode::Floating,
            up: character.settings.up_direction,
            snap_distance: character.settings.snap_distance,
            stops_on_slope: character.floor_stop_on_slope(),
            has_constant_speed: character.floor_constant_speed(),
            blocks_on_wall: character.floor_block_on_wall(),
            slides_on_ceiling: character.slide_on_ceiling(),
            min_slide_angle: character.wall_min_slide_angle(),
            on_leave: character.platform_on_leave(),
        }
    }

    pub fn level(&self, vector: Vec3) -> Vec3 {
        vector.reject_from_normalized(self.up)
    }

    /// The stride along a floor with this normal, or `None` if the velocity leaves the floor.
    pub fn stride_on(&self, normal: Vec3, velocity: Vec3, seconds: f32) -> Option<Stride> {
        let (level, flatness) = (self.level(velocity), normal.dot(self.up));
        let drop = velocity.dot(normal) / flatness * seconds;
        if self.is_floating
            || self.is_rising(velocity)
            || flatness <= 0.0
            || drop > self.snap_distance + TOUCH
        {
            return None;
        }
        let (along, slid) =
            (level - self.up * (level.dot(normal) / flatness), velocity.reject_from_normalized(normal));
        let walked = if level.length() <= velocity.length() * STRAIGHT_DOWN {
            if self.stops_on_slope { Vec3::ZERO } else { slid }
        } else if normal == self.up {
            level
        } else if self.has_constant_speed {
            along.normalize() * level.length()
        } else if drop >= 0.0 {
            // Downhill it covers the level distance, and is pulled down to the floor.
            along
        } else if along.dot(velocity) > 0.0 {
            along.normalize() * slid.length()
        } else {
            Vec3::ZERO
        };
        Some(self.split(walked, Vec3::ZERO).scaled(seconds))
    }

    pub fn stride_in_air(&self, velocity: Vec3, seconds: f32) -> Stride {
        self.split(self.level(velocity), velocity - self.level(velocity)).scaled(seconds)
    }

    /// Whether a motion meets a wall so nearly head-on that it stops instead of sliding.
    pub fn stops_at(&self, normal: Vec3, motion: Vec3) -> bool {
        let [normal, motion] =
            [normal, motion].map(|vector| if self.is_floating { vector } else { self.level(vector) });
        let squareness = -normal.normalize_or_zero().dot(motion.normalize_or_zero());
        self.min_slide_angle > 0.0 && squareness > libm::cosf(self.min_slide_angle).max(0.0)
    }

    /// What is left of a velocity after a move that has run into these contacts.
    pub fn remaining(
        &self,
        velocity: Vec3,
        contacts: &[MoveContact],
        was_on_floor: bool,
        is_on_floor: bool,
    ) -> Vec3 {
        if self.is_floating {
            return velocity;
        }
        let (is_rising, mut left) = (self.is_rising(velocity), velocity);
        let walls = contacts.iter().filter(|contact| contact.surface.is_wall()).map(|contact| contact.normal);
        for normal in walls.clone() {
            let (outward, vertical) = (self.level(normal).normalize_or_zero(), left - self.level(left));
            if was_on_floor && self.stops_at(normal, velocity) {
                left = vertical;
            } else if self.blocks_on_wall && left.dot(outward) < 0.0 {
                left = vertical
                    + self.level(left.reject_from_normalized(if is_rising { normal } else { outward }));
            }
        }
        // In a corner, sliding along one wall runs into the other.
        if self.blocks_on_wall
            && !is_rising
            && walls.clone().any(|normal| self.level(left).dot(normal) < -RISING)
        {
            left -= self.level(left);
        }
        for ceiling in contacts.iter().filter(|contact| contact.surface == Surface::Ceiling) {
            left = match (is_rising, self.slides_on_ceiling) {
                (true, true) => left.reject_from_normalized(ceiling.normal),
                (true, false) => self.level(left),
                (false, true) => left - self.level(left),
                (false, false) => left,
            };
        }
        if is_on_floor && !is_rising { self.level(left) } else { left }
    }

    /// What a character takes with it of the velocity of a platform that it leaves.
    pub fn taken_from_platform(&self, velocity: Vec3) -> Vec3 {
        match self.on_leave {
            PlatformOnLeave::AddUpwardVelocity if velocity.dot(self.up) < 0.0 => self.level(velocity),
            PlatformOnLeave::AddVelocity | PlatformOnLeave::AddUpwardVelocity => velocity,
            PlatformOnLeave::DoNothing => Vec3::ZERO,
        }
    }

    fn is_rising(&self, velocity: Vec3) -> bool {
        velocity.dot(self.up) > RISING
    }

    /// Walking never climbs a slope that is too steep, unless the settings let it.
    fn split(&self, walked: Vec3, other: Vec3) -> Stride {
        if self.blocks_on_wall && !self.is_floating {
            Stride { kinematic: walked, dynamic: other }
        } else {
            Stride { kinematic: Vec3::ZERO, dynamic: walked + other }
        }
    }
}
