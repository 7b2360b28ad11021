//! The server's entities on a client: joining each to a local one, or having that made, and showing it.

use std::collections::{BTreeSet, HashMap};

use kcc_core::entity::{Entity, Role, Spawn};
use kcc_core::{Name, Snapshot, Tick};

use super::interpolation_buffer::InterpolationBuffer;
use super::origin::{Origin, Origins};
use crate::context::Context;
use crate::game::{EntityId, Game, WorldId};
use crate::wire::Slot;
use crate::wire::quantized::{Precision, QuantizedSnapshot};
use crate::wire::spawn_info::{SpawnInfo, Subject};

/// How long before the game is asked again for an entity that it could not make, in seconds. Its level may be loading.
const RETRY_SECONDS: f32 = 0.25;
/// For how long a predicted entity's snapshots are kept, in seconds, in case it comes to be interpolated.
const KEPT_SECONDS: f32 = 0.3;

/// What the server has said of one entity.
#[derive(Debug)]
pub struct Remote {
    slot: Slot,
    spawn: Option<Spawn>,
    pub buffer: InterpolationBuffer,
    /// Whether the newest snapshot is exact, which is how the server says that this client is to predict it.
    is_exact: bool,
    is_closed: bool,
    /// The local entity that it has been joined to. A slot makes or ends one at most.
    joined: Option<EntityId>,
    has_ended: bool,
}

#[derive(Debug, Default)]
pub struct Entities {
    remotes: HashMap<Name, Remote>,
    /// The names that the server has said something of since the last frame.
    news: BTreeSet<Name>,
    /// The spawned entities that the game has yet to make.
    missing: BTreeSet<Name>,
    /// The interpolated entities with snapshots that have not been shown to the end.
    playing: BTreeSet<EntityId>,
    /// Whether the local entities have been looked at since this connection began.
    has_begun: bool,
}

impl Remote {
    pub fn is_predicted(&self) -> bool {
        self.is_exact && !self.is_closed
    }

    pub fn is_open(&self) -> bool {
        !self.is_closed
    }

    pub fn slot(&self) -> Slot {
        self.slot
    }
}

impl Entities {
    /// What the server has said of a local entity.
    pub fn remote_of(&self, id: EntityId, name: &Name) -> Option<&Remote> {
        self.remotes.get(name).filter(|remote| remote.joined == Some(id))
    }

    pub fn remote_mut(&mut self, name: &Name) -> Option<&mut Remote> {
        self.remotes.get_mut(name)
    }

    /// Has a rigid body that is no longer predicted shown from its snapshots again.
    pub fn resume_showing(&mut self, id: EntityId) {
        self.playing.insert(id);
    }

    /// Takes in a snapshot. `packet_before` is the tick of the last packet that could have had another.
    pub fn receive(
        &mut self,
        context: &Context,
        (slot, spawn_info): (Slot, &SpawnInfo),
        (tick, quantized): (Tick, &QuantizedSnapshot),
        packet_before: Tick,
    ) {
        let (name, rate) = (&spawn_info.name, context.config.rate());
        if self.remotes.get(name).is_none_or(|remote| remote.slot < slot) {
            let spawn = if let Subject::Spawned(spawn, _) = &spawn_info.subject {
                Some(*spawn.clone())
            } else {
                None
            };
            let (buffer, is_exact, is_closed, joined, has_ended) = Default::default();
            self.remotes
                .insert(name.clone(), Remote { slot, spawn, buffer, is_exact, is_closed, joined, has_ended });
        }
        let Some(remote) = self.remotes.get_mut(name).filter(|remote| remote.slot == slot) else { return };
        remote.buffer.rest_until(rate, packet_before);
        if remote.buffer.insert(rate, quantized.snapshot(tick), quantized.flags.is_resting) {
            remote.is_exact = quantized.precision == Precision::Exact;
        }
        if remote.is_exact {
            remote.buffer.forget_before(tick - context.config.ticks(KEPT_SECONDS));
        }
        self.news.insert(name.clone());
    }

    /// The server has stopped sending an entity, or given its slot another name.
    pub fn close(&mut self, slot: Slot, name: &Name) {
        if let Some(remote) = self.remotes.get_mut(name).filter(|remote| remote.slot == slot) {
            remote.is_closed = true;
            remote.buffer.end();
            self.news.insert(name.clone());
        }
    }

