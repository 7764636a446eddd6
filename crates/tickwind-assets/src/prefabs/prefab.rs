//! What a game asks for, and what it gets.

use crate::{Error, Grid, Hitbox, Image, Material, Mesh, Model, Part, SpriteSheet, Texture};
use std::{collections::BTreeMap, sync::Arc};
use tickwind_math::{Pose, Vec2, Vec3};
use tickwind_physics::Shape;
use tickwind_wire::Data;

/// A prefab's place in its registry. Two registries that are filled in the same order agree on it.
#[derive(Data, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PrefabId(pub(super) u32);

/// The description of a kind of thing. Paths are from the asset root.
#[derive(Clone, Debug)]
pub struct Prefab {
    pub(super) form: Form,
    pub(super) hitbox: Hitbox,
    metadata: BTreeMap<String, String>,
    pub(super) prepare: Option<fn(&mut Model)>,
    parts: Vec<Part>,
    fits_bones: bool,
    derive: Option<Derive>,
}

#[derive(Clone)]
struct Derive(Arc<DeriveFn>);

type DeriveFn = dyn Fn(&Shape) -> Vec<u8> + Send + Sync;

impl std::fmt::Debug for Derive {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Derive")
    }
}

#[derive(Clone, Debug)]
pub(super) enum Form {
    Built(Arc<Model>),
    Model(String),
    Sheet(String),
    Grid(String, Grid),
    Composite(Vec<(String, Pose)>),
}

impl Prefab {
    /// A primitive, which is its own hitbox.
    pub fn shape(shape: Shape) -> Self {
        Self::built(faceted(&shape.triangles()).into()).hitbox(Hitbox::Shape(shape))
    }

    /// A model that was made in code. It has no hitbox unless it is given one.
    pub fn built(model: Model) -> Self {
        Self::of(Form::Built(Arc::new(model)))
    }

    /// A glTF, GLB or B3D file. It has no hitbox unless it is given one.
    pub fn model(path: &str) -> Self {
        Self::of(Form::Model(path.to_owned()))
    }

    /// The JSON of TexturePacker or Aseprite.
    pub fn sheet(path: &str) -> Self {
        Self::of(Form::Sheet(path.to_owned()))
    }

    /// A picture that is cut into equal frames.
    pub fn grid(path: &str, grid: Grid) -> Self {
        Self::of(Form::Grid(path.to_owned(), grid))
    }

