//! Rapier, with its default settings.

use super::{Engine, Joint, RAY_LENGTH};
use anyhow::{Context, Result, bail};
use harness::clock;
use rapier3d::control::{CharacterAutostep, CharacterLength, KinematicCharacterController};
use rapier3d::parry::shape::HeightFieldFlags;
use rapier3d::parry::utils::Array2;
use rapier3d::prelude::*;
use std::collections::BTreeMap;
use tickwind_physics::catalogue::DT;
use tickwind_physics::math as tw;
use tickwind_physics::{BodyId, BodyKind, Character, ShapeKind, World};

pub struct Rapier {
    world: PhysicsWorld,
    bodies: Vec<RigidBodyHandle>,
    /// Each with its speed of falling.
    characters: Vec<(RigidBodyHandle, f32)>,
    /// Steps run inside it, so with one thread there is no handing over of work.
    pool: rayon::ThreadPool,
}

impl Rapier {
    pub fn copy_of(source: &World) -> Result<Self> {
        let mut world = PhysicsWorld::new();
        let (mut handles, mut shapes, mut characters) =
            (BTreeMap::new(), BTreeMap::new(), Vec::new());
        for body in source.bodies() {
            let def = body.def();
            let kind = match def.kind {
                _ if body.is_character() => RigidBodyType::KinematicPositionBased,
                BodyKind::Static => RigidBodyType::Fixed,
                _ => RigidBodyType::Dynamic,
            };
            let builder = RigidBodyBuilder::new(kind).pose(pose(&def.pose));
            let handle =
                world.insert_body(builder.can_sleep(def.can_sleep && source.settings().sleep));
            // A collider for each part, as Rapier advises.
            let parts = match def.shape.kind() {
                ShapeKind::Compound(parts) => parts,
                _ => vec![(def.shape.clone(), tw::Pose::IDENTITY)],
            };
            for (part, place) in parts {
                let shape = shapes.entry(part.digest()).or_insert(shape(&part)?);
                let collider = ColliderBuilder::new(shape.clone()).position(pose(&place));
                world.insert_collider(
                    collider.density(def.density).friction(def.friction),
                    Some(handle),
                );
            }
            handles.insert(body.id(), handle);
            characters.extend(body.is_character().then_some((handle, 0.0)));
        }
        for def in source.joints().map(|joint| joint.def()) {
            let (kind, [a, b]) = Joint::of(def)?;
            let ball = GenericJointBuilder::new(JointAxesMask::LOCKED_SPHERICAL_AXES);
            let joint = match kind {
                Joint::Ball => ball,
                Joint::Socket { cone, twist } => ball
                    .coupled_axes(JointAxesMask::ANG_Y | JointAxesMask::ANG_Z)
                    .limits(JointAxis::AngY, [0.0, cone])
                    .limits(JointAxis::AngX, twist),
                Joint::Hinge { limits, motor } => {
                    let hinge = GenericJointBuilder::new(JointAxesMask::LOCKED_REVOLUTE_AXES);
                    let hinge =
                        limits.map_or(hinge, |limits| hinge.limits(JointAxis::AngX, limits));
                    motor.map_or(hinge, |motor| {
                        let driven = hinge.motor_velocity(JointAxis::AngX, motor.speed, 1e4);
                        driven.motor_max_force(JointAxis::AngX, motor.max_force)
                    })
                }
            };
            let joint =
                joint.local_frame1(pose(&a)).local_frame2(pose(&b)).contacts_enabled(def.collide);
            world.insert_impulse_joint(handles[&def.bodies[0]], handles[&def.bodies[1]], joint);
        }
        let pool =
            rayon::ThreadPoolBuilder::new().num_threads(source.settings().threads).build()?;
        Ok(Self { world, bodies: handles.into_values().collect(), characters, pool })
    }

    pub fn sleepers(&self) -> usize {
        self.world.bodies.iter().filter(|(_, body)| body.is_dynamic() && body.is_sleeping()).count()
    }

    /// A copy of the state, which is how Rapier is rolled back.
    pub fn snapshot(&self) -> PhysicsWorld {
        let mut copy = PhysicsWorld::new();
        copy_state(&self.world, &mut copy);
        copy
    }

    pub fn save_into(&self, snapshot: &mut PhysicsWorld) {
        copy_state(&self.world, snapshot);
    }

    pub fn restore(&mut self, snapshot: &PhysicsWorld) {
        copy_state(snapshot, &mut self.world);
    }
}

