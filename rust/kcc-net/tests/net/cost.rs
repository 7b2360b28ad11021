//! What a session costs a server, in ways that need no clock. `benches/server.rs` has the timings.

use crate::harness::*;

#[test]
fn an_offline_frame_allocates_nothing() {
    const CHARACTERS: usize = 5000;
    let mut offline = Offline::new(CHARACTERS);
    offline.frame();
    let allocations = allocation_counter::measure(|| (0..SECOND).for_each(|_| offline.frame()));
    assert_eq!(allocations.count_total, 0);
    assert_eq!(offline.ticks(), CHARACTERS * (SECOND as usize + 1));
}

#[test]
fn each_of_64_clients_has_every_player_in_view() {
    let mut game = Match::with_players(64);
    game.run(SECOND);
    for client in &game.clients {
        assert_eq!(client.stage.actors.keys().filter(|&&id| client.session.is_in_view(id)).count(), 64);
    }
}
