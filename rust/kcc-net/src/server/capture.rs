//! Each character's and entity's quantized snapshots at this tick, made once for all peers.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::Vec3;
use kcc_core::data::{Key, Value};
use kcc_core::entity::{Entity, Predictors, Spawn};
use kcc_core::{Character, Name, PeerId, Role, Settings, Snapshot, State, Tick};

use crate::context::Context;
use crate::game::{Carrier, CharacterId, EntityId, Game, Member};
use crate::notice::Notice;
use crate::wire::bits::Writer;
use crate::wire::digest::Digest;
use crate::wire::quantized::{Precision, QuantizedSnapshot};
use crate::wire::ramps::Trend;
use crate::wire::snapshot_packet::{MAX_BODY_BITS, write_body};
use crate::wire::spawn_info::{Fingerprints, Label, SpawnInfo, Subject};
use crate::wire::{SnapshotError, events};

/// Whole snapshots are measured in one of this many sends.
const SIZE_CHECK_SPACING: u32 = 16;
/// This many variables, each with this many bytes of text, are far from filling a packet.
const FEW: usize = 20;

#[derive(Debug)]
pub struct Capture {
    pub name: Name,
    pub carrier: Carrier,
    pub position: Vec3,
    pub velocity: Vec3,
    /// The way that a character looks.
    pub facing: Vec3,
    pub fingerprints: Fingerprints,
    pub settings: Arc<Settings>,
    /// While the character rests, this stays the same allocation, so comparing pointers shows whether a peer
    /// is up to date.
    pub for_proxies: Option<Arc<QuantizedSnapshot>>,
    /// The exact state, for the peers that predict it.
    pub for_owner: Option<Arc<QuantizedSnapshot>>,
    /// What the owner's prediction of that must have hashed to.
    pub digest: Option<Digest>,
    pub entity: Option<Box<EntityCapture>>,
    trend: Trend,
}

/// What only an entity's capture has.
#[derive(Debug)]
pub struct EntityCapture {
    pub predictors: Predictors,
    pub spawn: Option<Spawn>,
}

impl Capture {
    pub fn owner(&self) -> PeerId {
        self.settings.input_authority
    }

    fn new(member: &Member, character: &Character, last: Option<&Self>) -> Self {
        let settings = last.map(|last| &last.settings).filter(|last| ***last == character.settings);
        Self {
            name: member.name.clone(),
            carrier: member.carrier,
            position: character.fixed.state.position,
            velocity: character.fixed.real_velocity,
            facing: character.fixed.state.rotation() * Vec3::NEG_Z,
            fingerprints: Fingerprints::of(&character.local),
            settings: settings.cloned().unwrap_or_else(|| Arc::new(character.settings)),
            for_proxies: None,
            for_owner: None,
            digest: None,
            entity: None,
            trend: Trend::default(),
        }
    }

    /// What a peer is told of it first. `labels` says how the names of a spawn are to be written.
    pub fn spawn_info(&self, is_owner: bool, labels: impl FnOnce(&Spawn) -> [Label; 3]) -> SpawnInfo {
        let subject = match self.entity.as_ref().map(|entity| &entity.spawn) {
            None => Subject::Character(is_owner.then_some(self.fingerprints)),
            Some(None) => Subject::Entity,
            Some(Some(spawn)) => Subject::Spawned(Box::new(spawn.clone()), labels(spawn)),
        };
        SpawnInfo { name: self.name.clone(), subject }
    }

    fn of_entity(entity: &Entity, tick: Tick, settings: &Arc<Settings>) -> Self {
        Self {
            name: entity.name.clone(),
            carrier: Carrier::BuiltIn,
            position: entity.global_position(tick),
            velocity: entity.state.dynamic_velocity,
            facing: Vec3::ZERO,
            fingerprints: Fingerprints(Default::default()),
            settings: settings.clone(),
            for_proxies: None,
            for_owner: None,
            entity: Some(Box::new(EntityCapture {
                predictors: entity.predictors(),
                spawn: entity.spawn().cloned(),
            })),
            digest: None,
            trend: Trend::default(),
        }
    }

