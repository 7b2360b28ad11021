//! Building `jolt.cpp` with Jolt, when a row first needs it.
//!
//! The crate `joltc-sys` only supplies the source. Its own build has Jolt's profiler on, and needs CMake and libclang.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

const SOURCE: &str = include_str!("jolt.cpp");
const MANIFEST: &str = r#"
    package = { name = "jolt-source", edition = "2024" }
    lib = { path = "none.rs" }
    dependencies = { joltc-sys = "=0.3.1" }
    workspace = {}
"#;
/// Those of Jolt's Distribution build. One unit for the whole program stands in for its link-time optimisation.
const FLAGS: &str =
    "-std=c++17 -O3 -DNDEBUG -fwhole-program -fno-rtti -fno-exceptions -ffp-contract=off -pthread -w";
const PROCESSOR_FLAGS: &str =
    if cfg!(target_arch = "x86_64") { "-mavx2 -mbmi -mpopcnt -mlzcnt -mf16c -mfma" } else { "" };
/// The rigid-body character, whose private names clash with another file's.
const LEFT_OUT: &str = "Character.cpp";

/// The path of the built program.
pub fn program() -> PathBuf {
    let mut hasher = DefaultHasher::new();
    (SOURCE, MANIFEST, FLAGS, PROCESSOR_FLAGS).hash(&mut hasher);
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("jolt");
    let program = folder.join(format!("crowd-{:x}", hasher.finish()));
    if !program.exists() {
        eprintln!("Building Jolt, once.");
        build(&folder, &program);
    }
    program
}

fn build(folder: &Path, program: &Path) {
    fs::create_dir_all(folder).unwrap();
    fs::write(folder.join("Cargo.toml"), MANIFEST).unwrap();
    run(Command::new(env!("CARGO"))
        .args(["vendor", "--quiet", "--respect-source-config"])
        .current_dir(folder));

    let jolt = folder.join("vendor/joltc-sys/JoltC/JoltPhysics");
    let includes =
        sources(&jolt.join("Jolt")).into_iter().map(|file| format!("#include \"{}\"\n", file.display()));
    fs::write(folder.join("all.cpp"), includes.collect::<String>() + SOURCE).unwrap();
    let mut compiler = Command::new(std::env::var_os("CXX").unwrap_or("c++".into()));
    compiler.args(FLAGS.split_whitespace()).args(PROCESSOR_FLAGS.split_whitespace());
    run(compiler.arg("-I").arg(jolt).arg(folder.join("all.cpp")).arg("-o").arg(program));
}

fn sources(path: &Path) -> Vec<PathBuf> {
    let Ok(entries) = path.read_dir() else {
        let is_source = path.extension().is_some_and(|it| it == "cpp") && !path.ends_with(LEFT_OUT);
        return Vec::from_iter(is_source.then(|| path.to_owned()));
    };
    let mut found: Vec<_> = entries.flat_map(|entry| sources(&entry.unwrap().path())).collect();
    found.sort();
    found
}

fn run(command: &mut Command) {
    let status = command.stdout(Stdio::null()).status();
    assert!(status.as_ref().is_ok_and(|status| status.success()), "{command:?} has failed: {status:?}");
}
