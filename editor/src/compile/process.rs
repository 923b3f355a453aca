//! Runs one program, with no shell, and gives what it prints line by line.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;
use std::process::{Child, ExitStatus, Stdio};
use std::sync::mpsc::{RecvTimeoutError, sync_channel};
use std::time::{Duration, Instant};

use transom_interop::game::compile::Command;
use transom_jobs::{Job, Progress};

/// A longer line is broken there.
const MAX_LINE_BYTES: usize = 2000;
const POLL: Duration = Duration::from_millis(20);
/// A process that a tool has started may keep the pipe open after the tool has ended.
const LAST_OUTPUT: Duration = Duration::from_millis(500);
/// A game that ends this soon has not started.
const STARTING: Duration = Duration::from_millis(700);

/// Ends the program however its run ends.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

fn spawn(command: &Command, output: Stdio, errors: Stdio) -> io::Result<Child> {
    let mut process = std::process::Command::new(&command.program);
    process.args(&command.arguments).current_dir(&command.folder);
    process.stdin(Stdio::null()).stdout(output).stderr(errors).spawn()
}

/// None if it was stopped.
pub(super) fn run(
    command: &Command,
    progress: &Progress,
    on_line: &mut dyn FnMut(String),
) -> io::Result<Option<ExitStatus>> {
    // One pipe for both streams keeps their lines in order.
    let (reader, writer) = io::pipe()?;
    let mut running = Running(spawn(command, writer.try_clone()?.into(), writer.into())?);
    let (sender, lines) = sync_channel(256);
    Job::spawn("compiler output", move |_| lines_of(reader).all(|line| sender.send(line).is_ok())).detach();
    let mut ended: Option<(ExitStatus, Instant)> = None;
    while !progress.is_cancelled() {
        let received = lines.recv_timeout(POLL).map(&mut *on_line);
        if ended.is_none() {
            ended = running.0.try_wait()?.map(|status| (status, Instant::now()));
        }
        match (received, ended) {
            (Err(RecvTimeoutError::Disconnected), Some((status, _))) => return Ok(Some(status)),
            (Err(RecvTimeoutError::Timeout), Some((status, at))) if at.elapsed() > LAST_OUTPUT => {
                return Ok(Some(status));
            }
            (Err(RecvTimeoutError::Disconnected), None) => std::thread::sleep(POLL / 4),
            _ => {}
        }
    }
    Ok(None)
}

/// Leaves it running, with its output in `log`. Gives its status if it ends at once.
pub(super) fn launch(command: &Command, log: &Path) -> io::Result<Option<ExitStatus>> {
    let log = File::create(log)?;
    let (mut child, started) = (spawn(command, log.try_clone()?.into(), log.into())?, Instant::now());
    while started.elapsed() < STARTING {
        if let Some(status) = child.try_wait()? {
            return Ok(Some(status));
        }
        std::thread::sleep(POLL);
    }
    Job::spawn("game", move |_| child.wait()).detach();
    Ok(None)
}

/// As a terminal would leave them: without colours, and with only the last state of a progress meter.
pub(super) fn lines_of(stream: impl Read) -> impl Iterator<Item = String> {
    let mut bytes = BufReader::new(stream).bytes().map_while(Result::ok).peekable();
    let read = move || {
        bytes.peek()?;
        let mut line = Vec::new();
        while let Some(byte) = bytes.next_if(|_| line.len() < MAX_LINE_BYTES) {
            match byte {
                b'\n' => break,
                b'\r' if bytes.peek().is_some_and(|next| *next != b'\n') => line.clear(),
                0x1b => while bytes.next().is_some_and(|byte| !byte.is_ascii_alphabetic()) {},
                0x08 => line.truncate(line.len().saturating_sub(1)),
                b'\t' => line.push(b' '),
                _ => line.push(byte),
            }
        }
        Some(String::from_utf8_lossy(&line).trim_end().replace(char::is_control, ""))
    };
    std::iter::from_fn(read).filter(|line| !line.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_lose_their_colours_and_meters_and_are_bounded() {
        let stream = [&b"\x1b[33mWARNING:\x1b[0m a\r\n\n10%\r20%\rdone\xff\n"[..], &[b'x'; 2001]].concat();
        let stream = ["9%\x08\x08".repeat(2000).as_bytes(), &stream].concat();
        let lines = Vec::from_iter(lines_of(&stream[..]));
        assert_eq!(lines, ["WARNING: a", "done\u{fffd}", &"x".repeat(2000), "x"]);
    }
}
