//! The two ports: one for players, and one for metrics.

use super::{Shared, metrics};
use crate::{Outcome, ServeOptions, raise_descriptor_limit};
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use tickwind_net::MAIN_ROOM;
use tickwind_sim::{Assets, PackId};
use tickwind_store::Location;
use tickwind_transport::{Host, HostLimits, HostOptions, PackRoute, Route, Tls};
use tracing::warn;

/// HTTP connections to the metrics port.
const PRIVATE_REQUESTS: u16 = 16;
/// Descriptors that no connection may take: the save's, the listeners', Agones's and the game's own.
const RESERVED_DESCRIPTORS: u64 = 48;
/// How many more than it needs the server asks for, for a game that opens many files.
const SPARE_DESCRIPTORS: u64 = 1024;

pub(super) fn bind_public(shared: &Arc<Shared>) -> Outcome<Host> {
    let flags = &shared.options;
    if let Some(folder) = flags.web.as_ref().filter(|folder| !folder.join("index.html").is_file()) {
        return Err(format!("the web client's folder {} holds no index.html", folder.display()));
    }
    let mut options = HostOptions::default();
    options.site = flags.web.clone().or_else(site_beside_the_program);
    (options.origins, options.routes) =
        (origins(shared, options.site.is_some())?, vec![health_route(shared)]);
    (options.trusted_proxies, options.limits) = (flags.trusted_proxy.clone(), limits(flags)?);
    options.routes.extend(shared.handover.is_some().then(|| webgl_route(shared)));
    options.packs = Some(pack_route(shared.worlds.assets_of(MAIN_ROOM)));
    options.tls = match flags.tls_cert.clone().zip(flags.tls_key.clone()) {
        Some((certificate, key)) => Tls::Files { certificate, key },
        None if flags.self_signed => Tls::SelfSigned,
        None => Tls::Off,
    };
    let address = SocketAddr::new(flags.host, flags.port);
    Host::bind_with(address, options).map_err(|error| error.to_string())
}

/// Cooks the packs now, so that no tick does.
fn pack_route(assets: Assets) -> PackRoute {
    struct Pack(Assets, PackId);

    impl AsRef<[u8]> for Pack {
        fn as_ref(&self) -> &[u8] {
            self.0.packs().get(self.1).unwrap_or_default()
        }
    }

    assets.packs();
    PackRoute::new(move |name| {
        let id = PackId(u128::from_str_radix(name, 16).ok()?.to_be_bytes());
        assets.packs().get(id).map(|_| Pack(assets.clone(), id))
    })
}

/// In a fleet, a page is sent to servers other than its own. Those on this machine's loopback need no setting.
fn origins(shared: &Shared, has_site: bool) -> Outcome<Vec<String>> {
    let flags = &shared.options;
    let is_fleet = matches!(flags.world.store.location("")?, Location::Postgres(_));
    match &flags.origin[..] {
        [] if is_fleet && has_site && (flags.public_url.is_some() || flags.agones) => Err(
            "pages of other servers will be sent here; list where pages come from with --origin, or give '*'".into(),
        ),
        [] if is_fleet && flags.host.is_loopback() => Ok(["http://127.0.0.1:*", "http://localhost:*"].map(String::from).into()),
        given => Ok(given.into()),
    }
}

/// The limits that were asked for, lowered if they could use up the process's descriptors.
fn limits(options: &ServeOptions) -> Outcome<HostLimits> {
    let mut limits = HostLimits::default();
    (limits.sockets, limits.sockets_per_address) = (options.sockets, options.sockets_per_address);
    let recordings = if options.record_all { options.rooms } else { 1 };
    let reserved = RESERVED_DESCRIPTORS + u64::from(PRIVATE_REQUESTS + recordings);
    // A download holds a socket and a file.
    let needed = reserved + u64::from(limits.sockets) + 2 * u64::from(limits.requests);
    let allowed = raise_descriptor_limit(needed + SPARE_DESCRIPTORS);
    if allowed >= needed {
        return Ok(limits);
    }
    let mend = format!("the system allows {allowed} open files; raise `ulimit -n` to {needed}");
    let available = allowed.saturating_sub(reserved);
    limits.requests = (available / 16).min(limits.requests.into()) as u16;
    limits.requests_per_address = limits.requests / 4;
    limits.sockets = (available - 2 * u64::from(limits.requests)).min(limits.sockets.into()) as u16;
    if limits.requests == 0 {
        return Err(mend);
    }
    let (sockets, downloads) = (limits.sockets, limits.requests);
    let message = format!("taking at most {sockets} players and {downloads} downloads: {mend}");
    warn!(event = "limited", sockets, "{message}");
    Ok(limits)
}

/// Where `tickwind build` puts it.
fn site_beside_the_program() -> Option<PathBuf> {
    let folder = std::env::current_exe().ok()?.with_file_name("web");
    folder.join("index.html").is_file().then_some(folder)
}

pub(super) fn bind_private(shared: &Arc<Shared>) -> Outcome<Host> {
    let (mut options, counted) = (HostOptions::default(), shared.clone());
    let metrics = Route::new("/metrics", move || Ok(metrics::page(&counted)));
    options.routes = vec![health_route(shared), metrics];
    (options.webtransport, options.limits.sockets) = (false, 0);
    options.limits.requests = PRIVATE_REQUESTS;
    options.limits.requests_per_address = PRIVATE_REQUESTS / 2;
    let bound = Host::bind_with(shared.options.metrics, options);
    bound.map_err(|error| format!("for metrics, {error}"))
}

fn health_route(shared: &Arc<Shared>) -> Route {
    let shared = shared.clone();
    Route::new("/healthz", move || {
        shared.health().map(|()| "ok\n".into()).map_err(|word| format!("{word}\n"))
    })
}

/// By which a page tells `tickwind dev` that its browser has no WebGPU.
fn webgl_route(shared: &Arc<Shared>) -> Route {
    let shared = shared.clone();
    Route::new("/dev/webgl", move || {
        shared.handover.iter().try_for_each(|folder| folder.signal("webgl")).map(|()| "ok\n".into())
    })
}
