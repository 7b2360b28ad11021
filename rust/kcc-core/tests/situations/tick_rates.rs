//! What lasts for some time does so at any tick rate.

use kcc_core::collision::{Body, BodyKind, Travel};
use kcc_core::data::TickRate;
use kcc_core::glam::Vec3;
use kcc_core::recording::{Recorder, Recording, Replay};
use kcc_core::{Character, Command, Context, Scratch, Tick, World};

use crate::harness::*;

#[test]
fn a_body_can_be_put_two_seconds_back() {
    for rate in [60, 240, 1000] {
        let mut world = World::default();
        world.set_tick_rate(TickRate::new(rate));
        let body = world.insert(Body::new(BodyKind::Kinematic), at(Vec3::ZERO), Vec::new());
        for tick in 1..=5 * rate {
            world.set_transform(body, at(Vec3::X * tick as f32), Travel::Swept);
            world.advance(Tick(tick));
        }
        let place = |seconds| world.pose_at(body, Tick(seconds * rate)).unwrap().translation.x;
        assert_eq!(place(3), (3 * rate) as f32);
        assert!(place(1) > (2 * rate) as f32, "older poses are forgotten");
    }
}

#[test]
fn an_event_lasts_two_seconds_and_replays_so_under_a_time_scale() {
    for rate in [60, 240] {
        let (mut world, mut character, mut recorder) =
            (World::default(), Character::default(), Recorder::default());
        let scratch = &mut Scratch::default();
        character.spawn(Vec3::ZERO, Tick(0), rate);
        character.command(Command::EmitEvent("spawned".into())).unwrap();
        for tick in 1..=2 * rate + 1 {
            world.advance(Tick(tick));
            let context = Context::new(&world, 0.5 / rate as f32);
            recorder.begin_tick(&character, &context);
            character.fixed_update(&context, &(), scratch);
            recorder.end_tick(&character);
            assert_eq!(character.fixed.state.events.len(), usize::from(tick <= 2 * rate));
        }
        assert_eq!(character.history().limit() as u32, 64 * rate / 60);

        let recording = Recording::from_bytes(&recorder.finish().to_bytes()).unwrap();
        assert!(recording.movement_age().is_eq());
        let (mut replay, mut world) = (Replay::new(&recording), World::default());
        while let Some(cue) = replay.prepare(&mut world, &mut character, |_| 0).unwrap() {
            character.fixed_update(&cue.context(&world), &(), scratch);
            assert_eq!(replay.compare(&character), None);
        }
    }
}
