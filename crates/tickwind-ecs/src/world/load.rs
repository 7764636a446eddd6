//! Becoming the world in an [`Image`], which another build may have made.

use super::resources::Place;
use super::store::Store;
use super::{Generation, Image};
use crate::column::{AnyColumn, Column, ColumnImage};
use crate::ids::Ids;
use crate::tick::Stamp;
use crate::{Linked, Tick, World};
use tickwind_wire::{DecodeError, LostFields, Migration, MigrationError};

/// Why an [`Image`] cannot be loaded.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LoadError {
    /// A type's data is damaged, or cannot become today's type without loss.
    #[error("{0:?} cannot be read: {1}")]
    Unreadable(String, MigrationError),
}

/// Which of today's types a stored column belongs to.
enum Heir<'a> {
    /// One that the world has met.
    Met(&'a dyn AnyColumn),
    /// One of these, which the program contains. They have one id.
    Linked(Vec<&'static Linked>),
    Unknown,
}

impl World {
    /// Becomes the world in `image`, with an empty history. On an error it is left as it was.
    ///
    /// Types and fields are matched by name or [former name](crate::Component), and no stored field
    /// is lost unless its type says so. The values of a type that the world has not met are kept,
    /// and are there when it is first used.
    pub fn load(&mut self, image: &Image) -> Result<(), LoadError> {
        self.load_with(image, LostFields::Refuse)
    }

    /// As [`load`](Self::load), with a choice of what to do about fields that the types have lost.
    pub fn load_with(&mut self, image: &Image, lost: LostFields) -> Result<(), LoadError> {
        let alive = match &image.generations {
            Some(stored) => Column::<Generation>::typed(stored, image.tick, lost)
                .map_err(|cause| LoadError::Unreadable(stored.name.clone(), cause))?,
            None => Column::new(false),
        };
        if let Some(stray) =
            image.stores[0].iter().find(|c| c.rows.iter().any(|r| !alive.present.contains(r.0)))
        {
            let cause = DecodeError::Invalid("a component with no entity");
            return Err(LoadError::Unreadable(stray.name.clone(), cause.into()));
        }
        let [components, resources, events] =
            Place::ALL.map(|place| self.load_store(image, place, lost));
        (self.components, self.resources, self.events) = (components?, resources?, events?);

        let mut ids = Ids::default();
        alive.present.iter().for_each(|index| ids.set_taken(index, true));
        (self.generations, self.ids) = (alive, ids.into());
        let despawned = image.despawned.iter();
        self.despawned =
            despawned.map(|&(step, entity)| (Stamp { tick: image.tick, step }, entity)).collect();
        self.deferred.take();
        (self.now, self.oldest) = (Stamp::start_of(image.tick + 1), image.tick);
        let keep = self.history > 0;
        self.columns_mut().for_each(|column| column.keep_history(keep));
        Ok(())
    }

    /// The types that `image` holds values of, and that neither this world has met nor the program
    /// derives, under that name or as a former one.
    pub fn unknown_types<'a>(&self, image: &'a Image) -> Vec<&'a str> {
        let unknown = Place::ALL.into_iter().flat_map(|place| {
            let (store, stored) = (self.stores()[place as usize], &image.stores[place as usize]);
            stored.iter().filter(move |column| {
                matters(column, place) && matches!(heir_of(column, stored, store), Heir::Unknown)
            })
        });
        unknown.map(|column| &*column.name).collect()
    }

    /// Gives each type in `image` the id that `rename` offers for it, if this world has met a type
    /// with that id in the same role, or if the stored id is [unknown](Self::unknown_types).
    pub fn rename_stored_types(&self, image: &mut Image, rename: impl Fn(&str) -> Option<String>) {
        for (store, stored) in self.stores().into_iter().zip(&mut image.stores) {
            for column in stored {
                let is_unknown = matches!(heir_of(column, &[], store), Heir::Unknown);
                let id =
                    rename(&column.name).filter(|id| is_unknown || store.with_id(id).is_some());
                column.name = id.unwrap_or_else(|| column.name.clone());
            }
        }
    }

    fn load_store(
        &self,
        image: &Image,
        place: Place,
        lost: LostFields,
    ) -> Result<Store, LoadError> {
        let (store, stored) = (self.stores()[place as usize], &image.stores[place as usize]);
        let mut loaded = Store::default();
        for column in stored {
            let unreadable = |cause| LoadError::Unreadable(column.name.clone(), cause);
            match load_column(column, heir_of(column, stored, store), place, image.tick, lost) {
                Ok(column) if loaded.with_id(column.id()).is_none() => _ = loaded.add(column),
                Ok(_) => return Err(unreadable(DecodeError::Invalid("one type twice").into())),
                Err(cause) if matters(column, place) => return Err(unreadable(cause)),
                Err(_) => {}
            }
        }
        for known in store.columns().filter(|known| known.is_known()) {
            if loaded.with_id(known.id()).is_none() {
                loaded.add(known.empty());
            }
        }
        Ok(loaded)
    }
}

