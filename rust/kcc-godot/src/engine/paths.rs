//! The names by which peers know nodes: their paths from the root of their multiplayer API. And the addon's own.

use godot::classes::{GDExtensionManager, MultiplayerApi, SceneMultiplayer};
use godot::prelude::*;
use kcc_core::Name;

/// The node that an API's paths start from. There is none once the tree has stopped using the API.
pub fn root_of(api: &Gd<MultiplayerApi>, tree: &Gd<SceneTree>) -> Option<Gd<Node>> {
    let top = tree.is_instance_valid().then(|| tree.get_root())??.upcast::<Node>();
    match api.clone().try_cast::<SceneMultiplayer>().map(|api| api.get_root_path()) {
        Ok(path) if path.is_empty() => None,
        Ok(path) if top.is_inside_tree() => top.get_node_or_null(&path),
        _ => Some(top),
    }
}

/// The name of a node for the peers of the API at `root`.
pub fn name_under(root: &Gd<Node>, node: &Gd<Node>) -> Option<Name> {
    (root.is_inside_tree() && node.is_inside_tree())
        .then(|| root.get_path_to(node).to_string().as_str().into())
}

/// The name of a node for the peers of its own API.
pub fn name_of(node: &Gd<Node>) -> Option<Name> {
    name_under(&root_of(&node.get_multiplayer()?, &node.get_tree())?, node)
}

/// Whether a path can only lead to the node that it starts from, or to one below it.
pub fn is_downward(path: &str) -> bool {
    path.split('/').all(|name| !name.is_empty() && name != "..")
}

/// The path of one of the addon's files. The addon may have been moved within the project.
pub fn addon_path(file: &str) -> Option<String> {
    let extensions = GDExtensionManager::singleton().get_loaded_extensions();
    let extension = extensions.as_slice().iter().find(|path| path.get_file() == "kcc.gdextension")?;
    Some(extension.get_base_dir().path_join(file).to_string())
}