    /// Prefabs that were added earlier, each at an offset. Its hitbox is theirs together.
    pub fn composite<'a>(parts: impl IntoIterator<Item = (&'a str, Pose)>) -> Self {
        let parts = parts.into_iter().map(|(name, pose)| (name.to_owned(), pose));
        Self::of(Form::Composite(parts.collect())).hitbox(Hitbox::Parts)
    }

    /// Nothing to see: a name for a [`hitbox`](Self::hitbox) or some [`part`](Self::part)s.
    pub fn empty() -> Self {
        Self::composite([])
    }

    /// The same prefab with its model read from another file.
    #[must_use]
    pub fn read_from(self, path: &str) -> Self {
        Self { form: Form::Model(path.to_owned()), ..self }
    }

    /// Has `prepare` change its model after loading and before cooking: to scale or turn it, name
    /// its clips, or mark them.
    #[must_use]
    pub fn prepared(self, prepare: fn(&mut Model)) -> Self {
        Self { prepare: Some(prepare), ..self }
    }

    /// Adds a named part. A prefab that has parts is picked by those, and not by its hitbox.
    #[must_use]
    pub fn part(mut self, part: Part) -> Self {
        self.parts.push(part);
        self
    }

    /// Adds a part for each bone of its model that bends a mesh: the box around the vertices that
    /// follow that bone most, under the bone's name.
    #[must_use]
    pub fn parts_from_bones(self) -> Self {
        Self { fits_bones: true, ..self }
    }

    /// Says what it collides as.
    #[must_use]
    pub fn hitbox(self, hitbox: Hitbox) -> Self {
        Self { hitbox, ..self }
    }

    /// Has a match work something out from what it collides as, once, when it is cooked. The bytes reach
    /// clients together with that shape, so no tick has to make them.
    #[must_use]
    pub fn deriving(self, derive: impl Fn(&Shape) -> Vec<u8> + Send + Sync + 'static) -> Self {
        Self { derive: Some(Derive(Arc::new(derive))), ..self }
    }

    /// What was given to [`deriving`](Self::deriving).
    pub fn derivation(&self) -> Option<&(impl Fn(&Shape) -> Vec<u8> + ?Sized + use<>)> {
        self.derive.as_ref().map(|it| &*it.0)
    }

    /// Notes something for the game's own use, such as a price.
    #[must_use]
    pub fn with(mut self, key: &str, value: impl ToString) -> Self {
        self.metadata.insert(key.to_owned(), value.to_string());
        self
    }

    /// The file that it is read from, if any.
    pub fn path(&self) -> Option<&str> {
        match &self.form {
            Form::Model(path) | Form::Sheet(path) | Form::Grid(path, _) => Some(path),
            Form::Built(_) | Form::Composite(_) => None,
        }
    }

    /// Whether it was made in code, and so needs no file and no other prefab.
    pub fn is_built(&self) -> bool {
        matches!(self.form, Form::Built(_))
    }

    /// What was noted with [`with`](Self::with).
    pub fn metadata(&self, key: &str) -> Option<&str> {
        self.metadata.get(key).map(String::as_str)
    }

    /// Its named parts, each with the node of `model` that it follows.
    pub fn parts(&self, model: &Model) -> Vec<(Part, Option<usize>)> {
        let given = self.parts.iter().filter_map(|part| {
            Some((part.clone(), part.bone.as_ref().map(|bone| model.node(bone)).transpose().ok()?))
        });
        given
            .chain(self.fits_bones.then(|| super::parts::fit_bones(model)).into_iter().flatten())
            .collect()
    }

    fn of(form: Form) -> Self {
        let (hitbox, metadata, prepare, parts, fits_bones, derive) = Default::default();
        Self { form, hitbox, metadata, prepare, parts, fits_bones, derive }
    }
}

/// A prefab whose loading is over, for better or worse.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Loaded {
    /// What to draw. If the file could not be had, a placeholder of the kind that was asked for.
    pub look: Look,
    /// What it collides as. One that was to be cooked from a file that failed is `None`.
    pub hitbox: Option<Shape>,
    /// What went wrong, if anything did.
    pub error: Option<Error>,
}

/// What a prefab is drawn as.
#[derive(Clone, Debug)]
pub enum Look {
    /// A primitive or a model.
    Model(Arc<Model>),
    /// Sprites.
    Sheet(Arc<SpriteSheet>),
    /// Other prefabs, each at an offset.
    Parts(Vec<(PrefabId, Pose)>),
}

impl Model {
    /// A chequered cube, one metre a side, which stands in for one that is missing.
    pub fn placeholder() -> Self {
        let cube = Shape::cuboid(Vec3::splat(0.5)).map(|cube| cube.triangles()).unwrap_or_default();
        let mut model = Self::from(faceted(&cube));
        let texture = Texture { nearest: true, ..Texture::default() };
        model.materials.push(Material { color_texture: Some(texture), ..Material::default() });
        model.images.push(Image::placeholder());
        model.meshes[0].material = Some(0);
        model
    }
}

impl Look {
    /// One chequered frame.
    pub(super) fn placeholder_sheet() -> Self {
        let image = Image::placeholder();
        let whole = Grid::new(image.width, image.height);
        Self::Sheet(Arc::new(SpriteSheet::from_grid(image, whole).unwrap_or_default()))
    }
}

/// Flat shaded, with a texture laid along the axis that each triangle faces, once a metre.
fn faceted(triangles: &[[Vec3; 3]]) -> Mesh {
    let corners = (0..triangles.len() as u32).map(|triangle| [0, 1, 2].map(|at| 3 * triangle + at));
    let mut mesh =
        Mesh { positions: triangles.concat(), triangles: corners.collect(), ..Mesh::default() };
    mesh.shade_flat();
    let uv = |(position, normal): (&Vec3, &Vec3)| {
        let axis = normal.abs().max_position();
        Vec2::new(position[(axis + 1) % 3], position[(axis + 2) % 3]) + 0.5
    };
    mesh.uvs = mesh.positions.iter().zip(&mesh.normals).map(uv).collect();
    mesh
}
