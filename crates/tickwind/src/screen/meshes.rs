//! The meshes that a stage has of a world, and the entities that are waiting for theirs.

use super::appearance::{Appearance, Form};
use super::looks::Looks;
use std::collections::{BTreeMap, BTreeSet};
use tickwind_math::DVec3;
use tickwind_plugins::Scene;
use tickwind_sim::{ModelId, Simulation};
use tickwind_view::{MeshId, Stage, View};

/// A model is fetched once its radius would be this share of half the picture's height: about 2 pixels of 1,080.
const SMALLEST: f32 = 1.0 / 270.0;
/// And once it is within this many fog distances, where a thirtieth of it shows.
const FOGGED_OUT: f32 = 5.0;
/// What waits is looked at again after this many frames, if anything is on its way or the camera has moved or zoomed.
const REVIEW_EVERY: u64 = 6;
/// A model is freed after this many frames with no instance.
const KEPT_UNUSED: u64 = 600;

#[derive(Default)]
pub(super) struct Meshes {
    /// Each with the number of its instances.
    staged: BTreeMap<Form, (MeshId, usize)>,
    /// The models that have had none since a frame.
    unused: BTreeMap<Form, u64>,
    /// The indices of the entities whose meshes are not on the stage.
    waiting: BTreeSet<u32>,
    has_newcomers: bool,
    /// Those among them that are near enough to be on their way.
    pub coming: usize,
    /// Where the camera was, and half of what it saw at a depth of 1, when they were last looked at.
    reviewed_from: Option<(DVec3, f32)>,
    frame: u64,
}

impl Meshes {
    /// The mesh for a new instance. Without one, the entity waits.
    pub fn take(
        &mut self,
        appearance: &Appearance,
        world: &Simulation,
        stage: &mut dyn Stage,
    ) -> Option<MeshId> {
        let (form, index) = (appearance.form, appearance.entity.index());
        if !self.staged.contains_key(&form) {
            let Some(mesh) = appearance.mesh(world.world(), world.observer().assets()) else {
                self.has_newcomers |= self.waiting.insert(index);
                // It may be moving towards the camera.
                self.reviewed_from = None;
                return None;
            };
            self.staged.insert(form, (stage.add_mesh(&mesh), 0));
        }
        self.waiting.remove(&index);
        self.unused.remove(&form);
        let (mesh, instances) = self.staged.get_mut(&form)?;
        *instances += 1;
        Some(*mesh)
    }

    /// Takes note that an instance has gone.
    pub fn give_back(&mut self, form: Form, stage: &mut dyn Stage) {
        let Some((mesh, instances)) = self.staged.get_mut(&form) else { return };
        *instances -= 1;
        match (form, *instances) {
            (Form::Custom(..), 0) => {
                stage.remove_mesh(*mesh);
                self.staged.remove(&form);
            }
            (Form::Model(_), 0) => _ = self.unused.insert(form, self.frame),
            _ => {}
        }
    }

    /// Stages the models that are near and ready, and gives the indices that need wait no longer.
    pub fn review(
        &mut self,
        (world, scene): (&Simulation, Scene<'_>),
        (looks, view): (&mut Looks, &View),
        stage: &mut dyn Stage,
    ) -> Vec<u32> {
        self.frame += 1;
        if self.frame.is_multiple_of(KEPT_UNUSED) && self.coming == 0 {
            let stale = self.unused.extract_if(.., |_, since| self.frame - *since >= KEPT_UNUSED);
            stale
                .filter_map(|(form, _)| self.staged.remove(&form))
                .for_each(|it| stage.remove_mesh(it.0));
            looks.tidy();
        }
        let camera = Some((view.camera.pose.position, view.camera.half_height_at(1.0)));
        let is_due = self.frame.is_multiple_of(REVIEW_EVERY)
            && (self.coming > 0 || self.reviewed_from != camera);
        if !std::mem::take(&mut self.has_newcomers) && !is_due {
            return Vec::new();
        }
        let (assets, mut near, mut ready) = (world.observer().assets(), Vec::new(), Vec::new());
        (self.reviewed_from, self.coming) = (camera, 0);
        self.waiting.retain(|&index| {
            let entity = world.world().entity_at(index);
            let appearance = entity.and_then(|it| Appearance::of(world.world(), it, assets));
            match appearance.map(|it| (it, it.form)) {
                Some((it, Form::Model(id))) => {
                    let distance = distance_if_seen(&it, id, (world, scene), view);
                    near.extend(
                        distance
                            .or(looks.is_at_hand(id).then_some(f32::MAX))
                            .map(|it| (it, id, index)),
                    );
                }
                // Its shape is made of prefabs that have yet to arrive.
                Some(_) if assets.fetched().needed_bytes > 0 => self.coming += 1,
                Some(_) => ready.push(index),
                None => {}
            }
            appearance.is_some()
        });
        near.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut tried = BTreeSet::new();
        for (distance, id, index) in near {
            if !self.staged.contains_key(&Form::Model(id)) && tried.insert(id) {
                self.staged.extend(
                    looks.stage(id, distance, stage).map(|mesh| (Form::Model(id), (mesh, 0))),
                );
            }
            match self.staged.contains_key(&Form::Model(id)) {
                true => ready.push(index),
                false => self.coming += 1,
            }
        }
        // Those that are ready but for this frame's budget go in the next.
        self.has_newcomers = self.coming > 0 && looks.is_out_of_time();
        ready
    }

    pub fn clear(self, stage: &mut dyn Stage) {
        self.staged.into_values().for_each(|(mesh, _)| stage.remove_mesh(mesh));
    }
}

/// From the camera to the box around a model, plus a metre, so that no client waits for it before it plays.
fn distance_if_seen(
    appearance: &Appearance,
    id: ModelId,
    (world, scene): (&Simulation, Scene<'_>),
    view: &View,
) -> Option<f32> {
    let (corners, pose) = (world.observer().assets().bounds(id)?, scene.pose(appearance.entity)?);
    let [a, b] = [corners.0, corners.1].map(|corner| corner * appearance.style.scale);
    let eye = pose.to_local(view.camera.pose.position);
    let distance = eye.distance(eye.max(a.min(b)).min(a.max(b))) + 1.0;
    let is_large = a.distance(b) / 2.0 >= SMALLEST * view.camera.half_height_at(distance);
    (is_large && distance < FOGGED_OUT * view.lighting.fog_distance).then_some(distance)
}
