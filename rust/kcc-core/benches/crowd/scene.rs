//! The levels and the crowd that the benchmark and the long-running tests share.

use std::f32::consts::{PI, TAU};
use std::ops::Range;

use kcc_core::cache::each_prefetched;
use kcc_core::collision::{Body, BodyKind};
use kcc_core::glam::{Affine3A, Quat, Vec3, vec3};
use kcc_core::{BodyId, Character, Command, Context, LocalSettings, Scratch, Settings, Shape, Tick, World};
use rand::{Rng, SeedableRng};

pub const DT: f32 = 1.0 / 60.0;
/// Walkers pick a new heading this often.
pub const TICKS_PER_TURN: u32 = 60;

/// The radius of a trough and half its length, in metres. It leaves a centimetre beyond a walker and Jolt's padding.
const TROUGH: (f32, f32) = (0.38, 50.0);

/// A level. A square one has half its side in metres.
#[derive(Clone, Copy, Debug)]
pub enum Level {
    /// Rolling hills, of two triangles a square metre.
    Terrain(i32),
    /// Floor tiles, kerbs and walls, each its own body.
    Town(i32),
    /// One box, and nothing on it.
    Field(i32),
    /// Half a pipe of long strips along the x axis, between two walls. A walker is in contact with most of them.
    Trough {
        strips: i32,
        /// How far a walker heads sideways for each metre along it.
        lean: f32,
    },
}

/// An upright box.
pub struct Block {
    pub center: Vec3,
    pub size: Vec3,
    pub yaw: f32,
}

impl Level {
    pub fn height(self, x: f32, z: f32) -> f32 {
        match self {
            Self::Terrain(_) => 2.0 * libm::sinf(x * 0.2) * libm::cosf(z * 0.2),
            Self::Town(_) | Self::Field(_) | Self::Trough { .. } => 0.0,
        }
    }

    pub fn triangles(self) -> Vec<[Vec3; 3]> {
        match self {
            Self::Terrain(half) => sheet(-half..half, -half..half, |x, z| {
                vec3(x as f32, self.height(x as f32, z as f32), z as f32)
            }),
            Self::Trough { strips, .. } => sheet(0..1, -1..strips + 1, |end, line| {
                let ((radius, half), on_pipe) = (TROUGH, line.clamp(0, strips));
                let (sin, cos) = libm::sincosf(PI * on_pipe as f32 / strips as f32);
                let height = if line == on_pipe { radius * (1.0 - sin) } else { 2.0 };
                vec3(if end == 0 { -half } else { half }, height, -radius * cos)
            }),
            Self::Town(_) | Self::Field(_) => Vec::new(),
        }
    }

    pub fn blocks(self) -> Vec<Block> {
        let half = match self {
            Self::Terrain(_) | Self::Trough { .. } => return Vec::new(),
            Self::Town(half) => half,
            Self::Field(half) => {
                let side = half as f32 * 2.0;
                return vec![Block { center: Vec3::NEG_Y, size: vec3(side, 2.0, side), yaw: 0.0 }];
            }
        };
        let lines = || (-half..half).step_by(4).map(|line| line as f32 + 2.0);
        let tile = |x, z| Block { center: vec3(x, -0.5, z), size: vec3(4.0, 1.0, 4.0), yaw: 0.0 };
        let mut random = rand_pcg::Pcg32::seed_from_u64(1);
        let mut between = |low: f32, high: f32| random.random_range(low..high);
        let edge = half as f32 - 5.0;
        let obstacles = (0..half * half / 5).map(|index| {
            let size = vec3(between(0.5, 3.0), if index % 2 == 1 { 2.0 } else { 0.2 }, between(0.5, 3.0));
            let center = vec3(between(-edge, edge), size.y / 2.0, between(-edge, edge));
            Block { center, size, yaw: between(0.0, TAU) }
        });
        lines().flat_map(|z| lines().map(move |x| tile(x, z))).chain(obstacles).collect()
    }

