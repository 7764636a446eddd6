//! Bones that follow bodies, whatever the clips say.

use crate::Scene;
use tickwind_assets::{Model, ModelPose, Transform};
use tickwind_ecs::{Component, Entity, Tick};
use tickwind_math::{Mat4, Pose, Vec3};
use tickwind_wire::Data;

/// Has some bones of a [`Figure`](super::Figure) put where other entities are, as a ragdoll's are. The rest
/// follow their clips. The plugin that uses it replicates it.
#[derive(Component, Clone, Debug, PartialEq)]
pub struct Puppet {
    bones: Vec<PuppetBone>,
    /// When the clips begin to take over, and when they have.
    fade: Option<[Tick; 2]>,
}

/// One bone of a [`Puppet`].
#[derive(Data, Clone, Copy, Debug, PartialEq)]
pub struct PuppetBone {
    node: u32,
    /// With none, the offset is from the figure itself.
    body: Option<Entity>,
    offset: Pose,
}

impl PuppetBone {
    /// Puts this node of the model at an offset in the frame of `body`.
    pub fn on_body(node: usize, body: Entity, offset: Pose) -> Self {
        Self { node: node as u32, body: Some(body), offset }
    }

    /// Where it is in the frame of a figure that is at `figure`.
    fn place(&self, scene: Scene<'_>, figure: Pose) -> Option<Pose> {
        let Some(body) = self.body else { return Some(self.offset) };
        let world = scene.pose(body)? * self.offset;
        let rotation = figure.rotation.conjugate() * world.rotation;
        Some(Pose::new(figure.to_local(world.position).as_dvec3(), rotation))
    }
}

impl Puppet {
    /// One with these bones.
    pub fn new(mut bones: Vec<PuppetBone>) -> Self {
        bones.sort_by_key(|it| it.node);
        Self { bones, fade: None }
    }

    /// One that needs no bodies: it starts as `entity` now stands, and blends to the clips over `ticks`.
    #[must_use]
    pub fn fading(&self, scene: Scene<'_>, entity: Entity, ticks: u64) -> Self {
        let (figure, now) =
            (scene.viewpoint.own_pose(entity).unwrap_or_default(), scene.game.now());
        let freeze = |it: &PuppetBone| {
            Some(PuppetBone { body: None, offset: it.place(scene, figure)?, ..*it })
        };
        Self {
            bones: self.bones.iter().filter_map(freeze).collect(),
            fade: Some([now, now + ticks]),
        }
    }

    /// When it has no more effect, if it is fading.
    pub fn faded_at(&self) -> Option<Tick> {
        self.fade.map(|it| it[1])
    }

    pub(crate) fn apply(
        &self,
        scene: Scene<'_>,
        entity: Entity,
        time: f64,
        (model, scale): (&Model, Vec3),
        pose: &mut ModelPose,
    ) {
        let faded = self.fade.map_or(0.0, |[start, end]| {
            ((time - start.0 as f64) / end.0.saturating_sub(start.0).max(1) as f64).clamp(0.0, 1.0)
                as f32
        });
        let Some(figure) = scene.viewpoint.own_pose(entity).filter(|_| faded < 1.0) else { return };
        let (mut pulled, stretch) = (pose.clone(), Mat4::from_scale(scale));
        for bone in &self.bones {
            let at = bone.node as usize;
            let Some((node, place)) = model.nodes.get(at).zip(bone.place(scene, figure)) else {
                continue;
            };
            let parent = node.parent.map_or(stretch, |it| stretch * pulled.matrix(model, it));
            let (size, ..) = (parent * pulled.locals[at].matrix()).to_scale_rotation_translation();
            let wanted = Mat4::from_scale_rotation_translation(
                size,
                place.rotation,
                place.position.as_vec3(),
            );
            let (_, rotation, translation) =
                (parent.inverse() * wanted).to_scale_rotation_translation();
            if rotation.is_finite() && translation.is_finite() {
                pulled.locals[at] =
                    Transform { translation, rotation: rotation.normalize(), ..pulled.locals[at] };
            }
        }
        pose.blend(&pulled, 1.0 - faded * faded * (3.0 - 2.0 * faded));
    }
}
