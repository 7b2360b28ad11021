//! Entering, exiting and replacing the processor of a zone.

use std::cell::Cell;
use std::rc::Rc;

use kcc_core::character::Pass;
use kcc_core::collision::{Body, BodyKind};
use kcc_core::data::{InteractionKind, Key, Value};
use kcc_core::glam::Vec3;
use kcc_core::settings::CcdMode;
use kcc_core::{Behavior, Command, Context, Name, Processor, Update};

use crate::harness::*;

const STORY: Key = Key::of("story");
const STAYS: Key = Key::of("Zone:stays");

/// Writes its entries and exits to the character's story, and counts its stays in a variable of its own.
struct Spell(char);

impl Spell {
    fn tell(&self, sign: char, update: &mut Update) -> bool {
        let state = &mut update.character.data_mut().state;
        let told = format!("{}{sign}{}", text(state.variable(STORY)), self.0);
        state.set_variable(STORY, Value::Text(told.as_str().into()))
    }
}

impl Processor for Spell {
    fn enter(&self, update: &mut Update) -> bool {
        self.tell('+', update)
    }

    fn stay(&self, update: &mut Update) {
        let state = &mut update.character.data_mut().state;
        let stays = if let Some(&Value::Int(stays)) = state.variable(STAYS) { stays } else { 0 };
        state.set_variable(STAYS, Value::Int(stays + 1));
    }

    fn exit(&self, update: &mut Update) -> bool {
        self.tell('-', update)
    }

    fn id(&self) -> u64 {
        self.0.into()
    }

    fn variables(&self) -> Vec<Key> {
        vec![STAYS]
    }
}

/// The spell that the zone has now.
pub struct Zone(Cell<char>);

impl Behavior for Zone {
    fn processor(&self, _: InteractionKind, _: &Name) -> Option<Rc<dyn Processor>> {
        Some(Rc::new(Spell(self.0.get())))
    }

    fn former_processor(&self, _: &Name, id: u64) -> Option<Rc<dyn Processor>> {
        Some(Rc::new(Spell(id as u8 as char)))
    }
}

fn text(value: Option<&Value>) -> &str {
    if let Some(Value::Text(text)) = value { text.as_str() } else { "" }
}

/// Adds a zone from x = 2 to x = 6.
pub fn add_zone(rig: &mut Rig) -> Zone {
    let shape = Build::Boxes.shape(Vec3::splat(4.0));
    let body = Body { has_processor: true, ..Body::new(BodyKind::Trigger) };
    let id = rig.level.world.insert(body, at([4.0, 1.0, 0.0]), vec![shape.into()]);
    rig.level.world.set_name(id, Some("Zone".into()));
    Zone(Cell::new('a'))
}

fn in_zone() -> (Rig, Zone) {
    let mut rig = Rig::new(CcdMode::Substep);
    rig.level.ground();
    let zone = add_zone(&mut rig);
    rig.spawn(Vec3::X * 4.0);
    run(&mut rig, &zone, 5);
    (rig, zone)
}

fn run(rig: &mut Rig, zone: &Zone, ticks: u32) {
    for _ in 0..ticks {
        rig.tick_with(|character, context, scratch| {
            character.checked_fixed_update(context, zone, scratch).unwrap()
        });
    }
}

fn story(rig: &Rig) -> (&str, Option<&Value>) {
    (text(rig.data().state.variable(STORY)), rig.data().state.variable(STAYS))
}

#[test]
fn a_processors_variables_leave_the_state_with_it() {
    let (mut rig, zone) = in_zone();
    assert_eq!(story(&rig), ("+a", Some(&Value::Int(4))));
    rig.command(Command::Teleport(Vec3::ZERO));
    run(&mut rig, &zone, 1);
    assert_eq!(story(&rig), ("+a-a", None));
}

#[test]
fn a_replaced_processor_exits_before_the_new_one_enters_afresh() {
    let (mut rig, zone) = in_zone();
    zone.0.set('b');
    run(&mut rig, &zone, 3);
    assert_eq!(story(&rig), ("+a-a+b", Some(&Value::Int(1))));
}

#[test]
fn a_rollback_to_any_tick_replays_the_swap_once() {
    for back in 1..=5 {
        let (mut rig, zone) = in_zone();
        zone.0.set('b');
        run(&mut rig, &zone, 3);
        let now = rig.data().tick;
        assert!(rig.characters[0].rewind(now - back));
        for tick in (0..back).rev().map(|age| now - age) {
            rig.level.world.seek(tick);
            let context = Context { pass: Pass::Resimulation, ..Context::new(&rig.level.world, DT) };
            rig.characters[0].fixed_update(&context, &zone, &mut rig.scratch);
        }
        run(&mut rig, &zone, 2);
        assert_eq!(story(&rig).0, "+a-a+b", "{back} ticks back");
    }
}

#[test]
fn a_render_prediction_does_not_use_the_swap_up() {
    let (mut rig, zone) = in_zone();
    zone.0.set('b');
    for alpha in [0.3, 0.6, 0.9] {
        let context = Context::new(&rig.level.world, DT);
        rig.characters[0].predict_render(&context, alpha, Default::default(), &zone, &mut rig.scratch);
    }
    assert_eq!(text(rig.characters[0].render.state.variable(STORY)), "+a-a+b");
    run(&mut rig, &zone, 2);
    assert_eq!(story(&rig).0, "+a-a+b");
}
