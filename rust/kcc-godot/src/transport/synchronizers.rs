//! What the game's own MultiplayerSynchronizers say about its characters.

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use godot::classes::MultiplayerSynchronizer;
use godot::classes::scene_replication_config::ReplicationMode;
use godot::prelude::*;
use kcc_core::PeerId;
use kcc_net::Carrier;

use crate::binding::Visibility;

/// The properties through which a synchronizer would move a character behind its back.
const TRANSFORM_PROPERTIES: [&str; 9] = [
    "position",
    "rotation",
    "rotation_degrees",
    "quaternion",
    "basis",
    "transform",
    "global_position",
    "global_rotation",
    "global_transform",
];

/// A synchronizer's settings can change with no signal, so they are read again every so many seconds.
const READ_INTERVAL: f64 = 0.5;

/// The synchronizers that are in the tree.
#[derive(Default)]
pub struct Synchronizers {
    known: RefCell<HashSet<InstanceId>>,
    /// Goes up whenever one comes or goes.
    revision: Cell<u64>,
}

/// The server's synchronizers at one time.
#[derive(Default)]
pub struct ServerSynchronizers {
    /// The nodes whose `snapshot` is being sent.
    carried: HashSet<InstanceId>,
    by_root: HashMap<InstanceId, Vec<Gd<MultiplayerSynchronizer>>>,
}

impl Synchronizers {
    /// A node has entered the tree or left it.
    pub fn note(&self, node: &Gd<Node>, has_entered: bool) {
        if node.clone().try_cast::<MultiplayerSynchronizer>().is_ok() {
            let (mut known, id) = (self.known.borrow_mut(), node.instance_id());
            _ = if has_entered { known.insert(id) } else { known.remove(&id) };
            self.revision.set(self.revision.get() + 1);
        }
    }

    pub fn note_all_under(&self, root: &Node) {
        all_under(root).for_each(|synchronizer| self.note(&synchronizer.upcast(), true));
    }

    fn of_server(&self) -> ServerSynchronizers {
        let (mut found, known) = (ServerSynchronizers::default(), self.known.borrow());
        let all = known.iter().filter_map(|&id| Gd::<MultiplayerSynchronizer>::try_from_instance_id(id).ok());
        for synchronizer in all.filter(|each| each.get_multiplayer_authority() as u32 == PeerId::SERVER.0) {
            let Some(root) = synchronizer.get_node_or_null(&synchronizer.get_root_path()) else { continue };
            let carried =
                sent_properties(&synchronizer).into_iter().filter(|(_, property)| property == "snapshot");
            found.carried.extend(carried.map(|(node, _)| node));
            found.by_root.entry(root.instance_id()).or_default().push(synchronizer);
        }
        found
    }
}

/// Decides when one simulation reads the synchronizers again.
pub struct SynchronizerWatch {
    all: Rc<Synchronizers>,
    /// Their revision and the physics frame at the last reading.
    last: Cell<(u64, f64)>,
}

impl SynchronizerWatch {
    pub fn new(all: Rc<Synchronizers>) -> Self {
        Self { all, last: Cell::default() }
    }

    pub fn read_if_due(&self, now: f64, is_urgent: bool) -> Option<ServerSynchronizers> {
        let (revision, last) = (self.all.revision.get(), self.last.get());
        (is_urgent || revision != last.0 || (now - last.1).abs() >= READ_INTERVAL).then(|| {
            self.last.set((revision, now));
            self.all.of_server()
        })
    }
}

impl ServerSynchronizers {
    /// Brings the visibility of a character's or an entity's node up to date. Returns whether its carrier has changed.
    pub fn apply(&self, node: InstanceId, visibility: &mut Visibility) -> bool {
        let first = (!self.by_root.is_empty()).then(|| Gd::<Node>::try_from_instance_id(node).ok()).flatten();
        let lineage = std::iter::successors(first, |node| node.get_parent());
        visibility.synchronizers =
            lineage.filter_map(|node| self.by_root.get(&node.instance_id()).cloned()).collect();
        let is_carried = self.carried.contains(&node);
        let carrier = if is_carried { Carrier::External } else { Carrier::BuiltIn };
        std::mem::replace(&mut visibility.carrier, carrier) != carrier
    }
}

/// The synchronizers in a node's scene that send a part of its transform, each with that property.
pub fn transform_senders(node: &Gd<Node>) -> Vec<(String, String)> {
    let scene = node.get_owner().unwrap_or_else(|| node.clone());
    let senders = all_under(&scene).flat_map(|synchronizer| {
        let is_transform = |(target, property): &(InstanceId, String)| {
            *target == node.instance_id() && TRANSFORM_PROPERTIES.contains(&property.as_str())
        };
        sent_properties(&synchronizer)
            .into_iter()
            .filter(is_transform)
            .map(move |(_, property)| (synchronizer.get_name().to_string(), property))
    });
    senders.collect()
}

fn all_under(root: &Node) -> impl Iterator<Item = Gd<MultiplayerSynchronizer>> + use<> {
    let found: Vec<_> = root
        .find_children_ex("*")
        .type_("MultiplayerSynchronizer")
        .owned(false)
        .done()
        .iter_shared()
        .collect();
    found.into_iter().filter_map(|node| node.try_cast().ok())
}

/// The nodes and properties that a synchronizer keeps sending. Spawn state alone does not count.
fn sent_properties(synchronizer: &Gd<MultiplayerSynchronizer>) -> Vec<(InstanceId, String)> {
    let root = synchronizer.get_node_or_null(&synchronizer.get_root_path());
    let Some((root, mut config)) = root.zip(synchronizer.get_replication_config()) else { return Vec::new() };
    let paths = config.get_properties();
    let sent = paths
        .iter_shared()
        .filter(|path| config.property_get_replication_mode(path) != ReplicationMode::NEVER);
    sent.filter(|path| path.get_subname_count() > 0)
        .filter_map(|path| {
            let node = if path.get_name_count() == 0 { root.clone() } else { root.get_node_or_null(&path)? };
            Some((node.instance_id(), path.get_subname(0).to_string()))
        })
        .collect()
}
