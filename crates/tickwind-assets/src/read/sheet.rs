//! The JSON that TexturePacker and Aseprite write, in hash and in array form, and Phaser's atlases.

use super::{context::Context, json, picture};
use crate::error::{Error, Place, Result, ensure};
use crate::files::guesses;
use crate::sheet::DEFAULT_FRAME_SECONDS;
use crate::{Image, SpriteFrame, SpriteSheet};
use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, SeqAccess, Visitor};
use std::{collections::BTreeMap, fmt, mem::take};
use tickwind_math::{Vec2, glam::UVec2};

/// Longer than anyone shows a frame, and short enough that a clip's length stays finite.
const MAX_MILLISECONDS: f32 = 1e9;

#[derive(Deserialize)]
struct Document {
    #[serde(default, deserialize_with = "list_or_map")]
    frames: Vec<Frame>,
    /// Phaser's form, in place of `frames`.
    #[serde(default)]
    textures: Vec<Page>,
    #[serde(default)]
    animations: BTreeMap<String, Vec<String>>,
    #[serde(default)]
    meta: Meta,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Meta {
    image: Option<String>,
    size: Option<Area>,
    /// A number, or one in a string.
    scale: Option<serde_json::Value>,
    frame_tags: Vec<Tag>,
}

/// One picture, and the frames that are in it.
#[derive(Deserialize)]
struct Page {
    image: Option<String>,
    size: Option<Area>,
    scale: Option<serde_json::Value>,
    #[serde(deserialize_with = "list_or_map")]
    frames: Vec<Frame>,
}

impl Document {
    fn take_pages(&mut self) -> Vec<Page> {
        if !self.textures.is_empty() {
            return take(&mut self.textures);
        }
        let Meta { image, size, scale, .. } = &mut self.meta;
        vec![Page {
            image: take(image),
            size: *size,
            scale: take(scale),
            frames: take(&mut self.frames),
        }]
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Frame {
    #[serde(default)]
    filename: String,
    frame: Area,
    #[serde(default)]
    rotated: bool,
    sprite_source_size: Option<Area>,
    source_size: Option<Area>,
    pivot: Option<Point>,
    anchor: Option<Point>,
    /// Milliseconds.
    duration: Option<f32>,
}

#[derive(Clone, Copy, Deserialize)]
struct Area {
    #[serde(default)]
    x: u32,
    #[serde(default)]
    y: u32,
    w: u32,
    h: u32,
}

#[derive(Clone, Copy, Deserialize)]
struct Point {
    x: f32,
    y: f32,
}

#[derive(Deserialize)]
struct Tag {
    name: String,
    from: usize,
    to: usize,
    direction: Option<String>,
    /// Aseprite writes the number as a string.
    repeat: Option<serde_json::Value>,
}

impl Area {
    fn corner(self) -> UVec2 {
        UVec2::new(self.x, self.y)
    }

    fn size(self) -> UVec2 {
        UVec2::new(self.w, self.h)
    }
}

/// Tags count frames in file order, which a map type would lose.
fn list_or_map<'de, D: Deserializer<'de>>(source: D) -> Result<Vec<Frame>, D::Error> {
    struct Frames;
    impl<'de> Visitor<'de> for Frames {
        type Value = Vec<Frame>;

        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            f.write_str("a list or a map of frames")
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self::Value, A::Error> {
            std::iter::from_fn(|| list.next_element().transpose()).collect()
        }

        fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
            let entries = std::iter::from_fn(|| map.next_entry().transpose());
            entries
                .map(|entry| entry.map(|(filename, frame)| Frame { filename, ..frame }))
                .collect()
        }
    }
    source.deserialize_any(Frames)
}

/// The picture's name. A file that gives none has a PNG of its own name beside it.
fn picture_name(page: &Page, context: &Context) -> String {
    let own = context.path.rsplit('/').next().unwrap_or_default();
    let beside = || format!("{}.png", own.rsplit_once('.').map_or(own, |(stem, _)| stem));
    page.image.clone().unwrap_or_else(beside)
}

pub(super) fn references(bytes: &[u8], context: &Context) -> Result<Vec<String>> {
    let pages = json::parse::<Document>(&json::text(bytes))?.take_pages();
    Ok(pages.iter().flat_map(|page| guesses(context.path, &picture_name(page, context))).collect())
}

fn read_page(page: Page, context: &Context) -> Result<SpriteSheet> {
    let name = picture_name(&page, context);
    let image = picture::find(&name, &guesses(context.path, &name), context);
    let image = image.map(|(path, bytes)| picture::decode_used(&path, &bytes, context));
    let image = image.transpose()?.flatten();

    let frames = page.frames.into_iter().enumerate();
    let frames = frames.map(|(index, source)| frame(source).at(format_args!("frames[{index}]")));
    let frames = frames.collect::<Result<Vec<_>>>()?;
    let far_corner = |frame: &SpriteFrame| frame.corner.saturating_add(frame.packed_size());
    let size = image.as_ref().map(|image| UVec2::new(image.width, image.height));
    let size = size.or(page.size.map(Area::size));
    let size = size.unwrap_or_else(|| frames.iter().map(far_corner).fold(UVec2::ONE, UVec2::max));
    for frame in &frames {
        let (name, far) = (&frame.name, far_corner(frame));
        ensure!(far.cmple(size).all(), "frame {name:?} reaches {far}, in a picture of {size}");
    }
    let text = page.scale.as_ref().map_or("1".into(), plain_text);
    let scale = text.parse().ok().filter(|scale| (0.001..=1000.0).contains(scale));
    let scale = scale.ok_or_else(|| Error::new(format_args!("{text:?} is not a scale")))?;
    let image = picture::or_placeholder(image, &name, context)?;
    Ok(SpriteSheet { image, size: size.max(UVec2::ONE), scale, frames, ..Default::default() })
}

/// Lays several pages one below the other, with a clear row between them.
fn stack(mut pages: Vec<SpriteSheet>, context: &Context) -> Result<SpriteSheet> {
    if pages.len() == 1 {
        return Ok(pages.remove(0));
    }
    let width = pages.iter().map(|page| page.size.x).max().unwrap_or(1);
    let height =
        pages.iter().fold(0_u32, |sum, page| sum.saturating_add(page.size.y).saturating_add(1));
    let blank =
        picture::admit(width, height - 1, context).at("its pictures, one below the other")?;
    let rgba = vec![0; blank.width as usize * blank.height as usize * 4];
    let (size, image) = (UVec2::new(blank.width, blank.height), Image { rgba, ..blank });
    let mut whole = SpriteSheet { image, size, scale: pages[0].scale, ..Default::default() };
    let mut top = 0;
    for SpriteSheet { image, size, frames, .. } in pages {
        let (from, to) = (image.rgba.as_chunks::<4>().0, whole.image.rgba.as_chunks_mut().0);
        // A placeholder is smaller than its page, and is repeated over it.
        for (x, y) in (0..size.y).flat_map(|y| (0..size.x).map(move |x| (x, y))) {
            to[((top + y) * width + x) as usize] =
                from[(y % image.height * image.width + x % image.width) as usize];
        }
        let lowered = |it: SpriteFrame| SpriteFrame { corner: it.corner + UVec2::Y * top, ..it };
        whole.frames.extend(frames.into_iter().map(lowered));
        top += size.y + 1;
    }
    Ok(whole)
}

/// A number as it is written, whether or not that is in quotes.
fn plain_text(value: &serde_json::Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

pub(super) fn read(bytes: &[u8], context: &Context) -> Result<SpriteSheet> {
    let mut document: Document = json::parse(&json::text(bytes))?;
    let (pages, Document { animations, meta, .. }) = (document.take_pages(), document);
    ensure!(pages.iter().any(|page| !page.frames.is_empty()), "it has no frames");
    let pages = pages.into_iter().map(|page| read_page(page, context));
    let mut sheet = stack(pages.collect::<Result<_>>()?, context)?;
    if !meta.frame_tags.is_empty() && !is_in_counting_order(&sheet.frames) {
        context.warn("tags count frames in file order, which is not that of their numbers");
    }
    for tag in &meta.frame_tags {
        let frames =
            tag_frames(tag, sheet.frames.len(), context).at(format_args!("tag {:?}", tag.name))?;
        let clip = sheet.add_clip(&tag.name, frames)?;
        let clip = &mut sheet.clips[clip.index()];
        (clip.tagged, clip.stops_after) =
            (true, stops_after(tag, context).at(format_args!("tag {:?}", tag.name))?);
    }
    add_animations(&mut sheet, &animations)?;
    Ok(SpriteSheet { warnings: context.take_warnings(), ..sheet })
}

fn frame(source: Frame) -> Result<SpriteFrame> {
    let milliseconds = source.duration.unwrap_or(DEFAULT_FRAME_SECONDS * 1000.0);
    ensure!((0.0..=MAX_MILLISECONDS).contains(&milliseconds), "it lasts {milliseconds} ms");
    let pivot = source.pivot.or(source.anchor).map_or(Vec2::splat(0.5), |at| Vec2::new(at.x, at.y));
    ensure!(pivot.is_finite(), "its pivot is too large");
    Ok(SpriteFrame {
        name: source.filename,
        corner: source.frame.corner(),
        size: source.frame.size(),
        rotated: source.rotated,
        full_size: source.source_size.unwrap_or(source.frame).size(),
        offset: source.sprite_source_size.map_or(UVec2::ZERO, Area::corner),
        pivot,
        seconds: milliseconds / 1000.0,
    })
}

/// A tool that sorts a file's keys puts `walk 10` before `walk 2`.
fn is_in_counting_order(frames: &[SpriteFrame]) -> bool {
    fn numbered(name: &str) -> Option<(&str, u32)> {
        let name = name.trim_end_matches(|letter: char| !letter.is_ascii_digit());
        let stem = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
        Some((stem, name[stem.len()..].parse().ok()?))
    }
    frames.windows(2).all(|pair| {
        let neighbours = numbered(&pair[0].name).zip(numbered(&pair[1].name));
        neighbours.is_none_or(|(a, b)| a.0 != b.0 || a.1 <= b.1)
    })
}

/// One cycle. A ping-pong shows its two end frames once each.
fn tag_frames(tag: &Tag, count: usize, context: &Context) -> Result<Vec<usize>> {
    let Tag { from, to, .. } = *tag;
    ensure!(from <= to && to < count, "it runs from frame {from} to {to}, of {count}");
    context.charge(to - from + 1, 2 * size_of::<usize>())?;
    let (whole, inner) = (from..=to, from + 1..to);
    Ok(match tag.direction.as_deref().unwrap_or("forward") {
        "forward" => whole.collect(),
        "reverse" => whole.rev().collect(),
        "pingpong" => whole.chain(inner.rev()).collect(),
        "pingpong_reverse" => whole.rev().chain(inner).collect(),
        other => return Err(Error::new(format_args!("{other:?} is not a direction"))),
    })
}

/// Each way of a ping-pong counts as one repeat, as it does in Aseprite. 0 is for ever.
fn stops_after(tag: &Tag, context: &Context) -> Result<Option<usize>> {
    let Some(value) = &tag.repeat else { return Ok(None) };
    let text = plain_text(value);
    let repeats: u16 = text
        .parse()
        .map_err(|_| Error::new(format_args!("{text:?} is not a repeat count from 0 to 65,535")))?;
    let bounces = tag.direction.as_deref().is_some_and(|way| way.starts_with("pingpong"));
    let shared = usize::from(bounces && tag.from < tag.to);
    let frames = usize::from(repeats).saturating_mul(tag.to - tag.from + 1 - shared);
    context.charge(frames, size_of::<usize>())?;
    Ok((repeats > 0).then_some(frames + shared))
}

/// Lists of frames by name. In a set of sheets they may name frames of the others, and are then
/// left out.
fn add_animations(
    sheet: &mut SpriteSheet,
    animations: &BTreeMap<String, Vec<String>>,
) -> Result<()> {
    let named = sheet.frames.iter().enumerate().rev();
    let places: BTreeMap<_, _> = named.map(|(index, frame)| (frame.name.clone(), index)).collect();
    for (name, frames) in animations.iter().filter(|(_, frames)| !frames.is_empty()) {
        let frames: Option<Vec<_>> =
            frames.iter().map(|frame| places.get(frame).copied()).collect();
        frames.map(|frames| sheet.add_clip(name, frames)).transpose()?;
    }
    Ok(())
}
