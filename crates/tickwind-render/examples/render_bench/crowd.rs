//! Two crowds in which everything moves, at 30 ticks and 120 frames a second.

use std::collections::BTreeMap;
use std::error::Error;
use std::time::{Duration, Instant};
use tickwind_assets::{Node, Skin, Transform};
use tickwind_math::{DVec3, Mat4, Pose, Quat, Vec3, Vec4, dvec3};
use tickwind_render::{FrameStats, Quality, Renderer};
use tickwind_view::{
    Camera, Color, InstanceId, Model, ModelPose, Motion, Spreader, Stage, Style, View, primitives,
};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const FRAMES_PER_TICK: u32 = 4;
/// Ticks are measured for this long, but at least twice and after one to warm up.
const BUDGET: Duration = Duration::from_secs(5);
/// How many ticks pass between the baseline's frame and a timed tick, so that all is as it is in a game.
const SETTLING_TICKS: u32 = 8;
/// How many frames are timed pass by pass.
const TIMED_FRAMES: usize = 5;
const BONES: usize = 32;
const HEIGHT: f32 = 1.8;
const HALF_CUBE: f32 = 0.15;
/// The two ways must draw the same picture, but for this share of its bytes.
const TOLERANCE: f64 = 0.01;

pub struct Crowd {
    name: &'static str,
    renderer: Renderer,
    view: View,
    /// The skeleton, if the members have one.
    model: Option<Model>,
    members: Vec<Member>,
    /// Of each member.
    radius: f32,
    spreader: Spreader,
    due: Vec<u32>,
    tick: u32,
}

struct Member {
    instance: InstanceId,
    home: DVec3,
    motion: Motion,
    poses: [ModelPose; 2],
}

/// Milliseconds, frame by frame.
#[derive(Default)]
struct Times {
    /// Changing the stage.
    feed: Vec<f64>,
    /// From the first change to the stage until the frame is submitted.
    prepare: Vec<f64>,
    /// The same, until the GPU has finished it.
    whole: Vec<f64>,
}

impl Crowd {
    pub fn cubes() -> Result<Self> {
        let mut renderer = Renderer::offscreen(1920, 1080, Some(Quality::HIGH))?;
        let mesh = renderer.add_mesh(&primitives::cuboid(Vec3::splat(HALF_CUBE)));
        let home = |at: u32| dvec3((at % 100).into(), (at / 2000).into(), (at / 100 % 20).into());
        let homes = (0..100_000).map(|at| (home(at) - dvec3(49.5, 24.5, 19.0)) * 0.6);
        Ok(Self::new("cube", renderer, mesh, None, homes, dvec3(0.0, 3.0, 36.0)))
    }

    pub fn characters() -> Result<Self> {
        let mut renderer = Renderer::offscreen(1920, 1080, Some(Quality::HIGH))?;
        let model = character();
        let mesh = renderer.add_model(&model);
        let homes =
            (0..1000).map(|at: i32| dvec3((at % 40 - 20).into(), 0.0, (at / 40 - 12).into()));
        Ok(Self::new("character", renderer, mesh, Some(model), homes, dvec3(0.0, 20.0, 28.0)))
    }

    fn new(
        name: &'static str,
        mut renderer: Renderer,
        mesh: tickwind_view::MeshId,
        model: Option<Model>,
        homes: impl Iterator<Item = DVec3>,
        eye: DVec3,
    ) -> Self {
        let member = |home: DVec3| Member {
            instance: renderer
                .add_instance(mesh, Style::new(Color::hsv(home.x as f32 / 60.0, 0.6, 0.9))),
            home,
            motion: Motion::default(),
            poses: Default::default(),
        };
        let members = homes.map(member).collect();
        let mut view = View::default();
        view.camera = Camera::looking_at(eye, DVec3::ZERO);
        let radius = if model.is_some() { HEIGHT } else { Vec3::splat(HALF_CUBE).length() };
        let (spreader, due, tick) = Default::default();
        Self { name, renderer, view, model, members, radius, spreader, due, tick }
    }

