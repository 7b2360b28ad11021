//! A client, which predicts its own characters ahead of the server and interpolates the others behind it.
//!
//! | Module | Job |
//! |---|---|
//! | [`link`], [`receive`], [`send`] | the connection, and the packets in each direction |
//! | [`entity_map`], [`local`] | the server's characters by slot, and this machine's by id |
//! | [`delay`], [`outages`], [`lead`], [`interpolation_clock`] | the clock that predicts, and the clock that shows proxies |
//! | [`interpolation_buffer`], [`proxies`] | a character's snapshots, and showing the blend between them |
//! | [`input_history`], [`prediction`], [`movement_base`] | a predicted character's inputs, and mispredictions |
//! | [`claims`], [`drift`] | predictions that the server need not send back, and errors too small to replay |
//! | [`neighbors`], [`extrapolation`] | proxies simulated ahead, so that collisions with them are predicted |
//! | [`entities`], [`entity_prediction`] | the server's entities: making, showing and checking them |
//! | [`rigid_bodies`] | which rigid bodies are predicted, and steering those |
//! | [`reconcile`] | rolling back to a snapshot, and simulating again to the present |
//! | [`time_scale`] | following the server's time scale |
//! | [`origin`], [`shift`] | converting the server's positions, and following this machine's own origin shifts |

mod claims;
mod delay;
mod drift;
mod entities;
mod entity_map;
mod entity_prediction;
mod extrapolation;
mod input_history;
mod interpolation_buffer;
mod interpolation_clock;
mod lead;
mod link;
mod local;
mod movement_base;
mod neighbors;
mod origin;
mod outages;
mod prediction;
mod proxies;
mod receive;
mod reconcile;
mod rigid_bodies;
mod send;
mod shift;
mod time_scale;

use std::collections::{BTreeMap, HashMap};

use entities::Entities;
use entity_map::EntityMap;
use glam::Vec3;
use interpolation_clock::InterpolationClock;
use kcc_core::character::Pass;
use kcc_core::data::Moment;
use kcc_core::{Name, PeerId, Snapshot, Tick};
use lead::{Lead, Pace};
use link::Link;
use local::Local;
use neighbors::Neighbors;
use origin::Origins;
use outages::{Margins, Outages};
use proxies::Seen;

use crate::context::Context;
use crate::game::{CharacterId, EntityId, Game};
use crate::notice::Notice;
use crate::timeline::Timeline;
use crate::wire::Token;
use crate::wire::bits::Writer;
use crate::wire::input::MAX_TEXT_BYTES;
use crate::wire::spawn_info::{Fingerprints, Glossary};

#[derive(Debug)]
pub struct Client {
    me: PeerId,
    link: Link,
    entity_map: EntityMap,
    glossary: Glossary,
    entities: Entities,
    locals: BTreeMap<CharacterId, Local>,
    names: HashMap<Name, CharacterId>,
    origins: Origins,
    outages: Outages,
    margins: Margins,
    lead: Lead,
    interpolation_clock: InterpolationClock,
    neighbors: Neighbors,
    /// The rigid bodies that are predicted in this frame.
    steered: Vec<EntityId>,
    /// The timeline as the server has told it, if that has changed since the frame began.
    told: Option<Timeline>,
    /// How the proxies were shown when this frame began.
    seen: Seen,
    /// How many ticks more than one this frame runs to adjust the lead. It is -1 when a tick is skipped.
    slip: i32,
    /// The serial of the last action, of whichever character.
    serial: u32,
    /// Buffers that are kept for their capacity.
    positions: Vec<(CharacterId, Vec3)>,
    out: Writer,
}

impl Client {
    pub fn new(me: PeerId) -> Self {
        Self {
            me,
            link: Link::new(Token::random()),
            entity_map: EntityMap::default(),
            glossary: Glossary::default(),
            entities: Entities::default(),
            locals: BTreeMap::new(),
            names: HashMap::new(),
            origins: Origins::new(),
            outages: Outages::default(),
            margins: Margins::default(),
            lead: Lead::default(),
            interpolation_clock: InterpolationClock::default(),
            neighbors: Neighbors::default(),
            steered: Vec::new(),
            told: None,
            seen: Seen::default(),
            slip: 0,
            serial: 0,
            positions: Vec::new(),
            out: Writer::default(),
        }
    }

    /// Forgets everything received from the server, and repeats the handshake.
    pub fn restart(&mut self) {
        let (link, names) = (Link::new(self.link.client.successor()), std::mem::take(&mut self.names));
        let locals = self
            .locals
            .iter()
            .map(|(&id, old)| (id, Local { world: old.world, ..Local::default() }))
            .collect();
        let origins = self.origins.iter().map(|(&world, old)| (world, old.restarted())).collect();
        *self = Self { link, names, locals, origins, ..Self::new(self.me) };
    }

    pub fn is_in_view(&self, id: CharacterId) -> bool {
        self.locals.get(&id).is_some_and(Local::is_in_view)
    }

    pub fn is_predicting(&self, id: CharacterId) -> bool {
        self.locals.get(&id).is_some_and(Local::is_predicting)
    }

    pub fn newest_snapshot(&self, context: &Context, id: CharacterId) -> Option<&Snapshot> {
        let of_entity = || Some(&self.entities.remote_of(id, context.entities.name_of(id)?)?.buffer);
        self.locals.get(&id).map(|local| &local.buffer).or_else(of_entity)?.newest()
    }

    pub fn round_trip(&self) -> Option<f32> {
        self.lead.round_trip.get()
    }

    pub fn proxy_moment(&self) -> Option<Moment> {
        self.interpolation_clock
            .shown()
            .map(|time| Moment { tick: Tick(time as u32), share: time.fract() as f32 })
    }

