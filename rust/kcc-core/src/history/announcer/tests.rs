use glam::{Quat, Vec2, Vec3, Vec4};

use super::*;
use crate::data::Data;
use crate::values::{Composite, Form, Value};

const SHOT: Key = Key::of("shot");

fn shot(tick: u32, argument: Value) -> Event {
    let signal = Signal { key: SHOT, arguments: vec![Composite::Plain(argument)] };
    Event { tick: Tick(tick), kind: EventKind::Custom(signal.pack()) }
}

fn numbered(tick: u32, number: i64) -> Event {
    shot(tick, Value::Int(number))
}

/// A predicting client, whose snapshots are ten ticks old.
#[derive(Default)]
struct Owner {
    announcer: Announcer,
    pressed: Buttons,
    heard: Vec<EventKind>,
    cancelled: Vec<EventKind>,
}

impl Owner {
    fn look(&mut self, now: u32, server: &[Event], state: &[Event]) {
        self.announcer.confirm(&server.to_vec().into(), Tick(now - 10));
        self.announcer
            .announce(&state.to_vec().into(), Tick(now), &self.pressed, |kind| self.heard.push(kind.clone()));
        self.announcer.cancel(|name| self.cancelled.push(EventKind::Custom(name.clone())));
    }

    #[track_caller]
    fn assert_outcome(mut self, heard: &[&Event], cancelled: &[&Event]) {
        self.look(300, &[], &[]);
        self.look(400, &[], &[]);
        let kinds = |events: &[&Event]| events.iter().map(|event| event.kind.clone()).collect::<Vec<_>>();
        assert_eq!((self.heard, self.cancelled), (kinds(heard), kinds(cancelled)));
    }
}

#[test]
fn a_signal_is_unpacked_as_it_was_and_a_damaged_one_never_panics() {
    let values = [
        Value::Bool(true),
        Value::Int(i64::MIN),
        Value::Float(f64::NAN),
        Value::Vec2(Vec2::ONE),
        Value::Vec3(Vec3::NEG_Z),
        Value::Quat(Quat::IDENTITY),
        Value::Color(Vec4::W),
        Value::Text("grüß".into()),
    ];
    for count in 0..=values.len() {
        let mut arguments: Vec<_> = values[..count].iter().cloned().map(Composite::Plain).collect();
        arguments.push(Composite::Group(Form::Array, arguments.clone()));
        let signal = Signal { key: SHOT, arguments };
        let packed = signal.pack();
        assert_eq!(Signal::unpack(&packed).as_ref(), Some(&signal));
        for end in 0..packed.as_str().len() {
            let (start, rest) = packed.as_str().split_at(end);
            assert_eq!(Signal::unpack(&start.into()), None);
            assert_ne!(Signal::unpack(&format!("{start}é{rest}").as_str().into()).as_ref(), Some(&signal));
        }
    }
}

#[test]
fn an_event_that_the_server_moves_or_alters_is_the_same_event() {
    let predicted = numbered(100, 1);
    for real in [numbered(97, 1), numbered(104, 1), numbered(100, 2), numbered(103, 2)] {
        let (mut owner, real) = (Owner::default(), [real]);
        owner.look(100, &[], std::slice::from_ref(&predicted));
        owner.look(109, &[], std::slice::from_ref(&predicted));
        owner.look(110, &[], &[]);
        owner.look(114, &real, &real);
        owner.assert_outcome(&[&predicted], &[]);
    }
}

#[test]
fn an_event_that_is_put_off_beyond_the_present_is_the_same_event() {
    let (mut owner, predicted) = (Owner::default(), shot(100, Value::Float(1.0)));
    let real = [shot(125, Value::Float(1.2))];
    owner.look(100, &[], std::slice::from_ref(&predicted));
    owner.look(110, &[], &[]);
    owner.look(125, &[], &real);
    owner.look(135, &real, &real);
    owner.assert_outcome(&[&predicted], &[]);
}

#[test]
fn an_earlier_event_of_the_server_waits_for_the_verdict_on_the_predicted_one() {
    let (predicted, earlier) = (numbered(103, 1), numbered(100, 2));
    let both = [earlier.clone(), predicted.clone()];
    for (real, heard) in [(&both[..1], &[&predicted][..]), (&both[..], &[&predicted, &earlier][..])] {
        let mut owner = Owner::default();
        owner.look(103, &[], &both[1..]);
        (110..113).for_each(|now| owner.look(now, &both[..1], &both));
        owner.look(113, real, real);
        assert_eq!(owner.heard.len(), heard.len());
        owner.assert_outcome(heard, &[]);
    }
}

#[test]
fn an_event_is_cancelled_only_when_it_can_no_longer_come_back() {
    let (mut owner, events) = (Owner::default(), [numbered(100, 1), numbered(104, 2)]);
    let real = [numbered(105, 2)];
    owner.look(104, &[], &events);
    owner.look(115, &real, &real);
    owner.look(144, &real, &real);
    assert_eq!(owner.cancelled, []);
    owner.look(145, &real, &real);
    assert_eq!(owner.cancelled.len(), 1);
    owner.assert_outcome(&[&events[0], &events[1]], &[&events[0]]);
}

#[test]
fn a_second_press_is_not_taken_for_the_one_that_was_refused() {
    let (mut owner, refused, second) = (Owner::default(), [numbered(100, 1)], [numbered(120, 1)]);
    owner.pressed.add_all(&[SHOT]);
    owner.look(100, &[], &refused);
    owner.look(110, &[], &[]);
    owner.look(120, &[], &second);
    owner.look(130, &second, &second);
    owner.assert_outcome(&[&refused[0], &second[0]], &[&refused[0]]);
}

#[test]
fn events_that_a_full_state_drops_are_neither_repeated_nor_cancelled() {
    for padding in [0, 100] {
        let (mut owner, mut data, mut past) = (Owner::default(), Data::default(), Vec::new());
        let events: Vec<_> = (0..300)
            .map(|n| shot(100 + n / 4, Value::Text(format!("{n:padding$}").as_str().into())))
            .collect();
        let mut due = events.iter().peekable();
        for now in 90..200 {
            data.tick = Tick(now);
            while let Some(event) = due.next_if(|event| event.tick <= data.tick) {
                data.record(event.kind.clone());
            }
            assert!(Event::fit(data.state.events.iter().map(|event| &event.kind)));
            past.push(data.state.events.clone());
            owner.look(now, past.iter().rev().nth(10).map_or(&[], |events| events), &data.state.events);
        }
        owner.assert_outcome(&events.iter().collect::<Vec<_>>(), &[]);
    }
}
