//! Components as the store keeps them: by name, with their schemas, so that later builds can read them.

use tickwind_ecs::wire::{
    BitReader, Bytes, Data, LostFields, Migration, Reader, Schema, Value, decode, encode,
};
use tickwind_ecs::{Component, Descriptor};
use tickwind_sim::Rules;

/// The first byte of a profile or a shared value.
const VERSION: u8 = 1;

/// Each one's id and encoding.
pub(super) type Components = Vec<(String, Bytes)>;

#[derive(Data, Clone)]
struct Stored {
    id: String,
    schema: Schema,
    value: Bytes,
}

fn write(all: Vec<Stored>) -> Bytes {
    if all.is_empty() { Bytes::default() } else { [vec![VERSION], encode(&all)].concat().into() }
}

fn read(bytes: &[u8]) -> Result<Vec<Stored>, String> {
    match bytes.split_first() {
        None => Ok(Vec::new()),
        Some((&VERSION, rest)) => decode(rest).map_err(|cause| format!("it is damaged: {cause}")),
        Some((version, _)) => {
            Err(format!("it has version {version}, and this build reads up to {VERSION}"))
        }
    }
}

/// Each component of a stored profile, by name, with no need of the types that wrote it.
pub fn describe(profile: &[u8]) -> Result<Vec<(String, Value)>, String> {
    let describe = |it: Stored| match it.schema.describe(&it.value) {
        Ok(value) => Ok((it.id, value)),
        Err(cause) => Err(format!("{:?} is damaged: {cause}", it.id)),
    };
    read(profile)?.into_iter().map(describe).collect()
}

pub(super) fn write_profile(components: &[Descriptor], values: Vec<Option<Bytes>>) -> Bytes {
    let stored = |(it, value): (&Descriptor, Option<Bytes>)| {
        Some(Stored { id: it.id().into(), schema: it.schema().clone(), value: value? })
    };
    write(components.iter().zip(values).filter_map(stored).collect())
}

/// A profile's components, as this build has them. It fails rather than lose anything that the
/// game has not said is meant to go.
pub(super) fn read_profile(bytes: &[u8], rules: &Rules) -> Result<Components, String> {
    let (all, mut components) = (read(bytes)?, Vec::new());
    for Stored { id, schema, value } in &all {
        let parts = || rules.profile_parts().iter().map(|part| &part.component);
        let inherits = |it: &&Descriptor| {
            it.former_ids().contains(&&**id) && all.iter().all(|other| other.id != it.id())
        };
        let Some(heir) = parts().find(|it| it.id() == id).or_else(|| parts().find(inherits)) else {
            if rules.drops(id) {
                continue;
            }
            return Err(format!(
                "it holds {id:?}, which is no part of this build's profile, and whose stored value would be \
                 lost. If it was renamed, put `#[data(was = {id:?})]` on the new type; if it is meant to go, \
                 call `Game::drop_saved({id:?})`"
            ));
        };
        let value = match schema == heir.schema() {
            true => schema
                .read_one(&mut BitReader::new(value).allowing_nan())
                .map_err(|cause| cause.to_string()),
            false => Migration::new(schema, heir.layout(), LostFields::Refuse)
                .apply(value)
                .map_err(|cause| cause.to_string()),
        };
        components.push((
            heir.id().into(),
            value.map_err(|cause| format!("{id:?} cannot be read: {cause}"))?,
        ));
    }
    Ok(components)
}

pub(super) fn write_value<T: Component>(value: &T) -> Bytes {
    write(vec![Stored { id: T::ID.into(), schema: T::schema(), value: Bytes::encoded(value) }])
}

/// The `T` among the components of a profile, if it has one.
pub(super) fn read_part<T: Component>(bytes: &[u8]) -> Result<Option<T>, String> {
    let all = read(bytes)?;
    let part =
        [T::ID].iter().chain(T::FORMER_IDS).find_map(|id| all.iter().find(|it| it.id == *id));
    let part = part.map(|it| Reader::new(&it.schema, LostFields::Refuse).decode(&it.value));
    part.transpose().map_err(|cause| cause.to_string())
}

pub(super) fn read_value<T: Component>(bytes: &[u8]) -> Result<T, String> {
    let id = read(bytes)?.pop().map(|it| it.id).unwrap_or_default();
    read_part(bytes)?.ok_or_else(|| {
        format!(
            "it is a {id:?}, and not a {:?}; if that was renamed, give it `#[data(was = {id:?})]`",
            T::ID
        )
    })
}