    pub fn measure(mut self) -> Result<Vec<(String, f64)>> {
        self.check_that_both_ways_agree()?;
        let [mut on_tick, mut between, mut baseline] = <[Times; 3]>::default();
        let (start, mut slowest, mut stats) = (Instant::now(), Vec::new(), FrameStats::default());
        while slowest.len() < 2 || start.elapsed() < BUDGET {
            self.settle()?;
            self.simulate();
            self.frame(0, Self::hand_over, &mut on_tick)?;
            for frame in 1..FRAMES_PER_TICK {
                stats = self.frame(frame, Self::hand_over, &mut between)?;
            }
            let later = between.prepare.iter().rev().take(FRAMES_PER_TICK as usize - 1);
            slowest.push(later.chain(on_tick.prepare.last()).copied().fold(0.0, f64::max));
            self.frame(1, Self::blend_on_the_cpu, &mut baseline)?;
        }

        let name = self.name;
        let ratio = median(&between.prepare) / median(&baseline.prepare);
        let prefix = if self.model.is_some() { "character_" } else { "" };
        let mut figures = vec![
            (format!("render.{prefix}between_ticks_ratio"), ratio),
            (format!("render.{prefix}on_tick_ratio"), median(&slowest) / median(&baseline.prepare)),
            (format!("render.{name}_draw_calls"), stats.draw_calls.into()),
        ];
        for (when, times) in
            [("between_ticks", between), ("on_tick", on_tick), ("baseline", baseline)]
        {
            figures.push((format!("render.{name}_{when}_feed_ms"), median(&times.feed)));
            figures.push((format!("render.{name}_{when}_prepare_ms"), median(&times.prepare)));
            figures.push((format!("render.{name}_{when}_frame_ms"), median(&times.whole)));
        }
        for (pass, times) in self.pass_times()? {
            figures.push((format!("render.{name}_{pass}_gpu_ms"), median(&times)));
        }
        Ok(figures)
    }

