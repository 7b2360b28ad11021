//! Taking in what the server sends, and handing it to the right characters.

use kcc_core::{Name, PeerId, Tick};

use super::Client;
use super::track::Track;
use crate::context::Context;
use crate::wire::bits::Reader;
use crate::wire::delta::Baseline;
use crate::wire::standalone::decode_snapshot;
use crate::wire::update::{self, Entry, Header};
use crate::wire::{Greeting, Kind, Refusal, Reset, Slot};
use crate::{Carrier, CharacterId};

/// A snapshot this far ahead of the server's own newest packet, in seconds, was made by an earlier server.
const MAX_AHEAD_SECONDS: f32 = 1.0;

impl Client {
    pub fn receive(&mut self, context: &Context, from: PeerId, packet: &[u8]) -> Result<(), Refusal> {
        if from != PeerId::SERVER {
            return Err(Refusal::Unauthorized);
        }
        match Kind::open(packet)? {
            (Kind::Update, body) => self.receive_update(context, body),
            (Kind::Greeting, body) => context.check_greeting(Greeting::read(body)?),
            (Kind::Reset, body) if Some(Reset::read(body.clone())?.0) == self.link.token() => {
                self.restart();
                Ok(())
            }
            (Kind::Reset, _) => Err(Refusal::Outdated),
            (Kind::Report, _) => Err(Refusal::Unauthorized),
        }
    }

    pub fn receive_snapshot(
        &mut self,
        context: &Context,
        id: CharacterId,
        bytes: &[u8],
    ) -> Result<(), Refusal> {
        let snapshot = decode_snapshot(bytes)?;
        if let Some(local) = self.locals.get_mut(&id) {
            // A character's first snapshot may be spawn state, which says nothing of the carrier's timing.
            if local.track.newest().is_some_and(|newest| newest.tick < snapshot.tick) {
                self.playback.hear(context, Carrier::External, snapshot.tick);
            }
            local.hear(self.me, snapshot, false);
        }
        Ok(())
    }

    /// Gives a character its name, or a new one. One that is renamed keeps its slot, as the server will rename
    /// it too.
    pub fn name(&mut self, id: CharacterId, old: Option<&Name>, name: &Name) {
        self.unname(id, old);
        self.names.insert(name.clone(), id);
        self.locals.entry(id).or_default();
        self.pair(name);
    }

    pub fn forget(&mut self, id: CharacterId, name: &Name) {
        self.unname(id, Some(name));
        self.neighbors.stand_ins.remove(&id);
        let slot = self.locals.remove(&id).and_then(|local| local.slot);
        if let Some(replica) = slot.and_then(|slot| self.directory.get_mut(slot)) {
            replica.character = None;
        }
    }

    fn unname(&mut self, id: CharacterId, name: Option<&Name>) {
        if let Some(name) = name.filter(|name| self.names.get(*name) == Some(&id)) {
            self.names.remove(name);
        }
    }

    fn receive_update(&mut self, context: &Context, mut body: Reader) -> Result<(), Refusal> {
        let header = Header::read(&mut body)?;
        if header.client != self.link.client {
            return Err(Refusal::Outdated);
        }
        if self.link.server.is_some_and(|server| server != header.server) {
            // Two connections have answered one greeting, and there is no telling which of them is alive.
            self.restart();
            return Err(Refusal::Outdated);
        }
        let tick = header.tick;
        let mut entries = update::read_entries(body, tick, |slot, baseline| {
            let image = self.directory.get(slot)?.image(baseline)?;
            Some(Baseline { image, age_seconds: context.config.seconds(tick.since(baseline)) })
        })?;
        self.directory.admit(tick, &entries)?;

        if Some(tick) > self.link.newest {
            self.discard_after(tick + context.config.ticks(MAX_AHEAD_SECONDS));
        }
        self.link.hear(&header);
        self.lead.hear(context, &header);
        self.playback.hear(context, Carrier::BuiltIn, tick);
        // A character may leave one slot for another, and must not be lost in between.
        entries.sort_by_key(Entry::closes_slot);
        entries.into_iter().for_each(|entry| self.apply(tick, entry));
        Ok(())
    }

    /// Drops the self-contained snapshots of a server whose count was ahead of this one's.
    fn discard_after(&mut self, limit: Tick) {
        let is_ahead = |track: &Track| track.newest().is_some_and(|newest| newest.tick > limit);
        self.locals
            .values_mut()
            .filter(|local| is_ahead(&local.track))
            .for_each(|local| local.forget_state());
        if self.playback.newest() > Some(limit) {
            self.playback = Default::default();
        }
    }

    fn apply(&mut self, tick: Tick, entry: Entry) {
        if entry.closes_slot() {
            return self.close(entry.slot, tick);
        }
        if let Some(briefing) =
            entry.briefing.filter(|briefing| self.directory.brief(entry.slot, tick, briefing))
        {
            self.pair(&briefing.name);
        }
        let Some(replica) = self.directory.get_mut(entry.slot) else { return };
        if let Some(local) = replica.character.and_then(|id| self.locals.get_mut(&id)) {
            if let Some(image) = &entry.image {
                local.track.rest_until(self.link.heard_before(tick).unwrap_or_default());
                local.hear(self.me, image.snapshot(tick), image.flags.is_resting);
            }
            if let (Some(receipt), Some(prediction)) = (entry.receipt, &mut local.prediction) {
                prediction.outbox.confirm(receipt, tick);
            }
        }
        if let Some(image) = entry.image {
            replica.store(tick, image, entry.baseline);
        }
    }

    fn close(&mut self, slot: Slot, tick: Tick) {
        let Some(replica) = self.directory.close(slot, tick) else { return };
        let Some(local) = replica.character.and_then(|id| self.locals.get_mut(&id)) else { return };
        local.slot = None;
        // A slot without images only carried inputs. The external carrier goes on telling of its character.
        if replica.newest().is_some() {
            local.lose();
        }
    }

    /// Joins the slot and the local character of a name, if both exist, parting each from what it had.
    fn pair(&mut self, name: &Name) {
        let (Some(slot), Some(&id)) = (self.directory.slot_of(name), self.names.get(name)) else { return };
        let Some(replica) = self.directory.get_mut(slot).filter(|replica| replica.character != Some(id))
        else {
            return;
        };
        if let Some(former) = replica.character.replace(id).and_then(|former| self.locals.get_mut(&former)) {
            former.slot = None;
            former.lose();
        }
        let Some(local) = self.locals.get_mut(&id) else { return };
        if let Some((tick, image)) = replica.newest() {
            local.hear(self.me, image.snapshot(*tick), image.flags.is_resting);
        }
        if let Some(former) = local.slot.replace(slot).and_then(|former| self.directory.get_mut(former)) {
            former.character = None;
            // The old slot may have applied them already, and the new one would not know.
            local.prediction.iter_mut().for_each(|prediction| prediction.outbox.cancel_actions());
        }
    }
}
