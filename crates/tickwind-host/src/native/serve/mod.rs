//! A server of many rooms: a lobby on the calling thread, and rooms on a pool of others.

mod agones;
mod listeners;
mod lobby;
mod metrics;
mod pool;
mod room;
mod status;
mod store;
mod supervisor;

use super::storage::{DiskReserve, HandoverFolder, SaveFile, resolve};
use super::tools::{Face, Tools};
use super::{Outcome, ServeOptions, Signals, WorldFactory, key_set, read_token_key};
use crate::HostedGame;
use agones::Agones;
use lobby::Lobby;
use status::Status;
use std::io::Write;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;
use tickwind_net::ServerSettings;
use tickwind_sim::Assets;
use tickwind_transport::{Conditions, Host};
use tickwind_workers::Duty;
use tracing::{error, info};

/// What the lobby, the rooms and the HTTP routes share.
struct Shared {
    worlds: WorldFactory,
    options: ServeOptions,
    /// A bad network to simulate on every link.
    conditions: Option<Conditions>,
    save: Option<Arc<SaveFile>>,
    handover: Option<HandoverFolder>,
    reserve: DiskReserve,
    status: Status,
    tools: Option<Arc<Tools>>,
}

/// Serves `game` until a signal, Agones or an option stops it. It prints its URL on standard output
/// once it listens, and takes over the process's signals, its panic hook and this thread's [`Duty`]. `face` is used
/// only if the options ask for tools.
///
/// # Errors
/// If it cannot start; or at the end, if the last save was not written or a room was stuck.
pub fn serve(
    mut game: HostedGame,
    assets: Assets,
    options: ServeOptions,
    conditions: Option<Conditions>,
    face: impl Face + 'static,
) -> Outcome {
    options.inspect.is_some().then(crate::log::keep_recent);
    apply_login_options(&mut game.settings, &options)?;
    game.settings.max_players = options.seats.map_or(game.settings.max_players, usize::from);
    let (signals, reserve) = (Signals::catch_for_server()?, DiskReserve::default());
    let (store, travel_key) = store::open(&game, &options)?;
    let save = options.save.as_ref().map(|path| lock_save(path, &options, &reserve)).transpose()?;
    let mut worlds = WorldFactory::new(game, store.clone(), assets, &options.world)?;
    worlds.game.settings.travel_key = travel_key.or(worlds.game.settings.travel_key);
    let handover = options.handover.as_deref().map(HandoverFolder::open).transpose()?;
    if let Some((folder, key)) = handover.as_ref().zip(worlds.game.settings.travel_key.as_mut()) {
        *key = folder.travel_key(*key)?;
    }
    let status = Status::new();
    let tools = options.inspect.is_some().then(|| Tools::new(&worlds.game, &options, face));
    let tools = tools.transpose()?;
    let shared =
        Arc::new(Shared { worlds, options, conditions, save, handover, reserve, status, tools });

    // For the lobby, and the listeners' threads. The pool's take up their own.
    Duty::Background.take_up();
    let (host, private) = (listeners::bind_public(&shared)?, listeners::bind_private(&shared)?);
    let mut sidecar = shared.options.agones.then(agones::Sidecar::from_environment).transpose()?;
    let is_shared = shared.options.world.store.is_given();
    store.settings().set_server(&match (&shared.options.public_url, &mut sidecar) {
        (Some(url), _) => url.clone(),
        (None, Some(sidecar)) if is_shared => sidecar.public_url(&host.url())?,
        _ => host.url().to_string(),
    });
    supervisor::log_panics();
    let mut lobby = Lobby::open(shared.clone())?;
    let endpoint = shared.tools.iter().zip(&shared.options.inspect).next();
    let _endpoint = endpoint.map(|(tools, file)| tools.listen(&host, file)).transpose()?;
    let agones = sidecar.map(|sidecar| Agones::start(sidecar, shared.clone())).transpose()?;
    let (url, metrics) = (host.url(), format!("{}/metrics", private.url()));
    let game = &shared.worlds.game.rules.name;
    info!(event = "listening", url, metrics, "serving {game} at {url}; metrics are at {metrics}");
    _ = writeln!(std::io::stdout(), "{url}");

    let end = shared.options.seconds.map_or(Duration::MAX, |it| Duration::from_secs(it.into()));
    let read_input = || std::io::copy(&mut std::io::stdin(), &mut std::io::sink());
    let input = shared.options.stop_with_stdin.then(|| std::thread::spawn(read_input));
    let is_over =
        || shared.status.now() >= end || input.as_ref().is_some_and(|it| it.is_finished());
    let is_dismissed = || agones.as_ref().is_some_and(Agones::is_finished);
    let stop_requests = || {
        if signals.take_hangup() {
            reload_certificate(&host);
        }
        signals.stop_requests()
    };
    let outcome = lobby
        .run_until(&host, || stop_requests() > 0 || is_over() || is_dismissed())
        .and_then(|()| drain(&shared, &mut lobby, &host, || stop_requests() > 1 || is_over()));
    let losses = store.counts().2;
    let closed = lobby.close();
    let closed = closed.and(store.flush(store::LAST_WRITE_TIMEOUT)).and_then(|()| {
        match store.counts().2 > losses {
            true => {
                Err("a room's last changes were not kept, since another server had taken over"
                    .into())
            }
            false => Ok(()),
        }
    });
    drop(host);
    drop(agones);
    metrics::log_summary(&shared.status);
    outcome.and(closed).and_then(|()| shared.check_clean_stop())
}

