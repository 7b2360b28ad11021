//! The internal nodes through which the engine gives the runtime its turns in a frame.

use godot::classes::INode;
use godot::classes::node::{InternalMode, ProcessMode};
use godot::prelude::*;

use super::{Runtime, Simulation};

/// Characters tick after the game's own `_physics_process` calls.
const LATE: i32 = 1_000_000;
/// They are drawn before the game's `_process` calls, so that cameras find them in place.
const EARLY: i32 = -LATE;
/// Riders are drawn again after the nodes of the default priority, and before a camera that asks to come late.
const AFTER_DEFAULT: i32 = 100;

#[derive(GodotClass)]
#[class(init, internal, base = Node)]
pub struct KCCRunner {
    base: Base<Node>,
}

impl KCCRunner {
    /// Adds a runner to the tree's root.
    pub fn under(mut root: Gd<Node>) -> Gd<Self> {
        let (mut runner, mut follower) = (Self::new_alloc(), KCCFollower::new_alloc());
        runner.set_name("_KCCRunner");
        runner.set_process_mode(ProcessMode::ALWAYS);
        runner.set_physics_process_priority(LATE);
        runner.set_process_priority(EARLY);
        follower.set_process_priority(AFTER_DEFAULT);
        runner.upcast_mut::<Node>().add_child_ex(&follower).internal(InternalMode::FRONT).done();
        root.add_child_ex(&runner).internal(InternalMode::FRONT).done();
        runner
    }
}

#[godot_api]
impl INode for KCCRunner {
    #[func(gd_self)]
    fn physics_process(_this: Gd<Self>, _delta: f64) {
        each_simulation(Simulation::end_physics_frame);
    }

    #[func(gd_self)]
    fn process(_this: Gd<Self>, _delta: f64) {
        each_simulation(Simulation::draw);
    }
}

// A node has one process priority, so the second turn in a drawn frame needs a second node.
#[derive(GodotClass)]
#[class(init, internal, base = Node)]
struct KCCFollower {
    base: Base<Node>,
}

#[godot_api]
impl INode for KCCFollower {
    #[func(gd_self)]
    fn process(_this: Gd<Self>, _delta: f64) {
        each_simulation(Simulation::follow_mounts);
    }
}

fn each_simulation(visit: fn(&Simulation)) {
    Runtime::with(|runtime| runtime.each_simulation(visit));
}
