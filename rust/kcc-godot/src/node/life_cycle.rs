//! Spawning, history and updating by hand.

use godot::prelude::*;
use kcc_core::Tick;
use kcc_core::character::Pass;

use super::KinematicCharacterController;
use crate::scripting::{KCCData, KCCInput};

#[godot_api(secondary)]
impl KinematicCharacterController {
    /// Calls a function once the character has spawned: when it enters the tree, or now if it is already there. The
    /// function may take the character as its argument.
    #[func(gd_self)]
    fn invoke_on_spawn(this: Gd<Self>, callable: Callable) {
        let agent = this.bind().agent();
        agent.invoke_on_spawn(callable);
    }

    /// Whether the character is in the game.
    #[func]
    fn is_spawned(&self) -> bool {
        self.agent.character.borrow().is_spawned()
    }

    /// Runs this frame's tick now. Call it once in each physics frame while `manual_update` is on.
    #[func(gd_self)]
    fn manual_fixed_update(this: Gd<Self>) {
        let agent = this.bind().agent();
        if let Some(realm) = agent.manual_realm("manual_fixed_update") {
            realm.step(&agent);
        }
    }

    /// Works out this frame's drawn pose now. Call it once in each process frame while `manual_update` is on.
    #[func(gd_self)]
    fn manual_render_update(this: Gd<Self>) {
        let agent = this.bind().agent();
        if let Some(realm) = agent.manual_realm("manual_render_update") {
            realm.draw_by_hand(&agent);
        }
    }

    /// A read-only copy of the fixed data of a recent tick, or null if it is no longer kept. A second is.
    #[func]
    fn get_history_data(&self, tick: i64) -> Option<Gd<KCCData>> {
        let character = self.agent.character.borrow();
        let record = character.history().get(Tick(tick.try_into().ok()?))?;
        Some(KCCData::past(self.agent(), record.data.clone()))
    }

    /// The input of the running update, for processors to read.
    #[func]
    fn get_input(&self) -> Gd<KCCInput> {
        self.agent.scripts.applied_input(&self.agent.character.borrow()).to()
    }

    /// Whether the running hook is repeating a tick after a correction.
    #[func]
    fn is_resimulating(&self) -> bool {
        self.agent.character.borrow().pass() == Some(Pass::Resimulation)
    }

    /// Whether the running hook is working on the render data, whose result is only drawn.
    #[func]
    fn is_in_render_update(&self) -> bool {
        self.agent.character.borrow().pass() == Some(Pass::Render)
    }

    // The node hears of the tree through its own signals. A notification would keep it bound while the game's
    // callbacks ran, and a script's `_enter_tree` would replace ours.

    #[func(gd_self, rename = _on_kcc_tree_entered)]
    fn on_tree_entered(this: Gd<Self>) {
        let agent = this.bind().agent();
        agent.enter_tree();
    }

    #[func(gd_self, rename = _on_kcc_tree_exited)]
    fn on_tree_exited(this: Gd<Self>) {
        let agent = this.bind().agent();
        agent.exit_tree();
    }

    #[func(rename = _on_kcc_script_changed)]
    fn on_script_changed(&self) {
        self.agent.scripts.invalidate();
    }
}

/// Connects a new node to the handlers above.
pub(super) fn connect(node: &mut Gd<Object>) {
    for signal in ["tree_entered", "tree_exited", "script_changed"] {
        let handler = node.callable(&format!("_on_kcc_{signal}"));
        node.connect(signal, &handler);
    }
}
