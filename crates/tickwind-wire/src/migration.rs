//! Reading what another version of a type wrote.

use crate::decoded::Decoded;
use crate::layout::{Member, Shape};
use crate::{BitReader, Bytes, Data, DecodeError, Layout, Schema};
use std::marker::PhantomData;
use std::ops::RangeInclusive;

/// Why a stored value cannot become one of today's type.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum MigrationError {
    /// The type has lost these fields, and does not say that they are meant to go.
    #[error(
        "`{owner}` no longer has the field {}, whose stored value would be lost. If it was renamed, \
         put `#[data(was = {first:?})]` on the new field; if it is meant to go, put \
         `#[data(dropped = {first:?})]` on `{owner}`",
        fields.iter().map(|field| format!("{field:?}")).collect::<Vec<_>>().join(" or "),
        first = fields[0]
    )]
    LostFields {
        /// The struct or variant.
        owner: &'static str,
        /// Their names. There is at least one.
        fields: Vec<String>,
    },
    /// The type has lost a variant that is in use.
    #[error(
        "`{owner}` no longer has the variant {variant:?}, which is in use; put \
         `#[data(was = {variant:?})]` on the one that takes its place"
    )]
    LostVariant {
        /// The enum, or the type that holds it.
        owner: &'static str,
        /// Its name.
        variant: String,
    },
    /// A field is of another kind, or too narrow for its stored value.
    #[error(
        "the stored value of {field:?} in `{owner}` does not fit that field's present type; change \
         it back, or give the new type a field of another name"
    )]
    ChangedType {
        /// The struct or variant.
        owner: &'static str,
        /// The field, or nothing if the whole type has changed its kind.
        field: String,
    },
    /// The bytes do not follow their own schema.
    #[error(transparent)]
    Damaged(#[from] DecodeError),
}

/// What to do with a stored field that today's type has lost without saying so.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LostFields {
    /// Fail. For data that will be written back, such as a save.
    Refuse,
    /// Leave it out. For data that is only shown, such as a replay.
    Skip,
}

/// Turns encodings under a stored [`Schema`] into encodings under a [`Layout`].
///
/// Fields and variants are matched by name, or by a former name. A new field takes its default,
/// and numbers may have changed their width. A mismatch is an error only once a value reaches it.
pub struct Migration {
    stored: Schema,
    plan: Step,
}

/// How one stored value becomes today's.
enum Step {
    Keep,
    Integer(RangeInclusive<i128>, MigrationError),
    ToF32,
    ToF64,
    ToText(MigrationError),
    List(Box<Step>),
    Record(Vec<Origin>),
    /// For each stored variant, its index now and its own step; then how many variants there are.
    Choice(Vec<(usize, Step)>, usize),
    Fail(MigrationError),
}

/// Where one of today's fields comes from.
enum Origin {
    Stored(usize, Step),
    Default(Decoded),
}

impl Migration {
    /// From what was written under `stored` to `layout`.
    pub fn new(stored: &Schema, layout: &Layout, lost: LostFields) -> Self {
        let place = Place { owner: "the type", path: String::new(), dropped: &[], lost };
        Self { stored: stored.clone(), plan: place.plan(stored, &layout.0, None) }
    }

    /// Today's encoding of the value that `bytes` encode.
    pub fn apply(&self, bytes: &[u8]) -> Result<Bytes, MigrationError> {
        Ok(self.plan.run(&Decoded::decode(&self.stored, bytes)?)?.encode())
    }
}

/// Decodes a `T` from bytes that were stored under a [`Schema`]. NaN is read like any number.
pub struct Reader<T> {
    /// `None` when the schemas are equal.
    migration: Option<Migration>,
    target: PhantomData<fn() -> T>,
}

impl<T: Data> Reader<T> {
    /// A reader of what was written under `stored`.
    pub fn new(stored: &Schema, lost: LostFields) -> Self {
        let migration =
            (*stored != T::schema()).then(|| Migration::new(stored, &T::layout(), lost));
        Self { migration, target: PhantomData }
    }

    /// The value that `bytes` encode.
    pub fn decode(&self, bytes: &[u8]) -> Result<T, MigrationError> {
        let migrated = self.migration.as_ref().map(|it| it.apply(bytes)).transpose()?;
        let input = BitReader::new(migrated.as_deref().unwrap_or(bytes)).allowing_nan();
        crate::data::read_all(input, T::read).map_err(|damage| {
            // A schema does not hold a number's width, so only the layout can name one that is too narrow.
            let by_layout = || Migration::new(&T::schema(), &T::layout(), LostFields::Refuse);
            migrated
                .is_none()
                .then(|| by_layout().apply(bytes).err())
                .flatten()
                .unwrap_or(damage.into())
        })
    }
}

/// Where the planning is: in which declared type, and by which fields from there.
#[derive(Clone)]
struct Place {
    owner: &'static str,
    path: String,
    dropped: &'static [&'static str],
    lost: LostFields,
}

impl Place {
    fn path_to(&self, field: &str) -> String {
        if self.path.is_empty() { field.into() } else { format!("{}.{field}", self.path) }
    }

