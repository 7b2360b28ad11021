//! Every relative link in the READMEs and the manual leads to a file, and to a heading if it names one.
//!
//! As an integration test, this would have `cargo xtask test` replace xtask while it runs.

use std::fs;
use std::path::{Path, PathBuf};

/// The lines of a page that are outside its blocks of code.
fn prose(page: &str) -> impl Iterator<Item = &str> {
    let mut is_code = false;
    page.lines().filter(move |line| {
        let is_fence = line.trim_start().starts_with("```");
        is_code ^= is_fence;
        !is_code && !is_fence
    })
}

/// The targets of a page's links and images, leaving out those on the web.
fn links(page: &str) -> Vec<&str> {
    let outside_code = prose(page).flat_map(|line| line.split('`').step_by(2));
    let targets =
        outside_code.flat_map(|text| text.split("](").skip(1)).filter_map(|rest| rest.split(')').next());
    targets.filter(|target| !target.contains("://")).collect()
}

/// The anchors that GitHub gives to a page's headings.
fn anchors(page: &str) -> Vec<String> {
    let anchor = |heading: &str| {
        let title = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        title.chars().filter(|&letter| letter.is_alphanumeric() || "-_".contains(letter)).collect()
    };
    prose(page).filter(|line| line.starts_with('#')).map(anchor).collect()
}

fn resolves(from: &Path, link: &str) -> bool {
    let (file, anchor) = link.split_once('#').map_or((link, None), |(file, anchor)| (file, Some(anchor)));
    let target = if file.is_empty() { from.to_owned() } else { from.with_file_name(file) };
    let has_heading = |anchor: &str| {
        fs::read_to_string(&target).is_ok_and(|page| anchors(&page).iter().any(|found| found == anchor))
    };
    target.exists() && anchor.is_none_or(has_heading)
}

#[test]
fn every_link_in_the_manual_resolves() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let mut pages: Vec<PathBuf> =
        fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path()).collect();
    pages.retain(|path| path.extension().is_some_and(|extension| extension == "md"));
    pages.extend([root.join("README.md"), root.join("demo/README.md")]);

    let (mut checked, mut broken) = (0, Vec::new());
    for path in &pages {
        for link in links(&fs::read_to_string(path).unwrap()) {
            checked += 1;
            if !resolves(path, link) {
                broken.push(format!("{}: {link}", path.strip_prefix(&root).unwrap().display()));
            }
        }
    }
    assert!(checked > pages.len(), "only {checked} links were found");
    assert!(broken.is_empty(), "broken links:\n{}", broken.join("\n"));
}

#[test]
fn a_missing_file_or_heading_is_a_broken_link() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("page.md");
    let page = "## What `_tick` may read\n```sh\n# Comment [a](in-code.md)\n```\n\
        [`a`](#what-_tick-may-read) [b](page.md) `c[0](d)` [e](https://example.com)\n\
        [f](page.md#comment) ![g](missing.svg)";
    fs::write(&path, page).unwrap();
    let (good, broken): (Vec<_>, Vec<_>) = links(page).into_iter().partition(|link| resolves(&path, link));
    assert_eq!(good, ["#what-_tick-may-read", "page.md"]);
    assert_eq!(broken, ["page.md#comment", "missing.svg"]);
}
