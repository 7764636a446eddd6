//! glTF 2.0, as `.gltf` and `.glb`.

mod accessors;
mod buffers;
mod clips;
#[cfg(feature = "draco")]
mod draco;
mod extensions;
mod instancing;
mod materials;
mod meshes;
mod nodes;
#[cfg_attr(not(all(feature = "draco", feature = "meshopt")), allow(dead_code))]
mod schema;

use super::{context::Context, json};
use crate::Model;
use crate::error::{Place, Result, ensure};
use buffers::{Uri, Views};
use schema::{Document, Header};
use serde_json::Value;

pub(super) const GLB_MAGIC: &[u8] = b"glTF";

/// An object of two bytes, `{}`, becomes a structure of up to this many.
const BYTES_PER_OBJECT: usize = size_of::<schema::Material>();

/// A file that is ready for its accessors to be read.
struct Gltf<'a> {
    document: &'a Document,
    views: Views<'a>,
    context: &'a Context<'a>,
}

pub(super) fn read(bytes: &[u8], context: &Context) -> Result<Model> {
    let (document, binary) = parse(bytes, context)?;
    let buffers = buffers::load(&document, binary, context)?;
    let views = Views::new(&document, &buffers, context)?;
    let gltf = Gltf { document: &document, views, context };

    let mut model = Model::default();
    materials::read(&gltf, &mut model)?;
    let groups = meshes::read(&gltf, &mut model)?;
    let places = nodes::read(&gltf, &groups, &mut model)?;
    instancing::expand(&gltf, &places, &mut model)?;
    model.clips =
        each(&document.animations, "animations", |clip| clips::read(&gltf, clip, &places))?;
    Ok(model)
}

pub(super) fn references(bytes: &[u8], context: &Context) -> Result<Vec<String>> {
    let (document, _) = parse(bytes, context)?;
    let buffers =
        document.buffers.iter().filter(|buffer| !buffer.is_spare()).map(|buffer| &buffer.uri);
    let uris = buffers.chain(document.images.iter().map(|image| &image.uri)).flatten();
    let files =
        uris.filter(|uri| !uri.starts_with("data:")).flat_map(|uri| Uri::parse(uri, context));
    Ok(files.filter_map(|uri| if let Uri::File(path) = uri { Some(path) } else { None }).collect())
}

fn parse<'a>(bytes: &'a [u8], context: &Context) -> Result<(Document, Option<&'a [u8]>)> {
    let (text, binary) = match bytes.starts_with(GLB_MAGIC) {
        true => buffers::split_glb(bytes).at("GLB container")?,
        false => (bytes, None),
    };
    let text = json::text(text);
    context.charge(text.bytes().filter(|&byte| byte == b'{').count(), BYTES_PER_OBJECT)?;
    // The header goes first, since another version or extension may not fit the schema at all.
    check_header(&json::parse(&text)?, context)?;
    let document = json::parse(&text).or_else(|refusal| {
        let mut whole = json::parse(&text)?;
        drop_missing_numbers(&mut whole, "", context);
        json::parse(&whole.to_string()).map_err(|_| refusal)
    });
    Ok((document?, binary))
}

/// JSON has no NaN, so an exporter that has one writes `null`. What holds one takes its default.
fn drop_missing_numbers(value: &mut Value, place: &str, context: &Context) {
    const INDICES: [&str; 3] = ["children", "joints", "nodes"];
    match value {
        Value::Array(items) => items.iter_mut().enumerate().for_each(|(index, item)| {
            drop_missing_numbers(item, &format!("{place}[{index}]"), context)
        }),
        Value::Object(members) => members.retain(|key, member| {
            let place = if place.is_empty() { key.clone() } else { format!("{place}.{key}") };
            let items = member.as_array().filter(|_| !INDICES.contains(&&**key));
            let is_damaged = member.is_null() || items.is_some_and(|it| it.contains(&Value::Null));
            match key.as_str() {
                "extras" => return true,
                _ if is_damaged => {
                    context.warn(format_args!("{place} has a null or a NaN, and takes its default"))
                }
                _ => drop_missing_numbers(member, &place, context),
            }
            !is_damaged
        }),
        _ => {}
    }
}

fn check_header(header: &Header, context: &Context) -> Result<()> {
    let version = &header.asset.version;
    ensure!(
        version.split('.').next() == Some("2"),
        "asset.version is {version:?}; export it as glTF 2.0"
    );
    extensions::check(header, context)
}

/// Reads each entry of one of the file's lists, naming the entry in an error.
fn each<'a, T, U>(
    list: &'a [T],
    name: &str,
    mut read: impl FnMut(&'a T) -> Result<U>,
) -> Result<Vec<U>> {
    let entries = list.iter().enumerate();
    entries.map(|(index, entry)| read(entry).at(format_args!("{name}[{index}]"))).collect()
}

/// JSON has no infinity, but it has numbers that are too large for an `f32`.
fn finite<const N: usize>(numbers: [f32; N]) -> Result<[f32; N]> {
    ensure!(numbers.iter().all(|number| number.is_finite()), "a number is too large");
    Ok(numbers)
}
