//! The folder that is deployed: a server, its page and its assets.

use crate::Project;
use crate::command::Run;
use crate::cross::Cross;
use crate::files::mirror;
use crate::web::{self, Purpose};
use anyhow::{Context, Result, bail, ensure};
use std::{env, fs, path::Path};

/// Marks a folder as one that was written here, and so may be written over.
const MARK: &str = ".tickwind";

/// What only a player's machine has a use for.
const CLIENT_ONLY: [&str; 5] = ["wgpu", "winit", "kira", "cpal", "gilrs"];

/// Writes `server`, `web` and `assets` into `out`, and leaves the rest of it alone. If `quick`,
/// the server is a debug build and the page is a larger download. The server is for this machine,
/// unless `target` names a Linux one.
pub fn build(project: &Project<'_>, out: &Path, quick: bool, target: Option<&str>) -> Result<()> {
    let is_empty = !out.exists() || fs::read_dir(out).is_ok_and(|mut files| files.next().is_none());
    ensure!(
        is_empty || out.join(MARK).is_file(),
        "{} is in the way: `tickwind build` did not make it; choose another with --out",
        out.display()
    );
    let cross = target.map(Cross::prepare).transpose()?.flatten();
    check_server_is_headless(project)?;
    eprintln!("Building the web client (1 of 2). The first time takes a few minutes.");
    let site = web::build(project, if quick { Purpose::Preview } else { Purpose::Release })?;
    eprintln!("Building the server (2 of 2).");
    let server = project.build_server(!quick, &["fleet"], cross.as_ref())?;

    let program = out.join("server").with_extension(server.extension().unwrap_or_default());
    let write = || {
        fs::create_dir_all(out)?;
        fs::write(out.join(MARK), "")?;
        // Not written over, since it may be running. One for another system must not stay either.
        for name in ["server", "server.exe"] {
            _ = fs::remove_file(out.join(name));
        }
        fs::copy(&server, &program)?;
        mirror(&site.folder, &out.join("web"))?;
        mirror(&project.assets(), &out.join("assets"))
    };
    write().with_context(|| format!("cannot write {}", out.display()))?;
    let [best, fallback] =
        [site.download, site.fallback_download].map(|bytes| bytes.div_ceil(1000));
    eprintln!(
        "The page is a download of {best} kB, or {fallback} kB with neither WebGPU nor Brotli."
    );
    eprintln!("Start it with: {} serve --host 0.0.0.0", program.display());
    if cross.is_none() && env::consts::OS != "linux" {
        eprintln!("For a Linux machine or a container, add --target x86_64-unknown-linux-gnu.");
    }
    Ok(())
}

fn check_server_is_headless(project: &Project<'_>) -> Result<()> {
    let mut tree =
        project.workspace.cargo("tree --no-default-features --edges normal --prefix none");
    let tree = tree.args(["--package", &project.package]).read()?;
    let mut names = tree.lines().filter_map(|line| line.split(' ').next());
    if let Some(name) = names.find(|name| CLIENT_ONLY.contains(name)) {
        bail!(
            "the server would link `{name}`; depend on tickwind with `default-features = false`, and \
             turn on `tickwind/window` and `tickwind/webgl` through default features of the same names"
        );
    }
    Ok(())
}
