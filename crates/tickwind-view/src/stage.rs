use crate::{CLOCKS, Color, Mesh, Model, ModelPose, Motion, Sheet, SpriteStyle, primitives};
use std::sync::Arc;
use tickwind_assets::Image;
use tickwind_math::{DVec3, Vec3, vec3};

/// What a renderer keeps from frame to frame. A game tells it only what changed.
///
/// A call with an id that has been removed does nothing.
pub trait Stage {
    /// Keeps a mesh. All the instances of one mesh are drawn together, so prefer one mesh and many
    /// [`Style::scale`]s to many meshes. A triangle that names a missing vertex is left out.
    fn add_mesh(&mut self, mesh: &Mesh) -> MeshId;

    /// Keeps a whole model, with its materials and textures, to be used like one mesh.
    fn add_model(&mut self, model: &Model) -> MeshId;

    /// The same, with `pictures` in place of its images. Models may share those, and a stage that keeps
    /// each only once knows it by its address.
    fn add_model_with(&mut self, model: &Model, pictures: &[Arc<Image>]) -> MeshId {
        let images = pictures.iter().map(|picture| Image::clone(picture)).collect();
        self.add_model(&Model { images, picture_files: Default::default(), ..model.clone() })
    }

    /// Keeps a sprite sheet. A stage that knows no sprites shows each as a square of its tint.
    fn add_sheet(&mut self, _sheet: &Sheet) -> MeshId {
        self.add_mesh(&primitives::cuboid(vec3(0.5, 0.5, 0.0)))
    }

    /// Adds a sprite of a sheet. It is moved, picked and removed as any instance is.
    fn add_sprite(&mut self, sheet: MeshId, style: SpriteStyle) -> InstanceId {
        let sprite = self.add_instance(sheet, Style::default());
        self.set_sprite(sprite, style);
        sprite
    }

    /// Changes how a sprite looks, from the next frame on.
    fn set_sprite(&mut self, sprite: InstanceId, style: SpriteStyle) {
        self.set_style(sprite, Style::new(style.color).scale(style.scale.extend(1.0)));
    }

    /// Frees a mesh, model or sheet and removes its instances.
    fn remove_mesh(&mut self, mesh: MeshId);

    /// Adds a copy of a mesh. It stands at the origin until it is given a motion.
    fn add_instance(&mut self, mesh: MeshId, style: Style) -> InstanceId;

    /// Changes how an instance looks, from the next frame on.
    fn set_style(&mut self, instance: InstanceId, style: Style);

    /// Changes where an instance is and is going. A pose that is not finite is ignored.
    fn set_motion(&mut self, instance: InstanceId, motion: Motion);

    /// Bends an instance of a model. `from` and `to` are its poses at the two ticks of its
    /// [`Motion`], and are blended by the same clock, so an animation is sampled once a tick.
    ///
    /// A model with no clips, skins or morph targets is rigid, and ignores this.
    fn set_model_poses(&mut self, instance: InstanceId, from: &ModelPose, to: &ModelPose);

    /// Bends an instance of a model into one pose, whatever the clocks say.
    fn set_model_pose(&mut self, instance: InstanceId, pose: &ModelPose) {
        self.set_model_poses(instance, pose, pose);
    }

    /// Removes an instance. Its id never means another one.
    fn remove_instance(&mut self, instance: InstanceId);

    /// The nearest triangle along a ray, as the stage is drawn at these clocks: blended, posed, and
    /// only from a side that shows. With [`Camera::screen_to_ray`](crate::Camera::screen_to_ray),
    /// that is what lies under the cursor. Of the sprites before that triangle, the one on the
    /// highest layer wins, where it is not clear. A stage that keeps no triangles finds nothing.
    fn pick(&self, _origin: DVec3, _direction: Vec3, _clocks: &[f64; CLOCKS]) -> Option<Pick> {
        None
    }
}

/// What [`Stage::pick`] found.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pick {
    /// Whose triangle it is.
    pub instance: InstanceId,
    /// Where the ray meets it.
    pub point: DVec3,
    /// Metres along the ray.
    pub distance: f32,
}

/// A mesh, model or sheet on a [`Stage`]. The number means something only to the stage that gave it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MeshId(pub u64);

/// An instance on a [`Stage`]. The number means something only to the stage that gave it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct InstanceId(pub u64);

/// How one instance looks.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Style {
    /// Stretches the mesh along its own axes. Patterns and bevels keep their size in metres.
    pub scale: Vec3,
    /// Multiplies the mesh's own colours. With an alpha below 1 the instance is see-through and
    /// casts no shadow; at 0 it is hidden.
    pub color: Color,
    /// The pattern and shine of the surface.
    pub finish: Finish,
}

impl Style {
    /// A plain surface of one colour, at the mesh's own size.
    pub const fn new(color: Color) -> Self {
        Self { scale: Vec3::ONE, color, finish: Finish::Plain }
    }

    /// The same style with another scale.
    #[must_use]
    pub const fn scale(self, scale: Vec3) -> Self {
        Self { scale, ..self }
    }

    /// The same style with another finish.
    #[must_use]
    pub const fn finish(self, finish: Finish) -> Self {
        Self { finish, ..self }
    }
}

impl Default for Style {
    /// The mesh as it is.
    fn default() -> Self {
        Self::new(Color::WHITE)
    }
}

/// A surface that needs no texture. Patterns are fixed to the mesh, so they show how it turns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Finish {
    /// No pattern: matt paint on a mesh, and its own materials on a model.
    #[default]
    Plain,
    /// Shiny plastic.
    Glossy,
    /// Polished metal.
    Metal,
    /// Tiles one metre across, for floors, walls and untextured levels.
    Tiles,
    /// Planks in a braced frame, for boxes.
    Crate,
    /// The panels of a beach ball, white and coloured by turns.
    Ball,
    /// Gives off its own light, and shows its colour even in the dark.
    Glow,
}
