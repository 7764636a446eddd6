//! Checking that the workspace compiles for systems on which its tests do not run.

use crate::{command::Run, workspace::Workspace};
use anyhow::{Context, Result};
use serde_json::Value;
use std::process::Command;

const TARGETS: [&str; 2] = ["x86_64-pc-windows-gnu", "aarch64-apple-darwin"];

pub fn check(workspace: &Workspace) -> Result<()> {
    let metadata: Value =
        serde_json::from_str(&workspace.cargo("metadata --format-version 1").read()?)?;
    let ring =
        metadata["packages"].as_array().into_iter().flatten().find(|it| it["name"] == "ring");
    let library =
        ring.and_then(|ring| ring["links"].as_str()).context("`ring` links no library")?;
    for target in TARGETS {
        Command::new("rustup").args(["target", "add", target]).run()?;
        // A check links nothing, so no C is compiled: ring's build script is left out, and SQLite's looks for a library.
        let no_script = format!("--config=target.{target}.{library}.rustc-link-lib=[]");
        let mut check = workspace.cargo("check --workspace --target");
        check.args([target, &no_script]).env("LIBSQLITE3_SYS_USE_PKG_CONFIG", "1").run()?;
    }
    Ok(())
}
