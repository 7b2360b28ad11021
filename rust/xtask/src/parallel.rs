//! Works through a list on a few threads.

use std::sync::Mutex;
use std::thread;

/// Calls `work` on each item, starting them in order with at most `workers` at once. Results keep that order.
pub fn map<T: Sync, R: Send>(items: &[T], workers: usize, work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let mut results: Vec<_> = items.iter().map(|_| None).collect();
    let queue = Mutex::new(items.iter().zip(&mut results));
    let next = || queue.lock().expect("taking the next item cannot panic").next();
    thread::scope(|scope| {
        for _ in 0..workers {
            scope.spawn(|| std::iter::from_fn(next).for_each(|(item, result)| *result = Some(work(item))));
        }
    });
    results.into_iter().flatten().collect()
}
