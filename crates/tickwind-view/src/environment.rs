//! A picture of all that is far away, which lights the world and can be its sky.

use crate::Color;
use std::f32::consts::{PI, TAU};
use std::sync::Arc;
use tickwind_assets::Image;
use tickwind_math::{Vec2, Vec3, vec2, vec3};

/// The width of the sharpest level, at most.
const WIDEST: u32 = 4096;
/// The width of each of the three most blurred levels, and the power of the cosine that blurs it. The last is
/// the light that a matt surface gets.
const LOBES: [(u32, i32); 3] = [(64, 200), (32, 20), (16, 1)];

/// An environment map. Making one takes tens of milliseconds, so keep it; a clone costs nothing.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Environment {
    /// Scales its light. 1 unless set.
    pub strength: f32,
    /// How far it is turned about Y, in radians.
    pub yaw: f32,
    /// Whether it is also drawn behind everything, as a sky box. True unless set.
    pub is_sky: bool,
    levels: Arc<[(u32, Vec<u32>)]>,
    averages: [Vec3; 3],
}

/// Light by longitude and latitude. It is twice as wide as it is high, with −Z in its middle and +Y at its top.
struct Panorama {
    width: u32,
    texels: Vec<Vec3>,
}

impl Environment {
    /// From the bytes of a panorama of 360° by 180°: a Radiance `.hdr` file, or any picture.
    ///
    /// # Errors
    /// They are neither, or are broken.
    pub fn file(bytes: &[u8]) -> Result<Self, String> {
        if !bytes.starts_with(b"#?") {
            return Image::from_bytes("the panorama", bytes)
                .map(|it| Self::panorama(&it))
                .map_err(|it| it.to_string());
        }
        let broken =
            |cause| format!("the panorama is cut or corrupt: {}", format!("{cause:?}").trim());
        let mut decoder =
            zune_hdr::HdrDecoder::new(zune_hdr::zune_core::bytestream::ZCursor::new(bytes));
        decoder.decode_headers().map_err(broken)?;
        let (width, height) = decoder.dimensions().unwrap_or_default();
        // No run holds more than 127 pixels in 8 bytes.
        if !(1..=bytes.len() * 16).contains(&width.saturating_mul(height)) {
            return Err(format!(
                "the panorama claims {width}×{height} pixels, in {} bytes",
                bytes.len()
            ));
        }
        let light = decoder.decode().map_err(broken)?;
        let texel = |at: usize| Vec3::from_slice(&light[3 * at..]);
        Ok(Self::from_fn(width as u32, |way| {
            sample([width as u32, height as u32], place_of(way), texel)
        }))
    }

    /// From a picture of 360° by 180°.
    pub fn panorama(image: &Image) -> Self {
        let light = light_of(image);
        Self::from_fn(image.width, |way| sample([image.width, image.height], place_of(way), &light))
    }

    /// From the faces of a sky box, in the usual order: +X, −X, +Y, −Y, +Z, −Z. As in three.js and OpenGL, they
    /// are named for a left-handed frame, so the first lies towards −X.
    pub fn cube(faces: [&Image; 6]) -> Self {
        let lights = faces.map(light_of);
        Self::from_fn(faces[0].width.saturating_mul(4), |Vec3 { x, y, z }| {
            let (x, axis) = (-x, vec3(x, y, z).abs().max_position());
            let (along, across) = [
                (x, vec2(-z * x.signum(), -y)),
                (y, vec2(x, z * y.signum())),
                (z, vec2(x * z.signum(), -y)),
            ][axis];
            let face = 2 * axis + usize::from(along < 0.0);
            sample(
                [faces[face].width, faces[face].height],
                across / along.abs() / 2.0 + 0.5,
                &lights[face],
            )
        })
    }

    /// From the linear light that comes from each direction, looked at about `width` times round the horizon.
    pub fn from_fn(width: u32, light: impl Fn(Vec3) -> Vec3) -> Self {
        let width = width.clamp(2 * LOBES[0].0, WIDEST).next_power_of_two();
        let mut chain =
            vec![Panorama::new(width, |_, way| light(way).max(Vec3::ZERO).min(Vec3::splat(6e4)))];
        while let Some(last) = chain.last().filter(|last| last.width > LOBES[0].0) {
            chain.push(last.halved());
        }
        let coarse = chain.pop().expect("it has been halved at least once");
        chain.extend(LOBES.map(|(width, power)| coarse.blurred(width, power)));
        let matt = &chain[chain.len() - 1];
        let [top, middle, bottom] = [0, matt.width / 4 - 1, matt.width / 2 - 1].map(|row| {
            matt.texels[(row * matt.width) as usize..][..matt.width as usize].iter().sum::<Vec3>()
                / matt.width as f32
        });
        let levels = chain.iter().map(|level| {
            (level.width, level.texels.iter().copied().map(shared_exponent).collect())
        });
        Self {
            strength: 1.0,
            yaw: 0.0,
            is_sky: true,
            levels: levels.collect(),
            averages: [top, middle, bottom],
        }
    }

