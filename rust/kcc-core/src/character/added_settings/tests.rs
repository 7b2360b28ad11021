//! Added rows through the life of a character, tried with some that exist only in tests.

use glam::Vec3;

use crate::character::Character;
use crate::data::Snapshot;
use crate::settings::{CcdMode, ProxyMode};
use crate::values::Tick;

fn spawned() -> Character {
    let mut character = Character::default();
    character.spawn(Vec3::ZERO, Tick(0), 60);
    character
}

fn end_tick(character: &mut Character) -> Snapshot {
    character.fixed.tick = character.fixed.tick + 1;
    character.record();
    character.snapshot()
}

#[test]
fn a_setter_applies_the_rows_rule() {
    let mut character = Character::default();
    assert_eq!(character.set_test_reach(-1.0).unwrap_err().name, "test_reach");
    assert_eq!(character.set_test_count(9).unwrap_err().name, "test_count");
    assert_eq!((character.test_reach(), character.test_count()), (2.0, 4));

    character.set_test_axis(Vec3::X * 3.0).unwrap();
    character.set_test_mode(CcdMode::Speculative).unwrap();
    character.set_test_count(8).unwrap();
    assert_eq!((character.test_axis(), character.test_mode()), (Vec3::X, CcdMode::Speculative));
    assert_eq!(character.test_count(), 8);
}

#[test]
fn a_rollback_takes_back_state_and_networked_settings_but_not_local_ones() {
    let mut character = spawned();
    let first = end_tick(&mut character);
    character.set_test_reach(5.0).unwrap();
    character.set_test_count(8).unwrap();
    character.fixed.state.set_test_flag(true);
    let second = end_tick(&mut character);
    assert!(character.predicted(&second) && !character.predicted(&Snapshot { tick: second.tick, ..first }));

    let values = |of: &Character| (of.test_reach(), of.fixed.state.test_flag(), of.test_count());
    assert!(character.rewind(Tick(1)));
    assert_eq!(values(&character), (2.0, false, 8));
    character.restore(&second);
    assert_eq!(values(&character), (5.0, true, 8));
}

#[test]
fn despawning_restores_the_settings_that_it_spawned_with_and_clears_the_state() {
    let mut character = Character::default();
    character.set_test_reach(5.0).unwrap();
    character.set_test_count(8).unwrap();
    character.despawn();
    character.spawn(Vec3::ZERO, Tick(0), 60);
    character.set_test_reach(6.0).unwrap();
    character.set_test_count(1).unwrap();
    character.fixed.state.set_test_flag(true);

    character.despawn();

    assert_eq!((character.test_reach(), character.test_count()), (5.0, 8));
    assert!(!character.fixed.state.test_flag());
}

#[test]
fn a_proxy_follows_the_rows_of_its_mode() {
    for (mode, stamina) in [(ProxyMode::Full, 2.0), (ProxyMode::Transform, 10.0)] {
        let (mut server, mut proxy) = (spawned(), spawned());
        server.settings.proxy_interpolation_mode = mode;
        let blank = end_tick(&mut server);
        server.set_test_reach(5.0).unwrap();
        server.fixed.state.set_test_flag(true);
        server.fixed.state.set_test_stamina(2.0);
        let changed = end_tick(&mut server);

        let mut show = |snapshot| {
            proxy.follow(snapshot, snapshot, 0.0, 1.0 / 60.0);
            (proxy.test_reach(), proxy.fixed.state.test_flag(), proxy.fixed.state.test_stamina())
        };
        assert_eq!(show(&changed), (5.0, true, stamina));
        assert_eq!(show(&blank), (2.0, false, 10.0));
    }
}
