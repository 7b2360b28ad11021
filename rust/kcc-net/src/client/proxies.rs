//! Showing the proxies, and keeping note of what the player saw of them.

use glam::Vec3;
use kcc_core::data::Moment;

use super::Client;
use crate::context::Context;
use crate::game::Game;
use crate::wire::Slot;
use crate::wire::sight::Sight;

/// How the proxies were drawn.
#[derive(Debug, Default)]
pub struct Seen {
    pub moment: Option<Moment>,
    /// Those that were not at their places of that moment, with the largest offset first.
    offsets: Vec<(Slot, Vec3)>,
}

impl Seen {
    pub fn sight(&self, context: &Context) -> Option<Sight> {
        Some(Sight::new(context.tick, (self.moment?, context.drawn_at), self.offsets.iter().copied()))
    }
}

impl Client {
    pub fn draw_proxies(&mut self, context: &mut Context, game: &mut impl Game, alpha: f32) {
        let time = self.interpolation_clock.draw(alpha);
        self.show_proxies(context, game, time);
    }

    /// Until there is a clock, each proxy shows its newest snapshot, which may be its spawn state.
    pub(super) fn show_proxies(&mut self, context: &mut Context, game: &mut impl Game, time: Option<f64>) {
        for (&id, local) in self.locals.iter_mut().filter(|each| each.1.prediction.is_none()) {
            let Some(newest) = local.buffer.newest().filter(|_| !context.is_paused(id)) else { continue };
            let time = time.unwrap_or(newest.tick.0.into());
            game.with_character(id, |character| {
                let has_jumped = local.buffer.show(context, time, |from, to, share| {
                    character.follow(from, to, share, context.tick_seconds(from.tick, to.tick))
                });
                if has_jumped {
                    character.smooth_jump();
                }
            });
        }
        time.into_iter().for_each(|time| self.entities.show(context, game, &self.origins, time));
    }

    /// Has each proxy that the player touches drawn where it blocks, which is ahead of its snapshots.
    pub(super) fn draw_neighbors_ahead(&self, context: &Context, game: &mut impl Game) {
        for (&id, _) in self.locals.iter().filter(|each| each.1.prediction.is_none()) {
            let offset = self.neighbors.lead_of(context, game, &self.locals, id).unwrap_or_default();
            game.with_character(id, |character| character.draw_ahead(offset));
        }
    }

    pub(super) fn note_seen(&mut self, context: &Context, game: &mut impl Game) {
        self.seen.moment = self.proxy_moment();
        self.seen.offsets.clear();
        for (&id, local) in self.locals.iter().filter(|each| each.1.prediction.is_none()) {
            let offset = game.with_character(id, |character| character.drawn_offset());
            self.seen.offsets.extend(local.slot.zip(offset.filter(|&offset| offset != Vec3::ZERO)));
        }
        let bodies = self.seen.moment.map(|moment| self.body_offsets(context, game, moment));
        self.seen.offsets.extend(bodies.unwrap_or_default());
        self.seen.offsets.sort_by(|a, b| b.1.length_squared().total_cmp(&a.1.length_squared()));
    }
}
