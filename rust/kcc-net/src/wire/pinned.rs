//! The exact bytes of one packet of each kind. The packets are built from fixed values rather than from a
//! simulation, so only a change of the format changes them.

use std::sync::Arc;

use glam::{Quat, Vec3};
use kcc_core::data::{
    Anchor, Event, EventKind, Ground, Interaction, InteractionKind, Key, Moment, TickRate, Value,
};
use kcc_core::entity::Spawn;
use kcc_core::settings::ProxyMode;
use kcc_core::{Character, Input, LocalSettings, Look, PeerId, Settings, Snapshot, State, Tick};

use super::bits::Writer;
use super::digest::Digest;
use super::guess::Baseline;
use super::input::{Action, HeldInput};
use super::input_packet::{self, Ack, InputWindow, ReliableAction};
use super::quantized::{Precision, QuantizedSnapshot};
use super::ramps::Trend;
use super::self_contained::encode_snapshot;
use super::sight::Sight;
use super::snapshot_packet::{self, Echo, Packer};
use super::spawn_info::{Fingerprints, Label, SpawnInfo, Subject};
use super::{Greeting, LowBits, Reset, Slot, Stamp, Token};
use crate::timeline::Epoch;

const TICK: Tick = Tick(5000);

/// `pinned` is hexadecimal, and may be broken over lines.
#[track_caller]
fn assert_pinned(bytes: &[u8], pinned: &str) {
    let hex: String = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
    assert_eq!(
        hex,
        pinned.split_whitespace().collect::<String>(),
        "The wire format has changed. Raise PROTOCOL_VERSION, update docs/wire-format.md, and pin the new bytes."
    );
}

/// A state with no field at its default. Every number, and every list, depends on `step`.
fn state(step: u32) -> State {
    let shift = step as f32 * 0.03;
    let vector = |x, y, z| Vec3::new(x, y, z) + shift;
    let event = |age, kind| Event { tick: TICK - age, kind };
    let events = [event(9, EventKind::Jumped), event(2, EventKind::Custom("fired".into()))];
    let target = ["Mud", "Ice"][step as usize].into();
    State {
        position: vector(12.3, 0.7, -45.6),
        look: Look::new(0.2 + shift, -1.3 + shift),
        aim: Look::new(0.1 + shift, 2.1 + shift),
        up_frame: [Quat::from_xyzw(0.6, 0.0, 0.0, 0.8), Quat::from_xyzw(0.0, 0.28, 0.0, 0.96)][step as usize],
        input_direction: vector(0.5, 0.0, -0.7),
        kinematic_velocity: vector(3.1, 0.1, -4.2),
        dynamic_velocity: vector(0.4, -2.5, 0.9),
        ground: Some(Ground {
            normal: vector(0.0, 0.8, 0.6),
            distance: shift,
            level: 0.05,
            on_edge: step == 0,
        }),
        coyote_left: 0.1 - shift,
        jump_buffer_left: 0.02 + shift,
        anchor: Some(Anchor { body: "Raft".into(), offset: vector(1.5, 0.5, -2.5) }),
        variables: vec![
            (Key(7), Value::Int(step.into())),
            (Key(9), Value::Bool(true)),
            (Key(11), Value::Float(2.0)),
        ]
        .into(),
        interactions: vec![Interaction { kind: InteractionKind::Modifier, target, networked: true }].into(),
        events: events[..=step as usize].to_vec().into(),
    }
}

#[test]
fn a_greeting_keeps_its_bytes() {
    let mut out = Writer::default();
    Greeting::new(60, Token(0x1234), Stamp::of(777)).write(&mut out);
    assert_pinned(out.bytes(), "4b434304003c00000034120903");
}

#[test]
fn a_reset_keeps_its_bytes() {
    let mut out = Writer::default();
    Reset(Token(0x1234)).write(&mut out);
    assert_pinned(out.bytes(), "d24800");
}

