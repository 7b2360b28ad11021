//! Receiving the server's packets, and handing their entries to the right characters.

use kcc_core::{Name, PeerId, Tick};

use super::Client;
use super::interpolation_buffer::InterpolationBuffer;
use crate::context::Context;
use crate::game::{Carrier, CharacterId};
use crate::wire::bits::Reader;
use crate::wire::guess::Baseline;
use crate::wire::self_contained;
use crate::wire::snapshot_packet::{self, Entry, Header};
use crate::wire::{Greeting, Kind, Refusal, Reset, Slot};

/// A snapshot this far ahead of the server's own newest packet, in seconds, was made by an earlier server.
const MAX_AHEAD_SECONDS: f32 = 1.0;

impl Client {
    pub fn receive(&mut self, context: &Context, from: PeerId, packet: &[u8]) -> Result<(), Refusal> {
        if from != PeerId::SERVER {
            return Err(Refusal::Unauthorized);
        }
        match Kind::open(packet)? {
            (Kind::Snapshot, body) => self.receive_snapshot_packet(context, body),
            (Kind::Greeting, body) => context.check_greeting(Greeting::read(body)?),
            (Kind::Reset, body) if Some(Reset::read(body.clone())?.0) == self.link.token() => {
                self.restart();
                Ok(())
            }
            (Kind::Reset, _) => Err(Refusal::Outdated),
            (Kind::Input, _) => Err(Refusal::Unauthorized),
        }
    }

    pub fn receive_snapshot(
        &mut self,
        context: &Context,
        id: CharacterId,
        bytes: &[u8],
    ) -> Result<(), Refusal> {
        let (snapshot, is_partial) = self_contained::decode(bytes)?;
        if let Some(local) = self.locals.get_mut(&id) {
            // A character's first snapshot may be spawn state, which says nothing about the transport's
            // delay.
            if local.buffer.newest().is_some_and(|newest| newest.tick < snapshot.tick) {
                self.interpolation_clock.add_sample(
                    context,
                    Carrier::External,
                    snapshot.tick,
                    &mut self.outages,
                );
            }
            // The owner gets the whole state in the session's own packets.
            let replica = local.slot.and_then(|slot| self.entity_map.get(slot));
            let is_superseded = is_partial
                && snapshot.settings.input_authority == self.me
                && replica.is_some_and(|replica| replica.newest().is_some());
            if !is_superseded {
                local.add_snapshot(context, &mut self.origins, self.me, snapshot, false);
            }
        }
        Ok(())
    }

    /// Gives a character its name, or a new one. One that is renamed keeps its slot, as the server will rename
    /// it too.
    pub fn set_name(&mut self, context: &Context, id: CharacterId, old: Option<&Name>, name: &Name) {
        self.remove_name(id, old);
        self.names.insert(name.clone(), id);
        self.locals.entry(id).or_default();
        self.pair(context, name);
    }

    pub fn forget(&mut self, id: CharacterId, name: &Name) {
        self.remove_name(id, Some(name));
        self.neighbors.extrapolated.remove(&id);
        let slot = self.locals.remove(&id).and_then(|local| local.slot);
        if let Some(replica) = slot.and_then(|slot| self.entity_map.get_mut(slot)) {
            replica.character = None;
        }
    }

    fn remove_name(&mut self, id: CharacterId, name: Option<&Name>) {
        if let Some(name) = name.filter(|name| self.names.get(*name) == Some(&id)) {
            self.names.remove(name);
        }
    }

    fn receive_snapshot_packet(&mut self, context: &Context, mut body: Reader) -> Result<(), Refusal> {
        let header = Header::read(&mut body, self.link.header.as_ref())?;
        if header.client != self.link.client {
            return Err(Refusal::Outdated);
        }
        if self.link.header.is_some_and(|newest| newest.server != header.server) {
            // Two connections have answered one greeting, and there is no telling which of them is alive.
            self.restart();
            return Err(Refusal::Outdated);
        }
        let tick = header.tick;
        let (mut entries, earlier_packets) =
            snapshot_packet::read_entries(body, tick, &mut self.glossary, |slot, baseline| {
                let quantized = self.entity_map.get(slot)?.quantized(baseline)?;
                Some(Baseline { quantized, age: tick.0 - baseline.0, rate: context.config.rate() })
            })?;
        self.entity_map.admit(tick, &entries)?;

        if Some(tick) > self.link.newest {
            self.discard_after(tick + context.config.ticks(MAX_AHEAD_SECONDS));
        }
        self.note_epoch(context, &header);
        self.link.record_packet(&header, earlier_packets);
        self.lead.add_sample(context, &header, &mut self.outages);
        self.interpolation_clock.add_sample(context, Carrier::BuiltIn, tick, &mut self.outages);
        // Slots are closed last, so that a character that changes slots does not leave the view in between.
        entries.sort_by_key(Entry::closes_slot);
        entries.into_iter().for_each(|entry| self.apply(context, tick, entry));
        Ok(())
    }

