//! The program that binds a wasm module to JavaScript.
//!
//! It has to be of the very version of `wasm-bindgen` that the game was built with, and a game's
//! lock file may name any. So none is linked here: one is built for each version, once, and kept
//! in the user's cache.

use crate::command::Run;
use crate::target::cache_folder;
use crate::workspace::{Workspace, cargo};
use anyhow::{Context, Result};
use std::{env, fs, path::PathBuf};

/// It is shown little code, or else a release that took minutes, so optimising it would not be repaid.
const MANIFEST: &str = r#"[package]
name = "binder"
edition = "2024"

[dependencies]
wasm-bindgen-cli-support = "=VERSION"

[profile.release]
opt-level = 0
strip = true

[workspace]
"#;

const MAIN: &str = r#"fn main() -> Result<(), Box<dyn std::error::Error>> {
    let paths: Vec<_> = std::env::args_os().collect();
    let name = std::path::Path::new(&paths[1]).file_stem().ok_or("no module")?.to_string_lossy();
    let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
    bindgen.input_path(&paths[1]).out_name(&name).web(true)?.typescript(false).demangle(false);
    bindgen.omit_default_module_path(false);
    let mut output = bindgen.remove_name_section(true).remove_producers_section(true).generate_output()?;
    output.emit(&paths[2])?;
    // This leaves the module to the system, which frees it at once and not piece by piece.
    std::process::exit(0)
}
"#;

/// A program that takes `NAME.wasm` and a folder, and writes `NAME.js` and `NAME_bg.wasm` there.
pub(crate) fn program(workspace: &Workspace) -> Result<PathBuf> {
    let version = locked_version(workspace)?;
    let (cache, suffix) = (cache_folder()?, env::consts::EXE_SUFFIX);
    let name = format!("binder-{version}-{}", crate::web::digest((MANIFEST, MAIN)));
    let program = cache.join(format!("{name}{suffix}"));
    if program.is_file() {
        return Ok(program);
    }
    fs::create_dir_all(&cache).with_context(|| format!("cannot make {}", cache.display()))?;
    let turn = fs::File::create(cache.join("binder.lock"))?;
    turn.lock()?;
    if !program.is_file() {
        eprintln!("Building wasm-bindgen {version}, once, into {}.", cache.display());
        let folder = cache.join(format!("{name}-source"));
        fs::create_dir_all(folder.join("src"))?;
        fs::write(folder.join("Cargo.toml"), MANIFEST.replace("VERSION", &version))?;
        fs::write(folder.join("src/main.rs"), MAIN)?;
        cargo()
            .current_dir(&folder)
            .args(["build", "--release", "--target-dir", "target"])
            .run()?;
        fs::rename(folder.join(format!("target/release/binder{suffix}")), &program)?;
        fs::remove_dir_all(folder)?;
    }
    Ok(program)
}

fn locked_version(workspace: &Workspace) -> Result<String> {
    let lock =
        fs::read_to_string(workspace.root.join("Cargo.lock")).context("cannot read Cargo.lock")?;
    let line = lock.lines().skip_while(|line| *line != r#"name = "wasm-bindgen""#).nth(1);
    let version = line.and_then(|line| line.split('"').nth(1));
    Ok(version.context("this is no Tickwind game: its Cargo.lock has no wasm-bindgen")?.into())
}
