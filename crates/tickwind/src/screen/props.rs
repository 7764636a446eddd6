//! Meshes that frames show, which belong to no entity.

use super::Frame;
use super::looks::Looks;
use std::collections::BTreeMap;
use std::sync::Arc;
use tickwind_math::Pose;
use tickwind_view::{InstanceId, Mesh, MeshId, Motion, Stage, Style};

/// By the address of the mesh, which is held so that no other can have it.
#[derive(Default)]
pub(crate) struct Props(BTreeMap<usize, Copies>);

/// Holds a mesh, and puts it on a stage if it is ready.
type Source = Box<dyn Fn(&mut Looks, &mut dyn Stage) -> Option<MeshId> + Send + Sync>;

struct Copies {
    source: Source,
    id: Option<MeshId>,
    wanted: Vec<(Pose, Style)>,
    shown: Vec<(InstanceId, (Pose, Style))>,
}

impl Frame<'_> {
    /// Shows a mesh in this frame, lit and with a shadow, as an entity would be. It is uploaded when it is first
    /// shown and freed after a frame without it, so keep the `Arc` of one that has not changed.
    pub fn prop(&mut self, mesh: &Arc<Mesh>, pose: Pose, style: Style) {
        self.data.props.want(Arc::as_ptr(mesh).addr(), (pose, style), || {
            let mesh = mesh.clone();
            Box::new(move |_, stage| Some(stage.add_mesh(&mesh)))
        });
    }

    /// The same for meshes that have a prefab's materials, or else for one that has none.
    #[cfg(feature = "mechanics")]
    pub(crate) fn prop_like(
        &mut self,
        prefab: Option<tickwind_sim::ModelId>,
        meshes: &Arc<[Mesh]>,
        pose: Pose,
        style: Style,
    ) {
        self.data.props.want(Arc::as_ptr(meshes).addr(), (pose, style), || {
            let meshes = meshes.clone();
            Box::new(move |looks, stage| match prefab {
                Some(id) => looks.stage_like(id, &meshes, stage),
                None => meshes.first().map(|mesh| stage.add_mesh(mesh)),
            })
        });
    }
}

impl Props {
    fn want(&mut self, address: usize, copy: (Pose, Style), source: impl FnOnce() -> Source) {
        let new = || Copies { source: source(), id: None, wanted: Vec::new(), shown: Vec::new() };
        self.0.entry(address).or_insert_with(new).wanted.push(copy);
    }

    /// Tells `stage` how this frame's differ from the last's.
    pub fn update(&mut self, looks: &mut Looks, stage: &mut dyn Stage) {
        self.0.retain(|_, Copies { source, id, wanted, shown }| {
            if wanted.is_empty() {
                id.inspect(|&id| stage.remove_mesh(id));
                return false;
            }
            *id = id.or_else(|| source(looks, stage));
            let Some(mesh) = *id else { return false };
            shown.drain(wanted.len().min(shown.len())..).for_each(|it| stage.remove_instance(it.0));
            for (at, (pose, style)) in wanted.drain(..).enumerate() {
                if at == shown.len() {
                    shown.push((stage.add_instance(mesh, style), (pose, style)));
                } else if std::mem::replace(&mut shown[at].1, (pose, style)) == (pose, style) {
                    continue;
                }
                stage.set_style(shown[at].0, style);
                stage.set_motion(shown[at].0, Motion::still(pose));
            }
            true
        });
    }
}
