//! People at play on hills and stairs, as in `cargo xtask bench brawl`. `--nocapture` prints the figures.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::rc::Rc;

use kcc_core::collision::Body;
use kcc_core::glam::{Affine3A, Vec3};
use kcc_core::{Shape, World};
use kcc_net::{CharacterId, Config, LinkConditions};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg32;

use crate::harness::*;

const WARM_UP: u32 = 3 * SECOND;
/// The engine reads packets after a frame, so each waits for one more.
const FRAME: f32 = 1.0 / SECOND as f32;
/// What an RPC adds to each packet.
const RPC_BYTES: usize = 3;

#[derive(Clone, Copy)]
struct Brawl {
    seed: u64,
    players: usize,
    /// The clients that have all the characters. The rest have only their own.
    watchers: usize,
    arena: f32,
    link: LinkConditions,
    /// The share of the time that each direction is out, for 0.1 s on average.
    outages: f32,
    compress: bool,
    soft_push_speed: f32,
    /// The clients' level is off by up to this many float steps.
    ulps: i32,
    frames: u32,
}

const USUAL: Brawl = Brawl {
    seed: 1,
    players: 16,
    watchers: 2,
    arena: 60.0,
    link: LinkConditions { delay: 0.05 + FRAME, jitter: 0.01, loss: 0.01 },
    outages: 0.0,
    compress: false,
    soft_push_speed: 0.0,
    ulps: 0,
    frames: 20 * SECOND,
};

#[derive(Debug, Default)]
struct Figures {
    bytes_per_character: f32,
    up_bytes: f32,
    wrong_percent: f32,
    largest_correction: f32,
    missed_percent: f32,
    replays_per_tick: f32,
    /// The drawn steps of proxies that were 0.1 m longer than any true step of the last half second.
    pops: u32,
    proxy_lag_ticks: f32,
}

impl Brawl {
    fn build_level(self, world: &mut World, ulps: i32) {
        let mut random = Pcg32::seed_from_u64(self.seed);
        let mut skew = |value: f32| {
            f32::from_bits(value.to_bits().saturating_add_signed(random.random_range(-ulps..=ulps)))
        };
        let side = self.arena as usize + 3;
        let height = |x: f32, z: f32| {
            0.6 * libm::sinf(x * 0.31) * libm::cosf(z * 0.23) + 0.08 * libm::sinf(x * 1.7 + z * z * 0.9)
        };
        let heights = (0..side * side).map(|at| skew(height((at % side) as f32, (at / side) as f32)));
        let mut shapes = vec![(Shape::height_map(side, side, heights.collect()), Vec3::ZERO)];
        for out in [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z] {
            let size = Vec3::splat(self.arena + 2.0) - out.abs() * self.arena;
            shapes.push((Shape::cuboid(size), out * (self.arena / 2.0 + 1.0)));
        }
        let mounds = (self.arena / 15.0) as usize;
        for (mound, step) in
            (0..mounds * mounds).flat_map(|mound| (0..7).map(move |step| (mound, step as f32)))
        {
            let [x, z] =
                [mound % mounds, mound / mounds].map(|at| 15.0 * at as f32 - 7.5 * (mounds - 1) as f32);
            let width = 5.2 - 0.6 * step;
            shapes.push((Shape::cuboid(Vec3::new(width, 2.0, width)), Vec3::new(x, 0.18 * step - 1.0, z)));
        }
        for (shape, at) in shapes {
            let pose = Affine3A::from_translation(at.to_array().map(&mut skew).into());
            world.insert(Body::default(), pose, vec![shape.unwrap().into()]);
        }
    }

    fn start(self) -> (Match, Vec<Rc<Cell<Vec3>>>) {
        let mut game = Match::new(self.seed, Config::default());
        let peers: Vec<_> = (0..self.players).map(|_| game.join(self.link)).collect();
        for (index, machine) in game.machines().enumerate() {
            machine.stage.world = World::default();
            machine.stage.script = Some(dash);
            self.build_level(&mut machine.stage.world, if index == 0 { 0 } else { self.ulps });
        }
        let (columns, mut places) = ((self.players as f32).sqrt().ceil() as usize, Vec::new());
        for (index, peer) in peers.into_iter().enumerate() {
            let id = CharacterId(index as u64);
            let [x, z] =
                [index % columns, index / columns].map(|at| (at as f32 + 0.5) / columns as f32 - 0.5);
            let template = Template::new(id, peer).with(|it| {
                it.position = Vec3::new(x, 0.0, z) * self.arena * 0.8 + Vec3::Y * 2.5;
                it.character.settings.collision_mask = 3;
                it.character.local.compress_network_position = self.compress;
                it.character.set_soft_push_speed(self.soft_push_speed).unwrap();
            });
            let holders =
                game.machines().enumerate().filter(|(at, _)| *at <= self.watchers || *at == index + 1);
            holders.for_each(|(_, machine)| machine.spawn(&template));
            places.push(Rc::default());
            let mut human = Human::new(self.seed * 1000 + id.0, Rc::clone(&places[index]), self.arena * 0.35);
            game.clients[index].actor(id).pilot = Some(Box::new(move |_, draft| human.play(draft)));
        }
        (game, places)
    }

