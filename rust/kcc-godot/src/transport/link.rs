//! The node through which a multiplayer API's packets travel.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use godot::classes::MultiplayerApi;
use godot::classes::multiplayer_api::RpcMode;
use godot::classes::multiplayer_peer::TransferMode;
use godot::classes::node::InternalMode;
use godot::prelude::*;
use kcc_core::PeerId;

use super::mailbox::{Mail, Mailbox};
use crate::engine::threads::GAME;

const NAME: &str = "_KCCLink";
const METHOD: &str = "_receive";

// An RPC costs two bytes more than raw bytes would, but those arrive on a signal that the game may be using. No script
// can be attached to this node, and it has the same path on every peer.
#[derive(GodotClass)]
#[class(init, internal, base = Node)]
pub struct KCCLink {
    /// The API that it serves, and where that one's packets go. A game may give the same root another API.
    api: Option<InstanceId>,
    mailbox: Weak<RefCell<Mailbox>>,
    base: Base<Node>,
}

#[godot_api]
impl KCCLink {
    /// Any peer may call this. The session checks the sender and the bytes. The engine passes
    /// no argument at all for an empty packet.
    #[func(rename = _receive)]
    fn receive(&self, #[opt(default = &PackedByteArray::new())] packet: PackedByteArray) {
        if let Some(_guard) = GAME.enter()
            && let Some(api) = self.base().get_multiplayer().filter(|api| Some(api.instance_id()) == self.api)
            && let Some(mailbox) = self.mailbox.upgrade()
        {
            mailbox
                .borrow_mut()
                .post(Mail::Packet(PeerId(api.get_remote_sender_id() as u32), packet.to_vec()));
        }
    }

    /// The link under a multiplayer API's root, which is made if there is none.
    pub(super) fn under(
        mut root: Gd<Node>,
        api: &Gd<MultiplayerApi>,
        mailbox: &Rc<RefCell<Mailbox>>,
    ) -> Gd<Self> {
        let mut link: Gd<Self> = root.try_get_node_as(NAME).unwrap_or_else(|| {
            let (mut link, mut config) = (Self::new_alloc(), VarDictionary::new());
            config.set("rpc_mode", RpcMode::ANY_PEER.ord());
            // Ordered packets would be dropped whenever the link reorders them.
            config.set("transfer_mode", TransferMode::UNRELIABLE.ord());
            link.set_name(NAME);
            link.rpc_config(METHOD, &config.to_variant());
            root.add_child_ex(&link).internal(InternalMode::FRONT).done();
            link
        });
        link.bind_mut().api = Some(api.instance_id());
        link.bind_mut().mailbox = Rc::downgrade(mailbox);
        link
    }

    pub fn send(this: &mut Gd<Self>, to: PeerId, packet: &[u8]) {
        this.upcast_mut::<Node>().rpc_id(to.0.into(), METHOD, &[PackedByteArray::from(packet).to_variant()]);
    }
}
