//! Doors, lifts and pick-ups: entities that every machine has in its scene.

use kcc_core::data::EventKind;
use kcc_core::entity::{Policy, Role};
use kcc_core::glam::{Vec3, vec3};
use kcc_core::{Command, PeerId, Shape, Update};
use kcc_net::{CharacterId, Config, LinkConditions};

use crate::harness::*;

/// It rises by three metres once it has been opened, and then rests.
fn door(it: &mut PropTick) {
    let state = &mut it.entity.state;
    state.position.y = (state.position.y + number(state, "opened") as f32 * 0.1).min(4.5);
    it.entity.rest();
}

fn opens_door(update: &mut Update, props: &mut Props) {
    let tick = update.character.fixed.tick;
    if let Some(door) = props.writable("Door", tick).filter(|_| update.character.input.pressed.contains(FIRE))
    {
        set_number(&mut door.state, "opened", 1);
    }
}

/// A player and a door three metres along X from it.
fn at_door(conditions: LinkConditions, config: Config) -> Match {
    let mut game = Match::new(1, config);
    game.join(conditions);
    game.spawn(&Template::new(PLAYER, CLIENT));
    game.machines().for_each(add_door);
    game.run(2 * SECOND);
    game
}

fn add_door(machine: &mut Machine) {
    machine.stage.props_script = Some(opens_door);
    machine.props().kinds.push(("Door", door));
    machine.place_with_body("Door", vec3(3.0, 1.5, 0.0), Shape::cuboid(vec3(0.2, 3.0, 10.0)).unwrap());
}

fn walk_and_use(game: &mut Match) {
    game.client().actor(PLAYER).corrections.clear();
    game.pilot(|count, draft| {
        draft.input.direction = Vec3::X;
        draft.set_button(FIRE, count == 1).unwrap();
    });
}

fn door_height(machine: &mut Machine) -> f32 {
    machine.props().prop("Door").entity.state.position.y
}

#[test]
fn a_door_opens_at_once_and_is_walked_through_with_no_correction() {
    for send_rate in [0, 20] {
        let mut game = at_door(CLEAN, Config { send_rate, ..Config::default() });
        let replayed = game.client().session.stats().resimulated_ticks;
        walk_and_use(&mut game);
        game.run(3);
        assert!(door_height(game.client()) > 1.5 && door_height(&mut game.server) == 1.5);
        game.run(2 * SECOND);
        assert!(game.server.position(PLAYER).x > 5.0);
        assert_eq!(game.client().session.stats().resimulated_ticks, replayed);
        assert_eq!(game.machines().map(door_height).collect::<Vec<_>>(), [4.5; 2]);
    }
}

#[test]
fn a_door_that_the_server_refuses_shuts_again_and_the_corrections_stop() {
    let mut game = at_door(LOSSY, Config::default());
    game.server.stage.props_script = None;
    walk_and_use(&mut game);
    game.run(SECOND);
    let corrections = game.client().actor(PLAYER).corrections.len();
    game.run(2 * SECOND);
    assert_eq!(game.machines().map(door_height).collect::<Vec<_>>(), [1.5; 2]);
    assert_eq!(game.client().actor(PLAYER).corrections.len(), corrections);
    assert!(game.client().position(PLAYER).x < 3.0);
}

#[test]
fn silence_is_not_trusted_when_a_tick_has_lost_one_of_its_packets() {
    let mut game =
        at_door(LinkConditions { loss: 0.2, ..CLEAN }, Config { bytes_per_second: 0, ..Config::default() });
    // The door's slot comes after these, in the last packet of several.
    let id = *game.server.props().all.keys().next().unwrap();
    game.server.stage.hidden.insert((id, CLIENT));
    for machine in game.machines() {
        machine.props().kinds.push(("Gnat", |it| it.entity.state.position = heading(it.tick.0 as f32) * 9.0));
        (0..200).for_each(|index| _ = machine.place(&format!("Gnat{index}"), Vec3::ZERO));
    }
    game.run(SECOND);
    game.server.stage.hidden.clear();
    game.run(2 * SECOND);
    game.up[0].conditions = CLEAN;
    game.run(SECOND);
    walk_and_use(&mut game);
    let heights: Vec<_> = (0..SECOND).map(|_| (game.frame(), door_height(game.client())).1).collect();
    assert!(game.down[0].log.len() > 2 * game.frames as usize, "a tick fits in one packet");
    assert!(heights.is_sorted() && heights.last() == Some(&4.5), "{heights:?}");
}

#[test]
fn a_late_joiner_finds_the_door_open() {
    let mut game = at_door(LOSSY, Config::default());
    walk_and_use(&mut game);
    game.run(2 * SECOND);
    game.join(LOSSY);
    add_door(&mut game.clients[1]);
    game.run(SECOND);
    assert_eq!(game.clients[1].props().prop("Door").entity.role(), Role::Interpolated);
    assert_eq!(door_height(&mut game.clients[1]), 4.5);
}

