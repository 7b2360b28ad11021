use std::collections::BTreeSet;

use zip::ZipArchive;

use super::*;

fn package(files: &[&str]) -> Package {
    Package(files.iter().map(|file| (format!("{FOLDER}/{file}"), b"text".to_vec())).collect())
}

#[test]
fn the_asset_library_finds_no_top_folder_to_strip() {
    let zip = ZipArchive::new(Cursor::new(package(&["kcc.gdextension"]).zip().unwrap())).unwrap();
    assert_eq!(
        BTreeSet::from_iter(zip.file_names()),
        ["KCC_README.txt", "addons/kcc/kcc.gdextension"].into()
    );
}

#[test]
fn a_named_platform_needs_a_real_library_and_the_others_are_dropped() {
    let mut package = package(&["LICENSE", "bin/kcc_godot.dll", "bin/libkcc_godot.so"]);
    let mut fault = |platform| format!("{:#}", package.keep_only(&[platform]).unwrap_err());
    assert!(fault(Platform::WINDOWS).contains("kcc_godot.dll is not fit for release: it is not a library"));
    assert!(fault(Platform::LINUX).contains("libkcc_godot.so is missing"));
    assert_eq!(Vec::from_iter(package.0.keys()), ["addons/kcc/LICENSE"]);
}
