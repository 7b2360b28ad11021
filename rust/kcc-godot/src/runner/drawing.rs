//! What a simulation does in a drawn frame.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use godot::classes::{Engine, Os};
use godot::prelude::*;
use kcc_core::character::{Frame, Pass};
use kcc_core::{Context, Role};

use super::Simulation;
use super::shift::Since;
use crate::binding::Binding;

pub(super) struct Drawing {
    frame: Cell<Frame>,
    /// The characters that were drawn on a platform in this frame.
    riders: RefCell<Vec<(Rc<Binding>, Frame)>>,
    /// A dedicated server draws nothing.
    is_off: bool,
}

impl Default for Drawing {
    fn default() -> Self {
        Self {
            frame: Cell::new(Frame { number: u64::MAX, ..Frame::default() }),
            riders: RefCell::default(),
            is_off: Os::singleton().has_feature("dedicated_server"),
        }
    }
}

impl Simulation {
    /// Before the game's `_process` calls: moves every node to its drawn pose.
    pub(super) fn draw(&self) {
        if self.begin_drawing() {
            self.draw_each(
                self.roster.all().iter().filter(|binding| !binding.options.borrow().manual_update),
            );
        }
    }

    /// After the game's `_process` calls: keeps the riders on the platforms that those have moved.
    pub(super) fn follow_mounts(&self) {
        self.follow_shifts(Since::Scripts);
        for (binding, frame) in self.drawing.riders.take() {
            if let Some(space) = binding.life.space() {
                binding.follow_mount(&self.context(&space.world.borrow(), self.tick(), Pass::Render), frame);
            }
        }
    }

    /// Draws one character for `manual_render_update`.
    pub fn draw_by_hand(&self, binding: &Rc<Binding>) {
        if self.begin_drawing() {
            self.draw_each([binding].into_iter());
        }
    }

    /// Brings the platforms, the proxies and the entities to this frame, once. Returns false if nothing is to be drawn.
    fn begin_drawing(&self) -> bool {
        if self.drawing.is_off || self.is_busy() {
            return false;
        }
        self.follow_shifts(Since::Scripts);
        let engine = Engine::singleton();
        let number = engine.get_process_frames();
        if self.drawing.frame.get().number == number {
            return true;
        }
        let seconds = self.tree.get_root().map_or(0.0, |root| root.get_process_delta_time() as f32);
        let alpha = (engine.get_physics_interpolation_fraction() as f32).clamp(0.0, 1.0);
        self.drawing.frame.set(Frame { number, alpha, seconds, mount: None });
        let platform_time = self.session.borrow_mut().draw_platforms(alpha, seconds);
        self.platforms.show(platform_time);
        let mut session = self.session.borrow_mut();
        self.deliver(&mut session);
        session.draw_proxies(&mut &*self, alpha);
        drop(session);
        // A client that has just left its game may write to them, and drawing would undo that.
        if !self.transport.is_restart_due() {
            let frame = self.drawing.frame.get();
            self.entities.busy().iter().for_each(|binding| binding.draw(self.tick(), &frame));
        }
        true
    }

    fn draw_each<'a>(&self, bindings: impl Iterator<Item = &'a Rc<Binding>> + Clone) {
        let (mut announcements, frame) = (Vec::new(), self.drawing.frame.get());
        for space in self.spaces.all() {
            let world = space.world.borrow();
            let context = self.context(&world, self.tick(), Pass::Render);
            for binding in bindings.clone().filter(|binding| binding.life.is_in(&space)) {
                let context = Context { body: binding.body.get(), ..context };
                let rider = binding.draw(&context, frame, &mut self.scratch.borrow_mut());
                self.drawing.riders.borrow_mut().extend(rider.map(|frame| (binding.clone(), frame)));
                if binding.character.borrow().role() == Role::Proxy {
                    binding.signals.collect(binding, &world, &mut announcements);
                }
            }
        }
        self.announce(announcements);
    }
}
