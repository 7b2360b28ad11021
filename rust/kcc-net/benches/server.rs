//! How the time of a server's frame grows with its load: `cargo bench -p kcc-net`.
//!
//! The two loads of each pair take turns within one run, so their ratio holds on a busy machine too.

#[allow(dead_code, unused_imports, reason = "the tests use more of it")]
#[path = "../tests/net/harness/mod.rs"]
mod harness;

use std::time::{Duration, Instant};

use harness::{Match, Offline, SECOND};

const FRAMES: u32 = 10 * SECOND;

/// Prints the quickest frame of each of two loads, which is the one least disturbed by other processes.
fn compare<T>(what: &str, sizes: [usize; 2], make: fn(usize) -> T, frame: fn(&mut T) -> Duration) {
    let (mut loads, mut quickest) = (sizes.map(make), [Duration::MAX; 2]);
    for _ in 0..FRAMES {
        for (load, quickest) in loads.iter_mut().zip(&mut quickest) {
            *quickest = frame(load).min(*quickest);
        }
    }
    let ([few, many], [short, long]) = (sizes, quickest);
    let ratio = long.div_duration_f64(short);
    println!("{many} {what} against {few}: {ratio:.1} times as long ({long:.1?} against {short:.1?})");
}

fn main() {
    compare("offline characters", [1250, 5000], Offline::new, |offline| {
        let start = Instant::now();
        offline.frame();
        start.elapsed()
    });
    // Every client is sent every player, so the encoding grows with the square of their number.
    compare("clients", [16, 64], Match::with_players, |game| {
        game.frame();
        game.server.last_frame_time
    });
}