    /// Drops the self-contained snapshots of an earlier server whose tick was ahead of this one's.
    fn discard_after(&mut self, limit: Tick) {
        let is_ahead =
            |buffer: &InterpolationBuffer| buffer.newest().is_some_and(|newest| newest.tick > limit);
        self.locals
            .values_mut()
            .filter(|local| is_ahead(&local.buffer))
            .for_each(|local| local.forget_state());
        if self.interpolation_clock.newest() > Some(limit) {
            self.interpolation_clock = Default::default();
        }
    }

    fn apply(&mut self, context: &Context, tick: Tick, entry: Entry) {
        if entry.closes_slot() {
            return self.close(entry.slot, tick);
        }
        if let Some(spawn_info) = entry.spawn_info {
            let old_name = self.entity_map.get(entry.slot).map(|replica| replica.spawn_info.name.clone());
            if self.entity_map.set_spawn_info(entry.slot, tick, &spawn_info) {
                old_name
                    .filter(|old| *old != spawn_info.name)
                    .iter()
                    .for_each(|old| self.entities.close(entry.slot, old));
                self.pair(context, &spawn_info.name);
            }
        }
        let Some(replica) = self.entity_map.get_mut(entry.slot) else { return };
        let packet_before = self.link.packet_tick_before(tick).unwrap_or_default();
        if let Some(quantized) = entry.quantized.as_ref().filter(|_| !replica.spawn_info.is_character()) {
            self.entities.receive(
                context,
                (entry.slot, &replica.spawn_info),
                (tick, quantized),
                packet_before,
            );
        }
        if let Some(local) = replica.character.and_then(|id| self.locals.get_mut(&id)) {
            let claimed =
                local.prediction.as_mut().and_then(|it| it.claims.settle(tick, entry.is_confirmation));
            if let Some(snapshot) = claimed {
                local.add_snapshot(context, &mut self.origins, self.me, snapshot, false);
            } else if let Some(quantized) = &entry.quantized {
                local.buffer.rest_until(context.config.rate(), packet_before);
                local.add_snapshot(
                    context,
                    &mut self.origins,
                    self.me,
                    quantized.snapshot(tick),
                    quantized.flags.is_resting,
                );
            }
            if let (Some(action_ack), Some(prediction)) = (entry.action_ack, &mut local.prediction) {
                prediction.input_history.confirm(action_ack, tick);
            }
        }
        if let Some(quantized) = entry.quantized {
            replica.store(context.config.rate(), tick, quantized, entry.baseline);
        }
    }

    fn close(&mut self, slot: Slot, tick: Tick) {
        let Some(replica) = self.entity_map.close(slot, tick) else { return };
        self.entities.close(slot, &replica.spawn_info.name);
        let Some(local) = replica.character.and_then(|id| self.locals.get_mut(&id)) else { return };
        local.slot = None;
        // A slot without snapshots only carried inputs. The external transport goes on sending its character.
        if replica.newest().is_some() {
            local.leave_view();
        }
    }

    /// Links the slot and the local character of a name, if both exist, and unlinks each from its former
    /// partner.
    fn pair(&mut self, context: &Context, name: &Name) {
        let (Some(slot), Some(&id)) = (self.entity_map.slot_of(name), self.names.get(name)) else { return };
        let Some(replica) = self
            .entity_map
            .get_mut(slot)
            .filter(|replica| replica.spawn_info.is_character() && replica.character != Some(id))
        else {
            return;
        };
        if let Some(former) = replica.character.replace(id).and_then(|former| self.locals.get_mut(&former)) {
            former.slot = None;
            former.leave_view();
        }
        let Some(local) = self.locals.get_mut(&id) else { return };
        if let Some((tick, quantized)) = replica.newest() {
            local.add_snapshot(
                context,
                &mut self.origins,
                self.me,
                quantized.snapshot(*tick),
                quantized.flags.is_resting,
            );
        }
        if let Some(former) = local.slot.replace(slot).and_then(|former| self.entity_map.get_mut(former)) {
            former.character = None;
            // The server may have applied the pending actions under the old slot, and would repeat them under
            // the new one.
            local.prediction.iter_mut().for_each(|prediction| prediction.input_history.cancel_actions());
        }
    }
}
