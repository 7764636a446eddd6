//! A suite is a few programs. Each is given a file to write its figures to, as a flat JSON object.

mod chart;
mod targets;

use crate::target::{Target, WASM};
use crate::{ARENA, command::Run, packages, workspace::Workspace};
use anyhow::{Context, Result, bail};
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::{ffi::OsString, fs, process::Command};

type Figures = BTreeMap<String, f64>;

const PEERS: &str = "benches/peers";

/// Runs a suite, and writes `SUITE.json` and `SUITE.svg` into `target/bench`.
pub fn run(workspace: &Workspace, suite: &str, arguments: &[OsString]) -> Result<()> {
    let folder = workspace.root.join("target/bench");
    fs::create_dir_all(&folder)?;
    let mut bench = Bench { workspace, part: folder.join("part.json"), figures: Figures::new() };
    match (suite, arguments) {
        ("physics", []) => bench.physics(),
        ("physics" | "profile", _) => {
            let part = if suite == "physics" { "scenes" } else { suite };
            bench.take(bench.peer("physics", &[])?.arg(part).args(arguments))
        }
        ("rewind", []) => bench.rewind(),
        ("features", []) => bench.take(bench.peer("physics", &[])?.arg("features")),
        ("ecs", []) => bench.take(&mut bench.peer("ecs", &[])?),
        ("net", []) => bench.net(),
        ("predict", []) => {
            bench.take(&mut bench.example("tickwind --no-default-features", "predict_bench"))
        }
        ("store", []) => bench.store(),
        ("script", []) => bench.script(),
        ("paths", []) => bench.take(&mut bench.example("tickwind-nav", "path_bench")),
        ("wind", []) => bench.take(&mut bench.example("tickwind-fluid", "wind_bench")),
        ("loop", [] | [_]) => bench.edit_loop(arguments),
        ("render", _) => bench.render(arguments),
        _ => bail!(
            "the suites are ecs, features, net, paths, predict, rewind, script, store, wind, `physics [SCENE...]`, `profile SCENE`, `loop [BASELINE_SECONDS]` and \
             `render [ARGS...]`"
        ),
    }?;
    targets::print(&bench.figures);
    let path = folder.join(suite);
    fs::write(path.with_extension("json"), serde_json::to_string_pretty(&bench.figures)? + "\n")?;
    Ok(fs::write(path.with_extension("svg"), chart::draw(&bench.figures))?)
}

struct Bench<'a> {
    workspace: &'a Workspace,
    /// The file that each program writes.
    part: PathBuf,
    figures: Figures,
}

