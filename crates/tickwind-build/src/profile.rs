//! The cargo profiles in which a client is built. A game's manifest may define either for itself.

use crate::workspace::Workspace;
use anyhow::Result;
use std::fs;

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
    r#"strip="debuginfo""#,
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

    /// What has cargo build in it.
    pub(crate) fn arguments(self, workspace: &Workspace) -> Result<Vec<String>> {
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
