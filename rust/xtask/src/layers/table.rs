//! The table of modules in a crate's documentation.

/// A row that names a module.
pub struct Row {
    pub name: String,
    pub line: usize,
}

/// The rows of the `//!` comment whose first cell is a name in backticks, linked or not.
pub fn rows(root_file: &str) -> Vec<Row> {
    let row = |(text, line)| Some(Row { name: module_name(text)?.to_owned(), line });
    root_file.lines().zip(1..).filter_map(row).collect()
}

fn module_name(line: &str) -> Option<&str> {
    let (cell, _) = line.strip_prefix("//!")?.trim_start().strip_prefix('|')?.split_once('|')?;
    cell.trim().trim_start_matches('[').trim_end_matches(']').strip_prefix('`')?.strip_suffix('`')
}
