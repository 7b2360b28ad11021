//! The packets that a client sends at the end of each frame.

use kcc_core::PeerId;

use super::Client;
use super::origin::Origin;
use crate::context::Context;
use crate::game::Game;
use crate::wire::input_packet::{Header, SeenAge};
use crate::wire::{Greeting, LowBits, MAX_PACKET_BYTES, Stamp};

impl Client {
    /// Sends greetings until the server answers, and input packets from then on. A client with no character or entity
    /// sends nothing, because the server may have no session to receive it yet.
    pub(super) fn send(&mut self, context: &mut Context, game: &mut impl Game) {
        if self.locals.is_empty() && context.entities.is_empty() {
            return;
        }
        let (out, stamp) = (&mut self.out, Stamp::of(context.frame));
        let Some(token) = self.link.token() else {
            Greeting::new(context.config.tick_rate, self.link.client, stamp).write(out);
            return context.send(game, PeerId::SERVER, out.bytes());
        };
        let seen_age = self.seen.map(|seen| SeenAge::of(context.tick, seen, context.drawn_at));
        let tick = LowBits::of(context.tick.0.into());
        let header = Header { token, stamp, tick, ack: self.link.take_ack(), seen_age };

        header.write(out);
        for local in self.locals.values().filter(|local| local.is_predicting()) {
            let (Some(slot), Some(prediction)) = (local.slot, &local.prediction) else { continue };
            let origin = self.origins.get(&local.world).map(Origin::on_server).unwrap_or_default();
            let window = prediction.input_history.window(&context.config, slot, context.tick, origin);
            let start = out.len();
            window.write(out, context.config.rate());
            if out.len() >= MAX_PACKET_BYTES * 8 {
                out.truncate(start);
                out.flag(false);
                context.send(game, PeerId::SERVER, out.bytes());
                header.write(out);
                window.write(out, context.config.rate());
            }
        }
        out.flag(false);
        context.send(game, PeerId::SERVER, out.bytes());
    }
}
