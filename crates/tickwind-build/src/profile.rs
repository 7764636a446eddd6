//! The cargo profiles in which a client is built. A game's manifest may define either for itself.

use crate::target::Target;
use crate::workspace::Workspace;
use anyhow::Result;
use std::{fs, process::Command};

/// How a client is compiled.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Profile {
    /// `web`: for players.
    Release,
    /// `web-dev`: soon built, and quick enough to play.
    Quick,
}

/// The simulation is tuned for speed, and the rest, which is most of the download, for size.
const RELEASE: &[&str] = &[
    r#"inherits="release""#,
    "opt-level=2",
    r#"panic="abort""#,
    "lto=true",
    "codegen-units=1",
    r#"package."*".opt-level="s""#,
    r#"package.tickwind-assets.opt-level="z""#,
    r#"package.tickwind-host.opt-level="z""#,
    r#"package.tickwind-store.opt-level="z""#,
    r#"package.tickwind-transport.opt-level="z""#,
    r#"package.tickwind-ui.opt-level="z""#,
    "package.tickwind-ecs.opt-level=2",
    "package.tickwind-net.opt-level=2",
    "package.tickwind-physics.opt-level=2",
];

/// Only the innermost loops are optimised.
const QUICK: &[&str] = &[
    r#"inherits="release""#,
    "opt-level=0",
    "incremental=true",
    r#"lto="off""#,
    r#"panic="abort""#,
    r#"strip="symbols""#,
    r#"package."*".incremental=false"#,
    "package.glam.opt-level=1",
    "package.libm.opt-level=1",
    "package.tickwind-ecs.opt-level=1",
    "package.tickwind-fluid.opt-level=1",
    "package.tickwind-math.opt-level=1",
    "package.tickwind-physics.opt-level=1",
    "package.tickwind-wire.opt-level=1",
];

impl Profile {
    pub(crate) fn name(self) -> &'static str {
        if self == Self::Release { "web" } else { "web-dev" }
    }

    /// A `cargo build` for browsers.
    pub(crate) fn cargo(self, workspace: &Workspace) -> Result<Command> {
        let mut target = Target::wasm()?;
        // wasm-bindgen reads it, and stripping symbols would take it out.
        let keep = "-Clink-arg=--keep-section=target_features";
        target.flags.extend((self == Self::Quick).then(|| keep.into()));
        let mut build = target.cargo(workspace, "build");
        build.args(self.arguments(workspace)?);
        Ok(build)
    }

    fn arguments(self, workspace: &Workspace) -> Result<Vec<String>> {
        let (name, manifest) =
            (self.name(), fs::read_to_string(workspace.root.join("Cargo.toml"))?);
        let heading = format!("[profile.{name}]");
        let settings = match self {
            _ if manifest.lines().any(|line| line.trim_start().starts_with(&heading)) => &[],
            Self::Release => RELEASE,
            Self::Quick => QUICK,
        };
        let settings = settings.iter().map(|setting| format!("--config=profile.{name}.{setting}"));
        Ok(settings.chain([format!("--profile={name}")]).collect())
    }
}
