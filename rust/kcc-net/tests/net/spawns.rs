//! Entities that are spawned: in a predicted tick, and by the server.

use kcc_core::entity::Role;
use kcc_core::glam::{Affine3A, Quat, Vec3, vec3};
use kcc_core::{Command, Name, PeerId, Update};
use kcc_net::{CharacterId, Config, LinkConditions};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg32;

use crate::harness::*;

const SEEDS: u64 = 6;

/// It flies for a random time, and then bursts: it throws the characters near it, and may leave a mine and a shard.
fn rocket(it: &mut PropTick) {
    let state = &mut it.entity.state;
    state.position += state.up_frame * Vec3::X * (20.0 / 60.0);
    if number(state, "fuse") == 0 {
        let fuse = 1 + it.entity.draw_seed(it.tick) % 40;
        set_number(&mut it.entity.state, "fuse", i64::from(it.tick.0) + fuse as i64);
    } else if number(state, "fuse") <= it.tick.0.into() {
        it.blast(4.0, &Command::AddExternalVelocity(Vec3::Y * 4.0));
        it.entity.emit("burst".into(), it.tick).unwrap();
        let (name, owner, transform) = (it.entity.name.clone(), it.entity.owner, it.entity.state.transform());
        if it.entity.draw_seed(it.tick).is_multiple_of(3) {
            it.props.spawn((name.as_str(), Some(&mut it.entity.state), owner), "Mine", transform, it.tick);
        }
        it.entity.despawn();
    }
}

/// Fires a rocket at each press, and takes any mine that it comes near.
fn shooter(update: &mut Update, props: &mut Props) {
    let character = &mut *update.character;
    let (tick, owner, state) =
        (character.fixed.tick, character.settings.input_authority, &mut character.fixed.state);
    if character.input.pressed.contains(FIRE) {
        let transform = Affine3A::from_rotation_translation(
            Quat::from_rotation_y(state.look.yaw),
            state.position + Vec3::Y,
        );
        props.spawn((&format!("Player{}", owner.0), Some(state), owner), "Rocket", transform, tick);
    }
    for Prop { entity, .. } in
        props.all.values_mut().filter(|prop| prop.entity.name.as_str().starts_with("Mine"))
    {
        if entity.is_in_tick(tick)
            && entity.is_present()
            && entity.state.position.distance(state.position) < 2.5
        {
            entity.despawn();
            set_number(state, "mines", number(state, "mines") + 1);
        }
    }
}

fn equip(machine: &mut Machine) {
    machine.stage.props_script = Some(shooter);
    machine.props().kinds.push(("Rocket", rocket));
}

/// A player who stands still, and an onlooker.
fn range(conditions: LinkConditions) -> Match {
    let mut game = Match::new(1, Config::default());
    game.join(conditions);
    game.join(conditions);
    game.spawn(&Template::new(PLAYER, CLIENT));
    game.machines().for_each(equip);
    game.run(2 * SECOND);
    game.client().actor(PLAYER).corrections.clear();
    game
}

fn fire(game: &mut Match, shots: u32) {
    game.pilot(move |count, draft| draft.set_button(FIRE, count % 12 == 1 && count < 12 * shots).unwrap());
}

fn rockets_made(machine: &mut Machine) -> Vec<Name> {
    machine.props().made.iter().filter(|name| name.as_str().starts_with("Rocket")).cloned().collect()
}

#[test]
fn a_rocket_is_there_at_once_and_is_made_once_on_every_machine() {
    let mut game = range(CLEAN);
    let replayed = game.client().session.stats().resimulated_ticks;
    fire(&mut game, 20);
    game.frame();
    assert_eq!((game.clients[0].props().present().len(), game.server.props().present().len()), (1, 0));
    game.run(7 * SECOND);
    let made = rockets_made(&mut game.server);
    assert_eq!(made.len(), 20);
    for machine in game.machines() {
        assert_eq!(rockets_made(machine), made);
        let props = machine.props();
        assert_eq!((props.events.len(), props.cancelled.len()), (20, 0));
        assert!(props.all.values().all(|prop| prop.entity.name.as_str().starts_with("Mine")));
    }
    assert_eq!(game.client().session.stats().resimulated_ticks, replayed);
}

