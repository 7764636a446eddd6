//! A site's `index.html`: the game's own or the default one, with the script that loads the game.

use crate::files::{copy_all, files_in};
use anyhow::{Context, Result};
use serde_json::Value;
use std::path::{Path, PathBuf};
use std::{fs, io::ErrorKind};

const INDEX: &str = "index.html";
const DEFAULT_PAGE: &str = include_str!("index.html");
const LOADER: &str = include_str!("loader.html");
const LOADER_SCRIPT: &str = include_str!("loader.js");
const BRIDGE: (&str, &str) = ("tickwind.js", include_str!("tickwind.js"));
/// In a site, it lists what was copied from the game's folder, so that what has since gone from
/// there can be removed.
const COPIED: &str = ".copied";

/// Writes the page into `site`, with all else that is in the folder `own`, and gives the files that
/// a browser may fetch for it. `build` tells the loader where the game is.
pub(crate) fn write(name: &str, own: &Path, site: &Path, build: &Value) -> Result<Vec<PathBuf>> {
    let index = own.join(INDEX);
    let page = match fs::read_to_string(&index) {
        Err(error) if error.kind() == ErrorKind::NotFound => DEFAULT_PAGE.replace("{{name}}", name),
        read => read.with_context(|| format!("cannot read {}", index.display()))?,
    };
    fs::write(site.join(BRIDGE.0), BRIDGE.1)?;
    let mut files =
        copy_own(own, site).with_context(|| format!("cannot copy {}", own.display()))?;
    // A browser puts what follows the end of a document into its body.
    let loader =
        LOADER.replace("{{build}}", &build.to_string()).replace("{{script}}", LOADER_SCRIPT);
    fs::write(site.join(INDEX), page + &loader)?;
    files.push(site.join(INDEX));
    Ok(files)
}

fn copy_own(own: &Path, site: &Path) -> std::io::Result<Vec<PathBuf>> {
    for old in fs::read_to_string(site.join(COPIED)).unwrap_or_default().lines() {
        for suffix in ["", ".gz", ".br"] {
            _ = fs::remove_file(site.join(format!("{old}{suffix}")));
        }
    }
    copy_all(own, site)?;
    let within = |file: PathBuf| Some(file.strip_prefix(own).ok()?.to_owned());
    let paths: Vec<_> =
        files_in(own).into_iter().filter_map(within).filter(|it| it != Path::new(INDEX)).collect();
    let list: Vec<_> = paths.iter().map(|path| path.to_string_lossy()).collect();
    fs::write(site.join(COPIED), list.join("\n"))?;
    Ok(paths.iter().map(|path| site.join(path)).collect())
}
