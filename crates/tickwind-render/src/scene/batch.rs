//! The instances that one draw call can show, packed in one vertex buffer.

use super::{Bounds, Crowd, Record};
use crate::gpu::Gpu;
use std::ops::Range;
use tickwind_math::Vec3;
use tickwind_view::{Finish, InstanceId, Motion, SpriteStyle, Style};

/// The most records that fit in the largest buffer that every device allows, 256 MiB.
pub(super) const MAX_SLOTS: usize = 1 << 21;
/// Slots that are culled as one, so that a frame tests far fewer boxes than there are instances.
const PAGE: usize = u128::BITS as usize;
/// Changed slots at most this far apart go in one write, which is cheaper than two.
const WRITE_GAP: usize = 8;

/// The part of a style that needs another pipeline, and so another batch.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Look {
    pub see_through: bool,
    pub mirrored: bool,
    /// Its finish, if that draws a pattern. Each is dear enough to deserve a shader of its own.
    pub pattern: Option<Finish>,
    /// A sprite's.
    pub layer: i16,
}

impl Look {
    /// `None` when there is nothing to see.
    pub fn of(style: &Style, sprite: Option<&SpriteStyle>) -> Option<Self> {
        let mirrored = style.scale.cmplt(Vec3::ZERO).bitmask().count_ones() % 2 == 1;
        let shown = style.color.a > 0.0 && style.scale.is_finite();
        let pattern = Some(style.finish)
            .filter(|it| matches!(it, Finish::Tiles | Finish::Crate | Finish::Ball));
        shown.then_some(match sprite {
            Some(sprite) => {
                Self { see_through: true, mirrored: false, pattern: None, layer: sprite.layer }
            }
            None => Self { see_through: style.color.a < 1.0, mirrored, pattern, layer: 0 },
        })
    }
}

/// A box round a page of slots, and which of them have changed. A write only widens the box. It is
/// tightened at an upload, once there have been as many writes as slots, so a write costs a constant on average.
struct Page {
    /// As of the last upload, and round what has been written since.
    settled: Bounds,
    fresh: Bounds,
    /// A bit for each slot whose record has changed since the last upload.
    changed: u128,
    fresh_writes: usize,
    /// Earlier writes since it was last tight.
    writes: usize,
}

impl Page {
    /// One that has just been uploaded.
    fn new(settled: Bounds, writes: usize) -> Self {
        Self { settled, fresh: Bounds::EMPTY, changed: 0, fresh_writes: 0, writes }
    }

    fn bounds(&self) -> Bounds {
        self.settled.union(self.fresh)
    }
}

pub(crate) struct Batch {
    pub look: Look,
    /// If it is large, and the device can sort it.
    pub crowd: Option<Crowd>,
    /// The only copy of where the instances are, since a tick's cost is the memory that it writes.
    records: Vec<Record>,
    /// How far each reaches from its origin, in metres.
    radii: Vec<f32>,
    owners: Vec<InstanceId>,
    pages: Vec<Page>,
    glowing: usize,
    /// The pages that have been written since the last upload.
    changed: Vec<usize>,
    buffer: Option<wgpu::Buffer>,
}

impl Batch {
    pub fn new(look: Look) -> Self {
        let (records, radii, owners, pages, changed) = Default::default();
        Self { look, crowd: None, records, radii, owners, pages, glowing: 0, changed, buffer: None }
    }

    pub fn len(&self) -> usize {
        self.records.len()
    }

    /// Returns the new slot, or `None` if the batch is full.
    pub fn push(&mut self, owner: InstanceId, record: Record, radius: f32) -> Option<u32> {
        let slot = Some(self.len()).filter(|&len| len < MAX_SLOTS)?;
        self.records.push(record);
        self.radii.push(radius);
        self.owners.push(owner);
        self.glowing += usize::from(record.glows());
        if slot % PAGE == 0 {
            self.pages.push(Page::new(Bounds::EMPTY, 0));
        }
        self.note_write(slot, self.bounds_of(slot), true);
        Some(slot as u32)
    }

    pub fn is_empty(&self) -> bool {
        self.records.is_empty()
    }

    pub fn record(&self, slot: u32) -> &Record {
        &self.records[slot as usize]
    }

    pub fn set(&mut self, slot: u32, record: Record, radius: f32) {
        let slot = slot as usize;
        let old = std::mem::replace(&mut self.records[slot], record);
        self.glowing = self.glowing + usize::from(record.glows()) - usize::from(old.glows());
        self.radii[slot] = radius;
        self.note_write(slot, self.bounds_of(slot), !old.matches(&record));
    }

    /// As [`set`](Self::set), for the many records of which only the motion changes in a tick.
    #[inline]
    pub fn set_motion(&mut self, slot: u32, motion: &Motion) {
        let (slot, record) = (slot as usize, &mut self.records[slot as usize]);
        let mut moved = *record;
        moved.set_motion(motion);
        if !moved.matches(record) {
            *record = moved;
            self.note_write(slot, Bounds::swept(motion, self.radii[slot]), true);
        }
    }

