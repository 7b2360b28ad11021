//! What happens on a ship that moves steadily is what happens on one at rest, for everyone.

use std::cell::Cell;
use std::rc::Rc;

use kcc_core::collision::Part;
use kcc_core::data::{EventKind, Key, Value};
use kcc_core::glam::{Affine3A, Vec3, vec3};
use kcc_core::{Command, PeerId, Processor, Shape, Stage, Tick, Update};
use kcc_net::Config;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg32;

use crate::harness::*;

const SEEDS: u64 = 6;
/// The ship gathers speed from its second second to its third. The situation begins in its fifth.
const WARM_UP: u32 = 4 * SECOND;
const LENGTH: u32 = 2 * SECOND;
/// How far a drawn character may be from where it is drawn on the ship at rest, in metres.
const TOLERANCE: f32 = 0.03;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Situation {
    Stairs,
    Jump,
    Ladder,
    /// The player walks into the bot.
    Bump,
    /// The player stands on the bot, which walks off.
    Stack,
    /// The player shoots at the bot, which walks and jumps.
    Shot,
}

/// A situation on a ship. All that is in it lies along `way` from the player.
#[derive(Clone, Copy, Debug)]
struct Trial {
    situation: Situation,
    way: f32,
    /// From 0.6 to 1: scales the situation's sizes and speeds.
    size: f32,
}

/// What a trial comes to.
struct Outcome {
    /// In each frame, where the server, the owner and an onlooker draw the player and the bot on the ship.
    spots: Vec<[[Vec3; 2]; 3]>,
    hits: usize,
    largest_correction: f32,
}

/// Climbs the ship's wall for as long as the character is at it and walks.
struct Ladder(Trial);

impl Processor for Ladder {
    fn run(&self, stage: Stage, update: &mut Update) {
        let (world, character) = (update.world, &mut *update.character);
        let ship = world.find(&"Platform".into()).unwrap();
        let pose = world.pose_at(ship, world.tick() - 1).unwrap();
        let spot = pose.inverse().transform_point3(character.fixed.state.position);
        if stage == Stage::Gravity && spot.dot(heading(self.0.way)) > 1.55 && spot.y < 3.0 {
            character.carry_with(world, ship);
            let climb = character.fixed.state.input_direction.length() * 4.0 * self.0.size / SECOND as f32;
            (character.fixed.gravity, character.fixed.state.dynamic_velocity) = (Vec3::ZERO, Vec3::ZERO);
            character.command(Command::AddExternalDelta(Vec3::Y * climb)).unwrap();
        }
    }
}

impl Trial {
    fn ship(self) -> Vec<Part> {
        let block = |from: f32, top: f32| Part {
            shape: Shape::cuboid(vec3(60.0, 8.0, 60.0)).unwrap(),
            transform: Affine3A::from_rotation_y(self.way)
                * Affine3A::from_translation(vec3(from + 30.0, top - 4.0, 0.0)),
        };
        let mut parts = vec![block(-20.0, 0.0)];
        match self.situation {
            Situation::Stairs => {
                parts.extend(
                    (1..8).map(|stair| block(1.0 + stair as f32 * 0.4, stair as f32 * 0.3 * self.size)),
                );
            }
            Situation::Ladder => parts.push(block(2.0, 3.0)),
            _ => {}
        }
        parts
    }

    /// Where the player and the bot start.
    fn spots(self) -> [Vec3; 2] {
        let (ahead, aside) = (heading(self.way), heading(self.way).cross(Vec3::Y));
        match self.situation {
            Situation::Bump => [Vec3::ZERO, ahead * 2.0 + aside * 0.4 * self.size],
            Situation::Stack => [Vec3::Y * 1.85 + ahead * 0.05, Vec3::ZERO],
            _ => [Vec3::ZERO, ahead * -6.0],
        }
    }

    fn start(self, velocity: Vec3) -> Match {
        let origin = Vec3::Y * 60.0;
        let pose = move |tick: Tick| {
            let time = (tick.since(Tick(5000)) as f32 / SECOND as f32 - 1.0).max(0.0);
            Affine3A::from_translation(
                origin + velocity * if time < 1.0 { time * time / 2.0 } else { time - 0.5 },
            )
        };
        let mut game = Match::new(1, Config::default());
        game.join(CLEAN);
        game.join(CLEAN);
        for machine in game.machines() {
            machine.draws = vec![0.5];
            machine.stage.add_ship(self.ship(), pose);
            machine.stage.processor =
                (self.situation == Situation::Ladder).then(|| Rc::new(Ladder(self)) as _);
        }
        for ((id, peer), spot) in [(PLAYER, CLIENT), (BOT, PeerId::NONE)].into_iter().zip(self.spots()) {
            game.spawn(&Template::new(id, peer).with(|it| {
                it.position = origin + spot;
                it.character.settings.collision_mask = 3;
            }));
        }
        game
    }

