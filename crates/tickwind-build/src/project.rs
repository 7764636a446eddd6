//! Which program of which package is the game.

use crate::command::run_compiler;
use crate::cross::Cross;
use crate::workspace::Workspace;
use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;
use std::path::{Path, PathBuf};
use std::{env, process::Command};

/// A game's program. Without its package's default features it is a server.
#[derive(Clone)]
pub struct Project<'a> {
    pub(crate) workspace: &'a Workspace,
    pub(crate) package: String,
    /// That of the program.
    pub(crate) name: String,
    is_example: bool,
    /// Where the package's manifest is.
    pub(crate) folder: PathBuf,
    pub(crate) default_features: Vec<String>,
    /// What the package calls `tickwind`, if it is that or depends on it directly.
    engine: Option<String>,
    /// Whether the client is built beside the server, which then shows the warnings and errors of both.
    pub(crate) builds_both_at_once: bool,
}

impl<'a> Project<'a> {
    /// The program of `package`, or its `example`. With no package, that of the current folder.
    pub fn find(
        workspace: &'a Workspace,
        package: Option<&str>,
        example: Option<&str>,
    ) -> Result<Self> {
        let (all, here) = (&workspace.packages, env::current_dir()?);
        let chosen = match package {
            Some(name) => all.iter().find(|package| package["name"] == name),
            None => {
                let around = all.iter().filter(|package| here.starts_with(folder_of(package)));
                around.max_by_key(|package| folder_of(package))
            }
        };
        let Some(chosen) = chosen else {
            let games = all.iter().filter(|package| !programs(package, "bin").is_empty());
            let names: Vec<_> = games.filter_map(|package| package["name"].as_str()).collect();
            bail!("choose a game with --package; the programs here are {}", names.join(", "));
        };
        let package = chosen["name"].as_str().context("a package has no name")?;
        let name = match (example, &programs(chosen, "bin")[..]) {
            (Some(name), _) => {
                ensure!(
                    programs(chosen, "example").contains(&name),
                    "{package} has no example {name:?}"
                );
                name
            }
            (None, []) => {
                bail!("{package} has no program; give it a src/main.rs, or use --example")
            }
            (None, [only]) => only,
            (None, several) => (chosen["default_run"].as_str())
                .or(several.contains(&package).then_some(package))
                .with_context(|| format!("{package} has several programs; set `default-run`"))?,
        };
        let features = chosen["features"]["default"].as_array().into_iter().flatten();
        Ok(Self {
            workspace,
            package: package.into(),
            name: name.into(),
            is_example: example.is_some(),
            folder: folder_of(chosen),
            engine: engine_of(chosen).map(String::from),
            builds_both_at_once: false,
            default_features: features.filter_map(|name| Some(name.as_str()?.into())).collect(),
        })
    }

    /// The folder of the game's own page, which need not exist.
    pub(crate) fn page(&self) -> PathBuf {
        self.folder.join("web")
    }

    /// Runs a `cargo build` of only this.
    pub(crate) fn compile(&self, cargo: &mut Command, is_client: bool) -> Result<()> {
        let kind = if self.is_example { "--example" } else { "--bin" };
        cargo.args(["--package", &self.package, kind, &self.name]);
        run_compiler(cargo, !(is_client && self.builds_both_at_once))
    }

    /// Where cargo leaves it, given a profile's folder under `target`.
    pub(crate) fn output(&self, profile: &Path, suffix: &str) -> PathBuf {
        let folder = self.workspace.target.join(profile);
        let folder = if self.is_example { folder.join("examples") } else { folder };
        folder.join(format!("{}{suffix}", self.name))
    }

    /// Builds the server, for this machine or another system, and gives its file.
    /// It has these `features` of the engine's.
    pub(crate) fn build_server(
        &self,
        release: bool,
        features: &[&str],
        cross: Option<&Cross>,
    ) -> Result<PathBuf> {
        let mut build = match cross {
            Some(cross) => cross.build(self.workspace, "--no-default-features"),
            None => self.workspace.cargo("build --no-default-features"),
        };
        build.args(features.iter().filter_map(|name| self.feature_flag(name)));
        self.compile(build.args(release.then_some("--release")), false)?;
        let profile = Path::new(if release { "release" } else { "debug" });
        Ok(match cross {
            Some(cross) => self.output(&Path::new(&cross.target.triple).join(profile), ""),
            None => self.output(profile, env::consts::EXE_SUFFIX),
        })
    }

    /// What has cargo turn on one of the engine's features.
    pub(crate) fn feature_flag(&self, name: &str) -> Option<String> {
        Some(format!("--features={}/{name}", self.engine.as_ref()?))
    }

    /// Where `tickwind dev` keeps what lasts between its servers.
    pub fn dev_folder(&self) -> PathBuf {
        self.workspace.target.join("dev").join(&self.name)
    }

    pub(crate) fn assets(&self) -> PathBuf {
        self.folder.join("assets")
    }
}

fn folder_of(package: &Value) -> PathBuf {
    let manifest = Path::new(package["manifest_path"].as_str().unwrap_or_default());
    manifest.parent().unwrap_or(manifest).into()
}

fn engine_of(package: &Value) -> Option<&str> {
    let dependencies = package["dependencies"].as_array().into_iter().flatten();
    let engine = dependencies
        .filter(|it| it["kind"].is_null())
        .chain([package])
        .find(|it| it["name"] == "tickwind")?;
    engine["rename"].as_str().or(engine["name"].as_str())
}

fn programs<'a>(package: &'a Value, kind: &str) -> Vec<&'a str> {
    let targets = package["targets"].as_array().into_iter().flatten();
    targets
        .filter(|target| target["kind"][0] == kind)
        .filter_map(|target| target["name"].as_str())
        .collect()
}