impl Bench<'_> {
    fn physics(&mut self) -> Result<()> {
        let mut build = Target::wasm()?.cargo(self.workspace, "build --release --package pile");
        let built = self.workspace.root.join(PEERS).join("target");
        build.current_dir(self.workspace.root.join(PEERS)).arg("--target-dir").arg(&built).run()?;
        // As a released game's is.
        let [linked, module] = ["pile.wasm", "pile.quick.wasm"]
            .map(|name| built.join(WASM).join("release").join(name));
        fs::write(&module, tickwind_build::roots::quicken_file(&linked)?)?;

        self.take(self.peer("physics", &["--features", "physics/parallel"])?.arg("scenes"))?;
        self.take(self.peer("physics", &[])?.arg("scenes"))?;
        self.take(self.peer("physics", &[])?.arg("wasm").arg(module))?;
        self.take(self.peer("physics", &[])?.arg("growth"))
    }

    fn rewind(&mut self) -> Result<()> {
        for part in ["rewind", "blend"] {
            self.take(self.peer("physics", &[])?.arg(part))?;
        }
        self.take(self.example("tickwind --no-default-features", "traffic_bench").arg("rewind"))
    }

    fn net(&mut self) -> Result<()> {
        self.take(self.example("tickwind --no-default-features", "traffic_bench").arg("net"))?;
        self.take(&mut self.peer("net", &[])?)?;
        self.take(&mut self.example(&format!("{ARENA} --no-default-features"), "load_test"))
    }

    /// The script starts a PostgreSQL for the program.
    fn store(&mut self) -> Result<()> {
        packages::install_system(&[])?;
        let build = "build --release --package tickwind --no-default-features --features fleet --example store_bench";
        self.workspace.cargo(build).run()?;
        let mut node = Command::new("node");
        node.arg(self.workspace.root.join("tests/e2e/with_postgres.mjs"));
        self.take(
            node.arg(self.workspace.program("release/examples", "store_bench")).arg(&self.part),
        )
    }

    /// The npm packages, against their peers there and against the same game in Rust.
    fn script(&mut self) -> Result<()> {
        packages::install_system(&[])?;
        let (peers, scripts) =
            (self.workspace.root.join(PEERS).join("script"), self.workspace.root.join("tests/e2e"));
        [&peers, &scripts].into_iter().try_for_each(|folder| packages::install_npm(folder))?;
        let tarballs = crate::npm::package(self.workspace, tickwind_build::Profile::Release)?;
        let build = "build --release --package tickwind-script --package tickwind --no-default-features --features tickwind-script/fleet,tickwind-script/window --example gold_rush";
        self.workspace.cargo(build).run()?;
        let (part, rust) =
            (self.part.clone(), self.workspace.program("release/examples", "gold_rush"));
        let node = |script: PathBuf| {
            let mut node = Command::new("node");
            node.arg(script).arg(&part);
            node
        };
        self.take(&mut node(peers.join("physics.mjs")))?;
        self.take(&mut node(peers.join("ecs.mjs")))?;
        self.take(node(scripts.join("script_loop.mjs")).arg(tarballs).arg(rust))
    }

    /// Its baseline is Tickwind's own renderer, so it needs no peers.
    fn render(&mut self, arguments: &[OsString]) -> Result<()> {
        let download = crate::web::arena_download_kb(self.workspace)?;
        self.figures.insert("render.arena_download_kb".into(), download);
        self.take(self.example("tickwind-render", "render_bench").args(arguments))
    }

    /// Its baseline is the first release's first build, on the same machine.
    fn edit_loop(&mut self, baseline: &[OsString]) -> Result<()> {
        Target::wasm()?;
        packages::install_system(&[])?;
        let scripts = self.workspace.root.join("tests/e2e");
        packages::install_npm(&scripts)?;
        self.workspace.cargo("build --package tickwind-cli --no-default-features").run()?;
        let mut node = Command::new("node");
        node.arg(scripts.join("loop.mjs")).arg(self.workspace.program("debug", "tickwind"));
        self.take(node.arg(&self.part).args(baseline))
    }

    fn example(&self, package: &str, name: &str) -> Command {
        let run = format!("run --release --package {package} --example {name} --");
        let mut command = self.workspace.cargo(&run);
        command.arg(&self.part);
        command
    }

    /// One of the programs in the peers' workspace.
    fn peer(&self, name: &str, flags: &[&str]) -> Result<Command> {
        if name == "physics" {
            packages::install_for_peers()?;
        }
        let (folder, mut command) =
            (self.workspace.root.join(PEERS), self.workspace.cargo("run --release --bin"));
        command.current_dir(&folder).arg(name).args(flags).arg("--").arg(&self.part);
        #[cfg(all(unix, target_arch = "x86_64"))]
        if is_x86_feature_detected!("avx2") {
            command.env("RUSTC_WRAPPER", folder.join("rustc-for-peers"));
        }
        Ok(command)
    }

    /// Runs a program and keeps its figures. Of two with one name, the worse stands.
    fn take(&mut self, program: &mut Command) -> Result<()> {
        program.run()?;
        let written = fs::read(&self.part).context("the benchmark wrote no figures")?;
        for (name, value) in serde_json::from_slice::<Figures>(&written)? {
            let kept = self.figures.entry(name).or_insert(value);
            *kept = std::cmp::max_by(*kept, value, f64::total_cmp);
        }
        Ok(fs::remove_file(&self.part)?)
    }
}
