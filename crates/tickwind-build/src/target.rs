//! Getting the standard library for another target: from rustup, or else by building it.

use crate::command::Run;
use crate::workspace::{Workspace, cargo};
use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};
use std::{env, fs, process::Command};

/// The browser.
pub const WASM: &str = "wasm32-unknown-unknown";
/// Linux on 64-bit Arm.
pub const ARM: &str = "aarch64-unknown-linux-gnu";
/// What links for it.
pub const ARM_LINKER: &str = "aarch64-linux-gnu-gcc";

/// Set it to build the standard library without asking rustup.
const FORCE_BUILD: &str = "TICKWIND_BUILD_SYSROOT";

/// Where a toolchain keeps the source of the standard library.
const LIBRARY_SOURCE: &str = "lib/rustlib/src/rust/library";

/// A target that is ready to use.
pub struct Target {
    pub(crate) triple: String,
    /// For `rustc`.
    pub flags: Vec<String>,
}

impl Target {
    /// The browser, with SIMD.
    pub fn wasm() -> Result<Self> {
        Self::ensure(WASM, vec!["-Ctarget-feature=+simd128".into()])
    }

    /// It needs [`ARM_LINKER`].
    pub fn arm() -> Result<Self> {
        Self::linux(ARM, Some(ARM_LINKER))
    }

    /// With no `linker`, the command that builds for it has to name one.
    pub(crate) fn linux(triple: &str, linker: Option<&str>) -> Result<Self> {
        Self::ensure(triple, linker.map(|name| format!("-Clinker={name}")).into_iter().collect())
    }

    fn ensure(triple: &str, mut flags: Vec<String>) -> Result<Self> {
        let toolchain = PathBuf::from(rustc().args(["--print", "sysroot"]).read()?);
        let forced = env::var_os(FORCE_BUILD).is_some();
        if forced || !has_target(&toolchain, triple) {
            let cache = cache_folder()?;
            let sysroot = cache.join(triple);
            if !has_target(&sysroot, triple) {
                if !forced && add_with_rustup(triple) && has_target(&toolchain, triple) {
                    return Ok(Self { triple: triple.into(), flags });
                }
                let source = library_source(&toolchain, &cache, triple)?;
                build_library(&source, &cache, triple, &flags)?;
            }
            flags.push(format!("--sysroot={}", sysroot.display()));
        }
        Ok(Self { triple: triple.into(), flags })
    }

    /// [`Workspace::cargo`] for this target. Its flags replace any `RUSTFLAGS`, which are meant
    /// for the native build.
    pub fn cargo(&self, workspace: &Workspace, arguments: &str) -> Command {
        let mut command = workspace.cargo(arguments);
        command
            .args(["--target", &self.triple])
            .env("CARGO_ENCODED_RUSTFLAGS", self.flags.join("\x1f"));
        command
    }
}

fn rustc() -> Command {
    Command::new(env::var_os("RUSTC").unwrap_or_else(|| "rustc".into()))
}

/// The triple of this machine.
pub(crate) fn host() -> Result<String> {
    rustc().args(["--print", "host-tuple"]).read()
}

fn target_libraries(sysroot: &Path, triple: &str) -> PathBuf {
    sysroot.join("lib/rustlib").join(triple).join("lib")
}

fn has_target(sysroot: &Path, triple: &str) -> bool {
    fs::read_dir(target_libraries(sysroot, triple)).is_ok_and(|mut files| files.next().is_some())
}

fn add_with_rustup(triple: &str) -> bool {
    eprintln!("Adding the {triple} target.");
    Command::new("rustup").args(["target", "add", triple]).run().is_ok()
}

/// The word after `rustc` in `rustc --version`.
fn compiler_version() -> Result<String> {
    let line = rustc().arg("--version").read()?;
    line.split(' ').nth(1).map(str::to_owned).context("rustc gave no version")
}

/// Outside the checkout, so that clones share it and `cargo clean` spares it.
pub(crate) fn cache_folder() -> Result<PathBuf> {
    let named = ["XDG_CACHE_HOME", "LOCALAPPDATA"].into_iter().filter_map(env::var_os);
    let caches = named.map(PathBuf::from).find(|path| path.is_absolute());
    let caches = caches.or_else(|| Some(env::home_dir()?.join(".cache")));
    let caches = caches.context("there is no home folder; set XDG_CACHE_HOME")?;
    Ok(caches.join("tickwind").join(format!("rust-{}", compiler_version()?)))
}

/// The toolchain's own `rust-src` component, or else conda-forge's package of it.
fn library_source(toolchain: &Path, cache: &Path, triple: &str) -> Result<PathBuf> {
    let fetched = cache.join("source");
    let mut known = [toolchain, &fetched].into_iter().map(|root| root.join(LIBRARY_SOURCE));
    if let Some(library) = known.find(|library| library.is_dir()) {
        return Ok(library);
    }
    ensure!(
        Command::new("micromamba").arg("--version").works(),
        "the {triple} target is missing and `rustup target add {triple}` failed; install that \
         target or `rust-src` the way you installed Rust, or micromamba to have the source fetched"
    );
    Command::new("micromamba")
        .args(["create", "--yes", "--no-deps", "--channel", "conda-forge", "--prefix"])
        .arg(&fetched)
        .arg(format!("rust-src={}", compiler_version()?))
        .run()?;
    Ok(fetched.join(LIBRARY_SOURCE))
}

/// Only the standard library is built with unstable features, as it always is.
fn build_library(source: &Path, cache: &Path, triple: &str, target_flags: &[String]) -> Result<()> {
    eprintln!("Building the standard library for {triple}, once, into {}.", cache.display());
    let build = cache.join("build");
    fs::create_dir_all(&build)?;
    let (features, mut flags) = match triple {
        WASM => ("compiler-builtins-mem", vec!["-Cpanic=abort"]),
        _ => ("panic-unwind,backtrace", target_flags.iter().map(String::as_str).collect()),
    };
    flags.extend(["-Zforce-unstable-if-unmarked", "-Cembed-bitcode=yes"]);
    cargo()
        .current_dir(cache)
        .env("RUSTC_BOOTSTRAP", "1")
        .env("__CARGO_DEFAULT_LIB_METADATA", "sysroot")
        .env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"))
        .args(["build", "--release", "--locked", "--features", features])
        .args(["--target", triple, "--target-dir"])
        .arg(&build)
        .arg("--manifest-path")
        .arg(source.join("sysroot/Cargo.toml"))
        .run()?;

    // Gathered aside and moved in one step, so that an interrupted run leaves no half sysroot.
    let gathered = cache.join(format!("{triple}.partial"));
    let sysroot = cache.join(triple);
    fs::create_dir_all(target_libraries(&gathered, triple))?;
    for file in fs::read_dir(build.join(triple).join("release/deps"))? {
        let file = file?;
        if file.path().extension().is_some_and(|kind| kind == "rlib" || kind == "rmeta") {
            fs::copy(file.path(), target_libraries(&gathered, triple).join(file.file_name()))?;
        }
    }
    fs::rename(&gathered, &sysroot)
        .with_context(|| format!("cannot make {}", sysroot.display()))?;
    Ok(fs::remove_dir_all(build)?)
}
