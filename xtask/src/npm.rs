//! The npm packages: the engines that they carry, their TypeScript, their tests and their tarballs.

use crate::packages::{NPM, install_npm};
use crate::target::{Target, WASM};
use crate::{command::Run, workspace::Workspace};
use anyhow::{Context, Result};
use serde_json::{Map, Value};
use std::env::consts::{ARCH, DLL_PREFIX, DLL_SUFFIX, OS};
use std::path::{Path, PathBuf};
use std::{fs, process::Command};
use tickwind_build::{Profile, roots, web};

/// Folders of `packages`.
const PACKAGES: [&str; 3] = ["tickwind", "physics", "create-tickwind"];

/// The engine's modules for browsers, and the features of each. `dev` is for `tickwind dev`, `full` for a
/// browser that has no WebGPU, and `bare` for a page that draws for itself.
const MODULES: [(&str, &str); 4] = [
    ("dev", "inspector,webgl,window"),
    ("bare", ""),
    ("full", "webgl,window"),
    ("webgpu", "window"),
];

/// V8 calls out of the module to copy or fill memory, so small blocks are moved in line. Loops that are
/// unrolled in part only add to the download.
const PHYSICS_TUNING: [&str; 5] = [
    "--max-store-memcpy=24",
    "--max-store-memmove=16",
    "--max-store-memset=24",
    "--unroll-runtime=false",
    "--unroll-allow-partial=false",
];

/// What is copied from the crates, since Rust's games have it too.
const LOADER: [&str; 3] = ["index.html", "loader.html", "loader.js"];

fn folder(workspace: &Workspace, package: &str) -> PathBuf {
    workspace.root.join("packages").join(package)
}

/// Checks the TypeScript, and writes each package's `dist`.
pub fn compile(workspace: &Workspace) -> Result<()> {
    let root = workspace.root.join("packages");
    install_npm(&root)?;
    for package in PACKAGES {
        _ = fs::remove_dir_all(root.join(package).join("dist"));
        tsc(workspace, &root.join(package))?;
    }
    tsc(workspace, &root.join("examples"))
}

fn tsc(workspace: &Workspace, project: &Path) -> Result<()> {
    let compiler = workspace.root.join("packages/node_modules/typescript/bin/tsc");
    Command::new("node").arg(compiler).arg("--project").arg(project).run()
}

/// Puts a file into a package's `engine`. It is not written over, since it may be loaded.
fn place(workspace: &Workspace, file: &Path, package: &str, name: &str) -> Result<()> {
    let engine = folder(workspace, package).join("engine");
    fs::create_dir_all(&engine)?;
    _ = fs::remove_file(engine.join(name));
    fs::copy(file, engine.join(name)).with_context(|| format!("cannot copy {}", file.display()))?;
    Ok(())
}

/// Builds all that the packages need under Node.
pub fn build_for_node(workspace: &Workspace, profile: Profile) -> Result<()> {
    let (native, physics) = match profile {
        Profile::Quick => {
            crate::test::build_natively(workspace)?;
            let folder =
                web::compile_library(workspace, "--package tickwind-physics-wasm", profile)?;
            ("debug", folder.join("tickwind_physics_wasm.wasm"))
        }
        Profile::Release => {
            // The renderer is for the pictures that tools ask for.
            workspace.cargo("build --release --package tickwind-script --no-default-features --features fleet,window").run()?;
            ("release", build_physics(workspace)?)
        }
    };
    let addon =
        workspace.target.join(native).join(format!("{DLL_PREFIX}tickwind_script{DLL_SUFFIX}"));
    place(workspace, &addon, "tickwind", &format!("{}.node", system_as_node_names_it()))?;
    place(workspace, &physics, "physics", "physics.wasm")?;
    let libm = web::compile_library(
        workspace,
        "--package tickwind-math --example libm_for_scripts",
        profile,
    )?;
    place(workspace, &libm.join("examples/libm_for_scripts.wasm"), "tickwind", "libm.wasm")?;
    let pages = workspace.root.join("crates/tickwind-build/src/page");
    LOADER.iter().try_for_each(|name| place(workspace, &pages.join(name), "tickwind", name))
}

