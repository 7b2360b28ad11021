//! The cost and quality of one player and 15 bots at 150 ms. `--nocapture` prints the figures.
//!
//! Each byte budget is within 10% of its measured figure.

use kcc_core::character::InputDraft;
use kcc_core::{Command, PeerId};
use kcc_net::{CharacterId, Config, LinkConditions};

use crate::harness::*;

const BOTS: u64 = 15;
const WARM_UP: u32 = 4 * SECOND;

#[derive(Clone, Copy)]
struct Scene {
    seed: u64,
    conditions: LinkConditions,
    frames: u32,
    bots: u64,
    bots_walk: bool,
    compress: bool,
    bump: bool,
    phase: f32,
    pilot: fn(u32, &mut InputDraft),
}

const USUAL: Scene = Scene {
    seed: 1,
    conditions: LOSSY,
    frames: 12 * SECOND,
    bots: BOTS,
    bots_walk: true,
    compress: false,
    bump: false,
    phase: 0.0,
    pilot: walker,
};

#[derive(Debug, Default)]
struct Figures {
    wrong_percent: f32,
    replays_per_tick: f32,
    frozen_percent: f32,
    lead_ticks: f32,
    proxy_lag_ticks: f32,
    down_bytes_per_tick: f32,
    up_bytes_per_tick: f32,
    extrapolated_ticks: usize,
}

impl Scene {
    fn play(self) -> Figures {
        let mut game = Match::new(self.seed, Config::default());
        game.join(self.conditions);
        let mask = if self.bump { 3 } else { 1 };
        game.spawn(&Template::new(PLAYER, CLIENT).with(|it| it.character.settings.collision_mask = mask));
        for id in (1..=self.bots).map(CharacterId) {
            let bot = Template::new(id, PeerId::NONE);
            game.spawn(&bot.with(|it| it.character.local.compress_network_position = self.compress));
        }
        game.pilot(self.pilot);
        self.watch(&mut game, WARM_UP);
        let figures = self.watch(&mut game, self.frames);

        // A long buffer would buy the other figures with delay.
        let one_way_ticks = self.conditions.delay * SECOND as f32;
        assert!(figures.lead_ticks <= one_way_ticks + 4.5, "{figures:?}");
        assert!(figures.proxy_lag_ticks <= one_way_ticks + 5.5, "{figures:?}");
        figures
    }

    fn watch(self, game: &mut Match, frames: u32) -> Figures {
        let (mut figures, mut errors) = (Figures::default(), Vec::new());
        let each = 1.0 / frames as f32;
        let replays_before = game.client().session.stats().resimulated_ticks;
        game.up[0].log.clear();
        game.down[0].log.clear();
        for _ in 0..frames {
            let bots = || (1..=self.bots).map(CharacterId);
            for id in bots().filter(|_| self.bots_walk) {
                let angle = id.0 as f32 * 2.4 + self.phase + game.frames as f32 * 0.03;
                game.command(id, Command::SetInputDirection(heading(angle)));
            }
            let shown: Vec<_> = bots().map(|id| game.client().position(id)).collect();
            errors.extend(game.prediction_errors(0, PLAYER, 1));

            let (client, now) = (&game.clients[0], game.server.session.tick());
            let frozen =
                bots().zip(shown).filter(|&(id, was)| client.position(id).distance(was) < 0.001).count();
            figures.frozen_percent += 100.0 * each * frozen as f32 / BOTS as f32;
            figures.lead_ticks += each * client.session.tick().since(now) as f32;
            let moment = client.session.proxy_moment().unwrap_or_default();
            figures.proxy_lag_ticks += each * (now.since(moment.tick) as f32 - moment.share);
        }
        Figures {
            wrong_percent: wrong_percent(&errors),
            replays_per_tick: each
                * (game.client().session.stats().resimulated_ticks - replays_before) as f32,
            down_bytes_per_tick: each * game.down[0].take_bytes() as f32,
            up_bytes_per_tick: each * game.up[0].take_bytes() as f32,
            extrapolated_ticks: game.client().stage.extrapolated_ticks,
            ..figures
        }
    }