    fn run(self, velocity: Vec3) -> Outcome {
        let (mut game, aim) = (self.start(velocity), Rc::new(Cell::new(Vec3::ZERO)));
        let draw = |game: &mut Match| {
            game.frame();
            let mut machines = game.machines();
            [(); 3].map(|()| {
                let stage = &mut machines.next().unwrap().stage;
                let bot = stage.draw_on_platform(BOT);
                [stage.draw_on_platform(PLAYER), bot]
            })
        };
        (0..WARM_UP).for_each(|_| _ = draw(&mut game));
        game.client().actor(PLAYER).corrections.clear();
        self.play(&mut game, aim.clone());
        let spots = (0..LENGTH).map(|frame| {
            if self.situation == Situation::Shot && frame == 20 {
                game.command(BOT, Command::Jump(Vec3::Y * 7.0));
            }
            let spots = draw(&mut game);
            aim.set(spots[1][1] - spots[1][0]);
            spots
        });
        let (spots, hit) = (spots.collect(), EventKind::Custom("hit".into()));
        Outcome {
            spots,
            hits: game.server.actor(PLAYER).events.iter().filter(|&event| *event == hit).count(),
            largest_correction: game
                .client()
                .actor(PLAYER)
                .corrections
                .iter()
                .map(|it| it.length())
                .fold(0.0, f32::max),
        }
    }

    fn play(self, game: &mut Match, aim: Rc<Cell<Vec3>>) {
        let Self { situation, way, size } = self;
        let stands = matches!(situation, Situation::Stack | Situation::Shot);
        if stands {
            game.command(BOT, Command::SetInputDirection(heading(way).cross(Vec3::Y) * 0.5 * size));
        }
        game.pilot(move |count, draft| {
            draft.input.direction = if stands || count > 90 { Vec3::ZERO } else { heading(way) * size };
            draft.set_button(Key::JUMP, situation == Situation::Jump && count % 60 == 5).unwrap();
            if situation == Situation::Shot {
                draft.set_button(FIRE, count % 10 == 0 && count <= 100).unwrap();
                draft.input.set_value(AIM, Value::Vec3(aim.get())).unwrap();
            }
        });
    }
}

/// Compares seeded trials under way with the same at rest, of which `has_happened` says that they show the situation.
fn compare(situation: Situation, has_happened: impl Fn(&Outcome) -> bool) {
    for seed in 0..std::env::var("KCC_PROPERTY_SEEDS").map_or(SEEDS, |seeds| seeds.parse().unwrap()) {
        let random = &mut Pcg32::seed_from_u64(seed);
        let trial =
            Trial { situation, way: random.random_range(-3.0..3.0), size: random.random_range(0.6..1.0) };
        let velocity = heading(random.random_range(-3.0..3.0)) * random.random_range(0.0..30.0)
            + Vec3::Y * random.random_range(-6.0..6.0);
        let [rest, moving] = [Vec3::ZERO, velocity].map(|velocity| trial.run(velocity));
        let case = format!("seed {seed}, {trial:?} at {velocity}");
        assert!(has_happened(&rest), "{case}: ends at {:?}", rest.spots.last());
        assert_eq!(moving.hits, rest.hits, "{case}");
        assert!(
            moving.largest_correction <= rest.largest_correction + TOLERANCE,
            "{case}: {} {}",
            moving.largest_correction,
            rest.largest_correction
        );
        for (frame, (rest, moving)) in rest.spots.iter().zip(&moving.spots).enumerate() {
            for (machine, (rest, moving)) in
                ["server", "owner", "onlooker"].iter().zip(rest.iter().zip(moving))
            {
                let error = rest[0].distance(moving[0]).max(rest[1].distance(moving[1]));
                assert!(
                    error <= TOLERANCE,
                    "{case}: in frame {frame} the {machine} draws {moving:?}, not {rest:?}"
                );
            }
        }
    }
}

impl Outcome {
    /// The player's spots, as the onlooker has them.
    fn path(&self) -> impl Iterator<Item = Vec3> {
        self.spots.iter().map(|spots| spots[2][0])
    }

    fn rises_to(&self, height: f32) -> bool {
        self.path().any(|spot| spot.y > height)
    }
}

#[test]
fn stairs() {
    compare(Situation::Stairs, |rest| rest.rises_to(0.9));
}

#[test]
fn a_jump() {
    compare(Situation::Jump, |rest| rest.rises_to(1.0));
}

#[test]
fn a_ladder() {
    compare(Situation::Ladder, |rest| rest.rises_to(1.0));
}

#[test]
fn one_character_walks_into_another() {
    compare(Situation::Bump, |rest| rest.spots.iter().any(|spots| spots[0][0].distance(spots[0][1]) < 0.72));
}

#[test]
fn one_character_stands_on_another() {
    compare(Situation::Stack, |rest| {
        rest.path().all(|spot| spot.y > 1.7) && rest.path().any(|spot| spot.length() > 3.0)
    });
}

#[test]
fn a_shot() {
    compare(Situation::Shot, |rest| rest.hits == 10);
}
