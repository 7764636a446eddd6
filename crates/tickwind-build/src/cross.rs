//! Building a Linux server on another system, or for another processor.

use crate::command::Run;
use crate::target::{Target, host};
use crate::workspace::Workspace;
use anyhow::{Result, bail, ensure};
use std::process::Command;

/// The systems that a server can be built for, besides the one that builds it.
const SERVER_TARGETS: [&str; 2] = ["x86_64-unknown-linux-gnu", "aarch64-unknown-linux-gnu"];

/// What compiles the server's C code, and links it.
#[derive(Debug, PartialEq)]
enum Toolchain {
    /// A GCC for the target, as Linux distributions package.
    Gcc(String),
    /// Zig, by way of `cargo-zigbuild`, which runs on Windows and macOS too.
    Zig,
}

/// Another system, with all that is needed to build for it.
pub(crate) struct Cross {
    pub target: Target,
    toolchain: Toolchain,
}

impl Cross {
    /// `None` if `triple` is this machine's own.
    pub fn prepare(triple: &str) -> Result<Option<Self>> {
        if triple == host()? {
            return Ok(None);
        }
        let toolchain = choose(triple, |program| Command::new(program).arg("--version").works())?;
        let linker = if let Toolchain::Gcc(gcc) = &toolchain { Some(&**gcc) } else { None };
        Ok(Some(Self { target: Target::linux(triple, linker)?, toolchain }))
    }

    /// `cargo build` for it, with arguments that are split at spaces.
    pub fn build(&self, workspace: &Workspace, arguments: &str) -> Command {
        let verb = if self.toolchain == Toolchain::Zig { "zigbuild" } else { "build" };
        self.target.cargo(workspace, &format!("{verb} {arguments}"))
    }
}

fn choose(triple: &str, is_installed: impl Fn(&str) -> bool) -> Result<Toolchain> {
    ensure!(
        SERVER_TARGETS.contains(&triple),
        "cannot build a server for {triple:?}; choose {}",
        SERVER_TARGETS.join(" or ")
    );
    let gcc = format!("{}-gcc", triple.replace("-unknown", ""));
    // Zig comes first, because it links against an old C library, which every server has.
    if is_installed("cargo-zigbuild") {
        Ok(Toolchain::Zig)
    } else if is_installed(&gcc) {
        Ok(Toolchain::Gcc(gcc))
    } else {
        bail!(
            "a server for {triple} needs a C compiler for it; run `pip install cargo-zigbuild ziglang`, or install {gcc}"
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn zig_is_preferred_to_gcc_and_with_neither_the_error_says_what_to_install() {
        let (pc, gcc) = (SERVER_TARGETS[0], "x86_64-linux-gnu-gcc");
        assert_eq!(choose(pc, |_| true).unwrap(), Toolchain::Zig);
        assert_eq!(choose(pc, |program| program == gcc).unwrap(), Toolchain::Gcc(gcc.into()));
        assert!(choose(pc, |_| false).unwrap_err().to_string().contains("install cargo-zigbuild"));
        assert!(choose("linux", |_| true).unwrap_err().to_string().contains(pc));
    }
}
