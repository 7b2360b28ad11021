//! The recorded character as a tree of named fields. A file holds changes to that tree, and is laid over and compared
//! with today's tree name by name. So a field that only one of the two has does no harm.

use rmpv::Value as Tree;
use serde::{Deserialize, Serialize};

use super::Difference;
use crate::character::{Character, Command, ServerBase};
use crate::data::{AddedState, Input, State, Strength};
use crate::settings::{AddedLocalSettings, AddedSettings, LocalSettings, Settings};
use crate::values::{Key, PeerId, Value};

/// All of a character that a tick reads. Causes come before their effects, as differences are sought in this order.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Subject {
    peer: PeerId,
    input: Input,
    /// The input's analog buttons.
    #[serde(default)]
    strengths: Vec<(Key, Strength)>,
    commands: Vec<Command>,
    #[serde(default)]
    server_base: Option<ServerBase>,
    local: LocalSettings,
    #[serde(default)]
    added_local: AddedLocalSettings,
    settings: Settings,
    #[serde(default)]
    added_settings: AddedSettings,
    /// Its variables are the scripts' alone. Added rows are stored by name, so that a file which is older than
    /// a row is not compared in it.
    state: State,
    #[serde(default)]
    added_state: AddedState,
}

impl Subject {
    pub fn of(character: &Character) -> Self {
        let state = &character.fixed.state;
        Self {
            peer: character.local_peer,
            input: character.input.clone(),
            strengths: character.input.down.strengths().to_vec(),
            commands: character.queue.commands().to_vec(),
            server_base: character.server_base.as_deref().cloned(),
            local: character.local,
            settings: character.settings,
            state: State { variables: state.script_variables().cloned().collect(), ..state.clone() },
            added_local: character.added_local,
            added_settings: state.added_settings(),
            added_state: state.added_state(),
        }
    }

    pub fn give_to(self, character: &mut Character) {
        (character.local_peer, character.input, character.queue) =
            (self.peer, self.input, self.commands.into());
        (character.local, character.settings, character.fixed.state) =
            (self.local, self.settings, self.state);
        character.server_base = self.server_base.map(Box::new);
        self.strengths
            .into_iter()
            .for_each(|(key, strength)| character.input.down.set_strength(key, strength));
        character.set_added_settings((self.added_settings, self.added_local));
        character.fixed.state.set_added_state(self.added_state);
    }

    pub fn to_tree(&self) -> Tree {
        let bytes = rmp_serde::to_vec_named(self).unwrap_or_default();
        let mut tree = rmpv::decode::read_value(&mut bytes.as_slice()).unwrap_or(Tree::Nil);
        // A table with no rows is left out, as an empty map would differ from the rows that a later release has.
        if let Tree::Map(fields) = &mut tree {
            fields.retain(|(_, value)| value.as_map().is_none_or(|rows| !rows.is_empty()));
        }
        tree
    }

    /// This with some changes, unless the result means nothing.
    pub fn changed(&self, changes: &Tree) -> Option<Self> {
        let (mut tree, mut bytes) = (self.to_tree(), Vec::new());
        merge(&mut tree, changes);
        rmpv::encode::write_value(&mut bytes, &tree).ok()?;
        let changed: Self = rmp_serde::from_slice(&bytes).ok()?;
        let is_valid = changed.settings.validate().and(changed.local.validate()).is_ok()
            && changed.added_settings.validate().and(changed.added_local.validate()).is_ok();
        (is_valid && changed.state.position.is_finite()).then_some(changed)
    }

    pub fn first_difference(&self, recorded: &Tree) -> Option<Difference> {
        let mut replayed = self.clone();
        // In a file with no `server_base`, the anchor is only a note for drawing, and ends with a jump.
        if recorded.as_map().is_some_and(|fields| field(fields, &"server_base".into()).is_none()) {
            replayed.state.anchor = self.changed(recorded).and_then(|then| then.state.anchor);
        }
        let in_tree = first_difference(recorded, &replayed.to_tree())?;
        // A script's variable is more likely the cause than the effect.
        Some(
            self.changed(recorded)
                .and_then(|then| variable_difference(&then.state, &self.state))
                .unwrap_or(in_tree),
        )
    }
}

/// What has to be merged into one tree to make it another, if anything.
pub(super) fn changes(old: &Tree, new: &Tree) -> Option<Tree> {
    match (old, new) {
        (Tree::Map(old), Tree::Map(new)) => {
            let changed = new.iter().filter_map(|(name, value)| {
                let change =
                    field(old, name).map_or_else(|| Some(value.clone()), |old| changes(old, value))?;
                Some((name.clone(), change))
            });
            Some(changed.collect::<Vec<_>>()).filter(|changed| !changed.is_empty()).map(Tree::Map)
        }
        _ => first_difference(old, new).map(|_| new.clone()),
    }
}

