//! The same crowd under Jolt's CharacterVirtual, which runs in a program of its own: `jolt.cpp`.

use std::io::{Read, Write};
use std::process::{Child, Command, Stdio};

use kcc_core::Settings;
use kcc_core::glam::Vec3;

use crate::jolt_build;
use crate::scene::{Block, DT, Level, TICKS_PER_TURN};
use crate::work::Crowd;

/// How Jolt's controller is set up.
#[derive(Clone, Copy, PartialEq)]
pub enum Tuning {
    Default,
    /// It ignores back faces, and looks for contacts no further away than ours does.
    Lean,
}

pub struct JoltCrowd {
    program: Child,
    level: Level,
    feet: Vec<Vec3>,
    tick: u32,
}

impl JoltCrowd {
    pub fn new(level: Level, feet: Vec<Vec3>, settings: &Settings, tuning: Tuning) -> Self {
        let mut command = Command::new(jolt_build::program());
        let program = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut crowd = Self { program, level, feet: feet.clone(), tick: 0 };
        crowd.send([
            DT,
            TICKS_PER_TURN as f32,
            settings.radius,
            settings.height,
            settings.kinematic_speed,
            settings.gravity.y,
            settings.max_ground_angle,
            settings.step_height,
            settings.snap_distance,
            if tuning == Tuning::Lean { settings.extent } else { 0.0 },
        ]);
        crowd.send_list(level.triangles(), |corners| corners.into_iter().flat_map(<[f32; 3]>::from));
        crowd.send_list(level.blocks(), |Block { center, size, yaw }| {
            [center.x, center.y, center.z, size.x, size.y, size.z, yaw]
        });
        crowd.send_list(feet, <[f32; 3]>::from);
        crowd
    }

    fn send(&mut self, numbers: impl IntoIterator<Item = f32>) {
        let bytes: Vec<u8> = numbers.into_iter().flat_map(f32::to_ne_bytes).collect();
        self.program.stdin.as_mut().unwrap().write_all(&bytes).expect("Jolt's program has ended");
    }

    fn send_list<T, N: IntoIterator<Item = f32>>(&mut self, list: Vec<T>, numbers: impl Fn(T) -> N) {
        self.send([list.len() as f32].into_iter().chain(list.into_iter().flat_map(numbers)));
    }
}

impl Crowd for JoltCrowd {
    fn walk_a_turn(&mut self) {
        let headings = (0..self.feet.len()).map(|walker| self.level.heading(walker, self.tick));
        self.send_list(headings.collect(), <[f32; 3]>::from);
        let mut bytes = vec![0; self.feet.len() * size_of::<Vec3>()];
        self.program.stdout.as_mut().unwrap().read_exact(&mut bytes).expect("Jolt's program has ended");
        let numbers: Vec<_> = bytes.as_chunks().0.iter().copied().map(f32::from_ne_bytes).collect();
        self.feet = numbers.chunks(3).map(Vec3::from_slice).collect();
        self.tick += TICKS_PER_TURN;
    }

    fn feet(&self) -> Vec<Vec3> {
        self.feet.clone()
    }
}

impl Drop for JoltCrowd {
    fn drop(&mut self) {
        // Waiting closes the program's input, which ends it.
        self.program.wait().unwrap();
    }
}
