//! The port on loopback at which calls come, and the file that tells of it.

use super::Tools;
use crate::{Outcome, random};
use std::fs::{self, File};
use std::io::Write;
use std::net::Ipv4Addr;
use std::path::Path;
use std::sync::Arc;
use tickwind_transport::{Host, HostOptions, LocalRoute};

macro_rules! page {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("page/", $name)))),*] };
}

/// The inspector. It is in no game's site.
const PAGE: &[(&str, &str)] = page![
    "index.html",
    "inspector.css",
    "inspector.js",
    "calls.js",
    "dom.js",
    "fields.js",
    "handles.js",
    "scene.js",
    "timeline.js",
    "tree.js",
    "vectors.js"
];

impl Tools {
    /// Answers calls until what it gives is dropped. `file` gets `http://127.0.0.1:PORT/#SECRET`.
    pub(crate) fn listen(self: &Arc<Self>, public: &Host, file: &Path) -> Outcome<Host> {
        self.url.get_or_init(|| public.url());
        let (secret, tools) = (format!("{:032x}", u128::from_le_bytes(random()?)), self.clone());
        let mut route = LocalRoute::new(&secret, move |name, body| {
            Ok(tools.runner.run(|| tools.call(name, body))?.to_string())
        });
        (route.pages, route.files) = (Some(public.local_addr().port()), PAGE);
        route.trusts_pages = self.dev.is_some();
        let mut options = HostOptions::default();
        (options.local, options.webtransport, options.limits.sockets) = (Some(route), false, 0);
        options.limits.requests = 16;
        let host = Host::bind_with((Ipv4Addr::LOCALHOST, 0).into(), options);
        let host = host.map_err(|cause| format!("for the tools, {cause}"))?;
        write_address(file, &format!("{}/#{secret}\n", host.url()))
            .map_err(|cause| format!("cannot write {}: {cause}", file.display()))?;
        let file = file.display().to_string();
        tracing::info!(event = "inspecting", file, "the address of the inspector is in {file}");
        Ok(host)
    }
}

/// Only its owner may read it. A file that holds anything but an earlier address is left alone.
fn write_address(path: &Path, address: &str) -> std::io::Result<()> {
    if let Ok(old) = fs::read(path) {
        if !old.is_empty() && !old.starts_with(b"http://127.0.0.1:") {
            return Err(std::io::Error::other("another file is there"));
        }
        fs::remove_file(path)?;
    }
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create_new(true).open(path)?.write_all(address.as_bytes())
}