    fn play(self) -> Figures {
        let (mut game, places) = self.start();
        let (mut figures, mut drawn) = (Figures::default(), BTreeMap::new());
        let mut random = Pcg32::seed_from_u64(self.seed);
        for frame in 0..WARM_UP + self.frames {
            for wire in game.up.iter_mut().chain(&mut game.down).filter(|_| self.outages > 0.0) {
                let is_out = wire.conditions.loss == 1.0;
                let changes = random.random::<f32>()
                    < if is_out { 1.0 } else { self.outages / (1.0 - self.outages) } / 6.0;
                wire.conditions.loss = f32::from(is_out != changes);
            }
            if frame == WARM_UP {
                figures = Figures::default();
            }
            self.watch_frame(&mut game, &mut drawn, &mut figures);
            (0..).zip(&places).for_each(|(id, place)| place.set(game.server.position(CharacterId(id))));
        }
        println!("{figures:?}");
        figures
    }

    fn watch_frame(self, game: &mut Match, drawn: &mut BTreeMap<(usize, u64), Vec3>, figures: &mut Figures) {
        let replays = |game: &Match| -> u64 {
            game.clients[..self.watchers].iter().map(|client| client.session.stats().resimulated_ticks).sum()
        };
        let (replayed, each) = (replays(game), 1.0 / (self.frames as f32 * self.watchers as f32));
        game.frame();
        figures.replays_per_tick += each * (replays(game) - replayed) as f32;
        let bytes = |wires: &mut [Wire]| {
            let packets = wires.iter_mut().flat_map(|wire| wire.log.drain(..));
            packets.map(|packet| packet.len() + RPC_BYTES).sum::<usize>() as f32
                / (self.frames as f32 * self.players as f32)
        };
        figures.bytes_per_character += bytes(&mut game.down) / self.players as f32;
        figures.up_bytes += bytes(&mut game.up);

        let now = game.server.session.tick();
        for (index, client) in game.clients[..self.watchers].iter_mut().enumerate() {
            let moment = client.session.proxy_moment().unwrap_or_default();
            figures.proxy_lag_ticks += each * (now.since(moment.tick) as f32 - moment.share);
            for (&id, truth) in &game.server.stage.actors {
                if id.0 == index as u64 {
                    let (own, (input, position)) = (client.actor(id), &truth.first_runs[&now]);
                    let errors = own.corrections.drain(..).map(Vec3::length);
                    figures.largest_correction = errors.fold(figures.largest_correction, f32::max);
                    let Some(guess) = own.first_runs.get(&now) else { continue };
                    figures.wrong_percent += 100.0 * each * f32::from(guess.1.distance(*position) > 0.01);
                    figures.missed_percent += 100.0 * each * f32::from(guess.0.aim != input.aim);
                } else if client.session.is_in_view(id) {
                    let place = client.stage.draw(id);
                    let step = drawn.insert((index, id.0), place).map_or(0.0, |last| last.distance(place));
                    let path = || truth.first_runs.values().rev().take(31).map(|run| run.1);
                    figures.pops +=
                        u32::from(path().zip(path().skip(1)).all(|(a, b)| step > a.distance(b) + 0.1));
                }
            }
        }
    }
}

#[test]
fn a_character_costs_few_bytes() {
    let [exact, compressed] = [false, true].map(|compress| Brawl { compress, ..USUAL }.play());
    assert!(exact.bytes_per_character <= 18.0 && compressed.bytes_per_character <= 12.0);
    assert!(exact.proxy_lag_ticks <= 7.5 && exact.up_bytes < 30.0 && exact.pops == 0);
}

#[test]
fn players_who_bump_are_drawn_without_pops() {
    for soft_push_speed in [0.0, 3.0] {
        let run = Brawl { arena: 20.0, watchers: 4, soft_push_speed, ..USUAL }.play();
        assert!(run.wrong_percent > 0.0 && run.pops == 0);
        assert!(soft_push_speed == 0.0 || run.largest_correction <= 0.5);
    }
}

#[test]
fn bursts_of_loss_cost_few_inputs_and_few_pops() {
    let link = LinkConditions { delay: 0.1 + FRAME, jitter: 0.03, loss: 0.0 };
    let run = Brawl { link, outages: 0.05, watchers: 6, frames: 60 * SECOND, players: 6, ..USUAL }.play();
    assert!(run.missed_percent <= 1.5 && run.pops <= 6 * 5 / 2);
}

#[test]
fn a_level_that_is_off_by_a_float_step_is_seldom_replayed() {
    assert!(Brawl { ulps: 1, watchers: 4, ..USUAL }.play().replays_per_tick <= 0.2);
}
