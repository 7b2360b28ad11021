//! What there is to tell of each character at this tick, worked out once for all peers.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;
use kcc_core::{Character, Name, PeerId, Role, Settings};

use crate::context::Context;
use crate::wire::SnapshotError;
use crate::wire::image::{Image, Precision};
use crate::wire::update::Fingerprints;
use crate::{Carrier, CharacterId, Game, Member, Notice};

#[derive(Debug)]
pub struct Capture {
    pub name: Name,
    pub carrier: Carrier,
    pub position: Vec3,
    pub fingerprints: Fingerprints,
    pub settings: Arc<Settings>,
    /// While the character rests this stays the same allocation, so a pointer tells that a peer is up to date.
    pub for_proxies: Option<Arc<Image>>,
    pub for_owner: Option<Arc<Image>>,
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

    /// An invalid image would make a client drop the whole packet, so it is never made.
    fn add_images(&mut self, character: &Character, last: Option<&Arc<Image>>) -> Result<(), SnapshotError> {
        let state = &character.fixed.state;
        let mut image = Image::new(state, &self.settings, Precision::for_proxies(character));
        image.flags.is_resting = last.is_some_and(|last| last.flags.is_resting);
        let is_unchanged = last.is_some_and(|last| **last == image);
        self.for_proxies = if is_unchanged && image.flags.is_resting {
            last.cloned()
        } else {
            image.flags.is_resting = is_unchanged;
            image.validate()?;
            Some(Arc::new(image))
        };
        if character.role() == Role::Remote {
            let image = Image::new(state, &self.settings, Precision::Exact);
            image.validate()?;
            self.for_owner = Some(Arc::new(image));
        }
        Ok(())
    }
}

/// The captures of the characters that other peers can know by name.
#[derive(Debug, Default)]
pub struct Captures(BTreeMap<CharacterId, Capture>);

impl Captures {
    pub fn refresh(&mut self, context: &mut Context, game: &mut impl Game) {
        for (&id, seat) in &context.roster {
            let last = self.0.get(&id);
            let capture = game.with_character(id, |character| {
                let mut capture = Capture::new(&seat.member, character, last);
                if capture.carrier == Carrier::BuiltIn
                    && let Err(error) =
                        capture.add_images(character, last.and_then(|last| last.for_proxies.as_ref()))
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
