//! What a slot stands for.

use std::collections::HashMap;

use kcc_core::entity::Spawn;
use kcc_core::{LocalSettings, Name};

use super::Refusal;
use super::bits::{Reader, Writer};

/// The most names that one connection gives a number. Any more are sent as text each time.
const MAX_LABELS: usize = 4096;

/// The values of [`LocalSettings::fingerprints`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fingerprints(pub [u32; 5]);

impl Fingerprints {
    pub fn of(local: &LocalSettings) -> Self {
        Self(local.fingerprints().map(|entry| entry.1))
    }
}

/// Says which character or entity a slot refers to. It is sent until it is acknowledged.
#[derive(Clone, Debug, PartialEq)]
pub struct SpawnInfo {
    pub name: Name,
    pub subject: Subject,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Subject {
    /// With the fingerprints of the server's local settings, if the client has input authority.
    Character(Option<Fingerprints>),
    /// An entity that the client has in its own scene.
    Entity,
    /// One that it is to make, with the labels of the scene, the parent and the spawner.
    Spawned(Box<Spawn>, [Label; 3]),
}

/// How a name is written. Most are the same for every rocket of one player, so each is spelled out only once.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Label {
    Text,
    /// As text, with the number that will stand for it.
    New(u32),
    Known(u32),
}

/// The server's numbers for names.
#[derive(Debug, Default)]
pub struct Labels {
    numbers: HashMap<Name, u32>,
    /// Whether the client is known to have each.
    is_known: Vec<bool>,
}

/// The client's names for numbers.
#[derive(Debug, Default)]
pub struct Glossary(HashMap<u32, Name>);

impl Labels {
    /// The labels of a spawn. One whose spawner is `fleeting` is not worth a number.
    pub fn of(&mut self, spawn: &Spawn, is_spawner_fleeting: bool) -> [Label; 3] {
        let (scene, parent) = (self.label(&spawn.scene), self.label(&spawn.parent));
        [scene, parent, if is_spawner_fleeting { Label::Text } else { self.label(&spawn.spawner) }]
    }

    /// Notes that the client has acknowledged some spawn info.
    pub fn confirm(&mut self, spawn_info: &SpawnInfo) {
        let Subject::Spawned(_, labels) = &spawn_info.subject else { return };
        for label in labels {
            if let &Label::New(number) = label {
                self.is_known[number as usize] = true;
            }
        }
    }

    fn label(&mut self, name: &Name) -> Label {
        if self.is_known.len() < MAX_LABELS && !self.numbers.contains_key(name) {
            self.numbers.insert(name.clone(), self.is_known.len() as u32);
            self.is_known.push(false);
        }
        match self.numbers.get(name) {
            Some(&number) if self.is_known[number as usize] => Label::Known(number),
            Some(&number) => Label::New(number),
            None => Label::Text,
        }
    }
}

impl SpawnInfo {
    pub fn is_character(&self) -> bool {
        matches!(self.subject, Subject::Character(_))
    }

    pub fn fingerprints(&self) -> Option<Fingerprints> {
        if let Subject::Character(fingerprints) = self.subject { fingerprints } else { None }
    }

    pub fn write(&self, out: &mut Writer) {
        if let (true, Subject::Spawned(spawn, labels)) =
            (out.flag(matches!(self.subject, Subject::Spawned(..))), &self.subject)
        {
            for (label, name) in labels.iter().zip([&spawn.scene, &spawn.parent, &spawn.spawner]) {
                label.write(out, name);
            }
            return out.golomb(spawn.serial, 6);
        }
        out.name(&self.name);
        if out.flag(self.is_character()) && out.flag(self.fingerprints().is_some()) {
            self.fingerprints().into_iter().flat_map(|all| all.0).for_each(|each| out.golomb(each, 0));
        }
    }

    pub fn read(from: &mut Reader, glossary: &mut Glossary) -> Result<Self, Refusal> {
        let spawn_info = if from.flag()? {
            let mut read = || Label::read(from, glossary);
            let (scene, parent, spawner) = (read()?, read()?, read()?);
            let spawn =
                Spawn { scene: scene.1, parent: parent.1, spawner: spawner.1, serial: from.golomb(6)? };
            Self {
                name: spawn.name(),
                subject: Subject::Spawned(Box::new(spawn), [scene.0, parent.0, spawner.0]),
            }
        } else {
            let name = from.name()?;
            let subject =
                if from.flag()? { Subject::Character(read_fingerprints(from)?) } else { Subject::Entity };
            Self { name, subject }
        };
        Some(spawn_info).filter(|spawn_info| spawn_info.name.is_stable()).ok_or(Refusal::Malformed)
    }
}

fn read_fingerprints(from: &mut Reader) -> Result<Option<Fingerprints>, Refusal> {
    let mut fingerprints = from.flag()?.then(|| Fingerprints(Default::default()));
    for fingerprint in fingerprints.iter_mut().flat_map(|all| &mut all.0) {
        *fingerprint = from.golomb(0)?;
    }
    Ok(fingerprints)
}

impl Label {
    fn write(self, out: &mut Writer, name: &Name) {
        let is_known = out.flag(matches!(self, Self::Known(_)));
        out.golomb(if let Self::New(number) | Self::Known(number) = self { number + 1 } else { 0 }, 0);
        if !is_known {
            out.name(name);
        }
    }

    fn read(from: &mut Reader, glossary: &mut Glossary) -> Result<(Self, Name), Refusal> {
        match (from.flag()?, (from.count(MAX_LABELS)? as u32).checked_sub(1)) {
            (true, number) => {
                let known =
                    number.and_then(|number| Some((Self::Known(number), glossary.0.get(&number)?.clone())));
                known.ok_or(Refusal::Malformed)
            }
            (false, None) => Ok((Self::Text, from.name()?)),
            (false, Some(number)) => {
                let name = from.name()?;
                glossary.0.insert(number, name.clone());
                Ok((Self::New(number), name))
            }
        }
    }
}
