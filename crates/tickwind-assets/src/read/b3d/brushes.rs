//! TEXS and BRUS, to materials.

use super::chunk::Chunk;
use crate::error::Result;
use crate::files::guesses;
use crate::read::{context::Context, picture};
use crate::{AlphaMode, Material, Model, Texture, UvTransform, Wrap};
use std::collections::{BTreeMap, BTreeSet};
use tickwind_math::{Vec4, portable};

// A texture's flags.
const ALPHA: i32 = 2;
const BLACK_IS_CLEAR: i32 = 4;
const CLAMP_U: i32 = 16;
const CLAMP_V: i32 = 32;
const SECOND_UVS: i32 = 65536;

/// How a layer is laid over those before it: multiplied, and the product doubled.
const MULTIPLY_TWICE: i32 = 5;
/// What doubling in sRGB comes to in linear light.
const DOUBLED: f32 = 4.595;

// A brush's effects.
const FULL_BRIGHT: i32 = 1;
const VERTEX_COLORS: i32 = 2;
const BOTH_SIDES: i32 = 16;
const FORCE_ALPHA: i32 = 32;

/// Blitz3D's own limit.
const MAX_LAYERS: usize = 8;

#[derive(Default)]
pub(super) struct Brushes {
    layers: Vec<Layer>,
    brushes: Vec<Brush>,
}

struct Layer {
    file: String,
    flags: i32,
    blend: i32,
    transform: UvTransform,
}

struct Brush {
    material: Material,
    vertex_colors: bool,
    /// The layers that are kept: the colour texture, and the light map.
    layers: [Option<usize>; 2],
}

/// Blitz3D's colours are what the screen shows, that is sRGB.
pub(super) fn linear([red, green, blue, alpha]: [f32; 4]) -> Vec4 {
    let decode = |value: f32| match value.clamp(0.0, 1.0) {
        dark @ ..=0.04045 => dark / 12.92,
        value => portable::pow((value + 0.055) / 1.055, 2.4),
    };
    Vec4::new(decode(red), decode(green), decode(blue), alpha.clamp(0.0, 1.0))
}

impl Brushes {
    pub fn count(&self) -> usize {
        self.brushes.len()
    }

    pub fn shows_vertex_colors(&self, brush: Option<usize>) -> bool {
        brush.is_some_and(|brush| self.brushes[brush].vertex_colors)
    }

    pub fn read_textures(&mut self, chunk: &mut Chunk) -> Result<()> {
        while chunk.left() > 0 {
            let (file, flags, blend) = (chunk.text()?, chunk.int()?, chunk.int()?);
            let (offset, scale) = (chunk.floats()?.into(), chunk.floats()?.into());
            let transform = UvTransform { offset, scale, rotation: chunk.floats::<1>()?[0] };
            self.layers.push(Layer { file, flags, blend, transform });
        }
        Ok(())
    }

    pub fn read_brushes(&mut self, chunk: &mut Chunk, context: &Context) -> Result<()> {
        let layers_each = chunk.count("number of texture layers", MAX_LAYERS)?;
        while chunk.left() > 0 {
            context.charge(1, size_of::<Brush>())?;
            let (name, color, [shininess]) =
                (chunk.text()?, linear(chunk.floats()?), chunk.floats()?);
            let (_blend, effects) = (chunk.int()?, chunk.int()?);
            let mut layers = Vec::new();
            for _ in 0..layers_each {
                layers.extend(chunk.reference("texture", self.layers.len())?);
            }
            layers.retain(|&layer| !self.layers[layer].file.is_empty());
            // A layer on the second set of coordinates is a light map.
            let first_on =
                |set| layers.iter().copied().find(|&it| self.layers[it].flags & SECOND_UVS == set);
            let (layer, light_map) = (first_on(0), first_on(SECOND_UVS));
            if layers.len() > layer.iter().chain(&light_map).count() {
                context.warn(format_args!(
                    "brush {name:?} keeps one texture layer, and one light map"
                ));
            }
            let doubles =
                layer.iter().chain(&light_map).any(|&it| self.layers[it].blend == MULTIPLY_TWICE);
            let flags = layer.map_or(0, |layer| self.layers[layer].flags);
            let vertex_colors = effects & VERTEX_COLORS != 0;
            let alpha = if flags & BLACK_IS_CLEAR != 0 {
                AlphaMode::Mask(0.5)
            } else if color.w < 1.0 || flags & ALPHA != 0 || effects & FORCE_ALPHA != 0 {
                AlphaMode::Blend
            } else {
                AlphaMode::Opaque
            };
            let material = Material {
                name,
                // Vertex colours take the place of the brush's.
                color: if vertex_colors { Vec4::ONE.with_w(color.w) } else { color },
                roughness: 1.0 - shininess.clamp(0.0, 1.0),
                alpha,
                double_sided: effects & BOTH_SIDES != 0,
                unlit: effects & FULL_BRIGHT != 0,
                light_map_strength: if doubles { DOUBLED } else { 1.0 },
                ..Material::default()
            };
            self.brushes.push(Brush { material, vertex_colors, layers: [layer, light_map] });
        }
        Ok(())
    }

    pub fn references(&self, context: &Context) -> Vec<String> {
        let used: BTreeSet<_> =
            self.brushes.iter().flat_map(|brush| brush.layers).flatten().collect();
        used.into_iter().flat_map(|layer| guesses(context.path, &self.layers[layer].file)).collect()
    }

    pub fn assemble(self, model: &mut Model, context: &Context) -> Result<()> {
        let mut decoded = BTreeMap::new();
        for Brush { mut material, layers, .. } in self.brushes {
            let slots = [&mut material.color_texture, &mut material.light_map];
            for (slot, layer) in slots.into_iter().zip(layers) {
                let Some(layer) = layer.map(|layer| &self.layers[layer]) else { continue };
                let key = (&layer.file, layer.flags & BLACK_IS_CLEAR);
                let image = *decoded.entry(key).or_insert(model.images.len());
                if image == model.images.len() {
                    layer.add_image(model, context)?;
                }
                *slot = Some(layer.texture(image));
            }
            model.materials.push(material);
        }
        Ok(())
    }
}

impl Layer {
    fn add_image(&self, model: &mut Model, context: &Context) -> Result<()> {
        let found = picture::find(&self.file, &guesses(context.path, &self.file), context);
        let (name, file) = found.as_ref().map_or((&self.file, None), |it| (&it.0, Some(&it.1[..])));
        if self.flags & BLACK_IS_CLEAR == 0 {
            return picture::add(model, name, file, context).map(drop);
        }
        let mut image =
            file.map(|it| picture::decode_used(name, it, context)).transpose()?.flatten();
        let pixels = image.iter_mut().flat_map(|image| image.rgba.as_chunks_mut().0);
        pixels.filter(|pixel| matches!(pixel, [0, 0, 0, _])).for_each(|pixel| *pixel = [0; 4]);
        picture::or_placeholder(image, name, context).map(|image| model.images.push(image))
    }

    fn texture(&self, image: usize) -> Texture {
        let wrap = |flag| if self.flags & flag == 0 { Wrap::Repeat } else { Wrap::Clamp };
        Texture {
            image,
            second_uvs: self.flags & SECOND_UVS != 0,
            transform: self.transform,
            wrap: [CLAMP_U, CLAMP_V].map(wrap),
            nearest: false,
        }
    }
}
