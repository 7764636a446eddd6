//! Materials, and the pictures that they use. No other picture is decoded.

use super::{Gltf, buffers::Uri, each, finite, schema};
use crate::error::{Error, Place, Result, entry};
use crate::read::picture;
use crate::{AlphaMode, Material, Model, Texture, UvTransform, Wrap};
use std::collections::BTreeMap;
use tickwind_math::{Vec3, portable};

const NEAREST: u32 = 9728;
const CLAMP_TO_EDGE: u32 = 33071;
const MIRRORED_REPEAT: u32 = 33648;

pub(super) fn read(gltf: &Gltf, model: &mut Model) -> Result<()> {
    let mut reader = Materials { gltf, model, decoded: BTreeMap::new() };
    let materials = each(&gltf.document.materials, "materials", |source| {
        let basic = reader.material(source)?;
        let layered = reader.with_layers(basic, &source.extensions)?;
        match &source.extensions.glossy {
            Some(glossy) => reader.with_glossiness(layered, glossy),
            None => Ok(layered),
        }
    });
    model.materials = materials?;
    Ok(())
}

fn or_one(factor: Option<f32>) -> Result<f32> {
    finite([factor.unwrap_or(1.0)]).map(|[factor]| factor)
}

fn or_white(color: Option<[f32; 3]>) -> Result<Vec3> {
    finite(color.unwrap_or([1.0; 3])).map(Vec3::from)
}

struct Materials<'a> {
    gltf: &'a Gltf<'a>,
    model: &'a mut Model,
    /// From the file's index of an image to the model's.
    decoded: BTreeMap<usize, usize>,
}

