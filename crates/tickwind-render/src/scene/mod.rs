//! What lasts from frame to frame: meshes, instances and poses, and which of them have changed.
//!
//! The CPU keeps the truth, and the GPU a copy that [`Scene::upload`] brings up to date.

mod batch;
mod crowd;
mod detail;
mod drawable;
mod geometry;
mod material;
mod picking;
mod record;
mod rig;
mod sheet;
mod simplify;
mod slots;
mod table;

pub(crate) use batch::Batch;
pub(crate) use crowd::{Crowd, LIST_LAYOUT};
pub(crate) use detail::Level;
pub(crate) use drawable::{Drawable, Layouts};
pub(crate) use geometry::{Bend, Geometry, Part, Vertex};
pub(crate) use material::{Glass, textures_of};
pub(crate) use record::{Bounds, Record, finish_code, split_position};

use crate::gpu::Gpu;
use batch::Look;
use slots::Slots;
use std::sync::Arc;
use tickwind_assets::Image;
use tickwind_math::{DVec3, Quat, Vec3};
use tickwind_view::{
    CLOCKS, InstanceId, Mesh, MeshId, Model, ModelPose, Motion, Pick, Sheet, SpriteStyle, Stage,
    Style, primitives,
};

/// Warnings beyond this many are dropped until some are taken, so a mistake in a loop stays small.
const MAX_WARNINGS: usize = 64;
/// The vertices that a frame may look at to make levels of detail, which takes a few milliseconds.
const REFINING_EFFORT: usize = 500;

/// Everything on a [`Renderer`](crate::Renderer)'s stage. It needs no device, so it outlives one
/// that is lost.
#[derive(Default)]
pub struct Scene {
    drawables: Slots<Drawable>,
    instances: Slots<Instance>,
    warnings: Vec<String>,
    /// How the camera was last turned, and so how the sprites that face it are.
    pub(crate) camera: Quat,
    /// Whether the next frame may take as long as it needs to make levels of detail.
    pub(crate) has_time: bool,
}

struct Instance {
    mesh: MeshId,
    style: Style,
    /// Its batch and its slot there, unless it is hidden.
    place: Option<(Look, u32)>,
    /// While it is hidden, the record that has its motion, if it has been given one.
    parked: Option<Box<Record>>,
    /// Where its model poses start in its mesh's table of them, unless it stands at rest.
    /// For a sprite, where its frame is.
    poses: Option<u32>,
    sprite: Option<SpriteStyle>,
    /// How far it reaches from its origin before it is scaled, in metres.
    radius: f32,
}

impl Instance {
    fn scaled_radius(&self) -> f32 {
        self.radius * self.style.scale.abs().max_element()
    }
}

impl Scene {
    /// Sends the GPU what changed. Returns the bytes of instances and poses among that.
    pub(crate) fn upload(&mut self, gpu: &Gpu, layouts: &Layouts) -> usize {
        let mut effort =
            if std::mem::take(&mut self.has_time) { usize::MAX } else { REFINING_EFFORT };
        self.drawables.values_mut().map(|it| it.upload(gpu, layouts, &mut effort)).sum()
    }

    pub(crate) fn batches(&self) -> impl Iterator<Item = (&Drawable, &Batch)> {
        let drawables = self.drawables.iter().map(|(_, drawable)| drawable);
        drawables.flat_map(|drawable| drawable.batches.iter().map(move |batch| (drawable, batch)))
    }

    /// Where an instance is, unless it is hidden.
    pub(crate) fn slot_of(&self, id: InstanceId) -> Option<(&Drawable, &Batch, u32)> {
        let instance = self.instances.get(id.0)?;
        let (drawable, (look, slot)) = (self.drawables.get(instance.mesh.0)?, instance.place?);
        Some((drawable, drawable.batches.iter().find(|batch| batch.look == look)?, slot))
    }

    pub(crate) fn forget_device(&mut self) {
        self.drawables.values_mut().for_each(Drawable::forget_device);
    }

    pub(crate) fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.warnings)
    }

    fn warn(&mut self, warning: String) {
        if self.warnings.len() < MAX_WARNINGS && !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    fn flatten(&mut self, model: &Model) -> Geometry {
        let (geometry, warnings) = Geometry::new(model);
        warnings.into_iter().for_each(|warning| self.warn(warning));
        geometry
    }

    /// Writes an instance's record, first moving it to another batch if its look has changed.
    fn place(&mut self, id: InstanceId) {
        let Some(instance) = self.instances.get(id.0) else { return };
        let look = Look::of(&instance.style, instance.sprite.as_ref());
        if instance.place.is_some_and(|(placed, _)| Some(placed) != look) {
            self.unplace(id);
        }
        let (Some(look), Some((instance, drawable))) = (look, self.find(id)) else { return };
        let (batch, radius) = (drawable.batch(look), instance.scaled_radius());
        let mut record = match instance.place {
            Some((_, slot)) => *batch.record(slot),
            None => instance.parked.take().map_or_else(Record::new, |parked| *parked),
        };
        record.set_style(&instance.style, instance.poses.unwrap_or(0));
        match instance.place {
            Some((_, slot)) => batch.set(slot, record, radius),
            None => {
                instance.place = batch.push(id, record, radius).map(|at| (look, at));
                if instance.place.is_none() {
                    instance.parked = Some(Box::new(record));
                    self.warn(format!("only {} instances of one mesh are drawn", batch::MAX_SLOTS));
                }
            }
        }
    }

    fn unplace(&mut self, id: InstanceId) {
        let Some((instance, drawable)) = self.find(id) else { return };
        let Some((look, slot)) = instance.place.take() else { return };
        let (record, moved) = drawable.batch(look).swap_remove(slot);
        instance.parked = Some(Box::new(record));
        if let Some(moved) = moved.and_then(|moved| self.instances.get_mut(moved.0)) {
            moved.place = Some((look, slot));
        }
    }

    #[inline]
    fn find(&mut self, id: InstanceId) -> Option<(&mut Instance, &mut Drawable)> {
        let instance = self.instances.get_mut(id.0)?;
        let drawable = self.drawables.get_mut(instance.mesh.0)?;
        Some((instance, drawable))
    }
}

