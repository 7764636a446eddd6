//! The static files of the web client.

use super::asked::{accepts, path_parts};
use super::digests::{Digests, Encoding, Opened};
use crate::{Error, protocol::to_hex};
use axum::body::{Body, Bytes};
use axum::extract::State;
use axum::http::{HeaderMap, HeaderValue, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

const NO_SITE: &str = "This Tickwind server has no web client.\n\
    Run `tickwind dev`, or build one with `tickwind build` and pass its folder with --web.\n";

/// How much of a file is in memory for one download.
const CHUNK_BYTES: u64 = 64 * 1024;

/// The encodings of a file's compressed siblings, with their names and extensions, the smallest first.
const ENCODINGS: [(Encoding, &str, &str); 2] =
    [(Encoding::Brotli, "br", "br"), (Encoding::Gzip, "gzip", "gz")];

pub(super) const KEEP_FOR_GOOD: &str = "public, max-age=31536000, immutable";

/// The digits of the hash in a name such as `game.0123456789abcdef.wasm`.
const HASH_DIGITS: usize = 16;

#[derive(Clone)]
pub(super) struct Site {
    /// The folder's canonical path.
    root: PathBuf,
    digests: Digests,
}

pub(super) async fn serve(
    State(site): State<Option<Site>>,
    uri: Uri,
    headers: HeaderMap,
) -> Response {
    let found = match site {
        Some(site) => {
            let answer = move || site.answer(uri.path(), &headers);
            tokio::task::spawn_blocking(answer).await.ok().flatten()
        }
        None => (uri.path() == "/").then(|| NO_SITE.into_response()),
    };
    found.unwrap_or_else(|| (StatusCode::NOT_FOUND, "No such file.\n").into_response())
}

impl Site {
    pub(super) fn open(folder: PathBuf) -> Result<Self, Error> {
        let root = fs::read_dir(&folder).and_then(|_| folder.canonicalize());
        let root = root.map_err(|cause| Error::Site { folder, cause })?;
        Ok(Self { root, digests: Digests::default() })
    }

    fn answer(&self, url_path: &str, request: &HeaderMap) -> Option<Response> {
        let path = self.locate(url_path)?;
        let plain = self.open_inside(&path)?;
        let text = |name| request.get(name).and_then(|value| value.to_str().ok()).unwrap_or("");
        let digest = self.digests.of(&plain, Encoding::Identity)?;
        // A sibling with other contents than its original is left over from an earlier build.
        let mut accepted =
            ENCODINGS.iter().filter(|(_, name, _)| accepts(text(header::ACCEPT_ENCODING), name));
        let packed = accepted.find_map(|(encoding, name, extension)| {
            let sibling = self.open_inside(&path.with_added_extension(extension))?;
            (self.digests.of(&sibling, *encoding) == Some(digest)).then_some((*name, sibling))
        });

        let mut response = Response::builder()
            .header(header::CONTENT_TYPE, HeaderValue::from_static(media_type(&path)))
            .header(header::X_CONTENT_TYPE_OPTIONS, "nosniff")
            .header(header::CACHE_CONTROL, caching(&path))
            .header(header::VARY, "accept-encoding");
        if let Some((encoding, _)) = packed {
            response = response.header(header::CONTENT_ENCODING, encoding);
        }
        let (encoding, Opened { file, facts, .. }) = packed.unwrap_or(("identity", plain));
        let tag = format!("\"{}-{encoding}-{:x}\"", to_hex(&digest[..16]), facts.len());
        response = response.header(header::ETAG, &tag);
        if text(header::IF_NONE_MATCH).contains(&tag) {
            return response.status(StatusCode::NOT_MODIFIED).body(Body::empty()).ok();
        }
        response.header(header::CONTENT_LENGTH, facts.len()).body(stream(file)).ok()
    }

    /// The file that a URL's path names.
    fn locate(&self, url_path: &str) -> Option<PathBuf> {
        let parts = path_parts(url_path)?;
        let path = parts.iter().try_fold(self.root.clone(), |folder, part| child(&folder, part))?;
        Some(if url_path.ends_with('/') { path.join("index.html") } else { path })
    }

    /// Opens a plain file, unless a symbolic link leads out of the folder.
    fn open_inside(&self, path: &Path) -> Option<Opened> {
        let real = path.canonicalize().ok()?;
        (real.starts_with(&self.root) && real.is_file()).then(|| Opened::at(&real))?.ok()
    }
}

/// A folder's entry, in another letter case if need be: models made on Windows often misspell
/// their textures that way, and a browser cannot list the folder to find out.
fn child(folder: &Path, name: &str) -> Option<PathBuf> {
    let exact = folder.join(name);
    if exact.exists() {
        return Some(exact);
    }
    let entries = fs::read_dir(folder).ok()?.flatten();
    entries.filter(|entry| entry.file_name().eq_ignore_ascii_case(name)).map(|e| e.path()).min()
}

fn stream(file: File) -> Body {
    Body::from_stream(futures_util::stream::try_unfold(file, |file| async move {
        let read = move || {
            let mut chunk = Vec::new();
            (&file).take(CHUNK_BYTES).read_to_end(&mut chunk)?;
            Ok((!chunk.is_empty()).then(|| (Bytes::from(chunk), file)))
        };
        tokio::task::spawn_blocking(read).await.map_err(io::Error::other).flatten()
    }))
}

/// A file that is named for its contents never changes. Of any other the browser keeps its copy,
/// and asks each time whether the tag still holds.
fn caching(path: &Path) -> &'static str {
    let inner = Path::new(path.file_stem().unwrap_or_default()).extension().unwrap_or_default();
    let hash = inner.as_encoded_bytes();
    if hash.len() == HASH_DIGITS && hash.iter().all(u8::is_ascii_hexdigit) {
        KEEP_FOR_GOOD
    } else {
        "no-cache"
    }
}

pub(super) fn media_type(path: &Path) -> &'static str {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    match extension.to_str().unwrap_or_default() {
        "html" => "text/html; charset=utf-8",
        "js" | "mjs" => "text/javascript; charset=utf-8",
        "css" => "text/css; charset=utf-8",
        "txt" => "text/plain; charset=utf-8",
        "wasm" => "application/wasm",
        "json" => "application/json",
        "glb" => "model/gltf-binary",
        "gltf" => "model/gltf+json",
        "png" => "image/png",
        "jpg" | "jpeg" => "image/jpeg",
        "webp" => "image/webp",
        "svg" => "image/svg+xml",
        "ico" => "image/x-icon",
        "ogg" => "audio/ogg",
        "wav" => "audio/wav",
        "mp3" => "audio/mpeg",
        "woff2" => "font/woff2",
        _ => "application/octet-stream",
    }
}
