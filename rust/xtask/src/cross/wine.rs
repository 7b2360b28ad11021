//! Runs programs for Windows, in a Wine prefix of our own.

use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::tools::{MINGW, WINE};
use crate::cache;
use crate::workspace::output_of;

/// Rust seeds its hash maps with this function of `bcryptprimitives.dll`, which Wine 8 lacks.
const PROCESS_PRNG: &str = "char SystemFunction036(void *, int);
int ProcessPrng(void *bytes, int count) { return SystemFunction036(bytes, count); }";

/// A `wine` command.
pub fn command() -> Result<Command> {
    let mut command = Command::new(WINE.find()?);
    command.envs(environment()?);
    Ok(command)
}

/// Builds C code for Windows: a DLL if `output` is named as one, and otherwise a program.
pub fn compile(code: &str, output: &Path) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let source = scratch.path().join("code.c");
    fs::write(&source, code)?;
    let shared = output.extension().is_some_and(|extension| extension == "dll").then_some("-shared");
    output_of(Command::new(MINGW.find()?).args(shared).arg(source).arg("-o").arg(output)).map(drop)
}

/// The variables that select the prefix, which is made now if it is not in the cache.
pub(super) fn environment() -> Result<[(&'static str, OsString); 3]> {
    let (wine, prefix) = (WINE.find()?, cache::folder("wine")?);
    // Without the overrides, Wine offers to download .NET and a browser.
    let environment = [
        ("WINEPREFIX", prefix.clone().into()),
        ("WINEDEBUG", "-all".into()),
        ("WINEDLLOVERRIDES", "mscoree,mshtml=".into()),
    ];
    cache::fill_once(&prefix, || {
        output_of(Command::new(wine).args(["wineboot", "--init"]).envs(environment.clone()))?;
        let library = prefix.join("drive_c/windows/system32/bcryptprimitives.dll");
        if library.exists() { Ok(()) } else { compile(PROCESS_PRNG, &library) }
    })?;
    Ok(environment)
}
