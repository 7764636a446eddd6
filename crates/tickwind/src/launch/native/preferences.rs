//! The file in which a window keeps its player's preferences.

use crate::screen::preferences::Store;
use std::io::{ErrorKind, Write};
use std::path::PathBuf;
use std::{fs, process};

/// `None` on a system that gives the user no folder for such things.
pub(super) struct File(Option<PathBuf>);

impl File {
    pub fn of(game: &str) -> Self {
        let folder = game.replace(|it: char| !it.is_alphanumeric() && it != '-', "_");
        Self(
            dirs::config_dir()
                .map(|all| all.join("tickwind").join(folder).join("preferences.json")),
        )
    }
}

impl Store for File {
    fn name(&self) -> String {
        self.0.as_ref().map_or("a file".into(), |path| path.display().to_string())
    }

    fn read(&self) -> Result<Option<String>, String> {
        match self.0.as_ref().map(fs::read_to_string).transpose() {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            read => read.map_err(|error| error.to_string()),
        }
    }

    /// By way of another file, so that a crash leaves the old one whole.
    fn write(&self, text: &str) -> Result<(), String> {
        let path = self.0.as_ref().ok_or("this user has no folder for settings")?;
        let draft = path.with_added_extension(format!("{}.part", process::id()));
        let mut options = fs::File::options();
        // It holds a guest's key.
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let written = (path.parent().map_or(Ok(()), fs::create_dir_all))
            .and_then(|()| {
                options
                    .write(true)
                    .create(true)
                    .truncate(true)
                    .open(&draft)?
                    .write_all(text.as_bytes())
            })
            .and_then(|()| fs::rename(&draft, path));
        written.map_err(|error| error.to_string())
    }
}
