//! Fetching a server's packs over HTTP, and keeping them on disk between runs.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Once};
use std::time::SystemTime;
use std::{fs, thread};
use tickwind_net::{Download, Fetch};
use tickwind_transport::{ConnectOptions, download};

/// As a run begins to fetch, the packs that have gone unused for longest are deleted until this many bytes are left.
const CACHE_BYTES: u64 = 4 << 30;

pub(super) fn fetcher(url: String, options: ConnectOptions) -> Fetch {
    // Packs are named for their contents, so all games can share a folder.
    let folder = dirs::cache_dir().map(|cache| cache.join("tickwind").join("packs"));
    Arc::new(move |pack| {
        let (url, options, folder) = (url.clone(), options.clone(), folder.clone());
        thread::spawn(move || {
            let file = folder.as_ref().map(|folder| folder.join(pack.id.to_string()));
            let kept = file.as_deref().and_then(|file| pack.id.open(&read_kept(file)?).ok());
            let contents = kept.map_or_else(|| fetch(&pack, &url, &options, file), Ok);
            pack.deliver(contents);
            static TRIMMED: Once = Once::new();
            TRIMMED.call_once(|| folder.iter().for_each(|folder| trim(folder, CACHE_BYTES)));
        });
    })
}

fn fetch(
    pack: &Download,
    url: &str,
    options: &ConnectOptions,
    file: Option<PathBuf>,
) -> Result<Vec<u8>, String> {
    let bytes = download(
        pack.server.as_deref().unwrap_or(url),
        &format!("packs/{}", pack.id),
        pack.bytes,
        options,
    );
    let bytes = bytes.map_err(|cause| cause.to_string())?;
    let contents = pack.id.open(&bytes).map_err(|cause| cause.to_string())?;
    // A cache that cannot be written only makes the next run slower, and a file that is cut short fails its hash.
    if let Some(file) = file {
        _ = file.parent().map(fs::create_dir_all);
        _ = fs::write(file, bytes);
    }
    Ok(contents)
}

/// Its date becomes that of its last use.
fn read_kept(file: &Path) -> Option<Vec<u8>> {
    _ = fs::File::options().append(true).open(file).ok()?.set_modified(SystemTime::now());
    fs::read(file).ok()
}

fn trim(folder: &Path, most: u64) {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let facts = entries.filter_map(|entry| Some((entry.metadata().ok()?, entry.path())));
    let mut files: Vec<_> = facts.map(|(it, path)| (it.modified().ok(), it.len(), path)).collect();
    files.sort();
    let mut total = 0;
    for (_, bytes, path) in files.into_iter().rev() {
        total += bytes;
        if total > most {
            _ = fs::remove_file(path);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::time::Duration;

    #[test]
    fn the_packs_that_have_gone_unused_for_longest_are_deleted_first() {
        let folder = std::env::temp_dir().join(format!("tickwind-packs-{}", std::process::id()));
        fs::create_dir_all(&folder).unwrap();
        for (age, name) in [(30, "used"), (20, "old"), (10, "new")] {
            fs::write(folder.join(name), [0; 100]).unwrap();
            let file = fs::File::options().append(true).open(folder.join(name)).unwrap();
            file.set_modified(SystemTime::now() - Duration::from_secs(age)).unwrap();
        }
        assert_eq!(read_kept(&folder.join("used")), Some(vec![0; 100]));
        trim(&folder, 250);
        assert_eq!(
            ["used", "old", "new"].map(|name| folder.join(name).exists()),
            [true, false, true]
        );
        fs::remove_dir_all(folder).unwrap();
    }
}
