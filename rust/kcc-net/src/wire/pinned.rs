//! The exact bytes of one packet of each kind. The packets are built from fixed values rather than from a
//! simulation, so only a change of the format changes them.

use std::sync::Arc;

use glam::{Quat, Vec3};
use kcc_core::data::{Anchor, Event, EventKind, Ground, Interaction, InteractionKind, Key, TickRate, Value};
use kcc_core::entity::Spawn;
use kcc_core::settings::ProxyMode;
use kcc_core::{Character, Input, LocalSettings, Look, PeerId, Settings, State, Tick};

use super::bits::Writer;
use super::delta::Baseline;
use super::input::{Action, HeldInput};
use super::input_packet::{self, Ack, InputWindow, ReliableAction, SeenAge};
use super::quantized::{Precision, QuantizedSnapshot};
use super::self_contained::encode_snapshot;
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
        variables: vec![(Key(7), Value::Int(step.into())), (Key(9), Value::Bool(true))].into(),
        interactions: vec![Interaction { kind: InteractionKind::Modifier, target, networked: true }].into(),
        events: events[..=step as usize].to_vec().into(),
    }
}

#[test]
fn a_greeting_keeps_its_bytes() {
    let mut out = Writer::default();
    Greeting::new(60, Token(0x1234), Stamp::of(777)).write(&mut out);
    assert_pinned(out.bytes(), "4b434303003c00000034120903");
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

    let mut out = Writer::default();
    let ack = Some(Ack { newest: LowBits::of(321), earlier: 0b1011 });
    let (token, stamp, tick) = (Token(0x1234), Stamp::of(777), LowBits::of(TICK.0.into()));
    input_packet::Header {
        token,
        stamp,
        ack,
        tick,
        seen_age: Some(SeenAge { interpolated: 200, predicted: 20 }),
    }
    .write(&mut out);
    let held = [&input, &earlier, &earlier].map(HeldInput::of).into();
    let actions = vec![ReliableAction {
        serial: 5,
        age: 2,
        seen_age: Some(SeenAge { interpolated: 190, predicted: 32 }),
        action,
    }];
    InputWindow { slot: Slot(3), held, actions }.write(&mut out, TickRate::default());
    out.flag(false);
    assert_pinned(
        out.bytes(),
        "d048240c7106851f594a9a20242c8ff618b1af5410c8cc5b030cfed9d182468f09013ebdf625f06c8b5547090000803f
         000000400000404000",
    );
}

fn begin_snapshot_packet(epoch: Option<Epoch>) -> Packer {
    let mut packer = Packer::default();
    packer.begin(&snapshot_packet::Header {
        client: Token(0x1234),
        server: Token(0xabcd),
        sequence: 321,
        tick: TICK,
        echo: Echo { stamp: Stamp::of(777), age: 1 },
        epoch,
    });
    packer
}

#[test]
fn an_epoch_keeps_its_bytes() {
    let epoch = Epoch { start: TICK - 3, time: 4321.7, scale: 0.3 };
    assert_pinned(
        begin_snapshot_packet(Some(epoch)).finish(None),
        "d14834af0605000000224e0000244c8513000033333333b3e1b0409a99993e00",
    );
}

#[test]
fn a_snapshot_packet_keeps_its_bytes() {
    let mut packer = begin_snapshot_packet(None);
    let mut add = |slot, baseline_age, spawn_info, action_ack, snapshot| {
        let mut body = Writer::default();
        snapshot_packet::write_body(&mut body, spawn_info, action_ack, snapshot, TICK);
        packer.add(Slot(slot), baseline_age, &body, 0..body.len());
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
    let pairs = Precision::ALL.map(|each| [0, 1].map(|step| quantize(step, each, ProxyMode::Full)));

    // The entries are an owner's first, a delta at each precision, a transform alone, a closed slot, and two entities.
    add(0, 0, Some(&spawn_info), Some(5), Some((&pairs[0][0], None)));
    for (slot, [old, new]) in (1..).zip(&pairs) {
        add(slot, 3, None, None, Some((new, Some(Baseline { quantized: old, age_seconds: 0.05 }))));
    }
    add(6, 0, None, None, Some((&transform, None)));
    add(9, 0, None, None, None);
    add(10, 0, Some(&door), None, None);
    add(11, 0, Some(&rocket), None, None);
    assert_pinned(
        packer.finish(Some(2)),
        "d14834af0605000000204e0000244c7b0d8a2d2caf4c6e0c000000180000f4312bf6000000befecccccc7f3233b3d7cc
         ccdced353333fb3f000008d0333333fb7fcdcc44416f6666e6ffcdcc6c84bd666626df373333fdf79a9999fbcfcccc00
         d8030000fe3d000080ff07000001ea353333fd9e6666c6afd7ccccd4f79a99997b4fe17a94ef6966667cda323373cb00
         02a93033ba0c070000001948000000802503069aeac8029632003f4f14aef71e85ebf989c2f569ccccc4e17a14e76566
         a652b83e2a5c3f51b8be0c81a58541604225c62b295c2f295cbfb51e854785eb4b0ad74f14ae8f0ad7f71e85ebf989c2
         f51385eb7b8fc2f5dcf6285c8f09d7a3f63333337e2f85ebd16b09d7a33467b52a030692c6ca0256e98102b334b93232
         f39e7bee19254a940f3cf0c0721496961e8509ad175f7f7d4b0ad74f14ae8f0ad7fff7fd77ff0736ca41722dacbd3467
         b52a030692c6ca0256e98102b334b93232f39e7bee19254a940f3cf0c07034a408335f7f7defb9e79eff7dffddff818d
         72905c0b6b2fcd59adca8081a4b1b280557aa0c02c4dae8c4c0f62009e58815a0680cda6f3b2a0c26ce47ff21f923f06
         36cb848a896500815498191d4b1940005c0000002d3612d1db9b9c4d34cb95cde9bcbc84b9d0cd8db9b50d8a2d2caf4c
         aea101",
    );
}

#[test]
fn a_self_contained_snapshot_keeps_its_bytes() {
    let mut character = Character::default();
    (character.fixed.tick, character.fixed.state) = (TICK, state(1));
    (character.settings.input_authority, character.settings.radius) = (PeerId(2), 0.5);
    assert_pinned(
        &encode_snapshot(&character).unwrap(),
        "0300fb881300fcffffff2b1cfc285c0f7efc1e85eb79fc3f0a577efcd6a39080fc703d0a7cfc47e10a81fcec51b87dfc
         f7283c80fcf428dc7efc5c8f8a82fc8ec2757efc5d8f6c84fc3e0ad77cfcb91e457ffc703d0a7cfcd6a31080fc14ae87
         7ffc285c0f7efcf7283c80fc1e85eb79fcc2f5a87efc5c8f427efc1e85eb79fc9a99997afc52b81e7bfc9899997afc52
         b81e7dfc1e85eb7e01000104526166740c190e000000b2900000000001000101034963650102fb7f1300fb8613030566
         697265640204040000003f1d0102",
    );
}