#[test]
fn a_rocket_stays_the_same_one_when_its_press_comes_late() {
    let mut game = range(CLEAN);
    fire(&mut game, 1);
    game.up[0].conditions = DEAD;
    game.run(20);
    game.up[0].conditions = CLEAN;
    game.run(3 * SECOND);
    assert_eq!(game.machines().map(|machine| rockets_made(machine).len()).collect::<Vec<_>>(), [1; 3]);
}

#[test]
fn a_rocket_that_the_server_refuses_goes_and_its_events_are_taken_back() {
    let mut game = range(LinkConditions { delay: 0.4, ..LOSSY });
    game.run(2 * SECOND);
    game.server.stage.props_script = None;
    fire(&mut game, 1);
    game.run(3 * SECOND);
    assert!(game.machines().all(|machine| machine.props().all.is_empty()));
    let props = game.client().props();
    assert_eq!((props.events.len(), &props.cancelled), (1, &props.events));
}

#[test]
fn what_the_server_spawns_outside_a_tick_reaches_everyone_and_costs_no_correction() {
    let mut game = range(CLEAN);
    let tick = game.server.session.tick() + 1;
    let place = Affine3A::from_translation(vec3(8.0, 0.0, 8.0));
    let name = game.server.props().spawn(("Player2", None, CLIENT), "Mine", place, tick).name.clone();
    game.run(SECOND);
    game.join(LOSSY);
    game.clients[2].spawn(&Template::new(PLAYER, CLIENT));
    game.run(SECOND);
    assert!(game.machines().all(|machine| machine.props().present()[&name].state.transform() == place));
    game.server.props().find(name.as_str()).unwrap().despawn();
    game.run(2 * SECOND);
    assert!(game.machines().all(|machine| machine.props().all.is_empty()));
    assert!(game.client().actor(PLAYER).corrections.is_empty());
}

#[test]
fn a_straight_flight_costs_under_four_bytes_a_tick() {
    const COUNT: u32 = 50;
    for owner in [CLIENT, PeerId::NONE] {
        let mut game = range(CLEAN);
        let flies: PropLogic =
            |it| it.entity.state.position += it.entity.state.up_frame * vec3(0.3, 0.05, 0.0);
        game.machines().for_each(|machine| machine.props().kinds.push(("Bolt", flies)));
        game.down[0].take_bytes();
        game.run(3 * SECOND);
        let (idle, tick) = (game.down[0].take_bytes(), game.server.session.tick() + 1);
        for index in 0..COUNT {
            let transform = Affine3A::from_rotation_translation(Quat::from_rotation_y(index as f32), Vec3::Y);
            game.server.props().spawn(("Turret", None, owner), "Bolt", transform, tick);
        }
        game.run(SECOND / 2);
        game.down[0].take_bytes();
        game.run(3 * SECOND);
        let each = (game.down[0].take_bytes() - idle) as f32 / (COUNT * 3 * SECOND) as f32;
        assert!(each < 4.0 && game.client().props().present().len() == COUNT as usize, "{each}");
    }
}

#[test]
fn a_new_connection_leaves_no_spawned_entity_of_the_old_one() {
    let mut game = range(CLEAN);
    let tick = game.server.session.tick() + 1;
    game.server.props().spawn(
        ("Player2", None, CLIENT),
        "Mine",
        Affine3A::from_translation(Vec3::X * 9.0),
        tick,
    );
    game.run(SECOND);
    game.server.props().all.clear();
    game.server.renew_session(tick);
    [CLIENT, PeerId(3)].into_iter().for_each(|peer| game.server.session.add_peer(peer));
    game.run(2 * SECOND);
    assert!(
        game.clients.iter_mut().all(|client| client.props().made.len() == 1 && client.props().all.is_empty())
    );
}

/// Adds a client whose player runs about and shoots, until `end` of its own ticks.
fn add_player(game: &mut Match, players: &mut Vec<Template>, random: &mut Pcg32, end: u32) {
    let conditions = LinkConditions {
        delay: random.random_range(0.0..0.15),
        jitter: random.random_range(0.0..0.03),
        loss: random.random_range(0.0..0.15),
    };
    let peer = game.join(conditions);
    let newest = game.clients.last_mut().unwrap();
    equip(newest);
    players.iter().for_each(|template| newest.spawn(template));
    (0..6).for_each(|index| _ = newest.place(&format!("Mine{index}"), heading(index as f32) * 6.0));
    let template = Template::new(CharacterId(players.len() as u64), peer);
    game.spawn(&template);
    let mut random = Pcg32::from_rng(random);
    game.clients.last_mut().unwrap().actor(template.id).pilot = Some(Box::new(move |count, draft| {
        if count.is_multiple_of(20) {
            draft.look.yaw = random.random_range(-3.0..3.0);
        }
        draft.input.direction = if count < end { heading(draft.look.yaw) } else { Vec3::ZERO };
        draft.set_button(FIRE, count < end && random.random_bool(0.1)).unwrap();
    }));
    players.push(template);
}

