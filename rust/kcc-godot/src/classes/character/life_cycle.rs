//! Spawning, history and updating by hand.

use std::rc::Rc;

use godot::prelude::*;
use kcc_core::Tick;
use kcc_core::character::Pass;

use super::KinematicCharacterController;
use crate::binding::{Binding, Bound, is_body};
use crate::classes::data::KCCData;
use crate::runner::{Simulation, life_cycle};
use crate::script::KCCInput;

#[godot_api(secondary)]
impl KinematicCharacterController {
    /// Calls a function once the character has spawned: when it enters the tree, or now if it is already there. The
    /// function may take the character as its argument.
    #[func(gd_self)]
    fn invoke_on_spawn(this: Gd<Self>, callable: Callable) {
        Self::unbound(&this).on_main_thread("invoke_on_spawn", |binding| binding.invoke_on_spawn(callable));
    }

    /// Whether the character is in the game.
    #[func]
    fn is_spawned(&self) -> bool {
        self.character(|character| character.is_spawned())
    }

    /// Runs this frame's tick now. Call it once in each physics frame while `manual_update` is on.
    #[func(gd_self)]
    fn manual_fixed_update(this: Gd<Self>) {
        Self::update_by_hand(&this, "manual_fixed_update", Simulation::step);
    }

    /// Works out this frame's drawn pose now. Call it once in each process frame while `manual_update` is on.
    #[func(gd_self)]
    fn manual_render_update(this: Gd<Self>) {
        Self::update_by_hand(&this, "manual_render_update", Simulation::draw_by_hand);
    }

    /// A read-only copy of the fixed data of a recent tick, or null if that tick is too old. At least the last second
    /// of ticks is kept.
    #[func]
    fn get_history_data(&self, tick: i64) -> Option<Gd<KCCData>> {
        let data = self
            .character(|character| Some(character.history().get(Tick(tick.try_into().ok()?))?.data.clone()));
        Some(KCCData::past(self.binding(), data?))
    }

    /// The input of the running update, for processors to read.
    #[func]
    fn get_input(&self) -> Gd<KCCInput> {
        let input = self
            .binding
            .with(|binding| Some(binding.scripts.applied_input(&binding.character.borrow()).to()));
        input.unwrap_or_else(KCCInput::new_gd)
    }

    /// Whether the running hook is repeating a tick after a correction.
    #[func]
    fn is_resimulating(&self) -> bool {
        self.character(|character| character.pass() == Some(Pass::Resimulation))
    }

    /// Whether the running hook is working on the render data, whose result is only drawn.
    #[func]
    fn is_in_render_update(&self) -> bool {
        self.character(|character| character.pass() == Some(Pass::Render))
    }

    // The node learns of the tree through its own signals. A notification would keep it bound while the game's
    // callbacks ran, and a script's `_enter_tree` would replace ours.

    #[func(gd_self, rename = _on_kcc_tree_entered)]
    fn on_tree_entered(this: Gd<Self>) {
        Self::unbound(&this).join_game(life_cycle::enter_tree);
    }

    #[func(gd_self, rename = _on_kcc_tree_exited)]
    fn on_tree_exited(this: Gd<Self>) {
        Self::unbound(&this).with(life_cycle::exit_tree);
    }

    #[func(rename = _on_kcc_script_changed)]
    fn on_script_changed(&self) {
        self.binding.with(|binding| {
            binding.scripts.invalidate();
            if !is_body(&binding.node) {
                binding.set_is_body(false);
            }
            binding.settings_changed();
        });
    }
}

impl KinematicCharacterController {
    fn update_by_hand(this: &Gd<Self>, method: &str, update: fn(&Simulation, &Rc<Binding>)) {
        Self::unbound(this).on_main_thread(method, |binding| {
            let problem = match Simulation::of(binding) {
                None => "needs the character to be in the tree",
                Some(_) if !binding.options.borrow().manual_update => "needs manual_update to be on",
                Some(simulation) if simulation.is_busy() => "cannot be called from a hook or a processor",
                Some(simulation) => return update(&simulation, binding),
            };
            binding.log.error(method, format!("{method} {problem}"));
        });
    }
}

/// Connects a new node to the handlers above.
pub(super) fn connect(node: &mut Gd<Object>) {
    for signal in ["tree_entered", "tree_exited", "script_changed"] {
        let handler = node.callable(&format!("_on_kcc_{signal}"));
        node.connect(signal, &handler);
    }
}
