//! The bytes behind a file: the GLB container, URIs, and buffer views.

use super::each;
use super::schema::{Buffer, Document};
use crate::error::{Error, Result, ensure, entry};
use crate::files::resolve;
use crate::read::context::{Context, describe};
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use base64::{Engine, alphabet};
use percent_encoding::percent_decode_str;
use std::borrow::Cow;

/// Padding is optional, as it is in browsers.
const BASE64: GeneralPurpose = GeneralPurpose::new(
    &alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// The JSON chunk, and the binary chunk if there is one.
pub(super) fn split_glb(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    let word = |bytes: &[u8], at| match bytes.get(at..).and_then(|rest: &[u8]| rest.first_chunk()) {
        Some(word) => Ok(u32::from_le_bytes(*word) as usize),
        None => Err(Error::new("a header is cut short")),
    };
    let (version, length) = (word(bytes, 4)?, word(bytes, 8)?);
    ensure!(version == 2, "its version is {version}; export it as glTF 2.0");
    ensure!(
        (12..=bytes.len()).contains(&length),
        "it claims {length} bytes and has {}; is the file cut short?",
        bytes.len()
    );
    let (mut text, mut binary, mut rest) = (None, None, &bytes[12..length]);
    while !rest.is_empty() {
        let place = format!("the chunk at byte {}", length - rest.len());
        let chunk = slice(rest, 8, word(rest, 0)?).map_err(|error| error.at(place))?;
        match &rest[4..8] {
            b"JSON" => text = text.or(Some(chunk)),
            b"BIN\0" => binary = binary.or(Some(chunk)),
            _ => {}
        }
        rest = &rest[8 + chunk.len()..];
    }
    Ok((text.ok_or_else(|| Error::new("it has no JSON chunk"))?, binary))
}

pub(super) fn slice(bytes: &[u8], offset: usize, length: usize) -> Result<&[u8]> {
    bytes.get(offset..).and_then(|rest| rest.get(..length)).ok_or_else(|| {
        let total = bytes.len();
        Error::new(format_args!("it wants {length} bytes at offset {offset}, out of {total}"))
    })
}

/// What a URI stands for.
pub(super) enum Uri {
    Data(Vec<u8>),
    /// A path from the asset root.
    File(String),
}

impl Uri {
    pub fn parse(uri: &str, context: &Context) -> Result<Self> {
        let Some(data) = uri.strip_prefix("data:") else {
            let path = percent_decode_str(uri).decode_utf8_lossy();
            return resolve(context.path, &path).map(Self::File);
        };
        let (kind, data) =
            data.split_once(',').ok_or_else(|| Error::new("a data URI needs a comma"))?;
        context.charge(data.len(), 1)?;
        let data = Cow::from(percent_decode_str(data));
        if !kind.ends_with(";base64") {
            return Ok(Self::Data(data.into_owned()));
        }
        BASE64.decode(data).map(Self::Data).map_err(|cause| Error::new(cause).at("its data URI"))
    }
}

impl Buffer {
    /// Whether it holds only uncompressed copies, for readers that lack meshopt.
    pub fn is_spare(&self) -> bool {
        let meshopt = self.extensions.meshopt.as_ref();
        cfg!(feature = "meshopt") && meshopt.is_some_and(|meshopt| meshopt.fallback)
    }
}

/// Each buffer's bytes.
pub(super) fn load<'a>(
    document: &Document,
    mut binary: Option<&'a [u8]>,
    context: &Context,
) -> Result<Vec<Cow<'a, [u8]>>> {
    each(&document.buffers, "buffers", |buffer| {
        // Only the first buffer may be the GLB's own.
        let own = binary.take();
        if buffer.is_spare() {
            return Ok(Cow::default());
        }
        let bytes = match buffer.uri.as_ref().map(|uri| Uri::parse(uri, context)).transpose()? {
            Some(Uri::Data(bytes)) => Cow::Owned(bytes),
            Some(Uri::File(path)) => Cow::Owned(context.read(&path).map_err(|cause| {
                Error::new(format_args!("cannot read {path:?}: {}", describe(&cause)))
            })?),
            // A buffer that only compressed views refer to may have no bytes at all.
            None if own.is_none() => return Ok(Cow::default()),
            None => Cow::Borrowed(own.unwrap_or_default()),
        };
        let (claimed, real) = (buffer.byte_length, bytes.len());
        ensure!(claimed <= real, "it claims {claimed} bytes and has {real}; is it cut short?");
        Ok(bytes)
    })
}

/// Each buffer view's bytes, decompressed.
pub(super) struct Views<'a>(Vec<Cow<'a, [u8]>>);

impl<'a> Views<'a> {
    #[cfg_attr(not(feature = "meshopt"), allow(unused_variables))]
    pub fn new(document: &Document, buffers: &'a [Cow<[u8]>], context: &Context) -> Result<Self> {
        let part =
            |buffer, offset, length| slice(entry(buffers, buffer, "buffer")?, offset, length);
        let views = each(&document.buffer_views, "bufferViews", |view| {
            #[cfg(feature = "meshopt")]
            if let Some(packed) = &view.extensions.meshopt {
                let source = part(packed.buffer, packed.byte_offset, packed.byte_length)?;
                return unpack(packed, source, context).map(Cow::Owned);
            }
            part(view.buffer, view.byte_offset, view.byte_length).map(Cow::Borrowed)
        });
        views.map(Self)
    }

    pub fn get(&self, view: usize) -> Result<&[u8]> {
        Ok(entry(&self.0, view, "buffer view")?)
    }
}

#[cfg(feature = "meshopt")]
fn unpack(packed: &super::schema::Meshopt, source: &[u8], context: &Context) -> Result<Vec<u8>> {
    use meshoptimizer_rs::codec::{self, Filter, Mode};
    let (count, stride) = (packed.count, packed.byte_stride);
    context.charge(count, stride)?;
    let decode = || {
        let (mode, work) = (Mode::parse(&packed.mode)?, &mut Default::default());
        let filter = packed.filter.as_deref().unwrap_or("NONE");
        if mode != Mode::Attributes {
            let filter = Filter::parse(filter)?;
            return codec::decode_buffer_view(mode, filter, count, stride, source, work);
        }
        // The library's call for a whole view lacks what the KHR extension adds: a later stream, and a colour filter.
        let mut bytes = codec::decode_vertex_buffer(count, stride, source, work)?;
        let unfilter = match filter {
            "COLOR" => codec::decode_filter_color,
            other => match Filter::parse(other)? {
                Filter::Octahedral => codec::decode_filter_oct,
                Filter::Quaternion => codec::decode_filter_quat,
                Filter::Exponential => codec::decode_filter_exp,
                Filter::None => return Ok(bytes),
            },
        };
        unfilter(&mut bytes, count, stride, work).map(|()| bytes)
    };
    decode().map_err(|cause| Error::new(format_args!("its meshopt data is corrupt: {cause}")))
}
