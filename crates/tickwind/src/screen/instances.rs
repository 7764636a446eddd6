//! Keeps a stage's instances equal to the entities that have a look or a figure.

use super::figures::{ModelPoses, one_tick_of};
use crate::Look;
use std::collections::{BTreeMap, BTreeSet};
use tickwind_ecs::{Entity, World};
use tickwind_math::{Pose, Vec3, dvec3, vec3};
use tickwind_plugins::{Animator, Figure, OnBone, Puppet, Scene};
use tickwind_sim::blend::Blender;
use tickwind_sim::{Assets, Body, Character, Collider, Geometry, ModelId, Simulation};
use tickwind_view::{Camera, InstanceId, Mesh, MeshId, Motion, Sheet, Stage, Style, primitives};

/// Capsules whose proportions are within one part in this many share a mesh.
const CAPSULE_STEPS: f32 = 64.0;

/// A mesh of unit size, which instances scale.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Form {
    Sphere,
    Cube,
    Cylinder,
    Cone,
    /// By its half height over its radius, since its caps cannot be stretched.
    Capsule(u16),
    Model(ModelId),
    /// The [`Geometry`] of the entity at an index, by its digest. No other shares its mesh.
    Custom(u32, u64),
}

/// All that decides how an entity is drawn, but for where.
#[derive(Clone, Copy, PartialEq)]
struct Appearance {
    entity: Entity,
    form: Form,
    style: Style,
    /// How far the mesh's centre is above the entity's origin.
    lift: f64,
}

struct Shown {
    appearance: Appearance,
    instance: InstanceId,
    motion: Option<Motion>,
    /// If it is animated.
    poses: Option<ModelPoses>,
}

#[derive(Default)]
pub(super) struct Instances {
    meshes: BTreeMap<Form, MeshId>,
    shown: BTreeMap<u32, Shown>,
    /// The indices that change with no word from the blender: the animated, and what is on bones.
    animated: BTreeSet<u32>,
    /// How far each model reaches from its centre.
    radii: BTreeMap<ModelId, f32>,
    /// The instances that frames have hidden, by the indices of their entities.
    hidden: BTreeSet<u32>,
    /// The game's sheets, and those of its prefabs.
    pub sheets: Option<BTreeMap<String, Sheet>>,
    /// Each index that the last update was told of, and whether its appearance may have changed.
    pub changed: Vec<(u32, bool)>,
}

impl Instances {
    /// Tells `stage` what has changed since the last call.
    pub fn update(
        &mut self,
        simulation: &Simulation,
        blender: &mut Blender,
        camera: &Camera,
        stage: &mut dyn Stage,
    ) {
        let (world, assets) = (simulation.world(), simulation.observer().assets());
        self.changed.clear();
        blender.drain_changed(world, |blender, index, restyled| {
            self.changed.push((index, restyled));
            if restyled || !self.shown.contains_key(&index) {
                let appearance =
                    world.entity_at(index).and_then(|entity| Appearance::of(world, entity, assets));
                self.set_appearance(index, appearance, simulation, stage);
                let moves = |it: &Entity| is_posed(world, *it) || world.has::<OnBone>(*it);
                let is_animated = world.entity_at(index).filter(moves).is_some();
                _ = if is_animated {
                    self.animated.insert(index)
                } else {
                    self.animated.remove(&index)
                };
            }
            if let Some(entry) =
                self.shown.get_mut(&index).filter(|_| !self.animated.contains(&index))
            {
                if entry.poses.take().is_some() {
                    let rest = Scene::from(blender.viewpoint(simulation.observer()))
                        .model_pose(entry.appearance.entity);
                    stage.set_model_pose(entry.instance, &rest.unwrap_or_default());
                }
                entry.place(simulation, blender, stage);
            }
        });
        self.animate(simulation, blender, camera, stage);
    }