#[test]
fn any_run_of_spawns_races_losses_and_joins_ends_with_every_client_equal_to_the_server() {
    const LENGTH: u32 = 8 * SECOND;
    for seed in 0..std::env::var("KCC_PROPERTY_SEEDS").map_or(SEEDS, |seeds| seeds.parse().unwrap()) {
        let random = &mut Pcg32::seed_from_u64(seed);
        let (send_rate, bytes_per_second) =
            ([0, 0, 20][seed as usize % 3], [128_000, 8000][seed as usize % 2]);
        let (mut game, mut players) =
            (Match::new(seed, Config { send_rate, bytes_per_second, ..Config::default() }), Vec::new());
        equip(&mut game.server);
        (0..6).for_each(|index| _ = game.server.place(&format!("Mine{index}"), heading(index as f32) * 6.0));
        for frame in 0..LENGTH {
            if players.len() < 2 || players.len() < 5 && random.random_bool(0.005) {
                add_player(&mut game, &mut players, random, LENGTH - frame);
            }
            meddle(&mut game, random);
            game.frame();
        }
        game.server.stage.props_script = Some(shooter);
        game.set_conditions(LOSSY);
        game.run(8 * SECOND);
        assert_all_equal(&mut game, &players, seed);
    }
}

/// Now and then the server spawns or despawns something, refuses shots for a while, or loses a link.
fn meddle(game: &mut Match, random: &mut Pcg32) {
    let (tick, wire) = (game.server.session.tick() + 1, random.random_range(0..game.clients.len()));
    let place =
        Affine3A::from_translation(heading(random.random_range(-3.0..3.0)) * random.random_range(0.0..50.0));
    match random.random_range(0..200) {
        0..4 => {
            _ = game.server.props().spawn(
                ("Level", None, PeerId::NONE),
                ["Mine", "Rocket"][wire % 2],
                place,
                tick,
            )
        }
        4..8 => {
            let mut props = game.server.props();
            let index = random.random_range(0..=props.all.len());
            props.all.values_mut().nth(index).into_iter().for_each(|prop| prop.entity.despawn());
        }
        8 => game.server.stage.props_script = None,
        9..14 => game.server.stage.props_script = Some(shooter),
        14 => game.up[wire].conditions.loss = 1.0,
        15 => game.down[wire].conditions.loss = 1.0,
        16..40 => (game.up[wire].conditions.loss, game.down[wire].conditions.loss) = (0.05, 0.1),
        _ => {}
    }
}

#[track_caller]
fn assert_all_equal(game: &mut Match, players: &[Template], seed: u64) {
    let server = game.server.stage.props.borrow();
    let truth = server.present();
    assert!(server.made.len() > 40 && !truth.is_empty(), "seed {seed}: too little happened");
    let left_over =
        server.all.values().find(|prop| prop.entity.spawn().is_some() && !prop.entity.is_present());
    assert!(left_over.is_none(), "seed {seed}: the server has kept a despawned entity");
    for (client, player) in game.clients.iter().zip(players) {
        let props = client.stage.props.borrow();
        let case = format!("seed {seed}, peer {}", client.peer.0);
        assert_eq!(props.all.len(), props.present().len(), "{case}: an entity is left over");
        assert_eq!(props.present().keys().collect::<Vec<_>>(), truth.keys().collect::<Vec<_>>(), "{case}");
        for (name, entity) in props.present() {
            let (own, true_state) = (&entity.state, &truth[&name].state);
            match entity.role() {
                Role::Predicted => assert_eq!(own, true_state, "{case}: {name}"),
                role => assert!(
                    role == Role::Interpolated && own.position.distance(true_state.position) < 0.001,
                    "{case}: {name}"
                ),
            }
        }
        let state = |machine: &Machine| machine.stage.actors[&player.id].character.fixed.state.clone();
        let (own, true_state) = (state(client), state(&game.server));
        assert_eq!((own.position, own.variables), (true_state.position, true_state.variables), "{case}");
    }
}