    /// For a renderer: each level's width, and its texels as RGB9E5. The sharpest is first, each is half as wide as the one
    /// before, and the last is the light that a matt surface gets.
    pub fn levels(&self) -> &Arc<[(u32, Vec<u32>)]> {
        &self.levels
    }

    /// The mean light on a matt surface that faces up, on one that faces sideways, and on one that faces down.
    pub fn averages(&self) -> [Vec3; 3] {
        self.averages.map(|light| light * self.strength)
    }
}

impl Panorama {
    fn new(width: u32, light: impl Fn([u32; 2], Vec3) -> Vec3) -> Self {
        let places = (0..width / 2).flat_map(|y| (0..width).map(move |x| [x, y]));
        Self {
            width,
            texels: places.map(|place| light(place, direction_of(place, width))).collect(),
        }
    }

    fn halved(&self) -> Self {
        let texel = |x: u32, y: u32| self.texels[(y * self.width + x) as usize];
        Self::new(self.width / 2, |[x, y], _| {
            (0..4).map(|at| texel(2 * x + at % 2, 2 * y + at / 2)).sum::<Vec3>() / 4.0
        })
    }

    fn blurred(&self, width: u32, power: i32) -> Self {
        let ways = Self::new(self.width, |_, way| way).texels;
        Self::new(width, |_, axis| {
            // A texel covers less of the sphere the nearer it is to a pole.
            let weights =
                ways.iter().map(|way| way.dot(axis).max(0.0).powi(power) * way.x.hypot(way.z));
            let total = weights
                .zip(&self.texels)
                .map(|(weight, light)| (*light * weight).extend(weight))
                .sum::<tickwind_math::Vec4>();
            total.truncate() / total.w
        })
    }
}

fn direction_of([x, y]: [u32; 2], width: u32) -> Vec3 {
    let [(east, north), (level, up)] =
        [x, y].map(|at| ((at as f32 + 0.5) / width as f32 * TAU).sin_cos());
    vec3(-east * level, up, north * level)
}

/// The inverse, from (0, 0) at the top left to (1, 1).
fn place_of(way: Vec3) -> Vec2 {
    vec2(way.x.atan2(-way.z) / TAU + 0.5, way.y.clamp(-1.0, 1.0).acos() / PI)
}

fn light_of(image: &Image) -> impl Fn(usize) -> Vec3 {
    let linear: [f32; 256] =
        std::array::from_fn(|byte| Color::from_bytes([byte as u8; 4]).to_linear().x);
    move |at| {
        image
            .rgba
            .as_chunks()
            .0
            .get(at)
            .map_or(Vec3::ZERO, |&[r, g, b, _]| [r, g, b].map(|it| linear[usize::from(it)]).into())
    }
}

fn sample([width, height]: [u32; 2], place: Vec2, texel: impl Fn(usize) -> Vec3) -> Vec3 {
    let last = vec2(width.max(1) as f32, height.max(1) as f32) - 1.0;
    let at = (place * (last + 1.0) - 0.5).clamp(Vec2::ZERO, last);
    let get = |step: Vec2| (at.floor() + step).min(last).to_array().map(|it| it as usize);
    let [a, b, c, d] = [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE]
        .map(get)
        .map(|[x, y]| texel(y * width as usize + x));
    a.lerp(b, at.x.fract()).lerp(c.lerp(d, at.x.fract()), at.y.fract())
}

/// Nine bits of each channel, below five of an exponent that they share.
fn shared_exponent(light: Vec3) -> u32 {
    let exponent = ((light.max_element() * 1.002).max(1e-9).log2().floor() + 16.0).clamp(0.0, 31.0);
    let [r, g, b] =
        (light / (exponent - 24.0).exp2()).round().to_array().map(|part| (part as u32).min(511));
    r | g << 9 | b << 18 | (exponent as u32) << 27
}
