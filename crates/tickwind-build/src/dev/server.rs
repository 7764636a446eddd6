//! The game's server, as a child process.

use anyhow::{Context, Result, bail};
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread;
use std::time::{Duration, Instant};

/// How long a server has to save and stop before it is killed.
const STOP_TIME: Duration = Duration::from_secs(10);
const STOP_POLL: Duration = Duration::from_millis(10);

/// It stops when its input closes, and so also when this process ends, however that happens.
pub(super) struct Server(Child);

impl Server {
    /// Gives its URL, once it is listening.
    pub fn start(serve: &mut Command) -> Result<(Self, String)> {
        let child = serve.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut server = Self(child.context("cannot start the server")?);
        let mut lines =
            BufReader::new(server.0.stdout.take().context("the server has no output")?).lines();
        while let Some(Ok(line)) = lines.next() {
            if line.starts_with("http://") || line.starts_with("https://") {
                let echo = |line: std::io::Result<_>| {
                    _ = writeln!(std::io::stdout(), "{}", line.unwrap_or_default())
                };
                thread::spawn(move || lines.for_each(echo));
                return Ok((server, line));
            }
            println!("{line}");
        }
        bail!("the server did not start ({})", server.stop()?)
    }

    /// How it ended, if it has.
    pub fn exit_status(&mut self) -> std::io::Result<Option<ExitStatus>> {
        self.0.try_wait()
    }

    fn stop(&mut self) -> std::io::Result<ExitStatus> {
        drop(self.0.stdin.take());
        let asked_at = Instant::now();
        while self.0.try_wait()?.is_none() && asked_at.elapsed() < STOP_TIME {
            thread::sleep(STOP_POLL);
        }
        _ = self.0.kill();
        self.0.wait()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.stop();
    }
}