    /// Returns how many ticks the frame runs.
    pub fn begin_frame(&mut self, context: &mut Context, game: &mut impl Game) -> u32 {
        self.note_seen(context, game);
        self.margins = self.outages.margins(context, self.round_trip().unwrap_or(0.0));
        self.interpolation_clock.begin_frame(context, self.margins.snapshots);
        self.revert_overrides(game);
        self.review_origins(context, game);
        self.entities.catch_up(context, game);
        let ticks = match self.lead.pace(context, self.margins.inputs) {
            Pace::Run(ticks) => ticks,
            Pace::Jump(tick) => {
                let predictions = self.locals.values_mut().filter_map(|local| local.prediction.as_mut());
                predictions.for_each(|prediction| prediction.jump(context.tick, tick));
                self.neighbors = Neighbors::default();
                context.tick = tick;
                1
            }
        };
        self.slip = ticks as i32 - 1;
        if self.lead.is_set() {
            self.steer_bodies(context, game);
            self.reconcile(context, game);
        }
        ticks
    }

    pub fn begin_tick(&mut self, context: &Context, game: &mut impl Game) {
        self.positions.clear();
        self.positions.extend(self.neighbors.positions(context.tick));
        game.begin_tick(context.tick, Pass::Forward, &self.positions);
    }

    /// Runs the forward tick of the extrapolated proxies.
    pub fn simulate_neighbors(&mut self, context: &Context, game: &mut impl Game) {
        self.neighbors.simulate(context, game, context.tick, Pass::Forward);
    }

    /// Cuts a batch down to the predicted characters, and leaves this tick's input in each.
    pub fn prepare_inputs(
        &mut self,
        context: &mut Context,
        game: &mut impl Game,
        batch: &mut Vec<CharacterId>,
    ) {
        batch.retain(|&id| self.is_predicting(id));
        for &id in batch.iter() {
            let Some(prediction) = self.locals.get_mut(&id).and_then(|local| local.prediction.as_mut())
            else {
                continue;
            };
            game.gather_input(id);
            let has_lost_value = game.with_character(id, |character| {
                // Scripts have run since the frame began, and may have overridden the state again.
                character.revert_overrides();
                (character.input.seen, character.drawn_at) = (self.seen.moment, context.drawn_at);
                let sight = || self.seen.sight(context);
                let sent = prediction.input_history.push(context, &character.input, sight, &mut self.serial);
                std::mem::replace(&mut character.input, sent).values.len() > character.input.values.len()
            });
            if let (Some(true), Some(registration)) = (has_lost_value, context.registry.get(&id)) {
                context.notices.post(Notice::InputValue {
                    character: registration.member.name.clone(),
                    limit: MAX_TEXT_BYTES,
                });
            }
        }
    }

    pub fn end_frame(&mut self, context: &mut Context, game: &mut impl Game) {
        self.hide_slip(context, game);
        self.compare_local_settings(context, game);
        let time = self.interpolation_clock.advance();
        self.show_proxies(context, game, time);
        self.draw_neighbors_ahead(context, game);
        self.send(context, game);

        let stats = &mut context.stats;
        stats.round_trip = self.round_trip().unwrap_or(0.0);
        if let (Some(newest), Some(time)) = (self.interpolation_clock.newest(), time) {
            let one_way = stats.round_trip * context.config.tick_rate as f32 / 2.0;
            stats.lead_ticks = context.tick.since(newest) as f32 - one_way;
            stats.interpolation_delay_ticks = (f64::from(newest.0) - time) as f32;
        }
    }

    /// Undoes what scripts wrote outside a tick. A proxy's data is overwritten when it is next shown.
    fn revert_overrides(&self, game: &mut impl Game) {
        for (&id, local) in self.locals.iter().filter(|each| each.1.is_in_view()) {
            game.with_character(id, |character| match character.history().latest() {
                Some(_) if local.is_predicting() => character.revert_overrides(),
                Some(record) => {
                    let (settings, added) = (*record.settings, record.data.state.added_settings());
                    character.settings = settings;
                    character.fixed.state.set_added_settings(added);
                }
                None => {}
            });
        }
    }

    fn hide_slip(&mut self, context: &mut Context, game: &mut impl Game) {
        let slip = std::mem::take(&mut self.slip);
        for (&id, _) in self.locals.iter().filter(|each| slip != 0 && each.1.is_predicting()) {
            if !context.is_paused(id) {
                game.with_character(id, |character| character.smooth_time_slip(slip));
            }
        }
        if slip != 0 {
            for id in context.entities.predicted(game) {
                game.with_entity(id, |entity| entity.smooth_time_slip(slip));
            }
        }
    }

    fn compare_local_settings(&mut self, context: &mut Context, game: &mut impl Game) {
        for (&id, local) in self.locals.iter_mut().filter(|each| each.1.is_predicting()) {
            let Some(spawn_info) =
                local.slot.and_then(|slot| self.entity_map.get(slot)).map(|each| &each.spawn_info)
            else {
                continue;
            };
            let (Some(theirs), Some(ours)) =
                (spawn_info.fingerprints(), game.with_character(id, |own| own.local))
            else {
                continue;
            };
            let pair = Some((theirs, Fingerprints::of(&ours)));
            if std::mem::replace(&mut local.compared, pair) != pair {
                for ((setting, _), _) in
                    ours.fingerprints().into_iter().zip(theirs.0).filter(|(a, b)| a.1 != *b)
                {
                    context
                        .notices
                        .post(Notice::LocalSetting { character: spawn_info.name.clone(), setting });
                }
            }
        }
    }
}
