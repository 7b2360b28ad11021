//! Hashes of whole states and of the answers to queries. They change whenever movement does, and must be the same in
//! every build and on every machine.

use kcc_core::collision::{BodyKind, Filter, Travel};
use kcc_core::glam::{Affine3A, Quat, Vec3};
use kcc_core::{Command, Look, Scratch, Settings, Shape};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg32;
use serde::Serialize;
use xxhash_rust::xxh3::Xxh3;

use crate::harness::*;
use crate::random_levels::{enter, furnish, level, play, vector};
use crate::scene::{self, Scene};

const CROWDS: u64 = 8_886_133_673_435_364_892;
const RANDOM_LEVELS: u64 = 10_008_432_338_766_823_161;
const SHAPES: u64 = 8_998_828_363_666_089_107;

fn mix(hash: &mut Xxh3, value: &impl Serialize) {
    hash.update(&rmp_serde::to_vec(value).unwrap());
}

/// Twenty seconds of colliding walkers and a tumbling mover, on each level and in each mode.
fn crowds(threads: usize) -> u64 {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    let mut scratches: Vec<_> = (0..threads).map(|_| Scratch::default()).collect();
    let mut hash = Xxh3::new();
    for (level, ccd_mode) in pairs([scene::Level::Terrain(40), scene::Level::Town(40)], MODES) {
        let mut scene =
            Scene::new(level, level.places(24, 12.0), Settings { ccd_mode, ..Settings::default() });
        let bar = Build::Hulls.shape(vec3(14.0, 1.0, 1.0));
        let bar = scene.world.insert(Default::default(), Affine3A::IDENTITY, vec![bar.into()]);
        for tick in 0..1200 {
            let turn =
                Affine3A::from_rotation_y(tick as f32 * 0.02) * Affine3A::from_rotation_x(tick as f32 * 0.01);
            scene.world.set_transform(bar, turn, Travel::Swept);
            pool.install(|| scene.tick_in_parallel(&mut scratches));
            scene.walkers.iter().for_each(|walker| mix(&mut hash, &walker.character.fixed.state));
        }
    }
    hash.digest()
}

/// A solid that is stretched, turned and perhaps mirrored. The regular ones have corners that tie for the furthest in
/// many directions, so the last bit of a sum can decide how their hulls are cut into triangles.
fn odd_solid(random: &mut Pcg32, place: Vec3) -> (Shape, Affine3A) {
    let size = vector(random).abs() * 2.0 + 0.3;
    let corners = random.random_range(3..13);
    let ring = (0..corners).map(|corner| heading(360.0 * corner as f32 / corners as f32));
    let shape = match random.random_range(0..8) {
        0 => Shape::capsule(size.x / 2.0, size.x + size.y),
        1 => Shape::cylinder(size.x, size.y),
        2 => Shape::hull(box_faces(size).concat()),
        3 => Shape::hull(ring.map(|corner| corner * size).collect()),
        4 => Shape::hull(ring.chain([Vec3::Y]).map(|corner| corner * size).collect()),
        5 => Shape::hull((0..30).map(|_| vector(random) * size).collect()),
        _ => Shape::hull(ring.flat_map(|corner| [corner * size.x, corner * size.x + Vec3::Y]).collect()),
    };
    let (scale, turn) = (vector(random), Quat::from_scaled_axis(vector(random) * 3.0));
    (shape.unwrap(), Affine3A::from_scale_rotation_translation(scale + scale.signum() * 0.5, turn, place))
}

#[test]
fn crowds_give_the_golden_hash_on_any_number_of_threads() {
    assert_eq!([1, 3].map(crowds), [CROWDS; 2]);
}

#[test]
fn random_levels_give_the_golden_hash() {
    let mut hash = Xxh3::new();
    for (seed, mode) in pairs(0..24, MODES) {
        let (random, rig) = (&mut Pcg32::seed_from_u64(seed), &mut Rig::new(mode));
        furnish(rig, &level(random));
        for _ in 0..8 {
            let place = vector(random) * vec3(5.0, 0.0, 5.0);
            let (shape, pose) = odd_solid(random, place);
            rig.level.body(BodyKind::Static, shape, pose);
        }
        rig.level.build = Build::ALL[seed as usize % 3];
        let deck = rig.level.deck(vec3(7.0, 0.3, 7.0), at([2.0, 2.5, 0.0]));
        let spin = vector(random) * vec3(0.002, 0.03, 0.002);
        if seed % 4 == 0 {
            rig.settings.up_direction = (Vec3::Y + vector(random) * 0.4).normalize();
        }
        enter(rig, random);
        let trace = rig.run(250, |rig, tick| {
            rig.level
                .drive(deck, at([2.0, 2.5, 0.0]) * Affine3A::from_quat(Quat::from_scaled_axis(spin * tick)));
            rig.command(Command::AddLookRotation(Look::new(0.003, 0.05)));
            play(rig, random, [6.0, 40.0][seed as usize % 2]);
        });
        trace.0.iter().for_each(|data| mix(&mut hash, &data.state));
    }
    assert_eq!(hash.digest(), RANDOM_LEVELS);
}

#[test]
fn queries_of_odd_solids_give_the_golden_hash() {
    let (mut hash, mut hits) = (Xxh3::new(), 0);
    for seed in 0..300 {
        let (random, mut rig) = (&mut Pcg32::seed_from_u64(seed), Rig::new(MODES[0]));
        let (shape, pose) = odd_solid(random, Vec3::ZERO);
        rig.level.solid(shape, pose);
        let (world, filter) = (&rig.level.world, Filter::new(1));
        for _ in 0..20 {
            let from = vector(random).normalize() * 8.0;
            let motion = (vector(random) * 0.5 - from) * 2.0;
            let ray = world.cast_ray(from, from + motion, &filter);
            let cast = world.cast_capsule(&rig.settings.capsule(), from, motion, &filter);
            for hit in ray.into_iter().chain(cast) {
                mix(&mut hash, &(hit.point, hit.normal, hit.distance));
                hits += 1;
            }
        }
    }
    assert!(hits > 6000, "only {hits} queries hit");
    assert_eq!(hash.digest(), SHAPES);
}