    fn bytes_per_bot(self) -> f32 {
        let alone = Self { bots: 0, ..self }.play();
        (self.play().down_bytes_per_tick - alone.down_bytes_per_tick) / BOTS as f32
    }
}

#[track_caller]
fn at_most(what: &str, figure: f32, limit: f32) {
    println!("{what}: {figure:.3}");
    assert!(figure <= limit, "{what}: {figure} is over {limit}");
}

fn mean(runs: &[Figures], figure: impl Fn(&Figures) -> f32) -> f32 {
    runs.iter().map(figure).sum::<f32>() / runs.len() as f32
}

#[test]
fn a_moving_bot_costs_few_bytes() {
    at_most("bytes per moving bot, compressed", Scene { compress: true, ..USUAL }.bytes_per_bot(), 6.7);
    at_most("bytes per moving bot, exact", USUAL.bytes_per_bot(), 10.4);
}

#[test]
fn an_idle_bot_costs_nothing() {
    at_most("bytes per idle bot", Scene { bots_walk: false, ..USUAL }.bytes_per_bot(), 0.0);
}

#[test]
fn inputs_cost_few_bytes_even_if_they_change_in_every_tick() {
    let kilobytes = |scene: Scene| scene.play().up_bytes_per_tick * SECOND as f32 / 1000.0;
    at_most("kB/s up", kilobytes(USUAL), 1.9);
    at_most("kB/s up, restless", kilobytes(Scene { pilot: restless, ..USUAL }), 2.35);
}

#[test]
fn loss_seldom_spoils_a_prediction() {
    // About one run in a hundred has a wrong tick at all, so it takes many. The bots have no part in it.
    let runs: Vec<_> = (1..=150).map(|seed| Scene { seed, bots: 0, ..USUAL }.play()).collect();
    at_most("% of ticks wrong", mean(&runs, |run| run.wrong_percent), 0.2);
    at_most("ticks resimulated per tick", mean(&runs, |run| run.replays_per_tick), 0.2);
}

#[test]
fn loss_seldom_stops_a_proxy() {
    let runs: Vec<_> = (1..=5).map(|seed| Scene { seed, ..USUAL }.play()).collect();
    at_most("% of frames with a bot frozen", mean(&runs, |run| run.frozen_percent), 0.5);
    at_most("ticks of lead", mean(&runs, |run| run.lead_ticks), 10.5);
    at_most("ticks of proxy lag", mean(&runs, |run| run.proxy_lag_ticks), 12.5);
    assert!(runs.iter().all(|run| run.extrapolated_ticks == 0), "the masks do not meet");
}

#[test]
fn loss_seldom_spoils_the_prediction_of_a_restless_player() {
    let run = Scene { pilot: restless, bots: 0, frames: 300 * SECOND, ..USUAL }.play();
    at_most("% of ticks wrong, restless", run.wrong_percent, 0.2);
    at_most("ticks resimulated per tick, restless", run.replays_per_tick, 0.2);
}

#[test]
fn without_loss_nothing_is_resimulated() {
    let run = Scene { conditions: CLEAN, pilot: restless, ..USUAL }.play();
    assert_eq!((run.wrong_percent, run.replays_per_tick), (0.0, 0.0));
}

#[test]
fn bumping_into_bots_is_predicted() {
    let scene = |phase| Scene { conditions: CLEAN, bump: true, phase: phase as f32, ..USUAL };
    let runs: Vec<_> = (0..20).map(|phase| scene(phase).play()).collect();
    at_most("% of ticks wrong, bumping", mean(&runs, |run| run.wrong_percent), 0.5);
    at_most("ticks resimulated per tick, bumping", mean(&runs, |run| run.replays_per_tick), 1.3);
    assert!(runs.iter().all(|run| run.extrapolated_ticks > 0), "the player met no bot");
}
