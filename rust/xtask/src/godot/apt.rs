//! Downloads packages of another Debian suite with a private apt state: no root, and no change to the host.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::workspace::output_of;

const KEYRING: &str = "/usr/share/keyrings/debian-archive-keyring.gpg";

/// Downloads `packages` and all that they depend on into the empty folder `work`, and returns the files.
pub fn download(
    suite: &str,
    architecture: Option<&str>,
    packages: &[&str],
    work: &Path,
) -> Result<Vec<PathBuf>> {
    // Without release information, apt answers from its configuration and needs no updated lists.
    let format = "$(REPO_URI) $(RELEASE) $(COMPONENT)";
    let sources =
        output_of(Command::new("apt-get").args(["indextargets", "--no-release-info", "--format", format]))?;
    let mirror = pick_mirror(&sources).context("apt's sources name no Debian mirror")?;

    for folder in ["state/lists/partial", "cache/archives/partial", "empty"] {
        fs::create_dir_all(work.join(folder))?;
    }
    // An empty package database makes apt resolve every dependency, libc included.
    fs::write(work.join("status"), "")?;
    fs::write(work.join("sources.list"), format!("deb [signed-by={KEYRING}] {mirror} {suite} main\n"))?;
    fs::write(work.join("apt.conf"), configuration(work)?)?;

    let apt = || {
        let mut command = Command::new("apt-get");
        command.args(["-qq", "-c"]).arg(work.join("apt.conf"));
        if let Some(name) = architecture {
            command.args([
                "-o",
                &format!("APT::Architecture={name}"),
                "-o",
                &format!("APT::Architectures={name}"),
            ]);
        }
        command
    };
    output_of(apt().arg("update"))
        .with_context(|| format!("cannot read the package list of Debian {suite}"))?;
    output_of(apt().args(["install", "--download-only", "--no-install-recommends"]).args(packages))?;

    let mut archives = Vec::new();
    for entry in fs::read_dir(work.join("cache/archives"))? {
        archives.push(entry?.path());
    }
    archives.retain(|path| path.extension().is_some_and(|extension| extension == "deb"));
    archives.sort();
    Ok(archives)
}

/// Read after the host's configuration: its proxies stay, while its hooks, pins and state do not.
fn configuration(work: &Path) -> Result<String> {
    let user = output_of(Command::new("id").arg("-u").arg("-n")).unwrap_or_default();
    let (work, user) = (work.to_str().context("the cache's path is not UTF-8")?, user.trim());
    Ok(format!(
        r#"#clear APT::Update;
#clear APT::Default-Release;
#clear DPkg;
APT::Update::Error-Mode "any";
APT::Sandbox::User "{user}";
Acquire::Retries "3";
Acquire::Languages "none";
Debug::NoLocking "true";
Dir::Cache "{work}/cache";
Dir::Cache::archives "{work}/cache/archives";
Dir::State "{work}/state";
Dir::State::lists "{work}/state/lists";
Dir::State::status "{work}/status";
Dir::Etc::sourcelist "{work}/sources.list";
Dir::Etc::sourceparts "{work}/empty";
Dir::Etc::preferences "{work}/empty/preferences";
Dir::Etc::preferencesparts "{work}/empty";
"#
    ))
}

/// Picks Debian's own archive from lines of `URI SUITE COMPONENT`.
///
/// Vendors' repositories can look just like it, but only the real one also serves an `-updates` suite.
fn pick_mirror(sources: &str) -> Option<&str> {
    sources
        .lines()
        .filter_map(|line| match line.split(' ').collect::<Vec<_>>()[..] {
            [uri, suite, "main"] if !suite.ends_with("-security") && !uri.starts_with("cdrom:") => {
                Some((uri, suite))
            }
            _ => None,
        })
        .min_by_key(|(uri, suite)| (!suite.ends_with("-updates"), !uri.ends_with("/debian/")))
        .map(|(uri, _)| uri)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mirror_is_told_from_other_sources() {
        let others = "http://security.test/debian/ trixie-security main\n\
                      http://vendor.test/linux/debian/ trixie stable\n";
        assert_eq!(pick_mirror(others), None);

        let plain =
            format!("{others}http://vendor.test/ trixie main\nhttp://mirror.test/debian/ trixie main\n");
        assert_eq!(pick_mirror(&plain), Some("http://mirror.test/debian/"));

        let listed = "http://vendor.test/debian/ trixie main\nmirror+file:/etc/list/ trixie-updates main\n";
        assert_eq!(pick_mirror(listed), Some("mirror+file:/etc/list/"));
    }
}
