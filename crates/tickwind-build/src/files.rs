//! Walking and copying folders.

use std::fs;
use std::path::{Path, PathBuf};

/// Every file under `path`, or `path` itself if it is one. Hidden files, cargo's output and links
/// to folders, which may go round in a circle, are passed over.
pub(crate) fn files_in(path: &Path) -> Vec<PathBuf> {
    let Ok(entries) = fs::read_dir(path) else {
        return path.is_file().then(|| path.into()).into_iter().collect();
    };
    let entries =
        entries.flatten().filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let is_passed_over =
        |path: &PathBuf| path.join("CACHEDIR.TAG").exists() || path.is_symlink() && path.is_dir();
    let paths = entries.map(|entry| entry.path()).filter(|path| !is_passed_over(path));
    paths.flat_map(|path| files_in(&path)).collect()
}

/// Makes `to` a copy of `from`.
pub(crate) fn mirror(from: &Path, to: &Path) -> std::io::Result<()> {
    if to.exists() {
        fs::remove_dir_all(to)?;
    }
    copy_all(from, to)
}

/// Copies the files under `from` into `to`, and leaves any others that are there.
pub(crate) fn copy_all(from: &Path, to: &Path) -> std::io::Result<()> {
    for file in files_in(from) {
        let copy = to.join(file.strip_prefix(from).unwrap_or(&file));
        copy.parent().map(fs::create_dir_all).transpose()?;
        fs::copy(file, copy)?;
    }
    Ok(())
}
