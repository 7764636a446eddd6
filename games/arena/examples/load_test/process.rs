//! Copies of this program, and what Linux knows of their costs.

use crate::Outcome;
use crate::cases::Case;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

/// The variables that give a copy its role, by naming a case.
pub const SERVER_OF: &str = "LOAD_TEST_SERVER";
pub const BOTS_OF: &str = "LOAD_TEST_BOTS";

const LINUX_ONLY: &str = "the load test reads its costs from Linux's /proc";

/// A copy that stops when its standard input closes.
pub struct Copy(Child);

impl Copy {
    pub fn server(case: Case, arguments: &str) -> Outcome<Self> {
        let mut command = Command::new(std::env::current_exe()?);
        Self::start(command.env(SERVER_OF, case.name()).args(arguments.split(' ')))
    }

    /// The bots stand for other machines, so they take only the time that the server leaves idle.
    pub fn bots(case: Case, url: &str) -> Outcome<Self> {
        let mut command = Command::new("chrt");
        command.args(["--idle", "0"]).arg(std::env::current_exe()?);
        Self::start(command.env(BOTS_OF, case.name()).arg(url))
    }

    fn start(command: &mut Command) -> Outcome<Self> {
        let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        Ok(Self(child.map_err(|error| format!("cannot run {command:?}: {error}"))?))
    }

    /// Waits for the first line that it prints.
    pub fn first_line(&mut self) -> Outcome<String> {
        let mut lines = BufReader::new(self.0.stdout.take().ok_or("it has been read")?).lines();
        Ok(lines.next().ok_or("a copy ended before it was ready")??)
    }

    pub fn id(&self) -> u32 {
        self.0.id()
    }

    pub fn stop(mut self) -> Outcome {
        if self.0.wait()?.success() { Ok(()) } else { Err("a copy has failed".into()) }
    }
}

/// Over all of a process's threads.
pub fn cpu_seconds(process: u32) -> Outcome<f64> {
    // In user and in system mode, in hundredths of a second.
    let status = std::fs::read_to_string(format!("/proc/{process}/stat")).or(Err(LINUX_ONLY))?;
    let times = status.rsplit_once(')').ok_or(LINUX_ONLY)?.1.split_whitespace().skip(11).take(2);
    times.map(|time| Ok(time.parse::<f64>()? / 100.0)).sum()
}

/// How long a virtual machine's cores have waited for its host, which lengthens ticks at random.
pub fn stolen_seconds() -> Outcome<f64> {
    let totals = std::fs::read_to_string("/proc/stat")?;
    Ok(totals.split_whitespace().nth(8).ok_or(LINUX_ONLY)?.parse::<f64>()? / 100.0)
}

pub fn peak_megabytes(process: u32) -> Outcome<f64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status"))?;
    let kibibytes = status.split_once("VmHWM:").and_then(|it| it.1.split_whitespace().next());
    Ok(kibibytes.ok_or(LINUX_ONLY)?.parse::<f64>()? * 1024.0 / 1e6)
}
