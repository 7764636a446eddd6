//! A textured banner on a chain of bones, posed five times a second. The GPU skins it and blends
//! the poses, so it waves smoothly, while the debug lines on its bones show each tick as it is.
//!
//! Drag to orbit, and scroll to zoom.

use std::ops::ControlFlow;
use std::time::Duration;
use tickwind_assets::{Image, Material, Node, Skin, Texture, Transform};
use tickwind_input::{Devices, InputEvent, Orbit};
use tickwind_math::{DVec3, Mat4, Pose, Quat, Vec3, Vec4, dvec3, portable, vec2, vec3};
use tickwind_view::{Color, InstanceId, Mesh, Model, ModelPose, Motion, Stage, Style, View};
use tickwind_window::{App, WindowSettings};

const TICKS_PER_SECOND: f64 = 5.0;
const BONES: u16 = 16;
/// Metres.
const BONE_LENGTH: f32 = 0.25;

fn main() -> Result<(), tickwind_window::Error> {
    let orbit = Orbit::looking_at(dvec3(3.0, 2.5, 5.0), dvec3(2.0, 1.0, 0.0));
    let app = Banner { model: banner(), instance: None, orbit, devices: Devices::default() };
    tickwind_window::run(WindowSettings::new("Banner"), app)
}

struct Banner {
    model: Model,
    instance: Option<InstanceId>,
    orbit: Orbit,
    devices: Devices,
}

impl App for Banner {
    fn input(&mut self, event: &InputEvent) {
        self.devices.apply(event);
    }

    fn frame(&mut self, now: Duration, stage: &mut dyn Stage, view: &mut View) -> ControlFlow<()> {
        let instance = *self.instance.get_or_insert_with(|| {
            let mesh = stage.add_model(&self.model);
            stage.add_instance(mesh, Style::default())
        });
        view.clocks[0] = now.as_secs_f64() * TICKS_PER_SECOND;
        let tick = view.clocks[0] as u32;
        let (from, to) = (wave(&self.model, tick), wave(&self.model, tick + 1));
        stage.set_motion(
            instance,
            Motion { from_tick: tick, to_tick: tick + 1, ..Motion::default() },
        );
        stage.set_model_poses(instance, &from, &to);

        view.lines.grid(Pose::IDENTITY, 6, 1.0, Color::hex(0x607080));
        for bone in from.matrices(&self.model) {
            view.lines.cross(
                DVec3::from(bone.transform_point3(Vec3::ZERO)),
                0.08,
                Color::hex(0xe02020),
            );
        }
        self.orbit.turn(self.devices.mouse_motion());
        self.orbit.zoom(self.devices.wheel());
        self.devices.clear_changes();
        view.camera = self.orbit.camera();
        ControlFlow::Continue(())
    }
}

fn wave(model: &Model, tick: u32) -> ModelPose {
    let mut pose = model.rest_pose();
    for (bone, local) in pose.locals.iter_mut().enumerate().skip(1) {
        let phase = tick as f32 * 0.5 - bone as f32 * 0.7;
        local.rotation = Quat::from_rotation_y(0.3 * portable::sin(phase));
    }
    pose
}

/// A strip 2 m high with one bone, and one pair of vertices, for each step along it.
fn banner() -> Model {
    let (mut model, mut skin) = (Model::default(), Skin::default());
    let mut mesh = Mesh { material: Some(0), ..Mesh::default() };
    for bone in 0..BONES {
        let (x, parent) = (f32::from(bone) * BONE_LENGTH, usize::from(bone).checked_sub(1));
        let transform = Transform::at(Vec3::X * parent.map_or(0.0, |_| BONE_LENGTH));
        model.nodes.push(Node { parent, transform, ..Node::default() });
        skin.joints.push(bone.into());
        skin.inverse_binds.push(Mat4::from_translation(Vec3::X * -x));
        for y in [0.0, 2.0] {
            mesh.positions.push(vec3(x, y, 0.0));
            mesh.normals.push(Vec3::Z);
            mesh.uvs.push(vec2(x, y));
            mesh.joints.push([bone, 0, 0, 0]);
            mesh.weights.push(Vec4::X);
        }
        if let Some(first) = (2 * u32::from(bone)).checked_sub(2) {
            mesh.triangles
                .extend([[first, first + 2, first + 1], [first + 1, first + 2, first + 3]]);
        }
    }
    let [gold, blue] = [0xffc93c, 0x2458c8].map(|rgb| Color::hex(rgb).to_bytes());
    let checks =
        Image { width: 2, height: 2, rgba: [gold, blue, blue, gold].concat(), ..Image::default() };
    let mut cloth = Material::default();
    cloth.color_texture = Some(Texture { nearest: true, ..Texture::default() });
    cloth.double_sided = true;
    (model.nodes[0].meshes, model.nodes[0].skin) = (vec![0], Some(0));
    Model {
        meshes: vec![mesh],
        materials: vec![cloth],
        images: vec![checks],
        skins: vec![skin],
        ..model
    }
}
