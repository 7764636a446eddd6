//! Writing a replay as the match runs.

use super::chunks;
use super::replay::{Change, Entry, FORMAT, Header};
use crate::{Order, Simulation, Written};
use tickwind_ecs::Entity;
use tickwind_wire::{BitWriter, Bytes, encode};

/// The least that is recorded between two keyframes, in bytes.
const MIN_KEYFRAME_SPACING: usize = 1 << 20;

/// Turns ticks into the bytes of a replay. Each tick's bytes stand alone, so a file that is cut
/// off plays up to its last whole tick.
pub struct Recorder {
    bytes: Vec<u8>,
    /// Bytes of changes to record before the next keyframe. Keyframes are spaced by size and not
    /// by time, so that they cost a fixed share of what moves, however much sleeps.
    until_keyframe: usize,
}

impl Recorder {
    /// Begins with `simulation` as it stands. If that is not as [`Simulation::start`] left it, give
    /// the `save` that it was loaded from.
    pub fn new(simulation: &mut Simulation, save: Option<Bytes>) -> Self {
        let rules = simulation.rules();
        let header = Header {
            game: rules.name.clone(),
            tick_rate: rules.tick_rate,
            seed: simulation.seed(),
            files: simulation.observer().assets().files(),
            types: rules
                .shared()
                .iter()
                .map(|shared| (shared.name().into(), shared.schema()))
                .collect(),
            first_tick: simulation.tick(),
            first_hash: simulation.hash(),
            save,
        };
        let mut recorder = Self { bytes: FORMAT.begin(), until_keyframe: 0 };
        chunks::append(&mut recorder.bytes, &header);
        recorder.keyframe(simulation);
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
            self.keyframe(simulation);
        }
    }

    fn keyframe(&mut self, simulation: &Simulation) {
        let (world, shared) = (simulation.world(), simulation.rules().shared());
        let whole = world.query::<Entity>().entities().into_iter().map(|entity| {
            let kinds = (0..).zip(shared).filter(|(_, shared)| shared.is_on(world, entity));
            change(simulation, entity.index(), kinds.map(|(kind, _)| kind))
        });
        let entry = Entry::Keyframe(whole.filter(|change| !change.values.is_empty()).collect());
        self.until_keyframe = MIN_KEYFRAME_SPACING.max(4 * chunks::append(&mut self.bytes, &entry));
    }

    /// Takes the bytes so far, to be appended to the file.
    pub fn take(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.bytes)
    }
}

fn change(simulation: &Simulation, index: u32, kinds: impl Iterator<Item = u8>) -> Change {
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
