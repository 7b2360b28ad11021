//! Reads what a built library exports and needs, so that one for any platform can be checked on this one.

#[cfg(test)]
mod tests;

use anyhow::{Context, Result, bail, ensure};
use object::read::macho::{FatArch, MachOFatFile32};
use object::{Architecture, BinaryFormat, File, FileKind, Object};

use crate::platform::{Platform, System};

/// The function that Godot calls first.
pub const ENTRY_POINT: &str = "gdext_rust_init";
/// The oldest glibc that a released library runs on, which is that of Debian 10 and RHEL 8.
pub const GLIBC: [u32; 2] = [2, 28];

/// The functions of C's maths library whose last bit differs between systems, less the `f` of single precision.
const INEXACT_MATHS: [&str; 28] = [
    "acos", "acosh", "asin", "asinh", "atan", "atan2", "atanh", "cbrt", "cos", "cosh", "erf", "erfc", "exp",
    "exp10", "exp2", "expm1", "hypot", "lgamma", "log", "log10", "log1p", "log2", "pow", "sin", "sincos",
    "sinh", "tan", "tanh",
];
/// How the names begin of the DLLs that come with a compiler and not with Windows.
const COMPILER_DLLS: [&str; 4] = ["vcruntime", "msvcp", "libgcc", "libwinpthread"];

/// Checks that Godot could load the library, and that it would give the same bits as the others.
pub fn check(platform: Platform, bytes: &[u8]) -> Result<()> {
    for file in parts(bytes)? {
        let format = match platform.system {
            System::Linux | System::Android => BinaryFormat::Elf,
            System::Windows => BinaryFormat::Pe,
            System::MacOs => BinaryFormat::MachO,
        };
        ensure!(
            file.format() == format && platform.processors().contains(&processor(&file)),
            "it is {:?} for {:?}, and no library for {platform}",
            file.format(),
            file.architecture()
        );
        let has_entry = file.exports()?.iter().any(|export| c_name(export.name()) == ENTRY_POINT);
        ensure!(has_entry, "it does not export {ENTRY_POINT}");

        let mut calls: Vec<_> = file.imports()?.iter().map(|import| c_name(import.name())).collect();
        calls.retain(|name| is_inexact(name));
        ensure!(
            calls.is_empty(),
            "it calls the system's {}, so it would give other bits on another system; use the libm crate",
            calls.join(", ")
        );
    }
    Ok(())
}

/// Checks that too, and that it runs on the machines of players and not only on the one that built it.
pub fn check_for_release(platform: Platform, bytes: &[u8]) -> Result<()> {
    check(platform, bytes)?;
    let files = parts(bytes)?;
    for wanted in platform.processors() {
        ensure!(files.iter().any(|file| processor(file) == wanted), "it has no code for {wanted}");
    }
    for file in files {
        let newest = glibc_versions(&file)?.into_iter().max();
        if let Some([major, minor]) = newest.filter(|&version| version > GLIBC) {
            bail!("it needs glibc {major}.{minor}, which is newer than {}.{}", GLIBC[0], GLIBC[1]);
        }
        for import in file.imports()? {
            let name = String::from_utf8_lossy(import.library()).to_lowercase();
            let is_extra = platform.system == System::Windows
                && COMPILER_DLLS.iter().any(|start| name.starts_with(start));
            ensure!(!is_extra, "it needs {name}, which is not part of Windows");
        }
    }
    Ok(())
}

/// A universal library has one for each processor.
fn parts(bytes: &[u8]) -> Result<Vec<File<'_>>> {
    let parse = || -> object::Result<_> {
        if FileKind::parse(bytes)? == FileKind::MachOFat32 {
            MachOFatFile32::parse(bytes)?.arches().iter().map(|part| File::parse(part.data(bytes)?)).collect()
        } else {
            Ok(vec![File::parse(bytes)?])
        }
    };
    parse().context("it is not a library")
}

fn processor(file: &File) -> &'static str {
    match file.architecture() {
        Architecture::X86_64 => "x86_64",
        Architecture::Aarch64 => "aarch64",
        _ => "another processor",
    }
}

/// Apple and Microsoft put underscores before some names.
fn c_name(symbol: &[u8]) -> &str {
    str::from_utf8(symbol).unwrap_or_default().trim_start_matches('_')
}

fn is_inexact(function: &str) -> bool {
    // Apple's `sincos` is `__sincos_stret`.
    let name = function.trim_end_matches("_stret");
    INEXACT_MATHS.iter().any(|known| matches!(name.strip_prefix(known), Some("" | "f")))
}

fn glibc_versions(file: &File) -> Result<Vec<[u32; 2]>> {
    let File::Elf64(elf) = file else { return Ok(Vec::new()) };
    let (sections, endian, data) = (elf.elf_section_table(), elf.endian(), elf.data());
    let Some((mut libraries, link)) = sections.gnu_verneed(endian, data)? else { return Ok(Vec::new()) };
    let strings = sections.strings(endian, data, link)?;
    let mut versions = Vec::new();
    while let Some((_, mut needs)) = libraries.next()? {
        while let Some(need) = needs.next()? {
            let name = str::from_utf8(need.name(endian, strings)?)?;
            let Some(number) = name.strip_prefix("GLIBC_") else { continue };
            let mut parts = number.split('.').map(str::parse);
            let (Some(Ok(major)), Some(Ok(minor))) = (parts.next(), parts.next()) else {
                bail!("it needs {name}, which only a recent glibc has");
            };
            versions.push([major, minor]);
        }
    }
    Ok(versions)
}
