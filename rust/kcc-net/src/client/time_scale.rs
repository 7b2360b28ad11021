//! Following the server's time scale, of which a client hears only after it has predicted some ticks without it.

use glam::Vec3;
use kcc_core::Tick;

use super::Client;
use super::input_history::REPLAY_SECONDS;
use crate::context::Context;
use crate::game::{CharacterId, Game};
use crate::timeline::{Epoch, Timeline};
use crate::wire::snapshot_packet::Header;

impl Client {
    /// Notes the epoch in a packet's header. Call it before the link records that packet.
    pub(super) fn note_epoch(&mut self, context: &Context, header: &Header) {
        // A server whose scale has always been 1 says nothing, and the client's own past counts for nothing.
        if self.link.header.is_none() {
            self.told = Some(Timeline::new(header.epoch.unwrap_or(Epoch::UNSCALED)));
        } else if let Some(epoch) = header.epoch {
            let latest = self.told.as_ref().unwrap_or(&context.timeline).latest();
            if epoch.start >= latest.start && epoch != latest {
                let told = self.told.get_or_insert_with(|| context.timeline.clone());
                told.add(epoch);
                // This bounds the memory of a client whose frames have stopped.
                told.forget_before(header.tick - context.config.ticks(REPLAY_SECONDS));
            }
        }
    }

    /// Puts what the server has told since the last frame in force. Returns the timeline that this replaces.
    pub fn adopt_epochs(&mut self, context: &mut Context) -> Option<Timeline> {
        self.told.take().map(|told| std::mem::replace(&mut context.timeline, told))
    }

    /// Moves the platforms to where they really were at past ticks, and has the predictions made again.
    pub fn retime(&mut self, context: &Context, game: &mut impl Game, past: &[(Tick, f64)]) {
        // The first tick on the server's count is a jump, after which all poses are worked out anyway.
        if past.is_empty() || !self.lead.is_set() {
            return;
        }
        let predicted = self.locals.iter().filter(|each| each.1.is_predicting());
        let riders: Vec<_> =
            predicted.filter_map(|(&id, _)| Some((id, place_on_base(context, game, id)?))).collect();
        game.retime_platforms(past);
        for (id, before) in riders {
            let shift = place_on_base(context, game, id).map_or(Vec3::ZERO, |after| after - before);
            game.with_character(id, |character| character.excuse_base_shift(shift));
        }
        self.locals
            .values_mut()
            .filter_map(|local| local.prediction.as_mut())
            .for_each(|each| each.discard());
    }
}

/// Where a character's movement base has it after the last tick.
fn place_on_base(context: &Context, game: &mut impl Game, id: CharacterId) -> Option<Vec3> {
    let anchor = game.with_character(id, |character| character.fixed.state.anchor.clone())??;
    Some(game.anchor_pose(id, &anchor.body, context.tick)?.transform_point3(anchor.offset))
}
