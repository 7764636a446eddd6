//! A whole world as plain data, and comparing two.

use super::Generation;
use crate::column::ColumnImage;
use crate::{Entity, Tick};
use std::collections::BTreeSet;
use std::fmt;
use tickwind_wire::{Data, decode};

/// Everything in a [`World`](crate::World) but its history, with the names and layouts of its types.
#[derive(Data, Clone, Debug)]
pub struct Image {
    pub(super) tick: Tick,
    pub(super) generations: Option<ColumnImage>,
    /// Components, resources and events, each sorted by name.
    pub(super) stores: [Vec<ColumnImage>; 3],
    /// The step of each despawn in the last tick.
    pub(super) despawned: Vec<(u32, Entity)>,
}

/// The first place in which two worlds differ.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// The entity, or `None` for a resource or an event.
    pub entity: Option<Entity>,
    /// The name of the component, resource or event.
    pub component: String,
    /// The way to the field, such as `position.x`. Empty if one side lacks the whole component.
    pub field: String,
    /// What each side holds.
    pub values: [String; 2],
    /// Which system wrote it last in the first world's last tick, counting from 0, if any did.
    pub writer: Option<usize>,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(entity) = self.entity {
            write!(f, "entity {entity}, ")?;
        }
        let dot = if self.field.is_empty() { "" } else { "." };
        write!(
            f,
            "{}{dot}{}: {} against {}",
            self.component, self.field, self.values[0], self.values[1]
        )
    }
}

impl Image {
    /// The last tick that the world had committed.
    pub fn tick(&self) -> Tick {
        self.tick
    }

    /// Leaves out the component, resource and event with this id.
    pub fn remove_type(&mut self, id: &str) {
        self.stores.iter_mut().for_each(|store| store.retain(|column| column.name != id));
    }

    /// Where this and `other` first part: of the values that differ, the one written earliest in
    /// the last tick, since later differences tend to follow from it.
    pub fn difference(&self, other: &Self) -> Option<Difference> {
        let mut found = Vec::new();
        self.compare(
            other,
            [self, other].map(|image| image.generations.as_ref()),
            true,
            &mut found,
        );
        for (store, (ours, theirs)) in self.stores.iter().zip(&other.stores).enumerate() {
            let names: BTreeSet<_> = ours.iter().chain(theirs).map(|column| &column.name).collect();
            for name in names {
                let pair =
                    [ours, theirs].map(|side| side.iter().find(|column| &column.name == name));
                self.compare(other, pair, store == 0, &mut found);
            }
        }
        found.into_iter().min_by_key(|difference| (difference.writer, difference.entity))
    }

    /// Adds the earliest-written difference between two images of one column.
    fn compare(
        &self,
        other: &Self,
        pair: [Option<&ColumnImage>; 2],
        of_entities: bool,
        found: &mut Vec<Difference>,
    ) {
        let sides = || pair.into_iter().flatten();
        let rows = sides().flat_map(|side| &side.rows).map(|row| row.0);
        let differing = rows
            .filter(|&row| pair[0].and_then(|c| c.row(row)) != pair[1].and_then(|c| c.row(row)));
        let writer = |row| sides().find_map(|side| side.writer(row));
        let Some(row) = differing.min_by_key(|&row| (writer(row), row)) else { return };

        let [ours, theirs] = pair.map(|side| side.and_then(|c| c.schema.fields(c.row(row)?).ok()));
        let (field, values) = match (ours, theirs) {
            (Some(ours), Some(theirs)) => {
                match ours.into_iter().zip(theirs).find(|(a, b)| a != b) {
                    Some((a, b)) => (a.path, [a.value, b.value]),
                    None => return,
                }
            }
            (ours, theirs) => (
                String::new(),
                [ours, theirs].map(|s| if s.is_some() { "present" } else { "absent" }.into()),
            ),
        };
        let entity = [self, other].into_iter().filter(|_| of_entities).find_map(|image| {
            let Generation(generation) = decode(image.generations.as_ref()?.row(row)?).ok()?;
            Some(Entity::from_parts(row, generation))
        });
        let component = sides().next().and_then(|side| side.name.rsplit("::").next());
        let component = component.unwrap_or_default().into();
        found.push(Difference { entity, component, field, values, writer: writer(row) });
    }
}

impl ColumnImage {
    fn row(&self, row: u32) -> Option<&[u8]> {
        Some(&self.rows[self.rows.binary_search_by_key(&row, |entry| entry.0).ok()?].1)
    }

    fn writer(&self, row: u32) -> Option<usize> {
        let writes = self
            .written
            .iter()
            .filter(|&&(_, word, bits)| word == row / 64 && bits >> (row % 64) & 1 == 1);
        writes.map(|write| write.0 as usize).max()?.checked_sub(1)
    }
}
