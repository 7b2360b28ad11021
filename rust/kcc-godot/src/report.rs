//! Errors and warnings that say whom they are about.

use std::fmt::Display;

use godot::classes::Resource;
use godot::prelude::*;

/// Logs an error about a node or a resource.
pub fn error<T: Inherits<Object>>(subject: &Gd<T>, message: impl Display) {
    godot_error!("{}: {message}", label(subject));
}

/// Logs a warning about a node or a resource.
pub fn warning<T: Inherits<Object>>(subject: &Gd<T>, message: impl Display) {
    godot_warn!("{}: {message}", label(subject));
}

/// What a user knows an object by: a node's path, a resource's file or script, or else its class.
pub fn label<T: Inherits<Object>>(subject: &Gd<T>) -> String {
    if !subject.is_instance_valid() {
        return "A freed object".to_owned();
    }
    let object = subject.clone().upcast::<Object>();
    let label = match (object.clone().try_cast::<Node>(), object.clone().try_cast::<Resource>()) {
        (Ok(node), _) if node.is_inside_tree() => node.get_path().to_string(),
        (Ok(node), _) => node.get_name().to_string(),
        (_, Ok(resource)) if !resource.get_path().is_empty() => resource.get_path().to_string(),
        _ => object.get_script().map(|script| script.get_path().to_string()).unwrap_or_default(),
    };
    if label.is_empty() { object.get_class().to_string() } else { label }
}
