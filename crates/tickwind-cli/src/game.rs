//! `tickwind dev` and `tickwind build`.

use anyhow::Result;
use std::{ffi::OsString, path::PathBuf};
use tickwind_build::workspace::Workspace;
use tickwind_build::{Project, dev, dist};

#[derive(clap::Args)]
pub struct Choice {
    /// The game's package, in a workspace of several [default: the one in this folder]
    #[arg(short, long, value_name = "NAME")]
    package: Option<String>,
    /// Take this example of the package as the game
    #[arg(long, value_name = "NAME")]
    example: Option<String>,
}

impl Choice {
    pub fn with<T>(&self, work: impl FnOnce(&Project<'_>) -> Result<T>) -> Result<T> {
        work(&Project::find(&Workspace::find()?, self.package.as_deref(), self.example.as_deref())?)
    }
}

#[derive(clap::Args)]
pub struct Dev {
    #[command(flatten)]
    choice: Choice,
    /// Flags for the game's `serve`, such as --port 4001 or --lag 150ms
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    flags: Vec<OsString>,
}

#[derive(clap::Args)]
pub struct Build {
    #[command(flatten)]
    choice: Choice,
    /// The folder to write
    #[arg(long, value_name = "DIR", default_value = "dist")]
    out: PathBuf,
    /// Reuse what `dev` has built: a slower server and a larger download, much sooner
    #[arg(long)]
    quick: bool,
    /// Build the server for Linux: x86_64-unknown-linux-gnu or aarch64-unknown-linux-gnu [default: this system]
    #[arg(long, value_name = "TRIPLE")]
    target: Option<String>,
}

pub fn dev(args: &Dev) -> Result<()> {
    args.choice.with(|project| dev::run(project, &args.flags))
}

pub fn build(args: &Build) -> Result<()> {
    args.choice.with(|project| dist::build(project, &args.out, args.quick, args.target.as_deref()))
}
