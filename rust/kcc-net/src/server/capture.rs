//! Each character's quantized snapshots at this tick, made once for all peers.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;
use kcc_core::{Character, Name, PeerId, Role, Settings};

use crate::context::Context;
use crate::game::{Carrier, CharacterId, Game, Member};
use crate::notice::Notice;
use crate::wire::SnapshotError;
use crate::wire::quantized::{Precision, QuantizedSnapshot};
use crate::wire::snapshot_packet::Fingerprints;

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
        if character.role() == Role::Remote {
            let quantized = QuantizedSnapshot::new(state, &self.settings, Precision::Exact);
            quantized.validate()?;
            self.for_owner = Some(Arc::new(quantized));
        }
        Ok(())
    }
}

/// The captures of the characters whose names are the same on every peer.
#[derive(Debug, Default)]
pub struct Captures(BTreeMap<CharacterId, Capture>);

impl Captures {
    pub fn refresh(&mut self, context: &mut Context, game: &mut impl Game) {
        for (&id, registration) in &context.registry {
            let last = self.0.get(&id);
            let capture = game.with_character(id, |character| {
                let mut capture = Capture::new(&registration.member, character, last);
                if capture.carrier == Carrier::BuiltIn
                    && let Err(error) =
                        capture.quantize(character, last.and_then(|last| last.for_proxies.as_ref()))
                {
                    context.notices.post(Notice::Unsendable { character: capture.name.clone(), error });
                }
                capture
            });
            match capture.filter(|capture| capture.name.is_stable()) {
                Some(capture) => self.0.insert(id, capture),
                None => self.0.remove(&id),
            };
        }
    }

    pub fn forget(&mut self, id: CharacterId) {
        self.0.remove(&id);
    }

    pub fn iter(&self) -> impl Iterator<Item = (CharacterId, &Capture)> {
        self.0.iter().map(|(&id, capture)| (id, capture))
    }
}
