//! What belongs to the whole process: signals, its limit on open files, and the date.

use super::Outcome;
use signal_hook::consts::{SIGINT, SIGTERM};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::time::{Duration, SystemTime};

/// The signals that the process has been sent. Poll it often: two of a kind between polls are one.
#[derive(Default)]
pub struct Signals {
    stop: Arc<AtomicBool>,
    stop_requests: AtomicU32,
    hangup: Arc<AtomicBool>,
}

impl Signals {
    /// Catches Ctrl-C and SIGTERM from now on.
    pub fn catch_stops() -> Outcome<Self> {
        let signals = Self::default();
        catch(SIGINT, &signals.stop)?;
        catch(SIGTERM, &signals.stop)?;
        #[cfg(windows)]
        catch(signal_hook::consts::SIGBREAK, &signals.stop)?;
        Ok(signals)
    }

    /// Also catches SIGHUP, and has a write past `ulimit -f` fail and not kill the process.
    pub(super) fn catch_for_server() -> Outcome<Self> {
        let signals = Self::catch_stops()?;
        #[cfg(unix)]
        {
            catch(signal_hook::consts::SIGHUP, &signals.hangup)?;
            catch(signal_hook::consts::SIGXFSZ, &Arc::default())?;
        }
        Ok(signals)
    }

    /// How often the process has been asked to stop.
    pub fn stop_requests(&self) -> u32 {
        let new = u32::from(self.stop.swap(false, Relaxed));
        self.stop_requests.fetch_add(new, Relaxed) + new
    }

    /// Whether SIGHUP has come since the last call.
    pub(super) fn take_hangup(&self) -> bool {
        self.hangup.swap(false, Relaxed)
    }
}

fn catch(signal: std::ffi::c_int, flag: &Arc<AtomicBool>) -> Outcome {
    let registered = signal_hook::flag::register(signal, flag.clone());
    registered.map(drop).map_err(|error| format!("cannot catch signal {signal}: {error}"))
}

/// Asks the system to allow `wanted` open files and sockets, and returns how many it does allow.
#[cfg(unix)]
#[allow(clippy::unnecessary_cast, reason = "the type of a limit differs between systems")]
pub fn raise_descriptor_limit(wanted: u64) -> u64 {
    use nix::sys::resource::{Resource::RLIMIT_NOFILE, getrlimit, setrlimit};
    let Ok((soft, hard)) = getrlimit(RLIMIT_NOFILE) else { return wanted };
    let raised = hard.min(wanted as _).max(soft);
    setrlimit(RLIMIT_NOFILE, raised, hard).map_or(soft, |()| raised) as u64
}

/// Gives `wanted`, since this system sets no such limit.
#[cfg(not(unix))]
pub fn raise_descriptor_limit(wanted: u64) -> u64 {
    wanted
}

/// The date, as tokens and the log count it.
pub fn since_1970() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}
