//! Keeps a stage's instances equal to the entities that have a look or a figure.

use super::appearance::{Appearance, Form};
use super::figures::{ModelPoses, one_tick_of};
use super::looks::Looks;
use super::meshes::Meshes;
use std::collections::{BTreeMap, BTreeSet};
use tickwind_ecs::{Entity, World};
use tickwind_math::{Pose, dvec3};
use tickwind_plugins::{Animator, Ik, OnBone, Puppet, Scene};
use tickwind_sim::Simulation;
use tickwind_sim::blend::Blender;
use tickwind_view::{Camera, InstanceId, Motion, Spreader, Stage, View};

struct Shown {
    appearance: Appearance,
    instance: InstanceId,
    motion: Option<Motion>,
    /// If it is animated.
    poses: Option<ModelPoses>,
}

#[derive(Default)]
pub(super) struct Instances {
    pub meshes: Meshes,
    shown: BTreeMap<u32, Shown>,
    /// The indices that change with no word from the blender: the animated, and what is on bones.
    animated: BTreeSet<u32>,
    /// The instances that frames have hidden, by the indices of their entities.
    hidden: BTreeSet<u32>,
    /// Each index that the last update was told of, and whether its appearance may have changed.
    pub changed: Vec<(u32, bool)>,
    spreader: Spreader,
    /// Those that have only moved, and whose turn it is.
    due: Vec<u32>,
    /// The local clock at the last update.
    clock: f64,
}

impl Instances {
    /// Tells `stage` what has changed since the last call.
    pub fn update(
        &mut self,
        simulation: &Simulation,
        blender: &mut Blender,
        (looks, view): (&mut Looks, &View),
        stage: &mut dyn Stage,
    ) {
        self.changed.clear();
        blender.drain_changed(simulation.world(), |blender, index, restyled| {
            self.changed.push((index, restyled));
            if restyled {
                self.refresh(index, true, (simulation, blender), stage);
            } else if self.spreader.is_urgent(index) {
                self.due.push(index);
            }
        });
        let (mut due, clock) = (std::mem::take(&mut self.due), blender.clocks()[0]);
        self.spreader.take_turns(
            clock - std::mem::replace(&mut self.clock, clock),
            &view.camera,
            &mut due,
        );
        for index in due.drain(..) {
            self.refresh(index, false, (simulation, blender), stage);
        }
        self.due = due;
        let scene = Scene::from(blender.viewpoint(simulation.observer()));
        for index in self.meshes.review((simulation, scene), (looks, view), stage) {
            self.changed.push((index, true));
            self.refresh(index, true, (simulation, blender), stage);
        }
        self.animate(simulation, blender, &view.camera, stage);
    }

    fn refresh(
        &mut self,
        index: u32,
        restyled: bool,
        (simulation, blender): (&Simulation, &Blender),
        stage: &mut dyn Stage,
    ) {
        let (world, assets) = (simulation.world(), simulation.observer().assets());
        if restyled || !self.shown.contains_key(&index) {
            let appearance =
                world.entity_at(index).and_then(|it| Appearance::of(world, it, assets));
            self.set_appearance(index, appearance, simulation, stage);
            let moves = |it: &Entity| is_posed(world, *it) || world.has::<OnBone>(*it);
            let is_animated = world.entity_at(index).filter(moves).is_some();
            _ = if is_animated {
                self.animated.insert(index)
            } else {
                self.animated.remove(&index)
            };
        }
        if let Some(entry) = self.shown.get_mut(&index).filter(|_| !self.animated.contains(&index))
        {
            if entry.poses.take().is_some() {
                let rest = Scene::from(blender.viewpoint(simulation.observer()))
                    .model_pose(entry.appearance.entity);
                stage.set_model_pose(entry.instance, &rest.unwrap_or_default());
            }
            if let Some(motion) = entry.motion_now(simulation, blender) {
                let radius = || entry.appearance.radius(assets);
                entry.set_motion(self.spreader.prolong(index, &motion, radius), stage);
            }
        }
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
            if world.has::<Puppet>(entity) || world.has::<Ik>(entity) {
                // Its bones follow where other things are drawn, which is known only for this frame.
                let pose = Scene::from(blender.viewpoint(game)).model_pose(entity);
                stage.set_model_pose(entry.instance, &pose.unwrap_or_default());
                entry.poses = Some(ModelPoses::default());
            } else if let Some((poses, pose)) =
                entry.poses.as_mut().zip(Scene::from(blender.viewpoint(game)).pose(entity))
            {
                let radius = game.assets().bounds(id).map_or(1.0, |(a, b)| a.distance(b) / 2.0);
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

    /// Takes everything off the stage.
    pub fn clear(&mut self, stage: &mut dyn Stage) {
        std::mem::take(self).meshes.clear(stage);
    }

    pub fn instance_of(&self, entity: Entity) -> Option<InstanceId> {
        Some(self.shown.get(&entity.index()).filter(|it| it.appearance.entity == entity)?.instance)
    }

    pub fn at(&self, index: u32) -> Option<(InstanceId, Entity)> {
        self.shown.get(&index).map(|it| (it.instance, it.appearance.entity))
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
            self.meshes.give_back(entry.appearance.form, stage);
        }
        if let Some(appearance) = appearance
            && let Some(mesh) = self.meshes.take(&appearance, simulation, stage)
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
}

fn is_posed(world: &World, entity: Entity) -> bool {
    world.has::<Animator>(entity) || world.has::<Puppet>(entity) || world.has::<Ik>(entity)
}

impl Shown {
    fn place(&mut self, simulation: &Simulation, blender: &Blender, stage: &mut dyn Stage) {
        self.motion_now(simulation, blender).into_iter().for_each(|it| self.set_motion(it, stage));
    }

    fn set_motion(&mut self, motion: Motion, stage: &mut dyn Stage) {
        if self.motion.replace(motion) != Some(motion) {
            stage.set_motion(self.instance, motion);
        }
    }

    fn motion_now(&self, simulation: &Simulation, blender: &Blender) -> Option<Motion> {
        let (world, entity) = (simulation.world(), self.appearance.entity);
        let (span, clock) = Scene::from(blender.viewpoint(simulation.observer())).motion(entity)?;
        let [from, to] = [span.from, span.to].map(|pose| {
            Pose::new(pose.position + dvec3(0.0, self.appearance.lift, 0.0), pose.rotation)
        });
        Some(if self.poses.as_ref().is_some_and(ModelPoses::is_blended) {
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
        })
    }
}
