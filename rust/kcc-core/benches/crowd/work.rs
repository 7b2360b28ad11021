//! One side of a row: a crowd, its level, and what moves it.

use std::time::Instant;

use kcc_core::character::Frame;
use kcc_core::glam::Vec3;
use kcc_core::settings::CcdMode;
use kcc_core::{Scratch, Settings};

use crate::jolt::{JoltCrowd, Tuning};
use crate::scene::{DT, Level, Scene, TICKS_PER_TURN};

/// Something that moves walkers.
pub trait Crowd {
    fn walk_a_turn(&mut self);
    fn feet(&self) -> Vec<Vec3>;
}

#[derive(Clone, Copy)]
pub struct Work {
    pub level: Level,
    pub count: usize,
    /// The side of the square that the crowd starts in, in metres.
    pub side: f32,
    pub settings: Settings,
    pub runner: Runner,
    /// The least share of its speed that the crowd must cover in a straight line, to count as walking.
    pub pace: f32,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Runner {
    Ticks,
    TicksAndFrames,
    TwoThreads,
    Jolt(Tuning),
}

#[derive(Clone, Copy)]
pub struct Figures {
    /// What a move takes, in microseconds or in instructions.
    pub cost: f64,
    /// The crowd's mean speed in a straight line, in metres a second.
    pub speed: f64,
}

impl Work {
    /// 500 walkers that meet the level and not each other.
    pub fn on(level: Level) -> Self {
        let settings = Settings { collision_layer: 2, ..Settings::default() };
        Self { level, count: 500, side: 140.0, settings, runner: Runner::Ticks, pace: 0.5 }
    }

    pub fn at(self, kinematic_speed: f32, ccd_mode: CcdMode) -> Self {
        Self { settings: Settings { kinematic_speed, ccd_mode, ..self.settings }, ..self }
    }

    pub fn by(self, runner: Runner) -> Self {
        Self { runner, ..self }
    }

    pub fn moves_per_turn(&self) -> f64 {
        self.count as f64 * f64::from(TICKS_PER_TURN)
    }

    pub fn crowd(&self) -> Box<dyn Crowd> {
        let places = self.level.places(self.count, self.side);
        if let Runner::Jolt(tuning) = self.runner {
            return Box::new(JoltCrowd::new(self.level, places.collect(), &self.settings, tuning));
        }
        let scene = Scene::new(self.level, places, self.settings);
        Box::new(OurCrowd { scene, scratches: Default::default(), runner: self.runner })
    }

    /// Times one turn.
    pub fn turn(&self, crowd: &mut dyn Crowd) -> Figures {
        let (before, began) = (crowd.feet(), Instant::now());
        crowd.walk_a_turn();
        let (seconds, after) = (began.elapsed().as_secs_f64(), crowd.feet());
        assert!(
            after.iter().all(|feet| feet.y > self.level.height(feet.x, feet.z) - 0.1),
            "a walker has fallen"
        );
        let walked: f32 = before.iter().zip(&after).map(|(from, to)| from.distance(*to)).sum();
        let moves = self.moves_per_turn();
        Figures { cost: seconds * 1.0e6 / moves, speed: f64::from(walked / DT) / moves }
    }
}

struct OurCrowd {
    scene: Scene,
    scratches: [Scratch; 2],
    runner: Runner,
}

impl OurCrowd {
    fn tick(&mut self) {
        if self.runner == Runner::TwoThreads {
            return self.scene.tick_in_parallel(&mut self.scratches);
        }
        self.scene.tick(&mut self.scratches[0]);
        if self.runner == Runner::TicksAndFrames {
            let frame = Frame { alpha: 0.5, seconds: DT, ..Frame::default() };
            for walker in &mut self.scene.walkers {
                std::hint::black_box(walker.character.render_update(&frame));
            }
        }
    }
}

impl Crowd for OurCrowd {
    fn walk_a_turn(&mut self) {
        (0..TICKS_PER_TURN).for_each(|_| self.tick());
    }

    fn feet(&self) -> Vec<Vec3> {
        self.scene.walkers.iter().map(|walker| walker.character.fixed.state.position).collect()
    }
}
