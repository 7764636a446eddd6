//! Where this command came from, which is where a new game gets the engine.

use std::path::{Path, PathBuf};
use std::{env, fs};

const VERSION: &str = env!("CARGO_PKG_VERSION");
/// This package's folder, as it was when it was compiled.
const SOURCE: &str = env!("CARGO_MANIFEST_DIR");

#[derive(Debug, PartialEq)]
pub(super) enum Origin {
    Git {
        url: String,
        commit: String,
    },
    /// A checkout's folder of crates.
    Checkout(PathBuf),
    /// A folder of packages that have been unpacked, each as `NAME-VERSION`.
    Packages(PathBuf),
    /// The default registry, or whatever cargo is set to use in its place.
    Registry,
}

impl Origin {
    pub fn find() -> Self {
        // `cargo install` writes it beside the `bin` folder.
        let program = env::current_exe().and_then(fs::canonicalize).ok();
        let record = program.and_then(|path| {
            fs::read_to_string(path.parent()?.with_file_name(".crates.toml")).ok()
        });
        let beside = Path::new(SOURCE).parent().unwrap_or(Path::new(""));
        let has = |folder: &str| beside.join(folder).join("Cargo.toml").is_file();
        record.as_deref().and_then(Self::recorded).unwrap_or_else(|| match () {
            () if has("tickwind") => Self::Checkout(beside.into()),
            () if has(&format!("tickwind-{VERSION}")) => Self::Packages(beside.into()),
            () => Self::Registry,
        })
    }

    /// From a line such as `"tickwind-cli 0.1.0 (git+URL?branch=x#COMMIT)" = ["tickwind"]`.
    fn recorded(record: &str) -> Option<Self> {
        let (source, _) =
            record.split_once(&format!("\"tickwind-cli {VERSION} ("))?.1.split_once(")\" =")?;
        match source.split_once('+')? {
            ("git", place) => {
                let (url, commit) = place.rsplit_once('#')?;
                Some(Self::Git { url: url.split('?').next()?.into(), commit: commit.into() })
            }
            ("registry" | "sparse", _) => Some(Self::Registry),
            _ => None,
        }
    }

    /// Puts it in place of a manifest's `ORIGIN` and `PATCHES`.
    pub fn fill_in(&self, manifest: &str) -> String {
        // A JSON string is a TOML string too.
        let quoted = |text: &str| serde_json::Value::from(text);
        let path = |path: PathBuf| format!("path = {}", quoted(&path.to_string_lossy()));
        let origin = match self {
            Self::Git { url, commit } => format!("git = {}, rev = {}", quoted(url), quoted(commit)),
            Self::Checkout(crates) => path(crates.join("tickwind")),
            Self::Packages(_) | Self::Registry => format!("version = {VERSION:?}"),
        };
        let mut patches = String::new();
        if let Self::Packages(folder) = self {
            let names = fs::read_dir(folder).into_iter().flatten().flatten().filter_map(|entry| {
                let file = entry.file_name().into_string().ok()?;
                let name = file.strip_suffix(&format!("-{VERSION}"))?;
                let is_tool =
                    ["tickwind-build", "tickwind-cli", "tickwind-testbed"].contains(&name);
                (name.starts_with("tickwind") && !is_tool)
                    .then(|| format!("{name} = {{ {} }}\n", path(entry.path())))
            });
            let mut lines: Vec<_> = names.collect();
            lines.sort();
            patches = format!("\n[patch.crates-io]\n{}", lines.concat());
        }
        manifest.replace("PATCHES\n", &patches).replacen("ORIGIN", &origin, 1)
    }

    /// Where to read about the engine.
    pub fn manual(&self) -> String {
        let docs = Path::new(SOURCE).ancestors().nth(2).map(|root| root.join("docs"));
        match docs.filter(|docs| docs.join("games.md").is_file()) {
            Some(docs) => format!("in `{}`; begin with `games.md`", docs.display()),
            None => "what `cargo doc --package tickwind` builds".into(),
        }
    }

    /// The engine's own lock file, where it is at hand, so that a game starts with the versions
    /// that the engine was tested with. Cargo drops what the game does not need.
    pub fn lock_file(&self) -> Option<String> {
        let is_in_checkout = matches!(self, Self::Git { .. } | Self::Checkout(_));
        is_in_checkout
            .then(|| fs::read_to_string(Path::new(SOURCE).join("../../Cargo.lock")).ok())?
    }
}
