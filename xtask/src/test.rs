//! Every test: Rust's own, then those that drive the built game from outside.

use crate::target::{ARM, ARM_LINKER, Target};
use crate::{ARENA, command::Run, npm, packages, web, workspace::Workspace};
use anyhow::{Context, Result, ensure};
use std::{fs, path::PathBuf, process::Command, thread};
use tickwind_build::Profile;

/// Without `xtask`, whose dependencies would be built again with the others' features.
const PRODUCT: [&str; 3] = ["--workspace", "--exclude", "xtask"];

/// Examples that the tests run natively.
const NATIVE_EXAMPLES: &[&str] =
    &["echo", "hotel", "market", "posed_vertices", "prefabs", "room", "same_bits_native", "sumo"];

/// Examples that the long tests run in a browser.
pub const WEB_EXAMPLES: &[(&str, &str)] = &[
    ("tickwind-transport", "echo"),
    ("tickwind", "room"),
    ("tickwind", "showcase"),
    ("tickwind", "sumo"),
    ("tickwind-assets", "blitz3d"),
    ("tickwind-assets", "prefabs"),
];

pub fn everything(workspace: &Workspace) -> Result<()> {
    thread::scope(|scope| {
        let installed = scope.spawn(|| packages::install_system(&[]));
        build_natively(workspace).and(installed.join().ok().context("installing has panicked")?)
    })?;
    let [programs, docs] = ["--tests", "--doc"]
        .map(|kind| workspace.cargo("test --no-fail-fast").arg(kind).args(PRODUCT).run());
    programs.and(docs)?;
    workspace.cargo("test --package xtask").run()?;
    if !cfg!(target_os = "linux") && !packages::missing_for_node().is_empty() {
        eprintln!("Not run on this machine: all of tests/e2e, which needs Node.js 20 and npm.");
        return Ok(());
    }
    npm::test(workspace).and(drive_from_outside(workspace, false))
}

/// With the tests among the targets, programs and tests share one build of each dependency.
pub fn build_natively(workspace: &Workspace) -> Result<()> {
    let examples = NATIVE_EXAMPLES.iter().flat_map(|name| ["--example", name]);
    workspace.cargo("build --lib --bins --tests").args(PRODUCT).args(examples).run()
}

/// With those that take too long for every change.
pub fn end_to_end(workspace: &Workspace) -> Result<()> {
    packages::install_system(&[packages::FIREFOX, packages::ARM])?;
    build_natively(workspace)?;
    for (package, name) in WEB_EXAMPLES {
        web::build_example(workspace, package, name)?;
    }
    web::build(workspace, "movers")?;
    npm::package(workspace, Profile::Quick)?;
    drive_from_outside(workspace, true)
}

/// Keeps a server of many rooms busy, for half an hour unless given the minutes.
pub fn soak(workspace: &Workspace, minutes: &[&str]) -> Result<()> {
    workspace.cargo("build --package tickwind --no-default-features --example hotel").run()?;
    packages::install_npm(&workspace.root.join("tests/e2e"))?;
    let mut node = Command::new("node");
    node.arg(workspace.root.join("tests/e2e/soak.mjs")).args(minutes);
    node.env("EXAMPLES_BIN", workspace.target.join("debug/examples")).run()
}

/// Builds the arena's page, and runs the scripts.
fn drive_from_outside(workspace: &Workspace, has_time: bool) -> Result<()> {
    let folder = workspace.root.join("tests/e2e");
    packages::install_npm(&folder)?;
    let mut scripts: Vec<_> = fs::read_dir(&folder)?.flatten().map(|file| file.path()).collect();
    scripts.retain(|path| path.to_string_lossy().ends_with(".test.mjs"));
    scripts.sort();
    ensure!(!scripts.is_empty(), "{} holds no tests", folder.display());

    let built = [
        ("EXAMPLES_WEB", workspace.target.join("web")),
        ("ARENA_BIN", workspace.program("debug", ARENA)),
        ("ARENA_WEB", web::build(workspace, ARENA)?),
        ("SAME_BITS_WASM", web::compile_example(workspace, ARENA, "same_bits", Profile::Quick)?),
    ];
    // One at a time, since many of them time what a server does.
    run_tests(workspace, scripts).envs(built).envs(has_time.then_some(("LONG_TESTS", "1"))).run()
}

/// Compares the bits of a release build as wasm, of an old x86-64 and of Arm, and runs a server there.
pub fn machines(workspace: &Workspace) -> Result<()> {
    packages::install_system(&[packages::ARM])?;
    build_natively(workspace)?;
    let folder = workspace.root.join("tests/e2e");
    packages::install_npm(&folder)?;
    run_tests(workspace, vec![folder.join("machines.mjs")])
        .env(
            "SAME_BITS_WASM",
            web::compile_example(workspace, ARENA, "same_bits", Profile::Release)?,
        )
        .envs(build_for_arm(workspace)?.map(|program| ("ARM_SAME_BITS", program)))
        .run()
}

fn run_tests(workspace: &Workspace, scripts: Vec<PathBuf>) -> Command {
    let mut node = Command::new("node");
    node.current_dir(&workspace.root)
        .args(["--test", "--test-concurrency=1"])
        .args(["spec", "./tests/e2e/skipped.mjs"].map(|name| format!("--test-reporter={name}")))
        .args(["--test-reporter-destination=stdout"; 2])
        .args(scripts)
        .env("TICKWIND_BIN", workspace.program("debug", "tickwind"))
        .env("EXAMPLES_BIN", workspace.target.join("debug/examples"));
    node
}

/// The determinism check as an Arm program, on a machine that can build and emulate one.
fn build_for_arm(workspace: &Workspace) -> Result<Option<PathBuf>> {
    const EXAMPLE: &str = "same_bits_native";
    if !packages::has(ARM_LINKER) || !packages::has("qemu-aarch64") {
        eprintln!("Without {ARM_LINKER} and qemu-aarch64, the bits are not compared on Arm.");
        return Ok(None);
    }
    let mut build = Target::arm()?.cargo(workspace, "build --no-default-features");
    build.args(["--package", ARENA, "--example", EXAMPLE]).run()?;
    Ok(Some(workspace.target.join(ARM).join("debug/examples").join(EXAMPLE)))
}
