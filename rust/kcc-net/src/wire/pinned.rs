//! The exact bytes of one packet of each kind. The packets are built from fixed values rather than from a
//! simulation, so only a change of the format changes them.

use std::sync::Arc;

use glam::{Quat, Vec3};
use kcc_core::data::{Anchor, Event, EventKind, Ground, Interaction, InteractionKind, Key, TickRate, Value};
use kcc_core::settings::ProxyMode;
use kcc_core::{Character, Input, LocalSettings, Look, PeerId, Settings, State, Tick};

use super::bits::Writer;
use super::delta::Baseline;
use super::input::{Action, HeldInput};
use super::input_packet::{self, Ack, InputWindow, ReliableAction};
use super::quantized::{Precision, QuantizedSnapshot};
use super::self_contained::encode_snapshot;
use super::snapshot_packet::{self, Echo, Fingerprints, Packer, SpawnInfo};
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
    assert_pinned(out.bytes(), "4b434302003c00000034120903");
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
    input_packet::Header { token, stamp, ack, tick, seen_age: Some(200) }.write(&mut out);
    let held = [&input, &earlier, &earlier].map(HeldInput::of).into();
    let actions = vec![ReliableAction { serial: 5, age: 2, seen_age: Some(190), action }];
    InputWindow { slot: Slot(3), held, actions }.write(&mut out, TickRate::default());
    out.flag(false);
    assert_pinned(
        out.bytes(),
        "d048240c7106851f59d204216179b4c7887da5824066de1a60f0cf8e16347a4c08f0e9b52fcfb6587594000000f80300
         00000400000404",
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
        begin_snapshot_packet(Some(epoch)).finish(),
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
    let spawn_info = SpawnInfo { name: "Player".into(), fingerprints };
    let transform = quantize(0, Precision::Rounded, ProxyMode::Transform);
    let pairs = Precision::ALL.map(|each| [0, 1].map(|step| quantize(step, each, ProxyMode::Full)));

    // The entries are an owner's first, a delta at each precision, a transform alone, and a closed slot.
    add(0, 0, Some(&spawn_info), Some(5), Some((&pairs[0][0], None)));
    for (slot, [old, new]) in (1..).zip(&pairs) {
        add(slot, 3, None, None, Some((new, Some(Baseline { quantized: old, age_seconds: 0.05 }))));
    }
    add(6, 0, None, None, Some((&transform, None)));
    add(9, 0, None, None, None);
    assert_pinned(
        packer.finish(),
        "d14834af0605000000204e0000244cfb06c51696572617030000000600007dcc8a3d000080af3f3333f39fccccec3533
         33777bcdccccfe0f000002f4ccccccfe5f333351d09b9999f97f33331b61af9999c9f7cdcc4cffbd6666e6fe33333300
         f60000807f0f0000e0ff010040807acdcc4cbfa79999f1eb353333f5bd6666e6de53b81ee57b9a99199fb6ccccdc3280
         402acc8c2ec301000040061200000060c98081a63ab280a50cc0cf1385ebbd47e17a7ea2707d1a333371b81ec5799999
         a914ae8f0ad74f14ae2f4360696110985089f14a0ad74b0ad76fad47e151e1fa92c2f51385eba3c2f5bd47e17a7ea270
         fd44e1fadea3703db73d0ad763c2f5a8fdcccc8cdf4be17af45ac2f528cd59adca8081a4b1b280557aa0c02c4dae8ccc
         bce79e7b468912e5030f3cb01c85a5a5476142ebc5d75fdf92c2f51385eba3c2f5ff7dffddff818d72905c0b6b2fcd59
         adca8081a4b1b280557aa0c02c4dae8cccbce79e7b468912e5030f3c301c0d29c2ccd75fdf7beeb9e77fdf7ff77f60a3
         1c24d7c2da4b7356ab32602069ac2c60951e28304b932b23d38318802756a0960160b3e9bc2ca8301bf99ffc87e48f81
         cd32a16262194020156646c752061000170000400b",
    );
}

#[test]
fn a_self_contained_snapshot_keeps_its_bytes() {
    let mut character = Character::default();
    (character.fixed.tick, character.fixed.state) = (TICK, state(1));
    (character.settings.input_authority, character.settings.radius) = (PeerId(2), 0.5);
    assert_pinned(
        &encode_snapshot(&character).unwrap(),
        "0200fb881300fcffffff2b1cfc285c0f7efc1e85eb79fc3f0a577efcd6a39080fc703d0a7cfc47e10a81fcec51b87dfc
         f7283c80fcf428dc7efc5c8f8a82fc8ec2757efc5d8f6c84fc3e0ad77cfcb91e457ffc703d0a7cfcd6a31080fc14ae87
         7ffc285c0f7efcf7283c80fc1e85eb79fcc2f5a87efc5c8f427efc1e85eb79fc9a99997afc52b81e7bfc9899997afc52
         b81e7dfc1e85eb7e01000104526166740c190e000000b2900000000001000101034963650102fb7f1300fb8613030566
         697265640204040000003f1d0102",
    );
}
