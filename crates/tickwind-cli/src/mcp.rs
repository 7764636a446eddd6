//! `tickwind mcp`.

use anyhow::Result;
use std::path::PathBuf;
use tickwind_mcp::Server;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    choice: crate::game::Choice,
    /// The file that was given to a server's --inspect [default: the server of `tickwind dev` for this game]
    #[arg(long, value_name = "FILE", conflicts_with_all = ["package", "example"])]
    inspect: Option<PathBuf>,
}

pub fn run(args: &Args) -> Result<()> {
    tickwind_mcp::run(match &args.inspect {
        Some(file) => Server::at(file.clone()),
        None => args.choice.with(|project| Ok(Server::of_dev(&project.dev_folder())))?,
    })
}