    fn animate(
        &mut self,
        simulation: &Simulation,
        blender: &Blender,
        camera: &Camera,
        stage: &mut dyn Stage,
    ) {
        let (game, world) = (simulation.observer(), simulation.world());
        let mut pending: Vec<_> =
            self.animated.iter().filter_map(|&index| world.entity_at(index)).collect();
        let mut done = BTreeSet::new();
        while let Some(entity) = pending.pop() {
            if !done.insert(entity) {
                continue;
            } else if !is_posed(world, entity) || world.has::<OnBone>(entity) {
                pending.extend(world.children(entity));
                self.changed.push((entity.index(), false));
            }
            let Some(entry) = self.shown.get_mut(&entity.index()) else { continue };
            let Form::Model(id) = entry.appearance.form else {
                entry.place(simulation, blender, stage);
                continue;
            };
            entry.poses = is_posed(world, entity).then(|| entry.poses.take().unwrap_or_default());
            if world.has::<Puppet>(entity) {
                // Its bones are where bodies are drawn, which is known only for this frame.
                let pose = Scene::from(blender.viewpoint(game)).model_pose(entity);
                stage.set_model_pose(entry.instance, &pose.unwrap_or_default());
                entry.poses = Some(ModelPoses::default());
            } else if let Some((poses, pose)) =
                entry.poses.as_mut().zip(Scene::from(blender.viewpoint(game)).pose(entity))
            {
                let radius = *self.radii.entry(id).or_insert_with(|| {
                    game.assets()
                        .model(id)
                        .map(|it| it.bounds())
                        .map_or(1.0, |(a, b)| a.distance(b) / 2.0)
                });
                let radius = radius * entry.appearance.style.scale.abs().max_element();
                let tick = blender.clocks()[blender.clock_of(world, entity)] as u64;
                let stride = camera.animation_stride(pose.position, radius);
                poses.update(
                    (Scene::from(blender.viewpoint(game)), entity),
                    tick,
                    stride,
                    (stage, entry.instance),
                );
            }
            entry.place(simulation, blender, stage);
        }
    }

    /// Hides these entities, and shows again those that were hidden and are not among them.
    pub fn hide(&mut self, entities: BTreeSet<Entity>, stage: &mut dyn Stage) {
        let before =
            std::mem::replace(&mut self.hidden, entities.iter().map(|it| it.index()).collect());
        for index in before.union(&self.hidden) {
            let (was, is) = (before.contains(index), self.hidden.contains(index));
            let Some(Shown { appearance: Appearance { style, .. }, instance, .. }) =
                self.shown.get(index)
            else {
                continue;
            };
            if was != is || self.changed.contains(&(*index, true)) {
                let mut style = *style;
                style.color.a *= f32::from(!is);
                stage.set_style(*instance, style);
            }
        }
    }

    pub fn gather_sheets(&mut self, own: &BTreeMap<String, Sheet>, assets: &Assets) {
        let loaded = assets.ids().filter_map(|(name, id)| {
            let mut sheet = Sheet::from(assets.sheet(id)?.clone());
            let density =
                assets.metadata(id, "pixels_per_metre").and_then(|text| text.parse().ok());
            sheet.pixels_per_metre = density.unwrap_or(sheet.pixels_per_metre);
            Some((name.to_owned(), sheet))
        });
        self.sheets.get_or_insert_with(|| loaded.chain(own.clone()).collect());
    }

    /// Takes everything off the stage.
    pub fn clear(&mut self, stage: &mut dyn Stage) {
        std::mem::take(self).meshes.into_values().for_each(|mesh| stage.remove_mesh(mesh));
    }

    pub fn entity_of(&self, instance: InstanceId) -> Option<Entity> {
        let entry = self.shown.values().find(|entry| entry.instance == instance)?;
        Some(entry.appearance.entity)
    }

    fn set_appearance(
        &mut self,
        index: u32,
        appearance: Option<Appearance>,
        simulation: &Simulation,
        stage: &mut dyn Stage,
    ) {
        if let (Some(entry), Some(appearance)) = (self.shown.get_mut(&index), appearance)
            && (entry.appearance.entity, entry.appearance.form)
                == (appearance.entity, appearance.form)
        {
            if std::mem::replace(&mut entry.appearance, appearance).style != appearance.style {
                stage.set_style(entry.instance, appearance.style);
            }
            return;
        }
        if let Some(entry) = self.shown.remove(&index) {
            stage.remove_instance(entry.instance);
            if let form @ Form::Custom(..) = entry.appearance.form {
                self.meshes.remove(&form).into_iter().for_each(|mesh| stage.remove_mesh(mesh));
            }
        }
        if let Some(appearance) = appearance
            && let Some(mesh) = self.mesh(appearance, simulation, stage)
        {
            self.shown.insert(
                index,
                Shown {
                    appearance,
                    instance: stage.add_instance(mesh, appearance.style),
                    motion: None,
                    poses: None,
                },
            );
        }
    }