    /// Places for a crowd, in a square of this side and a little above everything.
    pub fn places(self, count: usize, side: f32) -> impl Iterator<Item = Vec3> {
        let rows = (count as f32).sqrt().ceil() as usize;
        let drop = if matches!(self, Self::Town(_)) { 2.3 } else { 0.3 };
        (0..count).map(move |index| {
            let [x, z] = [index % rows, index / rows].map(|line| (line as f32 / rows as f32 - 0.5) * side);
            if let Self::Trough { .. } = self {
                vec3(x, drop, 0.0)
            } else {
                vec3(x, self.height(x, z) + drop, z)
            }
        })
    }

    /// Where a walker heads in a tick.
    pub fn heading(self, walker: usize, tick: u32) -> Vec3 {
        let (sin, cos) = libm::sincosf(walker as f32 * 2.4 + (tick / TICKS_PER_TURN) as f32 * 1.3);
        if let Self::Trough { lean, .. } = self {
            vec3(cos.signum(), 0.0, lean).normalize()
        } else {
            vec3(cos, 0.0, sin)
        }
    }
}

/// Two triangles for each cell of a grid.
fn sheet(xs: Range<i32>, zs: Range<i32>, corner: impl Fn(i32, i32) -> Vec3) -> Vec<[Vec3; 3]> {
    let cell = |x, z| {
        let (right, front) = (corner(x + 1, z), corner(x, z + 1));
        [[corner(x, z), front, right], [right, front, corner(x + 1, z + 1)]]
    };
    zs.flat_map(|z| xs.clone().flat_map(move |x| cell(x, z))).collect()
}

pub struct Walker {
    pub character: Character,
    body: BodyId,
}

impl Walker {
    /// All that a game does for a character in a tick.
    pub fn step(&mut self, world: &World, scratch: &mut Scratch) {
        let context = Context { body: Some(self.body), ..Context::new(world, DT) };
        self.character.input = self.character.take_input(self.character.draft_input());
        self.character.fixed_update(&context, &(), scratch);
    }
}

pub struct Scene {
    level: Level,
    pub world: World,
    pub walkers: Vec<Walker>,
}

impl Scene {
    pub fn new(level: Level, places: impl Iterator<Item = Vec3>, settings: Settings) -> Self {
        let mut world = World::default();
        if let Ok(mesh) = Shape::mesh(level.triangles(), false) {
            world.insert(Body::default(), Affine3A::IDENTITY, vec![mesh.into()]);
        }
        for Block { center, size, yaw } in level.blocks() {
            let pose = Affine3A::from_rotation_translation(Quat::from_rotation_y(yaw), center);
            world.insert(Body::default(), pose, vec![Shape::cuboid(size).unwrap().into()]);
        }
        let walkers = places.map(|place| {
            let mut character = Character::new(settings, LocalSettings::default());
            character.spawn(place, Tick(0), 60);
            Walker {
                character,
                body: world.insert(Body::new(BodyKind::Character), Affine3A::IDENTITY, Vec::new()),
            }
        });
        Self { level, walkers: walkers.collect(), world }
    }

    /// Begins a tick, which each walker is then to [step](Walker::step) through.
    pub fn begin_tick(&mut self) {
        let tick = self.world.tick();
        if tick.0.is_multiple_of(TICKS_PER_TURN) {
            for (index, walker) in self.walkers.iter_mut().enumerate() {
                let is_idle = walker.character.settings.kinematic_speed == 0.0;
                let direction = if is_idle { Vec3::ZERO } else { self.level.heading(index, tick.0) };
                walker.character.command(Command::SetInputDirection(direction)).unwrap();
            }
        }
        self.world.advance(tick + 1);
        self.world.set_crowd(self.walkers.iter().map(|walker| walker.character.as_crowd_member(walker.body)));
    }

    pub fn tick(&mut self, scratch: &mut Scratch) {
        self.begin_tick();
        each_prefetched(&mut self.walkers, |walker| walker, |walker| walker.step(&self.world, scratch));
    }

    /// A tick shared between the threads of the current pool, one for each scratch.
    pub fn tick_in_parallel(&mut self, scratches: &mut [Scratch]) {
        use rayon::prelude::*;
        self.begin_tick();
        let share = self.walkers.len().div_ceil(scratches.len());
        self.walkers.par_chunks_mut(share).zip(scratches).for_each(|(walkers, scratch)| {
            each_prefetched(walkers, |walker| walker, |walker| walker.step(&self.world, scratch));
        });
    }
}
