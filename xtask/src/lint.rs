//! What is checked without running anything.

use crate::target::{Target, WASM};
use crate::{ARENA, command::Run, packages, test::WEB_EXAMPLES, workspace::Workspace};
use anyhow::{Result, bail};
use std::process::Command;

/// Workspaces of their own, which `cargo fmt` at the root does not reach.
const OUTLIERS: [&str; 2] = ["benches/peers/Cargo.toml", "fuzz/Cargo.toml"];

/// Packages that never run in a browser.
const NATIVE_ONLY: [&str; 4] = [
    "--exclude=xtask",
    "--exclude=tickwind-build",
    "--exclude=tickwind-cli",
    "--exclude=tickwind-mcp",
];

const DENY_WARNINGS: [&str; 3] = ["--", "-D", "warnings"];

/// Without these, glam's results differ between platforms.
const GLAM_FEATURES: [&str; 2] = ["scalar-math", "libm"];

/// What a server must be able to do without.
const CLIENT_ONLY: [&str; 3] = ["kira", "wgpu", "winit"];

pub fn everything(workspace: &Workspace) -> Result<()> {
    workspace.cargo("fmt --all --check").run()?;
    for manifest in OUTLIERS {
        workspace.cargo("fmt --all --check --manifest-path").arg(manifest).run()?;
    }
    dependency_rules(workspace)?;
    javascript(workspace)?;
    crate::npm::compile(workspace)?;
    workspace.cargo("clippy --workspace --all-targets").args(DENY_WARNINGS).run()?;
    let mut wasm = Target::wasm()?.cargo(workspace, "clippy --workspace --lib --bins");
    let examples = WEB_EXAMPLES.iter().flat_map(|(_, name)| ["--example", name]);
    wasm.arg("--features=tickwind/inspector")
        .args(NATIVE_ONLY)
        .args(examples)
        .args(DENY_WARNINGS)
        .run()?;
    workspace.cargo("doc --workspace --lib --no-deps").env("RUSTDOCFLAGS", "-D warnings").run()
}

/// ESLint, over every script in the repository.
fn javascript(workspace: &Workspace) -> Result<()> {
    let tools = workspace.root.join("tests/e2e");
    packages::install_npm(&tools)?;
    let mut eslint = Command::new("node");
    eslint.current_dir(&workspace.root).arg(tools.join("node_modules/eslint/bin/eslint.js"));
    eslint.args(["--max-warnings=0", "--config"]).arg(tools.join("eslint.config.mjs")).run()
}

fn dependency_rules(workspace: &Workspace) -> Result<()> {
    let tree = |selection: &[&str]| {
        workspace.cargo("tree --prefix none --format").arg("{p} {f}").args(selection).read()
    };
    // Features add up, so the smallest build is checked as well as the largest.
    let server = tree(&["--package", ARENA, "--no-default-features", "--edges", "normal"])?;
    let native = tree(&["--workspace", "--all-features"])?;
    let browser = tree(&["--workspace", "--all-features", "--target", WASM])?;
    if let Some(glam) = [&server, &native, &browser].into_iter().find_map(|tree| loose_glam(tree)) {
        bail!("`{glam}` needs the features {GLAM_FEATURES:?} to give the same bits everywhere");
    }
    if let Some(package) = client_only(&server) {
        bail!("the server links `{package}`; see `cargo tree -p {ARENA} --no-default-features`");
    }
    Ok(())
}

/// Each line of `tree` is a name, a version and a list of features.
fn loose_glam(tree: &str) -> Option<&str> {
    tree.lines().filter(|line| line.starts_with("glam ")).find(|line| {
        !GLAM_FEATURES.iter().all(|feature| line.split([' ', ',']).any(|word| word == *feature))
    })
}

fn client_only(tree: &str) -> Option<&str> {
    tree.lines().find(|line| CLIENT_ONLY.contains(&line.split(' ').next().unwrap_or_default()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_glam_needs_both_features_by_their_whole_names() {
        let good = "glam v0.34.4 default,libm,scalar-math (*)\nglamour v1.0.0 std\n";
        assert_eq!(loose_glam(good), None);
        let bad = "glam v0.30.1 nostd-libm,scalar-math";
        assert_eq!(loose_glam(&format!("{good}{bad}")), Some(bad));
    }

    #[test]
    fn a_gpu_or_window_library_is_found_in_a_servers_tree() {
        assert_eq!(client_only("arena v0.1.0 (/winit)\ntokio v1.0.0 net"), None);
        assert_eq!(client_only("arena v0.1.0\nwinit v0.30.0 x11"), Some("winit v0.30.0 x11"));
    }
}
