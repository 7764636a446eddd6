//! Writing a replay as the match runs.

use super::chunks;
use super::replay::{Change, Entry, FORMAT, Header};
use crate::{Order, Simulation, Written};
use tickwind_wire::{BitWriter, Bytes, encode};

/// The least that is recorded between two keyframes, in bytes.
const MIN_KEYFRAME_SPACING: usize = 1 << 20;
/// How many entities of a keyframe are written in one tick.
const KEYFRAME_SLICE: usize = 256;

/// Turns ticks into the bytes of a replay. Each tick's bytes stand alone, so a file that is cut
/// off plays up to its last whole tick.
pub struct Recorder {
    bytes: Vec<u8>,
    /// Bytes of changes to record before the next keyframe. Keyframes are spaced by size and not
    /// by time, so that they cost a fixed share of what moves, however much sleeps.
    until_keyframe: usize,
    keyframe: Option<KeyframeInProgress>,
}

/// A keyframe is spread over ticks, so that none of them costs the whole world. Whatever changes
/// meanwhile is in those ticks' own entries.
#[derive(Default)]
struct KeyframeInProgress {
    next_index: u32,
    size: usize,
}

impl Recorder {
    /// Begins with `simulation` as it stands. If that is not as [`Simulation::start`] left it, give
    /// the `save` that it was loaded from.
    pub fn new(simulation: &mut Simulation, save: Option<Bytes>) -> Self {
        let rules = simulation.rules();
        let header = Header {
            game: rules.name.clone(),
            tick_rate: rules.tick_rate,
            public_seed: simulation.seed(),
            files: simulation.observer().assets().files(),
            types: rules
                .shared()
                .iter()
                .map(|shared| (shared.id().into(), shared.schema()))
                .collect(),
            first_tick: simulation.tick(),
            first_hash: simulation.hash(),
            save,
        };
        let keyframe = Some(KeyframeInProgress::default());
        let mut recorder = Self { bytes: FORMAT.begin(), until_keyframe: 0, keyframe };
        chunks::append(&mut recorder.bytes, &(simulation.observer().secret_seed(), header));
        recorder.advance_keyframe(simulation, usize::MAX);
        recorder
    }

    /// Records the tick that `simulation` has just run with `orders`. Call it for every tick.
    pub fn record(&mut self, simulation: &mut Simulation, orders: &[Order]) {
        let (mut changed, mut indices) = (Vec::new(), Vec::new());
        for (kind, shared) in (0..).zip(simulation.rules().shared()) {
            shared.changes_since(simulation.world(), simulation.tick() - 1, &mut indices);
            changed.extend(indices.drain(..).map(|index| (index, kind)));
        }
        changed.sort_unstable();
        let changes = changed
            .chunk_by(|a, b| a.0 == b.0)
            .map(|run| change(simulation, run[0].0, run.iter().map(|c| c.1)));
        let changes = changes.collect();
        let entry = Entry::Tick {
            orders: encode(&orders.to_vec()).into(),
            hash: simulation.hash(),
            changes,
        };
        self.until_keyframe =
            self.until_keyframe.saturating_sub(chunks::append(&mut self.bytes, &entry));
        if self.until_keyframe == 0 {
            self.keyframe.get_or_insert_default();
        }
        self.advance_keyframe(simulation, KEYFRAME_SLICE);
    }

    /// Writes up to `count` more entities of the keyframe that is under way, if one is.
    fn advance_keyframe(&mut self, simulation: &Simulation, count: usize) {
        let Some(keyframe) = &mut self.keyframe else { return };
        let (world, shared) = (simulation.world(), simulation.rules().shared());
        let mut left = world.entities_from(keyframe.next_index);
        let slice = left.by_ref().take(count).map(|entity| {
            let kinds = (0..).zip(shared).filter(|(_, shared)| shared.is_on(world, entity));
            change(simulation, entity.index(), kinds.map(|(kind, _)| kind))
        });
        let slice: Vec<_> = slice.filter(|change| !change.values.is_empty()).collect();
        if !slice.is_empty() {
            keyframe.size += chunks::append(&mut self.bytes, &Entry::Keyframe(slice));
        }
        if let Some(next) = left.next() {
            keyframe.next_index = next.index();
        } else {
            chunks::append(&mut self.bytes, &Entry::Keyframe(Vec::new()));
            self.until_keyframe = MIN_KEYFRAME_SPACING.max(4 * keyframe.size);
            self.keyframe = None;
        }
    }

    /// Takes the bytes so far, to be appended to the file.
    pub fn take(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.bytes)
    }
}

fn change(simulation: &Simulation, index: u32, kinds: impl Iterator<Item = u16>) -> Change {
    let (world, shared) = (simulation.world(), simulation.rules().shared());
    let Some(entity) = world.entity_at(index) else {
        return Change { index, generation: None, values: Vec::new() };
    };
    let mut out = BitWriter::new();
    let values = kinds.filter_map(|kind| {
        out.clear();
        let written = shared[usize::from(kind)].write(world, entity, &mut out);
        (written != Written::NotANumber).then(|| (kind, out.as_bytes().into()))
    });
    Change { index, generation: Some(entity.generation()), values: values.collect() }
}
