//! What a replay holds of the world at one tick, and the changes that lead to the next.
//!
//! Changes can be applied backwards too, so stepping back costs what stepping forwards does. They are
//! a list of exact columns, each a list of [patches](patch), and then one section for each rounded
//! component: the courses that begin or end, and a turn for every other.

use super::rounded::{Course, Rounded, Row, read_row, write_row};
use std::collections::BTreeMap;
use std::ops::Range;
use tickwind_ecs::Entity;
use tickwind_wire::delta::{read_golomb, write_golomb};
use tickwind_wire::{BitReader, BitWriter, DecodeError, Sink, Source, patch};

/// The exact column of entities' generations. Each recorded component's is one more than its number.
pub(super) const GENERATIONS: usize = 0;
/// Ends every held value, so that its length survives being padded with zeros.
const END: u8 = 1;

/// A column of a [`State`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Column {
    Exact(u16),
    /// By its place in [`Rounded::ALL`].
    Rounded(u8),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Way {
    Forwards,
    Backwards,
}

pub(super) struct State {
    /// By column and entity index. Where a value has a course, this is what it was before that.
    exact: Vec<BTreeMap<u32, Vec<u8>>>,
    pub courses: [BTreeMap<u32, Course>; Rounded::ALL.len()],
}

impl State {
    /// An empty world, with this many recorded components.
    pub fn new(components: usize) -> Self {
        Self { exact: vec![BTreeMap::new(); components + 1], courses: Default::default() }
    }

    pub fn exact(&self, column: usize, index: u32) -> Option<&[u8]> {
        Some(self.exact[column].get(&index)?.split_last()?.1)
    }

    pub fn columns(&self) -> usize {
        self.exact.len()
    }

    /// The index of the entity that is `count` after the first from `start` on.
    pub fn index_after(&self, start: u32, count: usize) -> Option<u32> {
        self.exact[GENERATIONS].range(start..).nth(count).map(|it| *it.0)
    }

    /// Sets a value and writes the change. Calls come in order of column, and then of index.
    pub fn set(&mut self, column: usize, index: u32, value: Option<&[u8]>, out: &mut ChangeWriter) {
        if self.exact(column, index) == value {
            return;
        }
        let new = value.map(|bytes| [bytes, &[END]].concat());
        let old = self.exact[column].remove(&index).unwrap_or_default();
        out.patch(column, index, &old, new.as_deref().unwrap_or_default());
        self.exact[column].extend(new.map(|new| (index, new)));
    }

    /// Writes the changes that would add what it has at `indices` to a state that has nothing there.
    pub fn write_slice(&self, indices: Range<u32>, out: &mut ChangeWriter) {
        for (column, values) in self.exact.iter().enumerate() {
            values
                .range(indices.clone())
                .for_each(|(&at, value)| out.patch(column, at, &[], value));
        }
        for courses in &self.courses {
            out.courses(courses.range(indices.clone()).map(|(&index, &it)| (index, it)), &[]);
        }
    }

    /// Applies changes, but for those to entities from index `limit` on, and names each value that they touch.
    pub fn apply(
        &mut self,
        input: &mut BitReader<'_>,
        (way, limit): (Way, u32),
        touch: &mut impl FnMut(u32, Column),
    ) -> Result<(), DecodeError> {
        while input.flag()? {
            let column = read_golomb(3, input)? as usize;
            let values = self.exact.get_mut(column);
            let values = values.ok_or(DecodeError::Invalid("an unknown component"))?;
            let (mut next, mut difference) = (0, Vec::new());
            while let Some(index) = read_index(&mut next, input)? {
                if !input.flag()? {
                    difference.clear();
                }
                patch::apply(input, &mut difference)?;
                trim(&mut difference);
                if index < limit {
                    let mut value = values.remove(&index).unwrap_or_default();
                    xor(&mut value, &difference);
                    values.extend((!value.is_empty()).then_some((index, value)));
                    touch(index, Column::Exact(column as u16));
                }
            }
        }
        for (number, courses) in (0..).zip(&mut self.courses) {
            let (mut next, mut begun) = (0, Vec::new());
            while let Some(index) = read_index(&mut next, input)? {
                let course = Course::read(input)?;
                if index < limit {
                    begun.extend(courses.remove(&index).is_none().then_some((index, course)));
                    touch(index, Column::Rounded(number));
                }
            }
            // The turns are in order of index, so those beyond `limit` are the last.
            let mut held = courses.iter_mut();
            for _ in 0..read_golomb(3, input)? {
                let turn = read_row(input)?;
                let Some((&index, course)) = held.next() else { continue };
                if way == Way::Forwards {
                    course.advance(turn)
                } else {
                    course.retreat(turn)
                }
                touch(index, Column::Rounded(number));
            }
            courses.extend(begun);
        }
        Ok(())
    }

