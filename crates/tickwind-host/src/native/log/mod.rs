//! The log: `tracing` events on standard error, as lines for people or JSON for programs.
//!
//! It shows each event of level `INFO` or above that has a field called `event`, whichever crate it
//! is from. A thread of its own does the writing, so a slow reader holds up no tick.

mod entry;
mod limiter;
mod recent;

pub(super) use recent::{keep_recent, recent};

use entry::{Entry, Fields};
use limiter::Limiter;
use std::io::Write;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use tickwind_net::ServerEvent;
use tickwind_workers::Duty;
use tracing::span::{Attributes, Id};
use tracing::{Event, Level, Subscriber, info, warn};
use tracing_subscriber::filter::filter_fn;
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};
use tracing_subscriber::registry::{LookupSpan, Registry};

/// Entries that may wait to be written. More are dropped, and counted.
const QUEUE_ENTRIES: usize = 8192;
/// How often the writer looks for suppressed entries to report.
const POLL: Duration = Duration::from_secs(1);
/// How long a program that is ending waits for standard error to take the last entries.
const FLUSH_TIME: Duration = Duration::from_secs(5);

/// Entries left out since the process began, by the rate limit or for a full queue.
static SUPPRESSED: AtomicU64 = AtomicU64::new(0);

/// The form of the log.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum Format {
    /// Lines for people
    #[default]
    Text,
    /// One JSON object a line
    Json,
}

enum Request {
    Write(Entry),
    /// Write all that is held back, and then answer.
    Flush(Sender<()>),
}

#[derive(Default)]
struct Shared {
    limiter: Mutex<Limiter>,
    /// Entries that found the queue full, since that was last reported.
    dropped: AtomicU64,
}

impl Shared {
    fn limiter(&self) -> MutexGuard<'_, Limiter> {
        self.limiter.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Dropping it waits until the log has been written.
#[must_use = "entries may be lost unless this is held until the program ends"]
pub struct FlushGuard(SyncSender<Request>);

/// Makes this log the process's `tracing` subscriber, unless it already has one.
pub fn start(format: Format) -> FlushGuard {
    let ((queue, requests), shared) = (mpsc::sync_channel(QUEUE_ENTRIES), Arc::<Shared>::default());
    let layer = LogLayer { queue: queue.clone(), shared: shared.clone() };
    let is_ours = filter_fn(|metadata| {
        let key = if metadata.is_span() { "room" } else { "event" };
        *metadata.level() <= Level::INFO && metadata.fields().field(key).is_some()
    });
    let subscriber = Registry::default().with(layer).with(is_ours.with_max_level_hint(Level::INFO));
    _ = tracing::subscriber::set_global_default(subscriber);
    std::thread::spawn(move || write_entries(&requests, &shared, format));
    FlushGuard(queue)
}

impl Drop for FlushGuard {
    fn drop(&mut self) {
        let ((flushed, answer), queue) = (mpsc::channel(), self.0.clone());
        // Sending blocks for as long as standard error does, if the queue is full.
        std::thread::spawn(move || queue.send(Request::Flush(flushed)).is_ok());
        _ = answer.recv_timeout(FLUSH_TIME);
    }
}

pub(super) fn suppressed_entries() -> u64 {
    SUPPRESSED.load(Relaxed)
}

fn write_entries(requests: &Receiver<Request>, shared: &Shared, format: Format) {
    Duty::Background.take_up();
    // A closed pipe stops no game.
    let write = |entry: Entry| _ = std::io::stderr().write_all(entry.line(format).as_bytes());
    loop {
        let mut flushed = None;
        match requests.recv_timeout(POLL) {
            Ok(Request::Write(entry)) => write(entry),
            Ok(Request::Flush(answer)) => flushed = Some(answer),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return,
        }
        let summaries = shared.limiter().take_summaries(Instant::now(), flushed.is_some());
        summaries.into_iter().for_each(write);
        if let dropped @ 1.. = shared.dropped.swap(0, Relaxed) {
            write(Entry::about_dropped(dropped));
        }
        flushed.inspect(|answer| _ = answer.send(()));
    }
}

struct LogLayer {
    queue: SyncSender<Request>,
    shared: Arc<Shared>,
}

impl<S: Subscriber + for<'a> LookupSpan<'a>> Layer<S> for LogLayer {
    fn on_new_span(&self, attributes: &Attributes<'_>, id: &Id, context: Context<'_, S>) {
        let mut fields = Fields::default();
        attributes.record(&mut fields);
        context.span(id).inspect(|span| span.extensions_mut().insert(fields));
    }

    fn on_event(&self, event: &Event<'_>, context: Context<'_, S>) {
        let span = context.event_span(event);
        let inherited = span.and_then(|span| span.extensions().get::<Fields>().cloned());
        let mut fields = inherited.unwrap_or_default();
        event.record(&mut fields);
        let entry = Entry::new(*event.metadata().level(), fields);
        let Some(entry) = self.shared.limiter().admit(entry, Instant::now()) else {
            SUPPRESSED.fetch_add(1, Relaxed);
            return;
        };
        recent::note(&entry);
        if self.queue.try_send(Request::Write(entry)).is_err() {
            SUPPRESSED.fetch_add(1, Relaxed);
            self.shared.dropped.fetch_add(1, Relaxed);
        }
    }
}

/// Logs something impossible that the game's code asked for.
pub fn fault(text: &str) {
    warn!(event = "fault", "{text}");
}

pub(super) fn server_event(event: &ServerEvent, server: &tickwind_net::Server) {
    let account_of = |id: &_| server.account(*id).map_or("", |account| &account.0);
    match event {
        ServerEvent::Joined(id, name) => {
            let account = account_of(id);
            info!(
                event = "joined",
                player = id.0,
                name,
                account,
                "player {id} joined as {name:?}, with the id {account:?}"
            );
        }
        ServerEvent::Interrupted(id) => {
            info!(event = "interrupted", player = id.0, "player {id} lost the connection");
        }
        ServerEvent::Resumed(id) => {
            info!(event = "resumed", player = id.0, account = account_of(id), "player {id} is back")
        }
        ServerEvent::Left(id, reason) => {
            info!(event = "left", player = id.0, reason, "player {id} is gone: {reason}");
        }
        ServerEvent::Refused(_, reason) => {
            info!(event = "refused", reason, "refused a client: {reason}");
        }
        ServerEvent::Error(text) => fault(text),
        _ => {}
    }
}
