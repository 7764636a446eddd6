//! Keeps one instance on the stage for each body in a world.

use std::collections::BTreeMap;
use tickwind_math::{Pose, Rng, Vec3};
use tickwind_physics::{BodyId, BodyKind, BodyRef, Shape, ShapeKind, World};
use tickwind_view::{Color, Finish, InstanceId, Mesh, MeshId, Motion, Stage, Style, primitives};

const GROUND: Color = Color::hex(0xa9b4bf);
const OBSTACLE: Color = Color::hex(0x7d9cc0);
const KINEMATIC: Color = Color::hex(0x7c6fd6);
const SENSOR: Color = Color::hex(0x5fe08a).with_alpha(0.25);
const ASLEEP: Color = Color::hex(0x565f70);
/// How far a sleeper's colour goes towards `ASLEEP`.
const FADE: f32 = 0.75;
/// A static body that is at least this many metres across is ground, and any other an obstacle.
const GROUND_SIZE: f32 = 30.0;

#[derive(Default)]
pub struct Figures {
    /// By the shape's digest.
    meshes: BTreeMap<u64, MeshId>,
    figures: BTreeMap<BodyId, Figure>,
}

struct Figure {
    instance: InstanceId,
    /// Its digest.
    shape: u64,
    pose: Pose,
    is_sensor: bool,
    is_ball: bool,
}

impl Figures {
    /// Puts every body where it is, with no blending: at the start, and after a jump in time.
    pub fn place_all(&mut self, stage: &mut dyn Stage, world: &World) {
        self.refit(stage, world);
        for body in world.bodies() {
            let figure = self.figure(stage, body);
            figure.pose = body.pose();
            stage.set_motion(figure.instance, Motion::still(figure.pose));
            stage.set_style(figure.instance, figure.style(body, body.id()));
        }
    }

    /// Follows the bodies that have come, gone or changed their shape.
    pub fn refit(&mut self, stage: &mut dyn Stage, world: &World) {
        let is_stale = |&id: &BodyId, it: &mut Figure| {
            world.body(id).is_none_or(|body| body.shape().digest() != it.shape)
        };
        self.figures.extract_if(.., is_stale).for_each(|it| stage.remove_instance(it.1.instance));
        world.bodies().for_each(|body| _ = self.figure(stage, body));
    }

    /// Follows the step that led to `tick`, at the cost of what moved in it.
    pub fn follow(&mut self, stage: &mut dyn Stage, world: &World, tick: u32) {
        for body in world.moved().filter_map(|id| world.body(id)) {
            let (figure, to) = (self.figure(stage, body), body.pose());
            let from = std::mem::replace(&mut figure.pose, to);
            let motion = Motion { from, to, from_tick: tick - 1, to_tick: tick, clock: 0 };
            stage.set_motion(figure.instance, motion);
            stage.set_style(figure.instance, figure.style(body, body.id()));
        }
    }

    /// Gives the bodies of each island one colour, until they are next placed or followed.
    pub fn color_islands(&self, stage: &mut dyn Stage, world: &World) {
        for (id, island) in world.island_ids() {
            if let (Some(figure), Some(body)) = (self.figures.get(&id), world.body(id)) {
                stage.set_style(figure.instance, figure.style(body, island));
            }
        }
    }

    pub fn clear(&mut self, stage: &mut dyn Stage) {
        std::mem::take(self).meshes.into_values().for_each(|mesh| stage.remove_mesh(mesh));
    }

    fn figure(&mut self, stage: &mut dyn Stage, body: BodyRef) -> &mut Figure {
        self.figures.entry(body.id()).or_insert_with(|| {
            let shape = body.shape();
            let mesh = self
                .meshes
                .entry(shape.digest())
                .or_insert_with(|| stage.add_mesh(&mesh_of(shape)));
            let figure = Figure {
                instance: stage.add_instance(*mesh, Style::default()),
                shape: shape.digest(),
                pose: body.pose(),
                is_sensor: body.def().sensor,
                is_ball: matches!(shape.kind(), ShapeKind::Sphere(_)),
            };
            stage.set_motion(figure.instance, Motion::still(figure.pose));
            stage.set_style(figure.instance, figure.style(body, body.id()));
            figure
        })
    }
}

impl Figure {
    /// A dynamic body takes its hue from `leader`: itself, or the first of its island.
    fn style(&self, body: BodyRef, leader: BodyId) -> Style {
        let hue = Color::hsv(Rng::new(leader.0).unit(), 0.62, 0.92);
        let finish = if self.is_ball { Finish::Ball } else { Finish::Plain };
        match body.kind() {
            _ if self.is_sensor => Style::new(SENSOR),
            BodyKind::Static => {
                let (min, max) = body.shape().extent();
                let color = if min.distance(max) < GROUND_SIZE { OBSTACLE } else { GROUND };
                Style::new(color).finish(Finish::Tiles)
            }
            BodyKind::Kinematic => Style::new(KINEMATIC).finish(Finish::Glossy),
            BodyKind::Dynamic if body.is_asleep() => {
                Style::new(hue.mix(ASLEEP, FADE)).finish(finish)
            }
            BodyKind::Dynamic => Style::new(hue).finish(finish),
        }
    }
}

fn mesh_of(shape: &Shape) -> Mesh {
    match shape.kind() {
        ShapeKind::Sphere(radius) => primitives::sphere(radius),
        ShapeKind::Cuboid(half) => primitives::cuboid(half),
        ShapeKind::Capsule(radius, half_height) => primitives::capsule(radius, half_height),
        ShapeKind::Cylinder(radius, half_height) => primitives::cylinder(radius, half_height),
        ShapeKind::Cone(radius, half_height) => primitives::cone(radius, half_height),
        ShapeKind::Mesh(..) => {
            // A mesh is solid from both sides.
            let sides = shape.triangles().into_iter().flat_map(|[a, b, c]| [[a, b, c], [a, c, b]]);
            faceted(sides.collect())
        }
        _ => faceted(shape.triangles()),
    }
}

fn faceted(triangles: Vec<[Vec3; 3]>) -> Mesh {
    let indices = (0..triangles.len() as u32).map(|at| [0, 1, 2].map(|corner| 3 * at + corner));
    let mut mesh =
        Mesh { triangles: indices.collect(), positions: triangles.concat(), ..Mesh::default() };
    mesh.shade_flat();
    mesh
}