impl Stage for Scene {
    fn add_mesh(&mut self, mesh: &Mesh) -> MeshId {
        // With no skin to go with them, joints and morph targets mean nothing.
        let rigid = Mesh { joints: Vec::new(), morph_targets: Vec::new(), ..mesh.clone() };
        let mut model = Model::from(rigid);
        model.meshes[0].material = Some(0);
        model.materials.push(material::paint());
        let mut geometry = self.flatten(&model);
        let corner = geometry.half_extents();
        geometry.is_box = corner.min_element() > 0.0 && *mesh == primitives::cuboid(corner);
        MeshId(self.drawables.insert(Drawable::new(geometry, Vec::new())))
    }

    fn add_model(&mut self, model: &Model) -> MeshId {
        let mut decoded = Model {
            images: model.images.clone(),
            picture_files: model.picture_files.clone(),
            ..Model::default()
        };
        decoded.decode_pictures();
        decoded.warnings.into_iter().for_each(|warning| self.warn(warning));
        self.add_model_with(model, &decoded.images.into_iter().map(Arc::new).collect::<Vec<_>>())
    }

    fn add_model_with(&mut self, model: &Model, pictures: &[Arc<Image>]) -> MeshId {
        let geometry = self.flatten(model);
        MeshId(self.drawables.insert(Drawable::new(geometry, pictures.to_vec())))
    }

    fn add_sheet(&mut self, sheet: &Sheet) -> MeshId {
        MeshId(self.drawables.insert(Drawable::of_sheet(sheet::Atlas::new(sheet))))
    }

    fn set_sprite(&mut self, id: InstanceId, sprite: SpriteStyle) {
        let Some((instance, Drawable { atlas: Some(atlas), .. })) = self.find(id) else { return };
        let (style, code) = atlas.encode(&sprite);
        (instance.style, instance.poses, instance.sprite) = (style, Some(code), Some(sprite));
        self.place(id);
    }

    fn remove_mesh(&mut self, mesh: MeshId) {
        if self.drawables.remove(mesh.0).is_some() {
            let orphans = self.instances.iter().filter(|(_, instance)| instance.mesh == mesh);
            for id in orphans.map(|(id, _)| id).collect::<Vec<_>>() {
                self.instances.remove(id);
            }
        }
    }

    fn add_instance(&mut self, mesh: MeshId, style: Style) -> InstanceId {
        let radius = self.drawables.get(mesh.0).map_or(0.0, |drawable| drawable.radius);
        let instance =
            Instance { mesh, style, parked: None, place: None, poses: None, sprite: None, radius };
        let id = InstanceId(self.instances.insert(instance));
        self.place(id);
        id
    }

    fn set_style(&mut self, id: InstanceId, style: Style) {
        if let Some(instance) = self.instances.get_mut(id.0) {
            instance.style = style;
            self.place(id);
        }
    }

    fn set_motion(&mut self, id: InstanceId, motion: Motion) {
        if !(motion.from.is_finite() && motion.to.is_finite()) {
            self.warn("a motion whose pose is not finite was ignored".into());
        } else if let Some((instance, drawable)) = self.find(id) {
            match instance.place {
                Some((look, slot)) => drawable.batch(look).set_motion(slot, &motion),
                None => {
                    instance.parked.get_or_insert_with(|| Record::new().into()).set_motion(&motion)
                }
            }
        }
    }

    fn set_model_poses(&mut self, id: InstanceId, from: &ModelPose, to: &ModelPose) {
        let Some((instance, drawable)) = self.find(id) else { return };
        let Some(poses) = &mut drawable.poses else { return };
        match poses.set(&mut instance.poses, from, to) {
            Ok(radius) => {
                instance.radius = radius;
                drawable.reach = drawable.reach.max(radius);
                self.place(id);
            }
            Err(warning) => self.warn(warning),
        }
    }

    fn remove_instance(&mut self, id: InstanceId) {
        self.unplace(id);
        if let Some((instance, drawable)) = self.find(id)
            && let (Some(first), Some(poses)) = (instance.poses, &mut drawable.poses)
        {
            poses.free(first);
        }
        self.instances.remove(id.0);
    }

    fn pick(&self, origin: DVec3, direction: Vec3, clocks: &[f64; CLOCKS]) -> Option<Pick> {
        self.nearest_along(origin, direction, clocks)
    }
}
