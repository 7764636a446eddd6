//! From bytes to models and sheets. Nothing in a file is trusted: each index is checked, and each
//! allocation whose size the file chooses is first charged to one budget.

mod b3d;
mod context;
mod gltf;
mod influences;
mod json;
mod picture;
mod sheet;

pub use context::Limits;
pub use json::read_json;

use crate::error::{Error, Place, Result, ensure};
use crate::files::resolve;
use crate::{Files, Folder, Image, Model, SpriteSheet};
use context::Context;
use serde::{Deserialize, de::IgnoredAny};
use std::{collections::BTreeMap, path::Path};

/// What a file turned out to hold. Its content decides, not its name.
#[derive(Clone, Debug, PartialEq)]
#[allow(
    clippy::large_enum_variant,
    reason = "there is one to a file, and it is taken apart at once"
)]
pub enum Asset {
    /// From glTF, GLB or B3D.
    Model(Model),
    /// From the JSON of TexturePacker, Aseprite or Phaser.
    Sheet(SpriteSheet),
    /// From PNG, JPEG, WebP, KTX2, BMP or TGA.
    Image(Image),
}

impl Asset {
    /// Reads a file on disk, with the folder that it is in as the asset root.
    ///
    /// # Errors
    /// As for [`read`](Self::read).
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        // The caller chose this file, so it may be a link to anywhere.
        let real = path.canonicalize().map_err(unreadable).at(path.display())?;
        let files = Folder::new(real.parent().unwrap_or(&real));
        let name = real.file_name().unwrap_or_default().to_string_lossy();
        Self::fetch(&files, &name, &Limits::default()).at(path.display())
    }

    /// Reads the file at `path` under an asset root, and the files that it refers to. A picture
    /// that is missing becomes a placeholder and a warning.
    ///
    /// # Errors
    /// The file is missing, broken or over a limit, needs an extension that is not supported, or
    /// refers to something outside the root.
    pub fn read(files: &dyn Files, path: &str, limits: &Limits) -> Result<Self> {
        Self::fetch(files, &resolve("", path)?, limits).at(path)
    }

    /// The paths from the root of the other files that reading this one may ask for, so that they
    /// can be downloaded or packed with it. A broken file has none; reading it says why.
    pub fn references(path: &str, bytes: &[u8], limits: &Limits) -> Vec<String> {
        let nothing = BTreeMap::new();
        let context = Context::new(&nothing, path, limits);
        let paths = Format::of(bytes).and_then(|format| match format {
            Format::Gltf => gltf::references(bytes, &context),
            Format::B3d => b3d::references(bytes, &context),
            Format::Sheet => sheet::references(bytes, &context),
            Format::Picture => Ok(Vec::new()),
        });
        let mut paths = paths.unwrap_or_default();
        paths.sort();
        paths.dedup();
        paths
    }

    /// The file at `path` and those that it refers to, by their paths from the root: all that
    /// reading it needs. One that it refers to and is missing is left out.
    ///
    /// # Errors
    /// The file itself cannot be read.
    pub fn bundle(files: &dyn Files, path: &str) -> Result<Vec<(String, Vec<u8>)>> {
        let (own, limits) = (resolve("", path)?, Limits::default());
        let bytes = files.read(&own, limits.bytes).map_err(unreadable).at(path)?;
        let mut left = limits.bytes.saturating_sub(bytes.len() as u64);
        let others = Self::references(&own, &bytes, &limits).into_iter().filter_map(|other| {
            let bytes = files.read(&other, left).ok()?;
            left = left.saturating_sub(bytes.len() as u64);
            Some((other, bytes))
        });
        Ok([(own, bytes)].into_iter().chain(others).collect())
    }

    fn fetch(files: &dyn Files, path: &str, limits: &Limits) -> Result<Self> {
        let context = Context::new(files, path, limits);
        let bytes = context.read(path).map_err(unreadable)?;
        match Format::of(&bytes)? {
            Format::Sheet => sheet::read(&bytes, &context).map(Self::Sheet),
            Format::Picture => picture::decode(path, &bytes, &context).map(Self::Image),
            format => read_model(format, &bytes, &context).map(Self::Model),
        }
    }
}

impl Model {
    /// Reads a glTF, GLB or B3D file that needs no other. `name` is for errors. A texture in
    /// another file becomes a placeholder and a warning.
    ///
    /// # Errors
    /// As for [`Asset::read`].
    pub fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self> {
        let nothing = BTreeMap::new();
        let context = Context::new(&nothing, "", &Limits::default());
        Format::of(bytes).and_then(|format| read_model(format, bytes, &context)).at(name)
    }