    fn mesh(
        &mut self,
        Appearance { entity, form, .. }: Appearance,
        simulation: &Simulation,
        stage: &mut dyn Stage,
    ) -> Option<MeshId> {
        let assets = simulation.observer().assets();
        if let Some(&mesh) = self.meshes.get(&form) {
            return Some(mesh);
        }
        let mesh = match form {
            Form::Sphere => stage.add_mesh(&primitives::sphere(1.0)),
            Form::Cube => stage.add_mesh(&primitives::cuboid(Vec3::ONE)),
            Form::Cylinder => stage.add_mesh(&primitives::cylinder(1.0, 1.0)),
            Form::Cone => stage.add_mesh(&primitives::cone(1.0, 1.0)),
            Form::Capsule(steps) => {
                stage.add_mesh(&primitives::capsule(1.0, f32::from(steps) / CAPSULE_STEPS))
            }
            Form::Model(id) => stage.add_model(assets.model(id)?),
            Form::Custom(..) => {
                let shape = simulation.world().get::<Geometry>(entity)?.shape(assets).ok()?;
                stage.add_mesh(&faceted(&shape.triangles()))
            }
        };
        self.meshes.insert(form, mesh);
        Some(mesh)
    }
}

fn is_posed(world: &World, entity: Entity) -> bool {
    world.has::<Animator>(entity) || world.has::<Puppet>(entity)
}

pub(crate) fn faceted(triangles: &[[Vec3; 3]]) -> Mesh {
    let indices = (0..triangles.len() as u32).map(|at| [3 * at, 3 * at + 1, 3 * at + 2]);
    let mut mesh =
        Mesh { positions: triangles.concat(), triangles: indices.collect(), ..Mesh::default() };
    mesh.shade_flat();
    mesh
}

impl Appearance {
    fn of(world: &World, entity: Entity, assets: &Assets) -> Option<Self> {
        let look = world.get::<Look>(entity).map(|look| *look);
        let figure = world.get::<Figure>(entity).map(|figure| *figure);
        let figure = figure.filter(|figure| assets.model(figure.prefab).is_some());
        let look =
            look.or(figure.map(|_| Look::new(0xffffff))).filter(|_| world.has::<Pose>(entity))?;
        let character = world.get::<Character>(entity).map(|character| {
            (
                Collider::Capsule(character.radius, character.height / 2.0 - character.radius),
                character.height / 2.0,
            )
        });
        let body = || world.get::<Body>(entity).map(|body| (body.collider, 0.0));
        let own = figure.map(|figure| Collider::Model(figure.prefab)).or(look.shape);
        let (shape, lift) = own.map(|shape| (shape, 0.0)).or(character).or_else(body)?;
        let (form, scale) = match shape {
            Collider::Sphere(radius) => (Form::Sphere, Vec3::splat(radius)),
            Collider::Box(half) => (Form::Cube, half),
            Collider::Cylinder(radius, half) => (Form::Cylinder, vec3(radius, half, radius)),
            Collider::Cone(radius, half) => (Form::Cone, vec3(radius, half, radius)),
            Collider::Capsule(radius, half) => {
                (Form::Capsule((half / radius * CAPSULE_STEPS).round() as u16), Vec3::splat(radius))
            }
            Collider::Model(id) => {
                (Form::Model(id), figure.map_or(Vec3::ONE, |figure| figure.scale))
            }
            Collider::Custom => {
                (Form::Custom(entity.index(), world.get::<Geometry>(entity)?.digest()), Vec3::ONE)
            }
            _ => return None,
        };
        Some(Self {
            entity,
            form,
            style: Style::new(look.color()).scale(scale).finish(look.surface()),
            lift: lift.into(),
        })
    }
}

impl Shown {
    fn place(&mut self, simulation: &Simulation, blender: &Blender, stage: &mut dyn Stage) {
        let (world, entity) = (simulation.world(), self.appearance.entity);
        let Some((span, clock)) =
            Scene::from(blender.viewpoint(simulation.observer())).motion(entity)
        else {
            return;
        };
        let [from, to] = [span.from, span.to].map(|pose| {
            Pose::new(pose.position + dvec3(0.0, self.appearance.lift, 0.0), pose.rotation)
        });
        let motion = if self.poses.as_ref().is_some_and(ModelPoses::is_blended) {
            let clock = blender.clock_of(world, entity);
            one_tick_of(&span, blender.clocks()[clock] as u64, clock)
        } else if from == to {
            Motion::still(to)
        } else {
            Motion {
                from,
                to,
                from_tick: span.start.0 as u32,
                to_tick: span.end.0 as u32,
                clock: clock as u8,
            }
        };
        if self.motion.replace(motion) != Some(motion) {
            stage.set_motion(self.instance, motion);
        }
    }
}
