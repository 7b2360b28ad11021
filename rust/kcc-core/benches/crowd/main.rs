//! The cost of a move: `cargo bench -p kcc-core --features bench-rapier [-- <part of a row's name>]`.
//!
//! Each row times some work and its peer in alternate turns, so the ratio holds on a busy machine.

#[cfg(feature = "bench-rapier")]
mod rapier;
mod scene;

use std::time::Instant;

use kcc_core::character::Frame;
use kcc_core::glam::Vec3;
use kcc_core::settings::CcdMode;
use kcc_core::{Scratch, Settings, Shape};
use scene::{DT, Level, Scene, TICKS_PER_TURN};

const WARM_UP_TURNS: u32 = 2;
const TIMED_TURNS: u32 = 8;
const TERRAIN: Level = Level::Terrain(100);
const TOWN: Level = Level::Town(100);

/// The microseconds a move and the mean speed, over one turn.
type Figures = (f32, f32);

/// Something that moves walkers.
trait Crowd {
    fn tick(&mut self);
    fn feet(&self) -> Vec<Vec3>;
}

/// One side of a row.
#[derive(Clone, Copy)]
struct Work {
    level: Level,
    count: usize,
    /// The side of the square that the crowd starts in, in metres.
    side: f32,
    settings: Settings,
    runner: Runner,
    /// The least share of its speed that the crowd must cover in a straight line, to count as walking.
    pace: f32,
}

#[derive(Clone, Copy, PartialEq)]
enum Runner {
    Ticks,
    TicksAndFrames,
    TwoThreads,
    #[cfg(feature = "bench-rapier")]
    Rapier,
}

struct OurCrowd {
    scene: Scene,
    scratches: [Scratch; 2],
    runner: Runner,
}

impl Crowd for OurCrowd {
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

    fn feet(&self) -> Vec<Vec3> {
        self.scene.walkers.iter().map(|walker| walker.character.fixed.state.position).collect()
    }
}

impl Work {
    /// 500 walkers that meet the level and not each other.
    fn on(level: Level) -> Self {
        let settings = Settings { collision_layer: 2, ..Settings::default() };
        Self { level, count: 500, side: 140.0, settings, runner: Runner::Ticks, pace: 0.5 }
    }

    fn at(self, kinematic_speed: f32, ccd_mode: CcdMode) -> Self {
        Self { settings: Settings { kinematic_speed, ccd_mode, ..self.settings }, ..self }
    }

    fn crowd(&self) -> Box<dyn Crowd> {
        let places = self.level.places(self.count, self.side);
        #[cfg(feature = "bench-rapier")]
        if self.runner == Runner::Rapier {
            return Box::new(rapier::RapierCrowd::new(self.level, places));
        }
        let scene = Scene::new(self.level, places, self.settings);
        Box::new(OurCrowd { scene, scratches: Default::default(), runner: self.runner })
    }

    fn turn(&self, crowd: &mut dyn Crowd) -> Figures {
        let (before, began) = (crowd.feet(), Instant::now());
        (0..TICKS_PER_TURN).for_each(|_| crowd.tick());
        let (seconds, after) = (began.elapsed().as_secs_f32(), crowd.feet());
        assert!(
            after.iter().all(|feet| feet.y > self.level.height(feet.x, feet.z) - 0.1),
            "a walker has fallen"
        );
        let walked: f32 = before.iter().zip(&after).map(|(from, to)| from.distance(*to)).sum();
        let moves = (self.count as u32 * TICKS_PER_TURN) as f32;
        (seconds * 1.0e6 / moves, walked / moves / DT)
    }
}

fn compare(name: &str, sides: [Work; 2]) {
    let mut crowds = sides.map(|work| work.crowd());
    let turns: Vec<[Figures; 2]> = (0..WARM_UP_TURNS + TIMED_TURNS)
        .map(|_| [0, 1].map(|side| sides[side].turn(&mut *crowds[side])))
        .collect();
    let median = |figure: &dyn Fn(&[Figures; 2]) -> f32| {
        let mut figures: Vec<_> = turns[WARM_UP_TURNS as usize..].iter().map(figure).collect();
        figures.sort_by(f32::total_cmp);
        figures[figures.len() / 2]
    };
    let [(cost, speed), (peer_cost, peer_speed)] = [0, 1].map(|side| {
        let speed = median(&|turn| turn[side].1);
        assert!(speed >= sides[side].settings.kinematic_speed * sides[side].pace, "{name}: only {speed} m/s");
        (median(&|turn| turn[side].0), speed)
    });
    let ratio = median(&|turn| turn[0].0 / turn[1].0);
    println!("| {name} | {cost:.2} | {peer_cost:.2} | {ratio:.2} | {speed:.1}, {peer_speed:.1} |");
}

fn rows() -> Vec<(String, [Work; 2])> {
    let mut rows = Vec::new();
    for (place, level, large) in [("Terrain", TERRAIN, Level::Terrain(316)), ("Town", TOWN, Level::Town(316))]
    {
        let usual = Work::on(level);
        let mut row = |name: &str, work, peer| rows.push((format!("{place}: {name}"), [work, peer]));
        #[cfg(feature = "bench-rapier")]
        row("rapier / ours", Work { runner: Runner::Rapier, ..usual }, usual);
        row("idle / walking", usual.at(0.0, CcdMode::Substep), usual);
        row("with a render update / without", Work { runner: Runner::TicksAndFrames, ..usual }, usual);
        row("5,000 walkers / 500", Work { count: 5000, ..usual }, usual);
        row("10 times the level / the usual", Work { level: large, side: 440.0, ..usual }, usual);
        row("1 thread / 2", usual, Work { runner: Runner::TwoThreads, ..usual });
        let settings = Settings::default();
        row("packed and colliding / apart", Work { side: 20.0, settings, pace: 0.2, ..usual }, usual);
        for speed in [6.0, 30.0, 120.0] {
            let fast = Work { level: large, pace: 0.1, ..usual };
            let name = format!("Speculative / Substep at {speed} m/s");
            row(&name, fast.at(speed, CcdMode::Speculative), fast.at(speed, CcdMode::Substep));
        }
    }
    for speed in [6.0, 120.0, 600.0] {
        let usual = Work::on(Level::Field(4000));
        let open =
            Work { settings: Settings { ground_acceleration: f32::INFINITY, ..usual.settings }, ..usual };
        let sides = [CcdMode::Speculative, CcdMode::Substep].map(|mode| open.at(speed, mode));
        rows.push((format!("Field: Speculative / Substep at {speed} m/s"), sides));
    }
    rows
}

fn time_mesh_building() {
    let triangles = Level::Terrain(354).triangles();
    let (count, began) = (triangles.len(), Instant::now());
    std::hint::black_box(Shape::mesh(triangles, false).unwrap());
    println!("\nBuilding a mesh of {count} triangles takes {} ms.", began.elapsed().as_millis());
}

fn main() {
    let wanted = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    println!("| Work / peer | us a move | Peer's | Ratio | Mean speeds, m/s |\n|---|---|---|---|---|");
    // A game's tick runs on one of the pool's threads too, so that two threads in all share the work.
    rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap().install(|| {
        rows()
            .into_iter()
            .filter(|row| row.0.contains(&wanted))
            .for_each(|(name, sides)| compare(&name, sides));
    });
    if "mesh".contains(&wanted) {
        time_mesh_building();
    }
}
