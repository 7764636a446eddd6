//! Running other programs, with failures that say which.

use anyhow::{Context, Result, ensure};
use std::io::{BufRead, BufReader, IsTerminal};
use std::process::{Command, Stdio};

/// Ways to run a command.
pub trait Run {
    /// Runs it with its output shown.
    fn run(&mut self) -> Result<()>;

    /// Runs it and gives what it printed.
    fn read(&mut self) -> Result<String>;

    /// Runs it in silence, and says whether it started and succeeded.
    fn works(&mut self) -> bool;
}

impl Run for Command {
    fn run(&mut self) -> Result<()> {
        let status = self.status().with_context(|| cannot_start(self))?;
        ensure!(status.success(), "`{}` failed ({status})", describe(self));
        Ok(())
    }

    fn read(&mut self) -> Result<String> {
        let output = self.stderr(Stdio::inherit()).output().with_context(|| cannot_start(self))?;
        ensure!(output.status.success(), "`{}` failed ({})", describe(self), output.status);
        Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
    }

    fn works(&mut self) -> bool {
        self.output().is_ok_and(|output| output.status.success())
    }
}

/// What the compiler said of a build that failed, from its first error on, as plain text.
#[derive(Debug)]
pub(crate) struct CompileError {
    pub text: String,
    /// Whether the terminal has it already.
    pub was_shown: bool,
}

impl std::fmt::Display for CompileError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("the game does not compile")?;
        if self.was_shown { Ok(()) } else { write!(f, ":\n{}", self.text) }
    }
}

impl std::error::Error for CompileError {}

/// Runs cargo and shows its progress, and its warnings and errors if asked. It fails with a
/// [`CompileError`].
pub(crate) fn run_compiler(cargo: &mut Command, shows_diagnostics: bool) -> Result<()> {
    cargo.args(std::io::stderr().is_terminal().then_some("--color=always"));
    let mut child = cargo.stderr(Stdio::piped()).spawn().with_context(|| cannot_start(cargo))?;
    let mut text = String::new();
    for line in BufReader::new(child.stderr.take().context("cargo has no output")?).lines() {
        let line = line?;
        let plain = anstream::adapter::strip_str(&line).to_string();
        let is_progress = plain.trim_start().starts_with("Compiling ");
        if is_progress || shows_diagnostics {
            eprintln!("{line}");
        }
        if !is_progress && (plain.starts_with("error") || !text.is_empty()) {
            text += &(plain + "\n");
        }
    }
    ensure!(child.wait()?.success(), CompileError { text, was_shown: shows_diagnostics });
    Ok(())
}

fn cannot_start(command: &Command) -> String {
    let program = command.get_program();
    let is_rust = ["cargo", "rustc"].iter().any(|tool| program == *tool);
    let advice = if is_rust { " (install Rust from https://rustup.rs)" } else { "" };
    format!("cannot start {}{advice}", program.display())
}

fn describe(command: &Command) -> String {
    let words = std::iter::once(command.get_program()).chain(command.get_args());
    let words = words.map(|word| word.to_string_lossy());
    words.filter(|word| !word.starts_with("--config=")).collect::<Vec<_>>().join(" ")
}
