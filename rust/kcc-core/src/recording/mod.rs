//! Recording one character's ticks, and running them again to the same bits.
//!
//! A tick is a pure function, so a [`Recorder`] keeps all that goes into each one and the state that comes out. A
//! [`Replay`] sets a world and a character up for each tick in turn, and compares. Neither runs the tick: the game
//! does, with its own [`Behavior`](crate::Behavior).
//!
//! Users keep these files, so every later release must read them. Fields are stored under their Rust names: **never
//! rename one** that is reachable from `Entry` or `Subject` without a `#[serde(alias)]`, and give a new field of a type
//! that sits in a list or an `Option` a `#[serde(default)]`. `docs/debugging.md` describes the format.
//!
//! | Module | Job |
//! |---|---|
//! | `file` | the header, the checksum and the list of entries |
//! | `subject` | the character's part of an entry, as changes to a tree of named fields |
//! | `scenery` | the world's part, as the bodies that have changed |

mod file;
mod scenery;
mod subject;

use std::collections::HashMap;

pub use file::{Recording, RecordingError};
use glam::Vec3;
use rmpv::Value as Tree;
use scenery::{Changes, SceneReader, SceneWriter};
use serde::{Deserialize, Serialize};
use subject::Subject;

use crate::character::Character;
use crate::collision::{BodyId, World};
use crate::data::{Context, Pass, State};
use crate::values::{Key, Name, Tick, TickRate};

/// Goes up in each release that changes the result of any tick. Files of release 0.1.0 have none, which is 0.
const MOVEMENT_REVISION: u32 = 1;

/// One tick.
#[derive(Debug, Serialize, Deserialize)]
struct Entry {
    tick: Tick,
    seconds: f32,
    /// Only in the first entry.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    movement_revision: Option<u32>,
    /// Only when it has changed. It starts as 60, at which a tick does what those of release 0.1.0 did at any rate.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    tick_rate: Option<u32>,
    /// Where the character was before a write to its position since the last tick. That tells such a write from a
    /// correction or an origin shift, which `before` holds in the same form.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    placed_from: Option<Vec3>,
    /// The number of the character's own body.
    body: Option<u64>,
    world: Changes,
    /// The entities whose state has changed since the last entry.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    entities: Vec<(Name, State)>,
    /// What had changed since the last entry as the tick began: input, commands, settings, a server's correction.
    before: Tree,
    /// What the tick changed.
    after: Tree,
}

/// Makes a [`Recording`]. Call [`begin_tick`](Self::begin_tick) and [`end_tick`](Self::end_tick) round each forward tick.
#[derive(Debug, Default)]
pub struct Recorder {
    recording: Recording,
    scene: SceneWriter,
    /// The character as the entries so far describe it.
    known: Option<Tree>,
    tick_rate: TickRate,
    open: Option<Entry>,
    /// The entities of the last entry, and the changes to them that the next one is to have.
    entities: HashMap<Name, State>,
    changed_entities: Vec<(Name, State)>,
}

impl Recorder {
    /// Notes the entities that the coming tick may read. Call it before [`Self::begin_tick`].
    #[doc(hidden)]
    pub fn note_entities(&mut self, entities: &[(Name, State)]) {
        let changed = entities.iter().filter(|(name, state)| self.entities.get(name) != Some(state));
        self.changed_entities = changed.cloned().collect();
        self.entities = entities.iter().cloned().collect();
    }

    /// Notes all that the tick will read.
    pub fn begin_tick(&mut self, character: &Character, context: &Context) {
        let movement_revision = (self.recording.tick_count() == 0).then_some(MOVEMENT_REVISION);
        let rate = character.tick_rate();
        let tick_rate = (std::mem::replace(&mut self.tick_rate, rate) != rate).then(|| rate.per_second());
        let (world, before) = (self.scene.changes(context.world), self.changes(character));
        let placed_from =
            Some(character.last_position()).filter(|&last| last != character.fixed.state.position);
        let body = context.body.map(scenery::number_of);
        let (tick, seconds) = (context.tick, context.tick_seconds);
        self.open = Some(Entry {
            tick,
            seconds,
            movement_revision,
            tick_rate,
            placed_from,
            body,
            world,
            entities: std::mem::take(&mut self.changed_entities),
            before,
            after: Tree::Nil,
        });
    }

