//! Finding a game's own files.

use std::{env, path::PathBuf};
use tickwind_sim::{Assets, Rules};

/// The folder that `TICKWIND_ASSETS` names, or else `assets` in the working directory, in the package
/// that Cargo is running, or beside the executable.
pub(crate) fn path() -> PathBuf {
    let beside = env::current_exe().ok().and_then(|path| Some(path.parent()?.to_owned()));
    let homes = [Some(PathBuf::new()), env::var_os("CARGO_MANIFEST_DIR").map(Into::into), beside];
    let found =
        || homes.into_iter().flatten().map(|home| home.join("assets")).find(|it| it.is_dir());
    env::var_os("TICKWIND_ASSETS").map(Into::into).or_else(found).unwrap_or_else(|| "assets".into())
}

/// The files of a game's prefabs, from there.
pub(crate) fn assets(rules: &Rules) -> Assets {
    Assets::gather(rules, &tickwind_assets::Folder::new(path()))
}
