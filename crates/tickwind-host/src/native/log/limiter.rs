//! A rate limit on warnings and refusals, which a tick or a client can repeat without end.
//!
//! Each kind of entry has its own token bucket, so that a flood of one hides no other.

use super::entry::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};
use tracing::Level;

/// Entries of one kind that may come at once. After them, one passes in each `INTERVAL`.
const BURST: u32 = 100;
const INTERVAL: Duration = Duration::from_secs(1);
/// How long suppressed entries are counted before the last is written with their number.
const SUMMARY_AFTER: Duration = Duration::from_secs(10);
/// Any more kinds share one bucket.
const MAX_KINDS: usize = 1024;

#[derive(Default)]
pub(super) struct Limiter {
    buckets: BTreeMap<String, Bucket>,
}

struct Bucket {
    /// When it will have all its tokens again.
    full_at: Instant,
    /// The faults lately written, by room and message. One that recurs is only counted.
    written: BTreeSet<(String, String)>,
    held: Option<Held>,
}

struct Held {
    since: Instant,
    count: u64,
    last: Entry,
}

impl Limiter {
    /// Gives the entry back if it is to be written now.
    pub fn admit(&mut self, entry: Entry, now: Instant) -> Option<Entry> {
        let event = entry.text("event");
        if entry.level != Level::WARN && event != Some("refused") {
            return Some(entry);
        }
        let has_room = self.buckets.len() < MAX_KINDS;
        let kind = Some(kind_of(&entry)).filter(|it| has_room || self.buckets.contains_key(it));
        let new = || Bucket { full_at: now, written: BTreeSet::new(), held: None };
        let bucket = self.buckets.entry(kind.unwrap_or_default()).or_insert_with(new);

        let text = |key| entry.text(key).unwrap_or_default().to_owned();
        let has_token = bucket.full_at.saturating_duration_since(now) < INTERVAL * BURST;
        if bucket.written.len() > BURST as usize {
            bucket.written.clear();
        }
        if has_token
            && (event != Some("fault") || bucket.written.insert((text("room"), text("message"))))
        {
            bucket.full_at = bucket.full_at.max(now) + INTERVAL;
            return Some(entry);
        }
        let (since, count) = bucket.held.take().map_or((now, 0), |held| (held.since, held.count));
        bucket.held = Some(Held { since, count: count + 1, last: entry });
        None
    }

    /// For each kind whose summary is due, or for `all`, the last entry that was suppressed. Its
    /// field `suppressed` counts the others.
    pub fn take_summaries(&mut self, now: Instant, all: bool) -> Vec<Entry> {
        let mut summaries = Vec::new();
        self.buckets.retain(|_, bucket| {
            let due = bucket.held.take_if(|held| all || now >= held.since + SUMMARY_AFTER);
            if let Some(Held { count, mut last, .. }) = due {
                if count > 1 {
                    last.fields.set("suppressed", count - 1);
                }
                summaries.push(last);
                bucket.full_at = bucket.full_at.max(now + SUMMARY_AFTER);
            }
            bucket.held.is_some() || bucket.full_at > now
        });
        summaries
    }
}

/// The event and its reason, or else its message, without digits and quoted text.
fn kind_of(entry: &Entry) -> String {
    let mut kind = entry.text("event").unwrap_or_default().to_owned();
    let mut chars = entry.text("reason").or(entry.text("message")).unwrap_or_default().chars();
    let mut is_quoted = false;
    while let Some(char) = chars.next() {
        match char {
            '"' => is_quoted = !is_quoted,
            '\\' if is_quoted => _ = chars.next(),
            _ if is_quoted || char.is_ascii_digit() => {}
            _ => kind.push(char),
        }
    }
    kind
}

#[cfg(test)]
mod tests {
    use super::super::entry::Fields;
    use super::*;

    fn fault(message: &str) -> Entry {
        let mut fields = Fields::default();
        fields.set("event", "fault");
        fields.set("message", message);
        Entry::new(Level::WARN, fields)
    }

    #[test]
    fn a_flood_is_thinned_and_counted_and_hides_no_other_kind() {
        let (mut limiter, start, mut written) = (Limiter::default(), Instant::now(), Vec::new());
        for tick in 0..6000 {
            let now = start + Duration::from_millis(10 * tick);
            let flood =
                format!("entity {tick} called {:?} is lost", "\"a".repeat(tick as usize % 9));
            written.extend(limiter.admit(fault(&flood), now));
            written.extend(limiter.admit(fault("the same again"), now));
            written.extend(limiter.take_summaries(now, false));
        }
        let end = start + Duration::from_secs(60);
        assert!(limiter.admit(fault("something new"), end).is_some());
        written.extend(limiter.take_summaries(end, true));

        let repeats = written.iter().filter(|it| it.text("message") == Some("the same again"));
        assert_eq!(repeats.count(), 1 + 6);
        assert!((160..180).contains(&written.len()), "{}", written.len());
        let counts = written.iter().filter_map(|it| it.fields.0.get("suppressed")?.as_u64());
        assert_eq!(written.len() as u64 + counts.sum::<u64>(), 12_000);
    }
}