/// The module of `@tickwind/physics`, for players.
fn build_physics(workspace: &Workspace) -> Result<PathBuf> {
    let mut target = Target::wasm()?;
    target.flags.extend(PHYSICS_TUNING.map(|option| format!("-Cllvm-args={option}")));
    target
        .cargo(workspace, "build --package tickwind-physics-wasm --profile physics-wasm")
        .run()?;
    let folder = workspace.target.join(WASM).join("physics-wasm");
    let module = folder.join("physics.wasm");
    fs::write(&module, roots::quicken_file(&folder.join("tickwind_physics_wasm.wasm"))?)?;
    Ok(module)
}

fn system_as_node_names_it() -> String {
    let renamed = |name: &'static str, pairs: [(&str, &'static str); 2]| {
        pairs.into_iter().find(|pair| pair.0 == name).map_or(name, |pair| pair.1)
    };
    let system = renamed(OS, [("macos", "darwin"), ("windows", "win32")]);
    format!("{system}-{}", renamed(ARCH, [("x86_64", "x64"), ("aarch64", "arm64")]))
}

/// A quick build has only the first two modules, and the first stands for the others.
fn build_for_browsers(workspace: &Workspace, profile: Profile) -> Result<()> {
    let (engine, mut modules) = (folder(workspace, "tickwind").join("engine"), Map::new());
    for (number, (name, features)) in MODULES.into_iter().enumerate() {
        if profile == Profile::Quick && number >= 2 {
            _ = fs::remove_dir_all(engine.join(name));
            modules.insert(name.into(), modules["dev"].clone());
            continue;
        }
        let selection =
            format!("--package tickwind-script --no-default-features --features={features}");
        let wasm =
            web::compile_library(workspace, &selection, profile)?.join("tickwind_script.wasm");
        let mut module = web::bind_library(workspace, &wasm, &engine.join(name), profile)?;
        module["folder"] = name.into();
        modules.insert(name.into(), module);
    }
    Ok(fs::write(engine.join("modules.json"), Value::Object(modules).to_string())?)
}

/// Writes the tarballs, and gives their folder. An addon for another system that lies in `packages/tickwind/engine` goes in too.
pub fn package(workspace: &Workspace, profile: Profile) -> Result<PathBuf> {
    build_for_node(workspace, profile)?;
    build_for_browsers(workspace, profile)?;
    compile(workspace)?;
    fs::copy(
        workspace.root.join("docs/typescript.md"),
        folder(workspace, "tickwind").join("README.md"),
    )?;
    let out = workspace.root.join("target/npm");
    _ = fs::remove_dir_all(&out);
    fs::create_dir_all(&out)?;
    for package in PACKAGES {
        for licence in ["LICENSE-APACHE", "LICENSE-MIT"] {
            fs::copy(workspace.root.join(licence), folder(workspace, package).join(licence))?;
        }
        let mut pack = Command::new(NPM);
        pack.current_dir(folder(workspace, package))
            .args(["pack", "--loglevel=warn", "--pack-destination"])
            .arg(&out)
            .run()?;
    }
    Ok(out)
}

pub fn write_types(workspace: &Workspace) -> Result<()> {
    build_for_node(workspace, Profile::Quick)?;
    install_npm(&workspace.root.join("packages"))?;
    let package = folder(workspace, "tickwind");
    // It may fail for want of the new types, and writes its files all the same.
    _ = tsc(workspace, &package);
    let types = Command::new("node").arg(package.join("dist/generate.js")).read()?;
    fs::write(package.join("src/engine/built-in.ts"), types.trim_end().to_owned() + "\n")?;
    compile(workspace)
}

/// Those that need no browser.
pub fn test(workspace: &Workspace) -> Result<()> {
    build_for_node(workspace, Profile::Quick)?;
    compile(workspace)?;
    let mut node = Command::new("node");
    node.args(["--test", "--test-reporter=spec", "--test-concurrency=2"]);
    for package in ["tickwind", "physics"] {
        let files =
            fs::read_dir(folder(workspace, package).join("test"))?.flatten().map(|it| it.path());
        node.args(files.filter(|path| path.to_string_lossy().ends_with(".test.mjs")));
    }
    node.run()
}
