//! Stands a subject of any size on a floor, and frames it.

use super::sprites;
use anyhow::{Result, bail};
use std::path::Path;
use tickwind_assets::{AlphaMode, Asset, Material, Model, ModelPose, Texture};
use tickwind_input::Orbit;
use tickwind_math::{Pose, Vec3, vec3};
use tickwind_view::{Color, Finish, InstanceId, Motion, Stage, Style, View, primitives};

/// Every subject is scaled to this radius in metres, which the default light suits.
const RADIUS: f32 = 1.5;
/// Radians. A long lens keeps a model's proportions.
const FOV: f32 = 0.6;
/// A solid subject is seen from a little to one side and above, in radians.
const YAW: f32 = 0.45;
const PITCH: f32 = 0.25;
/// The picture is this much wider than the subject needs.
const MARGIN: f32 = 1.12;
/// A subject thinner than this share of its width is flat, and is seen from straight ahead.
const FLAT: f32 = 0.02;
/// Moments of a clip that are measured, so that one framing holds all of it.
const FRAMING_SAMPLES: u32 = 12;

/// Which moment is shown, and from where.
pub struct Shot {
    pub clip: Option<usize>,
    pub seconds: f32,
    /// Radians, or `None` to suit the subject.
    pub yaw: Option<f32>,
    pub pitch: Option<f32>,
}

pub struct Subject {
    pub model: Model,
}

pub struct Studio {
    pub orbit: Orbit,
    instance: InstanceId,
}

impl Subject {
    pub fn open(path: &Path) -> Result<Self> {
        let model = match Asset::open(path)? {
            Asset::Model(model) => model,
            Asset::Sheet(sheet) => sprites::flip_book(sheet),
            Asset::Image(image) => sprites::poster(image),
        };
        Ok(Self { model })
    }

    /// Lays a picture on every mesh, for formats whose games choose the texture themselves.
    pub fn wear(&mut self, picture: &Path) -> Result<()> {
        let Asset::Image(image) = Asset::open(picture)? else {
            bail!("{} is not a picture", picture.display());
        };
        let model = &mut self.model;
        let mut material = Material::default();
        material.color_texture = Some(Texture { image: 0, nearest: true, ..Texture::default() });
        (material.alpha, material.double_sided) = (AlphaMode::Mask(0.5), true);
        (model.images, model.materials) = (vec![image], vec![material]);
        model.meshes.iter_mut().for_each(|mesh| mesh.material = Some(0));
        Ok(())
    }

    pub fn set_up(&self, shot: &Shot, stage: &mut dyn Stage, view: &mut View) -> Studio {
        let (min, max) = self.bounds(shot.clip);
        let scale = RADIUS / (min.distance(max) / 2.0).max(f32::MIN_POSITIVE.sqrt());
        let half = (max - min) / 2.0 * scale;
        let mesh = stage.add_model(&self.model);
        let instance = stage.add_instance(mesh, Style::default().scale(Vec3::splat(scale)));
        let centred = (min + max).as_dvec3() * f64::from(-scale / 2.0);
        stage.set_motion(instance, Motion::still(centred.into()));

        let is_flat = half.z < FLAT * half.max_element();
        if !is_flat {
            add_floor(stage, -half.y);
        }
        let mut orbit = Orbit::looking_at(Vec3::Z.into(), Vec3::ZERO.into());
        // A glTF model faces +Z, and one from Blitz3D the other way.
        let front = if self.model.timeline.is_some() { std::f32::consts::PI } else { 0.0 };
        orbit.yaw = shot.yaw.unwrap_or(if is_flat { front } else { front + YAW });
        orbit.pitch = -shot.pitch.unwrap_or(if is_flat { 0.0 } else { PITCH });
        orbit.distance = distance_to_fit(&orbit, half, view.viewport.x / view.viewport.y);

        let light = &mut view.lighting;
        (light.to_sun, light.clouds) = (vec3(-0.35, 0.7, 0.65), 0.0);
        (light.zenith, light.horizon) = (Color::hex(0x8fa6c4), Color::hex(0xc3ccd8));
        (light.sun_color, light.sky_light) = (Color::hex(0xfff8ec), Color::hex(0xdde6ff));
        (light.shadow_distance, light.occlusion_radius) = (30.0, 0.2);
        light.fog_distance = if is_flat { f32::INFINITY } else { 80.0 };
        Studio { orbit, instance }
    }

    fn pose(&self, clip: Option<usize>, seconds: f32) -> ModelPose {
        let mut pose = self.model.rest_pose();
        if let Some(clip) = clip {
            self.model.clips[clip].sample(seconds, &mut pose);
        }
        pose
    }

    /// The box round the model at rest, or round all of a clip.
    fn bounds(&self, clip: Option<usize>) -> (Vec3, Vec3) {
        let Some(duration) = clip.map(|clip| self.model.clips[clip].duration) else {
            return self.model.bounds();
        };
        let moments = (0..=FRAMING_SAMPLES).map(|at| duration * at as f32 / FRAMING_SAMPLES as f32);
        let points = moments.flat_map(|seconds| self.model.flatten(&self.pose(clip, seconds)).0);
        let boxes = points.map(|point| (point, point));
        boxes.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default()
    }
}

impl Studio {
    pub fn show(&self, subject: &Subject, shot: &Shot, stage: &mut dyn Stage, view: &mut View) {
        stage.set_model_pose(self.instance, &subject.pose(shot.clip, shot.seconds));
        view.camera = self.orbit.camera().with_fov(FOV);
        view.camera.near = self.orbit.distance / 100.0;
    }
}

/// One face only, so that the subject can be seen from below too.
fn add_floor(stage: &mut dyn Stage, height: f32) {
    let mut floor = primitives::cuboid(vec3(400.0, 0.0, 400.0));
    floor.triangles.retain(|&[corner, ..]| floor.normals[corner as usize] == Vec3::Y);
    let floor = stage.add_mesh(&floor);
    let floor = stage.add_instance(floor, Style::new(Color::hex(0x9aa2ad)).finish(Finish::Tiles));
    // A little below, or it would fight with a model's own flat base.
    stage.set_motion(floor, Motion::still(Pose::at(0.0, f64::from(height) - 0.005, 0.0)));
}

/// How far back the camera must stand to see every corner of a box round its target.
fn distance_to_fit(orbit: &Orbit, half: Vec3, aspect: f32) -> f32 {
    let to_camera = orbit.camera().pose.rotation.conjugate();
    let corner =
        |bits: u32| Vec3::from([1, 2, 4].map(|bit| if bits & bit == 0 { -1.0 } else { 1.0 }));
    let corners = (0..8).map(|bits| to_camera * (corner(bits) * half));
    let needs = |at: Vec3| at.z + MARGIN * at.y.abs().max(at.x.abs() / aspect) / (FOV / 2.0).tan();
    corners.map(needs).fold(RADIUS, f32::max)
}