impl Materials<'_> {
    fn material(&mut self, source: &schema::Material) -> Result<Material> {
        let pbr = &source.pbr_metallic_roughness;
        let glow = or_one(source.extensions.glow.emissive_strength)?;
        let alpha = match source.alpha_mode.as_deref() {
            None | Some("OPAQUE") => AlphaMode::Opaque,
            Some("MASK") => AlphaMode::Mask(or_one(source.alpha_cutoff.or(Some(0.5)))?),
            Some("BLEND") => AlphaMode::Blend,
            Some(other) => return Err(Error::new(format_args!("{other:?} is not an alphaMode"))),
        };
        let (normal, occlusion) =
            (source.normal_texture.as_ref(), source.occlusion_texture.as_ref());
        Ok(Material {
            name: source.name.clone().unwrap_or_default(),
            color: finite(pbr.base_color_factor.unwrap_or([1.0; 4]))?.into(),
            color_texture: self.texture(pbr.base_color_texture.as_ref())?,
            metallic: or_one(pbr.metallic_factor)?,
            roughness: or_one(pbr.roughness_factor)?,
            metallic_roughness_texture: self.texture(pbr.metallic_roughness_texture.as_ref())?,
            normal_texture: self.texture(normal)?,
            normal_scale: or_one(normal.and_then(|texture| texture.scale))?,
            occlusion_texture: self.texture(occlusion)?,
            occlusion_strength: or_one(occlusion.and_then(|texture| texture.strength))?,
            emissive: finite(source.emissive_factor.map(|channel| channel * glow))?.into(),
            emissive_texture: self.texture(source.emissive_texture.as_ref())?,
            alpha,
            double_sided: source.double_sided,
            unlit: source.extensions.unlit.is_some(),
            ..Material::default()
        })
    }

    /// Adds glass, varnish and sheen.
    fn with_layers(
        &mut self,
        basic: Material,
        more: &schema::MaterialExtensions,
    ) -> Result<Material> {
        let schema::MaterialExtensions { coat, sheen, specular, transmission, volume, .. } = more;
        let unread = [
            ("clear coat's roughness", coat.clearcoat_roughness_texture),
            ("sheen's roughness", sheen.sheen_roughness_texture),
            ("specular strength", specular.specular_texture.or(specular.specular_color_texture)),
            ("volume's thickness", volume.thickness_texture),
        ];
        for (subject, _) in unread.iter().filter(|(_, texture)| texture.is_some()) {
            self.gltf.context.warn(format_args!("a texture of a {subject} is left out"));
        }
        let [ior, thickness] =
            finite([more.refraction.ior.unwrap_or(1.5), volume.thickness_factor])?;
        let [clear_coat, clear_coat_roughness, sheen_roughness, passing] = finite([
            coat.clearcoat_factor,
            coat.clearcoat_roughness_factor,
            sheen.sheen_roughness_factor,
            transmission.transmission_factor,
        ])?;
        // An index of 0 stands for an infinite one, and gives a reflectance of 1 here too.
        let amplitude = (ior.abs() - 1.0) / (ior.abs() + 1.0);
        let tinted = or_white(specular.specular_color_factor)? * amplitude * amplitude;
        let per_metre = volume.attenuation_distance.map_or(0.0, |it| 1.0 / portable::max(it, 1e-4));
        let left = or_white(volume.attenuation_color)?;
        Ok(Material {
            reflectance: match (more.refraction.ior, specular.specular_color_factor) {
                (None, None) => basic.reflectance,
                _ => tinted.map(|part| portable::min(part, 1.0)),
            } * or_one(specular.specular_factor)?,
            transmission: passing,
            transmission_texture: self.texture(transmission.transmission_texture.as_deref())?,
            thickness,
            ior,
            attenuation: left.map(|part| portable::pow(part.clamp(0.0, 1.0), per_metre)),
            clear_coat,
            clear_coat_texture: self.texture(coat.clearcoat_texture.as_deref())?,
            clear_coat_roughness,
            clear_coat_normal_texture: self.texture(coat.clearcoat_normal_texture.as_deref())?,
            sheen: finite(sheen.sheen_color_factor)?.into(),
            sheen_texture: self.texture(sheen.sheen_color_texture.as_deref())?,
            sheen_roughness,
            ..basic
        })
    }

    /// The older workflow, which takes the place of metal and roughness.
    fn with_glossiness(&mut self, basic: Material, glossy: &schema::Glossy) -> Result<Material> {
        Ok(Material {
            color: finite(glossy.diffuse_factor.unwrap_or([1.0; 4]))?.into(),
            color_texture: self.texture(glossy.diffuse_texture.as_ref())?,
            metallic: 0.0,
            roughness: 1.0 - or_one(glossy.glossiness_factor)?,
            metallic_roughness_texture: None,
            reflectance: or_white(glossy.specular_factor)?,
            specular_glossiness_texture: self
                .texture(glossy.specular_glossiness_texture.as_ref())?,
            ..basic
        })
    }

    fn texture(&mut self, usage: Option<&schema::TextureUse>) -> Result<Option<Texture>> {
        let Some(usage) = usage else { return Ok(None) };
        let (document, context) = (self.gltf.document, self.gltf.context);
        let texture = entry(&document.textures, usage.index, "texture")?;
        let sampler = texture.sampler.map(|index| entry(&document.samplers, index, "sampler"));
        let sampler = sampler.transpose().at(format_args!("textures[{}]", usage.index))?;
        let transform = &usage.extensions.transform;
        let uv_set = transform.tex_coord.unwrap_or(usage.tex_coord);
        let [webp, ktx2] = [&texture.extensions.webp, &texture.extensions.ktx2].map(|it| it.source);
        let best = webp.filter(|_| cfg!(feature = "webp")).or(texture.source);
        let Some(image) = best.or(webp).or(ktx2).filter(|_| uv_set <= 1) else {
            let index = usage.index;
            context
                .warn(format_args!("textures[{index}] is left out: no picture, or a third UV set"));
            return Ok(None);
        };
        let wrap = |code| match code {
            CLAMP_TO_EDGE => Wrap::Clamp,
            MIRRORED_REPEAT => Wrap::Mirror,
            _ => Wrap::Repeat,
        };
        Ok(Some(Texture {
            image: self.image(image)?,
            second_uvs: uv_set == 1,
            transform: UvTransform {
                offset: finite(transform.offset)?.into(),
                rotation: finite([transform.rotation])?[0],
                scale: finite(transform.scale.unwrap_or([1.0; 2]))?.into(),
            },
            wrap: sampler
                .map(|sampler| [sampler.wrap_s, sampler.wrap_t])
                .unwrap_or_default()
                .map(wrap),
            nearest: sampler.is_some_and(|sampler| sampler.mag_filter == NEAREST),
        }))
    }

    fn image(&mut self, index: usize) -> Result<usize> {
        if !self.decoded.contains_key(&index) {
            let source = entry(&self.gltf.document.images, index, "image")?;
            let added = add_image(self.gltf, source, index, self.model);
            self.decoded.insert(index, added.at(format_args!("images[{index}]"))?);
        }
        Ok(self.decoded[&index])
    }
}

fn add_image(
    gltf: &Gltf,
    source: &schema::Image,
    index: usize,
    model: &mut Model,
) -> Result<usize> {
    let (context, name) = (gltf.context, source.name.clone().unwrap_or_else(|| index.to_string()));
    let uri = source.uri.as_ref().map(|uri| Uri::parse(uri, context)).transpose()?;
    match (uri, source.buffer_view) {
        (Some(Uri::Data(bytes)), _) => picture::add(model, &name, Some(&bytes), context),
        (Some(Uri::File(path)), _) => {
            let found = picture::find(&path, std::slice::from_ref(&path), context);
            picture::add(model, &path, found.as_ref().map(|it| &it.1[..]), context)
        }
        (None, Some(view)) => picture::add(model, &name, Some(gltf.views.get(view)?), context),
        (None, None) => Err(Error::new("it has neither a uri nor a bufferView")),
    }
}
