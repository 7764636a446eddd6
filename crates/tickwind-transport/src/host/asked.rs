//! Reading what an HTTP request asks for. All of it is a stranger's text.

/// The folders and the file that a URL's path names. Hidden files and `..` name nothing.
pub(super) fn path_parts(url_path: &str) -> Option<Vec<String>> {
    let decoded = percent_encoding::percent_decode_str(url_path).decode_utf8().ok()?;
    let is_plain = |part: &str| !part.starts_with('.') && !part.contains(['\\', ':']);
    let parts = decoded.split('/').filter(|part| !part.is_empty());
    parts.map(|part| is_plain(part).then(|| part.into())).collect()
}

/// Whether an `Accept-Encoding` header allows the `wanted` one.
pub(super) fn accepts(encodings: &str, wanted: &str) -> bool {
    encodings.split(',').any(|encoding| {
        let (name, quality) = encoding.split_once(';').unwrap_or((encoding, ""));
        let quality = quality.trim().strip_prefix("q=").and_then(|number| number.parse().ok());
        name.trim().eq_ignore_ascii_case(wanted) && quality != Some(0.0f32)
    })
}

/// Whether `origin` is a page of `host`. The scheme is not compared, since a proxy may have ended TLS.
pub(super) fn is_page_of(origin: &str, host: &str) -> bool {
    origin.split_once("://").is_some_and(|(_, origin)| origin.eq_ignore_ascii_case(host))
}
