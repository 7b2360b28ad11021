//! An agent's part in recording its ticks, and in replaying anyone's.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use kcc_core::character::Pass;
use kcc_core::recording::{Difference, Recorder, Recording, Replay};
use kcc_core::{Character, Context, Name, Scratch, Tick, World};

use super::Agent;
use crate::runner::Space;

/// The recorders that are running. Whoever started one owns it, and ends it by letting go.
#[derive(Default)]
pub struct Recorders(RefCell<Vec<Weak<RefCell<Recorder>>>>);

impl Recorders {
    pub fn is_empty(&self) -> bool {
        self.0.borrow().is_empty()
    }

    /// Runs a tick and, if it is a forward one, records it.
    pub fn around<T>(
        &self,
        character: &mut Character,
        context: &Context,
        tick: impl FnOnce(&mut Character) -> T,
    ) -> T {
        if self.is_empty() || context.pass != Pass::Forward {
            return tick(character);
        }
        self.each(|recorder| recorder.begin_tick(character, context));
        let result = tick(character);
        self.each(|recorder| recorder.end_tick(character));
        result
    }

    fn each(&self, mut action: impl FnMut(&mut Recorder)) {
        self.0
            .borrow()
            .iter()
            .filter_map(Weak::upgrade)
            .for_each(|recorder| action(&mut recorder.borrow_mut()));
    }
}

/// The first tick of a replay that came out different, if one did.
pub type Verdict = Option<(Tick, Difference)>;

impl Agent {
    pub fn add_recorder(&self, recorder: &Rc<RefCell<Recorder>>) {
        self.recorders.0.borrow_mut().push(Rc::downgrade(recorder));
        self.scripts.invalidate();
    }

    /// Lets the character go back to the fast path once no recorder is left.
    pub fn drop_ended_recorders(&self) {
        self.recorders.0.borrow_mut().retain(|recorder| recorder.strong_count() > 0);
        self.scripts.invalidate();
    }

    /// Runs a recording's ticks with this character's scripts, and then puts everything back.
    pub fn replay(self: &Rc<Self>, recording: &Recording) -> Result<Verdict, String> {
        let seat = self.seat().ok_or("replay needs a character that is in the tree")?;
        if seat.realm.is_busy() {
            return Err("replay cannot be called from a hook or a processor".to_owned());
        }
        self.adopt_transform();
        self.pull_layers();
        self.capture_properties();
        seat.space.ensure_built();
        // The recorded world takes the mirror's place, so that the scripts' queries see it too.
        let (live, body, character) =
            (seat.space.world.take(), self.body.get(), self.character.borrow().clone());
        let verdict = seat.realm.aside(|scratch| self.run_replay(recording, &seat.space, &live, scratch));
        seat.space.world.replace(live);
        if self.is_seated() {
            let pose = character.fixed_pose();
            self.body.set(body);
            self.character.replace(character);
            self.load_properties();
            self.push_layers();
            self.write_pose(pose);
        }
        verdict
    }

    fn run_replay(
        self: &Rc<Self>,
        recording: &Recording,
        space: &Space,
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
            self.load_properties();
            self.run_tick(&context, scratch);
            if !self.is_seated() {
                return Err("the character left the tree during the replay".to_owned());
            }
            let difference = replay.compare(&self.character.borrow());
            if let Some(mut difference) = difference {
                let name = |key| self.property_name(key).or_else(|| self.processor_property_name(key));
                difference.field = difference.variable.and_then(name).unwrap_or(difference.field);
                return Ok(Some((context.tick, difference)));
            }
        }
    }
}
