//! Networked settings come from the server, and local ones stay where they are.

use kcc_core::glam::Vec3;
use kcc_core::settings::CcdMode;
use kcc_core::{LocalSettings, Settings};
use kcc_net::{Carrier, Config, Notice};

use crate::harness::*;

fn duels() -> [Match; 2] {
    [Carrier::BuiltIn, Carrier::External]
        .map(|carrier| Match::duel_with(CLEAN, Config::default(), |it| it.member.carrier = carrier))
}

#[test]
fn a_change_on_the_server_reaches_owner_and_proxy() {
    for mut game in duels() {
        for id in [PLAYER, BOT] {
            let settings = &mut game.server.character(id).settings;
            *settings = Settings {
                kinematic_speed: 9.5,
                ground_acceleration: f32::INFINITY,
                gravity: Vec3::new(0.0, -11.0, 0.0),
                ccd_mode: CcdMode::Speculative,
                collision_layer: 1 << 31,
                ..*settings
            };
        }
        game.run(SECOND / 2);
        for id in [PLAYER, BOT] {
            assert_eq!(game.clients[0].character(id).settings, game.server.character(id).settings);
        }
        game.assert_exact(0, PLAYER);
    }
}

#[test]
fn a_clients_override_is_reverted_before_the_next_tick() {
    for mut game in duels() {
        let corrections = game.client().session.stats().corrections;
        for id in [PLAYER, BOT] {
            game.client().character(id).settings.kinematic_speed = 60.0;
            game.client().character(id).fixed.state.position.y = 40.0;
        }
        game.frame();
        for id in [PLAYER, BOT] {
            assert_eq!(game.client().character(id).settings.kinematic_speed, 6.0);
            assert!(game.client().position(id).y < 2.0);
        }
        game.assert_exact(0, PLAYER);
        assert_eq!(game.client().session.stats().corrections, corrections);
    }
}

#[test]
fn local_settings_stay_local_and_a_difference_is_named_once() {
    for mut game in duels() {
        assert_eq!(game.client().notices, []);
        let changed =
            LocalSettings { ccd_radius_multiplier: 0.5, teleport_threshold: 7.0, ..LocalSettings::default() };
        game.server.character(PLAYER).local = changed;
        game.client().character(BOT).local = changed;
        game.run(25 * SECOND);
        assert_eq!(game.client().character(PLAYER).local, LocalSettings::default());
        assert_eq!(game.server.character(BOT).local, LocalSettings::default());
        let expected =
            Notice::LocalSetting { character: "Character0".into(), setting: "ccd_radius_multiplier" };
        assert!(!expected.is_error());
        assert_eq!(game.client().notices, [expected]);
    }
}

#[test]
fn an_override_in_the_middle_of_a_frame_is_reverted_too() {
    let mut game = Match::duel(CLEAN);
    let Machine { session, stage, .. } = game.client();
    session.begin_frame(stage);
    stage.actors.get_mut(&PLAYER).unwrap().character.settings.kinematic_speed = 60.0;
    session.end_frame(stage);
    assert_eq!(game.client().character(PLAYER).fixed.kinematic_speed, 6.0);
}
