//! Variables that are for the owner only, and predicted events that the server moves or never has.

use kcc_core::data::runs::{Marks, entries_of};
use kcc_core::data::{EventKind, Key, Value};
use kcc_net::{Carrier, Config, Notice, SnapshotError, Stepping, decode_snapshot, encode_snapshot};

use crate::harness::*;

const SECRET: Key = Key::of("secret");

fn set_secret(game: &mut Match, values: Vec<Value>) {
    let entries = entries_of(SECRET, values, Marks::OWNER_ONLY).unwrap();
    game.server.character(PLAYER).fixed.state.set_entries(&entries).unwrap();
}

fn fired(machine: &mut Machine) -> (usize, usize) {
    let actor = machine.actor(PLAYER);
    (actor.events.iter().filter(|event| matches!(event, EventKind::Custom(_))).count(), actor.cancelled.len())
}

#[test]
fn only_the_owner_is_sent_its_secrets_on_either_transport() {
    for carrier in [Carrier::BuiltIn, Carrier::External] {
        let mut game = Match::new(3, Config::default());
        game.join(CLEAN);
        game.join(CLEAN);
        game.spawn(&Template::new(PLAYER, CLIENT).with(|it| it.member.carrier = carrier));
        game.pilot(restless);
        game.run(2 * SECOND);
        set_secret(&mut game, vec![Value::Int(42)]);
        game.run(SECOND);
        let resimulated = game.client().session.stats().resimulated_ticks;
        game.assert_exact(0, PLAYER);
        assert_eq!(game.client().session.stats().resimulated_ticks, resimulated);

        let knows =
            game.machines().map(|machine| machine.character(PLAYER).fixed.state.composite(SECRET).is_some());
        assert_eq!(knows.collect::<Vec<_>>(), [true, true, false]);
        assert_eq!(game.clients[1].session.newest_snapshot(PLAYER).unwrap().state.variable(SECRET), None);
        let shared = decode_snapshot(&encode_snapshot(game.server.character(PLAYER)).unwrap()).unwrap();
        assert_eq!(shared.state.variable(SECRET), None);
    }
}

#[test]
fn a_state_that_outgrows_a_packet_bit_by_bit_is_reported() {
    let mut game = Match::duel(CLEAN);
    for length in 1..40 {
        set_secret(&mut game, (0..length * 4).map(|item| Value::Float(f64::from(item) + 0.1)).collect());
        game.run(2);
    }
    game.run(SECOND);
    assert!(matches!(
        game.server.notices[..],
        [Notice::Unsendable { error: SnapshotError::TooLarge { .. }, .. }]
    ));
}

#[test]
fn a_press_that_an_outage_delays_is_one_event_and_is_not_cancelled() {
    for (frames, is_one_way) in [(10, true), (45, true), (10, false), (45, false)] {
        let mut game = Match::duel(CLEAN);
        game.pilot(|count, draft| draft.set_button(FIRE, count == 2).unwrap());
        game.up[0].conditions = DEAD;
        game.down[0].conditions = if is_one_way { CLEAN } else { DEAD };
        game.run(frames);
        game.set_conditions(CLEAN);
        game.run(3 * SECOND);
        assert_eq!([fired(&mut game.server), fired(game.client())], [(1, 0); 2], "{frames} {is_one_way}");
    }
}

#[test]
fn a_press_that_the_server_never_applies_is_cancelled() {
    let mut game = Match::duel(CLEAN);
    game.pilot(|count, draft| draft.set_button(FIRE, count == 2).unwrap());
    game.server.change_member(PLAYER, |member| member.stepping = Stepping::Paused);
    game.run(3 * SECOND);
    game.server.change_member(PLAYER, |member| member.stepping = Stepping::Automatic);
    game.run(2 * SECOND);
    assert_eq!([fired(&mut game.server), fired(game.client())], [(0, 0), (1, 1)]);
}

#[test]
fn a_late_joiner_gets_a_character_whose_changing_floats_nearly_fill_a_packet() {
    let mut game = Match::duel(CLEAN);
    game.server.stage.script = Some(|update| {
        let data = update.character.data_mut();
        for key in 0..110 {
            data.state.set_variable(Key(key), Value::Float(f64::from(data.tick.0 + key) * 0.0123));
        }
    });
    game.run(SECOND);
    game.join(CLEAN);
    game.clients[1].spawn(&Template::new(BOT, kcc_core::PeerId::NONE));
    game.run(SECOND);
    assert_eq!(game.clients[1].character(BOT).fixed.state.variables.len(), 110);
    assert_eq!(game.server.notices, []);
}
