//! What is a teleport, and what is only fast.

use kcc_core::character::Frame;
use kcc_core::glam::Vec3;
use kcc_core::recording::{Recorder, Recording, Replay};
use kcc_core::settings::{BodyShape, ProxyMode};
use kcc_core::{Behavior, Character, Command, LocalSettings, Scratch, Update, World};

use crate::harness::*;

fn start(rig: &mut Rig) {
    rig.local = LocalSettings::default();
    rig.level.block([-2000.0, -1.0, -50.0], [2000.0, 0.0, 50.0]);
    rig.start(Vec3::ZERO);
}

/// Puts the character aside, before its move or after it.
struct Aside {
    metres: f32,
    is_early: bool,
}

impl Aside {
    fn put(&self, update: &mut Update, is_early: bool) {
        if is_early == self.is_early {
            update.character.data_mut().state.position.z += self.metres;
        }
    }
}

impl Behavior for Aside {
    fn tick(&self, update: &mut Update) {
        self.put(update, true);
    }

    fn after_move(&self, update: &mut Update) {
        self.put(update, false);
    }
}

#[test]
fn no_speed_push_or_carry_is_a_teleport() {
    each(["walk", "fall", "ghost", "knock-back", "carry", "shove"], |rig, cause| {
        start(rig);
        let mover = match cause {
            "carry" => rig.level.mover(vec3(9.0, 0.02, 9.0), at(Vec3::ZERO)),
            "shove" => rig.level.mover(vec3(1.0, 9.0, 9.0), at(Vec3::NEG_X)),
            _ => rig.level.mover(Vec3::ONE, at(Vec3::Z * 20.0)),
        };
        rig.idle(5);
        let rest = rig.level.world.pose_at(mover, rig.data().tick).unwrap();
        let trace = rig.run(10, |rig, tick| {
            rig.level.drive(mover, at(Vec3::X * 3.0 * tick) * rest);
            match cause {
                "walk" => rig.steer(0, Vec3::X * 200.0),
                "ghost" => {
                    rig.characters[0].settings.shape = BodyShape::None;
                    rig.steer(0, Vec3::X * 200.0);
                }
                "fall" => rig
                    .command(Command::SetDynamicVelocity(Vec3::Y * if tick < 5.0 { 200.0 } else { -200.0 })),
                "knock-back" => rig.command(Command::AddExternalVelocity(Vec3::X * 90.0)),
                _ => {}
            }
        });
        at_least("longest tick", trace.fastest(Vec3::length) * DT, 2.0);
        at_most("teleports", trace.count(|data| data.has_teleported), 0.0);
    });
}

#[test]
fn a_placement_of_the_threshold_is_a_teleport_at_any_speed_and_for_any_proxy() {
    let placements = pairs([0.9, 1.1], [false, true]);
    let proxies = pairs([1, 20], [ProxyMode::Full, ProxyMode::Transform]);
    each(
        pairs(pairs(placements, proxies), [0.0, 300.0]),
        |rig, (((metres, is_early), (gap, mode)), speed)| {
            rig.settings.proxy_interpolation_mode = mode;
            start(rig);
            rig.walk(Vec3::X * speed, 2);
            let before = rig.characters[0].snapshot();
            rig.tick_with(|character, context, scratch| {
                character.fixed_update(context, &Aside { metres, is_early }, scratch)
            });
            let is_teleport = metres > 1.0;
            expect("the simulation tells", rig.data().has_teleported == is_teleport);
            rig.run(gap - 1, |_, _| {});

            let (after, mut proxy) = (rig.characters[0].snapshot(), Character::default());
            proxy.spawn(Vec3::ZERO, before.tick, 60);
            let shown = [0.0, 0.5, 1.0, 1.2].map(|share| {
                proxy.follow(&before, &after, share, DT);
                (proxy.fixed.has_teleported, proxy.fixed.state.position.z)
            });
            expect("the proxy tells once", shown.map(|each| each.0) == [false, false, is_teleport, false]);
            flush("the proxy half way", shown[1].1 - if is_teleport { 0.0 } else { metres / 2.0 });
        },
    );
}

#[test]
fn an_external_delta_is_a_teleport_if_it_gets_as_far_as_the_threshold() {
    each([(0.9, 9.0, false), (1.1, 9.0, true), (5.0, 1.0, false)], |rig, (metres, wall, is_teleport)| {
        start(rig);
        rig.level.mover(vec3(0.1, 9.0, 9.0), at(Vec3::X * wall));
        rig.idle(2);
        rig.command(Command::AddExternalDelta(Vec3::X * metres));
        expect("a teleport", rig.idle(1).count(|data| data.has_teleported) == f32::from(is_teleport));
    });
}

#[test]
fn a_write_between_ticks_is_a_placement() {
    each_mode(|rig| {
        start(rig);
        rig.characters[0].fixed.state.position.x += 2.0;
        at_least("teleports", rig.idle(1).count(|data| data.has_teleported), 1.0);
        at_most("later teleports", rig.idle(3).count(|data| data.has_teleported), 0.0);
    });
}

#[test]
fn a_correction_glides_unless_it_reveals_a_teleport() {
    each(["push", "delta", "placement", "teleport"], |rig, cause| {
        start(rig);
        let mut owner = rig.characters[0].clone();
        match cause {
            "push" => rig.command(Command::SetDynamicVelocity(Vec3::new(5.0, 0.01, 0.0) / DT)),
            "delta" => rig.command(Command::AddExternalDelta(Vec3::X * 5.0)),
            "placement" => rig.characters[0].fixed.state.position.x += 5.0,
            _ => rig.command(Command::Teleport(Vec3::X * 5.0)),
        }
        rig.tick_with(|server, context, scratch| {
            [server, &mut owner].into_iter().for_each(|each| each.fixed_update(context, &(), scratch));
        });
        let prediction = owner.prediction();
        owner.restore(&rig.characters[0].snapshot());
        flush("error", owner.smooth_correction(prediction).x + 5.0);
        let drawn = owner.render_update(&Frame { alpha: 1.0, ..Frame::default() }).position.x;
        within("drawn", drawn, if cause == "push" { -0.01..=0.01 } else { 4.99..=5.01 });
    });
}

#[test]
fn a_replay_tells_a_write_to_the_position_from_a_correction_and_from_its_start() {
    each_mode(|rig| {
        start(rig);
        rig.cover(Vec3::X * 30.0, 10.0);
        let mut recorder = Recorder::default();
        for cause in ["start", "write", "correction"] {
            let character = &mut rig.characters[0];
            let mut snapshot = character.snapshot();
            snapshot.state.position.z += 3.0;
            match cause {
                "write" => character.fixed.state = snapshot.state,
                "correction" => character.restore(&snapshot),
                _ => {}
            }
            rig.tick_with(|character, context, scratch| {
                recorder.begin_tick(character, context);
                character.fixed_update(context, &(), scratch);
                recorder.end_tick(character);
            });
        }

        let recording = Recording::from_bytes(&recorder.finish().to_bytes()).unwrap();
        let (mut replay, mut world, mut character) =
            (Replay::new(&recording), World::default(), Character::default());
        let mut teleports = Vec::new();
        while let Some(cue) = replay.prepare(&mut world, &mut character, |_| 0).unwrap() {
            character.fixed_update(&cue.context(&world), &(), &mut Scratch::default());
            assert_eq!(replay.compare(&character), None);
            teleports.push(character.fixed.has_teleported);
        }
        expect("only the write is a teleport", teleports == [false, true, false]);
    });
}
