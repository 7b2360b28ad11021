//! Who drives which character.

use kcc_core::data::EventKind;
use kcc_core::glam::Vec3;
use kcc_core::{Command, PeerId, Role};
use kcc_net::{Carrier, CharacterId, Config};

use crate::harness::*;

#[test]
fn input_authority_changes_hands() {
    for carrier in [Carrier::BuiltIn, Carrier::External] {
        let mut game = Match::new(1, Config::default());
        let peers = [game.join(CLEAN), game.join(CLEAN)];
        game.spawn(&Template::new(PLAYER, PeerId::NONE).with(|it| it.member.carrier = carrier));
        game.clients.iter_mut().for_each(|client| client.actor(PLAYER).pilot = Some(Box::new(restless)));
        game.run(SECOND);
        for owner in [0, 1, 0] {
            game.server.character(PLAYER).settings.input_authority = peers[owner];
            game.run(SECOND);
            let gathered = game.clients[1 - owner].actor(PLAYER).gathered;
            game.assert_exact(owner, PLAYER);
            assert_eq!(game.clients[owner].character(PLAYER).role(), Role::Owner);
            assert_eq!(game.clients[1 - owner].character(PLAYER).role(), Role::Proxy);
            assert_eq!(game.clients[1 - owner].actor(PLAYER).gathered, gathered);
        }
        game.server.character(PLAYER).settings.input_authority = PeerId::NONE;
        game.run(2 * SECOND);
        let truth = game.server.position(PLAYER);
        assert!(game.clients.iter().all(|client| client.position(PLAYER) == truth));
    }
}

#[test]
fn the_server_ignores_a_former_owner_at_once() {
    let mut game = Match::duel(CLEAN);
    let heir = game.join(CLEAN);
    game.down[0].conditions = DEAD;
    game.server.character(PLAYER).settings.input_authority = heir;
    for _ in 0..SECOND {
        game.frame();
        assert!(game.client().session.is_simulated(PLAYER), "the old owner is unaware, and keeps sending");
        assert_eq!(game.server.character(PLAYER).input.direction, Vec3::ZERO);
    }
}

#[test]
fn a_client_may_own_more_characters_than_fit_in_a_packet() {
    let mut game = Match::new(1, Config::default());
    game.join(CLEAN);
    let ids: Vec<_> = (0..80).map(CharacterId).collect();
    for &id in &ids {
        game.spawn(&Template::new(id, CLIENT));
        game.client().actor(id).pilot =
            Some(Box::new(move |count, draft| restless(count + id.0 as u32, draft)));
    }
    game.run(2 * SECOND);
    game.up[0].log.clear();
    ids.iter().step_by(39).for_each(|&id| game.assert_exact(0, id));
    assert!(game.up[0].log.len() > 3 * SECOND as usize);
}

#[test]
fn a_teleport_request_needs_permission() {
    for is_allowed in [false, true] {
        let allow = |it: &mut Template| it.character.settings.allow_client_teleports = is_allowed;
        let mut game = Match::duel_with(CLEAN, Config::default(), allow);
        game.pilot(|_, _| {});
        game.run(SECOND);
        let (start, target) = (game.server.position(PLAYER), Vec3::new(100.0, 0.0, 50.0));
        game.client().character(PLAYER).command(Command::Teleport(target)).unwrap();
        game.set_conditions(DEAD);
        game.run(20);
        game.set_conditions(CLEAN);
        game.run(SECOND);
        for machine in game.machines() {
            assert!(machine.position(PLAYER).distance(if is_allowed { target } else { start }) < 0.01);
        }
        let teleports =
            game.server.actor(PLAYER).events.iter().filter(|&event| *event == EventKind::Teleported);
        assert_eq!(teleports.count(), usize::from(is_allowed));
    }
}

#[test]
fn a_client_cannot_permit_its_own_teleport() {
    let mut game = Match::duel(CLEAN);
    game.client().character(PLAYER).settings.allow_client_teleports = true;
    game.client().character(PLAYER).command(Command::Teleport(Vec3::X * 500.0)).unwrap();
    game.run(SECOND);
    assert!(game.machines().all(|machine| machine.position(PLAYER).x < 100.0));
}

#[test]
fn the_server_can_turn_a_clients_character() {
    let mut game = Match::duel(CLEAN);
    game.pilot(|_, _| {});
    game.run(SECOND);
    game.command(PLAYER, Command::SetLookRotation(kcc_core::Look::new(0.25, -2.0)));
    game.run(SECOND);
    assert!(
        game.machines().all(|machine| (machine.character(PLAYER).fixed.state.look.yaw + 2.0).abs() < 1.0e-4)
    );
}
