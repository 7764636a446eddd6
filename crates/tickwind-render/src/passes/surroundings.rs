//! The pictures that every lit pixel may read: the environment map, and the atlas of decals.

use crate::gpu::{Gpu, TextureShape, color_pass, view_of};
use crate::targets::COLOR;
use crate::textures::{Usage, level_of};
use std::sync::Arc;
use tickwind_math::{Vec3, vec3};
use tickwind_view::{Environment, Picture};

const ATLAS_SIDE: u32 = 2048;
/// How many cells it has along a side: the fewest that hold every picture.
const GRIDS: [usize; 3] = [4, 8, 16];

#[derive(Default)]
pub(crate) struct EnvironmentMap {
    /// With the levels that it was made from.
    held: Option<(Environment, wgpu::TextureView)>,
}

impl EnvironmentMap {
    pub fn upload(&mut self, gpu: &Gpu, wanted: Option<&Environment>) -> Option<wgpu::TextureView> {
        self.held
            .take_if(|held| wanted.is_none_or(|it| !Arc::ptr_eq(it.levels(), held.0.levels())));
        let wanted = wanted?;
        let upload = || {
            let levels: Vec<_> =
                wanted.levels().iter().filter(|level| level.0 <= gpu.texture_limit()).collect();
            let shape = TextureShape::uploaded(
                "environment",
                [levels[0].0, levels[0].0 / 2],
                wgpu::TextureFormat::Rgb9e5Ufloat,
            );
            let texture = gpu.texture(TextureShape { levels: levels.len() as u32, ..shape });
            for (mip, (width, texels)) in (0..).zip(levels) {
                gpu.write_texels(
                    &texture,
                    mip,
                    [0, 0],
                    [*width, width / 2],
                    bytemuck::cast_slice(texels),
                );
            }
            (wanted.clone(), view_of(&texture))
        };
        Some(self.held.get_or_insert_with(upload).1.clone())
    }
}

#[derive(Default)]
pub(crate) struct DecalAtlas {
    /// Made for the first decal.
    pub texture: Option<wgpu::TextureView>,
    /// By cell.
    pictures: Vec<Picture>,
}

impl DecalAtlas {
    /// Makes sure that it has these pictures. It is drawn again only for one that is new, or is a camera's film.
    pub fn hold<'a>(&mut self, gpu: &Gpu, wanted: impl Iterator<Item = &'a Picture> + Clone) {
        if wanted
            .clone()
            .all(|picture| self.pictures.contains(picture) && !picture.image().rgba.is_empty())
        {
            return;
        }
        if self.pictures.len() >= GRIDS[0].pow(2) {
            self.pictures.clear();
        }
        for picture in wanted {
            self.pictures.extend((!self.pictures.contains(picture)).then(|| picture.clone()));
        }
        let most = GRIDS[GRIDS.len() - 1].pow(2);
        if self.pictures.len() > most {
            gpu.warn(format!("only {most} different pictures of decals are drawn at once"));
            self.pictures.truncate(most);
        }
        let texture = self
            .texture
            .get_or_insert_with(|| view_of(&gpu.mipped([ATLAS_SIDE; 2], COLOR)))
            .texture()
            .clone();
        let sources: Vec<_> = self
            .pictures
            .iter()
            .map(|it| gpu.texture_of(it.shared(), Usage::Premultiplied))
            .collect();
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let mut pass = color_pass(
            &mut encoder,
            "decals",
            &level_of(&texture, 0),
            wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT),
        );
        for (picture, source) in self.pictures.iter().zip(&sources) {
            let Vec3 { x, y, z: side } = self.cell_of(picture) * ATLAS_SIDE as f32;
            pass.set_viewport(x, y, side, side, 0.0, 1.0);
            gpu.copy(&mut pass, source, (COLOR, "exact"));
        }
        drop(pass);
        gpu.make_mips(&mut encoder, &texture);
        gpu.queue.submit([encoder.finish()]);
    }

    /// Its corner and its side, as shares of the atlas. Zero if it has none.
    pub fn cell_of(&self, picture: &Picture) -> Vec3 {
        let grid = GRIDS.into_iter().find(|grid| grid * grid >= self.pictures.len()).unwrap_or(1);
        let cell = self.pictures.iter().position(|held| held == picture);
        cell.map_or(Vec3::ZERO, |cell| {
            vec3((cell % grid) as f32, (cell / grid) as f32, 1.0) / grid as f32
        })
    }
}
