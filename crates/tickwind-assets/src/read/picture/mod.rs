//! Pictures: telling their formats apart, and doing without one that cannot be had.

mod decoders;

use super::context::{Context, describe};
use crate::error::{Error, Place, Result, ensure};
use crate::{Image, Model};

type Decoder = fn(&[u8], &Context) -> Result<Image>;

/// The name of a cargo feature, and its decoder if this build has it.
macro_rules! optional {
    ($feature:literal, $decoder:ident) => {{
        #[cfg(feature = $feature)]
        let decoder: Option<Decoder> = Some(decoders::$decoder);
        #[cfg(not(feature = $feature))]
        let decoder = None;
        ($feature, decoder)
    }};
}

fn format(bytes: &[u8]) -> Option<(&'static str, Option<Decoder>)> {
    Some(match bytes {
        [0x89, b'P', b'N', b'G', ..] => ("png", Some(decoders::png)),
        [0xff, 0xd8, 0xff, ..] => optional!("jpeg", jpeg),
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => optional!("webp", webp),
        [0xab, b'K', b'T', b'X', b' ', b'2', b'0', ..] => optional!("ktx2", ktx2),
        [b'B', b'M', _, _, _, _, _, _, _, _, _, _, _, _, 12..=255, 0, 0, 0, ..] => {
            optional!("bmp", bmp)
        }
        // TGA has no signature. These are its flag for a palette, its type and its bits a pixel.
        [_, 0 | 1, 1..=3 | 9..=11, rest @ ..] if matches!(rest.get(13), Some(8 | 16 | 24 | 32)) => {
            optional!("tga", tga)
        }
        _ => return None,
    })
}

pub(super) fn is_known(bytes: &[u8]) -> bool {
    format(bytes).is_some()
}

fn decoder(bytes: &[u8]) -> Result<Decoder> {
    let unknown = || Error::new("it is not PNG, JPEG, WebP, KTX2, BMP or TGA");
    let (feature, decoder) = format(bytes).ok_or_else(unknown)?;
    decoder.ok_or_else(|| Error::new(format_args!("this build lacks the `{feature}` feature")))
}

pub(super) fn decode(name: &str, bytes: &[u8], context: &Context) -> Result<Image> {
    Ok(Image { name: name.to_owned(), ..decoder(bytes)?(bytes, context)? })
}

/// A picture that another file uses. A broken one is an error; one in a format that cannot be
/// decoded here is a warning and `None`.
pub(super) fn decode_used(name: &str, bytes: &[u8], context: &Context) -> Result<Option<Image>> {
    match decoder(bytes) {
        Ok(_) => decode(name, bytes, context).map(Some).at(format_args!("picture {name:?}")),
        Err(cause) => {
            context.warn(format_args!("picture {name:?} is a placeholder: {cause}"));
            Ok(None)
        }
    }
}

/// The first of `paths` that can be read, and its bytes. If none can, that is a warning.
pub(super) fn find(name: &str, paths: &[String], context: &Context) -> Option<(String, Vec<u8>)> {
    let mut cause = "it is not the name of a file".to_owned();
    for path in paths {
        match context.read(path) {
            Ok(bytes) => return Some((path.clone(), bytes)),
            Err(error) => cause = describe(&error),
        }
    }
    context.warn(format_args!("picture {name:?} is a placeholder: {cause}"));
    None
}

/// Adds the picture in `file`, or a placeholder, to the images of `model`, and gives its index.
pub(super) fn add(
    model: &mut Model,
    name: &str,
    file: Option<&[u8]>,
    context: &Context,
) -> Result<usize> {
    let (index, read) = (model.images.len(), |bytes| decode_used(name, bytes, context));
    let image = match file {
        Some(bytes) if !context.limits.decodes_pictures => {
            let checked = context.briefly(|| read(bytes))?;
            checked
                .inspect(|_| _ = model.picture_files.insert(index, bytes.into()))
                .map(Image::without_pixels)
        }
        file => file.map(read).transpose()?.flatten(),
    };
    model.images.push(or_placeholder(image, name, context)?);
    Ok(index)
}

pub(super) fn or_placeholder(image: Option<Image>, name: &str, context: &Context) -> Result<Image> {
    let Some(image) = image else {
        let placeholder = Image { name: name.to_owned(), ..Image::placeholder() };
        return context.charge(placeholder.rgba.len(), 1).map(|()| placeholder);
    };
    Ok(image)
}

/// An image of that size with no pixels yet, if the limits allow it.
pub(super) fn admit(width: u32, height: u32, context: &Context) -> Result<Image> {
    let side = context.limits.image_side;
    ensure!(
        (1..=side).contains(&width) && (1..=side).contains(&height),
        "it is {width}×{height} pixels, and a side must be 1 to {side} (`Limits::image_side`)"
    );
    context.charge(width as usize, (height as usize).saturating_mul(4))?;
    Ok(Image { width, height, ..Image::default() })
}
