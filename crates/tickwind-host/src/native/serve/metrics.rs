//! The server's counters, in Prometheus's text format.

use super::Shared;
use super::status::Status;
use crate::{Histogram, log};
use std::fmt::{Display, Write};
use std::ops::RangeInclusive;

/// The buckets of tick time end at these powers of two of microseconds: from 64 µs to 1 s.
const BUCKET_POWERS: RangeInclusive<u32> = 6..=20;

#[derive(Default)]
struct Page(String);

pub(super) fn page(shared: &Shared) -> String {
    let (mut page, status) = (Page::default(), &shared.status);
    let counters = &status.counters;
    page.tick_times(&counters.tick_time);
    page.gauge("tickwind_players", "Players, without the server's bots.", status.guests().len());
    page.gauge("tickwind_rooms", "Open rooms.", status.open_rooms());
    page.gauge("tickwind_draining", "1 once it is stopping.", u8::from(status.is_draining()));
    page.gauge("tickwind_healthy", "1 while /healthz says ok.", u8::from(shared.health().is_ok()));
    if let Some(save) = shared.save.as_ref().map(|file| file.status()) {
        let failures = [("", save.failures)];
        page.family("tickwind_save_failures_total", "counter", "Saves not written.", failures);
        let is_failing = u8::from(save.failure.is_some());
        page.gauge("tickwind_save_failing", "1 if the latest save failed.", is_failing);
        let help = "When a save was last written, since 1970; 0 before the first.";
        page.gauge("tickwind_last_save_timestamp_seconds", help, save.saved_at.as_secs_f64());
    }
    let store = &shared.worlds.store;
    if store.is_in_use() {
        let help = "From a player's hello to the tick that has their lease and profile.";
        page.percentiles("tickwind_profile_wait_percentile_seconds", help, &counters.profile_wait);
        let (waiting, failures, losses) = store.counts();
        page.gauge(
            "tickwind_store_waiting",
            "Transactions that the store has yet to answer.",
            waiting,
        );
        page.gauge(
            "tickwind_store_failing",
            "1 while it fails.",
            u8::from(store.failure().is_some()),
        );
        page.family(
            "tickwind_store_failures_total",
            "counter",
            "Attempts that failed.",
            [("", failures)],
        );
        page.family(
            "tickwind_store_fenced_total",
            "counter",
            "Writes of rooms that had lost their lease.",
            [("", losses)],
        );
    }
    let (help, suppressed) = ("Entries left out of the log.", [("", log::suppressed_entries())]);
    page.family("tickwind_log_suppressed_total", "counter", help, suppressed);
    for (name, help, counter) in [
        ("skipped_ticks", "Ticks given up by rooms that fell behind.", &counters.skipped_ticks),
        ("sent_bytes", "Bytes of datagrams to players.", &counters.bytes_sent),
        ("received_bytes", "Bytes of datagrams from players.", &counters.bytes_received),
        ("joins", "Players who joined a room.", &counters.joins),
        ("resumes", "Players who came back on a new link.", &counters.resumes),
        ("late_inputs", "Inputs that came after their tick.", &counters.late_inputs),
        ("rooms_opened", "Rooms opened.", &counters.rooms_opened),
        ("room_panics", "Rooms ended by a panic.", &counters.panics),
        ("faults", "Impossible things that the game asked for.", &counters.faults),
        ("recordings_stopped", "Recordings that ended early.", &counters.stopped_recordings),
    ] {
        page.family(&format!("tickwind_{name}_total"), "counter", help, [("", counter.get())]);
    }
    let refusals = [
        (r#"{what="connection"}"#, counters.refused_connections.get()),
        (r#"{what="client"}"#, counters.refused_clients.get()),
        (r#"{what="input"}"#, counters.refused_inputs.get()),
        (r#"{what="message"}"#, counters.refused_messages.get()),
        (r#"{what="packet"}"#, counters.refused_packets.get()),
    ];
    page.family("tickwind_refusals_total", "counter", "What was turned away.", refusals);
    if let Some(bytes) = resident_bytes() {
        page.gauge("process_resident_memory_bytes", "Memory in use.", bytes);
    }
    page.0
}

impl Page {
    /// Each sample is what follows the name, and a value.
    fn family(
        &mut self,
        name: &str,
        kind: &str,
        help: &str,
        samples: impl IntoIterator<Item = (impl Display, impl Display)>,
    ) {
        _ = writeln!(self.0, "# HELP {name} {help}\n# TYPE {name} {kind}");
        samples.into_iter().for_each(|(rest, value)| _ = writeln!(self.0, "{name}{rest} {value}"));
    }

    fn gauge(&mut self, name: &str, help: &str, value: impl Display) {
        self.family(name, "gauge", help, [("", value)]);
    }

    fn tick_times(&mut self, times: &Histogram) {
        let bucket =
            |limit: &dyn Display, count| (format!("_bucket{{le=\"{limit}\"}}"), count as f64);
        let limits = BUCKET_POWERS.map(|power| 1 << power);
        let mut samples: Vec<_> =
            limits.map(|limit| bucket(&seconds(limit), times.count_below(limit))).collect();
        let count = times.count();
        samples.push(bucket(&"+Inf", count));
        samples.extend([("_sum".into(), seconds(times.sum())), ("_count".into(), count as f64)]);
        let help = "A room's whole tick: receiving, simulating, replicating, sending, recording.";
        self.family("tickwind_tick_seconds", "histogram", help, samples);

        self.percentiles(
            "tickwind_tick_percentile_seconds",
            "The same, since the start, to within 2%.",
            times,
        );
    }

    fn percentiles(&mut self, name: &str, help: &str, times: &Histogram) {
        let percentiles = [50, 90, 99, 100].map(|percent| {
            let time = times.percentile(f64::from(percent) / 100.0);
            (format!("{{percentile=\"{percent}\"}}"), seconds(time))
        });
        self.family(name, "gauge", help, percentiles);
    }
}

fn seconds(micros: u64) -> f64 {
    micros as f64 / 1e6
}

/// Known only on Linux.
fn resident_bytes() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?;
    Some(line.trim().strip_suffix(" kB")?.parse::<u64>().ok()? * 1024)
}

pub(super) fn log_summary(status: &Status) {
    let times = &status.counters.tick_time;
    let [half, most] = [0.5, 0.99].map(|share| times.percentile(share) as f64 / 1000.0);
    tracing::info!(
        event = "stopped",
        ticks = times.count(),
        tick_p50_ms = half,
        tick_p99_ms = most,
        "stopped; half the ticks took under {half:.2} ms, and 99% under {most:.2} ms"
    );
}
