//! The instances that one draw call can show, packed in one vertex buffer.

use super::{Bounds, Crowd, Record};
use crate::gpu::Gpu;
use std::ops::Range;
use tickwind_math::Vec3;
use tickwind_view::{Finish, InstanceId, Motion, SpriteStyle, Style};

/// The most records that fit in the largest buffer that every device allows, 256 MiB.
pub(super) const MAX_SLOTS: usize = 1 << 21;
/// Slots that are culled as one, so that a frame tests far fewer boxes than there are instances.
const PAGE: usize = 128;
/// Changed slots at most this far apart go in one write, which is cheaper than two.
const WRITE_GAP: u32 = 8;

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

/// A box round a page of slots. A write only widens it, and after as many writes as it has slots it
/// is measured afresh, so a write costs a constant on average.
struct Page {
    bounds: Bounds,
    writes: usize,
}

pub(crate) struct Batch {
    pub look: Look,
    /// If it is large, and the device can sort it.
    pub crowd: Option<Crowd>,
    records: Vec<Record>,
    bounds: Vec<Bounds>,
    owners: Vec<InstanceId>,
    pages: Vec<Page>,
    glowing: usize,
    /// The slots written since the last upload, each once, and a flag for each slot that says so.
    changed: Vec<u32>,
    is_changed: Vec<bool>,
    buffer: Option<wgpu::Buffer>,
}

impl Batch {
    pub fn new(look: Look) -> Self {
        Self {
            look,
            crowd: None,
            records: Vec::new(),
            bounds: Vec::new(),
            owners: Vec::new(),
            pages: Vec::new(),
            glowing: 0,
            changed: Vec::new(),
            is_changed: Vec::new(),
            buffer: None,
        }
    }

    /// Returns the new slot, or `None` if the batch is full.
    pub fn push(&mut self, owner: InstanceId, record: Record, bounds: Bounds) -> Option<u32> {
        let slot = Some(self.records.len()).filter(|&len| len < MAX_SLOTS)?;
        self.records.push(record);
        self.bounds.push(bounds);
        self.owners.push(owner);
        self.glowing += usize::from(record.glows());
        if slot % PAGE == 0 {
            self.pages.push(Page { bounds, writes: 0 });
        }
        if slot == self.is_changed.len() {
            self.is_changed.push(false);
        }
        self.widen_page(slot);
        self.mark_changed(slot);
        Some(slot as u32)
    }

    pub fn set(&mut self, slot: u32, record: Record, bounds: Bounds) {
        let slot = slot as usize;
        self.bounds[slot] = bounds;
        self.widen_page(slot);
        let old = std::mem::replace(&mut self.records[slot], record);
        if old != record {
            self.glowing = self.glowing + usize::from(record.glows()) - usize::from(old.glows());
            self.mark_changed(slot);
        }
    }

    /// As [`set`](Self::set), for the many records of which only the motion changes in a tick.
    pub fn set_motion(&mut self, slot: u32, motion: &Motion, radius: f32) {
        let slot = slot as usize;
        self.bounds[slot] = Bounds::swept(motion, radius);
        self.widen_page(slot);
        self.records[slot].set_motion(motion);
        self.mark_changed(slot);
    }

    /// Fills the slot with the last instance, and returns that instance if it is another.
    pub fn swap_remove(&mut self, slot: u32) -> Option<InstanceId> {
        let slot = slot as usize;
        self.glowing -= usize::from(self.records.swap_remove(slot).glows());
        self.bounds.swap_remove(slot);
        self.owners.swap_remove(slot);
        self.pages.truncate(self.records.len().div_ceil(PAGE));
        let moved = *self.owners.get(slot)?;
        self.widen_page(slot);
        self.mark_changed(slot);
        Some(moved)
    }

    /// Sends the changed slots, or all of them to a larger buffer. Returns how many bytes went.
    pub fn upload(&mut self, gpu: &Gpu) -> usize {
        let len = self.records.len();
        self.changed.iter().for_each(|&slot| self.is_changed[slot as usize] = false);
        self.changed.retain(|&slot| (slot as usize) < len);
        self.changed.sort_unstable();
        let bytes = match &self.buffer {
            Some(buffer) if buffer.size() >= size_of_val(&self.records[..]) as u64 => {
                let runs = self.changed.chunk_by(|a, b| b - a <= WRITE_GAP);
                let runs = runs.map(|run| (run[0] as usize, run[run.len() - 1] as usize));
                runs.map(|(first, last)| gpu.write(buffer, first, &self.records[first..=last]))
                    .sum()
            }
            _ => {
                let size = len.next_power_of_two() * size_of::<Record>();
                let mut usage = wgpu::BufferUsages::VERTEX;
                usage.set(wgpu::BufferUsages::STORAGE, gpu.has_compute());
                let grown = gpu.buffer("instances", usage, size);
                self.crowd = None;
                gpu.write(self.buffer.insert(grown), 0, &self.records)
            }
        };
        self.changed.clear();
        bytes
    }

    /// The shortest run of pages that holds every page in view. One run keeps it to one draw call.
    pub fn slots_within(&self, in_view: impl Fn(&Bounds) -> bool) -> Option<Range<u32>> {
        let first = self.pages.iter().position(|page| in_view(&page.bounds))?;
        let last = self.pages.iter().rposition(|page| in_view(&page.bounds))?;
        Some((first * PAGE) as u32..((last + 1) * PAGE).min(self.records.len()) as u32)
    }

    /// The instances whose own boxes pass a test that their pages' boxes pass too.
    pub fn owners_within(
        &self,
        passes: impl Fn(&Bounds) -> bool + Copy,
    ) -> impl Iterator<Item = InstanceId> {
        let slots = self.bounds.chunks(PAGE).zip(self.owners.chunks(PAGE));
        let pages = self.pages.iter().zip(slots).filter(move |(page, _)| passes(&page.bounds));
        let slots = pages.flat_map(|(_, (bounds, owners))| bounds.iter().zip(owners));
        slots.filter(move |(bounds, _)| passes(bounds)).map(|(_, &owner)| owner)
    }

    pub fn bounds(&self) -> &[Bounds] {
        &self.bounds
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

    fn mark_changed(&mut self, slot: usize) {
        if !std::mem::replace(&mut self.is_changed[slot], true) {
            self.changed.push(slot as u32);
        }
    }

    fn widen_page(&mut self, slot: usize) {
        let first = slot - slot % PAGE;
        let members = &self.bounds[first..(first + PAGE).min(self.bounds.len())];
        let page = &mut self.pages[slot / PAGE];
        page.writes += 1;
        if page.writes < members.len() {
            page.bounds = page.bounds.union(self.bounds[slot]);
        } else {
            page.bounds = members.iter().copied().fold(self.bounds[slot], Bounds::union);
            page.writes = 0;
        }
    }
}
