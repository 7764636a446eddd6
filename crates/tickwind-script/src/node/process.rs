//! What the package's own commands ask of the addon.

use super::workers;
use crate::api::take_game;
use crate::table::functions;
use std::path::Path;
use std::{fs, process::ExitCode};
use tickwind::binding::Runner;
use tickwind::prelude::Data;
use tickwind_mcp::Server;

functions! {
    FUNCTIONS: "process", _ = anything;

    /// Runs the game that has been described, as this command line says, and gives the exit code.
    fn run(words: Vec<String>) -> u8 {
        let words = words.into_iter().map(Into::into).collect();
        let code = take_game()?.hosted_by(Runner::new(workers::lend), words).run();
        workers::close();
        (0..=u8::MAX).find(|&it| ExitCode::from(it) == code).unwrap_or(1)
    }
    /// Waits for a job and does it. False once there will be no more.
    fn work() -> bool { workers::work() }
    /// How many jobs wait for a worker.
    fn wanted() -> u32 { workers::wanted() as u32 }
    /// Logs what a script has printed.
    fn print(text: String) { tracing::info!(event = "script", "{text}") }
    /// Logs what a script has thrown.
    fn fault(text: String) { tickwind_host::log::fault(&text) }
    /// Locks a file until the process ends. False if another has it.
    fn lock(path: String) -> bool {
        let file = fs::File::create(&path).map_err(|cause| format!("cannot make {path}: {cause}"))?;
        file.try_lock().map(|()| std::mem::forget(file)).is_ok()
    }
    /// Answers as an MCP server, for the `dev` that has this folder or else the server that wrote this file.
    fn mcp(path: String, is_dev: bool) {
        let server = if is_dev { Server::of_dev(Path::new(&path)) } else { Server::at(path.into()) };
        tickwind_mcp::run(server).map_err(|cause| format!("{cause:#}"))?
    }
}
