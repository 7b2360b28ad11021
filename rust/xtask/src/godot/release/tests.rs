//! The download, against a server on loopback.

use std::io::{BufRead, BufReader, Cursor, Write};
use std::net::{TcpListener, TcpStream};
use std::thread;

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::*;

const EDITOR: &str = "the editor's bytes";

/// What the server offers.
struct Release {
    asset: Asset,
    sums: String,
    archive: Vec<u8>,
    /// The length that it announces for the archive.
    announced: usize,
}

impl Release {
    fn intact() -> Self {
        Self::of(Asset::for_platform("linux", "x86_64").unwrap())
    }

    fn of(asset: Asset) -> Self {
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        zip.start_file(&asset.file, SimpleFileOptions::default().unix_permissions(0o755)).unwrap();
        zip.write_all(EDITOR.as_bytes()).unwrap();
        zip.start_file("other", SimpleFileOptions::default()).unwrap();
        let archive = zip.finish().unwrap().into_inner();
        let (name, sum) = (&asset.archive, Sha512::digest(&archive));
        let sums = format!("{:x}  {name}.sig\n{sum:x}  {name}\n", Sha512::digest("another file"));
        Self { asset, sums, announced: archive.len(), archive }
    }

    /// Serves this release for the length of one installation.
    fn install_into(&self, folder: &Path) -> Result<PathBuf> {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        thread::scope(|scope| {
            scope.spawn(|| while self.answer(&listener.accept().unwrap().0) {});
            let direct = || {
                let mut curl = curl();
                curl.args(["--noproxy", "*", "--max-time", "30"]);
                curl
            };
            let result = install(&direct, &format!("http://{address}"), &self.asset, folder);
            drop(TcpStream::connect(address).unwrap());
            result
        })
    }

    /// Returns false for a connection without a request, which stops the server.
    fn answer(&self, mut stream: &TcpStream) -> bool {
        let head: Vec<_> =
            BufReader::new(stream).lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
        let Some(request) = head.first() else { return false };
        let (status, length, body) = match request.split(' ').nth(1).unwrap().trim_start_matches('/') {
            SUMS => ("200 OK", self.sums.len(), self.sums.as_bytes()),
            file if file == self.asset.archive => ("200 OK", self.announced, &self.archive[..]),
            _ => ("404 Not Found", 0, &[][..]),
        };
        write!(stream, "HTTP/1.1 {status}\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n").unwrap();
        stream.write_all(body).unwrap();
        true
    }

    /// Asserts that the release is refused for `reason`, leaves nothing behind and does not block a retry.
    fn assert_refused(&self, reason: &str) {
        let cache = tempfile::tempdir().unwrap();
        let folder = cache.path().join("godot");
        let error = format!("{:#}", self.install_into(&folder).unwrap_err());
        assert!(error.contains(reason), "{error}");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
        assert_eq!(fs::read_to_string(Self::intact().install_into(&folder).unwrap()).unwrap(), EDITOR);
    }
}

#[test]
fn a_good_sum_installs_the_editor_once() {
    let cache = tempfile::tempdir().unwrap();
    let folder = cache.path().join("godot");
    let editor = Release::intact().install_into(&folder).unwrap();
    assert_eq!(fs::read_to_string(&editor).unwrap(), EDITOR);
    assert!(cfg!(windows) || which::which(&editor).is_ok(), "the editor is not executable");

    let gone = Release { sums: String::new(), archive: Vec::new(), announced: 0, ..Release::intact() };
    assert_eq!(gone.install_into(&folder).unwrap(), editor);
}

#[test]
fn of_the_templates_only_the_wanted_one_is_kept() {
    let cache = tempfile::tempdir().unwrap();
    let folder = cache.path().join("template");
    let release = Release::of(Asset::template(VERSION, "linux_release.x86_64"));
    assert_eq!(fs::read_to_string(release.install_into(&folder).unwrap()).unwrap(), EDITOR);
    assert!(!folder.join("other").exists());
}

#[test]
fn a_bad_sum_is_refused() {
    let sums = format!("{:x}  {}\n", Sha512::digest("other bytes"), Release::intact().asset.archive);
    Release { sums, ..Release::intact() }.assert_refused("does not match SHA512-SUMS.txt");
}

#[test]
fn a_missing_entry_is_refused() {
    let mut release = Release::intact();
    release.sums = release.sums.lines().next().unwrap().to_owned();
    release.assert_refused("SHA512-SUMS.txt has no entry for Godot_v4.6.3-stable_linux.x86_64.zip");
}

#[test]
fn a_truncated_download_is_refused() {
    let mut release = Release::intact();
    release.archive.truncate(release.announced / 2);
    release.assert_refused("cannot download");

    release.announced = release.archive.len();
    release.assert_refused("does not match");
}
