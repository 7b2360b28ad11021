use std::fs;
use std::process::Command;

use super::*;
use crate::workspace::output_of;

/// A library for this machine with one function.
fn library(name: &str, body: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let (source, output) = (folder.path().join("probe.rs"), folder.path().join("probe.bin"));
    fs::write(&source, format!("#[no_mangle] pub extern \"C\" fn {name}(x: f32) -> f32 {{ {body} }}"))
        .unwrap();
    output_of(Command::new("rustc").arg("--crate-type=cdylib").arg(source).arg("-o").arg(&output)).unwrap();
    fs::read(output).unwrap()
}

fn fault(result: Result<()>) -> String {
    format!("{:#}", result.unwrap_err())
}

#[test]
fn the_systems_trigonometry_is_found_and_exact_maths_is_allowed() {
    let host = Platform::host().unwrap();
    check(host, &library(ENTRY_POINT, "x.sqrt().floor() % x")).unwrap();
    assert!(fault(check(host, &library(ENTRY_POINT, "x.atan2(0.5)"))).contains("the system's atan2f,"));
    assert!(["sin", "sincosf_stret", "hypotf", "erf", "log2f"].into_iter().all(is_inexact));
    assert!(!["sinh_", "fmodf", "login", "exit"].into_iter().any(is_inexact));
}

#[test]
fn a_file_that_godot_could_not_load_is_refused() {
    let (host, bytes) = (Platform::host().unwrap(), library("other", "x"));
    assert!(fault(check(host, &bytes)).contains("does not export gdext_rust_init"));
    assert!(fault(check(host, b"version https://git-lfs")).contains("not a library"));
    for other in Platform::ALL.into_iter().filter(|other| *other != host && other.system != System::Android) {
        assert!(fault(check(other, &bytes)).contains(&format!("no library for {other}")));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_library_that_needs_a_recent_glibc_is_not_fit_for_release() {
    // This function came with glibc 2.30.
    let bytes = library(ENTRY_POINT, "extern \"C\" { fn gettid() -> i32; } x * unsafe { gettid() } as f32");
    assert!(fault(check_for_release(Platform::host().unwrap(), &bytes)).contains("newer than 2.28"));
}