    /// Brings the local entities into line with the server's slots. Call it as a frame begins.
    pub fn catch_up(&mut self, context: &mut Context, game: &mut impl Game) {
        context.entities.sync(game);
        let mut changed = std::mem::take(&mut context.entities.changed);
        let is_new = !std::mem::replace(&mut self.has_begun, true);
        if is_new {
            context.entities.make_all_due();
            changed.extend(context.entities.due());
        }
        for id in changed {
            game.with_entity(id, |entity| match self.remotes.get(&entity.name) {
                _ if is_new || entity.role() == Role::Authority => {
                    self.news.insert(entity.name.clone());
                    lose(entity);
                }
                Some(remote) if remote.joined == Some(id) => {}
                Some(_) => _ = self.news.insert(entity.name.clone()),
                None if entity.spawn().is_none() => entity.lose_sight(),
                None => {}
            });
        }
        if context.frame % i64::from(context.config.ticks(RETRY_SECONDS)) == 0 {
            self.news.append(&mut self.missing);
        }
        for name in std::mem::take(&mut self.news) {
            self.join(context, game, name);
        }
    }

    /// Shows the interpolated entities at a time, in ticks.
    pub fn show(&mut self, context: &mut Context, game: &mut impl Game, origins: &Origins, time: f64) {
        self.playing.retain(|&id| {
            let Some(name) = context.entities.name_of(id).cloned() else { return false };
            let Some(remote) = self.remotes.get_mut(&name).filter(|remote| remote.joined == Some(id)) else {
                return false;
            };
            if remote.is_predicted()
                || remote.is_open() && game.with_entity(id, |it| it.is_steered()) == Some(true)
            {
                return false;
            }
            context.entities.make_due(id);
            let goes_on = game.with_entity(id, |entity| remote.show(context, entity, origins, time));
            if goes_on != Some(true) && remote.is_closed {
                self.remotes.remove(&name);
            }
            goes_on == Some(true)
        });
    }

    /// Says that an entity has ended as the server told it to.
    pub fn note_ended(&mut self, name: &Name) {
        self.remotes.get_mut(name).into_iter().for_each(|remote| remote.has_ended = true);
    }

    fn join(&mut self, context: &mut Context, game: &mut impl Game, name: Name) {
        let Some(remote) = self.remotes.get_mut(&name) else { return };
        let is_spent = remote.has_ended || remote.spawn.is_some() && remote.joined.is_some();
        let mut id = context.entities.id_of(&name).filter(|&id| remote.joined == Some(id) || !is_spent);
        if let (None, Some(spawn), Some(newest)) = (id, &remote.spawn, remote.buffer.newest()) {
            // One that had despawned before this client could know of it is no news.
            let is_history =
                newest.state.is_despawned() && remote.buffer.is_resting() && newest.state.events.is_empty();
            if !(is_spent || is_history || remote.is_closed || self.missing.contains(&name)) {
                game.make_entity(spawn, &newest.state);
                context.entities.sync(game);
                id = context.entities.id_of(&name);
                self.missing.extend(id.is_none().then(|| name.clone()));
            }
        }
        match id.filter(|&id| game.with_entity(id, |entity| !entity.is_over()) == Some(true)) {
            Some(id) => {
                remote.joined = Some(id);
                context.entities.make_due(id);
                self.playing.insert(id);
            }
            None if remote.is_closed => {
                self.remotes.remove(&name);
                self.missing.remove(&name);
            }
            None => {}
        }
    }
}

impl Remote {
    /// Returns whether there is more to show.
    fn show(&mut self, context: &Context, entity: &mut Entity, origins: &Origins, time: f64) -> bool {
        let Some((oldest, newest)) = self.buffer.span() else { return false };
        let is_unborn = self.spawn.is_some() && entity.role() == Role::Unknown && time < f64::from(oldest.0);
        if is_unborn {
            return true;
        }
        let before = entity.state.clone();
        let has_jumped = self.buffer.show(context, time, |from, to, share| {
            match (localized(entity, origins, from), localized(entity, origins, to)) {
                (None, None) => entity.follow(from, to, share),
                (here, there) => {
                    entity.follow(here.as_ref().unwrap_or(from), there.as_ref().unwrap_or(to), share)
                }
            }
        });
        if has_jumped {
            entity.smooth_jump(&before);
        }
        let has_played = time >= f64::from(newest.0) && self.buffer.is_resting();
        if !entity.is_present() {
            self.has_ended = true;
            entity.end();
        } else if has_played && self.is_closed {
            lose(entity);
        }
        !(has_played || entity.is_over())
    }
}

/// A spawned entity lasts only for as long as the server sends it.
fn lose(entity: &mut Entity) {
    if entity.spawn().is_some() {
        entity.end();
    }
    entity.lose_sight();
}

/// A spawned entity's snapshot in this machine's origin, if the server has another.
pub fn localized(entity: &Entity, origins: &Origins, snapshot: &Snapshot) -> Option<Snapshot> {
    entity.spawn()?;
    let (own, theirs) = (entity.origin, snapshot.state.world_origin());
    let offset = origins.get(&WorldId(entity.world)).map_or(own, Origin::on_server) - theirs;
    (own != theirs || offset != glam::DVec3::ZERO).then(|| {
        let mut snapshot = snapshot.clone();
        snapshot.state.position += offset.as_vec3();
        snapshot.state.set_world_origin(own);
        snapshot
    })
}