    fn quantize_entity(
        &mut self,
        entity: &Entity,
        tick: Tick,
        last: Option<&Self>,
    ) -> Result<(), SnapshotError> {
        let state = &entity.state;
        if entity.rigid.is_some() {
            return self.quantize_for_proxies(state, Precision::for_rigid_body(state), tick, last);
        }
        let exact = QuantizedSnapshot::new(state, &self.settings, Precision::Exact);
        self.for_owner = Some(settle(exact, last.and_then(|last| last.for_owner.as_ref()))?);
        self.quantize_for_proxies(state, Precision::coarsest(state), tick, last)
    }

    fn is_resting(&self) -> bool {
        self.for_owner.iter().chain(&self.for_proxies).all(|quantized| quantized.flags.is_resting)
    }

    /// An invalid snapshot would make a client drop the whole packet, so it is refused here.
    fn quantize(
        &mut self,
        character: &Character,
        tick: Tick,
        last: Option<&Self>,
    ) -> Result<(), SnapshotError> {
        let state = &character.fixed.state;
        if self.carrier == Carrier::BuiltIn {
            self.quantize_for_proxies(state, Precision::for_proxies(character), tick, last)?;
        }
        // An external transport gives every peer the same bytes, so it cannot carry what is for the owner only.
        if character.role() == Role::Remote
            && (self.carrier == Carrier::BuiltIn || state.has_owner_only_variables())
        {
            let quantized = QuantizedSnapshot::new(state, &self.settings, Precision::Exact);
            quantized.validate()?;
            self.for_owner = Some(Arc::new(quantized));
            self.digest = Some(Digest::of(&Snapshot { tick, ..character.snapshot() }));
        }
        Ok(())
    }

    fn quantize_for_proxies(
        &mut self,
        state: &State,
        precision: Precision,
        tick: Tick,
        last: Option<&Self>,
    ) -> Result<(), SnapshotError> {
        let mut quantized = QuantizedSnapshot::new(state, &self.settings, precision);
        let sent = last.and_then(|last| last.for_proxies.as_ref());
        let (new, old) = (
            &mut quantized.attachments,
            &sent.map_or(QuantizedSnapshot::blank(precision), |it| it).attachments,
        );
        self.trend = last.map(|last| last.trend.clone()).unwrap_or_default();
        new.ramps = self.trend.follow(tick, &mut new.variables, (&old.variables, &old.ramps));
        new.names.clone_from(&old.names);
        events::learn_names(&mut new.names, &new.events);
        if may_fill_a_packet(&new.variables) && !self.fits_whole(&quantized, tick) {
            // Ramps and names shorten the changes, but lengthen the whole.
            quantized = QuantizedSnapshot::new(state, &self.settings, precision);
        }
        self.for_proxies = Some(settle(quantized, sent)?);
        Ok(())
    }

    /// Differences from a baseline may go on fitting a packet when the whole no longer does. That would only show
    /// when a peer joins, and never gets its first snapshot.
    fn check_size(&self, tick: Tick) -> Result<(), SnapshotError> {
        let largest = self.for_owner.as_ref().or(self.for_proxies.as_ref());
        let Some(quantized) = largest.filter(|quantized| !quantized.attachments.variables.is_empty()) else {
            return Ok(());
        };
        let error = SnapshotError::TooLarge { limit: MAX_BODY_BITS / 8 };
        self.fits_whole(quantized, tick).then_some(()).ok_or(error)
    }

    fn fits_whole(&self, quantized: &QuantizedSnapshot, tick: Tick) -> bool {
        let mut body = Writer::default();
        let spawn_info = self.spawn_info(true, |_| [Label::Text; 3]);
        write_body(&mut body, Some(&spawn_info), None, Some((quantized, None)), tick);
        body.len() <= MAX_BODY_BITS
    }
}

fn may_fill_a_packet(variables: &[(Key, Value)]) -> bool {
    let is_long = |(_, value): &(Key, Value)| matches!(value, Value::Text(text) if text.as_str().len() > FEW);
    variables.len() > FEW || variables.iter().any(is_long)
}

