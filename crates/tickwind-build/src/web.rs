//! From a game to a folder that a browser can load.

use crate::command::Run;
use crate::files::{copy_all, files_in, mirror};
use crate::target::WASM;
use crate::workspace::Workspace;
use crate::{Profile, Project, binder, page};
use anyhow::{Context, Result};
use flate2::{Compression, write::GzEncoder};
use serde_json::{Value, json};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{ffi::OsStr, fs, io::Write};

/// The feature that adds the WebGL2 back end, which is about half of a module.
const WEBGL: &str = "webgl";

/// The files of a page that are compressed, and counted in its download.
const TEXT_KINDS: [&str; 3] = ["css", "html", "js"];

/// Brotli's best quality, and the largest window that every browser takes, as a power of two.
const BROTLI: (u32, u32) = (11, 24);

/// What a site is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// One module, not compressed, whose script is `NAME.js` for tests to import.
    Testing,
    /// One module, not compressed, in a page that follows `tickwind dev`.
    Developing {
        /// Whether it can draw with WebGL2, which takes longer to build after each change.
        webgl: bool,
    },
    /// One module, lightly compressed.
    Preview,
    /// A second module for browsers that have WebGPU, and everything compressed as far as it goes.
    Release,
}

/// A site that has been built.
#[non_exhaustive]
pub struct Site {
    /// The folder to serve.
    pub folder: PathBuf,
    /// Follows from its page's files, and so from the names of its modules.
    pub version: String,
    /// The bytes that a browser with WebGPU fetches before it plays.
    pub download: u64,
    /// The same for a browser that has only WebGL2, over plain HTTP and so without Brotli.
    pub fallback_download: u64,
}

/// Builds the game's page, in a folder of its own under `target/web`.
pub fn build(project: &Project<'_>, purpose: Purpose) -> Result<Site> {
    let suffix = match purpose {
        Purpose::Testing => "",
        Purpose::Developing { .. } => ".dev",
        Purpose::Preview => ".preview",
        Purpose::Release => ".release",
    };
    let folder = project.workspace.target.join("web").join(format!("{}{suffix}", project.name));
    fs::create_dir_all(&folder).with_context(|| format!("cannot make {}", folder.display()))?;

    let profile = if purpose == Purpose::Release { Profile::Release } else { Profile::Quick };
    let bind = |features| {
        Module::bind(project.workspace, &compile(project, profile, features)?, &folder, purpose)
    };
    let features: Vec<_> =
        project.default_features.iter().filter(|name| *name != WEBGL).cloned().collect();
    let without_webgl = Some(&features[..]).filter(|_| features != project.default_features);
    let only = without_webgl.filter(|_| purpose == Purpose::Developing { webgl: false });
    let full = bind(only)?;
    let lean = without_webgl.filter(|_| purpose == Purpose::Release).map(|features| {
        eprintln!("Building a smaller client, for browsers that have WebGPU.");
        bind(Some(features))
    });
    let lean = lean.transpose()?;
    let build = json!({
        "full": full.describe()?,
        "webgpu": lean.as_ref().map(Module::describe).transpose()?,
        "dev": matches!(purpose, Purpose::Developing { .. }),
        "lacksWebgl": only.is_some(),
    });
    let modules: Vec<_> = [&full].into_iter().chain(&lean).collect();
    remove_other_modules(&folder, &modules)?;
    copy_assets(project, &folder)?;
    let page = page::write(&project.name, &project.page(), &folder, &build)?;
    let version = digest(page.iter().map(fs::read).collect::<Result<Vec<_>, _>>()?);
    let mut common = files_in(&folder.join("snippets"));
    common.extend(page);
    common.retain(|path| {
        path.extension().is_some_and(|kind| TEXT_KINDS.iter().any(|it| kind == *it))
    });
    let fetched = |module: &Module| [&common[..], &module.0].concat();
    let (best, fallback) = (fetched(lean.as_ref().unwrap_or(&full)), fetched(&full));
    if matches!(purpose, Purpose::Preview | Purpose::Release) {
        let rest = best.iter().filter(|path| !fallback.contains(path));
        compress_all(fallback.iter().chain(rest), purpose == Purpose::Release)?;
    }
    let (download, fallback_download) = (size(&best, &["br", "gz"])?, size(&fallback, &["gz"])?);
    Ok(Site { folder, version, download, fallback_download })
}

/// Compiles the game, with these features or else its default ones, and gives its wasm file.
pub fn compile(
    project: &Project<'_>,
    profile: Profile,
    features: Option<&[String]>,
) -> Result<PathBuf> {
    let mut build = profile.cargo(project.workspace)?;
    if let Some(features) = features {
        build.args(["--no-default-features", "--features", &features.join(",")]);
    }
    build.args(project.feature_flag("inspector").filter(|_| profile == Profile::Quick));
    project.compile(&mut build, true)?;
    Ok(compiled(project, profile))
}

/// Compiles what cargo's `selection` names, which is no game, and gives the folder that it is written to.
pub fn compile_library(
    workspace: &Workspace,
    selection: &str,
    profile: Profile,
) -> Result<PathBuf> {
    profile.cargo(workspace)?.args(selection.split(' ')).run()?;
    Ok(workspace.target.join(WASM).join(profile.name()))
}

/// Binds a module that is no game into `folder`, and gives what a page's loader must know of it.
pub fn bind_library(
    workspace: &Workspace,
    wasm: &Path,
    folder: &Path,
    profile: Profile,
) -> Result<Value> {
    fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
    let purpose = if profile == Profile::Release { Purpose::Release } else { Purpose::Preview };
    let module = Module::bind(workspace, wasm, folder, purpose)?;
    remove_other_modules(folder, &[&module])?;
    if profile == Profile::Release {
        compress_all(module.0.iter(), true)?;
    }
    module.describe()
}

