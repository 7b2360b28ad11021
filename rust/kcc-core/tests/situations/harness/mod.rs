//! Builds levels, drives characters through them and keeps the verdict.

mod level;
mod rig;
mod trace;

use std::cell::RefCell;
use std::ops::RangeInclusive;

use kcc_core::glam::Vec3;
pub use kcc_core::glam::vec3;
use kcc_core::settings::CcdMode;
pub use level::{Build, Level, at, box_faces, sheet};
pub use rig::Rig;
pub use trace::Trace;

pub const DT: f32 = 1.0 / 60.0;
pub const RADIUS: f32 = 0.35;
pub const HEIGHT: f32 = 1.8;
/// The unevenness allowed on a flat surface, and the gap or overlap that counts as touching, in metres.
pub const FLAT: f32 = 0.002;
pub const MODES: [CcdMode; 2] = [CcdMode::Substep, CcdMode::Speculative];

/// The limits that a test has missed so far. Collecting them shows the whole pattern of a fault at once.
#[derive(Default)]
struct Verdict {
    trial: String,
    checks: usize,
    misses: Vec<String>,
}

thread_local!(static VERDICT: RefCell<Verdict> = RefCell::default());

/// Runs a situation in each CCD mode.
pub fn each_mode(situation: impl Fn(&mut Rig)) {
    each([()], |rig, ()| situation(rig));
}

/// Runs a situation on a fresh rig for each variant, in each CCD mode.
pub fn each<T: Clone + std::fmt::Debug>(
    variants: impl IntoIterator<Item = T>,
    situation: impl Fn(&mut Rig, T),
) {
    for variant in variants {
        for mode in MODES {
            VERDICT.with_borrow_mut(|verdict| verdict.trial = format!("{mode:?} {variant:?}"));
            situation(&mut Rig::new(mode), variant.clone());
        }
    }
    let Verdict { checks, misses, .. } = VERDICT.take();
    assert!(checks > 0, "nothing was checked");
    assert!(
        misses.is_empty(),
        "{} of {checks} missed:\n{}",
        misses.len(),
        misses[..misses.len().min(12)].join("\n")
    );
}

/// Every pairing of two lists of variants.
pub fn pairs<A: Clone, B: Clone>(
    first: impl IntoIterator<Item = A>,
    second: impl IntoIterator<Item = B> + Clone,
) -> Vec<(A, B)> {
    first.into_iter().flat_map(|a| second.clone().into_iter().map(move |b| (a.clone(), b))).collect()
}

pub fn expect(claim: &str, holds: bool) {
    VERDICT.with_borrow_mut(|verdict| {
        verdict.checks += 1;
        if !holds {
            verdict.misses.push(format!("[{}] {claim}", verdict.trial));
        }
    });
}

pub fn within(figure: &str, value: f32, limits: RangeInclusive<f32>) {
    let holds = limits.contains(&value);
    expect(&if holds { String::new() } else { format!("{figure} is {value}, not {limits:?}") }, holds);
}

pub fn at_most(figure: &str, value: f32, limit: f32) {
    within(figure, value, f32::NEG_INFINITY..=limit);
}

pub fn at_least(figure: &str, value: f32, limit: f32) {
    within(figure, value, limit..=f32::INFINITY);
}

/// Expects a gap or an error to be no more than [`FLAT`] either way.
pub fn flush(figure: &str, value: f32) {
    within(figure, value, -FLAT..=FLAT);
}

/// The level direction so many degrees from +X towards +Z.
pub fn heading(degrees: f32) -> Vec3 {
    let (sin, cos) = libm::sincosf(degrees.to_radians());
    vec3(cos, 0.0, sin)
}

/// The normal of a slope that rises along +X.
pub fn slope(degrees: f32) -> Vec3 {
    let (sin, cos) = libm::sincosf(degrees.to_radians());
    vec3(-sin, cos, 0.0)
}

/// The gap between an upright capsule of the default size and a plane.
pub fn plane_gap(feet: Vec3, point: Vec3, normal: Vec3) -> f32 {
    let nearest_end = if normal.y >= 0.0 { RADIUS } else { HEIGHT - RADIUS };
    (feet - point).dot(normal) + nearest_end * normal.y - RADIUS
}
