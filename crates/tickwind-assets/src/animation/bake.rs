//! Vertex-morph clips: a whole shape for each frame, and no skeleton.

use crate::error::{Result, ensure, entry};
use crate::{Channel, Clip, ClipId, Instance, Interpolation, Mesh, Model, ModelPose};
use crate::{MorphTarget, Node, Property};
use tickwind_math::{Mat3, Mat4, Vec3};

/// A clip's weights take the square of this in memory.
const MAX_FRAMES: usize = 1024;

/// Vertices times frames: 1.5 GB of positions and normals.
const MAX_BAKED_VERTICES: u64 = 1 << 26;

impl Clip {
    /// A clip that shows each of a node's first `frames` morph targets in turn, evenly over
    /// `duration` seconds, blending from one to the next. It plays what was exported as a shape
    /// for each frame.
    ///
    /// # Errors
    /// There are fewer than 2 frames or more than 1,024, or the duration is not a time.
    pub fn from_morph_frames(
        name: &str,
        node: usize,
        frames: usize,
        duration: f32,
    ) -> Result<Self> {
        ensure!((2..=MAX_FRAMES).contains(&frames), "{frames} frames are not 2 to {MAX_FRAMES}");
        ensure!(duration >= 0.0 && duration.is_finite(), "a clip cannot last {duration} s");
        let times =
            (0..frames).map(|frame| duration * frame as f32 / (frames - 1) as f32).collect();
        let mut values = vec![0.0; frames * frames];
        values.iter_mut().step_by(frames + 1).for_each(|weight| *weight = 1.0);
        let (property, interpolation) = (Property::MorphWeights, Interpolation::Linear);
        let channels = vec![Channel { node, property, interpolation, times, values }];
        Ok(Self { name: name.to_owned(), duration, channels, markers: Vec::new() })
    }
}

impl Model {
    /// A model of one node and one clip, which moves as `clip` does by morph targets alone, taken
    /// at `fps` frames a second or a little more. It trades memory for the work of posing bones.
    ///
    /// # Errors
    /// There is no such clip, or it would have over 1,024 frames or 67 million vertices in all.
    pub fn bake(&self, clip: ClipId, fps: f32) -> Result<Self> {
        let source = entry(&self.clips, clip.index(), "clip")?;
        ensure!(fps > 0.0, "a clip cannot be baked at {fps} frames a second");
        let frames = ((source.duration * fps).ceil() as usize).max(1).saturating_add(1);
        let mut clip = Clip::from_morph_frames(&source.name, 0, frames, source.duration)?;
        clip.markers.clone_from(&source.markers);
        let vertices: usize =
            self.instances().map(|one| self.meshes[one.mesh].positions.len()).sum();
        ensure!(vertices as u64 * frames as u64 <= MAX_BAKED_VERTICES, "it is too large to bake");

        let mut pose = self.rest_pose();
        let matrices = pose.matrices(self);
        let mut meshes: Vec<_> =
            self.instances().map(|one| self.rigid(one, &pose, &matrices)).collect();
        for &time in &clip.channels[0].times {
            source.sample(time, &mut pose);
            let matrices = pose.matrices(self);
            for (mesh, instance) in meshes.iter_mut().zip(self.instances()) {
                let shape = self.rigid(instance, &pose, &matrices);
                let offsets = |to: &[Vec3], from: &[Vec3]| {
                    to.iter().zip(from).map(|(a, b)| *a - *b).collect()
                };
                mesh.morph_targets.push(MorphTarget {
                    name: String::new(),
                    positions: offsets(&shape.positions, &mesh.positions),
                    normals: offsets(&shape.normals, &mesh.normals),
                });
            }
        }
        let all = (0..meshes.len()).collect();
        let nodes = vec![Node { meshes: all, morph_weights: vec![0.0; frames], ..Node::default() }];
        let (materials, images) = (self.materials.clone(), self.images.clone());
        Ok(Self { nodes, meshes, materials, images, clips: vec![clip], ..Self::default() })
    }

    /// The mesh of each of its [`instances`](Self::instances) as it stands at rest, in the model's frame.
    pub fn rigid_meshes(&self) -> Vec<Mesh> {
        let pose = self.rest_pose();
        let matrices = pose.matrices(self);
        self.instances().map(|instance| self.rigid(instance, &pose, &matrices)).collect()
    }

    /// An instance's mesh as it stands in a pose, with nothing left that could bend it.
    fn rigid(&self, instance: Instance, pose: &ModelPose, matrices: &[Mat4]) -> Mesh {
        let source = &self.meshes[instance.mesh];
        let placed = self.place(instance, pose, matrices);
        let normal = |vertex| {
            let turn = Mat3::from_mat4(placed.matrix(vertex)).inverse().transpose();
            (turn * placed.morphed(vertex, &source.normals, |target| &target.normals))
                .normalize_or(Vec3::Y)
        };
        Mesh {
            positions: placed.positions().collect(),
            normals: (0..source.normals.len()).map(normal).collect(),
            uvs: source.uvs.clone(),
            second_uvs: source.second_uvs.clone(),
            colors: source.colors.clone(),
            triangles: placed.triangles().collect(),
            material: source.material,
            ..Mesh::default()
        }
    }
}