#[test]
fn an_input_packet_keeps_its_bytes() {
    let mut input = Input {
        direction: Vec3::new(0.3, 0.1, -0.4),
        aim: Look::new(0.2, -1.3),
        teleport: Some(Vec3::new(1.0, 2.0, 3.0)),
        values: vec![(Key::of("weapon"), Value::Int(3))],
        ..Input::default()
    };
    input.down.add_all(&[Key::JUMP]);
    input.pressed.add_all(&[Key::JUMP, Key::of("fire")]);
    let earlier = Input { direction: Vec3::X, aim: Look::new(0.19, -1.31), ..Input::default() };
    let action = Action::of(&input).unwrap();
    let before = |ticks| Moment { tick: TICK - ticks, share: 0.5 };

    let mut out = Writer::default();
    let ack = Some(Ack { newest: LowBits::of(321), earlier: 0b1011 });
    let (token, stamp, tick) = (Token(0x1234), Stamp::of(777), LowBits::of(TICK.0.into()));
    input_packet::Header {
        token,
        stamp,
        ack,
        tick,
        sight: Some(Sight::new(TICK, (before(13), Some(before(2))), [(Slot(9), Vec3::new(0.4, 0.0, -0.9))])),
    }
    .write(&mut out);
    let held = [&input, &earlier, &earlier].map(HeldInput::of).into();
    let actions = vec![ReliableAction {
        serial: 5,
        age: 2,
        sight: Some(Sight::new(TICK, (before(12), None), [])),
        action,
    }];
    let digest = Some(Digest::of(&Snapshot { tick: TICK, state: state(0), settings: Settings::default() }));
    InputWindow { slot: Slot(3), digest, held, actions }.write(&mut out, TickRate::default(), 2);
    out.flag(false);
    assert_pinned(
        out.bytes(),
        "d048240c710685a7c8a2424c8028c9df66138484e5a33d40817da5824066de1a60f0cea107202b030c08f0e935aee0d9
         16ab8e120000007f000000800000808000",
    );
}

fn begin_snapshot_packet(epoch: Option<Epoch>) -> Packer {
    let mut packer = Packer::default();
    packer.begin(
        &snapshot_packet::Header {
            client: Token(0x1234),
            server: Token(0xabcd),
            sequence: 321,
            tick: TICK,
            echo: Echo { stamp: Stamp::of(777), age: 1 },
            epoch,
        },
        epoch.is_none(),
    );
    packer
}

#[test]
fn an_epoch_keeps_its_bytes() {
    let epoch = Epoch { start: TICK - 3, time: 4321.7, scale: 0.3 };
    assert_pinned(
        begin_snapshot_packet(Some(epoch)).finish(None),
        "a191685e0d0a000000204e00004c980a2700006666666666c361813433337d00",
    );
}

