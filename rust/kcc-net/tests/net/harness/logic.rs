//! What the characters of the small game do in a tick.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use kcc_core::data::{Key, Value};
use kcc_core::glam::Vec3;
use kcc_core::tick::Crowd;
use kcc_core::{Behavior, Character, Command, Processor, Update};
use kcc_net::CharacterId;

use super::props::Props;
use super::stage::Actor;

/// A button whose presses each character counts in the variable of the same key, and announces as an event.
pub const FIRE: Key = Key::of("fire");
/// An input value: the way from the shooter's feet to those of its target. The server then makes the shot, a metre
/// above that line, and announces a hit as the event "hit".
pub const AIM: Key = Key::of("aim");

pub struct Logic<'a> {
    pub others: &'a BTreeMap<CharacterId, Actor>,
    pub script: Option<fn(&mut Update)>,
    pub processor: Option<Rc<dyn Processor>>,
    pub props: &'a RefCell<Props>,
    pub props_script: Option<fn(&mut Update, &mut Props)>,
}

impl Behavior for Logic<'_> {
    fn tick(&self, update: &mut Update) {
        if update.character.input.pressed.contains(FIRE) {
            let count = shots(update.character) + 1;
            update.character.data_mut().state.set_variable(FIRE, Value::Int(count));
            update.character.command(Command::EmitEvent("fired".into())).unwrap();
            if update.character.role().has_state_authority() && self.hits(update) {
                update.character.command(Command::EmitEvent("hit".into())).unwrap();
            }
        }
        self.script.iter().for_each(|script| script(update));
        self.props_script.iter().for_each(|script| script(update, &mut self.props.borrow_mut()));
    }

    fn local_processors(&self, visit: &mut dyn FnMut(Rc<dyn Processor>)) {
        self.processor.iter().cloned().for_each(visit);
    }
}

impl Logic<'_> {
    fn hits(&self, update: &Update) -> bool {
        let (shooter, mut crowd) = (&*update.character, Crowd::default());
        let Some(&Value::Vec3(aim)) = shooter.input.value(AIM) else { return false };
        for other in self.others.values() {
            crowd.add_as_seen((&other.character, other.body), shooter, update.world, |_| true);
        }
        let from = shooter.fixed.state.position + Vec3::Y;
        let hit = update.world.cast_ray(from, from + aim * 2.0, &crowd.view(shooter.filter(update.body)));
        hit.is_some_and(|hit| self.others.values().any(|other| other.body == hit.body))
    }
}

pub fn shots(character: &Character) -> i64 {
    match character.fixed.state.variable(FIRE) {
        Some(&Value::Int(count)) => count,
        _ => 0,
    }
}
