//! The programs and libraries that the tests need besides Rust.

use crate::command::Run;
use anyhow::{Context, Result, ensure};
use std::{fs, path::Path, process::Command};

/// Software Vulkan for the renderer's tests, an X server for the window's, and a browser.
/// The fonts and the clipboard are for the tests of text, PostgreSQL for those
/// of a fleet, and Blender, whose exporter needs NumPy, for those of levels.
const DEBIAN: &[&str] = &[
    "mesa-vulkan-drivers",
    "libvulkan1",
    "xvfb",
    "xauth",
    "xdotool",
    "libxkbcommon-x11-0",
    "libxcursor1",
    "libxi6",
    "chromium",
    "fonts-dejavu-core",
    "fonts-noto-color-emoji",
    "fonts-wqy-microhei",
    "xclip",
    "postgresql",
    "blender",
    "python3-numpy",
];

/// A second browser, for the long tests. It draws WebGL with Mesa.
pub const FIREFOX: &[&str] = &["firefox-esr", "libgl1-mesa-dri", "libegl1", "libgl1", "libpci3"];

/// For running the simulation as an Arm machine would.
pub const ARM: &[&str] = match cfg!(target_arch = "x86_64") {
    true => &["qemu-user", "gcc-aarch64-linux-gnu", "libc6-dev-arm64-cross"],
    false => &[],
};

pub const NPM: &str = if cfg!(windows) { "npm.cmd" } else { "npm" };

pub fn has(program: &str) -> bool {
    Command::new(program).arg("--version").works()
}

/// Installs what is missing of those and of `more`, where apt is there and may be used, and otherwise names it.
pub fn install_system(more: &[&[&'static str]]) -> Result<()> {
    let mut missing = [DEBIAN, &more.concat()].concat();
    if !has("apt-get") {
        if cfg!(target_os = "linux") {
            eprintln!("The tests need node, npm and your system's form of: {}", missing.join(" "));
        }
        return Ok(());
    }
    missing.retain(|name| !installed(name));
    missing.extend(missing_for_node());
    install_with_apt(&missing)
}

/// The Debian packages of Node.js and npm, of those that are not installed.
pub fn missing_for_node() -> Vec<&'static str> {
    let programs = [("node", "nodejs"), (NPM, "npm")].into_iter();
    programs.filter(|(program, _)| !has(program)).map(|(_, package)| package).collect()
}

/// Installs what builds the benchmarks' C++ peers, where apt is there.
pub fn install_for_peers() -> Result<()> {
    let missing: Vec<_> = ["g++", "cmake"].into_iter().filter(|name| !has(name)).collect();
    ensure!(missing.is_empty() || has("apt-get"), "the peers need {}", missing.join(" and "));
    install_with_apt(&missing)
}

fn install_with_apt(missing: &[&str]) -> Result<()> {
    if missing.is_empty() {
        return Ok(());
    }
    let is_root = Command::new("id").arg("-u").read().is_ok_and(|user| user == "0");
    ensure!(
        is_root || Command::new("sudo").args(["-n", "true"]).works(),
        "more packages are needed; run `sudo apt-get install {}`",
        missing.join(" ")
    );
    let apt = || {
        let mut command = Command::new(if is_root { "env" } else { "sudo" });
        command.args((!is_root).then_some("env"));
        command.args(["DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]);
        command
    };
    eprintln!("Installing {}.", missing.join(" "));
    apt().arg("update").run()?;
    apt().args(["install", "--yes", "--no-install-recommends"]).args(missing).run()
}

/// Ubuntu has the browsers under other package names, so a working program counts too.
fn installed(package: &str) -> bool {
    let status =
        Command::new("dpkg-query").args(["-W", "-f=${db:Status-Status}", package]).output();
    status.is_ok_and(|status| status.stdout == b"installed")
        || (package == "chromium" && has(package))
        || (package == "firefox-esr" && has("firefox"))
}

/// Runs `npm ci` in a folder, unless its modules were installed from this very lock file.
pub fn install_npm(folder: &Path) -> Result<()> {
    let lock = fs::read(folder.join("package-lock.json")).context("cannot read npm's lock file")?;
    let stamp = folder.join("node_modules/.installed-from");
    if fs::read(&stamp).is_ok_and(|old| old == lock) {
        return Ok(());
    }
    if has("apt-get") {
        install_with_apt(&missing_for_node())?;
    }
    ensure!(missing_for_node().is_empty(), "this needs Node.js 20 or later, with npm");
    Command::new(NPM).current_dir(folder).args(["ci", "--no-audit", "--no-fund"]).run()?;
    Ok(fs::write(stamp, lock)?)
}