impl Engine for Rapier {
    fn name(&self) -> &'static str {
        "rapier"
    }

    fn step(&mut self) -> f64 {
        let Self { world, pool, .. } = self;
        pool.install(|| clock::time(pool.current_num_threads(), || world.step()))
    }

    fn walk(&mut self, walks: &[(BodyId, tw::Vec2)]) -> f64 {
        let (Self { world, characters, pool, .. }, build) = (self, Character::default());
        let controller = KinematicCharacterController {
            autostep: Some(CharacterAutostep {
                max_height: CharacterLength::Absolute(build.step_height),
                ..CharacterAutostep::default()
            }),
            ..KinematicCharacterController::default()
        };
        let capsule = Capsule::new_y(build.height / 2.0 - build.radius, build.radius);
        let mut hits = Vec::new();
        clock::time(pool.current_num_threads(), || {
            for ((handle, fall), (_, walk)) in characters.iter_mut().zip(walks) {
                let (feet, filter) = (
                    world.bodies[*handle].translation(),
                    QueryFilter::new().exclude_rigid_body(*handle),
                );
                *fall += world.gravity.y * DT;
                let (centre, wanted) = (
                    Pose::from_translation(feet + Vector::Y * build.height / 2.0),
                    Vector::new(walk.x, *fall, walk.y) * DT,
                );
                let PhysicsWorld { broad_phase, narrow_phase, bodies, colliders, .. } = world;
                let mut queries = broad_phase.as_query_pipeline_mut(
                    narrow_phase.query_dispatcher(),
                    bodies,
                    colliders,
                    filter,
                );
                hits.clear();
                let moved = controller.move_shape(
                    DT,
                    &queries.as_ref(),
                    &capsule,
                    &centre,
                    wanted,
                    |hit| hits.push(hit),
                );
                controller.solve_character_collision_impulses(
                    DT,
                    &mut queries,
                    &capsule,
                    build.mass,
                    &hits,
                );
                *fall = if moved.grounded { 0.0 } else { *fall };
                bodies[*handle].set_next_kinematic_translation(feet + moved.translation);
            }
        })
    }

    fn poses(&self) -> Vec<tw::Pose> {
        let poses = self.bodies.iter().map(|&handle| {
            let body = &self.world.bodies[handle];
            let position = tw::Vec3::from(body.translation().to_array()).as_dvec3();
            tw::Pose::new(position, tw::Quat::from_array(body.rotation().to_array()))
        });
        poses.collect()
    }

    fn raycast(&self, origin: tw::Vec3, direction: tw::Vec3) -> Option<(f32, tw::Vec3)> {
        let ray = Ray::new(vector(origin), vector(direction));
        let (_, hit) =
            self.world.cast_ray_and_get_normal(&ray, RAY_LENGTH, true, QueryFilter::default())?;
        Some((hit.time_of_impact, hit.normal.to_array().into()))
    }
}

fn copy_state(from: &PhysicsWorld, to: &mut PhysicsWorld) {
    to.islands.clone_from(&from.islands);
    to.broad_phase.clone_from(&from.broad_phase);
    to.narrow_phase.clone_from(&from.narrow_phase);
    to.bodies.clone_from(&from.bodies);
    to.colliders.clone_from(&from.colliders);
    to.impulse_joints.clone_from(&from.impulse_joints);
}

fn vector(v: tw::Vec3) -> Vector {
    Vector::new(v.x, v.y, v.z)
}

fn pose(pose: &tw::Pose) -> Pose {
    Pose::from_parts(
        vector(pose.position.as_vec3()),
        Rotation::from_array(pose.rotation.to_array()),
    )
}

fn shape(shape: &tickwind_physics::Shape) -> Result<SharedShape> {
    let vectors = |points: Vec<tw::Vec3>| points.into_iter().map(vector).collect::<Vec<_>>();
    if let Some((heights, columns)) = shape.heights() {
        let (low, high) = shape.extent();
        let grid =
            Array2::from_fn(heights.len() / columns, columns, |z, x| heights[z * columns + x]);
        let size = vector((high - low).with_y(1.0));
        return Ok(SharedShape::heightfield_with_flags(
            grid,
            size,
            HeightFieldFlags::FIX_INTERNAL_EDGES,
        ));
    }
    Ok(match shape.kind() {
        ShapeKind::Cylinder(radius, half_height) => SharedShape::cylinder(half_height, radius),
        ShapeKind::Sphere(radius) => SharedShape::ball(radius),
        ShapeKind::Cuboid(half) => SharedShape::cuboid(half.x, half.y, half.z),
        ShapeKind::Capsule(radius, half_height) => SharedShape::capsule_y(half_height, radius),
        ShapeKind::Hull(points) => {
            SharedShape::convex_hull(&vectors(points)).context("a flat hull")?
        }
        ShapeKind::Mesh(points, triangles) => SharedShape::trimesh_with_flags(
            vectors(points),
            triangles,
            TriMeshFlags::FIX_INTERNAL_EDGES,
        )?,
        other => bail!("no benchmark has a {other:?}"),
    })
}