/// Marks a snapshot as resting if it is like the last one, and keeps that one's allocation from then on.
fn settle(
    mut quantized: QuantizedSnapshot,
    last: Option<&Arc<QuantizedSnapshot>>,
) -> Result<Arc<QuantizedSnapshot>, SnapshotError> {
    quantized.flags.is_resting = last.is_some_and(|last| last.flags.is_resting);
    match last.filter(|last| ***last == quantized && quantized.attachments.ramps.is_empty()) {
        Some(last) if quantized.flags.is_resting => Ok(last.clone()),
        unchanged => {
            quantized.flags.is_resting = unchanged.is_some();
            quantized.validate().map(|()| Arc::new(quantized))
        }
    }
}

/// The captures of the characters and entities whose names are the same on every peer.
#[derive(Debug, Default)]
pub struct Captures {
    characters: BTreeMap<CharacterId, Capture>,
    entities: BTreeMap<EntityId, Capture>,
    /// The entities that the last refresh captured, and those that the next one has to. The others rest.
    pub fresh: BTreeSet<EntityId>,
    stale: BTreeSet<EntityId>,
    /// An entity has no settings, and is sent with the defaults.
    no_settings: Arc<Settings>,
    refreshes: u32,
}

impl Captures {
    pub fn note_change(&mut self, id: EntityId) {
        self.stale.insert(id);
    }

    /// Returns those that had a capture, and can no longer have one.
    pub fn refresh(&mut self, context: &mut Context, game: &mut impl Game) -> Vec<CharacterId> {
        self.refreshes = (self.refreshes + 1) % SIZE_CHECK_SPACING;
        let (checks_sizes, tick, mut lost) = (self.refreshes == 0, context.tick, Vec::new());
        let mut keep = |all: &mut BTreeMap<_, _>, id, made: Option<(Capture, Result<(), SnapshotError>)>| {
            let capture = made.map(|(capture, outcome)| {
                let is_due = checks_sizes || capture.entity.is_some() && capture.is_resting();
                if let Err(error) =
                    outcome.and_then(|()| if is_due { capture.check_size(tick) } else { Ok(()) })
                {
                    context.notices.post(Notice::Unsendable { character: capture.name.clone(), error });
                }
                if capture.entity.is_some() && !capture.name.is_stable() {
                    context.notices.post(Notice::UnstableName { character: capture.name.clone() });
                }
                capture
            });
            match capture.filter(|capture| capture.name.is_stable()) {
                Some(capture) => drop(all.insert(id, capture)),
                None => lost.extend(all.contains_key(&id).then_some(id)),
            }
        };
        for (&id, registration) in &context.registry {
            let last = self.characters.get(&id);
            let made = game.with_character(id, |character| {
                let mut capture = Capture::new(&registration.member, character, last);
                let outcome = capture.quantize(character, tick, last);
                (capture, outcome)
            });
            keep(&mut self.characters, id, made);
        }
        self.fresh = std::mem::take(&mut self.stale);
        for &id in &self.fresh {
            let made = game.with_entity(id, |entity| {
                let mut capture = Capture::of_entity(entity, tick, &self.no_settings);
                let outcome = capture.quantize_entity(entity, tick, self.entities.get(&id));
                self.stale.extend((!capture.is_resting() && capture.name.is_stable()).then_some(id));
                (!entity.is_over()).then_some((capture, outcome))
            });
            keep(&mut self.entities, id, made.flatten());
        }
        lost
    }

    pub fn forget(&mut self, id: CharacterId) {
        self.characters.remove(&id);
        self.entities.remove(&id);
        self.stale.remove(&id);
    }

    pub fn characters(&self) -> impl Iterator<Item = (CharacterId, &Capture)> {
        self.characters.iter().map(|(&id, capture)| (id, capture))
    }

    pub fn entities(&self) -> impl Iterator<Item = (EntityId, &Capture)> {
        self.entities.iter().map(|(&id, capture)| (id, capture))
    }

    pub fn has_entities(&self) -> bool {
        !self.entities.is_empty()
    }

    pub fn entity(&self, id: EntityId) -> Option<&Capture> {
        self.entities.get(&id)
    }

    /// Whether a name is that of a spawned entity.
    pub fn is_spawned(&self, context: &Context, name: &Name) -> bool {
        let entity = context.entities.id_of(name).and_then(|id| self.entity(id)?.entity.as_ref());
        entity.is_some_and(|entity| entity.spawn.is_some())
    }
}
