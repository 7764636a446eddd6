//! Each format's library, and what it takes to get RGBA from it.

use super::admit;
use crate::Image;
use crate::error::{Error, Result, ensure};
use crate::read::context::Context;
use std::io::Cursor;

/// Fills in an image from pixels of one to four bytes: grey, grey with alpha, RGB or RGBA.
fn fill(mut image: Image, pixels: Vec<u8>) -> Result<Image> {
    let count = image.width as usize * image.height as usize;
    let channels = pixels.len() / count;
    ensure!((1..=4).contains(&channels) && pixels.len() == channels * count, "its pixels are cut");
    if channels == 4 {
        return Ok(Image { rgba: pixels, ..image });
    }
    image.rgba = vec![u8::MAX; count * 4];
    for (to, from) in image.rgba.as_chunks_mut().0.iter_mut().zip(pixels.chunks(channels)) {
        match *from {
            [grey] => *to = [grey, grey, grey, u8::MAX],
            [grey, alpha] => *to = [grey, grey, grey, alpha],
            _ => to[..3].copy_from_slice(from),
        }
    }
    Ok(image)
}

fn broken(cause: impl std::fmt::Display) -> Error {
    Error::new(format_args!("it is cut or corrupt: {}", cause.to_string().trim()))
}

pub(super) fn png(bytes: &[u8], context: &Context) -> Result<Image> {
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let (width, height) = decoder.read_header_info().map_err(broken)?.size();
    let image = admit(width, height, context)?;
    let mut reader = decoder.read_info().map_err(broken)?;
    let mut pixels = vec![0; reader.output_buffer_size().unwrap_or_default()];
    reader.next_frame(&mut pixels).map_err(broken)?;
    fill(image, pixels)
}

#[cfg(feature = "jpeg")]
pub(super) fn jpeg(bytes: &[u8], context: &Context) -> Result<Image> {
    use zune_jpeg::zune_core::{bytestream::ZCursor, options::DecoderOptions};
    const START_OF_SCAN: u8 = 0xda;
    const END_OF_IMAGE: u8 = 0xd9;
    let decoder = |strict| {
        let options = DecoderOptions::default().set_strict_mode(strict);
        let options = options.set_max_width(usize::MAX).set_max_height(usize::MAX);
        zune_jpeg::JpegDecoder::new_with_options(ZCursor::new(bytes), options)
    };
    let mut lenient = decoder(false);
    lenient.decode_headers().map_err(broken)?;
    let (width, height) = lenient.dimensions().unwrap_or_default();
    let image = admit(width as u32, height as u32, context)?;
    // The decoder would paint the missing part of a cut file grey.
    let last = |marker: u8| bytes.windows(2).rposition(|pair| pair == [0xff, marker]);
    let pixels = decoder(true).decode().or_else(|flaw| {
        ensure!(last(END_OF_IMAGE) > last(START_OF_SCAN), "it is cut short");
        // Every viewer shows a file with small flaws, so its artist has never noticed them.
        context.warn(format_args!("a JPEG is shown despite a flaw: {}", flaw.to_string().trim()));
        lenient.decode().map_err(broken)
    })?;
    fill(image, pixels)
}

#[cfg(feature = "webp")]
pub(super) fn webp(bytes: &[u8], context: &Context) -> Result<Image> {
    let mut decoder = image_webp::WebPDecoder::new(Cursor::new(bytes)).map_err(broken)?;
    let (width, height) = decoder.dimensions();
    let image = admit(width, height, context)?;
    decoder.set_memory_limit(context.bytes_left().try_into().unwrap_or(usize::MAX));
    let mut pixels = vec![0; decoder.output_buffer_size().unwrap_or_default()];
    decoder.read_image(&mut pixels).map_err(broken)?;
    fill(image, pixels)
}

/// The largest level of a Basis Universal texture, in either of its codecs.
#[cfg(feature = "ktx2")]
pub(super) fn ktx2(bytes: &[u8], context: &Context) -> Result<Image> {
    use basisu::{DecodeFlags, TargetFormat, Transcoder};
    let refused =
        |cause| Error::new(format_args!("it is corrupt, or is not ETC1S or UASTC: {cause:?}"));
    let texture = Transcoder::new(bytes).map_err(refused)?;
    let (width, height) = texture.base_dimensions();
    let image = admit(width, height, context)?;
    fill(image, texture.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE).map_err(refused)?)
}

#[cfg(feature = "bmp")]
pub(super) fn bmp(bytes: &[u8], context: &Context) -> Result<Image> {
    use zune_bmp::zune_core::bytestream::ZCursor;
    let refused = |cause| broken(format_args!("{cause:?}"));
    // The decoder reads this far for masks that a file need not have, which is past the end of one with a pixel or two.
    const HEADER: usize = 66;
    let padded = [bytes, &[0; HEADER][bytes.len().min(HEADER)..]].concat();
    let mut decoder = zune_bmp::BmpDecoder::new(ZCursor::new(&padded));
    decoder.decode_headers().map_err(refused)?;
    let (width, height) = decoder.dimensions().unwrap_or_default();
    let image = admit(width as u32, height as u32, context)?;
    fill(image, decoder.decode().map_err(refused)?).map(opaque_if_all_clear)
}

#[cfg(feature = "tga")]
pub(super) fn tga(bytes: &[u8], context: &Context) -> Result<Image> {
    use tinytga::{Bpp, DataType, RawTga};
    let file = RawTga::from_slice(bytes).map_err(|cause| broken(format_args!("{cause:?}")))?;
    let mut image = admit(file.size().width, file.size().height, context)?;
    image.rgba = vec![0; image.width as usize * image.height as usize * 4];
    let palette = file.color_map().filter(|_| file.data_type() == DataType::ColorMapped);
    for pixel in file.pixels() {
        let bits = palette.map_or(Some(pixel.color), |it| it.get_raw(pixel.color as usize));
        let bits = bits.ok_or_else(|| broken("a colour is not in its palette"))?;
        let [blue, green, red, alpha] = bits.to_le_bytes();
        let five = |at: u32| (bits >> at & 31) * 255 / 31;
        let color = match (file.data_type(), file.color_bpp()) {
            (_, Bpp::Bits8) => [blue, blue, blue, u8::MAX],
            (DataType::BlackAndWhite, _) => [blue, blue, blue, green],
            (_, Bpp::Bits16) => [five(10), five(5), five(0), 255].map(|part| part as u8),
            (_, Bpp::Bits24) => [red, green, blue, u8::MAX],
            _ => [red, green, blue, alpha],
        };
        let at = pixel.position.y as usize * image.width as usize + pixel.position.x as usize;
        image.rgba.as_chunks_mut().0[at] = color;
    }
    Ok(opaque_if_all_clear(image))
}

/// Older programs write a fourth byte of zero, and mean nothing by it.
#[cfg(any(feature = "bmp", feature = "tga"))]
fn opaque_if_all_clear(mut image: Image) -> Image {
    let pixels = image.rgba.as_chunks_mut::<4>().0;
    if pixels.iter().all(|pixel| pixel[3] == 0) {
        pixels.iter_mut().for_each(|pixel| pixel[3] = u8::MAX);
    }
    image
}
