//! The same crowd under rapier's controller.

use rapier3d::control::{CharacterAutostep, CharacterLength, KinematicCharacterController};
use rapier3d::prelude::*;

use crate::Crowd;
use crate::scene::{Block, DT, Level, heading};

/// From the feet to the middle of the capsule.
const MIDDLE: Vector = Vector::new(0.0, 0.9, 0.0);

pub struct RapierCrowd {
    world: PhysicsWorld,
    /// Each walker's feet and falling speed.
    walkers: Vec<(Vector, f32)>,
    headings: Vec<Vector>,
    tick: u32,
}

impl RapierCrowd {
    pub fn new(level: Level, places: impl Iterator<Item = Vector>) -> Self {
        let mut world = PhysicsWorld::default();
        let corners = level.triangles().concat();
        let indices = (0..corners.len() as u32 / 3).map(|face| [0, 1, 2].map(|corner| face * 3 + corner));
        if let Ok(mesh) = ColliderBuilder::trimesh(corners, indices.collect()) {
            world.colliders.insert(mesh);
        }
        for Block { center, size, yaw } in level.blocks() {
            let cuboid = ColliderBuilder::cuboid(size.x / 2.0, size.y / 2.0, size.z / 2.0);
            world.colliders.insert(cuboid.translation(center).rotation(Vector::Y * yaw));
        }
        world.step();
        Self { world, walkers: places.map(|feet| (feet, 0.0)).collect(), headings: Vec::new(), tick: 0 }
    }
}

impl Crowd for RapierCrowd {
    fn tick(&mut self) {
        let controller = KinematicCharacterController {
            autostep: Some(CharacterAutostep {
                max_height: CharacterLength::Absolute(0.35),
                ..Default::default()
            }),
            snap_to_ground: Some(CharacterLength::Absolute(0.3)),
            max_slope_climb_angle: 50_f32.to_radians(),
            min_slope_slide_angle: 50_f32.to_radians(),
            ..Default::default()
        };
        if self.tick.is_multiple_of(crate::TICKS_PER_TURN) {
            self.headings = (0..self.walkers.len()).map(|index| heading(index, self.tick)).collect();
        }
        let (capsule, queries) = (Capsule::new_y(0.55, 0.35), self.world.query_pipeline());
        for ((feet, fall), heading) in self.walkers.iter_mut().zip(&self.headings) {
            *fall += 20.0 * DT;
            let (pose, wanted) =
                (Pose::from_translation(*feet + MIDDLE), (heading * 6.0 - Vector::Y * *fall) * DT);
            let moved = controller.move_shape(DT, &queries, &capsule, &pose, wanted, |_| {});
            *feet += moved.translation;
            *fall = if moved.grounded { 0.0 } else { *fall };
        }
        self.tick += 1;
    }

    fn feet(&self) -> Vec<Vector> {
        self.walkers.iter().map(|walker| walker.0).collect()
    }
}
