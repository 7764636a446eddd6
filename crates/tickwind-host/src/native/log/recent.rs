//! The latest entries, for tools to read.

use super::entry::Entry;
use serde_json::{Value as Json, json};
use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};

const KEPT: usize = 1000;

/// `None` until they are wanted. Each has a `number`, from 1.
static RECENT: Mutex<Option<VecDeque<Json>>> = Mutex::new(None);

fn lock() -> MutexGuard<'static, Option<VecDeque<Json>>> {
    RECENT.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn keep_recent() {
    lock().get_or_insert_default();
}

/// The `most` latest that are wanted, oldest first.
pub fn recent(is_wanted: impl Fn(&Json) -> bool, most: usize) -> Vec<Json> {
    let mut found: Vec<_> =
        lock().iter().flatten().rev().filter(|it| is_wanted(it)).take(most).cloned().collect();
    found.reverse();
    found
}

pub(super) fn note(entry: &Entry) {
    if let Some(entries) = &mut *lock() {
        let number = entries.back().and_then(|last| last["number"].as_u64()).unwrap_or(0) + 1;
        let (level, room, message) = (entry.level_name(), entry.text("room"), entry.message());
        entries
            .push_back(json!({"number": number, "level": level, "room": room, "message": message}));
        entries.drain(..entries.len().saturating_sub(KEPT));
    }
}
