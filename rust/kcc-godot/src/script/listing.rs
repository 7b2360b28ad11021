//! One entry of `networked_properties`, such as `"States/Slide:timer @owner_only"`.

use std::fmt::{self, Display};

use godot::prelude::*;
use kcc_core::data::runs::Marks;

use crate::engine::paths;

const MARKS: [(Marks, &str); 2] = [(Marks::OWNER_ONLY, "owner_only"), (Marks::NO_BLEND, "no_blend")];

#[derive(Clone, Debug, PartialEq)]
pub struct Listing {
    /// The entry without its marks. Its hash is the variable's key.
    pub name: String,
    pub marks: Marks,
}

impl Listing {
    /// An error is a clause that says what is wrong.
    pub fn parse(entry: &GString) -> Result<Self, String> {
        let entry = entry.to_string();
        // No variable has an @ in its name, and no node that a peer could find.
        let mut words = entry.split('@').map(str::trim);
        let mut listing = Self { name: words.next().unwrap_or_default().to_owned(), marks: Marks::empty() };
        for word in words {
            let mark = MARKS.iter().find(|mark| mark.1 == word);
            listing.marks |=
                mark.ok_or_else(|| format!("@{word} is no mark: there are @owner_only and @no_blend"))?.0;
        }
        match listing.child() {
            Some((path, _)) if !paths::is_downward(path) || path.split('/').all(|name| name == ".") => {
                Err("its path must lead to a node below the character".to_owned())
            }
            _ => Ok(listing),
        }
    }

    /// The path of a child, and its property with any sub-properties. `None` for one of the object's own variables.
    pub fn child(&self) -> Option<(&str, &str)> {
        self.name.split_once(':')
    }

    /// The variable or property itself, without a path or sub-properties.
    pub fn variable(&self) -> &str {
        self.name.split(':').nth(1).unwrap_or(&self.name)
    }
}

impl Display for Listing {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.name)?;
        MARKS
            .iter()
            .filter(|mark| self.marks.contains(mark.0))
            .try_for_each(|mark| write!(out, " @{}", mark.1))
    }
}