/// Whether a system could still read a value of it. Events last for a tick after they are sent.
fn matters(column: &ColumnImage, place: Place) -> bool {
    !column.rows.is_empty() && (place != Place::Events || !column.written.is_empty())
}

/// A type inherits by a former id only if nothing is `stored` under its present one.
fn heir_of<'a>(column: &ColumnImage, stored: &[ColumnImage], store: &'a Store) -> Heir<'a> {
    let inherits = |id: &str, former_ids: &[&str]| {
        former_ids.contains(&&*column.name) && stored.iter().all(|other| other.name != id)
    };
    let met = || store.columns().filter(|known| known.is_known());
    let same = met().find(|known| known.id() == column.name);
    if let Some(met) = same.or_else(|| met().find(|it| inherits(it.id(), it.former_ids()))) {
        return Heir::Met(met);
    }
    let same = Linked::all().find(|linked| linked.id == column.name);
    match same.or_else(|| Linked::all().find(|linked| inherits(linked.id, linked.former_ids))) {
        Some(heir) => Heir::Linked(Linked::all().filter(|linked| linked.id == heir.id).collect()),
        None => Heir::Unknown,
    }
}

fn load_column(
    stored: &ColumnImage,
    heir: Heir<'_>,
    place: Place,
    tick: Tick,
    lost: LostFields,
) -> Result<Box<dyn AnyColumn>, MigrationError> {
    let untyped = match heir {
        Heir::Met(column) => return column.load(stored, tick, lost),
        Heir::Unknown => Column::untyped(stored, tick),
        Heir::Linked(types) => {
            let mut migrated: Vec<_> =
                types.iter().map(|it| migrate(stored, it, place, lost)).collect();
            if migrated.len() == 1 || migrated.iter().all(Result::is_err) {
                Column::untyped(&migrated.remove(0)?, tick)
            } else {
                // It cannot be told which of the types is meant until one is used.
                Column::untyped(&ColumnImage { name: types[0].id.into(), ..stored.clone() }, tick)
            }
        }
    };
    Ok(Box::new(untyped?))
}

/// `stored`, as `heir` would have written it.
fn migrate(
    stored: &ColumnImage,
    heir: &Linked,
    place: Place,
    lost: LostFields,
) -> Result<ColumnImage, MigrationError> {
    let layout = place.layout_of_row((heir.layout)());
    let migration = Migration::new(&stored.schema, &layout, lost);
    let rows = stored.rows.iter().map(|(row, bytes)| Ok((*row, migration.apply(bytes)?)));
    let rows = rows.collect::<Result<_, MigrationError>>()?;
    let (name, written) = (heir.id.into(), stored.written.clone());
    Ok(ColumnImage { name, schema: layout.schema(), rows, written })
}
