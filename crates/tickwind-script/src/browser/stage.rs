//! A stage that draws nothing, and tells a script's own renderer what has changed.

use std::collections::{BTreeMap, BTreeSet};
use tickwind::prelude::*;
use tickwind::view::{CLOCKS, InstanceId, Mesh, MeshId, Model, ModelPose, Motion, Stage, Style};

use crate::named::Named;

/// A model's has no normals.
#[derive(Data, Clone)]
struct NewMesh {
    id: u32,
    positions: Vec<f32>,
    normals: Vec<f32>,
    indices: Vec<u32>,
}

/// A thing that is new, or looks different.
#[derive(Data, Clone)]
struct Shown {
    id: u32,
    entity: Entity,
    mesh: u32,
    scale: Vec3,
    color: [u8; 4],
    finish: Named<Finish>,
}

#[derive(Data, Clone, Default)]
pub(super) struct Changes {
    removed: Vec<u32>,
    removed_meshes: Vec<u32>,
    meshes: Vec<NewMesh>,
    shown: Vec<Shown>,
    moved: Vec<(u32, Pose)>,
}

#[derive(Default)]
pub(super) struct ChangeStage {
    instances: BTreeMap<InstanceId, (MeshId, Style, Motion)>,
    entities: BTreeMap<InstanceId, Entity>,
    restyled: BTreeSet<InstanceId>,
    moving: BTreeSet<InstanceId>,
    changes: Changes,
    last_id: u32,
}

impl ChangeStage {
    /// What has happened since the last call. Instances that belong to no entity, such as sprites, are left out.
    pub fn take_changes(
        &mut self,
        owners: impl Iterator<Item = (InstanceId, Entity)>,
        clocks: &[f64; CLOCKS],
    ) -> Changes {
        let Self { instances, entities, changes, .. } = self;
        entities.extend(owners.filter(|(id, _)| instances.contains_key(id)));
        for id in std::mem::take(&mut self.restyled) {
            let (Some((mesh, style, _)), Some(&entity)) = (instances.get(&id), entities.get(&id))
            else {
                continue;
            };
            let (scale, color, finish) = (style.scale, style.color.to_bytes(), Named(style.finish));
            changes.shown.push(Shown {
                id: id.0 as u32,
                entity,
                mesh: mesh.0 as u32,
                scale,
                color,
                finish,
            });
            self.moving.insert(id);
        }
        self.moving.retain(|id| {
            let Some((.., motion)) = instances.get(id).filter(|_| entities.contains_key(id)) else {
                return false;
            };
            changes.moved.push((id.0 as u32, motion.pose_at(clocks)));
            // A clock can be set back, so only a thing that has come to rest is left alone.
            motion.from != motion.to
        });
        std::mem::take(changes)
    }

    fn add_triangles(
        &mut self,
        positions: &[Vec3],
        normals: &[Vec3],
        triangles: &[[u32; 3]],
    ) -> MeshId {
        let [positions, normals] =
            [positions, normals].map(|all| all.iter().flat_map(Vec3::to_array).collect());
        self.last_id += 1;
        self.changes.meshes.push(NewMesh {
            id: self.last_id,
            positions,
            normals,
            indices: triangles.concat(),
        });
        MeshId(self.last_id.into())
    }
}

impl Stage for ChangeStage {
    fn add_mesh(&mut self, mesh: &Mesh) -> MeshId {
        self.add_triangles(&mesh.positions, &mesh.normals, &mesh.triangles)
    }

    fn add_model(&mut self, model: &Model) -> MeshId {
        let (positions, triangles) = model.flatten(&model.rest_pose());
        self.add_triangles(&positions, &[], &triangles)
    }

    fn remove_mesh(&mut self, mesh: MeshId) {
        let users: Vec<_> =
            self.instances.iter().filter(|it| it.1.0 == mesh).map(|it| *it.0).collect();
        users.into_iter().for_each(|instance| self.remove_instance(instance));
        self.changes.meshes.retain(|new| u64::from(new.id) != mesh.0);
        self.changes.removed_meshes.push(mesh.0 as u32);
    }

    fn add_instance(&mut self, mesh: MeshId, style: Style) -> InstanceId {
        self.last_id += 1;
        let id = InstanceId(self.last_id.into());
        self.instances.insert(id, (mesh, style, Motion::default()));
        self.restyled.insert(id);
        id
    }

    fn set_style(&mut self, instance: InstanceId, style: Style) {
        self.instances.entry(instance).and_modify(|it| it.1 = style);
        self.restyled.insert(instance);
    }

    fn set_motion(&mut self, instance: InstanceId, motion: Motion) {
        self.instances.entry(instance).and_modify(|it| it.2 = motion);
        self.moving.insert(instance);
    }

    /// Another renderer plays its own clips, by `frame.playing`.
    fn set_model_poses(&mut self, _: InstanceId, _: &ModelPose, _: &ModelPose) {}

    fn remove_instance(&mut self, instance: InstanceId) {
        self.instances.remove(&instance);
        self.changes.removed.extend(self.entities.remove(&instance).map(|_| instance.0 as u32));
    }
}
