//! Models and sheets as a server hands them to its clients: with every bit as it has them, soon read,
//! and without pixels, custom properties or warnings. Nothing stores this form, so it has no version.

mod arrays;
mod check;

use crate::error::{Error, Result};
use crate::{Clip, Image, Light, Material, Mesh, Model, Node, Skin, SpriteClip, SpriteFrame};
use crate::{SpriteSheet, Timeline};
use arrays::{Reader, Visitor, Writer};
use tickwind_math::glam::UVec2;
use tickwind_wire::{Data, decode, encode};

/// A model but for its long arrays, which follow it in a form that compresses.
#[derive(Data, Clone)]
struct Outline {
    nodes: Vec<Node>,
    meshes: Vec<Mesh>,
    materials: Vec<Material>,
    images: Vec<(String, u32, u32)>,
    skins: Vec<Skin>,
    lights: Vec<Light>,
    clips: Vec<Clip>,
    timeline: Option<Timeline>,
}

impl Outline {
    fn visit_arrays(&mut self, visitor: &mut impl Visitor) -> Result<()> {
        for mesh in &mut self.meshes {
            visitor.visit(&mut mesh.positions)?;
            visitor.visit(&mut mesh.normals)?;
            visitor.visit(&mut mesh.tangents)?;
            visitor.visit(&mut mesh.uvs)?;
            visitor.visit(&mut mesh.second_uvs)?;
            visitor.visit(&mut mesh.colors)?;
            visitor.visit(&mut mesh.triangles)?;
            visitor.visit(&mut mesh.lines)?;
            visitor.visit(&mut mesh.points)?;
            visitor.visit(&mut mesh.joints)?;
            visitor.visit(&mut mesh.weights)?;
            for target in &mut mesh.morph_targets {
                visitor.visit(&mut target.positions)?;
                visitor.visit(&mut target.normals)?;
            }
        }
        for channel in self.clips.iter_mut().flat_map(|clip| &mut clip.channels) {
            visitor.visit(&mut channel.times)?;
            visitor.visit(&mut channel.values)?;
        }
        Ok(())
    }
}

impl Model {
    /// The bytes from which [`unpack`](Self::unpack) makes the same model, but that its images have no pixels.
    pub fn pack(&self) -> Vec<u8> {
        let mut outline = Outline {
            nodes: self.nodes.clone(),
            meshes: self.meshes.clone(),
            materials: self.materials.clone(),
            images: self.images.iter().map(|it| (it.name.clone(), it.width, it.height)).collect(),
            skins: self.skins.clone(),
            lights: self.lights.clone(),
            clips: self.clips.clone(),
            timeline: self.timeline.clone(),
        };
        let mut arrays = Writer(Vec::new());
        outline.visit_arrays(&mut arrays).expect("writing cannot fail");
        let head = encode(&outline);
        [&(head.len() as u32).to_le_bytes(), &head[..], &arrays.0].concat()
    }

    /// Reads what [`pack`](Self::pack) wrote, in a build of the same version.
    ///
    /// # Errors
    /// The bytes are not those of a sound model.
    pub fn unpack(bytes: &[u8]) -> Result<Self> {
        let mut input = Reader(bytes);
        let length = input.count()?;
        let mut outline: Outline = decode(input.take(length)?).map_err(Error::new)?;
        outline.visit_arrays(&mut input)?;
        let Outline { nodes, meshes, materials, images, skins, lights, clips, timeline } = outline;
        let images = images.into_iter().map(blank_image).collect();
        let model = Self {
            nodes,
            meshes,
            materials,
            images,
            skins,
            lights,
            clips,
            timeline,
            ..Self::default()
        };
        check::model(&model).map(|()| model)
    }
}

fn blank_image((name, width, height): (String, u32, u32)) -> Image {
    Image { name, width, height, rgba: Vec::new() }
}

impl SpriteSheet {
    /// As [`Model::pack`].
    pub fn pack(&self) -> Vec<u8> {
        let image = (self.image.name.clone(), self.image.width, self.image.height);
        encode(&((image, self.size, self.scale), self.frames.clone(), self.clips.clone()))
    }

    /// As [`Model::unpack`].
    ///
    /// # Errors
    /// The bytes are not those of a sound sheet.
    pub fn unpack(bytes: &[u8]) -> Result<Self> {
        let ((image, size, scale), frames, clips): (
            (_, UVec2, f32),
            Vec<SpriteFrame>,
            Vec<SpriteClip>,
        ) = decode(bytes).map_err(Error::new)?;
        let sheet =
            Self { image: blank_image(image), size, scale, frames, clips, warnings: Vec::new() };
        check::sheet(&sheet).map(|()| sheet)
    }
}