    /// By the GPU's own clock, for frames between two ticks.
    fn pass_times(&mut self) -> Result<BTreeMap<&'static str, Vec<f64>>> {
        self.settle()?;
        let mut passes = BTreeMap::<_, Vec<_>>::new();
        for _ in 0..TIMED_FRAMES {
            for (pass, time) in self.renderer.time_passes(&self.view)? {
                passes.entry(pass).or_default().push(time.as_secs_f64() * 1e3);
            }
        }
        Ok(passes)
    }

    fn check_that_both_ways_agree(&mut self) -> Result<()> {
        self.settle()?;
        let ours = self.renderer.capture(&self.view);
        self.blend_on_the_cpu(0);
        let theirs = self.renderer.capture(&self.view);
        let (ours, theirs) = (ours?.rgba, theirs?.rgba);
        let differing = ours.iter().zip(&theirs).filter(|(a, b)| a.abs_diff(**b) > 16).count();
        if differing as f64 > TOLERANCE * ours.len() as f64 {
            return Err(format!("the {}s differ from the baseline's", self.name).into());
        }
        Ok(())
    }

    /// Plays on for a while, and draws only the last frame.
    fn settle(&mut self) -> Result<()> {
        for _ in 0..SETTLING_TICKS {
            self.simulate();
            for frame in 0..FRAMES_PER_TICK {
                self.set_clock(frame);
                self.hand_over(frame);
            }
        }
        self.renderer.draw(&self.view)?;
        Ok(self.renderer.wait()?)
    }

    fn set_clock(&mut self, frame: u32) {
        self.view.clocks[0] = f64::from(self.tick) + f64::from(frame) / f64::from(FRAMES_PER_TICK);
    }

    fn frame(
        &mut self,
        frame: u32,
        feed: fn(&mut Self, u32),
        times: &mut Times,
    ) -> Result<FrameStats> {
        self.set_clock(frame);
        let start = Instant::now();
        feed(self, frame);
        times.feed.push(start.elapsed().as_secs_f64() * 1e3);
        let stats = self.renderer.draw(&self.view)?;
        times.prepare.push(start.elapsed().as_secs_f64() * 1e3);
        self.renderer.wait()?;
        times.whole.push(start.elapsed().as_secs_f64() * 1e3);
        Ok(stats)
    }

    /// Stands in for the game, so it is not timed.
    fn simulate(&mut self) {
        self.tick += 1;
        let tick = self.tick;
        for (index, member) in self.members.iter_mut().enumerate() {
            let phases = [tick, tick + 1].map(|tick| tick as f32 / 10.0 + index as f32);
            let [from, to] = phases.map(|phase| {
                Pose::new(
                    member.home + DVec3::Y * f64::from(0.1 * phase.sin()),
                    Quat::from_rotation_y(phase),
                )
            });
            member.motion = Motion { from, to, from_tick: tick, to_tick: tick + 1, clock: 0 };
            let Some(model) = &self.model else { continue };
            for (pose, phase) in member.poses.iter_mut().zip(phases) {
                pose.reset(model);
                let bend = Quat::from_rotation_z(0.03 * phase.sin());
                pose.locals.iter_mut().for_each(|bone| bone.rotation = bend);
            }
        }
    }

    /// As a game's screen does, in each frame of a tick.
    fn hand_over(&mut self, frame: u32) {
        let moved = 0..if frame == 0 { self.members.len() as u32 } else { 0 };
        self.due.extend(moved.filter(|&at| self.spreader.is_urgent(at)));
        self.spreader.take_turns(
            1.0 / f64::from(FRAMES_PER_TICK),
            &self.view.camera,
            &mut self.due,
        );
        for at in self.due.drain(..) {
            let Member { instance, motion, poses: [from, to], .. } = &self.members[at as usize];
            let motion = self.spreader.prolong(at, motion, || self.radius);
            self.renderer.set_motion(*instance, motion);
            if self.model.is_some() {
                self.renderer.set_model_poses(*instance, from, to);
            }
        }
    }

    fn blend_on_the_cpu(&mut self, _frame: u32) {
        let mut pose = ModelPose::default();
        for Member { instance, motion, poses: [from, to], .. } in &self.members {
            self.renderer.set_motion(*instance, Motion::still(motion.pose_at(&self.view.clocks)));
            if self.model.is_some() {
                pose.locals.clone_from(&from.locals);
                pose.morph_weights.clone_from(&from.morph_weights);
                pose.blend(to, self.view.clocks[0].fract() as f32);
                self.renderer.set_model_pose(*instance, &pose);
            }
        }
    }
}

/// A capsule of 1,088 triangles on a spine of 32 bones, with four weights to a vertex.
fn character() -> Model {
    let bone_length = HEIGHT / BONES as f32;
    let mut mesh = primitives::capsule(0.3, HEIGHT / 2.0 - 0.3);
    for position in &mut mesh.positions {
        position.y += HEIGHT / 2.0;
        let lowest = ((position.y / bone_length) as u16).min(BONES as u16 - 4);
        mesh.joints.push([0, 1, 2, 3].map(|step| lowest + step));
        mesh.weights.push(Vec4::new(0.4, 0.3, 0.2, 0.1));
    }
    let mut model = Model::from(mesh);
    model.nodes[0].skin = Some(0);
    let transform = Transform::at(Vec3::Y * bone_length);
    model.nodes.extend((1..BONES).map(|bone| Node {
        parent: Some(bone - 1),
        transform,
        ..Node::default()
    }));
    let inverse_binds = model.rest_pose().matrices(&model).iter().map(Mat4::inverse).collect();
    model.skins.push(Skin { joints: (0..BONES).collect(), inverse_binds });
    model
}

fn median(values: &[f64]) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted[sorted.len() / 2]
}