    /// Notes the tick's result.
    pub fn end_tick(&mut self, character: &Character) {
        if let Some(entry) = self.open.take() {
            let after = self.changes(character);
            self.recording.push(&Entry { after, ..entry });
        }
    }

    /// The ticks so far.
    pub fn recording(&self) -> &Recording {
        &self.recording
    }

    /// Ends the recording.
    pub fn finish(self) -> Recording {
        self.recording
    }

    fn changes(&mut self, character: &Character) -> Tree {
        let now = Subject::of(character).to_tree();
        let changes = subject::changes(self.known.as_ref().unwrap_or(&Tree::Nil), &now);
        self.known = Some(now);
        changes.unwrap_or(Tree::Map(Vec::new()))
    }
}

/// Runs through a [`Recording`]: [`prepare`](Self::prepare), run the tick, [`compare`](Self::compare), and so on.
#[derive(Debug)]
pub struct Replay<'a> {
    entries: &'a [u8],
    scene: SceneReader,
    /// The character as the entries so far describe it. It lacks the fields that are newer than the file.
    recorded: Tree,
    is_begun: bool,
    entities: HashMap<Name, State>,
}

/// A tick that is ready to run.
#[derive(Clone, Copy, Debug)]
pub struct Cue {
    body: Option<BodyId>,
    seconds: f32,
}

impl Cue {
    /// The context to run it in. It is a resimulation, so that it pushes nothing.
    pub fn context(self, world: &World) -> Context<'_> {
        Context { body: self.body, pass: Pass::Resimulation, ..Context::new(world, self.seconds) }
    }
}

/// The first thing that a replayed tick left different.
#[derive(Clone, Debug, PartialEq)]
pub struct Difference {
    /// The path of the field, such as `state.ground.normal`.
    pub field: String,
    /// If that is `state.variables`, which of them.
    pub variable: Option<Key>,
    /// Its value in the recording, as text.
    pub recorded: String,
    /// Its value now.
    pub replayed: String,
}

impl<'a> Replay<'a> {
    /// A replay that is yet to prepare its first tick.
    pub fn new(recording: &'a Recording) -> Self {
        Self {
            entries: recording.entries(),
            scene: SceneReader::default(),
            recorded: Tree::Nil,
            is_begun: false,
            entities: HashMap::new(),
        }
    }

    /// Sets up the next tick, if there is one. The world must be empty at first, and the same one each time. `tag_of`
    /// gives the game's present [tag](crate::collision::Body::tag) for a named body.
    pub fn prepare(
        &mut self,
        world: &mut World,
        character: &mut Character,
        tag_of: impl Fn(&Name) -> u64,
    ) -> Result<Option<Cue>, RecordingError> {
        let Some(entry) = file::next_entry(&mut self.entries)? else { return Ok(None) };
        if !std::mem::replace(&mut self.is_begun, true) {
            // Settings that are newer than the file take their defaults.
            *character = Character::default();
            character.spawn(Vec3::ZERO, entry.tick - 1, TickRate::default().per_second());
        }
        if let Some(rate) = entry.tick_rate {
            character.set_tick_rate(TickRate::new(rate));
        }
        self.scene.apply(entry.world, entry.tick, world, tag_of).ok_or(RecordingError::Damaged)?;
        let is_sane =
            |state: &State| state.transform().is_finite() && State::check_variables(&state.variables).is_ok();
        if !entry.entities.iter().all(|entity| is_sane(&entity.1)) {
            return Err(RecordingError::Damaged);
        }
        self.entities.extend(entry.entities);
        let start = Subject::of(character).changed(&entry.before).filter(|_| entry.seconds > 0.0);
        start.ok_or(RecordingError::Damaged)?.give_to(character);
        character.history.move_latest(entry.placed_from.unwrap_or(character.fixed.state.position));
        subject::merge(&mut self.recorded, &entry.before);
        subject::merge(&mut self.recorded, &entry.after);
        Ok(Some(Cue { body: entry.body.and_then(|number| self.scene.id_of(number)), seconds: entry.seconds }))
    }

    /// The state in which the tick that was last prepared found an entity.
    #[doc(hidden)]
    pub fn entity(&self, name: &Name) -> Option<&State> {
        self.entities.get(name)
    }

    /// Compares the character with the recorded result of the tick that was last prepared.
    pub fn compare(&self, character: &Character) -> Option<Difference> {
        Subject::of(character).first_difference(&self.recorded)
    }
}
