//! The entry point of the extension.

#![allow(unsafe_code, reason = "gdext's entry point is an unsafe trait")]

use godot::classes::{Engine, Os};
use godot::prelude::*;

use crate::engine::project_settings;
use crate::runner;

/// gdext warns when an exported game holds the class reference. It is there on purpose, so that one library serves
/// the editor and the game.
const SUPPRESSED_WARNINGS: (&str, &str) = ("GDRUST_SUPPRESSED_WARNINGS", "RegisterDocsInExport");

struct Extension;

#[gdextension]
unsafe impl ExtensionLibrary for Extension {
    fn min_level() -> InitLevel {
        InitLevel::Servers
    }

    fn on_stage_init(stage: InitStage) {
        let (variable, warning) = SUPPRESSED_WARNINGS;
        match stage {
            InitStage::Servers if !Os::singleton().has_feature("editor") => {
                let others = Os::singleton().get_environment(variable);
                Os::singleton().set_environment(variable, &format!("{others},{warning}"));
            }
            InitStage::Scene => {
                project_settings::declare();
                if !Engine::singleton().is_editor_hint() {
                    runner::Runtime::start_soon();
                }
            }
            _ => {}
        }
    }

    fn on_stage_deinit(stage: InitStage) {
        if stage == InitStage::Scene {
            runner::Runtime::stop();
        }
    }
}
