//! Meshes that frames show, which belong to no entity.

use super::Frame;
use std::collections::BTreeMap;
use std::sync::Arc;
use tickwind_math::Pose;
use tickwind_view::{InstanceId, Mesh, MeshId, Motion, Stage, Style};

/// By the address of the mesh, which is held so that no other can have it.
#[derive(Default)]
pub(crate) struct Props(BTreeMap<usize, Copies>);

struct Copies {
    mesh: Arc<Mesh>,
    id: Option<MeshId>,
    wanted: Vec<(Pose, Style)>,
    shown: Vec<(InstanceId, (Pose, Style))>,
}

impl Frame<'_> {
    /// Shows a mesh in this frame, lit and with a shadow, as an entity would be. It is uploaded when it is first
    /// shown and freed after a frame without it, so keep the `Arc` of one that has not changed.
    pub fn prop(&mut self, mesh: &Arc<Mesh>, pose: Pose, style: Style) {
        let new = || Copies { mesh: mesh.clone(), id: None, wanted: Vec::new(), shown: Vec::new() };
        self.data
            .props
            .0
            .entry(Arc::as_ptr(mesh).addr())
            .or_insert_with(new)
            .wanted
            .push((pose, style));
    }
}

impl Props {
    /// Tells `stage` how this frame's differ from the last's.
    pub fn update(&mut self, stage: &mut dyn Stage) {
        self.0.retain(|_, Copies { mesh, id, wanted, shown }| {
            if wanted.is_empty() {
                id.inspect(|&id| stage.remove_mesh(id));
                return false;
            }
            let mesh = *id.get_or_insert_with(|| stage.add_mesh(mesh));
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
