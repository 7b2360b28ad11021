//! Each character's quantized snapshots at this tick, made once for all peers.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;
use kcc_core::{Character, Name, PeerId, Role, Settings, Tick};

use crate::context::Context;
use crate::game::{Carrier, CharacterId, Game, Member};
use crate::notice::Notice;
use crate::wire::SnapshotError;
use crate::wire::bits::Writer;
use crate::wire::quantized::{Precision, QuantizedSnapshot};
use crate::wire::snapshot_packet::{Fingerprints, MAX_BODY_BITS, SpawnInfo, write_body};

/// Whole snapshots are measured in one of this many sends.
const SIZE_CHECK_SPACING: u32 = 16;

#[derive(Debug)]
pub struct Capture {
    pub name: Name,
    pub carrier: Carrier,
    pub position: Vec3,
    pub fingerprints: Fingerprints,
    pub settings: Arc<Settings>,
    /// While the character rests, this stays the same allocation, so comparing pointers shows whether a peer
    /// is up to date.
    pub for_proxies: Option<Arc<QuantizedSnapshot>>,
    pub for_owner: Option<Arc<QuantizedSnapshot>>,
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
            fingerprints: Fingerprints::of(&character.local),
            settings: settings.cloned().unwrap_or_else(|| Arc::new(character.settings)),
            for_proxies: None,
            for_owner: None,
        }
    }

    /// An invalid snapshot would make a client drop the whole packet, so it is refused here.
    fn quantize(
        &mut self,
        character: &Character,
        last: Option<&Arc<QuantizedSnapshot>>,
    ) -> Result<(), SnapshotError> {
        let state = &character.fixed.state;
        if self.carrier == Carrier::External {
            // That transport gives every peer the same bytes, so it cannot carry what is for the owner only.
            return if state.has_owner_only_variables() {
                self.quantize_for_owner(character)
            } else {
                Ok(())
            };
        }
        let mut quantized = QuantizedSnapshot::new(state, &self.settings, Precision::for_proxies(character));
        quantized.flags.is_resting = last.is_some_and(|last| last.flags.is_resting);
        let is_unchanged = last.is_some_and(|last| **last == quantized);
        self.for_proxies = if is_unchanged && quantized.flags.is_resting {
            last.cloned()
        } else {
            quantized.flags.is_resting = is_unchanged;
            quantized.validate()?;
            Some(Arc::new(quantized))
        };
        self.quantize_for_owner(character)
    }

    fn quantize_for_owner(&mut self, character: &Character) -> Result<(), SnapshotError> {
        if character.role() == Role::Remote {
            let quantized = QuantizedSnapshot::new(&character.fixed.state, &self.settings, Precision::Exact);
            quantized.validate()?;
            self.for_owner = Some(Arc::new(quantized));
        }
        Ok(())
    }

    /// Differences from a baseline may go on fitting a packet when the whole no longer does. That would only show
    /// when a peer joins, and never gets its first snapshot.
    fn check_size(&self, tick: Tick) -> Result<(), SnapshotError> {
        let largest = self.for_owner.as_ref().or(self.for_proxies.as_ref());
        let Some(quantized) = largest.filter(|quantized| !quantized.attachments.variables.is_empty()) else {
            return Ok(());
        };
        let mut body = Writer::default();
        let spawn_info = SpawnInfo { name: self.name.clone(), fingerprints: Some(self.fingerprints) };
        write_body(&mut body, Some(&spawn_info), None, Some((quantized, None)), tick);
        if body.len() > MAX_BODY_BITS {
            Err(SnapshotError::TooLarge { limit: MAX_BODY_BITS / 8 })
        } else {
            Ok(())
        }
    }
}

/// The captures of the characters whose names are the same on every peer.
#[derive(Debug, Default)]
pub struct Captures {
    all: BTreeMap<CharacterId, Capture>,
    refreshes: u32,
}

impl Captures {
    pub fn refresh(&mut self, context: &mut Context, game: &mut impl Game) {
        self.refreshes = (self.refreshes + 1) % SIZE_CHECK_SPACING;
        let checks_sizes = self.refreshes == 0;
        for (&id, registration) in &context.registry {
            let last = self.all.get(&id);
            let capture = game.with_character(id, |character| {
                let mut capture = Capture::new(&registration.member, character, last);
                let mut outcome =
                    capture.quantize(character, last.and_then(|last| last.for_proxies.as_ref()));
                if checks_sizes {
                    outcome = outcome.and_then(|()| capture.check_size(context.tick));
                }
                if let Err(error) = outcome {
                    context.notices.post(Notice::Unsendable { character: capture.name.clone(), error });
                }
                capture
            });
            match capture.filter(|capture| capture.name.is_stable()) {
                Some(capture) => self.all.insert(id, capture),
                None => self.all.remove(&id),
            };
        }
    }

    pub fn forget(&mut self, id: CharacterId) {
        self.all.remove(&id);
    }

    pub fn iter(&self) -> impl Iterator<Item = (CharacterId, &Capture)> {
        self.all.iter().map(|(&id, capture)| (id, capture))
    }
}