    /// Names each value that differs in `other`.
    pub fn compare(&self, other: &Self, touch: &mut impl FnMut(u32, Column)) {
        for (column, (ours, theirs)) in (0..).zip(self.exact.iter().zip(&other.exact)) {
            differing(ours, theirs).for_each(|index| touch(index, Column::Exact(column)));
        }
        for (number, (ours, theirs)) in (0..).zip(self.courses.iter().zip(&other.courses)) {
            differing(ours, theirs).for_each(|index| touch(index, Column::Rounded(number)));
        }
    }
}

fn differing<'a, T: PartialEq>(
    a: &'a BTreeMap<u32, T>,
    b: &'a BTreeMap<u32, T>,
) -> impl Iterator<Item = u32> {
    let changed = a.iter().filter(|(index, value)| b.get(index) != Some(value)).map(|it| it.0);
    changed.chain(b.keys().filter(|index| !a.contains_key(index))).copied()
}

/// One tick's changes, or one slice's, as they are written: all patches, and then each section of courses.
pub(super) struct ChangeWriter {
    out: BitWriter,
    /// The column that is open, and the lowest index that may come next in it.
    place: Option<(usize, u32)>,
    has_ended_patches: bool,
    /// The last in that column. Things that are spawned or despawned together have much the same.
    difference: Vec<u8>,
}

impl ChangeWriter {
    /// They follow what is in `out`.
    pub fn after(out: BitWriter) -> Self {
        Self { out, place: None, has_ended_patches: false, difference: Vec::new() }
    }

    fn patch(&mut self, column: usize, index: u32, old: &[u8], new: &[u8]) {
        if self.place.is_none_or(|place| place.0 != column) {
            self.close_column();
            self.out.flag(true);
            write_golomb(column as u64, 3, &mut self.out);
        }
        write_index(&mut self.place.get_or_insert((column, 0)).1, Some(index), &mut self.out);
        let mut difference = old.to_vec();
        xor(&mut difference, new);
        xor(&mut self.difference, &difference);
        let weight = |bytes: &[u8]| bytes.iter().filter(|&&byte| byte != 0).count();
        let is_like_the_last = weight(&self.difference) < weight(&difference);
        self.out.flag(is_like_the_last);
        patch::write(
            if is_like_the_last { &self.difference } else { &difference },
            &[],
            &mut self.out,
        );
        self.difference = difference;
    }

    fn close_column(&mut self) {
        if let Some((_, mut next)) = self.place.take() {
            write_index(&mut next, None, &mut self.out);
            self.difference.clear();
        }
    }

    /// The courses of one component that begin or end, and the turns of all its others. Both are in order of index.
    pub fn courses(&mut self, toggled: impl Iterator<Item = (u32, Course)>, turns: &[Row]) {
        if !std::mem::replace(&mut self.has_ended_patches, true) {
            self.close_column();
            self.out.flag(false);
        }
        let (out, mut next) = (&mut self.out, 0);
        for (index, course) in toggled {
            write_index(&mut next, Some(index), out);
            course.write(out);
        }
        write_index(&mut next, None, out);
        write_golomb(turns.len() as u64, 3, out);
        turns.iter().for_each(|&turn| write_row(turn, out));
    }

    pub fn finish(self) -> Vec<u8> {
        self.out.into_bytes()
    }
}

/// One of a rising list of indices, or its end.
fn write_index(next: &mut u32, index: Option<u32>, out: &mut BitWriter) {
    let code = index.map_or(0, |index| index + 1 - std::mem::replace(next, index + 1));
    write_golomb(code.into(), 1, out);
}

fn read_index(next: &mut u32, input: &mut BitReader<'_>) -> Result<Option<u32>, DecodeError> {
    let code = read_golomb(1, input)?;
    if code > u64::from(Entity::INDEX_LIMIT - *next) {
        return Err(DecodeError::Invalid("an entity index out of range"));
    }
    *next += code as u32;
    Ok((code > 0).then(|| *next - 1))
}

fn xor(bytes: &mut Vec<u8>, other: &[u8]) {
    bytes.resize(bytes.len().max(other.len()), 0);
    bytes.iter_mut().zip(other).for_each(|(byte, other)| *byte ^= other);
    trim(bytes);
}

fn trim(bytes: &mut Vec<u8>) {
    bytes.truncate(bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1));
}