pub(crate) fn compiled(project: &Project<'_>, profile: Profile) -> PathBuf {
    project.output(&Path::new(WASM).join(profile.name()), ".wasm")
}

/// Sixteen digits that follow from `contents`.
pub(crate) fn digest(contents: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    contents.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

/// A script and its wasm file.
struct Module([PathBuf; 2]);

impl Module {
    /// Outside tests they are named for their contents, so that a browser may keep them for good.
    fn bind(workspace: &Workspace, wasm: &Path, folder: &Path, purpose: Purpose) -> Result<Self> {
        // Under `dev` it is tens of megabytes, and someone is waiting, so its date stands for its contents.
        let identity = match purpose {
            Purpose::Developing { .. } => {
                fs::metadata(wasm).and_then(|it| it.modified()).map(digest)
            }
            _ => fs::read(wasm).map(digest),
        };
        let identity = identity.with_context(|| format!("cannot read {}", wasm.display()))?;
        let name = wasm.file_stem().unwrap_or_default().to_string_lossy();
        let binder = binder::program(workspace)?;
        let (hash, stamp) = (digest((identity, binder.file_name())), folder.join(".source"));
        let made = [".js", "_bg.wasm"].map(|end| folder.join(format!("{name}{end}")));
        let (files, is_current) = match purpose {
            Purpose::Testing => {
                (made.clone(), fs::read_to_string(&stamp).is_ok_and(|old| old == hash))
            }
            _ => (["js", "wasm"].map(|kind| folder.join(format!("{name}.{hash}.{kind}"))), true),
        };
        if !is_current || !files.iter().all(|file| file.is_file()) {
            eprintln!("Binding {name} to JavaScript.");
            match purpose {
                Purpose::Release => binder::bind(&binder, wasm, folder)?,
                _ => binder::bind_quickly(&binder, wasm, folder)?,
            }
            made.iter().zip(&files).try_for_each(|(made, file)| fs::rename(made, file))?;
            fs::write(stamp, hash)?;
        }
        Ok(Self(files))
    }

    /// With the size, for the page to show progress: `Content-Length` counts compressed bytes.
    fn describe(&self) -> Result<Value> {
        let [script, wasm] =
            self.0.each_ref().map(|file| file.file_name().map(OsStr::to_string_lossy));
        Ok(json!({ "script": script, "wasm": wasm, "bytes": fs::metadata(&self.0[1])?.len() }))
    }
}

fn remove_other_modules(folder: &Path, kept: &[&Module]) -> Result<()> {
    for entry in fs::read_dir(folder)?.flatten() {
        let (path, name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
        let is_module = name.split('.').skip(1).any(|part| part == "js" || part == "wasm");
        let is_kept = |file: &PathBuf| *file == path || *file == path.with_extension("");
        if is_module && !kept.iter().flat_map(|module| &module.0).any(is_kept) {
            fs::remove_file(path)?;
        }
    }
    Ok(())
}

/// For a page that plays alone, and so has no server to send them.
pub(crate) fn copy_assets(project: &Project<'_>, site: &Path) -> Result<()> {
    let copy = site.join("assets");
    mirror(&project.assets(), &copy).context("cannot copy the game's assets")?;
    // A bundler puts a page's scripts in a folder of the same name.
    copy_all(&project.page().join("assets"), &copy).context("cannot copy the page's assets")
}

fn compress_all<'a>(files: impl Iterator<Item = &'a PathBuf>, hard: bool) -> Result<()> {
    eprintln!("Compressing.");
    std::thread::scope(|scope| {
        let jobs: Vec<_> = files.map(|path| scope.spawn(move || compress(path, hard))).collect();
        jobs.into_iter().try_for_each(|job| job.join().ok().context("a compressor has failed")?)
    })
}

/// Writes the file's `.gz` sibling, and if `hard` its `.br`, unless they are up to date.
fn compress(path: &Path, hard: bool) -> Result<()> {
    let written = |path: &Path| fs::metadata(path).and_then(|facts| facts.modified()).ok();
    let stale = |kind| {
        Some(path.with_added_extension(kind)).filter(|packed| written(packed) <= written(path))
    };
    let replace = |packed: &Path, bytes: Vec<u8>| {
        let draft = packed.with_added_extension("part");
        fs::write(&draft, bytes).and_then(|()| fs::rename(draft, packed))
    };
    if let Some(packed) = stale("gz") {
        let mut encoder = GzEncoder::new(
            Vec::new(),
            if hard { Compression::best() } else { Compression::fast() },
        );
        encoder.write_all(&fs::read(path)?)?;
        replace(&packed, encoder.finish()?)?;
    }
    if let Some(packed) = stale("br").filter(|_| hard) {
        let mut encoder = brotli::CompressorWriter::new(Vec::new(), 1 << 16, BROTLI.0, BROTLI.1);
        encoder.write_all(&fs::read(path)?)?;
        replace(&packed, encoder.into_inner())?;
    }
    Ok(())
}

/// The bytes that are sent of `files`: of each, its first sibling of these kinds, or else itself.
fn size(files: &[PathBuf], kinds: &[&str]) -> Result<u64> {
    let sent = files.iter().map(|path| {
        let packed = kinds
            .iter()
            .map(|kind| path.with_added_extension(kind))
            .find(|packed| packed.is_file());
        Ok(fs::metadata(packed.as_ref().unwrap_or(path))?.len())
    });
    sent.sum()
}