/// Maps are merged by name, and anything else is replaced.
pub(super) fn merge(tree: &mut Tree, changes: &Tree) {
    let (Tree::Map(fields), Tree::Map(changed)) = (&mut *tree, changes) else {
        return tree.clone_from(changes);
    };
    for (name, change) in changed {
        match fields.iter_mut().find(|field| field.0 == *name) {
            Some(field) => merge(&mut field.1, change),
            None => fields.push((name.clone(), change.clone())),
        }
    }
}

fn field<'a>(fields: &'a [(Tree, Tree)], name: &Tree) -> Option<&'a Tree> {
    fields.iter().find(|field| field.0 == *name).map(|field| &field.1)
}

/// Numbers are compared by their bits, and maps by the names that both have. A list differs as a whole.
fn first_difference(recorded: &Tree, replayed: &Tree) -> Option<Difference> {
    let is_same = match (recorded, replayed) {
        (Tree::Map(then), Tree::Map(now)) if now.iter().any(|(name, _)| field(then, name).is_some()) => {
            return now.iter().find_map(|(name, value)| {
                let mut found = first_difference(field(then, name)?, value)?;
                let dot = if found.field.is_empty() { "" } else { "." };
                found.field = format!("{}{dot}{}", name.as_str().unwrap_or_default(), found.field);
                Some(found)
            });
        }
        (Tree::Array(then), Tree::Array(now)) => {
            then.len() == now.len() && then.iter().zip(now).all(|(a, b)| first_difference(a, b).is_none())
        }
        (Tree::F32(then), Tree::F32(now)) => then.to_bits() == now.to_bits(),
        (Tree::F64(then), Tree::F64(now)) => then.to_bits() == now.to_bits(),
        _ => recorded == replayed,
    };
    (!is_same).then(|| Difference {
        field: String::new(),
        variable: None,
        recorded: recorded.to_string(),
        replayed: replayed.to_string(),
    })
}

fn variable_difference(recorded: &State, replayed: &State) -> Option<Difference> {
    let mut keys = recorded.variables.iter().chain(replayed.variables.iter()).map(|variable| variable.0);
    let key = keys.find(|&key| recorded.variable(key) != replayed.variable(key))?;
    let text =
        |value: Option<&Value>| value.map_or_else(|| "missing".to_owned(), |value| format!("{value:?}"));
    Some(Difference {
        field: "state.variables".to_owned(),
        variable: Some(if recorded.variable(key).is_some() { recorded } else { replayed }.variable_of(key)),
        recorded: text(recorded.variable(key)),
        replayed: text(replayed.variable(key)),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn map(name: &str, value: Tree) -> Tree {
        Tree::Map(vec![(name.into(), value)])
    }

    #[test]
    fn a_file_may_lack_fields_or_have_unknown_ones() {
        let mut file = map("settings", map("radius", Tree::F32(0.5)));
        merge(&mut file, &map("settings", map("buoyancy", Tree::F32(2.0))));

        let subject = Subject::of(&Character::default()).changed(&file).unwrap();

        assert_eq!(subject.settings, Settings { radius: 0.5, ..Settings::default() });
        assert_eq!(subject.first_difference(&file), None);
    }

    fn with_added_rows() -> Character {
        let mut character = Character::default();
        character.fixed.state.set_test_stamina(2.0);
        character.set_test_reach(5.0).unwrap();
        character.set_test_count(8).unwrap();
        character
    }

    #[test]
    fn added_rows_are_recorded_and_a_difference_in_one_is_named() {
        let (original, mut replayed) = (with_added_rows(), Character::default());
        let file = Subject::of(&original).to_tree();
        Subject::of(&replayed).changed(&file).unwrap().give_to(&mut replayed);
        assert_eq!((&replayed.fixed.state, replayed.test_count()), (&original.fixed.state, 8));

        replayed.fixed.state.set_test_stamina(10.0);
        let found = Subject::of(&replayed).first_difference(&file).unwrap();
        assert_eq!((found.field.as_str(), found.variable), ("added_state.test_stamina", None));
        assert_eq!((found.recorded.as_str(), found.replayed.as_str()), ("2", "10"));
    }

    #[test]
    fn a_file_that_is_older_than_an_added_row_is_not_compared_in_it() {
        let file = map("state", map("variables", Tree::Array(Vec::new())));
        assert_eq!(Subject::of(&with_added_rows()).first_difference(&file), None);
    }

    #[test]
    fn the_sign_of_a_zero_is_a_difference() {
        let file = map("state", map("coyote_left", Tree::F32(-0.0)));
        let found = Subject::of(&Character::default()).first_difference(&file).unwrap();
        assert_eq!(found.field, "state.coyote_left");
    }

    #[test]
    fn a_meaningless_setting_is_refused() {
        let file = map("settings", map("radius", Tree::F32(f32::NAN)));
        assert!(Subject::of(&Character::default()).changed(&file).is_none());
        let file = map("added_settings", map("test_reach", Tree::F32(-1.0)));
        assert!(Subject::of(&Character::default()).changed(&file).is_none());
    }
}