#[test]
fn a_snapshot_packet_keeps_its_bytes() {
    let mut packer = begin_snapshot_packet(None);
    let mut add = |slot, baseline_age, spawn_info, action_ack, snapshot| {
        let mut body = Writer::default();
        snapshot_packet::write_body(&mut body, spawn_info, action_ack, snapshot, TICK);
        packer.add(Slot(slot), Some(baseline_age), &body, 0..body.len());
    };
    let quantize = |step, precision, proxy_interpolation_mode| {
        let settings = Settings { proxy_interpolation_mode, ..Settings::default() };
        QuantizedSnapshot::new(&state(step), &Arc::new(settings), precision)
    };
    let fingerprints = Some(Fingerprints::of(&LocalSettings::default()));
    let spawn_info = SpawnInfo { name: "Player".into(), subject: Subject::Character(fingerprints) };
    let door = SpawnInfo { name: "Door".into(), subject: Subject::Entity };
    let spawn =
        Spawn { scene: "res://a.tscn".into(), parent: ".".into(), spawner: "Player".into(), serial: 6 };
    let labels = [Label::New(4), Label::Known(1), Label::Text];
    let rocket = SpawnInfo { name: spawn.name(), subject: Subject::Spawned(Box::new(spawn), labels) };
    let transform = quantize(0, Precision::Rounded, ProxyMode::Transform);
    let mut pairs = Precision::ALL.map(|each| [0, 1].map(|step| quantize(step, each, ProxyMode::Full)));
    let (mut trend, counting) = (Trend::default(), &mut pairs[2][1].attachments);
    for age in (0..3).rev() {
        let mut listed = vec![(Key(11), Value::Float(0.3 * f64::from(age) + 0.1))].into();
        counting.ramps = trend.follow(TICK - age, &mut listed, (&counting.variables, &[]));
        counting.variables = listed;
    }

    // The entries are an owner's first, a delta at each precision, a transform alone, a closed slot, two entities
    // and a confirmation.
    add(0, 0, Some(&spawn_info), Some(5), Some((&pairs[0][0], None)));
    for (slot, [old, new]) in (1..).zip(&pairs) {
        add(
            slot,
            3,
            None,
            None,
            Some((new, Some(Baseline { quantized: old, age: 3, rate: TickRate::default() }))),
        );
    }
    add(6, 0, None, None, Some((&transform, None)));
    add(9, 0, None, None, None);
    add(10, 0, Some(&door), None, None);
    add(11, 0, Some(&rocket), None, None);
    let mut confirmation = Writer::default();
    snapshot_packet::write_confirmation(&mut confirmation, 5);
    packer.add(Slot(12), None, &confirmation, 0..confirmation.len());
    assert_pinned(
        packer.finish(Some(2)),
        "cdcf0d0ac40909d3ae41b185e595c98d010000000300803e66c5ed353333f9be9999e9df030000f8fa333333bf5e3333
         d3ef696666fc7acdcc4cfdcfcccc08e8353333f7bf999921b0d7ccccecff00002040cfccccecff35331305bd999999ff
         3733b311f69a9999fbcfcccc00d8030000fe3d000080ff07000001f69a99997b4fe17a94ef6966667cda3233738e0300
         00800c24000000402c000000a8b00c20900a33a32b1930d0544716c052f0335752b85e52b8ee89c2f5dea3703d3f51b8
         6eef51b89e9f285c3f51b8bef7285ccf99c6cc4c1cae47715e66c6540ad74785eb270ad7fd84eb270ad737b8beb51e85
         4785eb4b0ad74f14ae8f0ad7b747e17a4cb81eb59f9999f17b295c8f5e4bb81e9db3baaa0c18481a2b0b60d596599a5c
         1959b3df170c1878b18e51a15008d9f613ae9f285cdfe0ba2585eb270ad74785ebefff818d72905c0b6bef9cd55565c0
         40d2585900abb6ccd2e4cac89afdbe60c0c08b758c0a8542c876a885925824841146f8fd3fb0510e926b61ed4dc88466
         6666666666f64fa559a6aa0c18481a2b0b60d596599a5c1959b3df170c1878b18e51a15008b9cfd02cce13218c30c2ef
         ff51caaca78fe7acae2a030692c6ca0258b56596265746a60623d740552200291ab069003cdb72e47ff21f92bf039b65
         42c5cc3280402acc8c4e005c0000009682161689e8ed4dce12cd7265733a2f2f612e7473636e6d83620bcb2b936b5cd1",
    );
}

#[test]
fn a_self_contained_snapshot_keeps_its_bytes() {
    let mut character = Character::default();
    (character.fixed.tick, character.fixed.state) = (TICK, state(1));
    (character.settings.input_authority, character.settings.radius) = (PeerId(2), 0.5);
    assert_pinned(
        &encode_snapshot(&character).unwrap(),
        "0400fb881300fcffffff2b1cfc3e0ad77cfcb91e457ffc285c0f7efc1e85eb79fc3f0a577efc1e85eb79fcc2f5a87efc
         5c8f427efc1e85eb79fc9a99997afcd6a39080fc703d0a7cfc47e10a81fcec51b87dfcf7283c80fcf428dc7efc5c8f8a
         82fc8ec2757efc5d8f6c84fc703d0a7cfcd6a31080fc14ae877ffc285c0f7efcf7283c80fc52b81e7bfc9899997afc52
         b81e7dfc1e85eb7e010001045261667411390e000000b29000000000b1000000a002000101034963650102fb7f1300fb
         8613030566697265640204040000003f1d0102",
    );
}