    /// `default` is that of the field being planned. A tuple or an array takes new parts from it.
    fn plan(&self, stored: &Schema, shape: &Shape, default: Option<&Decoded>) -> Step {
        let changed =
            || MigrationError::ChangedType { owner: self.owner, field: self.path.clone() };
        match (stored, shape) {
            (Schema::Rounded(_, exact), _) => self.plan(exact, shape, default),
            (_, &Shape::Declared { name, dropped, ref shape }) => {
                Self { owner: name, path: String::new(), dropped, ..*self }
                    .plan(stored, shape, None)
            }
            (_, Shape::Leaf(leaf)) if leaf == stored => Step::Keep,
            (Schema::Unsigned | Schema::Signed, Shape::Integer(range)) => {
                Step::Integer(range.clone(), changed())
            }
            (Schema::F64, Shape::Leaf(Schema::F32)) => Step::ToF32,
            (Schema::F32, Shape::Leaf(Schema::F64)) => Step::ToF64,
            (Schema::Text, Shape::Leaf(Schema::Bytes)) => Step::Keep,
            (Schema::Bytes, Shape::Leaf(Schema::Text)) => Step::ToText(changed()),
            (Schema::List(stored), Shape::List(item)) => {
                Step::List(Box::new(self.plan(stored, item, None)))
            }
            (Schema::Record(stored), Shape::Record(fields)) => self.record(stored, fields, default),
            (Schema::Choice(stored), Shape::Choice(variants)) => {
                let steps =
                    stored.iter().map(|(name, stored)| self.variant(name, stored, variants));
                Step::Choice(steps.collect(), variants.len())
            }
            _ => Step::Fail(changed()),
        }
    }

    fn record(
        &self,
        stored: &[(String, Schema)],
        fields: &[Member],
        default: Option<&Decoded>,
    ) -> Step {
        let sources = match_fields(stored, fields);
        let unused = stored.iter().enumerate().filter(|(at, _)| !sources.contains(&Some(*at)));
        let mut lost: Vec<_> = unused.map(|(_, (name, _))| self.path_to(name)).collect();
        lost.retain(|path| !self.dropped.contains(&path.as_str()));
        if !lost.is_empty() && self.lost == LostFields::Refuse {
            return Step::Fail(MigrationError::LostFields { owner: self.owner, fields: lost });
        }
        let inherited = if let Some(Decoded::Record(parts)) = default { &parts[..] } else { &[] };
        let origins = fields.iter().zip(sources).enumerate().map(|(index, (field, source))| {
            let default = inherited.get(index).or(field.default.as_ref());
            let Some(at) = source else {
                return Origin::Default(default.cloned().unwrap_or_else(|| field.shape.initial()));
            };
            let inside = Self { path: self.path_to(&field.name), ..*self };
            Origin::Stored(at, inside.plan(&stored[at].1, &field.shape, default))
        });
        Step::Record(origins.collect())
    }

    fn variant(&self, name: &str, stored: &Schema, variants: &[Member]) -> (usize, Step) {
        let same = variants.iter().position(|variant| variant.name == name);
        match same.or_else(|| variants.iter().position(|it| it.former_names.contains(&name))) {
            Some(index) => (index, self.plan(stored, &variants[index].shape, None)),
            None => {
                let lost = MigrationError::LostVariant { owner: self.owner, variant: name.into() };
                (0, Step::Fail(lost))
            }
        }
    }
}

/// For each of today's fields, the stored one that it is. A field that is not stored under its own
/// name takes a former one, even from a new field that now has that name.
fn match_fields(stored: &[(String, Schema)], fields: &[Member]) -> Vec<Option<usize>> {
    let find = |name: &str| stored.iter().position(|field| field.0 == name);
    let mut sources: Vec<_> = fields.iter().map(|field| find(&field.name)).collect();
    let absent: Vec<_> = (0..fields.len()).filter(|&index| sources[index].is_none()).collect();
    for index in absent {
        if let Some(at) = fields[index].former_names.iter().find_map(|name| find(name)) {
            sources.iter_mut().filter(|it| **it == Some(at)).for_each(|taken| *taken = None);
            sources[index] = Some(at);
        }
    }
    sources
}

impl Step {
    fn run(&self, value: &Decoded) -> Result<Decoded, MigrationError> {
        let integer = |number: i128, range: &RangeInclusive<i128>, misfit: &MigrationError| match (
            range.contains(&number),
            *range.start() < 0,
        ) {
            (false, _) => Err(misfit.clone()),
            (true, false) => Ok(Decoded::Unsigned(number as u64)),
            (true, true) => Ok(Decoded::Signed(number as i64)),
        };
        Ok(match (self, value) {
            (Self::Fail(error), _) => return Err(error.clone()),
            (Self::Integer(range, misfit), &Decoded::Unsigned(n)) => {
                integer(n.into(), range, misfit)?
            }
            (Self::Integer(range, misfit), &Decoded::Signed(n)) => {
                integer(n.into(), range, misfit)?
            }
            (Self::ToF32, &Decoded::F64(number)) => Decoded::F32(number as f32),
            (Self::ToF64, &Decoded::F32(number)) => Decoded::F64(number.into()),
            (Self::ToText(misfit), Decoded::Blob(bytes)) if str::from_utf8(bytes).is_err() => {
                return Err(misfit.clone());
            }
            (Self::List(step), Decoded::List(items)) => {
                Decoded::List(items.iter().map(|item| step.run(item)).collect::<Result<_, _>>()?)
            }
            (Self::Record(origins), Decoded::Record(fields)) => {
                let fields = origins.iter().map(|origin| match origin {
                    Origin::Stored(at, step) => step.run(&fields[*at]),
                    Origin::Default(value) => Ok(value.clone()),
                });
                Decoded::Record(fields.collect::<Result<_, _>>()?)
            }
            (Self::Choice(steps, count), Decoded::Choice { index, value, .. }) => {
                let (index, step) = &steps[*index];
                Decoded::Choice { index: *index, count: *count, value: Box::new(step.run(value)?) }
            }
            _ => value.clone(),
        })
    }
}