#[test]
fn a_lift_is_ridden_bit_for_bit_even_through_rollbacks() {
    let mut game = Match::new(1, Config::default());
    game.join(CLEAN);
    game.spawn(&Template::new(PLAYER, CLIENT).with(|it| it.position.y = 0.6));
    for machine in game.machines() {
        machine.props().kinds.push(("Lift", |it| it.entity.state.position += vec3(0.05, 0.03, 0.0)));
        machine.place_with_body("Lift", Vec3::ZERO, Shape::cuboid(vec3(60.0, 1.0, 60.0)).unwrap());
    }
    game.pilot(walker);
    game.run(2 * SECOND);
    game.command(PLAYER, Command::AddExternalVelocity(Vec3::Z));
    game.run(SECOND);
    game.assert_exact(0, PLAYER);
    assert!(game.server.position(PLAYER).y > 7.0 && !game.client().actor(PLAYER).corrections.is_empty());
}

#[test]
fn a_hazard_pushes_a_character_in_its_own_tick_with_no_correction() {
    let mut game = Match::duel(CLEAN);
    for machine in game.machines() {
        machine.props().kinds.push(("Geyser", |it| {
            if it.tick.0.is_multiple_of(50) {
                it.blast(100.0, &Command::AddExternalVelocity(Vec3::Y * 6.0));
            }
        }));
        machine.place("Geyser", Vec3::ZERO);
        machine.props().find("Geyser").unwrap().policy = Policy::Everyone;
    }
    game.run(2 * SECOND);
    let height = |game: &mut Match| (game.frame(), game.server.position(BOT).y).1;
    assert!((0..SECOND).map(|_| height(&mut game)).any(|height| height > 0.5));
    game.assert_exact(0, PLAYER);
}

#[test]
fn the_loser_of_a_race_has_its_event_taken_back() {
    let mut game = Match::new(1, Config::default());
    let peers = [game.join(CLEAN), game.join(CLEAN)];
    for ((id, peer), x) in [PLAYER, BOT].into_iter().zip(peers).zip([-5.0, 5.4]) {
        game.spawn(&Template::new(id, peer).with(|it| it.position = Vec3::X * x));
    }
    for machine in game.machines() {
        machine.place("Pickup", Vec3::ZERO);
        machine.stage.props_script = Some(|update, props| {
            let Some(pickup) = props.writable("Pickup", update.character.fixed.tick) else { return };
            if pickup.is_present() && update.character.fixed.state.position.length() < 1.0 {
                pickup.despawn();
                update.character.command(Command::EmitEvent("took".into())).unwrap();
            }
        });
    }
    game.run(2 * SECOND);
    for (client, (id, way)) in [(PLAYER, Vec3::X), (BOT, Vec3::NEG_X)].into_iter().enumerate() {
        game.clients[client].character(id).command(Command::SetInputDirection(way)).unwrap();
    }
    game.run(3 * SECOND);
    let took =
        |machine: &mut Machine, id| machine.actor(id).events.contains(&EventKind::Custom("took".into()));
    assert!(
        took(&mut game.server, PLAYER) && !took(&mut game.server, BOT) && took(&mut game.clients[1], BOT)
    );
    assert_eq!(
        [0, 1].map(|client| game.clients[client].actor(CharacterId(client as u64)).cancelled.len()),
        [0, 1]
    );
    assert!(game.machines().all(|machine| machine.props().present().is_empty()));

    game.join(CLEAN);
    game.clients[2].place("Pickup", Vec3::ZERO);
    game.run(SECOND);
    assert!(game.clients[2].props().all.is_empty(), "a late joiner still has it");
}

#[test]
fn the_policy_says_who_predicts() {
    let mut game = Match::duel(CLEAN);
    game.pilot(|_, draft| draft.input.direction = Vec3::ZERO);
    let cases = [
        (Policy::Nearby, 5.0, PeerId::NONE, Role::Predicted),
        (Policy::Nearby, 80.0, PeerId::NONE, Role::Interpolated),
        (Policy::Nearby, 80.0, CLIENT, Role::Predicted),
        (Policy::Owner, 5.0, PeerId::NONE, Role::Interpolated),
        (Policy::Owner, 5.0, CLIENT, Role::Predicted),
        (Policy::Everyone, 80.0, PeerId::NONE, Role::Predicted),
        (Policy::Nobody, 5.0, CLIENT, Role::Interpolated),
    ];
    let center = game.server.position(PLAYER);
    for (index, &(policy, distance, owner, _)) in cases.iter().enumerate() {
        game.machines()
            .for_each(|machine| _ = machine.place(&format!("Post{index}"), center + Vec3::X * distance));
        let mut props = game.server.props();
        let post = props.find(&format!("Post{index}")).unwrap();
        (post.policy, post.owner) = (policy, owner);
    }
    game.run(SECOND);
    let roles: Vec<_> = game.client().props().all.values().map(|prop| prop.entity.role()).collect();
    assert_eq!(roles, cases.map(|case| case.3));
}

