//! Finds the modules that a Rust file declares, and its paths through the crate root.
//!
//! It reads tokens and no syntax tree, so it sees a path in a macro as it sees any other.

use anyhow::{Result, anyhow};
use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// What one file declares and imports, outside its unit tests.
#[derive(Default)]
pub struct Source {
    /// The modules declared at the crate root.
    pub top_level_modules: Vec<Declaration>,
    /// The paths of the modules that are compiled only for tests.
    pub test_modules: Vec<Vec<String>>,
    pub imports: Vec<Import>,
}

/// A `mod` item.
pub struct Declaration {
    pub name: String,
    pub line: usize,
}

/// A path that passes through the crate root.
pub struct Import {
    /// The top-level module that it is written in.
    pub from: String,
    /// What it names at the root: a module, a re-export, `*` or `self`.
    pub to: String,
    pub line: usize,
}

impl Source {
    /// Reads the file that holds `module`, which is given as the names below the crate root.
    pub fn read(module: &[String], text: &str) -> Result<Self> {
        let stream = text
            .parse::<TokenStream>()
            .map_err(|error| anyhow!("line {} is not valid Rust", error.span().start().line))?;
        let mut source = Self::default();
        source.scan(module, stream);
        Ok(source)
    }

    fn scan(&mut self, module: &[String], stream: TokenStream) {
        let tokens = list(stream);
        let mut rest = tokens.as_slice();
        // Whether the item that is being read has a `#[cfg(test)]`.
        let mut is_test = false;
        while let [first, after @ ..] = rest {
            rest = match (first, after) {
                (_, [TokenTree::Group(attribute), after @ ..]) if is_mark(first, '#') => {
                    is_test |= matches!(&list(attribute.stream())[..],
                        [name, TokenTree::Group(condition)] if is_word(name, "cfg") && needs_test(condition.stream()));
                    self.scan(module, attribute.stream());
                    after
                }
                (_, [name @ TokenTree::Ident(_), body, after @ ..]) if is_word(first, "mod") => {
                    self.enter_module(module, name, body, std::mem::take(&mut is_test));
                    after
                }
                _ if is_word(first, "crate") || is_word(first, "super") => {
                    self.follow(module, module.len(), rest)
                }
                (TokenTree::Group(group), _) => {
                    is_test &= group.delimiter() != Delimiter::Brace;
                    self.scan(module, group.stream());
                    after
                }
                _ => {
                    is_test &= !is_mark(first, ';');
                    after
                }
            };
        }
    }

    fn enter_module(&mut self, parent: &[String], name: &TokenTree, body: &TokenTree, is_test: bool) {
        let path = [parent, &[name_of(name)]].concat();
        if is_test {
            return self.test_modules.push(path);
        }
        if parent.is_empty() {
            self.top_level_modules.push(Declaration { name: name_of(name), line: line_of(name) });
        }
        if let TokenTree::Group(body) = body {
            self.scan(&path, body.stream());
        }
    }

    /// Follows a path from `depth` modules below the root for as long as it climbs. Returns the tokens after that.
    fn follow<'a>(&mut self, module: &[String], depth: usize, path: &'a [TokenTree]) -> &'a [TokenTree] {
        let [segment, after @ ..] = path else { return path };
        let depth = match segment {
            TokenTree::Group(group) => {
                for branch in list(group.stream()).split(|token| is_mark(token, ',')) {
                    self.follow(module, depth, branch);
                }
                return after;
            }
            _ if is_word(segment, "crate") => 0,
            _ if is_word(segment, "super") => depth.saturating_sub(1),
            _ => {
                self.note(module, depth, name_of(segment), segment);
                return after;
            }
        };
        match after {
            [a, b, next @ ..] if is_mark(a, ':') && is_mark(b, ':') => self.follow(module, depth, next),
            // Another name for the root would hide every path that starts with it.
            [next, ..] if is_word(next, "as") => {
                self.note(module, depth, "self".to_owned(), segment);
                after
            }
            _ => after,
        }
    }

    /// Keeps a name that was reached at the root. The root itself may import anything.
    fn note(&mut self, module: &[String], depth: usize, to: String, token: &TokenTree) {
        if let (0, Some(from)) = (depth, module.first()) {
            self.imports.push(Import { from: from.clone(), to, line: line_of(token) });
        }
    }
}

/// Whether a `cfg` condition holds only in tests: `test`, or an `all` that includes it.
fn needs_test(conditions: TokenStream) -> bool {
    list(conditions).split(|token| is_mark(token, ',')).any(|condition| match condition {
        [word] => is_word(word, "test"),
        [word, TokenTree::Group(inner)] => is_word(word, "all") && needs_test(inner.stream()),
        _ => false,
    })
}

fn list(stream: TokenStream) -> Vec<TokenTree> {
    stream.into_iter().collect()
}

fn is_word(token: &TokenTree, word: &str) -> bool {
    matches!(token, TokenTree::Ident(ident) if ident == word)
}

fn is_mark(token: &TokenTree, mark: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == mark)
}

fn name_of(token: &TokenTree) -> String {
    token.to_string().trim_start_matches("r#").to_owned()
}

fn line_of(token: &TokenTree) -> usize {
    token.span().start().line
}
