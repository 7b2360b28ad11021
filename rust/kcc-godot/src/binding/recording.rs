//! Recording a character's ticks, and replaying anyone's with its scripts.

use std::cell::RefCell;
use std::sync::{Arc, Weak};

use kcc_core::character::Pass;
use kcc_core::recording::{Difference, Recorder, Recording, Replay};
use kcc_core::{Character, Context, Name, Scratch, Tick, World};
use parking_lot::Mutex;

use super::{Binding, Entities, Parts, Phase, Running};
use crate::mirror::Space;

/// The recorders that are running. Whoever started one owns it, and ends it by letting go.
#[derive(Default)]
pub struct Recorders(RefCell<Vec<Weak<Mutex<Recorder>>>>);

impl Recorders {
    pub fn add(&self, recorder: &Arc<Mutex<Recorder>>) {
        self.is_recording();
        self.0.borrow_mut().push(Arc::downgrade(recorder));
    }

    /// Forgets the recorders that have ended, and says whether any is left.
    pub(super) fn is_recording(&self) -> bool {
        let mut recorders = self.0.borrow_mut();
        recorders.retain(|recorder| recorder.strong_count() > 0);
        !recorders.is_empty()
    }

    pub(super) fn end_tick(&self, character: &Character, context: &Context) {
        if context.pass == Pass::Forward {
            self.each(|recorder| recorder.end_tick(character));
        }
    }

    fn each(&self, mut action: impl FnMut(&mut Recorder)) {
        self.0.borrow().iter().filter_map(Weak::upgrade).for_each(|recorder| action(&mut recorder.lock()));
    }
}

/// The first tick of a replay that came out different, if one did.
pub type Verdict = Option<(Tick, Difference)>;

impl Binding {
    /// Gives the recorders all that a tick will read. Only forward ticks are recorded.
    pub(super) fn record_start(&self, context: &Context) {
        if context.pass == Pass::Forward && self.recorders.is_recording() {
            let entities =
                self.life.entities().map(|entities| entities.states(context.tick)).unwrap_or_default();
            self.recorders.each(|recorder| {
                recorder.note_entities(&entities);
                recorder.begin_tick(&self.character.borrow(), context);
            });
        }
    }

    /// Runs a recording's ticks with this character's scripts, and then puts everything back.
    pub fn replay(
        &self,
        recording: &Recording,
        space: &Space,
        scratch: &mut Scratch,
    ) -> Result<Verdict, String> {
        self.read_node(Parts::all());
        space.finish_building();
        // The recorded world takes the mirror's place, so that the scripts' queries see it too.
        let (live, body, character) = (space.world.take(), self.body.get(), self.character.borrow().clone());
        let ignores = self.ignores.list.take();
        let entities = self.life.entities().unwrap_or_default();
        let trial = entities.begin_trial(entities.all(), entities.clock().0 + 1);
        let verdict = self.run_replay(recording, (space, &entities), &live, scratch);
        entities.end_trial(trial);
        space.world.replace(live);
        if self.life.is_spawned() {
            self.body.set(body);
            self.character.replace(character);
            self.ignores.list.replace(ignores);
            self.write_parts(Parts::all());
        }
        verdict
    }

    fn run_replay(
        &self,
        recording: &Recording,
        (space, entities): (&Space, &Entities),
        live: &World,
        scratch: &mut Scratch,
    ) -> Result<Verdict, String> {
        let mut replay = Replay::new(recording);
        let tag_of =
            |name: &Name| live.find(name).and_then(|body| live.body(body)).map_or(0, |body| body.tag);
        loop {
            let cue = replay.prepare(&mut space.world.borrow_mut(), &mut self.character.borrow_mut(), tag_of);
            let Some(cue) = cue.map_err(|error| format!("the recording {error}"))? else { return Ok(None) };
            let world = space.world.borrow();
            let context = cue.context(&world);
            self.body.set(context.body);
            entities.impose(context.tick, |name| replay.entity(name));
            // Whatever a tick spawns is taken back at once, as the recording has what became of it.
            let spawns = entities.begin_trial(Vec::new(), context.tick);
            entities.during(
                Running { tick: context.tick, pass: context.pass, phase: Phase::Characters },
                || {
                    self.updating(|| {
                        self.with_hooks(&world, |character, hooks| {
                            character.fixed_update(&context, hooks, scratch)
                        })
                    })
                },
            );
            entities.end_trial(spawns);
            if !self.life.is_spawned() {
                return Err("the character left the tree during the replay".to_owned());
            }
            let difference = replay.compare(&self.character.borrow());
            if let Some(mut difference) = difference {
                let name = difference.variable.and_then(|key| self.variable_name(key));
                difference.field = name.unwrap_or(difference.field);
                return Ok(Some((context.tick, difference)));
            }
        }
    }
}
