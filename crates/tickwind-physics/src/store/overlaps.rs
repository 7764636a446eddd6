//! Which bodies are inside which sensors, and the events that wait for the next step.

use super::Store;
use super::hash::overlap_term;
use super::journal::Undo;
use crate::{BodyId, Event};

impl Store {
    /// The overlaps that a body is in, on either side, each as the sensor and then the other.
    pub fn overlaps_of(&self, id: BodyId) -> impl Iterator<Item = [BodyId; 2]> {
        let own = self.overlaps.range((id, BodyId(0), false)..=(id, BodyId(u64::MAX), true));
        own.map(|&(this, other, is_sensor)| if is_sensor { [this, other] } else { [other, this] })
    }

    pub fn all_overlaps(&self) -> impl Iterator<Item = [BodyId; 2]> {
        self.overlaps.iter().filter(|entry| entry.2).map(|&(sensor, body, _)| [sensor, body])
    }

    pub fn has_sensors(&self) -> bool {
        self.sensors > 0
    }

    /// Adds the overlap if it is absent, and removes it if it is present.
    pub fn toggle_overlap(&mut self, pair: [BodyId; 2]) {
        self.journal.record(|| Undo::Overlap(pair));
        self.flip_overlap(pair);
    }

    pub fn pending_events(&self) -> &[Event] {
        &self.pending
    }

    /// Holds an event that an edit has caused until the next step reports it.
    pub fn raise(&mut self, event: Event) {
        self.journal.record(|| Undo::Raised);
        self.pending.push(event);
    }

    pub fn take_pending_events(&mut self, into: &mut Vec<Event>) {
        if !self.pending.is_empty() {
            self.journal.record(|| Undo::Reported(self.pending.clone()));
            into.append(&mut self.pending);
        }
    }

    pub(super) fn flip_overlap(&mut self, pair @ [sensor, body]: [BodyId; 2]) {
        let entries = [(sensor, body, true), (body, sensor, false)];
        if let Some(changed) = &mut self.overlaps_since_copy {
            changed.insert(pair);
        }
        if self.overlaps.remove(&entries[0]) {
            self.overlaps.remove(&entries[1]);
            self.hashes.overlaps = self.hashes.overlaps.wrapping_sub(overlap_term(pair));
        } else {
            self.overlaps.extend(entries);
            self.hashes.overlaps = self.hashes.overlaps.wrapping_add(overlap_term(pair));
        }
    }
}