    /// Fills the slot with the last instance. Returns its record, and that instance if it is another.
    pub fn swap_remove(&mut self, slot: u32) -> (Record, Option<InstanceId>) {
        let (slot, record) = (slot as usize, self.records.swap_remove(slot as usize));
        self.glowing -= usize::from(record.glows());
        self.radii.swap_remove(slot);
        self.owners.swap_remove(slot);
        self.pages.truncate(self.len().div_ceil(PAGE));
        let moved = self.owners.get(slot).copied();
        moved.inspect(|_| self.note_write(slot, self.bounds_of(slot), true));
        (record, moved)
    }

    #[inline]
    fn note_write(&mut self, slot: usize, bounds: Bounds, is_changed: bool) {
        let page = &mut self.pages[slot / PAGE];
        if page.fresh_writes == 0 {
            self.changed.push(slot / PAGE);
        }
        page.fresh_writes += 1;
        page.changed |= u128::from(is_changed) << (slot % PAGE);
        page.fresh = page.fresh.union(bounds);
    }

    /// Sends the changed slots, or all of them to a larger buffer. Returns how many bytes went.
    pub fn upload(&mut self, gpu: &Gpu) -> usize {
        let runs = self.take_changes();
        match &self.buffer {
            Some(buffer) if buffer.size() >= size_of_val(&self.records[..]) as u64 => {
                runs.into_iter().map(|run| gpu.write(buffer, run.start, &self.records[run])).sum()
            }
            _ => {
                let size = self.len().next_power_of_two() * size_of::<Record>();
                let mut usage = wgpu::BufferUsages::VERTEX;
                usage.set(wgpu::BufferUsages::STORAGE, gpu.has_compute());
                let grown = gpu.buffer("instances", usage, size);
                self.crowd = None;
                gpu.write(self.buffer.insert(grown), 0, &self.records)
            }
        }
    }

    /// Settles the changed pages, and gives the runs of slots to be sent.
    fn take_changes(&mut self) -> Vec<Range<usize>> {
        let (mut changed, mut runs) =
            (std::mem::take(&mut self.changed), Vec::<Range<usize>>::new());
        changed.retain(|&number| number < self.pages.len());
        changed.sort_unstable();
        for number in changed.drain(..) {
            let mut bits = self.settle(number);
            while bits != 0 {
                let start = bits.trailing_zeros() as usize;
                let end = start + (bits >> start).trailing_ones() as usize;
                bits &= u128::MAX.unbounded_shl(end as u32);
                let [start, end] = [start, end].map(|at| number * PAGE + at);
                match runs.last_mut().filter(|last| start - last.end < WRITE_GAP) {
                    Some(last) => last.end = end,
                    None => runs.push(start..end),
                }
            }
        }
        self.changed = changed;
        runs
    }

    /// Gives the page's changed slots, and forgets them.
    fn settle(&mut self, number: usize) -> u128 {
        let (slots, page) = (self.slots_of(number), &self.pages[number]);
        let changed = page.changed & u128::MAX >> (PAGE - slots.len());
        let writes = page.writes + page.fresh_writes;
        let were_all_written_once =
            [changed.count_ones() as usize, page.fresh_writes] == [slots.len(); 2];
        let (settled, writes) = if were_all_written_once {
            (page.fresh, 0)
        } else if writes >= slots.len() {
            (slots.map(|slot| self.bounds_of(slot)).fold(Bounds::EMPTY, Bounds::union), 0)
        } else {
            (page.bounds(), writes)
        };
        self.pages[number] = Page::new(settled, writes);
        changed
    }

    fn slots_of(&self, page: usize) -> Range<usize> {
        page * PAGE..((page + 1) * PAGE).min(self.len())
    }

    /// The shortest run of pages that holds every page in view. One run keeps it to one draw call.
    /// It goes by the last upload.
    pub fn slots_within(&self, in_view: impl Fn(&Bounds) -> bool) -> Option<Range<u32>> {
        let first = self.pages.iter().position(|page| in_view(&page.settled))?;
        let last = self.pages.iter().rposition(|page| in_view(&page.settled))?;
        Some(self.slots_of(first).start as u32..self.slots_of(last).end as u32)
    }

    /// The instances whose own boxes pass a test that their pages' boxes pass too, and their motions.
    pub fn owners_within(
        &self,
        passes: impl Fn(&Bounds) -> bool + Copy,
    ) -> impl Iterator<Item = (InstanceId, Motion)> {
        let pages = (0..self.pages.len()).filter(move |&page| passes(&self.pages[page].bounds()));
        let slots = pages.flat_map(|page| self.slots_of(page));
        let slots = slots.filter(move |&slot| passes(&self.bounds_of(slot)));
        slots.map(|slot| (self.owners[slot], self.records[slot].motion()))
    }

    pub fn bounds_of(&self, slot: usize) -> Bounds {
        Bounds::swept(&self.records[slot].motion(), self.radii[slot])
    }

    pub fn buffer(&self) -> Option<&wgpu::Buffer> {
        self.buffer.as_ref()
    }

    pub fn glows(&self) -> bool {
        self.glowing > 0
    }

    pub fn forget_device(&mut self) {
        (self.buffer, self.crowd) = (None, None);
    }
}
