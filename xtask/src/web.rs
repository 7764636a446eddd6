//! The workspace's games and examples, as pages.

use crate::{ARENA, workspace::Workspace};
use anyhow::Result;
use std::path::PathBuf;
use tickwind_build::web::{self, Purpose};
use tickwind_build::{Profile, Project};

/// Builds the package's binary for the browser, and gives the folder to serve.
pub fn build(workspace: &Workspace, package: &str) -> Result<PathBuf> {
    Ok(web::build(&Project::find(workspace, Some(package), None)?, Purpose::Testing)?.folder)
}

/// The same for one of the package's examples.
pub fn build_example(workspace: &Workspace, package: &str, name: &str) -> Result<PathBuf> {
    Ok(web::build(&Project::find(workspace, Some(package), Some(name))?, Purpose::Testing)?.folder)
}

/// Compiles an example, and gives its wasm file. A release build leaves out the window, whose
/// dependencies only the other has already built.
pub fn compile_example(
    workspace: &Workspace,
    package: &str,
    name: &str,
    profile: Profile,
) -> Result<PathBuf> {
    let features = (profile == Profile::Release).then_some(&[][..]);
    web::compile(&Project::find(workspace, Some(package), Some(name))?, profile, features)
}

/// The kilobytes that a browser with WebGPU fetches of the arena, as `tickwind build` makes it.
pub fn arena_download_kb(workspace: &Workspace) -> Result<f64> {
    let site = web::build(&Project::find(workspace, Some(ARENA), None)?, Purpose::Release)?;
    Ok(site.download as f64 / 1000.0)
}
