//! Which peers are sent a part of the state.

/// The peers that a row of the state is sent to. Each includes the ones before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Audience {
    /// The peer that predicts the character.
    Owner,
    /// Proxies in the Full mode.
    FullProxies,
    /// Proxies in the Transform mode too.
    AllProxies,
}

impl Audience {
    /// Whether a peer is sent this audience's rows. `peer` is the narrowest audience that the peer is in.
    #[inline]
    pub fn includes(self, peer: Self) -> bool {
        self >= peer
    }
}
