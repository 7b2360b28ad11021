//! Child processes that run together under one time limit.

use std::io::{self, BufRead, BufReader, PipeReader};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};

use crate::transcript::Transcript;

const POLL_INTERVAL: Duration = Duration::from_millis(20);
/// How long the others get to say what they saw, once one process has failed.
const GRACE: Duration = Duration::from_secs(2);
/// An error logged on every tick of an unthrottled run would fill the memory within the time limit.
const MAX_LINES: usize = 200_000;
/// The first lines of a failure name its cause, and the last ones sum it up.
const SHOWN_AT_EACH_END: usize = 150;

/// When the processes' output is shown.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Echo {
    /// As it comes.
    Live,
    /// Afterwards, if the run failed.
    OnFailure,
}

/// A member's index and a line that it printed, or `None` at the end of its output.
type Event = (usize, Option<String>);

struct Member {
    child: Child,
    transcript: Transcript,
    output_ended: bool,
}

impl Member {
    fn has_ended(&self) -> bool {
        self.output_ended && self.transcript.status.is_some()
    }

    fn has_failed(&self) -> bool {
        self.transcript.status.is_some_and(|status| !status.success())
    }
}

impl Drop for Member {
    fn drop(&mut self) {
        // Both fail only if the child is gone already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Running processes and what they have printed. None of them outlives the group.
pub struct Group {
    members: Vec<Member>,
    sender: SyncSender<Event>,
    events: Receiver<Event>,
    /// Every member's lines in order of arrival, each with its member's name.
    output: Vec<String>,
    echo: Echo,
    began: Instant,
    time_limit: Duration,
}

impl Group {
    /// Runs `task` with a new group, and then stops whatever still runs.
    pub fn run<T>(time_limit: Duration, echo: Echo, task: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let (sender, events) = mpsc::sync_channel(1024);
        let (members, output, began) = (Vec::new(), Vec::new(), Instant::now());
        let mut group = Self { members, sender, events, output, echo, began, time_limit };
        let result = task(&mut group);
        if result.is_err() && echo == Echo::OnFailure {
            group.show_output();
        }
        result
    }

    /// Runs one process to its end and lets `judge` read what it printed.
    pub fn run_one<T>(
        command: Command,
        time_limit: Duration,
        echo: Echo,
        judge: impl FnOnce(&Transcript) -> Result<T>,
    ) -> Result<T> {
        Self::run(time_limit, echo, |group| {
            group.start("", command)?;
            judge(group.finish()?[0])
        })
    }

    /// Starts a process. Its output is shown with `name` in front, unless that is empty.
    pub fn start(&mut self, name: &str, mut command: Command) -> Result<()> {
        // One pipe for both streams keeps errors in order with the lines around them.
        let (reader, writer) = io::pipe()?;
        command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
        let child =
            command.spawn().with_context(|| format!("cannot run {}", command.get_program().display()))?;
        let (index, sender) = (self.members.len(), self.sender.clone());
        self.members.push(Member { child, transcript: Transcript::new(name), output_ended: false });
        thread::spawn(move || forward_lines(reader, index, &sender));
        Ok(())
    }

    /// Waits until the process `name` has printed a line that starts with `prefix`, and returns the rest of it.
    pub fn wait_for_line(&mut self, name: &str, prefix: &str) -> Result<String> {
        let index = self.index_of(name)?;
        let waiting = || format!("waiting for the {name} to print `{prefix}`");
        loop {
            if let Some(rest) = self.members[index].transcript.line_after(prefix) {
                return Ok(rest.to_owned());
            }
            if let Some(ended) = self.members.iter().find(|member| member.has_ended() && member.has_failed())
            {
                ended.transcript.check_clean().with_context(waiting)?;
            }
            if self.members[index].has_ended() {
                bail!("the {name} ended without printing `{prefix}`");
            }
            self.poll().with_context(waiting)?;
        }
    }

    /// Waits for a server's line `listening port=N`.
    pub fn wait_for_port(&mut self, name: &str) -> Result<u16> {
        let port = self.wait_for_line(name, "listening port=")?;
        port.trim().parse().with_context(|| format!("the {name} printed `{port}` as its port"))
    }

    /// Waits until all have ended, or until one has failed and the rest have had a moment to follow.
    /// Those that failed come first, since they hold the cause.
    pub fn finish(&mut self) -> Result<Vec<&Transcript>> {
        let mut first_failure = None;
        while !self.members.iter().all(Member::has_ended) {
            self.poll()?;
            if self.members.iter().any(Member::has_failed)
                && first_failure.get_or_insert_with(Instant::now).elapsed() > GRACE
            {
                break;
            }
        }
        let mut members: Vec<_> = self.members.iter().collect();
        members.sort_by_key(|member| !member.has_failed());
        Ok(members.into_iter().map(|member| &member.transcript).collect())
    }

    /// Waits for the end, and checks that each process printed `PASS`, logged no error and exited 0.
    pub fn check_all_pass(&mut self) -> Result<()> {
        for transcript in self.finish()? {
            transcript.check_clean()?;
            transcript
                .line_after("PASS")
                .with_context(|| format!("the {} printed no PASS line", transcript.name))?;
        }
        Ok(())
    }

    /// Like [`Self::check_all_pass`], and no process may have logged a warning.
    pub fn check_all_pass_silently(&mut self) -> Result<()> {
        self.check_all_pass()?;
        self.members.iter().try_for_each(|member| member.transcript.check_silent())
    }

    /// What the process `name` has printed so far.
    pub fn transcript(&self, name: &str) -> Result<&Transcript> {
        Ok(&self.members[self.index_of(name)?].transcript)
    }

    fn index_of(&self, name: &str) -> Result<usize> {
        let index = self.members.iter().position(|member| member.transcript.name == name);
        index.with_context(|| format!("no process is named {name}"))
    }

    fn poll(&mut self) -> Result<()> {
        let first = self.events.recv_timeout(POLL_INTERVAL).ok();
        let events: Vec<_> = first.into_iter().chain(self.events.try_iter().take(1024)).collect();
        for (index, line) in events {
            match line {
                Some(line) => self.record(index, line),
                None => self.members[index].output_ended = true,
            }
        }
        for member in &mut self.members {
            member.transcript.status = member.child.try_wait()?;
        }
        if self.output.len() > MAX_LINES {
            bail!("stopped after printing over {MAX_LINES} lines");
        }
        if self.began.elapsed() > self.time_limit {
            bail!("still running after the time limit of {:?}", self.time_limit);
        }
        Ok(())
    }

    fn record(&mut self, index: usize, line: String) {
        let transcript = &mut self.members[index].transcript;
        let shown = match transcript.name.as_str() {
            "" => line.clone(),
            name => format!("[{name}] {line}"),
        };
        if self.echo == Echo::Live {
            println!("{shown}");
        }
        self.output.push(shown);
        transcript.lines.push(line);
    }

    fn show_output(&self) {
        let mut lines: Vec<_> = self.output.iter().map(String::as_str).collect();
        // Passing tests would bury the failing ones. The last stays, to show how far a hung run came.
        let last_pass = lines.iter().rposition(|line| line.starts_with("PASS "));
        let mut index = 0..;
        lines.retain(|line| index.next() == last_pass || !line.starts_with("PASS "));
        if lines.len() > 2 * SHOWN_AT_EACH_END {
            let middle = SHOWN_AT_EACH_END..lines.len() - SHOWN_AT_EACH_END;
            let failures: Vec<_> =
                lines[middle.clone()].iter().copied().filter(|l| l.starts_with("FAIL")).collect();
            lines.splice(middle, ["[...]"].into_iter().chain(failures).chain(["[...]"]));
        }
        println!("{}", lines.join("\n"));
    }
}

fn forward_lines(reader: PipeReader, index: usize, sender: &SyncSender<Event>) {
    let lines = BufReader::new(reader).split(b'\n').map_while(Result::ok);
    let lines = lines.map(|bytes| Some(String::from_utf8_lossy(&bytes).trim_end().to_owned()));
    // Sending fails once the group is gone, and then nobody wants the rest.
    let _ = lines.chain([None]).try_for_each(|line| sender.send((index, line)));
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    const AMPLE: Duration = Duration::from_secs(30);

    fn shell(script: &str) -> Command {
        let mut command = Command::new("sh");
        command.args(["-c", script]);
        command
    }

    /// Why a server and a client, given as shell scripts, do not pass.
    fn failure(server: &str, client: &str) -> Option<String> {
        let result = Group::run(AMPLE, Echo::OnFailure, |group| {
            group.start("server", shell(server))?;
            assert_eq!(group.wait_for_port("server")?, 7);
            group.start("client", shell(client))?;
            group.check_all_pass()
        });
        result.err().map(|error| format!("{error:#}"))
    }

    #[test]
    fn every_peer_must_pass_cleanly() {
        let server = "echo listening port=7; echo PASS";
        assert_eq!(failure(server, "echo PASS"), None);
        assert_eq!(failure(server, "echo hello").unwrap(), "the client printed no PASS line");
        assert!(failure(server, "echo PASS; exit 4").unwrap().contains("exit status: 4"));
        assert!(failure(server, "echo PASS; echo 'ERROR: oops' >&2").unwrap().contains("oops"));
        assert!(
            failure("echo PASS", "echo PASS").unwrap().contains("ended without printing `listening port=`")
        );
    }

    #[test]
    fn a_failed_client_is_blamed_without_waiting_for_the_server() {
        let failure = failure("echo listening port=7; exec sleep 60", "exit 1").unwrap();
        assert!(failure.starts_with("the client"), "{failure}");
    }

    #[test]
    fn a_hung_process_is_stopped() {
        let mut id = String::new();
        let result = Group::run(Duration::from_secs(2), Echo::OnFailure, |group| {
            group.start("sleeper", shell("echo id=$$; exec sleep 60"))?;
            id = group.wait_for_line("sleeper", "id=")?;
            group.finish().map(drop)
        });
        assert_eq!(result.unwrap_err().to_string(), "still running after the time limit of 2s");
        assert!(!shell(&format!("kill -0 {id}")).output().unwrap().status.success());
    }

    #[test]
    fn endless_output_is_stopped() {
        let result = Group::run_one(Command::new("yes"), AMPLE, Echo::OnFailure, |_| Ok(()));
        assert!(result.unwrap_err().to_string().starts_with("stopped after printing"));
    }
}