#[test]
fn passing_in_and_out_of_prediction_is_drawn_with_no_jump() {
    let mut game = Match::duel(CLEAN);
    game.pilot(|_, draft| draft.input.direction = Vec3::ZERO);
    for machine in game.machines() {
        machine.props().kinds.push(("Tram", |it| it.entity.state.position.x += 0.2));
        machine.place("Tram", Vec3::X * -70.0);
    }
    game.run(SECOND);
    let look = |game: &mut Match| {
        game.frame();
        let props = game.client().props();
        (props.prop("Tram").entity.role(), props.prop("Tram").drawn.x)
    };
    let mut path: Vec<_> = (0..11 * SECOND).map(|_| look(&mut game)).collect();
    let steps: Vec<_> = path.windows(2).map(|pair| pair[1].1 - pair[0].1).collect();
    assert!(steps.iter().all(|step| (-0.05..0.45).contains(step)), "{steps:?}");
    path.dedup_by_key(|frame| frame.0);
    assert_eq!(
        path.iter().map(|frame| frame.0).collect::<Vec<_>>(),
        [Role::Interpolated, Role::Predicted, Role::Interpolated]
    );
}

#[test]
fn resting_entities_send_nothing_and_few_are_read_in_a_tick() {
    let traffic = |count| {
        let mut game = Match::duel(CLEAN);
        for machine in game.machines() {
            machine.props().kinds.push(("Door", door));
            (0..count).for_each(|index| {
                _ = machine.place(&format!("Door{index}"), vec3(60.0 + index as f32, 0.0, 0.0))
            });
        }
        game.run(4 * SECOND);
        game.down[0].take_bytes();
        let reads = std::mem::take(&mut game.server.props().reads);
        game.run(SECOND);
        assert!(reads > 0 || count == 0);
        assert!(game.server.props().reads <= 40 * SECOND as usize);
        assert!(game.server.props().all.values().all(|prop| prop.runs <= 2));
        assert!(game.client().props().all.values().all(|prop| prop.entity.role() == Role::Interpolated));
        game.down[0].take_bytes()
    };
    assert!(traffic(1000) <= traffic(0) + SECOND as usize);
}

#[test]
fn a_write_to_a_far_resting_entity_is_noticed_in_rotation() {
    let mut game = Match::duel(CLEAN);
    for machine in game.machines() {
        machine.props().kinds.push(("Door", door));
        (0..1000).for_each(|index| _ = machine.place(&format!("Door{index}"), Vec3::X * 100.0));
    }
    game.run(3 * SECOND);
    set_number(&mut game.server.props().find("Door777").unwrap().state, "opened", 1);
    game.run(2 * SECOND);
    assert_eq!(game.client().props().prop("Door777").entity.state.position.y, 4.5);
}

#[test]
fn range_and_visibility_apply_to_entities() {
    let mut game = at_door(CLEAN, Config { range: 50.0, ..Config::default() });
    let role = |game: &mut Match| (game.run(SECOND), game.client().props().prop("Door").entity.role()).1;
    game.command(PLAYER, Command::Teleport(Vec3::X * 100.0));
    assert_eq!(role(&mut game), Role::Unknown);
    game.command(PLAYER, Command::Teleport(Vec3::ZERO));
    assert_eq!(role(&mut game), Role::Predicted);
    let id = *game.server.props().all.keys().next().unwrap();
    game.server.stage.hidden.insert((id, CLIENT));
    game.run(SECOND);
    assert_eq!(role(&mut game), Role::Unknown);
}

#[test]
fn moving_entities_keep_to_the_byte_budget_and_a_door_is_still_predicted() {
    let mut game = at_door(CLEAN, Config { bytes_per_second: 12_000, ..Config::default() });
    for machine in game.machines() {
        machine.props().kinds.push(("Gnat", |it| it.entity.state.position = heading(it.tick.0 as f32) * 9.0));
        (0..100).for_each(|index| _ = machine.place(&format!("Gnat{index}"), Vec3::ZERO));
    }
    game.run(3 * SECOND);
    game.down[0].log.clear();
    walk_and_use(&mut game);
    game.run(2 * SECOND);
    let bytes: usize = game.down[0].log.iter().map(Vec::len).sum();
    assert!(bytes <= 2 * 12_600, "{bytes}");
    assert!(game.server.position(PLAYER).x > 5.0 && game.client().actor(PLAYER).corrections.is_empty());
}
