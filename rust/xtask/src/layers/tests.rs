use super::*;

const ROOT: &str = "\
//! | Module | Job |
//! |---|---|
//! | `low` | the lower layer |
//! | [`high`] | the higher layer |
pub mod high;
mod low;
pub use crate::high::Thing;
";
const UPWARD: &str = "`low` imports `high`, which is listed after it";
const NO_FAULTS: [&str; 0] = [];

/// The faults of a crate with these files. Its root is `ROOT`, unless they include another.
fn faults(files: &[(&str, &str)]) -> Vec<String> {
    let files = [("lib.rs", ROOT)].iter().chain(files).map(|&(file, text)| (file.into(), text.into()));
    faults_of(&files.collect()).unwrap().iter().map(Fault::to_string).collect()
}

#[test]
fn a_module_may_import_itself_and_those_before_it() {
    let high = "use crate::low::A; use super::{high, low}; pub(crate) fn f() {} pub(super) struct B;";
    let inner = "use super::*; use super::high; pub(in crate::low) struct C;";
    assert_eq!(faults(&[("high.rs", high), ("low/inner.rs", inner)]), NO_FAULTS);
}

#[test]
fn every_form_of_upward_path_is_found() {
    for (file, code) in [
        ("low.rs", "use crate::high::Thing;"),
        ("low.rs", "use crate::{low::{a, b}, high::{self, Thing}};"),
        ("low.rs", "use crate::{{high as other}};"),
        ("low.rs", "use {std::fmt, crate::r#high};"),
        ("low.rs", "fn f() -> Vec<u8> { vec![crate::high::f()] }"),
        ("low.rs", "fn f() { crate::low::g::<crate::high::Thing>() }"),
        ("low.rs", "macro_rules! m { () => { $crate::high::f() } }"),
        ("low.rs", "#[derive(crate::high::Trait)] struct A;"),
        ("low.rs", "use self::super::high;"),
        ("low.rs", "mod inner { use super::super::high; }"),
        ("low/mod.rs", "use super::high;"),
        ("low/a/b.rs", "use super::super::super::high;"),
        ("low/a.rs", "use super::{b, super::high};"),
    ] {
        assert_eq!(faults(&[(file, &format!("\n{code}"))]), [format!("{file}:2: {UPWARD}")], "{code}");
    }
}

#[test]
fn a_fault_in_a_group_has_its_own_line() {
    assert_eq!(faults(&[("low.rs", "use crate::{\nlow,\nhigh,\n};")]), [format!("low.rs:3: {UPWARD}")]);
}

#[test]
fn a_path_through_the_root_is_a_fault() {
    for (code, name) in [
        ("use crate::Thing;", "Thing"),
        ("use crate::{low, Thing};", "Thing"),
        ("fn f() { super::Thing::new(); }", "Thing"),
        ("use super::*;", "*"),
        ("use crate as root;", "self"),
        ("use crate::{self as root};", "self"),
    ] {
        let fault =
            format!("`high` imports `{name}` through the crate root; name the module that defines it");
        assert_eq!(faults(&[("high.rs", code)]), [format!("high.rs:1: {fault}")], "{code}");
    }
}

#[test]
fn comments_and_strings_are_exempt() {
    let code =
        "//! [`crate::Thing`]\n/// [`crate::high`]\nconst A: &str = \"crate::high\"; /* crate::high */";
    assert_eq!(faults(&[("low.rs", code)]), NO_FAULTS);
}

#[test]
fn unit_tests_are_exempt() {
    let upward = "use crate::high;";
    let root = format!("{ROOT}#[cfg(test)] mod harness;");
    let low = "#[cfg(test)] mod a { use crate::high; }
        #[cfg(all(unix, test))] #[allow(unused)] pub(crate) mod b { use crate::Thing; }
        #[cfg(test)] mod rig;";
    let files = ["low/rig.rs", "low/rig/part.rs", "low/tests.rs", "harness.rs"].map(|file| (file, upward));
    assert_eq!(faults(&[&[("lib.rs", root.as_str()), ("low.rs", low)], &files[..]].concat()), NO_FAULTS);
}

#[test]
fn code_beside_unit_tests_is_not_exempt() {
    for code in [
        "#[cfg(test)] mod tests {} mod a { use crate::high; }",
        "#[cfg(test)] use std::fmt; mod a { use crate::high; }",
        "#[cfg(test)] fn f() {} mod a { use crate::high; }",
        "#[cfg(not(test))] mod a { use crate::high; }",
        "#[cfg(any(test, unix))] mod a { use crate::high; }",
    ] {
        assert_eq!(faults(&[("low.rs", code)]), [format!("low.rs:1: {UPWARD}")], "{code}");
    }
}

#[test]
fn the_table_lists_each_module_once() {
    let root = "//! | `a` | x |\n//! | `gone` | x |\n//! | `a` | x |\nmod a;\nmod unlisted {}";
    assert_eq!(
        faults(&[("lib.rs", root)]),
        [
            "lib.rs:2: the table lists `gone`, but the crate has no such module",
            "lib.rs:3: the table lists `a` twice",
            "lib.rs:5: `unlisted` is missing from the table of modules",
        ]
    );
}

#[test]
fn a_module_inside_the_root_file_of_a_program_is_checked() {
    let root = ROOT.replace("mod low;", "mod low { use super::high; }");
    let faults = faults_of(&Files::from([("main.rs".into(), root)])).unwrap();
    assert_eq!(faults.iter().map(Fault::to_string).collect::<Vec<_>>(), [format!("main.rs:6: {UPWARD}")]);
}

#[test]
fn a_file_that_is_not_rust_is_an_error() {
    let files = Files::from([("lib.rs".into(), "\nfn f() {".into())]);
    assert_eq!(format!("{:#}", faults_of(&files).err().unwrap()), "in lib.rs: line 2 is not valid Rust");
}
