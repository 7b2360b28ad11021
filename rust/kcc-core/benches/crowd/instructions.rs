//! Counting a move's instructions, by running the benchmark again under valgrind.

use std::process::Command;

use crate::work::{Figures, Work};

/// Has the benchmark walk one side of one row and no more. Its value is `<side>,<turns>,<row>`.
pub const WALK_FLAG: &str = "--walk=";
/// The first turn, in which the walkers land, is not counted.
const TURNS: [u32; 2] = [1, 3];

pub fn can_count() -> bool {
    Command::new("valgrind").arg("--version").output().is_ok()
}

/// The difference between a short run and a longer one, which leaves out the building of the level.
pub fn count(row: &str, side: usize, work: &Work) -> Figures {
    let [short, long] = TURNS.map(|turns| run(&format!("{WALK_FLAG}{side},{turns},{row}")));
    Figures {
        cost: (long.cost - short.cost) / f64::from(TURNS[1] - TURNS[0]) / work.moves_per_turn(),
        ..long
    }
}

/// Does what [`WALK_FLAG`] asks for, and prints the speed in the last turn.
pub fn walk(request: &str, sides_of: impl Fn(&str) -> [Work; 2]) {
    let [side, turns, row] = request.splitn(3, ',').collect::<Vec<_>>()[..] else { panic!("{request}?") };
    let work = sides_of(row)[side.parse::<usize>().unwrap()];
    let mut crowd = work.crowd();
    let speeds: Vec<_> = (0..turns.parse().unwrap()).map(|_: u32| work.turn(&mut *crowd).speed).collect();
    println!("{}", speeds.last().unwrap());
}

fn run(flag: &str) -> Figures {
    let output = Command::new("valgrind")
        .args([
            "--tool=cachegrind",
            "--cache-sim=no",
            "--cachegrind-out-file=/dev/null",
            "--trace-children=yes",
        ])
        .arg(std::env::current_exe().unwrap())
        .arg(flag)
        .output()
        .unwrap();
    let [speed, log] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success(), "{log}");
    // Each process has a line of its own, and Jolt runs in a second one.
    let counts = log.lines().filter_map(|line| line.split_once("refs:"));
    let cost = counts.map(|(_, count)| count.trim().replace(',', "").parse::<f64>().unwrap()).sum();
    Figures { cost, speed: speed.trim().parse().unwrap() }
}
