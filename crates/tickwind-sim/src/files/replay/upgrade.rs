//! Replays of format versions 1 and 2, which hold every changed value whole, and are rewritten as they open.

use super::layout::{Header, Writer};
use super::rounded::Rounded;
use super::state::{ChangeWriter, GENERATIONS, State};
use crate::files::FileError;
use crate::{Packed, Seed};
use std::collections::BTreeMap;
use tickwind_ecs::Entity;
use tickwind_wire::{BitWriter, Bytes, Data, DecodeError, decode};

#[derive(Data, Clone)]
enum Entry {
    Tick {
        orders: Bytes,
        hash: u64,
        changes: Vec<Change>,
    },
    /// Some entities in full. An empty list ends a keyframe; in version 1, each is a whole one.
    Keyframe(Vec<Change>),
}

#[derive(Data, Clone)]
struct Change {
    index: u32,
    /// `None` if the entity has gone.
    generation: Option<u32>,
    values: Vec<(u16, Packed)>,
}

/// Today's file for the `chunks` that follow `header`. Nothing in it is rounded.
pub(super) fn rewrite<'a>(
    (version, seed, header): (u32, Seed, &Header),
    chunks: impl Iterator<Item = &'a [u8]>,
) -> Result<Vec<u8>, FileError> {
    let (mut entries, mut state) = (chunks.map(decode::<Entry>), State::new(header.types.len()));
    loop {
        let Some(Entry::Keyframe(slice)) = entries.next().transpose()? else {
            return Err(FileError::Cut);
        };
        copy(&slice, &mut state, &mut ChangeWriter::after(BitWriter::new()))?;
        if version == 1 || slice.is_empty() {
            break;
        }
    }
    let (mut writer, mut copied) = (Writer::new(seed, header, state), Ok(()));
    for entry in entries {
        if let Entry::Tick { orders, hash, changes } = entry? {
            writer
                .add_tick(orders.to_vec(), hash, |state, out| copied = copy(&changes, state, out));
            copied?;
        }
    }
    Ok(writer.take())
}

fn copy(changes: &[Change], state: &mut State, out: &mut ChangeWriter) -> Result<(), DecodeError> {
    let mut values = BTreeMap::new();
    for &Change { index, generation, values: ref listed } in changes {
        if index >= Entity::INDEX_LIMIT
            || listed.iter().any(|it| usize::from(it.0) + 1 >= state.columns())
        {
            return Err(DecodeError::Invalid("an unknown entity or component"));
        }
        let generation = generation.map(|it| it.to_le_bytes().to_vec());
        if state.exact(GENERATIONS, index) != generation.as_deref() {
            let held = (0..state.columns()).filter(|&column| state.exact(column, index).is_some());
            values.extend(held.map(|column| ((column, index), None)));
        }
        values.insert((GENERATIONS, index), generation);
        values
            .extend(listed.iter().map(|it| ((usize::from(it.0) + 1, index), Some(it.1.to_vec()))));
    }
    values
        .into_iter()
        .for_each(|((column, at), value)| state.set(column, at, value.as_deref(), out));
    Rounded::ALL.iter().for_each(|_| out.courses(std::iter::empty(), &[]));
    Ok(())
}
