//! The packets that a client sends at the end of each frame.

use kcc_core::PeerId;

use super::Client;
use super::origin::Origin;
use crate::context::Context;
use crate::game::Game;
use crate::wire::input_packet::Header;
use crate::wire::{Greeting, LowBits, MAX_PACKET_BYTES, Stamp};

/// How many more copies of an input are sent than are meant to be in time, at 60 ticks a second. Jitter may favour them.
const LATE_COPIES: u32 = 2;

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
        let (sight, rate) = (self.seen.sight(context), context.config.rate());
        let tick = LowBits::of(context.tick.0.into());
        let header = Header { token, stamp, tick, ack: self.link.take_ack(), sight };

        let copies = 1 + self.margins.inputs + rate.stretch(LATE_COPIES);
        let spare = if self.margins.is_bursty { copies } else { self.margins.inputs };

        header.write(out);
        for (&id, local) in self.locals.iter_mut().filter(|each| each.1.is_predicting()) {
            let (Some(slot), Some(prediction)) = (local.slot, &mut local.prediction) else { continue };
            let origin = self.origins.get(&local.world).map(Origin::on_server).unwrap_or_default();
            let mut window = prediction.input_history.window(slot, context.tick, copies, origin);
            let predicted = game.with_character(id, |character| character.snapshot());
            window.digest = predicted.and_then(|snapshot| prediction.claims.make(context, snapshot));
            let start = out.len();
            window.write(out, rate, spare);
            if out.len() >= MAX_PACKET_BYTES * 8 {
                out.truncate(start);
                out.flag(false);
                context.send(game, PeerId::SERVER, out.bytes());
                header.write(out);
                window.write(out, rate, spare);
            }
        }
        out.flag(false);
        context.send(game, PeerId::SERVER, out.bytes());
    }
}
