//! What a server and a client both keep.

use std::collections::BTreeMap;

use kcc_core::data::Moment;
use kcc_core::{Character, PeerId, Tick};

use crate::config::Config;
use crate::game::{CharacterId, Game, Member, Stepping};
use crate::notice::{Notice, Notices};
use crate::schedule::Schedule;
use crate::stats::Stats;
use crate::timeline::{Epoch, Timeline};
use crate::wire::{Greeting, PROTOCOL_VERSION, Refusal};

/// In a game of up to this many characters, each counts as a player.
const FEW_CHARACTERS: usize = 8;

/// A registered character.
#[derive(Debug)]
pub(crate) struct Registration {
    pub member: Member,
    /// The last frame in which it ran the frame's forward tick.
    pub stepped_in: Option<i64>,
}

#[derive(Debug)]
pub(crate) struct Context {
    pub config: Config,
    /// The number of physics frames begun. Unlike the tick it is never adjusted, so it measures time.
    pub frame: i64,
    /// The running tick, or the last completed one.
    pub tick: Tick,
    pub timeline: Timeline,
    pub registry: BTreeMap<CharacterId, Registration>,
    pub entities: Schedule,
    /// The time at which the last frame drew what this machine simulates.
    pub drawn_at: Option<Moment>,
    pub stats: Stats,
    pub notices: Notices,
}

impl Context {
    pub fn new(config: Config, tick: Tick) -> Self {
        let (registry, entities, drawn_at, stats, notices) = Default::default();
        Self {
            config: config.sanitized(),
            frame: 0,
            tick,
            timeline: Timeline::new(Epoch::UNSCALED),
            registry,
            entities,
            drawn_at,
            stats,
            notices,
        }
    }

    pub fn send(&mut self, game: &mut impl Game, to: PeerId, packet: &[u8]) {
        self.stats.bytes_sent += packet.len() as u64;
        game.send(to, packet);
    }

    /// The mean length of the ticks between two, in the game's seconds.
    pub fn tick_seconds(&self, from: Tick, to: Tick) -> f32 {
        (self.config.seconds(1) * self.timeline.scale_between(from, to)).max(f32::EPSILON)
    }

    pub fn is_paused(&self, id: CharacterId) -> bool {
        self.registry.get(&id).is_none_or(|registration| registration.member.stepping == Stepping::Paused)
    }

    /// Characters race for entities, so in a game that has any they run in an order that is the same on every peer.
    pub fn put_in_order(&self, batch: &mut [CharacterId]) {
        if !self.entities.is_empty() {
            batch
                .sort_by_cached_key(|id| self.registry.get(id).map(|registration| &registration.member.name));
        }
    }

    /// Records the entities' forward tick.
    pub fn end_entities_tick<G: Game>(&mut self, game: &mut G) {
        let is_few = self.registry.len() <= FEW_CHARACTERS;
        let position = |character: &mut Character| {
            (is_few || character.settings.input_authority != PeerId::NONE)
                .then_some(character.fixed.state.position)
        };
        let players = |game: &mut G| {
            self.registry.keys().filter_map(|&id| game.with_character(id, position)?).collect()
        };
        self.entities.end_tick(game, self.tick, players);
    }

    /// Counts a dropped packet, and reports it unless an honest peer could have sent it.
    pub fn refuse(&mut self, peer: PeerId, reason: Refusal) {
        self.stats.dropped_packets += 1;
        self.notices.post(match reason {
            Refusal::Outdated => return,
            Refusal::Version(theirs) => Notice::Version { peer, ours: PROTOCOL_VERSION, theirs },
            Refusal::TickRate(theirs) => Notice::TickRate { peer, ours: self.config.tick_rate, theirs },
            reason => Notice::Dropped { peer, reason, total: self.stats.dropped_packets },
        });
    }

    /// Checks that the sender of a greeting has the same protocol version and tick rate.
    pub fn check_greeting(&self, greeting: Greeting) -> Result<(), Refusal> {
        if greeting.version != PROTOCOL_VERSION {
            Err(Refusal::Version(greeting.version))
        } else if greeting.tick_rate != self.config.tick_rate {
            Err(Refusal::TickRate(greeting.tick_rate))
        } else {
            Ok(())
        }
    }

    /// Warns of each character whose name is not the same on every peer.
    pub fn report_unstable_names(&mut self) {
        for registration in
            self.registry.values().filter(|registration| !registration.member.name.is_stable())
        {
            self.notices.post(Notice::UnstableName { character: registration.member.name.clone() });
        }
    }
}
