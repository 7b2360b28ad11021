//! The cost of a move: `cargo bench -p kcc-core [-- <part of a row's name>] [--runs=N]`.
//!
//! A timed row runs some work and its peer in alternate turns, so the ratio holds on a busy machine. The rows with Jolt
//! need a C++ compiler that takes GCC's flags, and those that count instructions need valgrind.

mod instructions;
mod jolt;
mod jolt_build;
mod scene;
mod work;

use std::time::Instant;

use jolt::Tuning;
use kcc_core::settings::CcdMode;
use kcc_core::{Settings, Shape};
use scene::Level;
use work::{Figures, Runner, Work};

const WARM_UP_TURNS: usize = 2;
const TIMED_TURNS: usize = 9;
const TERRAIN: Level = Level::Terrain(100);
const TOWN: Level = Level::Town(100);
const JOLT: Runner = Runner::Jolt(Tuning::Default);

/// A name, some work and its peer.
type Row = (String, [Work; 2]);

fn timed_rows() -> Vec<Row> {
    let mut rows = Vec::new();
    for (place, level, large) in [("Terrain", TERRAIN, Level::Terrain(316)), ("Town", TOWN, Level::Town(316))]
    {
        let usual = Work::on(level);
        let mut row = |name: &str, work, peer| rows.push((format!("{place}: {name}"), [work, peer]));
        row("Jolt / ours, by time", usual.by(JOLT), usual);
        row("lean Jolt / ours, by time", usual.by(Runner::Jolt(Tuning::Lean)), usual);
        row("idle / walking", usual.at(0.0, CcdMode::Substep), usual);
        row("with a render update / without", usual.by(Runner::TicksAndFrames), usual);
        row("5,000 walkers / 500", Work { count: 5000, ..usual }, usual);
        row("10 times the level / the usual", Work { level: large, side: 440.0, ..usual }, usual);
        row("1 thread / 2", usual, usual.by(Runner::TwoThreads));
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

fn counted_rows() -> Vec<Row> {
    let open = [("Terrain".to_owned(), Work::on(TERRAIN)), ("Town".to_owned(), Work::on(TOWN))];
    let trough = |name: &str, lean| {
        [48, 192, 768].map(|strips| {
            let work = Work { count: 2, side: 10.0, ..Work::on(Level::Trough { strips, lean }) };
            (format!("{name} of {strips}"), work)
        })
    };
    let troughs = [trough("Trough", 0.0), trough("Leaning on a trough", 0.3)].concat();
    let row = |(place, ours): (String, Work)| {
        (format!("{place}: Jolt / ours, by instructions"), [ours.by(JOLT), ours])
    };
    open.into_iter().chain(troughs).map(row).collect()
}

fn time((name, sides): &Row, runs: usize) {
    let mut crowds = sides.map(|work| work.crowd());
    let turns = (0..WARM_UP_TURNS + runs).map(|_| [0, 1].map(|side| sides[side].turn(&mut *crowds[side])));
    print_medians(name, sides, &turns.collect::<Vec<_>>()[WARM_UP_TURNS..], 2);
}

fn count((name, sides): &Row) {
    // Under valgrind, the compiler's instructions would be counted too.
    jolt_build::program();
    print_medians(name, sides, &[[0, 1].map(|side| instructions::count(name, side, &sides[side]))], 0);
}

fn print_medians(name: &str, sides: &[Work; 2], pairs: &[[Figures; 2]], decimals: usize) {
    let median = |figure: &dyn Fn(&[Figures; 2]) -> f64| {
        let mut figures: Vec<_> = pairs.iter().map(figure).collect();
        figures.sort_by(f64::total_cmp);
        figures[figures.len() / 2]
    };
    let [(cost, speed), (peer_cost, peer_speed)] = [0, 1].map(|side| {
        let (speed, work) = (median(&|pair| pair[side].speed), &sides[side]);
        assert!(speed >= f64::from(work.settings.kinematic_speed * work.pace), "{name}: only {speed} m/s");
        (median(&|pair| pair[side].cost), speed)
    });
    let ratio = median(&|pair| pair[0].cost / pair[1].cost);
    println!(
        "| {name} | {cost:.decimals$} | {peer_cost:.decimals$} | {ratio:.2} | {speed:.2}, {peer_speed:.2} |"
    );
}

fn print_table(unit: &str, mut rows: Vec<Row>, wanted: &str, measure: impl Fn(&Row)) {
    rows.retain(|row| row.0.contains(wanted));
    if !rows.is_empty() {
        println!(
            "\n| Work / peer | {unit} a move | Peer's | Ratio | Mean speeds, m/s |\n|---|---|---|---|---|"
        );
    }
    rows.iter().for_each(measure);
}

fn time_mesh_building() {
    let triangles = Level::Terrain(354).triangles();
    let (count, began) = (triangles.len(), Instant::now());
    std::hint::black_box(Shape::mesh(triangles, false).unwrap());
    println!("\nBuilding a mesh of {count} triangles takes {} ms.", began.elapsed().as_millis());
}

fn main() {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let flag = |name| arguments.iter().find_map(|argument| argument.strip_prefix(name));
    if let Some(request) = flag(instructions::WALK_FLAG) {
        return instructions::walk(request, |name| {
            counted_rows().iter().find(|row| row.0 == name).unwrap().1
        });
    }
    let wanted = arguments.iter().find(|argument| !argument.starts_with('-')).map_or("", String::as_str);
    let runs = flag("--runs=").map_or(TIMED_TURNS, |runs| runs.parse().expect("--runs takes a number"));

    // A game's tick runs on one of the pool's threads too, so that two threads in all share the work.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    pool.install(|| print_table("us", timed_rows(), wanted, |row| time(row, runs)));
    if instructions::can_count() {
        print_table("Instructions", counted_rows(), wanted, count);
    } else {
        println!("\nNo instructions were counted, as valgrind is not installed.");
    }
    if "mesh".contains(wanted) {
        time_mesh_building();
    }
}
