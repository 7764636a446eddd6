//! `tickwind new`: a small game to start from.

mod lints;
mod origin;

use anyhow::{Context, Result, ensure};
use origin::Origin;
use std::{fs, path::PathBuf};

/// In each, `my-game` and `my_game` stand for the name.
const FILES: [(&str, &str); 8] = [
    ("AGENTS.md", include_str!("../../template/AGENTS.md")),
    (".mcp.json", include_str!("../../template/mcp.json")),
    ("Cargo.toml", include_str!("../../template/Cargo.toml.in")),
    ("README.md", include_str!("../../template/README.md")),
    ("src/lib.rs", include_str!("../../template/src/lib.rs")),
    ("src/main.rs", include_str!("../../template/src/main.rs")),
    ("tests/play.rs", include_str!("../../template/tests/play.rs")),
    (".gitignore", "/dist\n/replays\n/store\n/target\n"),
];

/// Rust's keywords and libraries, and the names that cargo keeps for its own folders.
const RESERVED: &str = "abstract as async await become box break const continue crate do dyn else \
    enum extern false final fn for gen if impl in let loop macro match mod move mut override priv \
    pub ref return self static struct super trait true try type typeof unsafe unsized use virtual \
    where while yield alloc core proc_macro std test build deps examples incremental tickwind";

#[derive(clap::Args)]
pub struct Args {
    /// The folder to make, whose name is the game's
    name: PathBuf,
}

pub fn run(args: &Args) -> Result<()> {
    let (folder, absolute) = (&args.name, std::path::absolute(&args.name)?);
    let name = absolute.file_name().unwrap_or_default().to_string_lossy();
    let library = name.to_ascii_lowercase().replace('-', "_");
    let allowed = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    ensure!(
        library.starts_with(|first: char| first.is_ascii_alphabetic())
            && library.chars().all(allowed),
        "{name:?} cannot name a game; start with a letter, and use only letters, digits, - and _"
    );
    ensure!(
        !RESERVED.split(' ').any(|word| word == library) && !library.starts_with("tickwind_"),
        "{name:?} already means something to Rust, cargo or Tickwind; choose another name"
    );
    ensure!(
        !folder.exists() || fs::read_dir(folder).is_ok_and(|mut files| files.next().is_none()),
        "{} already exists; choose another name",
        folder.display()
    );

    let origin = Origin::find();
    let package = name.to_ascii_lowercase();
    let files = FILES.iter().map(|(path, text)| (*path, instantiate(text, &package, &origin)));
    let lock = origin.lock_file().map(|lock| ("Cargo.lock", lock));
    for (path, text) in files.chain([("clippy.toml", lints::clippy_toml())]).chain(lock) {
        let path = folder.join(path);
        let written = fs::create_dir_all(path.parent().unwrap_or(folder))
            .and_then(|()| fs::write(&path, text));
        written.with_context(|| format!("cannot write {}", path.display()))?;
    }
    println!("Made {name}. To play it:\n\n    cd {}\n    tickwind dev", folder.display());
    Ok(())
}

/// A template's lines end as those of the checkout did when this command was compiled.
fn instantiate(template: &str, package: &str, origin: &Origin) -> String {
    let (template, library) = (template.replace("\r\n", "\n"), package.replace('-', "_"));
    let parts = template.split("my-game").map(|part| part.replace("my_game", &library));
    origin.fill_in(&parts.collect::<Vec<_>>().join(package)).replacen(
        "is DOCS.",
        &format!("is {}.", origin.manual()),
        1,
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_checkout_with_crlf_makes_the_same_game() {
        for (path, template) in FILES {
            let unix = template.replace("\r\n", "\n");
            let [unix, windows] = [&unix, &unix.replace('\n', "\r\n")]
                .map(|template| instantiate(template, "race", &Origin::Registry));
            assert_eq!(unix, windows, "{path}");
            assert!(!windows.contains("PATCHES") && !windows.contains("ORIGIN,"), "{path}");
        }
    }
}