    /// Gives pixels to the images that are still among its [`picture_files`](Self::picture_files). One
    /// that cannot be decoded becomes a placeholder and a warning.
    pub fn decode_pictures(&mut self) {
        for (index, file) in std::mem::take(&mut self.picture_files) {
            let Some(image) = self.images.get_mut(index) else { continue };
            *image = Image::from_bytes(&image.name, &file).unwrap_or_else(|cause| {
                self.warnings.push(cause.to_string());
                Image { name: image.name.clone(), ..Image::placeholder() }
            });
        }
    }

    /// [`Asset::open`] for a file that has to be a model.
    ///
    /// # Errors
    /// As for [`Asset::read`], or it is something else.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        match Asset::open(&path)? {
            Asset::Model(model) => Ok(model),
            _ => Err(Error::new(NOT_A_MODEL).at(path.as_ref().display())),
        }
    }
}

impl Image {
    /// Decodes a picture's file. `name` is for errors.
    ///
    /// # Errors
    /// It is broken, too large, or in a format that this build does not read.
    pub fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self> {
        let nothing = BTreeMap::new();
        picture::decode(name, bytes, &Context::new(&nothing, "", &Limits::default())).at(name)
    }
}

pub(crate) const NOT_A_MODEL: &str = "it is a picture or a sprite sheet, not a model";

fn unreadable(cause: std::io::Error) -> Error {
    Error::new(format_args!("cannot read it: {}", context::describe(&cause)))
}

#[derive(Clone, Copy)]
enum Format {
    Gltf,
    B3d,
    Sheet,
    Picture,
}

impl Format {
    fn of(bytes: &[u8]) -> Result<Self> {
        #[derive(Deserialize)]
        struct Keys {
            asset: Option<IgnoredAny>,
            frames: Option<IgnoredAny>,
            textures: Option<IgnoredAny>,
        }
        ensure!(!bytes.is_empty(), "it is empty");
        ensure!(
            !bytes.starts_with(b"version https://git-lfs"),
            "it is a Git LFS pointer; `git lfs pull` fetches the real file"
        );
        if bytes.starts_with(gltf::GLB_MAGIC) {
            return Ok(Self::Gltf);
        } else if bytes.starts_with(b3d::MAGIC) {
            return Ok(Self::B3d);
        } else if picture::is_known(bytes) {
            return Ok(Self::Picture);
        }
        let text = json::text(bytes);
        let is_json = text.trim_start().starts_with('{');
        ensure!(is_json, "it is not glTF, GLB, B3D, a sprite sheet's JSON or a picture");
        match json::parse(&text)? {
            Keys { asset: Some(_), .. } => Ok(Self::Gltf),
            Keys { frames: Some(_), .. } | Keys { textures: Some(_), .. } => Ok(Self::Sheet),
            _ => Err(Error::new("it has neither glTF's \"asset\" nor a sprite sheet's \"frames\"")),
        }
    }
}

fn read_model(format: Format, bytes: &[u8], context: &Context) -> Result<Model> {
    let mut model = match format {
        Format::Gltf => gltf::read(bytes, context)?,
        Format::B3d => b3d::read(bytes, context)?,
        Format::Sheet | Format::Picture => return Err(Error::new(NOT_A_MODEL)),
    };
    model.warnings = context.take_warnings();
    check_scene(&model, &context.limits)?;
    Ok(model)
}

/// A small file can show a large mesh many times, or scale it many times over.
pub(crate) fn check_scene(model: &Model, limits: &Limits) -> Result<()> {
    let mut elements = 0;
    for instance in model.instances() {
        let mesh = &model.meshes[instance.mesh];
        let joints = instance.skin.map_or(0, |skin| model.skins[skin].joints.len());
        elements +=
            (mesh.positions.len() + mesh.triangles.len() + mesh.lines.len() + joints) as u64;
        ensure!(
            elements <= limits.scene_elements,
            "its scene shows more than {} vertices and triangles (`Limits::scene_elements`)",
            limits.scene_elements
        );
    }
    for (node, matrix) in model.nodes.iter().zip(model.rest_pose().matrices(model)) {
        ensure!(matrix.is_finite(), "node {:?}: its transform is infinite or NaN", node.name);
    }
    Ok(())
}