fn apply_login_options(settings: &mut ServerSettings, options: &ServeOptions) -> Outcome {
    let key = options.token_key.as_deref().map(read_token_key).transpose()?;
    let keys = options.jwks.as_deref().map(key_set::follow).transpose()?;
    settings.token_key = key.or(settings.token_key.take());
    settings.token_keys = keys.or(settings.token_keys.take());
    settings.token_audience = options.token_audience.clone().or(settings.token_audience.take());
    settings.token_issuer = options.token_issuer.clone().or(settings.token_issuer.take());
    settings.admits_guests |= options.guests;
    Ok(())
}

fn lock_save(path: &Path, options: &ServeOptions, reserve: &DiskReserve) -> Outcome<Arc<SaveFile>> {
    let (world, shown) = (&options.world, path.display());
    let whole = |path: &Path| std::path::absolute(resolve(path)).ok();
    if world.record.as_deref().is_some_and(|record| whole(record) == whole(path)) {
        return Err(format!("--save and --record both name {shown}"));
    }
    let given = world.models.first().map(|model| model.0).or(world.seed.map(|_| "seed"));
    if let Some(flag) = given.filter(|_| path.exists()) {
        return Err(format!("the save {shown} has its own {flag}; leave out --{flag}"));
    }
    SaveFile::lock(path, reserve.clone()).map(Arc::new)
}

fn reload_certificate(host: &Host) {
    match host.reload_certificate() {
        Ok(true) => info!(event = "reloaded", "the certificate has been read again"),
        Ok(false) => info!(event = "hangup", "SIGHUP changes nothing without --tls-cert"),
        Err(cause) => error!(event = "not_reloaded", "the old certificate stays in use: {cause}"),
    }
}

/// Admits nobody new, warns the players, and gives them some time to finish.
fn drain(shared: &Shared, lobby: &mut Lobby, host: &Host, hurry: impl Fn() -> bool) -> Outcome {
    let (status, seconds) = (&shared.status, shared.options.drain);
    let (end, players) =
        (status.now() + Duration::from_secs(seconds.into()), status.guests().len());
    status.begin_draining();
    if players == 0 || seconds == 0 || hurry() {
        return Ok(());
    }
    let message =
        format!("stopping in {seconds} s, or when all have left; signal again to stop now");
    info!(event = "draining", players, seconds, "{message}");
    lobby.announce(&format!("The server will stop in {seconds} s."));
    lobby.run_until(host, || hurry() || status.now() >= end || status.guests().is_empty())
}

impl Shared {
    fn save_failure(&self) -> Option<String> {
        self.save.as_ref()?.status().failure
    }

    /// The error is the word that `/healthz` answers with.
    fn health(&self) -> Result<(), &'static str> {
        self.status.liveness()?;
        match self.save_failure().or_else(|| self.worlds.store.failure()) {
            Some(_) => Err("unsaved"),
            None if self.status.is_draining() => Err("draining"),
            None => Ok(()),
        }
    }

    fn check_clean_stop(&self) -> Outcome {
        match self.save_failure() {
            Some(reason) => Err(format!("the last save failed: {reason}")),
            None if self.status.is_main_failing() => Err("the room main kept failing".into()),
            None => Ok(()),
        }
    }
}
